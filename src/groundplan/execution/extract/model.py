"""Has a language model read a value, and holds it to the passages: the quote must be there, and must state it."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from importlib.resources import files
from typing import Any

from groundplan.core.chat import Chat, Prompt, Room
from groundplan.core.digest import passages_text, sections
from groundplan.core.errors import ModelError, Unanswered
from groundplan.core.flow import Quoted
from groundplan.core.params import Kind, Param
from groundplan.core.run import Passage
from groundplan.core.words import clipped, sentence, whole_characters
from groundplan.text.asking import Asking
from groundplan.text.dates import dates_in
from groundplan.text.quantities import quantities_in
from groundplan.text.sentences import find_quote
from groundplan.text.statements import sentences_of, statements
from groundplan.text.terms import is_english, language_of


def read(chat: Chat, asked: Asking, kind: Kind, passages: Sequence[Passage]) -> list[Quoted]:
    """The likeliest first. Raises Unanswered if the passages do not state it, and ModelError if no reply holds."""
    instructions = (files(__package__) / "extract.md").read_text(encoding="utf-8").strip()
    correction: tuple[str, ...] = ()

    def compose(room: Room) -> Prompt:
        parts = {"Passages": passages_text(passages, room.characters), "Question": f"{asked.question}\nType: {kind}"}
        return Prompt(instructions, (sections(parts), *correction))

    for _ in range(2):
        text = chat.ask("extract", compose)
        try:
            reply = _reply(text)
            if not reply["found"]:
                raise Unanswered(
                    f"The passages do not state it. {sentence(whole_characters(str(reply.get('why', ''))))}".rstrip(
                        " ."
                    )
                    + "."
                )
            return [_verified(entry, asked, kind, passages) for entry in reply["found"]]
        except ValueError as fault:
            problem = str(fault)
            correction = (clipped(text, 4000) or "(nothing)", f"{problem} Send the whole reply again, corrected.")
    raise ModelError(f"The model's reading did not hold. {problem}")


def _reply(text: str) -> dict[str, Any]:
    for start in reversed([found.start() for found in re.finditer(r'\{\s*"(?:found|why)"', text)]):
        with suppress(ValueError, RecursionError):
            reply: dict[str, Any] = json.JSONDecoder(strict=False).raw_decode(text, start)[0]
            if isinstance(reply.get("found"), list) and all(isinstance(each, dict) for each in reply["found"]):
                return reply
    raise ValueError('The reply holds no JSON object with a list "found".')


def _verified(entry: dict[str, Any], asked: Asking, kind: Kind, passages: Sequence[Passage]) -> Quoted:
    """A quote that is given the wrong passage's number is still a quote."""
    given = whole_characters(str(entry.get("quote") or ""))
    ordered = sorted(enumerate(passages, 1), key=lambda each: str(each[0]) != str(entry.get("passage")))
    places = ((passage, quote) for _, passage in ordered if (quote := find_quote(given, passage.text)))
    if (place := next(places, None)) is None:
        raise ValueError(f'The quote "{clipped(given, 200)}" is in no passage.')
    passage, quote = place[0], _whole_sentences(*place)
    try:
        value = Param(type="number" if kind == "integer" else kind).convert(entry.get("value"))
    except ValueError as error:
        raise ValueError(f"The value {whole_characters(str(error))}.") from None
    if kind == "string":
        if (value := find_quote(str(value), quote)) is None:
            raise ValueError("A value of text must be copied from its quote.")
    elif kind != "boolean":
        stated = list(_values(passage, quote, asked, kind))
        if not stated and not is_english(passage.body):
            return Quoted(value, quote, passage, "its number or date is in words that the engine cannot read")
        if (value if kind == "date" else Fraction(str(value))) not in stated:
            raise ValueError(f'The quote "{clipped(quote, 200)}" does not state {value} in the unit asked for.')
    return Quoted(value, quote, passage)


def _whole_sentences(passage: Passage, quote: str) -> str:
    """A clipped quote can say something else, as $2 does for $2 million."""
    start = passage.text.index(quote)
    touched = [(a, b) for a, b in sentences_of(passage) if a < start + len(quote) and start < b]
    return passage.text[touched[0][0] : touched[-1][1]] if touched else passage.text.partition("\n")[0]


def _values(passage: Passage, quote: str, asked: Asking, kind: Kind) -> Iterator[object]:
    if kind == "date":
        yield from (day for each in dates_in(quote) if each.whole and len(each.readings) == 1 for day in each.readings)
        return
    offset = passage.text.index(quote)
    in_context = {each.span[0] - offset: each.value for each in statements(asked, passage, of_dates=False)}
    for each in quantities_in(quote, language_of(passage.body) != "english"):
        yield in_context.get(each.start, each.measured_in(asked.unit))
