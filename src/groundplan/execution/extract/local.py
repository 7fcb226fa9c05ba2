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
from groundplan.text.rivals import best_first
from groundplan.text.statements import Statement, fitted, sentences_of, statements
from groundplan.text.terms import plain, terms_of

_SYNONYM = 0.5  # the cosine of two words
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

    def answers(self, asked: Asking, found: Sequence[Statement], passages: Sequence[Passage]) -> list[Statement]:
        """Those that answer the question, best first."""
        ranked = best_first(found)
        if whole := [each for each in ranked if not each.missing]:
            return whole
        return [each for each in ranked[:3] if self._is_reworded(asked, each, passages)]

    def doubt(self, asked: Asking, statement: Statement) -> str | None:
        if statement.missing:
            words = [f'"{word}"' for word in _words(asked.question, asked) if {*terms_of(word)} & {*statement.missing}]
            return f"it does not say {listing(words, last='or')}"
        if statement.borrows and not self._points_to(asked, statement):
            return "its sentence holds other values too"
        return None

    def _is_reworded(self, asked: Asking, statement: Statement, passages: Sequence[Passage]) -> bool:
        """Documents that use one of the question's words elsewhere would have used it here."""
        elsewhere = {
            term for each in passages for term in terms_of(each.body.replace(statement.quote, ""), asked.language)
        }
        if len(statement.missing) > len(asked.words) / 2 or elsewhere.intersection(statement.missing):
            return False
        if len(statement.missing) == 1 and len(asked.words) >= 4:
            return self._points_to(asked, statement)
        lacking = [word for word in _words(asked.question, asked) if {*terms_of(word)} & {*statement.missing}]
        context = " ".join([*statement.passage.headings[-1:], plain(statement.quote)])
        others = [word for word in _words(context, asked) if asked.words.keys().isdisjoint(terms_of(word))]
        if not (lacking and others and self.embedder and self.embedder.load(self.emit)):
            return False
        cosines = (self.embedder.embed(lacking) @ self.embedder.embed(others).T).max(axis=1)
        return bool(cosines.min() >= self.embedder.floor + _SYNONYM * (1 - self.embedder.floor))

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


def _words(text: str, asked: Asking) -> list[str]:
    words = dict.fromkeys(re.findall(r"\w[\w,]*\w|\w", text.lower()))
    return [word for word in words if not all(map(is_light, terms_of(word, asked.language)))]
