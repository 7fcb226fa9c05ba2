"""Finds the table among a file's rows, and checks that every row belongs to it."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from statistics import multimode

from groundplan.core.errors import SourceError
from groundplan.core.words import counted
from groundplan.sources.files.asides import without_asides
from groundplan.sources.files.blocks import noting_blocks
from groundplan.sources.files.header import find_header
from groundplan.sources.files.options import ReadOptions
from groundplan.sources.files.part import Unsettled
from groundplan.sources.files.rows import HEAD_ROWS, Row, excerpt

MAX_COLUMNS = 1000


def find_table(rows: Iterator[Row], options: ReadOptions, notices: list[str]) -> tuple[Row, Iterator[Row]]:
    """The header, and the rows of data, all of its width. Reading those may add to `notices`."""
    header, below = split_at_header(rows, options, notices)
    return header, data_rows(below, header, options, notices)


def split_at_header(rows: Iterator[Row], options: ReadOptions, notices: list[str]) -> tuple[Row, Iterator[Row]]:
    head = list(islice((row for row in rows if row.line >= (options.header_row or 0)), HEAD_ROWS))
    if options.header_row and (not head or head[0].line != options.header_row):
        raise SourceError(f"read.header_row is {options.header_row}, but no row starts on that line.")
    if not head:
        raise SourceError("the file is empty.")
    for row in head:
        if len(row.cells) > MAX_COLUMNS:
            raise SourceError(f"{row.place} has {len(row.cells):,} columns; the limit is {MAX_COLUMNS:,}.")
    if options.header_row is None:
        header = find_header(head)
        if header is not head[0]:
            title = excerpt(" ".join(head[0].filled.values()))
            notices.append(f"Skipped the text above the header at {header.place}, starting with {title}.")
    else:
        header = head[0] if options.header_row else head[0]._replace(line=0, cells=[""] * len(head[0].cells))
    return header, chain((row for row in head if row.line > header.line), rows)


def data_rows(below: Iterator[Row], header: Row, options: ReadOptions, notices: list[str]) -> Iterator[Row]:
    head = list(islice(below, HEAD_ROWS))
    usual = multimode(len(row.cells) for row in head)
    rows = chain(head, below) if options.range else noting_blocks(chain(head, below), header, notices)
    body = without_asides(rows, header, options, notices)
    return _aligned(body, header, usual if len(usual) == 1 else [], options.ragged_rows, notices)


def _aligned(
    rows: Iterable[Row], header: Row, usual: list[int], ragged: str | None, notices: list[str]
) -> Iterator[Row]:
    """Trailing separators are harmless as a habit. On one row alone they may mean that its cells have shifted."""
    width, named = len(header.cells), max(header.filled, default=len(header.cells) - 1) + 1
    first, count = None, 0
    for row in rows:
        if (found := len(row.cells)) == width:
            yield row
            continue
        fitted, loses_nothing = row._replace(cells=(row.cells + [""] * width)[:width]), max(row.filled) < width
        if found in usual and found >= named and loses_nothing:
            yield fitted
        elif ragged == "skip" or (ragged == "pad" and loses_nothing):
            first, count = first or row, count + 1
            if ragged == "pad":
                yield fitted
        else:
            remedy = "'pad' if it lacks only its last cells, or to " * loses_nothing
            raise Unsettled(
                f"{row.place} has {counted(found, 'cell')} where {width} are expected: "
                f"{excerpt(', '.join(row.cells))}. Correct it, or set read.ragged_rows to {remedy}'skip' to leave "
                "such rows out. If the table was misjudged, set read.delimiter or read.header_row.",
                "ragged_rows",
                *(("pad", "skip") if loses_nothing else ("skip",)),
            )
    if first:
        done = "Padded" if ragged == "pad" else "Left out"
        notices.append(f"{done} {counted(count, 'ragged row')}, the first at {first.place}.")
