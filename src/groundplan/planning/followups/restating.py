"""Puts a plan's new values into the question that it last answered."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import islice, product
from typing import Any

from groundplan.core.errors import GroundplanError
from groundplan.core.flow import Request
from groundplan.core.plan import Plan
from groundplan.core.words import listing, name_parts
from groundplan.planning.followups.english import appended, spliced
from groundplan.planning.playbooks.english import terms, words
from groundplan.planning.playbooks.matcher import match
from groundplan.planning.playbooks.mentions import Choices, Mention, find_mentions
from groundplan.planning.playbooks.slots import Slot, learn, slots_of
from groundplan.planning.playbooks.wording import Wording

_SETTINGS = " (with "
_MOST_TRIED = 12


def mentions_in(text: str, slots: Sequence[Slot], today: date) -> list[Mention]:
    return find_mentions(text, _choices(slots), set(), today, any(slot.param.kind == "date" for slot in slots))


def is_as_of(mention: Mention) -> bool:
    return mention.kind == "date" and mention.before[:2] == ("of", "as")


@dataclass(frozen=True)
class Restater:
    """`plan` has its own defaults, and `earlier` are the arguments that it last ran with."""

    plan: Plan
    slots: Sequence[Slot]
    earlier: Mapping[str, Any]
    as_of: date

    def whole(self, question: str, filled: Plan, said: Mapping[str, str], *, is_dated: bool) -> str:
        """In words that would fill the plan in just this way or, if there are none, with the values in brackets."""
        question, values = question.partition(_SETTINGS)[0], filled.arguments
        example = self.plan.model_copy(update={"asks": (*self.plan.asks, question)})  # it may have matched by meaning
        changed = {
            slot: _shown(value) if isinstance(value, list) else said.get(slot.name, str(value))
            for slot in self.slots
            if (value := values[slot.name]) != self.earlier.get(slot.name, slot.default)
        }
        freed = {e for e in changed if e.param.values and values[e.name] == e.default and e.name not in said}
        text, unplaced = self._replaced(question, changed, freed, is_dated)
        dated = f"as of {self.as_of}" * is_dated
        options = ([f"{before} {changed[slot]}{after}" for before, after in _frames(slot)] for slot in unplaced)
        for additions in islice(product(*options), _MOST_TRIED):
            asked = Request(appended(text, " ".join([*additions, dated]).strip()), self.as_of, False, {})
            with suppress(GroundplanError):
                if self.plan.with_arguments(match(example, asked, _choices(self.slots), [], None).arguments) == filled:
                    return asked.question
        usual = self.plan.arguments if self.plan.asks else {}
        settings = listing([f"{name} = {_shown(value)}" for name, value in values.items() if value != usual.get(name)])
        return appended(text, dated) + (f"{_SETTINGS}{settings})" if settings else "")

    def _replaced(
        self, question: str, changed: Mapping[Slot, str], freed: set[Slot], is_dated: bool
    ) -> tuple[str, list[Slot]]:
        """With each new value in the place of its old one, and the parameters that the question gave no place."""
        stated = mentions_in(question, self.slots, self.as_of)
        places = learn(slots_of(self.plan.with_arguments(self.earlier), _choices(self.slots)), stated)
        named = {slot.name: slot for slot in changed}
        for mention in reversed(stated):
            if is_dated and is_as_of(mention):
                question = _without(question, mention, {"as"})
            elif mention in places and (slot := named.get(places[mention].name)):
                with_value = spliced(question, *mention.span, changed[slot])
                question = _without(question, mention, slot.name_stems) if slot in freed else with_value
        unplaced = [
            slot for slot in changed if slot.name not in {e.name for e in places.values()} and slot not in freed
        ]
        count, noun = next((e for e in unplaced if e.counts_results), None), Wording.of(question).listed
        if count and noun and (at := question.lower().find(noun.text)) >= 0:
            question = spliced(question, at, at, changed[count])
        return question, [slot for slot in unplaced if not slot.counts_results]


def _choices(slots: Sequence[Slot]) -> Choices:
    return slots[0].choices if slots else {}


def _frames(slot: Slot) -> Iterator[tuple[str, str]]:
    """The words to put before a value and after it, as the examples do."""
    for each in slot.seen[:2]:
        head, tail = map(words, each.around)
        is_followed = each.unit or not slot.name_stems.isdisjoint(each.after[:1])
        yield " ".join(head[-2:] if head[-1:] == ["the"] else head[-1:]), f" {tail[0]}" if is_followed else ""
    yield f"for the {' '.join(name_parts(slot.name))}", ""


def _without(question: str, mention: Mention, own: set[str]) -> str:
    """Without a value, the words that lead to it, and its `own` name beside it."""
    (start, end), lower = mention.span, question.lower()
    head, tail = (list(terms(each)) for each in (question[:start], question[end:]))
    while head and (head[-1].text in ("in", "for", "the", "at", "of") or head[-1].stem in own):
        start = max(lower.rfind(head.pop().text, 0, start), 0)
    if tail and tail[0].stem in own and (at := lower.find(tail[0].text, end)) >= 0:
        end = at + len(tail[0].text)
    return spliced(question, start, end)


def _shown(value: Any) -> str:
    return listing(value, last="or") if isinstance(value, list) else str(value)
