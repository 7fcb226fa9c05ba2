"""The statements that are nearest to a sentence, and which of its figures and dates they repeat."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from groundplan.answering.claims.language.figures import Figure
from groundplan.answering.claims.language.mentions import PERIOD, Mention
from groundplan.answering.claims.language.periods import Period
from groundplan.answering.claims.language.sentence import Sentence, plain_sentence
from groundplan.answering.claims.passages.statements import Statement, content, side
from groundplan.core.run import PassageCite
from groundplan.text.quantities import SPANS

_MOST_JOINED = 3
_PLURAL = re.compile(r" [a-z]+s\b")


class Support:
    """Serves one sentence."""

    def __init__(self, sentence: Sentence, statements: Sequence[Statement], asked: frozenset[str]) -> None:
        """A sentence may repeat the question's words, which are `asked`, though its passage has others."""
        self.sentence, self.statements, self.asked = sentence, statements, asked
        self.stems = content(sentence, sentence.whole)

    @cached_property
    def nearest(self) -> list[Statement]:
        """The few that together have most of its words, the best first."""
        found: list[Statement] = []
        while len(found) < _MOST_JOINED:
            rest = [each for each in self.statements if each not in found]
            best = max(rest, key=lambda each: (self._worth(each, found), -len(each.stems)), default=None)
            if best is None or self._worth(best, found) < 1:
                break
            found.append(best)
        return found

    @property
    def is_restated(self) -> bool:
        """Whether one statement has all of its words, and they are more than a name and a noun."""
        return len(self.stems) > 2 and any(self.stems <= each.stems for each in self.nearest)

    @cached_property
    def around(self) -> list[Statement]:
        """All of the passages that the nearest are in."""
        cites = {each.cite for each in self.nearest}
        return [each for each in self.statements if each.cite in cites]

    def repeated(self, figure: Figure, statement: Statement) -> list[Figure]:
        """The statement's figures that this one repeats, with no bound turned round."""
        sentence, theirs = self.sentence, statement.sentence
        is_their_rounding = any(each.bound == figure.bound for each in theirs.figures)
        exact = replace(figure, bound="exactly") if figure.is_limit or is_their_rounding else figure
        found = [each for each in theirs.figures if _is_same_amount(exact, each)]
        if not figure.unit and _PLURAL.match(sentence.text, figure.end):  # six branches are not six months
            found = [each for each in found if not (each.unit and each.unit.kind in SPANS)]
        is_denied, our_side = sentence.is_denied(figure), side(sentence, figure)
        return [each for each in found if is_denied != theirs.is_denied(each) or our_side * side(theirs, each) >= 0]

    def dating(self, mention: Mention) -> PassageCite | None:
        """The passage that gives this date. If the best statement names a day, no day is taken from further off."""
        its_own = [period for each in self.nearest[:1] for period in _periods(each.sentence.of_kind(PERIOD))]
        are_days = any(each.day for each in mention.periods) and any(each.day for each in its_own)
        for statement in self.nearest if are_days else self.around:
            theirs = self._periods_for(mention, statement)
            if any(_is_among(each, theirs) for each in mention.periods):
                return statement.cite
        return None

    def _worth(self, statement: Statement, found: Sequence[Statement]) -> float:
        """How much of the sentence it has that those `found` lack."""
        left = self.stems.difference(*(each.stems for each in found))
        missing = [each for each in self.sentence.figures if not any(self.repeated(each, other) for other in found)]
        figures = sum(bool(self.repeated(each, statement)) for each in missing)
        words = len(left & statement.stems) + 0.3 * len((left - statement.stems) & statement.context)
        is_far = bool(found) and all(each.cite != statement.cite for each in found)
        return words + 1.5 * figures - (1 if is_far else 0)

    def _periods_for(self, mention: Mention, statement: Statement) -> list[Period]:
        """Neither "in March" nor "after March" bears out "before March"."""
        our_side, theirs = side(self.sentence, mention), statement.sentence
        if our_side and not self.sentence.is_denied(mention) and not theirs.cues(theirs.whole, "denial", "dating"):
            return []
        said = plain_sentence(f"{statement.text} {statement.above}")
        dates = said.of_kind(PERIOD)
        return _periods([each for each in dates if our_side * side(said, each) >= 0 or said.is_denied(each)])


def _is_same_amount(figure: Figure, other: Figure) -> bool:
    """A loss may be said without its sign, but 5% is not a bare 5, nor is 5 million."""
    if not any(figure.states(value, other.measure) for value in (other.value, abs(other.value))):
        return False
    if figure.is_share and other.unit is None:
        return False
    is_one_scaled = figure.scale != other.scale and 1 in (figure.scale, other.scale)
    return not is_one_scaled or figure.states(other.value * other.scale, replace(other.measure, scales=(1,)))


def _periods(mentions: Sequence[Mention]) -> list[Period]:
    return [period for each in mentions for period in each.periods]


def _is_among(period: Period, others: Sequence[Period]) -> bool:
    """A passage may give "3 March" in one place, and the year in another."""
    if any(period.holds(each) for each in others):
        return True
    has_day = any(period.meets(each) and not each.year and period.day == each.day for each in others)
    return has_day and any(period.year == each.year for each in others)
