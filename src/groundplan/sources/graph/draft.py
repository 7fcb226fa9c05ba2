"""A graph as Neo4j would hold it, with no schema: what the readers fill before it is laid out in tables."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from groundplan.core.errors import SourceError
from groundplan.core.words import listing

MAX_ELEMENTS = 3_000_000


class Place(NamedTuple):
    file: str
    number: int
    unit: str = "line"

    def __str__(self) -> str:
        return f"{self.unit} {self.number} of {self.file}"


@dataclass(slots=True, eq=False)
class Node:
    labels: tuple[str, ...]
    properties: dict[str, Any]
    place: Place
    edges: dict["Edge", None] = field(default_factory=dict)
    """Those that `Draft.join` made."""


@dataclass(slots=True, eq=False)
class Edge:
    type: str
    start: Node
    end: Node
    properties: dict[str, Any]
    place: Place


class Draft:
    """Its dictionaries with no values are sets that keep their order, so that a copy is the same each time."""

    def __init__(self) -> None:
        self.nodes: dict[Node, None] = {}
        self.edges: dict[Edge, None] = {}
        self.keys: dict[tuple[str, tuple[str, ...]], Place] = {}
        """A label with properties that are declared unique, and where they are."""
        self.ids: list[tuple[str, str]] = []
        """A label with the property that a file gave its ids in, which several files may repeat."""
        self.notices: dict[str, list[str]] = defaultdict(list)
        """By label or type. Those under any other name are about the whole graph."""
        self._repeated: dict[tuple[str, str], Counter[Place]] = defaultdict(Counter)
        self._labelled: dict[str, dict[Node, None]] = defaultdict(dict)
        self._indexes: dict[str, dict[Hashable, dict[Node, None]]] = {}

    def add_node(self, labels: Iterable[str], properties: Mapping[str, Any], place: Place) -> Node:
        self._check_room()
        node = Node((), {}, place)
        self.nodes[node] = None
        self.relabel(node, labels)
        for key, value in properties.items():
            self.assign(node, key, value)
        return node

    def add_edge(self, kind: str, start: Node, end: Node, properties: Mapping[str, Any], place: Place) -> Edge:
        self._check_room()
        edge = Edge(kind, start, end, {key: value for key, value in properties.items() if value is not None}, place)
        self.edges[edge] = None
        return edge

    def join(self, kind: str, start: Node, end: Node, properties: Mapping[str, Any], place: Place) -> Edge:
        """Add an edge that can be found from its nodes."""
        edge = self.add_edge(kind, start, end, properties, place)
        start.edges[edge] = end.edges[edge] = None
        return edge

    def relabel(self, node: Node, labels: Iterable[str]) -> None:
        old, node.labels = node.labels, tuple(dict.fromkeys(labels))
        for label in set(old).difference(node.labels):
            del self._labelled[label][node]
        for label in node.labels:
            self._labelled[label][node] = None

    def assign(self, element: Node | Edge, key: str, value: Any) -> None:
        """To assign NULL is to remove."""
        if isinstance(element, Node) and (index := self._indexes.get(key)) is not None:
            index[hashable(element.properties.get(key))].pop(element, None)
            if value is not None:
                index[hashable(value)][element] = None
        if value is None:
            element.properties.pop(key, None)
        else:
            element.properties[key] = value

    def delete(self, element: Node | Edge) -> None:
        """A node goes with its edges."""
        if isinstance(element, Edge):
            for edges in (self.edges, element.start.edges, element.end.edges):
                edges.pop(element, None)
            return
        for edge in list(element.edges):
            self.delete(edge)
        for key in list(element.properties):
            self.assign(element, key, None)
        self.relabel(element, ())
        self.nodes.pop(element, None)

    def candidates(self, labels: Iterable[str], properties: Mapping[str, Any]) -> Collection[Node]:
        """A few nodes, among which are all that have these."""
        found = [self._index(key).get(hashable(value), {}) for key, value in properties.items()]
        return min([*found, *(self._labelled[label] for label in labels), self.nodes], key=len)

    def note(self, names: Iterable[str], message: str, place: Place) -> None:
        """One notice for all the places where the same thing happened. They take the place of `{}`."""
        for name in names:
            self._repeated[name, message][place] += 1

    def all_notices(self) -> dict[str, list[str]]:
        notices = defaultdict(list, {name: list(said) for name, said in self.notices.items()})
        for (name, message), places in self._repeated.items():
            notices[name].append(message.replace("{}", where(list(places))))
        return notices

    def _index(self, key: str) -> dict[Hashable, dict[Node, None]]:
        if key not in self._indexes:
            index = self._indexes[key] = defaultdict(dict)
            for node in (node for node in self.nodes if key in node.properties):
                index[hashable(node.properties[key])][node] = None
        return self._indexes[key]

    def _check_room(self) -> None:
        if len(self.nodes) + len(self.edges) >= MAX_ELEMENTS:
            raise too_large()


def too_large() -> SourceError:
    return SourceError(
        f"The graph has more than {MAX_ELEMENTS:,} nodes and relationships, which is the most that is loaded. "
        "Import it into Neo4j or ladybug, and name that database."
    )


def hashable(value: Any) -> Hashable:
    """The same for values that Cypher holds equal: 1 and 1.0, but not true."""
    match value:
        case bool():
            return bool, value
        case list():
            return list, *map(hashable, value)
        case dict():
            return frozenset((key, hashable(item)) for key, item in value.items())
    same: Hashable = value
    return same


def where(places: list[Place]) -> str:
    """`lines 3, 8 and 2 more of a.cypher`."""
    files: dict[tuple[str, str], list[int]] = defaultdict(list)
    for place in dict.fromkeys(places):
        files[place.file, place.unit].append(place.number)
    each = [f"{unit}{'s' * (len(at) > 1)} {listing(at, 3)} of {file}" for (file, unit), at in files.items()]
    return listing(each, 3)
