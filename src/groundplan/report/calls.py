"""The calls with side effects that a run proposes, each with its exact arguments and what became of it."""

from dataclasses import dataclass

from groundplan.core.effects import Effect, exact_json
from groundplan.core.result import figure
from groundplan.core.run import Run
from groundplan.core.told import described, moment
from groundplan.core.words import clipped, counted
from groundplan.report.grids import Grid
from groundplan.report.links import line

_TONES = {"proposed": "warn", "not_made": "plain", "made": "good", "unknown": "bad"}
_ROWS, _COLUMNS = 20, 20


@dataclass(frozen=True)
class Call:
    title: str
    tone: str
    lines: list[str]
    arguments: str
    """Never cut: they are what a reviewer approves."""
    rows: Grid | None


def calls(run: Run) -> list[Call]:
    return [
        Call(
            f"Call {f'{number} ' * (len(run.effects) > 1)}to {each.call.tool}: {each.standing}",
            _TONES[each.state],
            _lines(each),
            exact_json(each.call.arguments, indent=2),
            _rows(each),
        )
        for number, each in enumerate(run.effects, 1)
    ]


def _lines(effect: Effect) -> list[str]:
    said = [f"From the step {effect.step}. The tool is {described(effect.call)}."]
    if effect.state == "proposed":
        said.append("Approving the run makes it once, with these arguments.")
    if effect.at:
        said.append(f"{'Made' if effect.state == 'made' else 'Tried'} on {moment(effect.at)}.")
    if effect.state == "made":
        is_cut = len(effect.rows) > _ROWS or len(effect.columns) > _COLUMNS
        more = "more than " * effect.truncated
        said.append(f"It gave {more}{counted(len(effect.rows), 'row')}{', shown here in part' * is_cut}.")
    return [" ".join(said), *filter(None, [effect.reason])]


def _rows(effect: Effect) -> Grid | None:
    rows = [[line(clipped(figure(cell, exact=True), 200)) for cell in row[:_COLUMNS]] for row in effect.rows[:_ROWS]]
    return Grid(effect.columns[:_COLUMNS], rows, []) if rows and effect.columns else None
