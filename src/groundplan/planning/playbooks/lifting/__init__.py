"""Makes a playbook of a plan and the question that it answered. A value is lifted only where that is surely right."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any

from groundplan.core.errors import GroundplanError, PlanError, RunError
from groundplan.core.model import validated
from groundplan.core.params import Param
from groundplan.core.plan import Plan
from groundplan.core.protocols import Door
from groundplan.core.words import listing
from groundplan.planning.playbooks import choices_at
from groundplan.planning.playbooks.lifting.dates import day_of, is_year, lift_date, lift_year, year_of
from groundplan.planning.playbooks.lifting.lift import OWN, Lift, Names, names_it
from groundplan.planning.playbooks.lifting.prose import generalised, traces
from groundplan.planning.playbooks.lifting.relative import depends_on_today, lift_relative
from groundplan.planning.playbooks.lifting.spot import Spot
from groundplan.planning.playbooks.lifting.spots import Spots
from groundplan.planning.playbooks.lifting.values import lift_number, lift_text
from groundplan.planning.playbooks.mentions import Mention, find_mentions
from groundplan.planning.playbooks.slots import slots_of
from groundplan.planning.schedule import references_of

_PERIOD_DAYS = {28, 29, 30, 31, 90, 91, 92, 365, 366}


@dataclass(frozen=True)
class Lifted:
    playbook: Plan
    notes: list[str]


class Lifter:
    def __init__(self, plan: Plan, question: str, as_of: date, door: Door) -> None:
        self._plan, self._as_of, self._door = plan, as_of, door
        self._question = " ".join(question.replace("{", "(").replace("}", ")").split())
        self._spots = Spots(plan, door)
        self._choices = {}
        for origin in {spot.origin for spot in self._spots.all if spot.origin and isinstance(spot.value, str | tuple)}:
            with suppress(RunError):  # too many values to choose from
                self._choices[origin] = choices_at(door, Param(values=origin), plan)

    def playbook(self, *, parameters: bool) -> Lifted:
        """Its name is a stand-in. Raises GroundplanError if it would answer its question wrongly on another day."""
        # The 365 of a daily average was worked out from the period, and would not follow it.
        spans = parameters and all(year_of(spot) for spot in self._spots.factors)
        mentions, lifts = self._dated(spans)
        taken = {spot for lift in lifts for spot in lift.spots}
        for mention in (each for each in mentions if parameters and all(each is not lift.mention for lift in lifts)):
            lifter = {"value": lift_text, "text": lift_text, "number": lift_number}.get(mention.kind)
            is_span = not spans and mention.unit not in (None, "percent")
            lift = lifter(mention, mentions, self._spots) if lifter and not (is_year(mention) or is_span) else None
            lifts += [lift] if lift and taken.isdisjoint(lift.spots) else []
        left = [each for each in mentions if all(each is not lift.mention for lift in lifts)]
        playbook = self._assembled(sorted(lifts, key=lambda lift: lift.mention.span if lift.mention else ()))
        self._check_unstated(playbook, left)
        notes = [f"{listing([each.text for each in left])} stayed fixed, so it answers for no other."] if left else []
        moved = {spot for lift in lifts for spot in lift.spots}
        if days := sorted(
            {str(spot.value) for spot in self._spots.all if day_of(spot) and year_of(spot) and spot not in moved}
        ):
            notes.append(f"Its plan keeps the date{'s' * (len(days) > 1)} {listing(days)}.")
        return Lifted(playbook, notes)

    def ask(self) -> str:
        """The question, with a placeholder where it gives the value that one of the plan's parameters has."""
        arguments = self._plan.arguments
        mentions = self._mentions(dated=any(param.kind == "date" for param in self._plan.params.values()))
        places = {m: [name for name, value in arguments.items() if value == m.value] for m in mentions}
        return self._marked({mention: names[0] for mention, names in places.items() if len(names) == 1})

    def _mentions(self, dated: bool) -> list[Mention]:
        return find_mentions(self._question, self._choices, set(), self._as_of, dated)

    def _dated(self, parameters: bool) -> tuple[list[Mention], list[Lift]]:
        """Dates hang together, so all are lifted or none. "Since 2024" is tried as a date and then as a year."""
        question, today = self._question, self._as_of
        for dated in (True, False):
            mentions = [each for each in self._mentions(dated) if each.text.lower() not in ("today", "yesterday")]
            amounts = {each.value for each in mentions if each.kind == "number" and not is_year(each)}
            near = {
                today.year,
                *(m.value.year if m.kind == "date" else m.value for m in mentions if m.kind == "date" or is_year(m)),
            }
            spots = [spot for spot in self._spots.all if _is_dated(spot, near) and spot.value not in amounts]
            relative = list(lift_relative(question, mentions, spots, today, self._door, parameters))
            stated = [lift_date(each, spots) for each in mentions if each.kind == "date"]
            stated += [lift_year(each, question, spots, today) for each in mentions if is_year(each)]
            claims = Counter(spot for lift in (*relative, *stated) for spot in lift.spots)
            labels = [*self._spots.labels, *(name for name in self._spots.columns if re.search(r"\d{4}", name))]
            is_sure = all(claims[spot] == 1 for spot in spots) and all(lift.spots for lift in stated)
            if is_sure := is_sure and not any(names_it(labels, traces(lift)) for lift in stated):
                break
        unclear = [
            spot for lift in relative for spot in lift.spots if claims[spot] > 1 or names_it(labels, traces(lift))
        ]
        unclear += [spot for spot in spots if not claims[spot] and self._may_be_worked_out(spot)]
        unclear += [spot for spot in self._spots.factors if relative and spot.value in _PERIOD_DAYS - amounts]
        if unclear:
            held = listing(list(dict.fromkeys(str(spot.value) for spot in unclear)), most=4)
            raise GroundplanError(
                f"The plan holds {held}, which may have been worked out from the run's date, {today}, and a playbook "
                "would keep that for ever. Ask again with the dates stated, or write the plan with $as_of."
            )
        return mentions, [*relative, *(stated if is_sure and parameters else ())]

    def _may_be_worked_out(self, spot: Spot) -> bool:
        is_today = abs(((day_of(spot) or date.min) - self._as_of).days) <= 1
        return is_today or depends_on_today(self._question, self._as_of)

    def _assembled(self, lifts: Sequence[Lift]) -> Plan:
        plan, names = self._plan, Names(self._plan)
        named = {names.of(lift) if lift.param else f"#{number}": lift for number, lift in enumerate(lifts)}
        dates = next(each for each in (f"dates{'_' * n}" for n in range(len(plan.steps) + 1)) if not plan.find(each))
        edits: dict[Spot, str] = {}
        columns: dict[str, str] = {}
        for param, lift in named.items():
            for spot, given in lift.spots.items():
                formula = given.replace(OWN, f"${param}")
                if given != OWN:
                    formula = f"${dates}.{columns.setdefault(formula, f'date_{len(columns) + 1}')}"
                edits[spot] = formula
        steps = [self._reworded(step, named) for step in self._spots.edited(edits)]
        if columns:
            query = "SELECT " + ",\n       ".join(f"{formula} AS {column}" for formula, column in columns.items())
            steps.insert(
                0, {"id": dates, "goal": "The dates that the question means", "kind": "compute", "query": query}
            )
        params = dict(plan.params) | {
            n: _merged(plan.params.get(n), lift.param) for n, lift in named.items() if lift.param
        }
        fields = plan.model_dump(include={"review", "definitions", "answer"}) | {
            "name": "draft",
            "description": generalised(plan.description, named, self._as_of),
            "asks": [self._marked({lift.mention: n for n, lift in named.items() if lift.mention})],
            "params": params,
            "steps": steps,
        }
        playbook = validated(Plan, fields, "The playbook", PlanError)
        used = {each.key for step in playbook.steps for each in references_of(step, self._door)}
        return playbook.model_copy(update={"params": {n: each for n, each in params.items() if n.lower() in used}})

    def _reworded(self, step: dict[str, Any], lifts: Mapping[str, Lift]) -> dict[str, Any]:
        for holder, key in ((step, "goal"), *((rule, "because") for rule in step.get("exclude", ()))):
            holder[key] = generalised(holder.get(key), lifts, self._as_of)
        counts = [
            lift.mention.value
            for lift in lifts.values()
            if lift.mention and (not lift.param or any(spot.role == "limit" for spot in lift.spots))
        ]
        expected = step.get("expect", {}).items()  # "three rows" was expected of the top three
        return step | {"expect": {key: value for key, value in expected if value not in counts}}

    def _marked(self, names: Mapping[Mention, str]) -> str:
        text = self._question
        for mention in sorted(names, key=lambda each: each.span, reverse=True):
            text = f"{text[: mention.span[0]]}{{{names[mention]}}}{text[mention.span[1] :]}"
        return text

    def _check_unstated(self, playbook: Plan, left: Sequence[Mention]) -> None:
        """A plan's question goes on saying "the top 3" when it is run with n=5."""
        for slot in slots_of(playbook, {}):
            origins = {spot.origin for spot in self._spots.all if spot.param == slot.name}
            for mention in left if f"{{{slot.name}}}" not in playbook.asks[0] else ():
                fits = origins & mention.values.keys() or (
                    slot.value_of(mention) is not None and slot.fit(mention) >= 2
                )
                values = slot.default if isinstance(slot.default, list) else [slot.default]
                if fits and mention.value not in values:
                    raise GroundplanError(
                        f"The question says {mention.text}, but the plan ran with {slot.name} = {slot.default}. "
                        "Give the question that it answered with --question."
                    )


def _is_dated(spot: Spot, years: set[int]) -> bool:
    """A bare number is taken for a year only near one that is in play."""
    year = year_of(spot)
    return year is not None and (not isinstance(spot.value, int) or any(abs(year - each) <= 5 for each in years))


def _merged(declared: Param | None, lifted: Param) -> Param:
    """An author's type and description stand."""
    stated = declared.model_dump(include={"type", "description", "values"}, exclude_none=True) if declared else {}
    return lifted.model_copy(update=stated)
