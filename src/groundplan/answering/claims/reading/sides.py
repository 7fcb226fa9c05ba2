"""What a sentence sets against what: the rows, or the columns, on each side of a comparison."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, product

from groundplan.answering.claims.evidence.amounts import Line
from groundplan.answering.claims.language.figures import Figure
from groundplan.answering.claims.language.mentions import HEADING, Mention
from groundplan.answering.claims.language.sentence import Sentence
from groundplan.answering.claims.language.words import Span
from groundplan.answering.claims.reading.agreement import agrees
from groundplan.answering.claims.reading.signs import direction_word, is_comparative
from groundplan.answering.claims.reading.subjects import Subjects

_JOINED = re.compile(r"(?:['’]s)? ?(?:(?:of|from|for|in|under|within|at|on) (?:the )?)?")
_SHARE_OF = re.compile(r"(?i)\b(percentage|share|proportion) of (the )?$")
_OUT_OF = re.compile(r"(?i)(?:out )?of (?:[a-z#]+ ){0,3}")
_OF = re.compile(r" of (?:[a-z]+ )?")
_PER = re.compile(r"\bper ([a-z]{3,})")
_TO_A_LEVEL = re.compile(r"\b(from|to|at) $")


def rivals(subjects: Subjects, span: Span, names: Sequence[Mention]) -> Iterator[tuple[list[Mention], list[Mention]]]:
    """The names on each side, where the sentence sets one thing against another of its kind."""
    sentence = subjects.sentence
    for kind in (kind for kind in sentence.kinds if kind >= 0):
        rest = [each for each in names if each.kind != kind]
        near = _with_a_rival(sentence, subjects.near(span, kind))
        for first, second in combinations(near, 2):
            is_meant = len(near) == 2 or first in names or second in names
            if is_meant and first.keys != second.keys and not _qualifies(sentence, first, second):
                one, other = (second, first) if _is_turned(sentence, first, second) else (first, second)
                yield [*rest, one], [*rest, other]
        groups = list(dict.fromkeys(tuple(sentence.listed_with(e)) for e in near if e not in sentence.carried))
        if len(groups) == 2 and len(near) > 2:
            yield [*rest, *groups[0]], [*rest, *groups[1]]


def _with_a_rival(sentence: Sentence, near: list[Mention]) -> list[Mention]:
    """A lone name is set against the last of its kind before it, as in "It is ahead of Corby"."""
    if len(near) != 1:
        return near
    lone = near[0]
    earlier = [*sentence.carried, *(each for each in sentence.mentions if each.start < lone.start)]
    last = [each for each in earlier if each.kind == lone.kind and each != lone][-1:]
    return [*last, lone] if sentence.follows(lone, "rival") else [lone, *last]


def _qualifies(sentence: Sentence, first: Mention, second: Mention) -> bool:
    """As in "the change in revenue from services between 2023 and 2024"."""
    is_joined = 0 <= first.start < second.start and _JOINED.fullmatch(sentence.bare[first.end : second.start])
    return bool(is_joined) and not _SHARE_OF.search(sentence.text[: first.start])


def _is_turned(sentence: Sentence, first: Mention, second: Mention) -> bool:
    """As in "Compared with Corby, Derby has more"."""
    is_rival = sentence.follows(first, "rival") and not sentence.follows(second, "rival")
    may_be_subject = first in sentence.carried or sentence.follows(first, "owner")
    return (is_rival and not may_be_subject) or _opens_as_whole(sentence, first)


def _opens_as_whole(sentence: Sentence, mention: Mention) -> bool:
    """As in "Of all orders, 3% were late"."""
    return bool(_OUT_OF.fullmatch(sentence.before(mention)))


class Columns:
    """Serves one span, and the lines of the things that it is said of."""

    def __init__(self, subjects: Subjects, span: Span, lines: Sequence[Line]) -> None:
        self._sentence, self._span, self._lines = subjects.sentence, span, lines
        near = subjects.near(span, HEADING)
        self._headings = near if len(near) > 1 else self._sentence.of_kind(HEADING) or near

    def compared(self) -> Iterator[tuple[Line, Line]]:
        return ((one, other) for one, other in product(self._lines, repeat=2) if self._is_set_against(one, other))

    def _is_set_against(self, one: Line, other: Line) -> bool:
        if one.heading == other.heading or (one.sheet, one.columns) == (other.sheet, other.columns):
            return False
        first, second = self._place(one), self._place(other)
        if one.sheet is not other.sheet and None in (first, second) and not self._is_linked(one, other):
            return False
        if first is not None and second is not None and first != second:
            return self._is_in_order(one, other, first, second)
        if isinstance(self._span, Figure) and self._span.is_limit and not other.heading.is_base:
            return False  # some ratio is over a half in any table
        is_evident = second is not None or len(one.sheet.series) == 2
        if one.heading.is_base == other.heading.is_base:
            return self._is_a_ratio() and (first is not None or is_evident)
        return other.heading.is_base and (first is not None or (is_evident and self._is_its_base(one, other)))

    def _place(self, line: Line) -> int | None:
        """Which of the sentence's headings names it."""
        return next((at for at, each in enumerate(self._headings) if agrees(line.first, each)), None)

    def _is_linked(self, one: Line, other: Line) -> bool:
        """Another step's column may go unnamed as this one's budget, or as what it is "per"."""
        if other.heading.is_base and one.heading.stems & other.heading.stems:
            return True
        per = _PER.search(self._sentence.text)
        return bool(per and per[1][:4] in other.heading.text.lower())

    def _is_in_order(self, one: Line, other: Line, first: int, second: int) -> bool:
        """Both are named. The earlier is the subject, and so is what a budget or a whole is set against."""
        if (first < second) != _opens_as_whole(self._sentence, self._headings[min(first, second)]):
            return True
        if other.heading.is_base and not one.heading.is_base and not is_comparative(self._sentence, self._span):
            return True
        return self._is_a_share_of(self._headings[second]) and not self._is_a_share_of(self._headings[first])

    def _is_a_share_of(self, heading: Mention) -> bool:
        return self._span.end <= heading.start and bool(_OF.fullmatch(self._sentence.between(self._span, heading)))

    def _is_its_base(self, one: Line, base: Line) -> bool:
        """A "sales budget" is that of sales. One that shares no word with any measure may be that of any."""
        measures = [each.heading for each in self._lines if not each.heading.is_base]
        kin = [each for each in measures if each.stems & base.heading.stems]
        return not kin or one.heading in kin

    def _is_a_ratio(self) -> bool:
        """As in "30% of the orders were late" and "rose to 30%", but not in "rose 30%"."""
        sentence, span = self._sentence, self._span
        is_level = not direction_word(sentence, span, "better", "worse") or _TO_A_LEVEL.search(sentence.before(span))
        return isinstance(span, Figure) and bool(is_level)
