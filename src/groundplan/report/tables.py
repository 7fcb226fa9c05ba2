"""A step's rows, cut to a length that can be read and split to a width that can be printed."""

import json
import re
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from typing import Any, Literal
from unicodedata import east_asian_width

from groundplan.core.run import Evidence
from groundplan.core.words import counted
from groundplan.report.links import Links, shown

_PAGE_WIDTH = 105  # in characters
_WIDEST_COLUMN = 30
_LONGEST_CELL = 1000
_DECIMAL = re.compile(r"-?\d+(\.\d+)?", re.ASCII)
Direction = Literal["ascending", "descending"]


@dataclass(frozen=True)
class Order:
    """A reader's own order for the rows of one step."""

    step: str
    column: int
    direction: Direction


@dataclass(frozen=True)
class Column:
    name: str
    is_numeric: bool
    is_masked: bool
    width: int
    order: Direction | None

    @property
    def wraps(self) -> bool:
        return self.width >= _WIDEST_COLUMN


@dataclass(frozen=True)
class Cell:
    text: str
    is_null: bool
    id: str | None
    """Only where a link leads to it."""
    exact: str | None
    """All its digits, where the text is rounded."""


@dataclass(frozen=True)
class Row:
    number: int
    cells: list[Cell]
    skipped: int
    """Rows left out just before it."""


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    rows: list[Row]
    parts: list[slice]
    """Runs of columns that each fit across a page."""
    notes: list[str]

    @property
    def whole(self) -> slice:
        return slice(None)

    @property
    def abreast(self) -> int:
        """How many lengths of a long, narrow table fit side by side on paper."""
        width = sum(column.width + 3 for column in self.columns) + 7
        is_long = len(self.rows) > 20 and not any(column.wraps for column in self.columns)
        return min(3, _PAGE_WIDTH // width) if is_long else 1


def cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]} [cut: {counted(len(text) - most, 'more character')}]"


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def table(evidence: Evidence, links: Links, first: int, order: Order | None = None) -> Table:
    """Its `first` rows, and every row that a link leads to. An `order` sorts all of them before they are cut."""
    linked, total = {row for row, _ in links.cells[evidence.step]}, len(evidence.rows)
    order = order if order and order.step == evidence.step and order.column < len(evidence.columns) else None
    numbers = _sorted(evidence, order) if order else range(total)
    kept = [place for place, row in enumerate(numbers) if place < first or row in linked]
    across = range(len(evidence.columns))
    rows = [
        Row(numbers[place], [_cell(evidence, links, numbers[place], at) for at in across], place - before - 1)
        for before, place in pairwise([-1, *kept])
    ]
    columns = [_column(evidence, rows, at, order) for at in across]
    notes = [] if total else ["No rows."]
    if len(rows) < total:
        more = f", and {len(rows) - first:,} more that are linked to" if len(rows) > first else ""
        which = f"the first {first:,} of {total:,} rows{more}" if first else f"{len(rows):,} of {total:,} rows"
        sorting = f"All {total:,} rows were sorted. " if order else ""
        notes.append(f"{sorting}Showing {which}. A CSV report of this step has them all.")
    if evidence.truncated:
        notes.append(f"The query itself was stopped at {counted(total, 'row')}, so this is not its whole result.")
    return Table(columns, rows, _parts(columns), notes)


def _sorted(evidence: Evidence, order: Order) -> list[int]:
    """NULLs come last either way. A decimal too long for a float is text in a run, and still a number."""
    values = [row[order.column] for row in evidence.rows]

    def key(row: int) -> tuple[bool, Any]:
        if is_number(value := values[row]):
            return False, value
        return (False, Decimal(text)) if _DECIMAL.fullmatch(text := str(value)) else (True, text.casefold())

    known = [row for row, value in enumerate(values) if value is not None]
    known.sort(key=key, reverse=order.direction == "descending")
    return known + [row for row, value in enumerate(values) if value is None]


def _cell(evidence: Evidence, links: Links, row: int, column: int) -> Cell:
    value, is_linked = evidence.rows[row][column], (row, column) in links.cells[evidence.step]
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    text = value if isinstance(value, str) else shown(evidence, row, column)
    is_rounded = isinstance(value, float) and float(text.replace(",", "")) != value
    return Cell(
        cut(text, _LONGEST_CELL * (10 if is_linked else 1)),
        value is None,
        links.id("cell", evidence.step, row, column) if is_linked else None,
        repr(value) if is_rounded else None,
    )


def _column(evidence: Evidence, rows: list[Row], at: int, order: Order | None) -> Column:
    name = evidence.columns[at]
    values = [value for row in rows if (value := evidence.rows[row.number][at]) is not None]
    width = max(_width(text[:_WIDEST_COLUMN]) for text in (name, *(row.cells[at].text for row in rows)))
    is_numeric = bool(values) and all(map(is_number, values))
    direction = order.direction if order and order.column == at else None
    return Column(name, is_numeric, name in evidence.masked, min(width, _WIDEST_COLUMN), direction)


def _width(text: str) -> int:
    """In digits' widths, and on the safe side for capitals."""
    return round(sum(2 if east_asian_width(each) in "WF" else 1.5 if each.isupper() else 1 for each in text))


def _parts(columns: list[Column]) -> list[slice]:
    starts, used = [0], 0
    for at, column in enumerate(columns):
        used += column.width + 3
        if used > _PAGE_WIDTH:
            starts.append(at)
            used = column.width + 3
    return [slice(start, end) for start, end in zip(starts, [*starts[1:], len(columns)], strict=True)]
