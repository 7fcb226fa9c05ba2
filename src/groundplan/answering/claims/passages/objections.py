"""Why the nearest statements do not support a sentence: it has words or claims that they lack."""

import re
from collections.abc import Sequence

from groundplan.answering.claims.language.mentions import PERIOD
from groundplan.answering.claims.language.sentence import plain_sentence
from groundplan.answering.claims.language.words import Span, blanked, cue, stems_of
from groundplan.answering.claims.passages.alterations import DEGREES, DOWN, UP, displaced, miscopied, turned
from groundplan.answering.claims.passages.statements import clause_of, clauses, content, has_kin, is_negative
from groundplan.answering.claims.passages.support import Support

_ENOUGH = 0.6  # of a sentence's words
_UNSAID = "no passage says this"
_GENERAL = re.compile(r"(?i)^(all|every|any)\b|\b(always|every|in all cases)\b")
_THEIR_CONDITION = re.compile(r"(?i)\b(if|unless)\b")
_OUR_CONDITION = re.compile(r"(?i)\b(if|unless|when|where)\b")


def objection_to(support: Support, quoted: Sequence[Span], computed: Sequence[Span]) -> str | None:
    """The words that were `computed` are borne out already."""
    return _Objections(support, quoted, computed).first()


class _Objections:
    def __init__(self, support: Support, quoted: Sequence[Span], computed: Sequence[Span]) -> None:
        self._support, self._quoted, self._computed = support, quoted, computed
        self._sentence, self._nearest = support.sentence, support.nearest
        settled = (*computed, *self._sentence.figures, *self._sentence.of_kind(PERIOD))
        self._stems = stems_of(blanked(self._sentence.text, settled)) & support.stems
        self._close = frozenset[str]().union(*(each.context for each in support.nearest))
        self._there = self._close.union(*(each.stems for each in support.around))

    def first(self) -> str | None:
        if not self._nearest:
            return _UNSAID if self._stems or not self._computed else None
        for check in (self._too_far, self._new_name, self._new_degree, self._moved_superlative, self._lost_condition):
            if problem := check():
                return problem
        if self._only_introduces_a_quote():
            return None
        foreign = self._stems - self._nearest[0].stems
        return miscopied(self._support) or turned(self._support) or displaced(self._support, foreign, self._there)

    def _too_far(self) -> str | None:
        """A missing word costs less if the question has it, and less again if it is elsewhere in the passage."""
        stems, there, asked = self._stems, self._there, self._support.asked
        missing = {each for each in stems - there if not has_kin(each, there)}
        cost = len(missing - asked) + 0.5 * len(missing & asked) + 0.3 * len((stems & there) - self._close)
        if self._quoted:
            cost -= 2  # for the words that introduce it
        return _UNSAID if stems and 1 - cost / (len(stems) + len(self._sentence.figures) / 2) < _ENOUGH else None

    def _new_name(self) -> str | None:
        unknown = self._stems - self._there - self._support.asked
        for word in self._sentence.capitalised:
            if word.stem in unknown and not (self._quoted and word.end < self._quoted[0].start):
                return f"its passage does not mention {self._sentence.said(word)}"
        return None

    def _new_degree(self) -> str | None:
        """A "rose" or a "highest" that the passage has no word for."""
        sentence = self._sentence
        is_directed = any(cue(*UP, *DOWN).search(each.text) for each in self._nearest)
        statements = self._nearest if is_directed else self._support.around
        for kinds in DEGREES:
            words = [each for each in sentence.cues(sentence.whole, kinds[0]) if not self._is_computed(each)]
            if words and not any(cue(*kinds).search(each.text) for each in statements):
                return f'its passage does not say "{sentence.said(words[0])}"'
        return None

    def _is_computed(self, word: Span) -> bool:
        return any(each.overlaps(word) for each in self._computed)

    def _moved_superlative(self) -> str | None:
        """As in "Asia was the largest", from "Europe was the largest, and Asia grew"."""
        sentence = self._sentence
        theirs = [(each.sentence, clause) for each in self._nearest for clause in clauses(each.sentence)]
        ranked = [content(said, clause) for said, clause in theirs if said.cues(clause, "highest", "lowest")]
        for word in sentence.cues(sentence.whole, "highest", "lowest", "best", "worst"):
            subject = content(sentence, Span(clause_of(sentence, word).start, word.start))
            if ranked and subject & self._close and all(map(subject.isdisjoint, ranked)):
                return f'its passage says "{sentence.said(word)}" of something else'
        return None

    def _lost_condition(self) -> str | None:
        """As in "all orders need approval", from "orders over 500 need approval"."""
        ours, theirs = self._sentence, self._nearest[0].sentence
        general = _GENERAL.search(ours.text)
        if not general or general[0].lower() in theirs.text.lower():
            return None
        had_one = any(each.is_limit for each in theirs.figures) or _THEIR_CONDITION.search(theirs.text)
        has_one = any(each.is_limit for each in ours.figures) or _OUR_CONDITION.search(ours.text)
        return f'its passage has a condition, and does not say "{general[0]}"' if had_one and not has_one else None

    def _only_introduces_a_quote(self) -> bool:
        """With no "not" outside the quotation marks."""
        if not self._quoted:
            return False
        frame = plain_sentence(blanked(self._sentence.text, self._quoted))
        return not any(is_negative(frame, each) for each in clauses(self._sentence))
