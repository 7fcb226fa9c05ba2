"""Tells tables of data from tables that only lay a page out, and puts their cells on a grid."""

import re
from collections.abc import Callable, Sequence
from itertools import takewhile

from selectolax.lexbor import LexborNode

from groundplan.sources.documents.blocks import Block, Place, table

_MAX_COLUMNS = 200
_MAX_ROWSPAN = 200
_MAX_REPEATED = 200
"""Characters of a cell that is said again in each row or column that it spans."""
_LONGEST_DATUM = 1000
_BEFORE = re.compile(r"[$€£¥(]+")
_AFTER = re.compile(r"[%)]+")

_Rows = Sequence[Sequence[LexborNode]]


def data_table(node: LexborNode, text: Callable[[LexborNode], str]) -> Block | None:
    """None for a table that is there for layout. `text` reads a cell."""
    groups = sorted(_children(node, "thead", "tbody", "tfoot"), key=lambda g: (g.tag != "thead", g.tag == "tfoot"))
    rows = [cells for group in groups for row in _children(group, "tr") if (cells := _children(row, "td", "th"))]
    if not _holds_data(node, rows):
        return None
    stated = len(list(takewhile(_is_header, rows)))
    header_rows = stated if 0 < stated < len(rows) else max(_number(cell, "rowspan", 3) for cell in rows[0])
    grid = _grid(rows, header_rows, text)
    if not stated and (len(grid[0]) < 2 or sum(map(any, grid)) < 2):
        return None
    caption = " ".join(map(text, _children(node, "caption")))
    return table(grid, Place(), caption, sum(map(any, grid[:header_rows])) or 1)


def _children(node: LexborNode, *tags: str) -> list[LexborNode]:
    return [child for child in node.iter() if child.tag in tags]


def _holds_data(node: LexborNode, rows: _Rows) -> bool:
    if len(rows) < 2 or node.attrs.sget("role") in ("presentation", "none"):
        return False
    if _is_header(rows[0]) or _children(node, "caption"):
        return True
    cells = (cell for row in rows for cell in row)
    return not any(c.css_first("table, h1, h2, h3") or _is_long(c) for c in cells)


def _is_long(cell: LexborNode) -> bool:
    return len(" ".join(cell.text().split())) > _LONGEST_DATUM


def _is_header(row: Sequence[LexborNode]) -> bool:
    group = row[0].parent and row[0].parent.parent
    if group and group.tag == "thead":
        return True
    return any(cell.tag == "th" for cell in row) and all(cell.tag == "th" or not cell.text().strip() for cell in row)


def _number(cell: LexborNode, name: str, most: int) -> int:
    digits = re.match(r"\s*(\d{1,9})", cell.attrs.sget(name))
    return min(max(int(digits[1]), 1), most) if digits else 1


def _grid(rows: _Rows, header_rows: int, text: Callable[[LexborNode], str]) -> list[list[str]]:
    """A cell that spans rows is in each, so that a row can be read alone. A header is over each of its columns."""
    grid: list[dict[int, str]] = [{} for _ in rows]
    spans: list[tuple[int, range, str]] = []
    for top, row in enumerate(rows):
        left = 0
        for cell in row:
            while left in grid[top]:
                left += 1
            value = text(cell)
            columns = range(left, left + _number(cell, "colspan", max(_MAX_COLUMNS - left, 1)))
            for below in grid[top : top + _number(cell, "rowspan", _MAX_ROWSPAN if left < _MAX_COLUMNS else 1)]:
                below.update(dict.fromkeys(columns, ""))
                below[left] = value if below is grid[top] or len(value) <= _MAX_REPEATED else ""
            if value and len(columns) > 1:
                spans.append((top, columns, value))
    for cells in grid[header_rows:]:
        _join_fragments(cells)
    # The columns that count are those where something stands alone; a cell that spans several moves to the first.
    for top, columns, _ in spans:
        grid[top][columns[0]] = ""
    used = {column for cells in grid for column, value in cells.items() if value}
    for top, columns, value in sorted(spans, key=lambda span: len(span[1])):
        under = [column for column in columns if column in used] or [columns[0]]
        used.update(under)
        repeated = top < header_rows and len(rows[top]) > 1 and len(value) <= _MAX_REPEATED
        grid[top].update(dict.fromkeys(under if repeated else under[:1], value))
    order = sorted(used)
    return [[cells.get(c, "") for c in order if c < _MAX_COLUMNS or c in cells] for cells in grid]


def _join_fragments(cells: dict[int, str]) -> None:
    """Financial statements give `$`, `)` and `%` cells of their own, to line the digits up."""
    for column in sorted(cells):
        value = cells[column]
        if not re.fullmatch(r"[-−(]?\s?[\d.,]+\)?|[—–-]", value):
            continue
        if _BEFORE.fullmatch(cells.get(column - 1, "")):
            value, cells[column - 1] = cells[column - 1] + value, ""
        if _AFTER.fullmatch(cells.get(column + 1, "")):
            value, cells[column + 1] = value + cells[column + 1], ""
        cells[column] = value
