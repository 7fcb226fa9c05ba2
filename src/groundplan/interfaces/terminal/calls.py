"""Prints the calls with side effects that a run proposes, and what became of each."""

from rich.console import Console

from groundplan.core.effects import exact_json
from groundplan.core.run import Run
from groundplan.interfaces.terminal.text import print_indented, print_table, text

_STYLES = {"proposed": "yellow", "not_made": "", "made": "green", "unknown": "red"}
_ROWS = 20


def print_calls(console: Console, run: Run, with_arguments: bool = True) -> None:
    for effect in run.effects:
        place = ", ".join(filter(None, [f"step {effect.step}", effect.call.target]))
        title = f"Call to {effect.call.tool} ({place}): {effect.standing}"
        print_indented(console, text(title, f"bold {_STYLES[effect.state]}"), 2, hanging=2)
        if effect.reason:
            print_indented(console, text(effect.reason), 4)
        if with_arguments:  # not wrapped, which would drop spaces from what is to be approved
            lines = exact_json(effect.call.arguments, indent=2).split("\n")
            console.print(text("\n".join(f"    {line}" for line in lines)), soft_wrap=True)
        if effect.rows and effect.columns:
            print_table(console, effect.columns, effect.rows[:_ROWS])
        if len(effect.rows) > _ROWS:
            console.print(f"... and {len(effect.rows) - _ROWS:,} more: use --json.")
        console.print()
