"""Finds the records in a file that is one JSON object."""

from collections.abc import Iterator
from typing import Any

from groundplan.core.errors import SourceError

Keys = tuple[str, ...]


def tables_in(document: dict[str, Any]) -> dict[Keys, list[Any]]:
    """Lists of records, by the keys that lead to them."""
    values = list(document.values())
    names, rows = document.get("columns"), document.get("data", document.get("rows"))
    if _is_list_of(names, str) and _is_list_of(rows, list):
        return {(): [_named(document["columns"], row) for row in rows or ()]}
    if _is_list_of(values, dict) and len(values) > 1 and len({tuple(sorted(value)) for value in values}) == 1:
        if "0" in values[0]:  # As pandas writes a table: column, then row number.
            return {(): [{name: cells[row] for name, cells in document.items()} for row in values[0]]}
        if not any(_is_list_of(inner, dict) for inner in values[0].values()):
            return {(): _keyed(document)}
    if lists := dict(_lists(document, ())):
        return lists
    if _is_list_of(values, list) and len(set(map(len, values))) == 1 and not _is_list_of(values[0], list):
        return {(): [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]}
    if len(values) > 1 and _is_list_of(values, dict) and set.intersection(*map(set, values)):
        return {(): _keyed(document)}
    return {(): [document]}


def _lists(document: dict[str, Any], path: Keys) -> Iterator[tuple[Keys, list[Any]]]:
    for key, value in document.items():
        if isinstance(value, dict):
            yield from _lists(value, (*path, key))
        elif (isinstance(value, list) and any(isinstance(item, dict | list) for item in value)) or (
            value == [] and key in ("data", "rows", "records", "results", "items")
        ):
            yield (*path, key), value


def _keyed(document: dict[str, Any]) -> list[dict[str, Any]]:
    name = "key"
    while any(name in record for record in document.values()):
        name = f"_{name}"
    return [{name: key, **record} for key, record in document.items()]


def _named(names: list[str], row: list[Any]) -> dict[str, Any]:
    if len(set(names)) != len(row) or len(names) != len(row):
        raise SourceError(f"a row has {len(row)} values, but `columns` has {len(set(names))} different names.")
    return dict(zip(names, row, strict=True))


def _is_list_of(value: object, kind: type) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, kind) for item in value)
