"""Finds the tables on a sheet, side by side or one below another."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple, Self

from groundplan.core.watch import Watch
from groundplan.sources.files.header import is_names
from groundplan.sources.files.rows import Row
from groundplan.sources.files.spellings import TOTAL, kind_of
from groundplan.sources.files.xlsx.markup import column_letters, column_number
from groundplan.sources.files.xlsx.sheet import Sheet

_LAST_LINE = 1 << 20
_TOTAL = re.compile(f"(?i){TOTAL}:?")


class Area(NamedTuple):
    """Lines are counted from 1 and columns from 0. Both ends are included."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def named(cls, name: str) -> Self:
        """From B3:F40, or B3:F for all the lines from 3."""
        (left, top), (right, bottom) = re.findall(r"([A-Za-z]+)(\d*)", name)
        return cls(int(top or 1), column_number(left), int(bottom or _LAST_LINE), column_number(right))

    def __str__(self) -> str:
        return f"{column_letters(self.left)}{self.top}:{column_letters(self.right)}{self.bottom}"

    def cut(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            if row.line > self.bottom:
                return
            if row.line >= self.top:
                own = row._replace(cells=row.cells[self.left : self.right + 1])
                if len(own.cells) == len(row.cells) or own.filled:
                    yield own


def areas_of(sheet: Sheet, watch: Watch) -> list[Area]:
    """The largest comes first, so that a summary beside or above the data does not take the sheet's name."""

    def rows() -> Iterator[Row]:
        return watch.over(sheet.rows(), f"Finding the tables on {sheet.name}", "row")

    areas = [area for band in _bands(rows(), sheet.width) for area in _stacked(band, band.cut(rows()))]
    largest = max(areas, key=lambda area: area.bottom - area.top, default=None)
    return sorted(areas, key=lambda area: area is not largest)


def _bands(rows: Iterable[Row], width: int) -> list[Area]:
    """An empty column parts two tables if they end on different lines. Otherwise it is taken for a spacer."""
    used: set[int] = set()
    ends: dict[int, int] = {}
    bottom = 0
    for row in rows:
        filled, bottom = row.filled, row.line
        used.update(filled)
        if len(filled) > 1 and not _TOTAL.fullmatch(next(iter(filled.values()))):  # Not a title, a note or a total.
            ends.update(dict.fromkeys(filled, row.line))
    if not used:
        return []
    runs = [list(run) for in_use, run in groupby(range(width), ends.__contains__) if in_use]
    blocks = [(run[0], max(ends[column] for column in run)) for run in runs if len(run) > 1]
    lefts = [min(used), *(left for (_, one), (left, other) in pairwise(blocks) if one != other), width]
    return [Area(1, left, bottom, max(c for c in used if c < after)) for left, after in pairwise(lefts)]


def _stacked(band: Area, rows: Iterable[Row]) -> Iterator[Area]:
    """A table begins where, after an empty line and any title, names stand below figures and above figures."""
    top = bottom = 0
    header: Row | None = None
    data: list[Row] = []  # The first rows of the present table that hold figures.
    gap: tuple[int, int] | None = None  # The lines before and after it, while only titles have followed.
    names: tuple[Row, tuple[int, int]] | None = None
    for row in rows:
        top = top or row.line
        if names and (_figures(row) or _is_text_table(names[0], row, data)):
            (header, (end, start)), data = names, []
            yield band._replace(top=top, bottom=end)
            top = start
        names = None
        if bottom and row.line > bottom + 1:
            gap = gap or (bottom, row.line)
        bottom = row.line
        if (gap or len(data) < 3) and len(row.filled) > 1:
            if gap and header and _is_table(header, data) and _is_new_header(row, header, data, gap[1] < row.line):
                names = row, gap
            elif not _is_table(header, data) and (gap or not header) and is_names(row):
                header, data = row, []
            elif len(data) < 3 and _figures(row):
                data.append(row)
            gap = None
    if top:
        yield band._replace(top=top, bottom=bottom)


def _figures(row: Row) -> set[int]:
    return {column for column, text in row.filled.items() if kind_of(text) in ("number", "date")}


def _is_table(header: Row | None, data: list[Row]) -> bool:
    """Rather than a few details above one, such as who exported it and when."""
    return header is not None and len(data) >= (1 if len(header.filled) > 2 else 2)


def _is_text_table(names: Row, below: Row, data: list[Row]) -> bool:
    return below.filled.keys() == names.filled.keys() and any(_figures(row) & names.filled.keys() for row in data)


def _is_new_header(row: Row, header: Row, data: list[Row], titled: bool) -> bool:
    """The same header with no title of its own only starts a new page."""
    if not is_names(row) or (row.cells == header.cells and not titled):
        return False
    figures = set().union(*map(_figures, data))
    return titled or not figures.isdisjoint(row.filled) or row.filled.keys() != header.filled.keys()
