"""What the rules could not settle, and the choice that a person at a terminal can make for them."""

import shlex
from collections.abc import Mapping

from rich.console import Console

from groundplan.core.run import Unsettled
from groundplan.core.words import listing
from groundplan.interfaces.terminal.text import output, print_indented, text


def print_unsettled(console: Console, unsettled: Unsettled, run_id: str) -> None:
    def section(title: str, lines: list[str]) -> None:
        if lines:
            console.print(text(f"\n{title}", "bold"))
        for line in lines:
            print_indented(console, text(line), 2, hanging=2)

    section("Readings", [f"- {reading}" for reading in unsettled.readings])
    for word, places in unsettled.choices.items():
        section(f'To say what "{word}" means, add one of', [f"--mean {shlex.quote(f'{word}={p}')}" for p in places])
    if draft := unsettled.draft:
        how = f"It has not been run. To edit it: groundplan show {run_id} --draft > plan.yaml"
        then = "Then give plan.yaml to `groundplan run`, with the same sources."
        section("Nearest plan", [draft.description or "", how, then])
    section("Questions that can be answered here", [f"- {question}" for question in unsettled.suggestions])


def choose_meanings(unsettled: Unsettled) -> dict[str, str]:
    """Empty unless the person settles every word."""
    console, chosen = output(stderr=True), {}
    for word, places in unsettled.choices.items():
        console.print(text(f'\nWhat does "{word}" mean?', "bold"))
        options = {str(number): place for number, place in enumerate(places, 1)}
        for number, place in options.items():
            console.print(text(f"  {number}. {place}"))
        while (reply := _reply(console, "Its number, or Enter for none of these: ")) and reply not in options:
            console.print(f"Choose from 1 to {len(options)}.")
        if not reply:
            return {}
        chosen[word] = options[reply]
    return chosen


def wants_them_saved(chosen: Mapping[str, str]) -> bool:
    pairs = listing([f'"{word}" means {place}' for word, place in chosen.items()])
    return _reply(output(stderr=True), f"\nRemember that {pairs}? [y/N] ").lower() in ("y", "yes")


def _reply(console: Console, prompt: str) -> str:
    try:
        return console.input(text(prompt)).strip()
    except EOFError:
        return ""
