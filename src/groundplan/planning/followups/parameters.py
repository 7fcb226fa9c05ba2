"""Follows up a playbook or a supplied plan. Only its parameters can change: its steps are its author's."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date
from itertools import product
from typing import Any

from groundplan.core.errors import GroundplanError, Unanswered
from groundplan.core.flow import Request
from groundplan.core.plan import DecideStep, Plan
from groundplan.core.protocols import Door
from groundplan.core.words import listing, name_parts
from groundplan.planning.followups.english import appended, spliced
from groundplan.planning.followups.fragment import Fragment
from groundplan.planning.playbooks import choices_at
from groundplan.planning.playbooks.english import content_stems, stem, terms, words
from groundplan.planning.playbooks.matcher import match
from groundplan.planning.playbooks.mentions import Mention, find_mentions, spelling
from groundplan.planning.playbooks.slots import Slot, arguments, fill, learn, slots_of
from groundplan.planning.playbooks.wording import Wording

_IDLE = {
    "the",
    "a",
    "an",
    "for",
    "in",
    "at",
    "of",
    "and",
    "or",
    "with",
    "me",
    "us",
    "show",
    "give",
    "list",
    "pick",
    "it",
    "is",
    "what",
}
_EVERY = {"all", "any", "every", "across"}


class Refiller:
    """Serves one follow-up. `plan` has its own defaults, and `earlier` are the arguments that it last ran with."""

    def __init__(self, plan: Plan, question: str, earlier: Mapping[str, Any], request: Request, door: Door) -> None:
        self._plan, self._question, self._request = plan, question, request
        self._earlier = {name: value for name, value in earlier.items() if name in plan.params}
        self._choices = {name: choices_at(door, param) for name, param in plan.params.items() if param.values}
        self._slots = slots_of(plan, self._choices)
        for ask in (*plan.asks, *filter(None, [plan.question])):
            learn(self._slots, self._mentions(ask))

    def refill(self, fragment: Fragment) -> tuple[Plan, date]:
        """The plan with the whole question and its values, and its date.

        Raises Unanswered, with the end of a sentence, unless each word of the follow-up is a value or adds nothing.
        """
        if not fragment.cues.isdisjoint({"them", "points"}):
            raise Unanswered("it cannot be run on part of its own answer")
        stated = self._mentions(fragment.text)
        dates = [each for each in stated if each.kind == "date" and each.before[:2] == ("of", "as")]
        as_of = dates[0].value if dates else self._request.as_of
        if self._request.as_of_given and as_of != self._request.as_of:
            raise Unanswered(f"the question is as of {as_of}, but the run is as of {self._request.as_of}")
        filled = fill(self._slots, [each for each in stated if each not in dates[:1]], [])
        rest = fragment.text
        for mention in reversed(stated):
            rest = spliced(rest, *mention.span)
        given, reset = arguments(filled), self._reset(rest, fragment)
        self._check_rest(rest, [*filled.values(), *reset], filled, is_dated=bool(dates), is_reset=bool(reset))
        if "drop" in fragment.cues and filled:
            raise Unanswered("it has no parameter that leaves something out")
        for name in given if "also" in fragment.cues else ():
            if not isinstance(before := self._earlier.get(name), list):
                raise Unanswered(f"its {name} takes one value")
            given[name] = list(dict.fromkeys([*before, *given[name]]))
        given |= {slot.name: slot.default for slot in reset} | dict(self._request.params)
        if not (given or dates):
            raise Unanswered("the follow-up gives no parameter a value")
        plan = self._plan.with_arguments(self._earlier | given)
        question = self._whole(plan, {slot.name: each for each, slot in filled.items()}, as_of if dates else None)
        return plan.model_copy(update={"question": question}), as_of

    def _mentions(self, text: str) -> list[Mention]:
        is_dated = any(slot.param.kind == "date" for slot in self._slots)
        return find_mentions(text, self._choices, set(), self._request.as_of, is_dated)

    def _reset(self, rest: str, fragment: Fragment) -> list[Slot]:
        """Those that "all regions" frees. A default means all if it is all the values, or none of them."""
        if "drop" not in fragment.cues and _EVERY.isdisjoint(words(rest)):
            return []
        named = [slot for slot in self._slots if slot.name in self._choices and slot.name_stems & content_stems(rest)]
        for slot in named:
            own, known = slot.default if isinstance(slot.default, list) else [slot.default], self._choices[slot.name]
            if (
                slot.default is None
                or slot.param.required
                or not ({*map(spelling, own)} >= known.keys() or spelling(slot.default) in ((), ("all",), ("any",)))
            ):
                raise Unanswered(f"it needs a {slot.name}")
        return named

    def _check_rest(
        self, rest: str, used: Sequence[Slot], filled: Mapping[Mention, Slot], *, is_dated: bool, is_reset: bool
    ) -> None:
        """The words round a value must be those that the examples have there, or name its parameter."""
        allowed = {
            *map(stem, _IDLE),
            *(("as",) if is_dated else ()),
            *(map(stem, (*_EVERY, "filter")) if is_reset else ()),
        }
        for slot in used:
            allowed |= slot.name_stems | {
                word
                for e in slot.seen
                if not slot.counts_results
                for word in (*e.before[:2], *e.after[:1])
                if word not in ("not", "no")
            }
            if slot.counts_results:
                subjects = (Wording.of(ask).listed for ask in (*self._plan.asks, self._question))
                allowed |= (
                    {each.stem for each in subjects if each} | {e for m in slot.seen for e in m.after[:1]} | {"first"}
                )
                allowed |= {"top", "best"} if self._is_from_the_top else set()
        if odd := [word for word in words(rest) if stem(word) not in allowed]:
            raise Unanswered(f'it has no parameter for "{" ".join(odd)}"')
        for mention, slot in filled.items():
            bound, _ = mention.compared(mention.kind == "date")
            if bound and slot.seen and all(bound != each.compared(mention.kind == "date")[0] for each in slot.seen):
                raise Unanswered(f"it does not compare with {mention.text} as the follow-up does")

    @property
    def _is_from_the_top(self) -> bool:
        """After "the five lowest", "the top three" may be the other end."""
        step = self._plan.answer_step
        is_low = isinstance(step, DecideStep) and step.rank[:1] and step.rank[0].order == "asc"
        poles = Wording.of(self._question).marked("pole")
        return poles.isdisjoint({"low", "worst"}) and (
            not is_low or not poles.isdisjoint({"high", "best"}) or Wording.of(self._question).says_advice
        )

    def _whole(self, plan: Plan, said: Mapping[str, Mention], as_of: date | None) -> str:
        """The earlier question with the new values, in words that would fill the plan in just this way."""
        question = self._question.split(" (with ")[0]
        for mention in reversed(self._mentions(question)) if as_of else ():
            if mention.kind == "date" and mention.before[:2] == ("of", "as"):
                question = spliced(question, question.lower().rindex("as of", 0, mention.span[0]), mention.span[1])
        dated = f"as of {as_of}" if as_of else ""
        texts = [appended(text, dated) for text in self._wordings(question, plan, said)]
        for text in texts:
            with suppress(GroundplanError):
                asked = Request(text, as_of or self._request.as_of, False, {})
                if self._plan.with_arguments(match(self._example, asked, self._choices, [], None).arguments) == plan:
                    return text
        usual = self._plan.arguments if plan.asks else {}
        settings = [f"{name} = {_shown(value)}" for name, value in plan.arguments.items() if value != usual.get(name)]
        text = texts[0] if plan.asks else appended(question, dated)
        return f"{text} (with {listing(settings)})" if settings else text

    @property
    def _example(self) -> Plan:
        """The plan, with the earlier question among its examples, since it may have been matched by meaning."""
        return self._plan.model_copy(update={"asks": (*self._plan.asks, self._question.split(" (with ")[0])})

    def _wordings(self, question: str, plan: Plan, said: Mapping[str, Mention]) -> Iterator[str]:
        stated = self._mentions(question)
        places = learn(slots_of(self._plan.with_arguments(self._earlier), self._choices), stated)
        changed = [s for s in self._slots if plan.arguments[s.name] != self._earlier.get(s.name, s.default)]
        additions = [
            [f"{joint} {self._words(s, plan, said)}{tail}" for joint, tail in _frames(s)]
            for s in changed
            if s.name not in {e.name for e in places.values()} and not s.counts_results
        ]
        for mention in reversed(stated):
            if (slot := places.get(mention)) and (own := next((s for s in changed if s.name == slot.name), None)):
                is_freed = (
                    own.name not in said and plan.arguments[own.name] == own.default and own.name in self._choices
                )
                question = (
                    _without(question, mention, own)
                    if is_freed
                    else spliced(question, *mention.span, self._words(own, plan, said))
                )
        counts = [s for s in changed if s.counts_results and s.name not in {e.name for e in places.values()}]
        if counts and (noun := Wording.of(question).listed) and (at := question.lower().find(noun.text)) >= 0:
            question = spliced(question, at, at, str(plan.arguments[counts[0].name]))
        yield from (appended(question, " ".join(each)) for each in product(*additions))

    def _words(self, slot: Slot, plan: Plan, said: Mapping[str, Mention]) -> str:
        value = plan.arguments[slot.name]
        return (
            said[slot.name].text
            if slot.name in said and not isinstance(value, list) and slot.name not in self._request.params
            else _shown(value)
        )


def _frames(slot: Slot) -> list[tuple[str, str]]:
    """The words to put before a value and after it, as the examples do."""
    name = " ".join(name_parts(slot.name))
    seen = [
        (
            " ".join(words(each.around[0])[-1 - (each.before[:1] == ("the",)) :]),
            f" {words(each.around[1])[0]}" if each.unit or slot.name_stems & {*each.after[:1]} else "",
        )
        for each in slot.seen[:2]
    ]
    return [*seen, (f"for the {name}", "")]


def _without(question: str, mention: Mention, slot: Slot) -> str:
    """Without a value and the words that lead to it."""
    head, tail = (list(terms(each)) for each in mention.around)
    start, end = mention.span
    while head and (head[-1].text in ("in", "for", "the", "at", "of") or head[-1].stem in slot.name_stems):
        start = question.lower().rindex(head.pop().text, 0, start)
    if tail and tail[0].stem in slot.name_stems:
        end = question.lower().index(tail[0].text, end) + len(tail[0].text)
    return spliced(question, start, end)


def _shown(value: Any) -> str:
    return listing(value, last="or") if isinstance(value, list) else str(value)
