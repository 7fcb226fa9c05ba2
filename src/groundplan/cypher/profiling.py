"""Profiles a label or a type with ordinary queries, so that a profile shows only what its reader may see."""

from collections.abc import Callable

from groundplan.core.catalog import Column, ColumnProfile, Kind, Profile, Scalar, Table
from groundplan.core.result import Result, to_json
from groundplan.cypher.spelling import pattern, quote
from groundplan.cypher.translation.values import MOMENTS, NUMBERS, declared

_COLUMNS_PER_QUERY = 25
_MEASURES = 5
_COMMON_VALUES = 1000
_LONGEST = 100
_ISO_DATE = "[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9]{2}:[0-9]{2}.*)?"
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(NUMBERS, "number"),
    **dict.fromkeys(MOMENTS, "date"),
    "text": "text",
    "boolean": "boolean",
}


def profile_table(table: Table, query: Callable[[str], Result]) -> Profile:
    rows, columns = 0, {}
    for first in range(0, len(table.columns) or 1, _COLUMNS_PER_QUERY):
        batch = table.columns[first : first + _COLUMNS_PER_QUERY]
        measures = ", ".join(["count(*)", *map(_measures, batch)])
        rows, *cells = query(f"MATCH {pattern(table, 'x')} RETURN {measures}").rows[0]
        for index, column in enumerate(batch):
            filled, distinct, low, high, dates = cells[index * _MEASURES : (index + 1) * _MEASURES]
            kind = "date" if filled and dates == filled else _kind(column)
            columns[column.name] = ColumnProfile(
                kind=kind, nulls=rows - filled, distinct=distinct, low=_brief(low), high=_brief(high)
            )
    return Profile(rows=rows, columns=columns)


def common_values_query(table: Table, column: str) -> str:
    """The commonest values with their counts. Long texts are prose rather than values."""
    value, kind = f"x.{quote(column)}", _kind(table.column(column))
    test = f"size({value}) <= {_LONGEST}" if kind == "text" else f"{value} IS NOT NULL"
    order = "n DESC" if kind == "other" else "n DESC, value"
    counted = f"RETURN {value} AS value, count(*) AS n ORDER BY {order} LIMIT {_COMMON_VALUES}"
    return f"MATCH {pattern(table, 'x')} WHERE {test} {counted}"


def distinct_query(table: Table, column: str) -> str:
    """Of a list, its items."""
    value = f"x.{quote(column)}"
    each = f"UNWIND {value} AS value" if table.column(column).type.endswith("[]") else f"WITH {value} AS value"
    return f"MATCH {pattern(table, 'x')} {each} RETURN DISTINCT value"


def _kind(column: Column) -> Kind:
    return _KINDS.get(declared(column.type).kind, "other")


def _measures(column: Column) -> str:
    value, kind = f"x.{quote(column.name)}", _kind(column)
    extremes = "min(null), max(null)" if kind == "other" else f"min({value}), max({value})"
    dates = f"CASE WHEN {value} =~ '{_ISO_DATE}' THEN 1 END" if kind == "text" else "null"
    return f"count({value}), count(DISTINCT {value}), {extremes}, count({dates})"


def _brief(value: object) -> Scalar:
    plain: Scalar = to_json(value)
    return plain[:_LONGEST] if isinstance(plain, str) else plain
