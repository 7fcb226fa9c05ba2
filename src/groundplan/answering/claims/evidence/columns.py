"""What a column's heading says, and whether the column names things, dates them or measures them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from operator import or_
from typing import Literal

from groundplan.answering.claims.language.figures import figure_of
from groundplan.answering.claims.language.periods import EARLIER, LATER, Period, periods_in
from groundplan.answering.claims.language.words import LISTS, Key, blanked, cue, key_of, listed, stems_of
from groundplan.core.catalog import MASK
from groundplan.core.run import Evidence
from groundplan.core.words import is_identifier, name_parts

Role = Literal["name", "date", "measure"]
SAMPLE = 200  # rows that show what a column is
LONGEST_NAME = 300
_PARTS_OF_DATES = {"year": "year", "yr": "year", "fy": "year", "quarter": "quarter", "qtr": "quarter", "month": "month"}
_ASIDE = re.compile(r"(?<=\w) ?\(\d\)|(?i:,? except [^)]*)")
_VERSUS = re.compile(r"(?i)\d\d (?:vs\.?|versus) (?:FY)?\d\d")
_BESIDE_A_PERIOD = re.compile(r"(?i)fiscal|year|T?\d\d:\d\d[\d:.+Z-]*|\W")
_PERIOD_SUFFIX = re.compile(r"[ _]period$")
_NUMBER_SUFFIX = re.compile(r"(?i)number$")
_LETTER_OR_DIGIT = re.compile(r"\w")
_CODE = re.compile(r"0\d")


@dataclass(frozen=True)
class Heading:
    text: str
    key: Key
    stems: frozenset[str]
    """Without its period."""
    period: Period | None

    @classmethod
    def of(cls, name: str) -> "Heading":
        text = _ASIDE.sub("", " ".join(name.replace("_", " ").split()))
        said = text.replace("%", "(%)")  # in a heading, "2024 %" is a year
        dated = periods_in(said) or [each for each in periods_in(said.title()) if each.end - each.start > 2]
        stems = stems_of(blanked(said, tuple(dated)))
        period = period_in(said) or period_in(said.title())
        if _VERSUS.search(text) or (period and period.day and not period.year and stems & listed("changes")):
            return cls(text, key_of(text), stems | stems_of("change"), None)
        return cls(text, key_of(text), stems, period)

    @property
    def topic(self) -> frozenset[str]:
        """The stems that say what it measures, as "total" does not."""
        return self.stems - listed("plain")

    @property
    def is_a_change(self) -> bool:
        return bool(self.stems & listed("changes"))

    @property
    def is_base(self) -> bool:
        """Whether other columns are measured against it, as against a budget."""
        return bool(cue("base").search(self.text))

    @property
    def part_of_date(self) -> str | None:
        return _PARTS_OF_DATES.get(self.key[-1]) if self.key and "per" not in self.key else None


def headings_of(columns: Sequence[str]) -> list[Heading]:
    """A title that spans several periods' columns is often printed above only one of them."""
    headings = [Heading.of(name) for name in columns]
    periods = [each.period for each in headings]
    dated = [each for each in headings if each.period and (periods.count(each.period) == 1 or not each.is_a_change)]
    if any(not each.topic for each in dated) and len({each.period for each in dated}) == len(dated):
        stems = frozenset().union(*(each.stems for each in dated))
        return [replace(each, stems=stems) if each in dated else each for each in headings]
    spanned = headings[:1]
    for each in headings[1:]:
        last = spanned[-1]
        goes_on = each in dated and last.period and each.topic < last.topic
        is_taken = any(other.period == each.period and other.stems == last.stems for other in spanned)
        spanned.append(replace(each, stems=last.stems) if goes_on and not is_taken else each)
    return spanned


def roles_of(evidence: Evidence, headings: Sequence[Heading], option: str | None) -> list[Role]:
    """In a table of nothing but numbers, a first column of distinct integers names the rows."""
    roles = [_role(evidence, column, heading, option) for column, heading in enumerate(headings)]
    if len(evidence.rows) > 1 and len(roles) > 1 and set(roles) == {"measure"}:
        firsts = [row[0] for row in evidence.rows]
        if all(type(each) is int for each in firsts) and len(set(firsts)) == len(firsts):
            roles[0] = "name"
    return roles


@lru_cache(maxsize=10_000)
def period_in(text: str) -> Period | None:
    """All that the text says of a date, put together."""
    return merged(each.readings[0] for each in periods_in(text[:LONGEST_NAME]) if each.readings)


def merged(parts: Iterable[Period | None]) -> Period | None:
    period = reduce(or_, filter(None, parts), Period())
    return period if period != Period() else None


def side_of(text: str) -> Period | None:
    """For a label such as "before" or "current period"."""
    word = _PERIOD_SUFFIX.sub("", text.lower())
    return EARLIER if word in LISTS["earlier"].split() else LATER if word in LISTS["later"].split() else None


def _role(evidence: Evidence, column: int, heading: Heading, option: str | None) -> Role:
    name = evidence.columns[column]
    values = [row[column] for row in evidence.rows[:SAMPLE] if row[column] not in (None, "", MASK)]
    texts = [value for value in values if isinstance(value, str) and _LETTER_OR_DIGIT.search(value)]
    if texts and (all(map(_is_period, texts)) or set(map(side_of, texts)) == {EARLIER, LATER}):
        return "date"
    if values and heading.part_of_date and len(name_parts(name)) <= 2 and all(map(_is_month_or_year, values)):
        return "date"
    if name.lower() == (option or "").lower() or (is_identifier(name) and not _NUMBER_SUFFIX.search(name)):
        return "name"
    words = sum(figure_of(text) is None or bool(_CODE.match(text)) for text in texts)
    is_worded = words > 0 if column == 0 else 2 * words > len(texts)
    return "name" if is_worded or any(type(value) is bool for value in values) else "measure"


def _is_month_or_year(value: object) -> bool:
    return type(value) is int and (value <= 12 or 1900 <= value < 2100)


def _is_period(text: str) -> bool:
    found = periods_in(text[:LONGEST_NAME])
    return len(found) == 1 and not _BESIDE_A_PERIOD.sub("", blanked(text, tuple(found)))
