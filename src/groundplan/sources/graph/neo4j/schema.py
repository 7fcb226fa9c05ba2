"""What a Neo4j database holds, from procedures that every edition has."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any

from groundplan.core.catalog import Catalog, Column, Table
from groundplan.core.words import listing

NAMES = ("CALL db.labels()", "CALL db.relationshipTypes()", "CALL db.propertyKeys()")
NODES = "CALL db.schema.nodeTypeProperties() YIELD nodeLabels, propertyName, propertyTypes"
NODES += " RETURN nodeLabels, propertyName, propertyTypes"
TYPES = "CALL db.schema.relTypeProperties() YIELD relType, propertyName, propertyTypes"
TYPES += " RETURN relType, propertyName, propertyTypes"
# db.schema.visualization is quicker, but it pairs every label that a type leaves with every label that it reaches.
ENDS = "MATCH (a)-[r]->(b) RETURN DISTINCT type(r) AS relType, labels(a) AS fromLabels, labels(b) AS toLabels"

MIXED = "VARIANT"
# Cypher 5 gives the names of Java's types, and Cypher 25 its own.
_DUCKDB_NAMES = {
    **dict.fromkeys(("STRING", "CHAR", "CHARACTER"), "VARCHAR"),
    **dict.fromkeys(("LONG", "INTEGER", "INT", "SHORT", "BYTE"), "BIGINT"),
    **dict.fromkeys(("DOUBLE", "FLOAT"), "DOUBLE"),
    **dict.fromkeys(("DATETIME", "ZONEDDATETIME"), "TIMESTAMP WITH TIME ZONE"),
    **dict.fromkeys(("TIME", "ZONEDTIME"), "TIME WITH TIME ZONE"),
    **{name: name for name in ("BOOLEAN", "DATE", "POINT", "UUID")},
    "LOCALDATETIME": "TIMESTAMP",
    "LOCALTIME": "TIME",
    "DURATION": "INTERVAL",
    "BYTEARRAY": "BLOB",
}
_Properties = dict[str, set[str]]


def catalog_of(
    nodes: Iterable[Sequence[Any]], types: Iterable[Sequence[Any]], ends: Iterable[Sequence[Any]]
) -> Catalog:
    """From the rows of NODES, TYPES and ENDS."""
    of_label: dict[str, _Properties] = defaultdict(dict)
    of_type: dict[str, _Properties] = defaultdict(dict)
    also: dict[str, set[str]] = defaultdict(set)
    pairs: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for labels, name, kinds in nodes:
        for label in labels:
            _add(of_label[label], name, kinds)
            also[label] |= set(labels) - {label}
    for written, name, kinds in types:
        _add(of_type[written.removeprefix(":`").removesuffix("`")], name, kinds)
    for name, starts, targets in ends:
        pairs[name].update(product(starts, targets))
    tables = [_table(name, own, also=sorted(also[name])) for name, own in sorted(of_label.items())]
    # With no ends it would pass for a label. Its nodes have none, so no grant or pattern could name them.
    tables += [_table(name, own, ends=sorted(pairs[name])) for name, own in sorted(of_type.items()) if pairs[name]]
    return Catalog(tables=tuple(_told_apart(tables)))


def _add(properties: _Properties, name: str | None, kinds: Sequence[str] | None) -> None:
    if name is not None:
        properties.setdefault(name, set()).update(map(_duckdb_name, kinds or ()))


def _duckdb_name(kind: str) -> str:
    kind = kind.upper().replace("NOT NULL", "").replace(" ", "")
    if kind in _DUCKDB_NAMES:
        return _DUCKDB_NAMES[kind]
    if listed := re.fullmatch(r"LIST<(.+)>|(.+)ARRAY", kind):
        return f"{_duckdb_name(listed[1] or listed[2])}[]"
    return "DOUBLE[]" if "VECTOR" in kind else MIXED


def _table(name: str, properties: Mapping[str, set[str]], **facts: Any) -> Table:
    columns = [Column(name=key, type=_common(kinds)) for key, kinds in sorted(properties.items())]
    notices = [
        f"{column.name} holds values of several types ({listing(sorted(kinds))}). "
        "A comparison with one of them leaves out the others."
        for column in columns
        if column.type == MIXED and len(kinds := properties[column.name]) > 1
    ]
    return Table(name=name, dialect="neo4j", columns=columns, notices=notices, **facts)


def _common(kinds: set[str]) -> str:
    if len(kinds) > 1:
        kinds = {kind.replace("BIGINT", "DOUBLE") for kind in kinds - {f"{MIXED}[]"}}  # an empty list has no type
    return next(iter(kinds)) if len(kinds) == 1 else MIXED


def _told_apart(tables: Sequence[Table]) -> Iterable[Table]:
    """Grants ignore case and Neo4j does not, so one on Person would also open PERSON."""
    uses = Counter(table.name.lower() for table in tables)
    for table in tables:
        if uses[table.name.lower()] > 1:
            problem = "Another label or type of relationship has the same name, apart from case. Rename one of them."
            table = table.model_copy(update={"problem": problem})
        yield table
