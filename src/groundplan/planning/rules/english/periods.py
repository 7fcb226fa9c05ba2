"""Calendar periods, whether stated outright or counted from the run's date."""

import calendar
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from groundplan.planning.rules.english.tokens import number_in
from groundplan.text.dates import dates_in
from groundplan.text.terms import ENGLISH

MONTHS = {"year": 12, "half": 6, "quarter": 3, "month": 1}
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_DAYS = {"week": 7, "day": 1}
_DAY = timedelta(1)
_NAMES = ENGLISH["numbers"]["months"].split()
MONTH_NAMES = {spelt: n for n, name in enumerate(_NAMES, 1) for spelt in (name, name[:3])} | {"sept": 9}
_ORDINALS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4}
_UNIT = "(year|quarter|month|week|day)"
_YEAR = r"(1[6-9]\d\d|2[01]\d\d)"
_ANY_YEAR = 2000


@dataclass(frozen=True)
class Period:
    start: date | None
    end: date | None
    """The first day after it."""
    yearless: bool = False
    """As with "March". The data must then settle the year."""

    def in_year(self, year: int) -> "Period":
        start, end = (day and _shifted(day, 12 * (year - _ANY_YEAR)) for day in (self.start, self.end))
        return Period(start, end)

    def edge(self, side: str) -> "Period":
        """The time before, after, since or until it."""
        ends = {"before": (None, self.start), "after": (self.end, None), "since": (self.start, None)}
        start, end = ends.get(side, (None, self.end))
        return replace(self, start=start, end=end)

    @property
    def unit(self) -> str | None:
        """If it is just one year, half, quarter or month."""
        whole = (unit for unit in MONTHS if self.start and _around(self.start, unit) == Period(self.start, self.end))
        return next(whole, None)

    def earlier(self, unit: str, count: int = 1) -> "Period":
        start, end = (day and _shifted(day, -count * MONTHS[unit]) for day in (self.start, self.end))
        return replace(self, start=start, end=end)

    def __str__(self) -> str:
        if self.start is None:
            return f"before {self.end}"
        if self.end is None:
            return f"on or after {self.start}"
        year, month = self.start.year, self.start.month
        names = {"year": year, "quarter": f"Q{month // 3 + 1} {year}", "month": f"{_NAMES[month - 1].title()} {year}"}
        if self.unit in names:
            return f"in {names[self.unit]}"
        return f"on {self.start}" if self.end == self.start + _DAY else f"from {self.start} to {self.end - _DAY}"


def period_in(words: Sequence[str], today: date) -> Period | None:
    """The period that the words name, all of them."""
    text = " ".join(words)
    try:
        return _stated(text) or _relative(text, today) or _part_of_year(text, today)
    except (ValueError, OverflowError):  # no such day
        return None


def _stated(text: str) -> Period | None:
    if re.fullmatch(_YEAR, text):
        return _around(date(int(text), 1, 1), "year")
    if found := re.fullmatch(rf"{_YEAR}-(\d\d)", text):
        return _around(date(int(found[1]), int(found[2]), 1), "month")
    if re.fullmatch(r"(19|20)\d0s", text):
        return Period(date(int(text[:4]), 1, 1), date(int(text[:4]) + 10, 1, 1))
    text = text.replace(" ,", ",")
    for mention in dates_in(text):
        if (mention.start, mention.end) == (0, len(text)) and len(mention.readings) == 1:
            return _around(mention.readings[0], "day" if mention.whole else "month")
    return None


def _relative(text: str, today: date) -> Period | None:
    if text in ("today", "yesterday"):
        return _around(today - _DAY * (text == "yesterday"), "day")
    if found := re.fullmatch(rf"(this|current|last|previous|prior|next) (?:calendar )?{_UNIT}", text):
        step = {"this": 0, "current": 0, "next": 1}.get(found[1], -1)
        return _around(_moved(today, step, found[2]), found[2])
    if found := re.fullmatch(rf"(?:this )?{_UNIT} (?:to date|so far)|so far this {_UNIT}|([yqm])td", text):
        unit = found[1] or found[2] or next(unit for unit in MONTHS if unit[0] == found[3])
        return Period(_around(today, unit).start, today + _DAY)
    found = re.fullmatch(rf"(the last|last|past|previous|trailing|next) (?:(.+?) )??(full |complete )?{_UNIT}s?", text)
    if not found or not (found[2] or found[3] or found[1] in ("past", "the last")):
        return None
    count, unit = number_in(found[2].split()) if found[2] else 1, found[4]
    if not isinstance(count, int) or count < 1:
        return None
    if found[1] == "next":
        return None if found[3] else Period(today, _moved(today, count, unit) + _DAY)
    if found[3]:
        return Period(_around(_moved(today, -count, unit), unit).start, _around(today, unit).start)
    if today.day == 1 and unit in MONTHS:  # "the last three months" then starts on a first too
        return Period(_moved(today, -count, unit), today + _DAY)
    return Period(max(_moved(today, -count, unit) + _DAY, _moved(today + _DAY, -count, unit)), today + _DAY)


def _part_of_year(text: str, today: date) -> Period | None:
    if (day := _stated(f"{text} {_ANY_YEAR}")) and day.unit is None:
        return replace(day, yearless=True)
    part = r"(?P<part>[qh]\d|\w+ (?:quarter|half)|[a-z]{3,9})"
    year = rf"(?P<year>{_YEAR}|(?:this|last) year)"
    found = re.fullmatch(rf"{part}(?: (?:of |in |, )?{year})?", text) or re.fullmatch(rf"{year} {part}", text)
    if not found:
        return None
    name, _, unit = found["part"].partition(" ")
    if unit:
        number = MONTHS["year"] // MONTHS[unit] if name == "last" and found["year"] else _ORDINALS.get(name)
    elif name[1].isdigit():
        number, unit = int(name[1]), "quarter" if name[0] == "q" else "half"
    else:
        number, unit = MONTH_NAMES.get(name), "month"
    if not number:
        return None
    period = _around(date(_ANY_YEAR, (number - 1) * MONTHS[unit] + 1, 1), unit)
    if not found["year"]:
        return replace(period, yearless=True)
    return period.in_year(int({"this year": today.year, "last year": today.year - 1}.get(found["year"], found["year"])))


def _around(day: date, unit: str) -> Period:
    """The calendar year, quarter, month, week or day that holds a day. Weeks start on Monday."""
    if unit in MONTHS:
        start = date(day.year, day.month - (day.month - 1) % MONTHS[unit], 1)
    else:
        start = day - _DAY * (day.weekday() if unit == "week" else 0)
    return Period(start, _moved(start, 1, unit))


def _moved(day: date, count: int, unit: str) -> date:
    return _shifted(day, count * MONTHS[unit]) if unit in MONTHS else day + _DAY * count * _DAYS[unit]


def _shifted(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))
