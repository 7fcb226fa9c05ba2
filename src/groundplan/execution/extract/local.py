"""Reads a value with no language model.

Small models find an answer in any text, also one about something else. So the wording decides what counts as an
answer, and the models only recognise a synonym, find a span of text, and settle a close call.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from groundplan.core.errors import Unanswered
from groundplan.core.events import Emit
from groundplan.core.params import Kind
from groundplan.core.protocols import Embedder, Reader
from groundplan.core.run import Passage
from groundplan.core.words import clipped, listing
from groundplan.text.asking import Asking, is_light
from groundplan.text.contrary import hedge
from groundplan.text.rivals import best_first
from groundplan.text.statements import Statement, fitted, sentences_of, statements
from groundplan.text.terms import plain, terms_of

_LEAST_FIT = 0.45
_SAME_SUBJECT, _SAME_SENSE, _SYNONYM = 0.65, 0.8, 0.57  # cosines: of two sentences, and of two words
_LIKELY_SPAN = 0.3
_MOST_READ = 8  # passages


@dataclass(frozen=True)
class LocalReader:
    reader: Reader | None
    embedder: Embedder | None
    emit: Emit

    def statements(self, asked: Asking, kind: Kind, passages: Sequence[Passage]) -> list[Statement]:
        if kind == "boolean":
            raise Unanswered("A yes or a no can only be read by a language model. Name one with --model.")
        if kind == "string":
            return list(self._spans(asked, passages[:_MOST_READ]))
        return [each for passage in passages for each in statements(asked, passage, of_dates=kind == "date")]

    def candidates(self, asked: Asking, found: Sequence[Statement], passages: Sequence[Passage]) -> list[Statement]:
        """The best of each document that may be about what is asked, in its words or in others. The best is first."""
        best: dict[object, Statement] = {}
        for each in best_first(found):
            if each.document not in best and (not each.missing or self._may_be_reworded(asked, each, passages)):
                best[each.document] = each
        return list(best.values())

    def is_answer(self, asked: Asking, statement: Statement, passages: Sequence[Passage]) -> bool:
        """It takes more to be used than to be a rival."""
        if statement.extra and _elsewhere(asked, statement, passages).intersection(statement.in_title):
            return False  # a title speaks for every sentence, unless the document has the word where it means it
        if not statement.missing:
            return True
        others = [word for word in _words(_context(statement), asked) if not _is_asked(word, asked)]
        if self._likeness(asked, _spelt(asked, statement.missing), others) >= _SYNONYM:
            return True
        lacks_little = len(statement.missing) == 1 and len(asked.words) >= 4
        return lacks_little and self._likeness(asked, [asked.question], [_context(statement)]) >= _SAME_SENSE

    def doubt(self, asked: Asking, statement: Statement) -> str | None:
        if statement.missing:
            return f"its sentence does not say {listing(_spelt(asked, statement.missing), last='or')}"
        if words := hedge(asked, statement.quote, of_text=isinstance(statement.value, str)):
            return f'its sentence says "{words}"'
        if statement.passage.document.lower().endswith(".eml") and statement.quote.startswith(">"):
            return "it is in an earlier message that this one replies to"
        if statement.borrows and not self._points_to(asked, statement):
            return "its sentence holds other values too"
        return None

    def _may_be_reworded(self, asked: Asking, statement: Statement, passages: Sequence[Passage]) -> bool:
        """A number has no synonym, and a document that has one of the words elsewhere would have used it here."""
        elsewhere = _elsewhere(asked, statement, passages)
        if statement.fit < _LEAST_FIT or any(word in elsewhere or word[0].isdigit() for word in statement.missing):
            return False
        return (len(statement.missing) == 1 and len(asked.words) > 2) or self._likeness(
            asked, [asked.question], [_context(statement)]
        ) >= _SAME_SUBJECT

    def _likeness(self, asked: Asking, ours: Sequence[str], theirs: Sequence[str]) -> float:
        """How near the furthest of ours is to any of theirs."""
        embedder = self.embedder
        if not (ours and theirs and embedder and embedder.load(self.emit) and embedder.knows(asked.question)):
            return 0
        cosine = float((embedder.embed(ours) @ embedder.embed(theirs).T).max(axis=1).min())
        return (cosine - embedder.floor) / (1 - embedder.floor)

    def _points_to(self, asked: Asking, statement: Statement) -> bool:
        if not (self.reader and self.reader.load(self.emit) and self.reader.knows(asked.question)):
            return False
        span, offset = self.reader.read(asked.question, statement.quote), statement.sentence[0]
        start, end = statement.span
        return span.likelihood >= _LIKELY_SPAN and offset + span.start < end and start < offset + span.end

    def _spans(self, asked: Asking, passages: Sequence[Passage]) -> Iterator[Statement]:
        if not (self.reader and self.reader.load(self.emit)):
            raise Unanswered("A value of text needs the `reader` or a language model, and there is neither.")
        for passage in passages:
            span, offset = self.reader.read(asked.question, passage.body), len(passage.text) - len(passage.body)
            start, end = offset + span.start, offset + span.end
            value = clipped(plain(passage.text[start:end]).strip("*_ "), 300)
            is_new = not set(terms_of(value)) <= set(terms_of(asked.question))
            for sentence in sentences_of(passage):
                if is_new and span.likelihood >= _LIKELY_SPAN and sentence[0] <= start < end <= sentence[1]:
                    yield fitted(
                        asked, Statement(passage, sentence, (start, end), value, passage.text[slice(*sentence)])
                    )


def _context(statement: Statement) -> str:
    return f"{' > '.join(statement.passage.headings)}: {plain(statement.quote)}"


def _is_asked(word: str, asked: Asking) -> bool:
    return not asked.words.keys().isdisjoint(terms_of(word, asked.language))


def _elsewhere(asked: Asking, statement: Statement, passages: Sequence[Passage]) -> set[str]:
    """The terms of the rest of its document, as far as that was found."""
    own = (each for each in passages if each.origin == statement.document)
    return {term for each in own for term in terms_of(each.body.replace(statement.quote, ""), asked.language)}


def _spelt(asked: Asking, terms: Sequence[str]) -> list[str]:
    return [word for word in _words(asked.question, asked) if {*terms}.intersection(terms_of(word, asked.language))]


def _words(text: str, asked: Asking) -> list[str]:
    words = dict.fromkeys(re.findall(r"\w[\w,]*\w|\w", text.lower()))
    return [word for word in words if not all(map(is_light, terms_of(word, asked.language)))]
