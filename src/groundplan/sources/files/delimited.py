"""CSV and TSV. Rows stream into a tidy scratch file, which DuckDB surveys and then converts."""

import csv
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from duckdb import DuckDBPyConnection

from groundplan.core.errors import SourceError
from groundplan.core.words import quote
from groundplan.sources.files.columns import Column, Typist
from groundplan.sources.files.header import column_names
from groundplan.sources.files.layout import find_table
from groundplan.sources.files.options import ReadOptions
from groundplan.sources.files.quoting import literal, one_file
from groundplan.sources.files.rows import MAX_LINE, PADDING, Row, open_text
from groundplan.sources.files.survey import survey
from groundplan.sources.files.totals import is_total


def load(path: Path, connection: DuckDBPyConnection, table: str, options: ReadOptions) -> list[str]:
    file = open_text(path, options)
    notices = []
    if not options.encoding and not file.encoding.startswith("utf"):
        notices.append(f"Read the text as {file.encoding}. If letters look wrong, set read.encoding.")
    header, body = find_table(file, options, notices)
    names = column_names(header)
    if unknown := [name for name in options.text_columns if name not in names]:
        raise SourceError(f"read.text_columns names {unknown[0]!r}, but the columns are {', '.join(names)}.")

    with TemporaryDirectory(prefix="groundplan-") as scratch:
        cells, last = _stage(body, len(names), Path(scratch, "cells.csv"))
        if last and (is_total(connection, cells, last) if options.totals_row is None else options.totals_row):
            cells = f"(FROM {cells} WHERE line < {last.line})"
            notices.append(f"Skipped the totals row at line {last.line}.")
        shapes = survey(connection, cells)
        columns = [
            Column(name, f"c{index}", shapes.get(f"c{index}", []))
            for index, name in enumerate(names)
            if index in header.filled or f"c{index}" in shapes
        ]
        typist = Typist(columns, file.delimiter, options)
        select = ", ".join(f"{typist.convert(column)} AS {quote(column.name)}" for column in columns)
        connection.execute(f"CREATE TABLE {quote(table)} AS SELECT {select} FROM {cells} AS cells")

    labels = [shape for column in columns for shape in column.shapes if shape.kind == "total"]
    if labels and options.totals_row is not False:
        notices.append(
            f"Kept the row with {labels[0]} as data. If it is a total, sums count it twice: "
            "remove it, or set read.totals_row if it is the last row."
        )
    return notices + typist.notices


def _stage(rows: Iterable[Row], width: int, path: Path) -> tuple[str, Row | None]:
    """Writes the rows. Returns the last one, and SQL for all: `line`, then trimmed text or NULL in `c0`, `c1`..."""
    row = None
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        for row in rows:
            writer.writerow([row.line, *row.cells])
    types = {"line": "BIGINT"} | {f"c{index}": "VARCHAR" for index in range(width)}
    padding = " || chr(0) || ".join(map(literal, PADDING.split("\0")))
    cells = f"""(
        SELECT line, nullif(nfc_normalize(trim(COLUMNS(* EXCLUDE line), {padding})), '')
        FROM read_csv({one_file(path)}, columns = {types}, auto_detect = false, header = false,
            delim = ',', quote = '"', escape = '"', new_line = '\\n', max_line_size = {5 * MAX_LINE})
    )"""
    return cells, row
