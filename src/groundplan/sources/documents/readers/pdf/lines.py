"""Runs gathered into the lines that the eye sees, and lines split at their wide gaps."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

from groundplan.sources.documents.readers.pdf.runs import Run

BULLET = re.compile(r"[•◦▪▫■□●○‣⁃➢►✓·]")
MARKER = re.compile(rf"{BULLET.pattern}|[-–*o]|\(?(?:\d{{1,2}}|[a-zA-Z]|[ivx]{{1,4}})[.)]|\d{{1,2}}(?:\.\d{{1,2}})+\.?")
_WORD_GAP = 0.15
_CELL_GAP = 0.9
"""Gaps are in font sizes."""


class Line:
    """Runs side by side, from the left."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self.runs = runs
        main = max(runs, key=lambda run: len(run.text))
        self.y, self.size = main.y, main.size
        self.left, self.right = runs[0].left, max(run.right for run in runs)

    @cached_property
    def text(self) -> str:
        return self.runs[0].text + "".join(_joint(one, other) + other.text for one, other in pairwise(self.runs))

    @cached_property
    def bold(self) -> bool:
        words = [run for run in self.runs if any(map(str.isalpha, run.text))]
        return all(run.bold for run in words or self.runs)

    @cached_property
    def cells(self) -> list["Line"]:
        return self.split()

    def split(self, borders: Sequence[float] = ()) -> list["Line"]:
        """At wide gaps and at `borders`. A currency sign stays with its amount."""
        runs = [part for run in self.runs for part in run.cut(borders)] if borders else self.runs
        cells = [[runs[0]]]
        for one, other in pairwise(runs):
            wide = other.left - one.right > _CELL_GAP * self.size and one.text not in ("$", "€", "£")
            if wide or any(one.left + 1 < x <= other.left + 1 for x in borders):
                cells.append([])
            cells[-1].append(other)
        return [Line(cell) for cell in cells]


def lines(runs: Iterable[Run]) -> list[Line]:
    rows: list[list[Run]] = []
    for run in sorted(runs, key=lambda run: run.y):
        if not rows or run.y - rows[-1][0].y > 0.5 * min(max(run.size, rows[-1][0].size), 1.6 * run.size):
            rows.append([])
        rows[-1].append(run)
    return [Line(sorted(row, key=lambda run: run.left)) for row in rows]


def _joint(one: Run, other: Run) -> str:
    gap = (other.left - one.right) / max(one.size, other.size)
    if gap > _CELL_GAP and one.text[-1].isdigit() and other.text[0].isdigit():
        return " " if MARKER.fullmatch(one.text) else " | "
    if other.spaced or gap > _WORD_GAP or gap < -0.5:
        return " "
    # Or a price of 50 with footnote 1 would read 501.
    raised = other.size < 0.85 * one.size and other.y <= one.y
    return "^" if raised and one.text[-1].isdigit() and other.text[0].isdigit() else ""
