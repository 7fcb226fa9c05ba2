"""Lifts the dates and years that a question states, with the other dates that the plan made of them."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from groundplan.core.params import Param
from groundplan.planning.playbooks.english import stem
from groundplan.planning.playbooks.lifting.lift import OWN, Lift
from groundplan.planning.playbooks.lifting.spot import Spot
from groundplan.planning.playbooks.mentions import Mention
from groundplan.planning.rules.english.periods import Period, period_in

DAY = timedelta(1)
_YEAR = r"(19(?!00)\d\d|20\d\d)"  # 1900 and 9999 are stand-ins for no date
_AMOUNTS = {stem(word) for word in ("over", "above", "under", "below", "than", "least", "most", "top", "exceeding")}
_LONGEST_PHRASE = 7


def phrases(question: str) -> Iterator[tuple[tuple[int, int], list[str]]]:
    """Each run of its words with its span, the longest first."""
    found = list(re.finditer(r"\w+(?:-\w+)*", question))
    for length in range(_LONGEST_PHRASE, 0, -1):
        for at in range(len(found) - length + 1):
            yield (found[at].start(), found[at + length - 1].end()), [w[0].lower() for w in found[at : at + length]]


def day_of(spot: Spot) -> date | None:
    try:
        return date.fromisoformat(text) if re.fullmatch(r"\d{4}-\d\d-\d\d", text := str(spot.value)) else None
    except ValueError:
        return None


def year_of(spot: Spot) -> int | None:
    """Of a value that may be a date or part of one, in whatever form."""
    forms = rf"{_YEAR}(?:[-/%].*|[01]\d(?:[0-3]\d)?)?|\d\d?[-/.]\d\d?[-/.]{_YEAR}"
    found = spot.role not in ("limit", "form") and re.fullmatch(forms, str(spot.value))
    return int(found[1] or found[2]) if found else None


def is_year(mention: Mention) -> bool:
    is_an_amount = mention.unit or not _AMOUNTS.isdisjoint(mention.before[:1])
    return mention.kind == "number" and bool(re.fullmatch(_YEAR, mention.text)) and not is_an_amount


def lift_date(mention: Mention, spots: Sequence[Spot]) -> Lift:
    """A range that ends with a day is often written as ending before the next."""
    forms = {mention.value: OWN, mention.value + DAY: f"{OWN} + 1"}
    own = {spot: forms[day] for spot in spots if (day := day_of(spot)) in forms}
    name = {"start": "start", "end": "end", "after": "after", "before": "before"}.get(mention.part or "", "day")
    return Lift(own, mention, Param(type="date", default=mention.value, required=True), name)


def lift_year(mention: Mention, question: str, spots: Sequence[Spot], today: date) -> Lift:
    """With "March 2024" or "Q1 2024", the part of the year stays as it is."""
    around = (words for (start, end), words in phrases(question) if start <= mention.span[0] < end)
    period = next(filter(None, (period_in(words, today) for words in around)), Period(None, None))
    year, own = mention.value, {}

    def made(day: date) -> str:
        return f"make_date({OWN}{f' + {day.year - year}' * (day.year != year)}, {day.month}, {day.day})"

    days = {day: made(day) for day in (period.start, period.end) if day}
    days |= {period.end - DAY: f"{made(period.end)} - 1"} if period.end else {}
    month = f"|-{period.start.month:02}" if period.start and period.unit == "month" else ""
    for spot in spots:
        if (day := day_of(spot)) in days:
            own[spot] = days[day]
        elif spot.value == year and (spot.param or spot.role in ("equal", "range")):
            own[spot] = OWN
        elif isinstance(spot.value, str) and (found := re.fullmatch(rf"{year}((?:{month})(?:-?%)?)", spot.value)):
            own[spot] = f"CAST({OWN} AS VARCHAR)" + f" || '{found[1]}'" * bool(found[1])
    return Lift(own, mention, Param(type="integer", default=year, required=True), "year")
