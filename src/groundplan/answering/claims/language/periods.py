"""The years, quarters, months and days that a text names."""

import re
from collections.abc import Iterator
from dataclasses import astuple, dataclass, replace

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
        rf"(?i:(?P<quarter>{'|'.join(_PLACES)}|(?:final|last)(?= quarter of \d))[ -]quarter|(?P<half>first|second)[ -]half){_OF_YEAR}",
        rf"(?i:FY?[ '’]?)(?P<year>{_YEAR}|\d\d)",
        rf"(?P<year>{_YEAR})(?:[/–-](?P<until>\d\d)(?![\d/-]))?",
        rf"(?P<month>{'|'.join(name.title() for name in (*_NAMES, *_MONTHS))})",
    )
]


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
        return Period(*(a or b for a, b in zip(astuple(self), astuple(other), strict=True)))


EARLIER, LATER = Period(1), Period(2)
"""Those of a table's "before" and "after"."""


@dataclass(frozen=True)
class Dated(Span):
    readings: tuple[Period, ...]
    """Two for 01/02/2024."""


def periods_in(text: str) -> list[Dated]:
    found = list(_dates(text))
    for each in list(found):  # "17 and 18 January"
        if (day := re.search(r"(?<![\d,.])(\d\d?)(?: and | to |[-–])$", text[: each.start])) and text[
            each.start
        ].isdecimal():
            found += [
                Dated(*day.span(1), tuple(replace(p, day=int(day[1])) for p in each.readings if p.day > int(day[1])))
            ]
    found = [each for each in found if each.readings]
    for form in _FORMS:
        for each in form.finditer(text):
            dated = Dated(*each.span(), (_period(each.groupdict()),))
            found += [] if any(dated.overlaps(other) for other in found) else [dated]
    return sorted(found, key=lambda each: each.start)


def _dates(text: str) -> Iterator[Dated]:
    for each in dates_in(re.sub(r"(?<=\d)T(?=\d\d:)", " ", text)):
        said = text[each.start : each.end].lower()
        readings = [Period.of(day.year, month=day.month, day=day.day * each.whole) for day in each.readings]
        if not readings and (month := re.search("|".join(_MONTHS), said)):
            numbers = [int(number) for number in re.findall(r"\d+", said)]
            readings = [Period.of(sum(numbers[1:2]), month=_MONTHS.index(month[0]) + 1, day=numbers[0])]
        yield Dated(each.start, each.end, tuple(readings))


def _period(said: dict[str, str | None]) -> Period:
    def number(name: str) -> int:
        word = re.sub("final|last", "fourth", (said.get(name) or "0").lower())
        return (
            int(word) if word.isdecimal() else 1 + (_PLACES.index(word) if word in _PLACES else _MONTHS.index(word[:3]))
        )

    year = number("until") or number("year")
    return Period.of(year + 2000 * (0 < year < 100), number("half"), number("quarter"), number("month"))
