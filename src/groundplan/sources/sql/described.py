"""From an engine's description of its tables to a catalog, in which each view names what it may draw on."""

import re
from collections.abc import Collection
from typing import Any

from groundplan.core.catalog import Catalog, Table
from groundplan.sql.dialects import dialect_of
from groundplan.sql.tables import tables_used
from groundplan.sql.views import query_of


def catalog_of(described: list[dict[str, Any]], dialect: str) -> Catalog:
    """Going by words alone, `reads` may name too many tables but never too few, whatever syntax a view uses.

    A view with no `definition` may read anything. A table marked `unlisted` only links others.
    """
    words = {table["name"]: _words(table["name"].rpartition(".")[2]) for table in described}
    direct: dict[str, set[str]] = {}
    for table in described:
        if table.get("definition") and not _stays_within(table["definition"], dialect, words):
            table["definition"] = None
        if table.get("definition"):
            said = _words(table["definition"])
            direct[table["name"]] = {name for name, own in words.items() if own <= said}
        else:
            direct[table["name"]] = set(words if table["view"] else table.get("reads", ()))
    listed = {table["name"] for table in described if not table.pop("unlisted", False)}
    tables = []
    for table in (table for table in described if table["name"] in listed):
        reads = set(direct[table["name"]])
        while more := {name for each in reads for name in direct.get(each, ())} - reads:
            reads |= more
        if any(each["view"] and each["name"] in reads - listed for each in described if reads - listed):
            table["definition"] = None  # which columns reach it through that view cannot be told
        tables.append(Table(**{**table, "reads": sorted(reads & listed - {table["name"]})}, dialect=dialect))
    return Catalog(tables=tuple(_unambiguous(tables)))


def _stays_within(definition: str, dialect: str, names: Collection[str]) -> bool:
    """Whether a view reads only what is described. Elsewhere could be a view that leads back to anything."""
    if dialect_of(dialect).name in ("sqlite", "duckdb", "postgres"):  # whose every table is described
        return True
    query, known = query_of(definition, dialect), set(map(str.lower, names))
    return query is not None and all(use.name.lower() in known for use in tables_used(query))


def _unambiguous(tables: list[Table]) -> list[Table]:
    """Queries and the policy find a table whatever its case, so of two that differ in case alone neither is read."""
    kept: dict[str, Table] = {}
    for table in tables:
        if (first := kept.setdefault(table.name.lower(), table)) is not table:
            problem = f"{first.name} cannot be read: another table's name differs only in case. Use a view of it."
            kept[table.name.lower()] = first.model_copy(update={"problem": problem, "columns": ()})
    return list(kept.values())


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
