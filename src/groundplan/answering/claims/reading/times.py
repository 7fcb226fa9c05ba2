"""The two periods that a change is between."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from groundplan.answering.claims.evidence.amounts import Amount, Line
from groundplan.answering.claims.language.mentions import PERIOD, Mention
from groundplan.answering.claims.language.periods import Period
from groundplan.answering.claims.language.sentence import Sentence
from groundplan.answering.claims.language.words import Span
from groundplan.answering.claims.reading.signs import is_comparative
from groundplan.answering.claims.reading.subjects import Subjects

Changes = Iterator[tuple[Amount, Amount]]
"""The amount that is spoken of, which is usually the later, comes first."""


def changes(subjects: Subjects, line: Line, span: Span) -> Changes:
    """Where no period is named, the latest is set against the first and against the one before it."""
    sentence, periods = subjects.sentence, line.periods
    if len(periods) < 2:
        return
    if not (named := _named(subjects, span)):
        for start in dict.fromkeys([periods[0], periods[-2]]):
            yield line.amounts[periods[-1]], line.amounts[start]
        return
    own = sentence.own(span, PERIOD)
    for first, second in combinations(named, 2):
        if len(named) == 2 or not own or first in own or second in own:
            yield from _between(sentence, line, span, first, second)
    if len(named) == 1:
        yield from _from_one(sentence, line, named[0])
    elif len(own) == 1 and not any(sentence.follows(e, "origin") or sentence.follows(e, "between") for e in named):
        yield from _from_one(sentence, line, own[0])


def _named(subjects: Subjects, span: Span) -> list[Mention]:
    """Each period once. In "rose in 2024, and is 5% above 2022", the earlier clause gives the other."""
    sentence = subjects.sentence
    named = list({each.periods: each for each in reversed(subjects.near(span, PERIOD))}.values())[::-1]
    if len(named) == 1 and sentence.follows(named[0], "origin"):
        return [each for each in sentence.of_kind(PERIOD) if each.start < named[0].start][-1:] + named
    return named


def _between(sentence: Sentence, line: Line, span: Span, first: Mention, second: Mention) -> Changes:
    one, other = line.at(_in_year(first, second)), line.at(_in_year(second, first))
    if one and other and one.when and other.when and one.when != other.when:
        is_subject = is_comparative(sentence, span) and not sentence.follows(first, "origin")
        yield (one, other) if is_subject or one.when > other.when else (other, one)


def _from_one(sentence: Sentence, line: Line, mention: Mention) -> Changes:
    """The other period goes without saying, as in "since 2022", "rose in March" and "rose during 2024"."""
    if (amount := line.at(mention.periods)) is None:
        return
    own = sorted(cell.when for cell in amount.cells if cell.when)
    start, end = own[0], own[-1]
    earlier, later = [each for each in line.periods if each < start], [each for each in line.periods if each > end]
    if later and sentence.follows(mention, "origin"):
        yield from ((line.amounts[each], amount) for each in dict.fromkeys([later[-1], later[0]]))
        return
    if start != end:
        yield line.amounts[end], line.amounts[start]
    elif earlier:
        yield amount, line.amounts[earlier[-1]]
    if start != end or "year" in sentence.text:
        years_before = (replace(each, year=(each.year or end.year) - 1) for each in mention.periods)
        yield from ((amount, before) for each in years_before if (before := line.at([each])))


def _in_year(mention: Mention, other: Mention) -> list[Period]:
    """In "from March to June 2024", the year is given once."""
    return [each | Period(other.periods[0].year) for each in mention.periods if other.periods]
