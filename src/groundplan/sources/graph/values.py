"""A graph's rows, typed so that later steps can take them as a DuckDB table."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

from groundplan.core.result import UNTYPED, Result, distinct_names, to_json
from groundplan.core.words import quote

SCALARS: dict[type, str] = {
    bool: "BOOLEAN",
    int: "BIGINT",
    float: "DOUBLE",
    str: "VARCHAR",
    bytes: "BLOB",
    date: "DATE",
    datetime: "TIMESTAMP",
    time: "TIME",
    timedelta: "INTERVAL",
    UUID: "UUID",
}


def typed_result(
    columns: Iterable[str], rows: Sequence[Sequence[Any]], declared: Sequence[str | None], truncated: bool
) -> Result:
    """A column with no `declared` type, such as one of nodes, is typed by its values."""
    cells = ([row[at] for row in rows] for at in range(len(declared)))
    typed = [(kind, values) if kind else _typed(values) for kind, values in zip(declared, cells, strict=True)]
    kept = list(zip(*(values for _, values in typed), strict=True))
    return Result(distinct_names(columns), kept, tuple(kind for kind, _ in typed), truncated)


def _typed(values: list[Any], in_list: bool = False) -> tuple[str, list[Any]]:
    """One type for them all, and the values in that type. What has no other in common is text."""
    present = [value for value in values if value is not None]
    kinds = {type(value) for value in present}
    if kinds == {list}:
        kind, items = _typed([item for value in present for item in value], in_list=True)
        rest = iter(items)
        return f"{kind}[]", [value and [next(rest) for _ in value] for value in values]
    if kinds == {dict}:
        return _structs(values, in_list)
    if kinds == {int} and not all(-(2**63) <= value < 2**63 for value in present):
        return "HUGEINT", values
    if kinds and kinds != {int} and kinds <= {int, float, Decimal}:
        return "DOUBLE", values
    if len(kinds) <= 1 and kinds <= SCALARS.keys():
        return SCALARS[kinds.pop()] if kinds else UNTYPED, values
    return "VARCHAR", [None if value is None else str(to_json(value)) for value in values]


def _structs(values: list[Any], in_list: bool) -> tuple[str, list[Any]]:
    """DuckDB fills in the fields that a struct lacks, unless it lacks them all or stands in a list."""
    keys = list(dict.fromkeys(key for value in values for key in value or ()))
    if not keys or not all(isinstance(key, str) and key for key in keys) or distinct_names(keys) != tuple(keys):
        return "JSON", values
    fields = {key: _typed([(value or {}).get(key) for value in values], in_list) for key in keys}
    whole = [
        None if value is None else {key: fields[key][1][at] for key in (keys if in_list or not value else value)}
        for at, value in enumerate(values)
    ]
    return f"STRUCT({', '.join(f'{quote(key)} {kind}' for key, (kind, _) in fields.items())})", whole
