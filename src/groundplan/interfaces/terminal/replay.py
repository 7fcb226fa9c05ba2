"""Prints a replay: a verdict on each level, and under it the differences."""

from collections import Counter
from typing import Any, get_args

from rich.text import Text

from groundplan.core.events import Emit, Notice, Progress
from groundplan.core.replay import Difference, Level, Replay
from groundplan.core.result import figure
from groundplan.core.words import clipped, counted, listing
from groundplan.interfaces.terminal.live import LiveView
from groundplan.interfaces.terminal.text import output, print_indented, text

_MOST_SHOWN = 10  # of a step
_STATES = {"same": ("the same", "green"), "changed": ("changed", "red"), "unknown": ("not confirmed", "yellow")}


def show_progress() -> Emit:
    view = LiveView()
    return lambda event: view(event) if isinstance(event, Progress | Notice) else None


def print_replay(replay: Replay) -> None:
    console, count = output(), len(replay.differences) + sum(replay.more.values())
    unchanged = "nothing has changed" if replay.confirmed else "no difference found, but not all could be compared"
    verdict = counted(count, "difference") if replay.changed else unchanged
    shown, left_out = Counter[tuple[str, str]](), Counter(replay.more)
    console.print(text(f"Replay of the run {replay.run}: {verdict}.\n", "bold"))
    for level in get_args(Level):
        if state := getattr(replay, level):
            console.print(Text.assemble((f"{level.capitalize()}: ", "bold"), _STATES[state]))
        for each in (each for each in replay.differences if each.level == level):
            shown[level, each.step] += 1
            if shown[level, each.step] > _MOST_SHOWN:
                left_out[each.step] += 1
            else:
                print_indented(console, Text.assemble(text(f"{each.step}  ", "cyan"), text(_said(each))), 2, hanging=2)
    if left_out:
        steps = listing([f"{more:,} in {step}" for step, more in left_out.items()])
        console.print(text(f"\nNot shown: {steps}. --json lists more.", "dim"))
    if replay.context:
        console.print("\nContext", style="bold")
    for line in replay.context:
        print_indented(console, text(line), 2, hanging=2)


def _said(difference: Difference) -> str:
    what, before, after = difference.what, difference.before, difference.after
    if difference.column is None and None in (before, after):
        return f"{what}: {_shown(after if before is None else before)}"
    old, new = _shown(before), _shown(after)
    if isinstance(before, str) and isinstance(after, str) and max(len(old), len(new)) > 60:
        start = next(
            (at for at, pair in enumerate(zip(before, after, strict=False)) if pair[0] != pair[1]),
            min(map(len, (before, after))),
        )
        skip = before.rfind(" ", 0, start - 100) + 1 if start > 200 else 0  # so that what differs is in view
        old, new = (f"{'...' * bool(skip)}{_shown(each[skip:])}" for each in (before, after))
        return f"{what}\n    was: {old}\n    now: {new}"
    if old == new:  # rounding must not hide it
        old, new = repr(before), repr(after)
    return f"{what}: {old} -> {new}"


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        return clipped(", ".join(f"{name} {figure(cell)}" for name, cell in value.items()), 400)
    return clipped(", ".join(map(_shown, value)) or "none" if isinstance(value, list) else figure(value), 400)
