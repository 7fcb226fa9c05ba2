"""Follows up a playbook or a supplied plan. Only its parameters can change: its steps are its author's."""

import re
from collections.abc import Iterator, Mapping, Set
from datetime import date
from typing import Any

from groundplan.core.errors import Unanswered
from groundplan.core.flow import Request
from groundplan.core.plan import DecideStep, Plan
from groundplan.core.protocols import Door
from groundplan.core.words import name_parts
from groundplan.planning.followups.english import listed, spliced
from groundplan.planning.followups.fragment import Fragment
from groundplan.planning.followups.restating import Restater, is_as_of, mentions_in
from groundplan.planning.playbooks import choices_at
from groundplan.planning.playbooks.english import content_stems, stem, words
from groundplan.planning.playbooks.mentions import Mention, spelling
from groundplan.planning.playbooks.slots import Slot, arguments, fill, learn, slots_of
from groundplan.planning.playbooks.wording import Wording

_YEAR = re.compile(r"(19|20)\d\d")


class Refiller:
    """Serves one follow-up. `plan` has its own defaults, and `earlier` are the arguments that it last ran with."""

    def __init__(self, plan: Plan, question: str, earlier: Mapping[str, Any], request: Request, door: Door) -> None:
        self._plan, self._question, self._request = plan, question, request
        self._earlier = {name: value for name, value in earlier.items() if name in plan.params}
        self._choices = {name: choices_at(door, each, plan) for name, each in plan.params.items() if each.values}
        self._slots = slots_of(plan, self._choices)
        for ask in (*plan.asks, *filter(None, [plan.question])):
            learn(self._slots, mentions_in(ask, self._slots, request.as_of))

    def refill(self, fragment: Fragment) -> tuple[Plan, date]:
        """The plan with the whole question and its values, and its date.

        Raises Unanswered, with the end of a sentence, unless each word of the follow-up is a value or adds nothing.
        """
        if "them" in fragment.cues:
            raise Unanswered("it cannot be run on part of its own answer")
        if "restore" in fragment.cues:
            raise Unanswered("it is not clear which value to put back")
        for each in mentions_in(fragment.said, self._slots, self._request.as_of):
            if each.kind == "value" and fragment.passes_over(*each.span):
                raise Unanswered(f'"{each.text}" may be a value, or only a way of asking')
        stated, rest = mentions_in(fragment.text, self._slots, self._request.as_of), fragment.text
        for mention in reversed(stated):
            rest = spliced(rest, *mention.span)
        dated = next(filter(is_as_of, stated), None)
        if dated and self._request.as_of_given and dated.value != self._request.as_of:
            raise Unanswered(f"the question is as of {dated.value}, but the run is as of {self._request.as_of}")
        filled = fill(self._slots, [each for each in stated if each is not dated], [])
        freed = list(self._freed(rest, fragment.cues))
        self._check_rest(rest, [*filled.values(), *freed], ["as"] * bool(dated) + listed("every") * bool(freed))
        for mention, slot in filled.items():
            _check_part(mention, slot, fragment.cues)
        given = self._widened(arguments(filled)) if "also" in fragment.cues else arguments(filled)
        given |= {slot.name: slot.default for slot in freed} | dict(self._request.params)
        if not (given or dated):
            raise Unanswered("the follow-up gives no parameter a value")
        plan, as_of = self._plan.with_arguments(self._earlier | given), dated.value if dated else self._request.as_of
        said = {slot.name: each.text for each, slot in filled.items() if slot.name not in self._request.params}
        restater = Restater(self._plan, self._slots, self._earlier, as_of)
        question = restater.whole(self._question, plan, said, is_dated=dated is not None)
        return plan.model_copy(update={"question": question}), as_of

    def _widened(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """For "the South too"."""
        if single := next((name for name in given if not isinstance(self._earlier.get(name), list)), None):
            raise Unanswered(f"its {single} takes one value")
        return {name: list(dict.fromkeys([*self._earlier[name], *values])) for name, values in given.items()}

    def _freed(self, rest: str, cues: Set[str]) -> Iterator[Slot]:
        """Those that "all regions" names. Their defaults must mean all, by listing every value or saying so."""
        is_asked = not cues.isdisjoint({"drop", "forget"}) or any(word in listed("every") for word in words(rest))
        for slot in self._slots if is_asked else ():
            if slot.name in self._choices and slot.name_stems & content_stems(rest):
                own = slot.default if isinstance(slot.default, list) else [slot.default]
                is_all = {*map(spelling, own)} >= self._choices[slot.name].keys() or own in (["all"], ["any"], [""])
                if slot.param.required or not is_all:
                    raise Unanswered(f"it needs a {slot.name}")
                yield slot

    def _check_rest(self, rest: str, used: list[Slot], more: list[str]) -> None:
        """The words round a value must be those that the examples have there, or name its parameter."""
        allowed = {*map(stem, (*listed("idle"), *more))}
        for slot in used:
            allowed |= slot.name_stems | {word for each in slot.seen for word in each.after[:1]}
            if slot.counts_results:
                nouns = (Wording.of(ask).listed for ask in (*self._plan.asks, self._question))
                allowed |= {"first", *(each.stem for each in nouns if each), *["top", "best"] * self._is_from_the_top}
            else:
                allowed |= {word for each in slot.seen for word in each.before[:2]}
        if odd := [word for word in words(rest) if stem(word) not in allowed]:
            raise Unanswered(f'it has no parameter for "{" ".join(odd)}"')

    @property
    def _is_from_the_top(self) -> bool:
        """After "the five lowest", "the top three" may be the other end."""
        step, asked = self._plan.answer_step, Wording.of(self._question)
        poles = asked.marked("pole")
        ascends = isinstance(step, DecideStep) and any(each.order == "asc" for each in step.rank[:1])
        return poles.isdisjoint({"low", "worst"}) and (not ascends or asked.says_advice or "best" in poles)


def _check_part(mention: Mention, slot: Slot, cues: Set[str]) -> None:
    """A value must play its parameter's part: "only the North" does not fill one that leaves a region out."""
    is_time = mention.kind == "date"
    (bound, is_denied), theirs = mention.compared(is_time), [each.compared(is_time) for each in slot.seen]
    excludes = all(denied for _, denied in theirs) if theirs else "not" in Wording.of(_spelt(slot)).marked("pole")
    is_denied = is_denied or not cues.isdisjoint({"drop", "forget"})
    is_turned = is_denied != excludes and (is_denied or "only" in cues) and not slot.counts_results
    if is_turned or (bound and theirs and all(bound != each for each, _ in theirs)):
        raise Unanswered(f"it does not compare with {mention.text} as the follow-up does")
    years = (_YEAR.fullmatch(str(each)) for each in (slot.default, *(each.text for each in slot.seen)))
    is_for_years = any(years) or "year" in slot.hints or slot.fit(mention)
    if mention.kind == "number" and _YEAR.fullmatch(mention.text) and not is_for_years:
        raise Unanswered(f"it has no parameter that takes the year {mention.text}")


def _spelt(slot: Slot) -> str:
    return " ".join([*name_parts(slot.name), slot.param.description or ""]).replace("excluded", "exclude")
