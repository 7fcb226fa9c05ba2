"""Rows of text become a typed table: they stream into a tidy scratch file, which DuckDB surveys and then converts."""

import csv
from collections.abc import Iterable, Iterator
from itertools import repeat
from pathlib import Path

from groundplan.core.errors import SourceError
from groundplan.core.events import Progress
from groundplan.core.words import listing, quote
from groundplan.sources.files.columns import Column, Typist
from groundplan.sources.files.doubts import Doubtful
from groundplan.sources.files.header import column_names
from groundplan.sources.files.part import Target
from groundplan.sources.files.quoting import one_file
from groundplan.sources.files.rows import MAX_LINE, PADDING, Row, excerpt
from groundplan.sources.files.spellings import KINDS, matches
from groundplan.sources.files.subtotals import proven_totals
from groundplan.sources.files.survey import survey
from groundplan.sources.files.totals import is_total, loose_label

_MANY_ROWS = 200_000


def create_table(target: Target, header: Row, body: Iterable[Row], points: bool) -> list[str]:
    """Returns notices. With `points`, the format itself suggests that 1.234 is a decimal."""
    connection, options, notices = target.connection, target.options, []
    names = column_names(header)
    if unknown := [name for name in options.text_columns if name not in names]:
        raise SourceError(f"read.text_columns names {unknown[0]!r}, but the columns are {', '.join(names)}.")

    rows = target.watch.over(body, f"Reading {target.table}", "row")
    cells, last = _stage(rows, len(names), target.scratch / "cells.csv")

    def announce(doing: str) -> None:
        if last and last.line > _MANY_ROWS:
            target.watch.emit(Progress(message=f"{doing} {target.table}"))

    announce("Working out the types of")
    is_last_kept = True
    if last and (is_total(connection, cells, last) if options.totals_row is None else options.totals_row):
        is_last_kept = False
        cells = f"(FROM {cells} WHERE line < {last.line})"
        notices.append(f"Skipped the totals row at {last.place}.")
    shapes = survey(connection, cells, header.unit)
    labelled = {column for column, found in shapes.items() if any(shape.kind == "total" for shape in found)}
    if labelled and options.totals_row is not False and (lines := proven_totals(connection, cells, labelled)):
        cells = f"(FROM {cells} WHERE NOT list_contains({lines}, line))"  # A join would not keep their order.
        places = f"{header.unit}{'s' * (len(lines) > 1)} {listing(lines, 5)}"
        notices.append(f"Skipped the totals at {places}. To keep them, set read.totals_row to false.")
        shapes = survey(connection, cells, header.unit)
    columns = [
        Column(name, f"c{index}", shapes.get(f"c{index}", []))
        for index, name in enumerate(names)
        if index in header.filled or f"c{index}" in shapes
    ]
    typist = Typist(columns, points, options)
    select = ", ".join(f"{typist.convert(column)} AS {quote(column.name)}" for column in columns)
    announce("Storing")
    connection.execute(f"CREATE TABLE {quote(target.table)} AS SELECT {select} FROM {cells} AS cells")

    target.kept = cells
    if options.totals_row is not False:
        notices += _kept_totals(columns, last if is_last_kept else None)
    return notices + typist.notices


def _kept_totals(columns: list[Column], last: Row | None) -> Iterator[str]:
    """Rows that are labelled as totals, though the others do not add up to them, as when one is out of date."""
    hint = "Remove it, or set read.totals_row to true if it is the last row. If it is data, set that to false."

    def cause(row: object) -> str:
        return f"Kept the row with {row} as data. If it is a total, sums count it twice."

    for column in columns:
        if label := next((shape for shape in column.shapes if shape.kind == "total"), None):
            where = matches(quote(column.name), KINDS["total"])
            yield Doubtful.of("totals", cause(label), hint, column=column.name, where=where)
    if last and (text := loose_label(last)):
        yield Doubtful.of("totals", cause(f"{excerpt(text)} at {last.place}"), hint, spans=[(last.line, last.line)])


def _stage(rows: Iterable[Row], width: int, path: Path) -> tuple[str, Row | None]:
    """Writes the rows. Returns the last one, and SQL for all: `line`, then trimmed text or NULL in `c0`, `c1`..."""
    row, padding = None, repeat(PADDING)
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        write = csv.writer(file, lineterminator="\n").writerow
        for row in rows:
            write([row.line, *map(str.strip, row.cells, padding)])  # DuckDB would take five times as long to trim.
    types = {"line": "BIGINT"} | {f"c{index}": "VARCHAR" for index in range(width)}
    cells = f"""(
        SELECT line, nfc_normalize(replace(COLUMNS(* EXCLUDE line), chr(160), ' '))
        FROM read_csv({one_file(path)}, columns = {types}, auto_detect = false, header = false,
            delim = ',', quote = '"', escape = '"', new_line = '\\n', max_line_size = {5 * MAX_LINE},
            buffer_size = {16 * MAX_LINE})
    )"""
    return cells, row
