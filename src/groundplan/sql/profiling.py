"""Profiles a table with ordinary queries, so that a profile shows only what its reader may see."""

import re
from collections.abc import Callable

from groundplan.core.catalog import Column, ColumnProfile, Kind, Profile, Scalar, Table
from groundplan.core.result import Result, to_json
from groundplan.core.words import quote
from groundplan.sql.dialects import DIALECTS, table_sql

_COLUMNS_PER_QUERY = 50
_MEASURES = 6
_COMMON_VALUES = 1000
_LONGEST = 100
_KINDS: tuple[tuple[str, Kind], ...] = (
    (r".*\]$|STRUCT|MAP|UNION|TUPLE|BLOB|INTERVAL|VARIANT|GEOMETRY", "other"),
    (r"DATE|TIMESTAMP", "date"),
    (r"BOOL", "boolean"),
    (r"U?(TINY|SMALL|BIG|HUGE)?INT|DECIMAL|DOUBLE|FLOAT", "number"),
)


def profile_table(table: Table, dialect: str, query: Callable[[str], Result]) -> Profile:
    rows, columns = 0, {}
    for first in range(0, len(table.columns), _COLUMNS_PER_QUERY):
        batch = table.columns[first : first + _COLUMNS_PER_QUERY]
        measures = ", ".join(_measures(column, dialect) for column in batch)
        rows, *cells = query(f"SELECT COUNT(*), {measures} FROM {table_sql(table)}").rows[0]
        for index, column in enumerate(batch):
            filled, distinct, low, high, dates, numbers = cells[index * _MEASURES : (index + 1) * _MEASURES]
            kind = declared_kind(column, dialect)
            if kind == "text" and filled:
                kind = "date" if dates == filled else "number" if numbers == filled else "text"
            columns[column.name] = ColumnProfile(
                kind=kind, nulls=rows - filled, distinct=distinct, low=_brief(low), high=_brief(high)
            )
    return Profile(rows=rows, columns=columns)


def common_values_sql(table: Table, column: str) -> str:
    """The commonest values with their counts. Long texts are prose rather than values."""
    name = quote(column)
    return (
        f"SELECT {name}, COUNT(*) FROM {table_sql(table)} GROUP BY 1 "
        f"HAVING length(CAST({name} AS TEXT)) <= {_LONGEST} ORDER BY 2 DESC, 1 LIMIT {_COMMON_VALUES}"
    )


def declared_kind(column: Column, dialect: str) -> Kind:
    """Text stands for whatever the values turn out to be. SQLite's types promise nothing."""
    kinds = (kind for pattern, kind in _KINDS if dialect == "duckdb" and re.match(pattern, column.type))
    return next(kinds, "text")


def _measures(column: Column, dialect: str) -> str:
    name = quote(column.name)
    extremes, dates, numbers = f"MIN({name}), MAX({name})", "0", "0"
    if dialect == "sqlite" or column.type == "VARCHAR":
        dates = f"COUNT(CASE WHEN {DIALECTS[dialect].is_iso_date.format(name)} THEN 1 END)"
    if dialect == "sqlite":
        numbers = f"COUNT(CASE WHEN typeof({name}) IN ('integer', 'real') THEN 1 END)"
    elif declared_kind(column, dialect) == "other":
        extremes = "NULL, NULL"
    return f"COUNT({name}), COUNT(DISTINCT {name}), {extremes}, {dates}, {numbers}"


def _brief(value: object) -> Scalar:
    plain: Scalar = None if isinstance(value, bytes) else to_json(value)
    return plain[:_LONGEST] if isinstance(plain, str) else plain
