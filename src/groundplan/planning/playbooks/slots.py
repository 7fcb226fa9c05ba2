"""Decides which parameter each mention fills, from the words around it in the question and in the examples."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from groundplan.core.errors import Unanswered
from groundplan.core.params import Param
from groundplan.core.plan import CypherStep, DecideStep, Plan, QueryStep
from groundplan.core.words import listing, name_parts
from groundplan.planning.playbooks.english import NUMBERS, PARTS, UNITS, stem, terms
from groundplan.planning.playbooks.mentions import Choices, Mention, spelling

_NOT_COUNTS = {stem(word) for word in NUMBERS["not_counts"]}
_BEFORE_YEARS = {stem(word) for word in ("in", "for", "since", "during")}
_AHEAD = {stem(word) for word in ("next", "ahead", "horizon", "upcoming", "future")}


@dataclass(eq=False)
class Slot:
    """A parameter, with the places where the examples put it."""

    name: str
    param: Param
    choices: Choices
    counts_results: bool
    seen: list[Mention] = field(default_factory=list)

    @property
    def default(self) -> Any:
        return None if self.param.default is None else self.param.convert(self.param.default)

    @property
    def name_stems(self) -> set[str]:
        return {stem(part) for part in name_parts(self.name)}

    @property
    def hints(self) -> set[str]:
        return self.name_stems | {term.stem for term in terms(self.param.description or "") if term.role != "filler"}

    def value_of(self, mention: Mention) -> Any:
        """What the mention would set this parameter to, or None if it cannot be meant for it."""
        kind = self.param.kind
        if not self._plays_its_part(mention):
            return None
        if mention.kind == "value":
            return mention.values.get(self.name)
        if mention.kind == "number" and self.name in self.choices:
            return next(iter(self.choices[self.name].get(spelling(mention.text), ())), None)
        if mention.kind == "number":
            fits = kind == "number" or (kind == "integer" and isinstance(mention.value, int))
            return mention.value if fits and self._suits(mention) else None
        is_text = mention.kind == "text" and kind in ("string", None) and self.name not in self.choices
        return mention.value if is_text or mention.kind == kind == "date" else None

    def fit(self, mention: Mention) -> int:
        """How strongly the words around the mention point to this parameter."""
        score = 0
        for side in ("before", "after"):
            own = getattr(mention, side)
            theirs = [getattr(other, side) for other in self.seen]
            score += 4 * any(own[:1] == words[:1] != () for words in theirs)
            score += any(set(own) & set(words) for words in theirs)
            score += 3 * (not self.name_stems.isdisjoint(own[:1])) + (not self.hints.isdisjoint(own[:2]))
        return score + 2 * (self.counts_results and mention.kind == "number")

    def _plays_its_part(self, mention: Mention) -> bool:
        """A date after "by" is no start, and a place after "to" no origin."""
        if mention.kind not in ("date", "value") or mention.part is None:
            return True
        parts = {other.part for other in self.seen} or {PARTS.get(word) for word in name_parts(self.name)}
        if mention.kind == "value":
            opposite = {"from": "end", "to": "start"}.get(mention.preposition or "")
            return opposite is None or not parts <= {opposite}
        return mention.part in parts or parts == {None}

    def _suits(self, number: Mention) -> bool:
        """Six weeks do not fill a number of months, and 2025 is not how many rows to return."""
        if self.counts_results:
            return not (number.unit or _is_year(number.text) or not _NOT_COUNTS.isdisjoint(number.before[:1]))
        if self._is_a_year_apart(number):
            return False
        takes_years = "year" in self.hints or any(map(_is_year, [self.default, *(other.text for other in self.seen)]))
        if _is_year(number.text) and _BEFORE_YEARS.intersection(number.before[:1]):
            return takes_years or self.fit(number) >= 4
        if not number.unit:
            return True
        if units := {other.unit for other in self.seen if other.unit}:
            return number.unit in units
        if "next" in number.before[:1] and not self.hints & _AHEAD:
            return False  # when to act, rather than a span in the data
        units = self.name_stems & UNITS or self.hints & UNITS
        return number.unit in units if units else not self.seen and number.value == self.default

    def _is_a_year_apart(self, number: Mention) -> bool:
        """Neither "by 2023" nor "in 23" fills the place of "in {year}", nor "since 2023" that of "after {year}"."""
        if "year" not in self.name_stems or not _is_year(self.default):
            return False
        return not _is_year(number.text) or all(other.part != number.part for other in self.seen or [number])


def slots_of(playbook: Plan, choices: Choices) -> list[Slot]:
    steps = (step for step in playbook.steps if isinstance(step, QueryStep | CypherStep))
    limits = " ".join(f"limit {step.take}" if isinstance(step, DecideStep) else step.query for step in steps)
    counts = {name.lower() for name in re.findall(r"\blimit\s+\$(\w+)", limits, re.IGNORECASE)}
    return [Slot(name, param, choices, name.lower() in counts) for name, param in playbook.params.items()]


def learn(slots: Sequence[Slot], mentions: Sequence[Mention]) -> dict[Mention, Slot]:
    """Find the parameters in one example, and remember their places. Its other mentions are part of its wording."""
    marked = {m: slot for m in mentions for slot in slots if m.kind == "slot" and m.value == slot.name}
    found = marked or _guess(slots, mentions)  # an example that marks one parameter marks all that it has
    for mention, slot in found.items():
        slot.seen.append(mention)
    return found


def _guess(slots: Sequence[Slot], mentions: Sequence[Mention]) -> dict[Mention, Slot]:
    """The best-fitting pairs first; where the fit is equal, in the order of the words and of `params`."""
    strengths = {
        (mention, slot): slot.fit(mention) + 5 * (slot.value_of(mention) == slot.default)
        for mention in mentions
        for slot in slots
        if slot.value_of(mention) is not None
    }
    found: dict[Mention, Slot] = {}
    for mention, slot in sorted(strengths, key=strengths.__getitem__, reverse=True):
        taken = any(other is slot and earlier.value != mention.value for earlier, other in found.items())
        unrivalled = sum(other is mention or rival is slot for other, rival in strengths) == 1
        likely = strengths[mention, slot] or mention.kind != "number" or unrivalled
        if likely and (not taken or isinstance(slot.default, list)):
            found.setdefault(mention, slot)
    return found


def fill(slots: Sequence[Slot], mentions: Sequence[Mention], fixed: Sequence[Mention]) -> dict[Mention, Slot]:
    """The parameter for each mention that does not repeat one of the examples' `fixed` ones."""
    found: dict[Mention, Slot] = {}
    for mention in mentions:
        same = [other for other in fixed if (other.value, other.unit) == (mention.value, mention.unit)]
        fitting = sorted((s for s in slots if s.value_of(mention) is not None), key=lambda s: -s.fit(mention))
        if same and (not fitting or any(other.after[:1] == mention.after[:1] for other in same)):
            continue
        if not fitting:
            said = f"{mention.text} {mention.unit}s" if mention.unit and mention.unit != "percent" else mention.text
            raise Unanswered(f"it has no parameter that takes {said}")
        if len(fitting) > 1 and fitting[0].fit(mention) == fitting[1].fit(mention):
            raise Unanswered(f"{mention.text} could be its {listing([slot.name for slot in fitting], last='or its')}")
        found[mention] = fitting[0]
    return found


