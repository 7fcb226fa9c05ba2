"""Periods that a follow-up gives in terms of the earlier question's: "the year before", or March with no year."""

import re
from dataclasses import replace
from datetime import timedelta

from groundplan.planning.followups.english import STEPS, spliced
from groundplan.planning.followups.queries.marks import Phrase
from groundplan.planning.followups.queries.question import Question, Unclear
from groundplan.planning.rules.english.periods import MONTHS, Period


def with_steps_taken(text: str, old: Question) -> str:
    """With "the year before" as that year. Alone, the rules would count from today."""
    for way, pattern in STEPS.items():
        if (found := pattern.search(text)) and (period := _only_period(old)):
            unit = next(filter(None, found.groups())).lower()
            if period.start and period.end and period.unit and MONTHS[period.unit] <= MONTHS[unit]:
                moved = period.earlier(unit) if way == "back" else period.earlier(unit, -1)
                return spliced(text, *found.span(), _named(moved))
            raise Unclear(f"last {unit}" if way == "back" else f"next {unit}", f"a {unit} that you name")
    return text


def with_years(said: Phrase, old: Question) -> str:
    """With the earlier question's year after each month or quarter that has none."""
    text, period = said.question, _only_period(old)
    if not (period and period.start and period.end and period.start.year == (period.end - timedelta(1)).year):
        return text
    if any(not each.items[0].value.yearless for each in said.find("P")):
        return text
    for each in reversed(list(said.find("P"))):
        text = spliced(text, each.end, each.end, str(period.start.year))
    return text


def check_is_clear(new: Phrase, old: Question, cues: frozenset[str]) -> None:
    """After March 2024, "2023" may be its March or all of it."""
    period, (year, *others) = _only_period(old), [each.items[0].value for each in new.find("P")]
    is_a_year = year.unit == "year" and not others and re.fullmatch("i*P", new.marks) and "all" not in cues
    if not (is_a_year and period and period.start) or period.unit in (None, "year"):
        return
    if years := period.start.year - year.start.year:
        raise Unclear(_named(period.earlier("year", years)), f"all of {year.start.year}")


def _only_period(old: Question) -> Period | None:
    periods = {each.test for each in old.facets.filters if isinstance(each.test, Period) and each.holds}
    return replace(periods.pop(), yearless=False) if len(periods) == 1 else None


def _named(period: Period) -> str:
    if period.unit == "half" and period.start:
        return f"H{period.start.month // 6 + 1} {period.start.year}"
    return str(period).removeprefix("in ")
