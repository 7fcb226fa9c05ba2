"""From a graph with no schema to a table for each label and each type. Whatever that changes gets a notice."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from groundplan.core.catalog import Catalog, Column, Table
from groundplan.core.errors import SourceError
from groundplan.core.further_labels import FLAG
from groundplan.core.result import distinct_names
from groundplan.core.watch import Watch
from groundplan.core.words import listing, name_parts
from groundplan.sources.graph.draft import Draft, Edge, Node, hashable, where
from groundplan.sources.graph.labels import Labels, homes
from groundplan.sources.graph.ladybug_values import RESERVED
from groundplan.sources.graph.properties import typed

MAX_TABLES = 500
MAX_PROPERTIES = 1000
_WHY_RENAMED = "since the engine cannot hold that name, or tell it from another."
Rows = list[tuple[Any, ...]]


class _Property(NamedTuple):
    column: Column
    values: list[Any]
    notices: list[str]


_Properties = dict[str, _Property]
"""By the key that each has in the files."""


@dataclass
class Layout:
    catalog: Catalog = field(default_factory=Catalog)
    stored: list[Table] = field(default_factory=list)
    """As the engine has them: the labels that are homes, with a column for each further label, and the types."""
    nodes: dict[str, Rows] = field(default_factory=dict)
    """By home: each node's number, then its properties."""
    edges: dict[tuple[str, str, str], Rows] = field(default_factory=dict)
    """By type and the labels at its ends: the numbers of two nodes, then the properties."""


def lay_out(draft: Draft, watch: Watch) -> Layout:
    _check_keys(draft)
    groups, notices = list(homes(dict.fromkeys(node.labels for node in draft.nodes))), draft.all_notices()
    home = {labels: label for group in groups for labels, label in group.items()}
    labels: dict[str, list[Node]] = defaultdict(list)
    types: dict[str, list[Edge]] = defaultdict(list)
    for node in draft.nodes:
        for label in node.labels or [home[()]]:
            labels[label].append(node)
    for edge in draft.edges:
        types[edge.type].append(edge)
    if len(given := [*labels, *types]) > MAX_TABLES:
        raise SourceError(f"The graph has {len(given):,} labels and types. At most {MAX_TABLES} are loaded.")
    names = distinct_names(_usable(name).replace(".", "_") for name in given)  # a dot would name a database
    label_names, type_names = (
        dict(zip(labels, names, strict=False)),
        dict(zip(types, names[len(labels) :], strict=True)),
    )
    layout, tables, numbers, properties = Layout(), [], dict[Node, int](), dict[str, _Properties]()

    for group in groups:
        watch.check()
        own = dict.fromkeys(group.values())
        nodes = list(dict.fromkeys(node for label in own for node in labels[label]))
        properties |= dict.fromkeys(own, found := _properties(label_names[next(iter(own))], nodes))
        for label in own:
            places = [at for at, node in enumerate(nodes) if group[node.labels] == label]
            kept, flags = [nodes[at] for at in places], _others(label, group)
            held = _held(labels[label], found)
            columns = [each.column for each in held.values()]
            columns += [Column(name=FLAG + label_names[flag], type="BOOLEAN") for flag in flags]
            cells = [[each.values[at] for at in places] for each in held.values()]
            cells += [[flag in node.labels for node in kept] for flag in flags]
            layout.stored.append(Table(name=label_names[label], columns=tuple(columns)))
            layout.nodes[label_names[label]] = list(zip(range(len(kept)), *cells, strict=True))
            numbers |= {node: number for number, node in enumerate(kept)}
    for label, nodes in labels.items():
        watch.check()
        where_kept = {node.labels: home[node.labels] for node in nodes}
        own, others = dict.fromkeys(where_kept.values()), _others(label, dict.fromkeys(where_kept, label))
        parts = (_held([node for node in nodes if home[node.labels] == each], properties[each]) for each in own)
        table = _table(label_names[label], [each for part in parts for each in part.values()])
        said = [*notices.get(label, ()), *table.notices]
        if label == home.get(()):
            said.append(f"Nodes with no label ({where([node.place for node in nodes])}) have the label {table.name}.")
        changes = {
            "notices": tuple(dict.fromkeys(said)),
            "key": _key(draft, table, [label, *others], nodes),
            "also": tuple(label_names[each] for each in others),
            "reads": tuple(label_names[each] for each in own if [*own] != [label]),
        }
        tables.append(table.model_copy(update=changes))
    for kind, edges in types.items():
        watch.check()
        found = _properties(type_names[kind], edges)
        table, ends = _table(type_names[kind], [*found.values()]), {}
        for edge, *row in zip(edges, *(each.values for each in found.values()), strict=True):
            pair = label_names[home[edge.start.labels]], label_names[home[edge.end.labels]]
            layout.edges.setdefault((table.name, *pair), []).append((numbers[edge.start], numbers[edge.end], *row))
            ends[pair] = True
        tables.append(table.model_copy(update={"notices": (*notices.get(kind, ()), *table.notices), "ends": (*ends,)}))
        layout.stored.append(tables[-1])

    general = dict.fromkeys(each for name, said in notices.items() if name not in given for each in said)
    layout.catalog = Catalog(tables=tuple(_with_near_names(tables, given)), notices=tuple(general))
    return layout


def _others(label: str, group: dict[Labels, str]) -> list[str]:
    """The further labels of the nodes whose home it is."""
    return [*dict.fromkeys(each for labels in group if group[labels] == label for each in labels if each != label)]


def _properties(name: str, elements: Sequence[Node | Edge]) -> _Properties:
    keys = list(dict.fromkeys(key for element in elements for key in element.properties))
    if len(keys) > MAX_PROPERTIES:
        raise SourceError(f"{name} has more than {MAX_PROPERTIES:,} properties, which is the most that is loaded.")
    names, found = distinct_names([*RESERVED, *map(_usable, keys)])[len(RESERVED) :], {}
    for key, own in zip(keys, names, strict=True):
        kind, values, change = typed([element.properties.get(key) for element in elements])
        notices = [f"The property {own} {change}."] * bool(change)
        notices += [f"The property {key} is called {own}, {_WHY_RENAMED}"] * (own != key)
        found[key] = _Property(Column(name=own, type=kind), values, notices)
    return found


def _held(nodes: Sequence[Node], properties: _Properties) -> _Properties:
    """Those that any of the nodes has."""
    keys = {key for node in nodes for key in node.properties}
    return {key: each for key, each in properties.items() if key in keys}


def _table(name: str, properties: Sequence[_Property]) -> Table:
    columns = {each.column.name: each.column for each in properties}
    notices = tuple(notice for each in properties for notice in each.notices)
    return Table(name=name, columns=tuple(columns.values()), notices=notices)


def _usable(name: str) -> str:
    return re.sub(rf"[\\`\0]|^\*?$|^(?={FLAG})", "_", name, flags=re.IGNORECASE)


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
