"""Values on their way to and from the driver."""

from collections.abc import Sequence
from datetime import UTC, datetime, time, timezone
from decimal import Decimal
from typing import Any
from uuid import UUID

from groundplan.core.result import Result
from groundplan.sources.sql import connections
from neo4j.graph import Entity, Path
from neo4j.spatial import Point, WGS84Point
from neo4j.time import Date, DateTime, Duration, Time
from neo4j.vector import Vector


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
    found = [tuple(map(_plain, record)) for record in records]
    kinds = [{type(record[at]) for record in records} - {type(None)} for at in range(len(names))]
    typed = connections.result_of(names, ["INTERVAL" if each == {Duration} else None for each in kinds], found, rows)
    assert typed.types is not None
    # A column of maps, or of values of several types, stays as it is. A later step gets it as text.
    kept = [
        kind == "VARCHAR" or (kind.startswith("VARCHAR") and not all(_is_text(row[at]) for row in found))
        for at, kind in enumerate(typed.types)
    ]
    cells = [
        tuple(ours if keep else theirs for keep, ours, theirs in zip(kept, *pair, strict=True))
        for pair in zip(found, typed.rows, strict=False)
    ]
    types = tuple("VARCHAR" if keep else kind for keep, kind in zip(kept, typed.types, strict=True))
    return Result(typed.columns, cells, types, typed.truncated)


def _is_text(value: Any) -> bool:
    return all(map(_is_text, value)) if isinstance(value, list) else value is None or isinstance(value, str)


def _plain(value: Any) -> Any:
    match value:
        case None | bool() | int() | float() | str() | bytes():
            return value
        case Entity() | dict():
            return {key: _plain(item) for key, item in sorted(value.items())}
        case Path():
            return {"nodes": _plain(list(value.nodes)), "relationships": _plain(list(value.relationships))}
        case list():
            return [_plain(item) for item in value]
        case Duration():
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
