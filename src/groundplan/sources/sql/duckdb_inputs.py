"""Earlier steps' rows as temporary DuckDB tables."""

from collections.abc import Iterable, Mapping
from itertools import combinations, islice
from typing import Any

import duckdb

from groundplan.core.result import UNTYPED, Result, column_type
from groundplan.core.words import quote

_MOST_GUESSES = 64


def load_inputs(
    cursor: duckdb.DuckDBPyConnection, inputs: Mapping[str, Result], sql: str, parameters: Mapping[str, Any]
) -> None:
    untyped = [(name, column) for name, result in inputs.items() for column in _load(cursor, name, result)]
    # A column with no values has no type, which most functions accept. The date functions need to be told.
    suspects = [(name, column) for name, column in untyped if quote(column)[1:-1].lower() in sql.lower()]
    guesses = (guess for size in range(len(suspects) + 1) for guess in combinations(suspects, size))
    for guess in islice(guesses, _MOST_GUESSES if suspects else 0):
        _retype(cursor, guess, "TIMESTAMP")
        try:
            cursor.execute(f"DESCRIBE {sql}", dict(parameters)).fetchall()
            return
        except duckdb.Error:
            _retype(cursor, guess, UNTYPED)


def _load(cursor: duckdb.DuckDBPyConnection, name: str, result: Result) -> list[str]:
    """Create the table, and return its columns that have no type."""
    declared = result.types or (None,) * len(result.columns)
    typed = [column_type([row[position] for row in result.rows], kind) for position, kind in enumerate(declared)]
    kinds = {column or " ": kind for column, (kind, _) in zip(result.columns, typed, strict=True)}
    definitions = ", ".join(f"{quote(column)} {kind}" for column, kind in kinds.items())
    cursor.execute(f"CREATE TEMPORARY TABLE {quote(name)} ({definitions})")
    with cursor.appender(quote(name)) as appender:
        appender.append_rows(zip(*(values for _, values in typed), strict=True))
    return [column for column, kind in kinds.items() if kind == UNTYPED]


def _retype(cursor: duckdb.DuckDBPyConnection, columns: Iterable[tuple[str, str]], kind: str) -> None:
    for table, column in columns:
        cursor.execute(f"ALTER TABLE {quote(table)} ALTER {quote(column)} TYPE {kind} USING NULL")
