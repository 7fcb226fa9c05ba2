"""Values on their way to and from the driver."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime, time, timezone
from decimal import Decimal
from typing import Any
from uuid import UUID

from neo4j.graph import Entity, Path
from neo4j.spatial import Point, WGS84Point
from neo4j.time import Date, DateTime, Duration, Time
from neo4j.vector import Vector

from groundplan.core.result import Result
from groundplan.sources.graph.values import typed_result


def bound(value: Any) -> Any:
    """Neo4j has no decimals, and keeps a UUID as text."""
    match value:
        case list() | tuple():
            return [bound(item) for item in value]
        case dict():
            return {key: bound(item) for key, item in value.items()}
        case Decimal():
            return int(value) if value.as_tuple().exponent == 0 and abs(value) < 2**63 else float(value)
        case UUID():
            return str(value)
    return value


def result_of(names: Sequence[str], records: Sequence[Sequence[Any]], rows: int) -> Result:
    kept = records[:rows]
    declared = [_declared([record[at] for record in kept if record[at] is not None]) for at in range(len(names))]
    return typed_result(names, [list(map(_plain, record)) for record in kept], declared, len(records) > rows)


def _declared(values: Sequence[Any]) -> str | None:
    """The types that plain values do not show."""
    kinds = {type(value) for value in values}
    if kinds == {DateTime} and all(value.tzinfo for value in values):
        return "TIMESTAMP WITH TIME ZONE"
    return "INTERVAL" if kinds == {Duration} else None


def _plain(value: Any) -> Any:
    match value:
        case None | bool() | int() | str() | bytes():
            return value
        case float():
            return value if math.isfinite(value) else None
        case Entity() | dict():
            return {key: _plain(item) for key, item in sorted(value.items())}
        case Path():
            return {"nodes": _plain(list(value.nodes)), "relationships": _plain(list(value.relationships))}
        case list():
            return [_plain(item) for item in value]
        case Duration():  # as text, since months are not days
            seconds = (Decimal(value.seconds) + Decimal(value.nanoseconds).scaleb(-9)).normalize()
            parts = ((value.months, "months"), (value.days, "days"), (seconds, "seconds"))
            return " ".join(f"{Decimal(count):f} {unit}" for count, unit in parts if count) or "0 seconds"
        case Point():
            axes = ("longitude", "latitude", "height") if isinstance(value, WGS84Point) else "xyz"
            return dict(zip(axes, value, strict=False))
        case Date() | DateTime() | Time():
            return _without_pytz(value.to_native())
        case Vector():
            return value.to_native()
    return str(value)


def _without_pytz(moment: Any) -> Any:
    if isinstance(moment, datetime) and moment.tzinfo:
        return moment.astimezone(UTC)
    if isinstance(moment, time) and (offset := moment.utcoffset()) is not None:
        return moment.replace(tzinfo=timezone(offset)).isoformat()
    return moment
