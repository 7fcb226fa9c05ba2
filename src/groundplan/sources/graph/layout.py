"""From a graph with no schema to a table for each label and each type. Whatever that changes gets a notice."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from groundplan.core.catalog import Catalog, Column, Table
from groundplan.core.errors import SourceError
from groundplan.core.result import distinct_names
from groundplan.core.watch import Watch
from groundplan.core.words import listing, name_parts
from groundplan.sources.graph.draft import Draft, Edge, Node, hashable, where
from groundplan.sources.graph.labels import homes
from groundplan.sources.graph.ladybug_values import RESERVED, quoted
from groundplan.sources.graph.properties import typed

MAX_TABLES = 500
MAX_PROPERTIES = 1000
_WHY_RENAMED = "since the engine cannot hold that name, or tell it from another."
Rows = list[tuple[Any, ...]]


@dataclass
class Layout:
    catalog: Catalog = field(default_factory=Catalog)
    nodes: dict[str, Rows] = field(default_factory=dict)
    """By label: each node's number, then its properties."""
    edges: dict[tuple[str, str, str], Rows] = field(default_factory=dict)
    """By type and the labels at its ends: the numbers of two nodes, then the properties."""


def lay_out(draft: Draft, watch: Watch) -> Layout:
    _check_keys(draft)
    home, notices = homes(dict.fromkeys(node.labels for node in draft.nodes)), draft.all_notices()
    labels: dict[str, list[Node]] = defaultdict(list)
    types: dict[str, list[Edge]] = defaultdict(list)
    for node in draft.nodes:
        labels[home[node.labels]].append(node)
    for edge in draft.edges:
        types[edge.type].append(edge)
    if len(given := [*labels, *types]) > MAX_TABLES:
        raise SourceError(f"The graph has {len(given):,} labels and types. At most {MAX_TABLES} are loaded.")
    names = distinct_names(_usable(name).replace(".", "_") for name in given)  # a dot would name a database
    label_names, type_names = (
        dict(zip(labels, names, strict=False)),
        dict(zip(types, names[len(labels) :], strict=True)),
    )
    layout, tables = Layout(), []
    numbers = {node: number for nodes in labels.values() for number, node in enumerate(nodes)}

    for label, nodes in labels.items():
        watch.check()
        others = list(dict.fromkeys(other for node in nodes for other in node.labels if other != label))
        table, cells = _table(label_names[label], nodes, others)
        layout.nodes[table.name] = list(zip(range(len(nodes)), *cells, strict=True))
        said = [*(each for name in (label, *others) for each in notices.get(name, ())), *table.notices]
        if label == home[()]:
            said.append(f"Nodes with no label ({where([node.place for node in nodes])}) have the label {table.name}.")
        key = _key(draft, table, [label, *others], nodes)
        tables.append(table.model_copy(update={"notices": tuple(dict.fromkeys(said)), "key": key}))
    for kind, edges in types.items():
        watch.check()
        table, cells = _table(type_names[kind], edges)
        ends = {}
        for edge, *row in zip(edges, *cells, strict=True):
            pair = label_names[home[edge.start.labels]], label_names[home[edge.end.labels]]
            layout.edges.setdefault((table.name, *pair), []).append((numbers[edge.start], numbers[edge.end], *row))
            ends[pair] = True
        tables.append(table.model_copy(update={"notices": (*notices.get(kind, ()), *table.notices), "ends": (*ends,)}))

    known = {*given, *(label for each in home for label in each)}
    general = dict.fromkeys(each for name, said in notices.items() if name not in known for each in said)
    layout.catalog = Catalog(tables=tuple(_with_near_names(tables, given)), notices=tuple(general))
    return layout


def _table(name: str, elements: Sequence[Node | Edge], flags: Sequence[str] = ()) -> tuple[Table, list[list[Any]]]:
    """With its values by column. `flags` are further labels, each of which becomes a property."""
    keys = list(dict.fromkeys(key for element in elements for key in element.properties))
    if len(keys) + len(flags) > MAX_PROPERTIES:
        raise SourceError(f"{name} has more than {MAX_PROPERTIES:,} properties, which is the most that is loaded.")
    names = distinct_names([*RESERVED, *map(_usable, [*keys, *flags])])[len(RESERVED) :]
    found = [typed([element.properties.get(key) for element in elements]) for key in keys]
    found += [typed([isinstance(node, Node) and flag in node.labels for node in elements]) for flag in flags]
    notices = [f"The property {own} {each.change}." for own, each in zip(names, found, strict=True) if each.change]
    for key, own in zip(keys, names, strict=False):
        if own != key:
            notices.append(f"The property {key} is called {own}, {_WHY_RENAMED}")
    if flags:
        label, flag = (each if each.isidentifier() else quoted(each) for each in (name, names[len(keys)]))
        notices.append(
            f"A node has one label here, so {listing(flags, 8)} became {'properties' if flags[1:] else 'a property'} "
            f"of {name}: match (n:{label} {{{flag}: true}})."
        )
    columns = tuple(Column(name=own, type=each.type) for own, each in zip(names, found, strict=True))
    return Table(name=name, columns=columns, notices=tuple(notices)), [each.values for each in found]


def _usable(name: str) -> str:
    return re.sub(r"[\\`\0]|^\*?$", "_", name)


def _with_near_names(tables: list[Table], given: list[str]) -> Iterator[Table]:
    """A query for the old name reaches the table that kept it, so that one has the notice too."""
    renamed = [(old, table) for old, table in zip(given, tables, strict=True) if old != table.name]
    alike = defaultdict(list)
    for table in tables:
        alike[_gist(table)].append(table.name)
    for table in tables:
        said = [
            f"The {'type' if new.ends else 'label'} {old} is called {new.name}, {_WHY_RENAMED}"
            for old, new in renamed
            if table is new or table.name.lower() == old.lower()
        ]
        twins = [name for name in alike[_gist(table)] if name != table.name]
        if twins and not said:
            said.append(f"It is spelt nearly as {listing(twins, 3)} is, and a query for one does not find the other.")
        yield table.model_copy(update={"notices": (*table.notices, *said)})


def _gist(table: Table) -> tuple[bool, str]:
    return bool(table.ends), "".join(name_parts(unicodedata.normalize("NFKC", table.name))) or table.name


def _check_keys(draft: Draft) -> None:
    for (label, keys), place in draft.keys.items():
        seen: dict[object, Node] = {}
        for node in draft.candidates([label], {}):
            values = [node.properties.get(key) for key in keys]
            if None not in values and (first := seen.setdefault(hashable(values), node)) is not node:
                raise SourceError(
                    f"Two {label} nodes have the same {listing(keys)} ({where([first.place, node.place])}), "
                    f"which {place} forbids. Remove one, or make them with MERGE."
                )


def _key(draft: Draft, table: Table, labels: list[str], nodes: list[Node]) -> tuple[str, ...]:
    """The first that is declared, and that tells all the nodes apart."""
    for label, keys in [*draft.keys, *((label, (key,)) for label, key in draft.ids)]:
        is_here = label in labels and set(keys) <= set(table.column_names)
        values = ([node.properties.get(key) for key in keys] for node in nodes)
        if is_here and len({hashable(each) for each in values if None not in each}) == len(nodes):
            return keys
    return ()
