"""Compares a step's result with what a changed query gives."""

from collections import Counter
from typing import Any

from groundplan.core.result import Result, figure, to_json
from groundplan.core.words import clipped, counted


def differs(before: Result, after: Result) -> bool:
    return Counter(map(_comparable, before.rows)) != Counter(map(_comparable, after.rows))


def contrast(before: Result, after: Result) -> tuple[str, str]:
    """Each result in a few words that show where they differ."""
    return _describe(before, after), _describe(after, before)


def _describe(result: Result, other: Result) -> str:
    if len(result.rows) == 1:
        return _row(result.rows[0])
    size = f"{'over ' * result.truncated}{counted(len(result.rows), 'row')}"
    theirs = set(map(_comparable, other.rows))
    own = next((row for row in result.rows if _comparable(row) not in theirs), None)
    return f"{size}, among them {_row(own)}" if own and len(result.rows) == len(other.rows) else size


def _row(row: tuple[Any, ...]) -> str:
    cells = ", ".join(clipped(figure(cell), 40) for cell in row[:6])
    return cells if len(row) == 1 else f"({cells})"


def _comparable(row: tuple[Any, ...]) -> str:
    """The same floats summed in another order differ in their last digits."""
    return repr([float(f"{cell:.12g}") if isinstance(cell, float) else to_json(cell) for cell in row])
