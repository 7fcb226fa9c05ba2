"""The years, quarters, months and days that a text names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from groundplan.answering.claims.language.words import Span
from groundplan.text.dates import dates_in
from groundplan.text.terms import ENGLISH

_NAMES = ENGLISH["numbers"]["months"].split()
_MONTHS = [name[:3] for name in _NAMES]
_PLACES = ["first", "second", "third", "fourth"]
_YEAR = r"(?:19|20)\d\d"
_OF_YEAR = rf"(?:,?[ -]?(?:of )?(?:fiscal (?:year )?|FY ?)?(?P<year>{_YEAR}|(?<=FY)\d\d))?"
_FORMS = [
    re.compile(rf"(?<![^\W_])(?<![$€£])(?<!\d[.,]){form}(?![^\W_]|[.,]\d{{1,3}}(?!\d)| ?%)")
    for form in (
        rf"(?P<year>{_YEAR})-(?P<month>0[1-9]|1[0-2])(?!-\d)",
        rf"(?P<year>{_YEAR})[ _-]?(?:[Qq](?P<quarter>[1-4])|[Hh](?P<half>[12]))",
        rf"(?:[Qq](?P<quarter>[1-4])|[Hh](?P<half>[12]))_?{_OF_YEAR}",
        rf"(?i:(?P<quarter>{'|'.join(_PLACES)}|(?:final|last)(?= quarter of \d))[ -]quarter"
        rf"|(?P<half>first|second)[ -]half){_OF_YEAR}",
        rf"(?i:FY?[ '’]?)(?P<year>{_YEAR}|\d\d)",
        rf"(?P<year>{_YEAR})(?:[/–-](?P<until>\d\d)(?![\d/-]))?",
        rf"(?P<month>{'|'.join(name.title() for name in (*_NAMES, *_MONTHS))})(?! (?:we|I|you)\b)",
    )
]
_FIRST_OF_LAST_CENTURY = 69  # of years in two digits, as POSIX reads them
_BEFORE_AN_AMOUNT = re.compile(r"\b(?:ha[sdv]e?|with|were|are|took|sold|made|[a-z]+ed) $")
_AFTER_AN_AMOUNT = re.compile(
    r" (?:more|fewer|less)\b|(?: (?!and|to|in)[a-z]+)? [a-z]{2,}s\b(?! (?:of|at|was|were) \W?\d)"
)
_DAY_BEFORE = re.compile(r"(?<![\d,.])(\d\d?)(?: and | to |[-–])$")
_BEFORE_TIME = re.compile(r"(?<=\d)T(?=\d\d:)")
_MONTH = re.compile("|".join(_MONTHS))
_DIGITS = re.compile(r"\d+")


@dataclass(frozen=True, order=True)
class Period:
    """As much of a date as is said."""

    year: int = 0
    half: int = 0
    quarter: int = 0
    month: int = 0
    day: int = 0

    @classmethod
    def of(cls, year: int = 0, half: int = 0, quarter: int = 0, month: int = 0, day: int = 0) -> "Period":
        quarter = quarter or (month + 2) // 3
        return cls(year, half or (quarter + 1) // 2, quarter, month, day)

    @property
    def parts(self) -> tuple[int, ...]:
        return self.year, self.half, self.quarter, self.month, self.day

    def meets(self, other: "Period") -> bool:
        return all(a == b for a, b in zip(self.parts, other.parts, strict=True) if a and b)

    def holds(self, other: "Period") -> bool:
        return all(a == b for a, b in zip(self.parts, other.parts, strict=True) if a)

    def __or__(self, other: "Period") -> "Period":
        return Period(*(a or b for a, b in zip(self.parts, other.parts, strict=True)))


EARLIER, LATER = Period(1), Period(2)
"""Those of a table's "before" and "after"."""


@dataclass(frozen=True)
class Dated(Span):
    readings: tuple[Period, ...]
    """Two for 01/02/2024."""


def periods_in(text: str) -> list[Dated]:
    dates = [each for each in _dates(text) if each.readings]
    found = dates + [day for each in dates if (day := _day_before(each, text))]
    for form in _FORMS:
        for each in form.finditer(text):
            dated = Dated(*each.span(), (_period(each.groupdict()),))
            if not any(dated.overlaps(other) for other in found):
                found.append(dated)
    return sorted(found, key=lambda each: each.start)


def _day_before(date: Dated, text: str) -> Dated | None:
    """The 17 of "17 and 18 January"."""
    day = _DAY_BEFORE.search(text[: date.start])
    if not day or not text[date.start].isdecimal():
        return None
    readings = tuple(replace(each, day=int(day[1])) for each in date.readings if each.day > int(day[1]))
    return Dated(*day.span(1), readings) if readings else None


def _dates(text: str) -> Iterator[Dated]:
    for each in dates_in(_BEFORE_TIME.sub(" ", text)):
        said = text[each.start : each.end].lower()
        readings = [Period.of(day.year, month=day.month, day=day.day if each.whole else 0) for day in each.readings]
        if not readings and (month := _MONTH.search(said)):
            number, *years = map(int, _DIGITS.findall(said))
            readings = [Period.of(years[0] if years else 0, month=_MONTHS.index(month[0]) + 1, day=number)]
        yield Dated(each.start, each.end, tuple(readings))


def is_an_amount(text: str, span: Span) -> bool:
    """As in "had 2019 orders", but not in "had 2019 sales of 40"."""
    is_counted = _BEFORE_AN_AMOUNT.search(text, 0, span.start) and _AFTER_AN_AMOUNT.match(text, span.end)
    return bool(is_counted) and text[span.start : span.end].isdecimal()


def _period(said: dict[str, str | None]) -> Period:
    until, year, half, quarter, month = (
        _number(said.get(each)) for each in ("until", "year", "half", "quarter", "month")
    )
    if until:
        year += (until - year) % 100
    elif 0 < year < 100:
        year += 1900 if year >= _FIRST_OF_LAST_CENTURY else 2000
    return Period.of(year, half, quarter, month)


def _number(said: str | None) -> int:
    """Of digits, a place such as "third", or a month's name."""
    word = (said or "0").lower()
    if word.isdecimal():
        return int(word)
    if word in ("final", "last"):
        return len(_PLACES)
    return 1 + (_PLACES.index(word) if word in _PLACES else _MONTHS.index(word[:3]))
