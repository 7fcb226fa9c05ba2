"""From what the engine gave for each part of a query to the query's one result."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from groundplan.core.result import UNTYPED, Result
from groundplan.cypher.translation import Translation
from groundplan.cypher.translation.values import ANY, ENTITIES, Type, list_of


def result_of(query: Translation, parts: Iterable[Result], most: int) -> Result:
    rows, types, truncated = list[tuple[Any, ...]](), [], False
    for part in parts:
        rows += part.rows
        types.append(part.types)
        truncated |= part.truncated
        if query.distinct:
            rows = _once(rows)
        if len(rows) > most:
            rows, truncated = rows[:most], True
    if any(kind.fields or kind.holds_entities for kind in query.types):
        rows = [tuple(map(_own, row, query.types)) for row in rows]
    return Result(query.columns, rows, _common(types), truncated)


def _once(rows: list[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    return list({_key(row): row for row in rows}.values())


def _key(value: Any) -> Hashable:
    if isinstance(value, dict):
        return frozenset((key, _key(item)) for key, item in value.items())
    return tuple(map(_key, value)) if isinstance(value, list | tuple) else (value, isinstance(value, bool))


def _own(cell: Any, kind: Type) -> Any:
    """A node has no property that is NULL. A later step cannot take a struct with no fields."""
    if isinstance(cell, list) and (kind["item"].fields or kind.holds_entities):
        return [_own(item, kind["item"]) for item in cell]
    if not isinstance(cell, dict):
        return cell
    if kind.sparse or kind.kind in ENTITIES:
        return {key: value for key, value in cell.items() if value is not None} or cell
    fields = {key: list_of(each) if kind.kind == "path" else each for key, each in kind.fields}
    return {key: _own(value, fields.get(key, ANY)) for key, value in cell.items()}


def _common(parts: Sequence[tuple[str, ...] | None]) -> tuple[str, ...] | None:
    """None where the parts disagree, so that the values decide."""
    typed = [part for part in parts if part is not None]
    columns = [set(column) - {UNTYPED} or {UNTYPED} for column in zip(*typed, strict=True)]
    columns = [{"DOUBLE"} if each == {"BIGINT", "DOUBLE"} else each for each in columns]
    return tuple(min(each) for each in columns) if len(typed) == len(parts) and max(map(len, columns)) == 1 else None
