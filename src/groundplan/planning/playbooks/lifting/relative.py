"""Dates that a planner worked out from words such as "last month" become SQL that works them out from $as_of.

The SQL is not derived from the words but chosen: of the forms that it could have, the one that agrees with the rules'
reading of the words on every day of two years, and for other counts.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta

from groundplan.core.params import Param
from groundplan.core.protocols import Door
from groundplan.core.result import Result
from groundplan.planning.playbooks.lifting.dates import DAY, day_of, phrases
from groundplan.planning.playbooks.lifting.lift import OWN, Lift
from groundplan.planning.playbooks.lifting.spot import Spot
from groundplan.planning.playbooks.mentions import Mention
from groundplan.planning.rules.english.periods import MONTHS, Period, period_in

_TRIAL_DAYS = [date(2023, 1, 1) + DAY * number for number in range(731)]
_WORDS = re.compile(
    r"\b(today|yesterday|tomorrow|now|ago|recent(ly)?|latest|last|past|previous|prior|this|current(ly)?|next|upcoming"
    r"|coming|trailing|so far|to date|[yqm]td|overdue|due|expired)\b",
    re.IGNORECASE,
)


def depends_on_today(question: str, today: date) -> bool:
    """It errs towards yes. "In March" does too, since it is another March each year."""
    periods = [(span, period) for span, words in phrases(question) if (period := period_in(words, today))]
    dated = [span for span, period in periods if not period.yearless]
    is_yearless = any(not any(a <= span[0] < b for a, b in dated) for span, _ in periods)
    return is_yearless or bool(_WORDS.search(question))


def lift_relative(
    question: str, mentions: Sequence[Mention], spots: Sequence[Spot], today: date, door: Door, counts: bool
) -> Iterator[Lift]:
    """With `counts`, the 30 of "the last 30 days" becomes a parameter."""
    done: list[tuple[int, int]] = []
    for span, words in phrases(question):
        period = period_in(words, today)
        if period is None or period == period_in(words, today + timedelta(800)):
            continue
        if any(span[0] < end and start < span[1] for start, end in done):
            continue
        count = next((each for each in mentions if each.kind == "number" and span[0] <= each.span[0] < span[1]), None)
        said = question[slice(*span)]
        wording = said.replace(count.text, OWN, 1) if count else said
        if own := dict(_formulas(_Phrase(wording, count.value if count else 1, today, door), period, spots)):
            done.append(span)
            lift = Lift(own, reworded={str(period): f"in {wording.replace(OWN, 'N')}"})
            if count and not counts:
                lift = Lift(
                    {spot: each.replace(OWN, str(count.value)) for spot, each in own.items()},
                    reworded={str(period): f"in {said}"},
                )
            elif count and any(OWN in each for each in own.values()):
                param = Param(type="integer", default=count.value, required=True)
                lift = replace(lift, mention=count, param=param, name=_unit(said) + "s")
            yield lift


class _Phrase:
    def __init__(self, wording: str, count: int, today: date, door: Door) -> None:
        self._wording, self._today, self._door = wording, today, door
        counts = (count, count + 1, 2 * count + 5)
        self._trials = [(today, count), *((day, counts[at % 3]) for at, day in enumerate(_TRIAL_DAYS))]

    def formula(self, edge: str, less: int = 0) -> str | None:
        """For the `start` or the `end` of the period, or a day before it."""
        periods = (period_in(self._wording.replace(OWN, str(n)).lower().split(), day) for day, n in self._trials)
        wanted: list[date] = [day for period in periods if (day := getattr(period, edge, None))]
        if len(wanted) < len(self._trials):
            return None
        forms = list(self._forms(wanted[0]))
        agreed = ", ".join(f"bool_and({form.replace(OWN, 'n').replace('$as_of', 'as_of')} = wanted)" for form in forms)
        rows = [(*trial, day) for trial, day in zip(self._trials, wanted, strict=True)]
        trials = Result(("as_of", "n", "wanted"), rows, ("DATE", "INTEGER", "DATE"))
        (verdicts,) = self._door.compute(f"SELECT {agreed} FROM trials", {"trials": trials}, {}).rows
        form = next((form for form, agrees in zip(forms, verdicts, strict=True) if agrees), None)
        return form and (f"{form} - 1".removesuffix(" + 1 - 1") if less else form)

    def _forms(self, day: date) -> Iterator[str]:
        today, unit = self._today, _unit(self._wording)
        yield f"$as_of{_plus((day - today).days)}"
        yield f"{_start('week')}{_plus((day - today).days + today.weekday())}"
        for whole, size in MONTHS.items() - {("half", 6)}:
            months = (day.year - today.year) * 12 + day.month - today.month + (today.month - 1) % size
            yield _start(whole, f" {'-' if months < 0 else '+'} to_months({abs(months)})" * bool(months))
        count = OWN if OWN in self._wording else "1"
        size = MONTHS.get(unit) or {"week": 7}.get(unit, 1)
        span = f"to_{'months' if unit in MONTHS else 'days'}({count}{f' * {size}' * (size > 1)})"
        back = f"CAST($as_of - {span} AS DATE)"
        yield from (_start(unit, f" - {span}"), f"{back} + 1", f"CAST($as_of + {span} AS DATE) + 1")
        yield f"CASE WHEN day($as_of) = 1 THEN {back} ELSE greatest({back} + 1, CAST($as_of + 1 - {span} AS DATE)) END"


def _formulas(phrase: _Phrase, period: Period, spots: Sequence[Spot]) -> Iterator[tuple[Spot, str]]:
    start, end = period.start, period.end
    edges = {start and start - DAY: ("start", 1), end and end - DAY: ("end", 1), end: ("end", 0), start: ("start", 0)}
    parts: dict[object, str] = {}
    if start and period.unit in ("year", "month"):
        text = f"{start:%Y}" if period.unit == "year" else f"{start:%Y-%m}"
        form = f"strftime({{}}, '{'%Y' if period.unit == 'year' else '%Y-%m'}')"
        parts = {text: form, f"{text}%": f"{form} || '%'", f"{text}-%": f"{form} || '-%'"}
        parts |= {start.year: "year({})"} if period.unit == "year" else {}
    for spot in spots:
        if (day := day_of(spot)) and day in edges and (found := phrase.formula(*edges[day])):
            yield spot, found
        elif spot.value in parts and (found := phrase.formula("start")):
            yield spot, parts[spot.value].format(found)


def _start(unit: str, moved: str = "") -> str:
    return f"CAST(date_trunc('{unit}', $as_of){moved} AS DATE)"


def _plus(days: int) -> str:
    return f" {'-' if days < 0 else '+'} {abs(days)}" * bool(days)


def _unit(words: str) -> str:
    return next(iter(re.findall("day|week|month|quarter|year", words.lower())), "day")
