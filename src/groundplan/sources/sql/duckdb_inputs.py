"""Earlier steps' rows as temporary DuckDB tables."""

from datetime import date, datetime
from typing import Any

import duckdb

from groundplan.core.result import Result, as_dates, to_json

_TYPES: dict[frozenset[type], str] = {
    frozenset(): '"NULL"',  # fits wherever it is used, as the literal does
    frozenset({int}): "BIGINT",
    frozenset({float}): "DOUBLE",
    frozenset({int, float}): "DOUBLE",
    frozenset({bytes}): "BLOB",
    frozenset({date}): "DATE",
    frozenset({datetime}): "TIMESTAMP",
}


def load_input(cursor: duckdb.DuckDBPyConnection, name: str, result: Result) -> None:
    declared = result.types or (None,) * len(result.columns)
    typed = [_typed([row[position] for row in result.rows], kind) for position, kind in enumerate(declared)]
    names = (column.replace('"', '""') or " " for column in result.columns)
    definitions = ", ".join(f'"{column}" {kind}' for column, (kind, _) in zip(names, typed, strict=True))
    cursor.execute(f'CREATE TEMPORARY TABLE "{name}" ({definitions})')
    with cursor.appender(f'"{name}"') as appender:
        appender.append_rows(zip(*(values for _, values in typed), strict=True))


def _typed(values: list[Any], declared: str | None) -> tuple[str, list[Any]]:
    if declared not in (None, "VARCHAR"):
        return declared, values
    values = as_dates(values)
    if kind := _TYPES.get(frozenset(type(value) for value in values if value is not None)):
        return kind, values
    return "VARCHAR", [None if value is None else str(to_json(value)) for value in values]
