"""A property has one type in ladybug, and in Neo4j one for each value. This finds the one that holds them all."""

import json
from datetime import UTC, date, datetime, time
from typing import Any, NamedTuple

from groundplan.core.result import to_json
from groundplan.core.words import listing

_TYPES: dict[frozenset[type], str] = {
    frozenset(): "VARCHAR",
    frozenset({str}): "VARCHAR",
    frozenset({bool}): "BOOLEAN",
    frozenset({int}): "BIGINT",
    frozenset({float}): "DOUBLE",
    frozenset({int, float}): "DOUBLE",
    frozenset({date}): "DATE",
    frozenset({datetime}): "TIMESTAMP",
    frozenset({date, datetime}): "TIMESTAMP",
}
_NOUNS = {str: "text", bool: "booleans", int: "numbers", float: "numbers", list: "lists", dict: "maps"}
_NOUNS |= {date: "dates", datetime: "dates", time: "times of day"}


class Typed(NamedTuple):
    type: str
    """DuckDB's name for it."""
    values: list[Any]
    change: str | None = None
    """What was done to the values, to follow the property's name."""


def typed(values: list[Any]) -> Typed:
    present = [value for value in values if value is not None]
    kinds = frozenset(map(type, present))
    if kinds == {list}:
        inner = typed([item for value in present for item in value])
        items = iter(inner.values)
        return Typed(f"{inner.type}[]", [value and [next(items) for _ in value] for value in values], inner.change)
    if (kind := _TYPES.get(kinds)) is None:
        return _as_text(values, f"holds {listing(sorted({_NOUNS.get(each, 'other values') for each in kinds}))}")
    if int in kinds and not all(_fits(value, kind) for value in present if type(value) is int):
        return _as_text(values, "holds numbers with more digits than its type would keep")
    if kind == "TIMESTAMP":
        is_shifted = any(isinstance(value, datetime) and value.utcoffset() for value in present)
        return Typed(kind, [value and _in_utc(value) for value in values], "is in UTC" if is_shifted else None)
    return Typed(kind, [None if value is None else float(value) for value in values] if kind == "DOUBLE" else values)


def _fits(number: int, kind: str) -> bool:
    return -(2**63) <= number < 2**63 and (kind == "BIGINT" or float(number) == number)


def _in_utc(moment: date) -> datetime:
    if not isinstance(moment, datetime):
        return datetime.combine(moment, time())
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


def _as_text(values: list[Any], cause: str) -> Typed:
    def text(value: Any) -> str:
        plain = to_json(value)
        return plain if isinstance(plain, str) else json.dumps(plain, ensure_ascii=False)

    change = f"{cause}, so it is kept as text, and compares and sorts as text"
    return Typed("VARCHAR", [None if value is None else text(value) for value in values], change)