def check_comparisons(mentions: Sequence[Mention], filled: dict[Mention, Slot], fixed: Sequence[Mention]) -> None:
    """Each value must be compared as an example compares it: "on or after" a day is not "after" it."""
    for mention in mentions:
        slot = filled.get(mention)
        theirs = slot.seen if slot else [other for other in fixed if other.value == mention.value]
        if not theirs or (slot and slot.counts_results):
            continue
        is_time = mention.kind == "date" or (_is_year(mention.text) and (not slot or _is_year(slot.default)))
        bound, is_denied = mention.compared(is_time)
        alike = [each for each, denied in (other.compared(is_time) for other in theirs) if denied == is_denied]
        if not alike or (mention.kind in ("date", "number") and bound not in alike):
            raise Unanswered(f"it does not compare with {mention.text} as the question does")


def arguments(filled: dict[Mention, Slot]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for mention, slot in filled.items():
        value = slot.value_of(mention)
        if isinstance(slot.param.default, list):
            values.setdefault(slot.name, []).append(value)
        elif values.setdefault(slot.name, value) != value:
            raise Unanswered(f"its {slot.name} takes one value, and the question has {values[slot.name]} and {value}")
    for start, end in pairwise(mention for mention in filled if mention.kind == "date"):
        if (start.part, end.part) == ("start", "end") and start.value > end.value:
            raise Unanswered(f"the period from {start.text} to {end.text} ends before it starts")
    return values


def _is_year(value: object) -> bool:
    return bool(re.fullmatch(r"(19|20)\d\d", str(value)))
