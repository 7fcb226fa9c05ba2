"""Names, types, parameters and values, on their way into ladybug and out of it."""

import math
import re
from collections.abc import Mapping
from datetime import UTC, datetime, time
from decimal import Decimal
from typing import Any

from groundplan.core.errors import QueryError
from groundplan.core.further_labels import FLAG

ROW = "_groundplan_row"
"""ladybug wants a key for every node, and Neo4j does not, so a copy numbers its nodes. No reader sees the numbers."""
RESERVED = frozenset(
    (ROW, "_id", "_label", "_src", "_dst", "_direction", "_length", "_nodes", "_rels", "_place_holder")
) | {"_row_offset", "_src_offset", "_dst_offset"}
"""What no property may be called, whatever its case."""
_TO_DUCKDB = {
    **dict.fromkeys(("INT8", "INT16", "INT32", "INT64", "UINT8", "UINT16", "UINT32", "SERIAL"), "BIGINT"),
    **dict.fromkeys(("INT128", "UINT64", "UINT128"), "HUGEINT"),
    **dict.fromkeys(("TIMESTAMP", "TIMESTAMP_TZ", "TIMESTAMP_NS", "TIMESTAMP_MS", "TIMESTAMP_SEC"), "TIMESTAMP"),
    **{name: name for name in ("DOUBLE", "DATE", "INTERVAL", "BLOB", "UUID")},
    "FLOAT": "DOUBLE",
    "STRING": "VARCHAR",
    "BOOL": "BOOLEAN",
}


def literal(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def duckdb_type(kind: str) -> str | None:
    """None for one that holds nodes, relationships or maps."""
    if inner := re.fullmatch(r"(.*)\[\d*\]", kind):
        return (item := duckdb_type(inner[1])) and f"{item}[]"
    return kind.replace(" ", "") if kind.startswith("DECIMAL") else _TO_DUCKDB.get(kind)


def bound(query: str, parameters: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """The driver binds 100 as one byte, so that its square overflows, and cannot type an empty list.

    So integers and empty lists are written out. No text ever is.
    """
    kept: dict[str, Any] = {}

    def place(match: re.Match[str]) -> str:
        value = _parameter(parameters[match[1]])
        if type(value) is int:
            return f" {value} " if value >= 0 else f"({value})"
        if value == []:
            return " [] "
        kept[match[1]] = value
        return f"${match[1]}"

    return re.sub("\0(.*?)\0", place, query), kept


def _parameter(value: Any) -> Any:
    match value:
        case Decimal():  # Cypher has only integers and floats
            return int(value) if value.is_finite() and value.as_tuple().exponent == 0 else float(value)
        case datetime() if value.tzinfo:  # the driver would drop the offset
            return value.astimezone(UTC).replace(tzinfo=None)
        case time():
            return value.isoformat()
        case list() | tuple():
            return _list([_parameter(item) for item in value])
        case dict():
            return {key: _parameter(item) for key, item in value.items()}
    return value


def _list(items: list[Any]) -> list[Any]:
    kinds = {type(item) for item in items if item is not None}
    if len(kinds) > 1 and kinds != {int, float}:
        raise QueryError("A list that is passed to a graph must hold values of one type.")
    return items


def plain(value: Any) -> Any:
    """A node or a relationship as its properties, and a path as its nodes and relationships."""
    match value:
        case float():
            return value if math.isfinite(value) else None
        case Decimal() if value.as_tuple().exponent == 0:  # a sum of integers
            return int(value)
        case datetime() if value.tzinfo:
            return value.astimezone(UTC).replace(tzinfo=None)
        case list():
            return [plain(item) for item in value]
        case {"_NODES": nodes, "_RELS": relationships}:
            return {"nodes": plain(nodes), "relationships": plain(relationships)}
        case {"_ID": identity, "_LABEL": _}:  # it comes with a NULL for each property of any other label
            own = (key for key in value if key.lower() not in RESERVED and not key.startswith(FLAG))
            return identity and plain({key: value[key] for key in own if value[key] is not None})
        case dict():
            return {key: plain(item) for key, item in value.items()}
    return value
