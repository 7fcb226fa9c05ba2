"""The dates that a text states."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from groundplan.text.terms import ENGLISH

_MONTHS = {name[:3]: number for number, name in enumerate(ENGLISH["numbers"]["months"].split(), 1)}
_MONTH = "|".join([*ENGLISH["numbers"]["months"].split(), "sept", *_MONTHS])
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"""\b(?: (?P<iso>\d{{4}}[-/.]\d\d?[-/.]\d\d?)(?!\d)
      | (?P<local>\d\d?[-/.]\d\d?[-/.]\d{{4}})\b
      | (?:(?P<before>{_DAY})(?:\s+(?:day\s+)?of\s+|[\s-]+))? (?P<month>{_MONTH})\b\.?
        (?:\s+(?P<after>{_DAY})\b)? (?:,?[\s-]+(?P<year>(?:19|20)\d\d)\b)? )""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class DateMention:
    start: int
    end: int
    readings: tuple[date, ...]
    """Two for 01/02/2024, and none where the year is not given."""
    whole: bool = True
    """If not, it names only a month, which is read as its first day."""


def dates_in(text: str) -> Iterator[DateMention]:
    for found in _DATE.finditer(text):
        day = found["before"] or found["after"]
        if numeric := found["iso"] or found["local"]:
            one, two, three = map(int, re.findall(r"\d+", numeric))
            options = [(one, two, three)] if found["iso"] else [(three, two, one), (three, one, two)]
        elif found["year"]:
            options = [(int(found["year"]), _MONTHS[found["month"][:3].lower()], int(re.sub(r"\D", "", day or "1")))]
        elif day and found["month"][0].isupper():
            options = []
        else:
            continue
        readings = set()
        for option in options:
            with suppress(ValueError):
                readings.add(date(*option))
        yield DateMention(*found.span(), tuple(sorted(readings)), bool(numeric or day))


def years_in(text: str) -> set[int]:
    found = re.findall(r"(?<!\d)((?:19|20)\d\d)(?!\d)|(?<![a-z])fy ?(\d\d)(?!\d)", text, re.IGNORECASE)
    return {int(whole or f"20{fiscal}") for whole, fiscal in found}


def days_named(text: str, today: date) -> list[date]:
    """The first day of each date, month or year that it names, also as "last year"."""
    dated = [day for each in dates_in(text) for day in each.readings]
    years = years_in(text) - {day.year for day in dated}
    years |= {today.year + step for word, step in (("last", -1), ("next", 1)) if f"{word} year" in text.lower()}
    return [*dated, *(date(year, 1, 1) for year in sorted(years - {today.year}))]
