"""Finds the table in a text file, and checks that every row belongs to it."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from statistics import multimode

from groundplan.core.errors import SourceError
from groundplan.sources.files.header import find_header
from groundplan.sources.files.options import ReadOptions
from groundplan.sources.files.rows import HEAD_ROWS, Row, TextFile, excerpt

MAX_COLUMNS = 1000


def find_table(file: TextFile, options: ReadOptions, notices: list[str]) -> tuple[Row, Iterator[Row]]:
    """The header, and the rows below it, all of its width. Reading those may add to `notices`."""
    rows = file.rows()
    head = list(islice((row for row in rows if row.line >= (options.header_row or 0)), HEAD_ROWS))
    if options.header_row and (not head or head[0].line != options.header_row):
        raise SourceError(f"read.header_row is {options.header_row}, but no row starts on that line.")
    if not head:
        raise SourceError("the file is empty.")
    for row in head:
        if len(row.cells) > MAX_COLUMNS:
            raise SourceError(f"line {row.line} has {len(row.cells):,} columns; the limit is {MAX_COLUMNS:,}.")
    if options.header_row is None:
        header = find_header(head)
        if header is not head[0]:
            title = excerpt(" ".join(head[0].filled.values()))
            notices.append(f"Skipped the text above the header at line {header.line}, starting with {title}.")
    else:
        header = head[0] if options.header_row else Row(0, [""] * len(head[0].cells))
    below = [row for row in head if row.line > header.line]
    usual = multimode(len(row.cells) for row in below)
    body = _aligned(chain(below, rows), header, usual if len(usual) == 1 else [])
    return header, _watched(file, body, notices)


def _aligned(rows: Iterable[Row], header: Row, usual: list[int]) -> Iterator[Row]:
    """Trailing separators are harmless as a habit. On one row alone they may mean that its cells have shifted."""
    width, named = len(header.cells), max(header.filled, default=len(header.cells) - 1) + 1
    for row in rows:
        if (found := len(row.cells)) == width:
            yield row
        elif found in usual and found >= named and max(row.filled) < width:
            yield row._replace(cells=(row.cells + [""] * width)[:width])
        else:
            raise SourceError(
                f"line {row.line} has {found} cells where {width} are expected: {excerpt(', '.join(row.cells))}. "
                "Correct the line, or set read.delimiter or read.header_row if the table was misjudged."
            )


def _watched(file: TextFile, rows: Iterable[Row], notices: list[str]) -> Iterator[Row]:
    """Notes the first of each of the two ways in which a well-formed file can hold more rows than it yields."""
    doubts: dict[str, str] = {}
    expected = None
    for row in rows:
        if len(row.cells) == 1 and expected and row.line > expected:
            doubts.setdefault("gap", f"Skipped empty lines, the first at line {expected}; they may be missing values.")
        if row.height > 1 and len(row.cells) > 1:
            lines = file.delimiter.join(row.cells).split("\n")
            if all(line.count(file.delimiter) == len(row.cells) - 1 for line in lines):
                span = f"lines {row.line} to {row.line + row.height - 1}"
                doubts.setdefault(
                    "quote", f"Quotes join {span} into one row. If they are stray, set read.quoted to false."
                )
        expected = row.line + row.height
        yield row
    notices.extend(doubts.values())
