"""Finds a pattern in the graph so far. Nodes are looked up by their properties, so a long script takes linear time."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from groundplan.cypher import tree as t
from groundplan.sources.graph.draft import Edge, Node
from groundplan.sources.graph.script.expressions import equal, evaluate, has_labels, holds
from groundplan.sources.graph.script.state import Row, Script

_Found = tuple[Row, tuple[Edge, ...]]
"""With the edges that it has used: a match takes none twice."""


@dataclass(frozen=True)
class _Equality:
    """`variable.key = value` in WHERE, which narrows a search as a property in the pattern does."""

    variable: str
    key: str
    value: t.Expression
    needs: frozenset[str]


class Matcher:
    def __init__(self, script: Script, paths: Sequence[t.Path], where: t.Expression | None = None) -> None:
        self._script, self._paths, self._where = script, paths, where
        self._equalities = list(_equalities(where))
        if any(path.shortest or any(each.hops for each in path.relationships) for path in paths):
            raise script.refusal("a path of varying length is not matched in a script. Write out each step.")

    def matches(self, row: Row) -> Iterator[Row]:
        return (found for found in self._from(0, row, ()) if holds(self._script, self._where, found))

    def looks_up(self, row: Row) -> bool:
        """Whether it asks for particular nodes, which its writer then expects to be there."""
        nodes = (node for path in self._paths for node in path.nodes if node.variable not in row)
        return any(
            node.properties or any(node.variable == each.variable for each in self._equalities) for node in nodes
        )

    def _from(self, at: int, row: Row, used: tuple[Edge, ...]) -> Iterator[Row]:
        if at == len(self._paths):
            yield row
            return
        path = self._paths[at]
        firsts = self._candidates(path.nodes[0], row)
        steps = [(each, node, each.direction) for each, node in zip(path.relationships, path.nodes[1:], strict=True)]
        start = path.nodes[0]
        if steps and _is_free(path, row) and _is_easier(lasts := self._candidates(path.nodes[-1], row), firsts):
            back = {"->": "<-", "<-": "->", "-": "-"}
            pairs = zip(path.relationships, path.nodes, strict=False)
            firsts, start, steps = lasts, path.nodes[-1], [(r, n, back[r.direction]) for r, n in pairs][::-1]
        for node in firsts:
            self._script.watch.check()
            if (bound := self._bind(start, node, row)) is not None:
                for found, edges in self._along(steps, node, bound, used):
                    yield from self._from(at + 1, found, edges)

    def _along(
        self, steps: list[tuple[t.Relationship, t.Node, str]], node: Node, row: Row, used: tuple[Edge, ...]
    ) -> Iterator[_Found]:
        if not steps:
            yield row, used
            return
        wanted, target, direction = steps[0]
        for edge in node.edges:
            if edge in used or (direction != "-" and node is not (edge.start if direction == "->" else edge.end)):
                continue
            other, bound = edge.end if edge.start is node else edge.start, self._bind(wanted, edge, row)
            if bound is not None and (bound := self._bind(target, other, bound)) is not None:
                yield from self._along(steps[1:], other, bound, (*used, edge))

    def _candidates(self, wanted: t.Node, row: Row) -> Collection[Node]:
        if wanted.variable in row:
            return [node] if isinstance(node := row[wanted.variable], Node) else []
        properties = self._properties(wanted, row)
        for each in self._equalities:
            if each.variable == wanted.variable and each.needs <= row.keys():
                properties[each.key] = evaluate(self._script, each.value, row)
        return self._script.draft.candidates((either[0] for either in wanted.labels if len(either) == 1), properties)

    def _bind(self, wanted: t.Node | t.Relationship, element: Node | Edge, row: Row) -> Row | None:
        """The row with the element in it, if that fits."""
        labels = wanted.labels if isinstance(wanted, t.Node) else (wanted.types,) * bool(wanted.types)
        if row.get(wanted.variable or "", element) is not element or not has_labels(element, labels):
            return None
        if not all(equal(element.properties.get(key), value) for key, value in self._properties(wanted, row).items()):
            return None
        row = {**row, wanted.variable: element} if wanted.variable else row
        return row if holds(self._script, wanted.where, row) else None

    def _properties(self, wanted: t.Node | t.Relationship, row: Row) -> dict[str, Any]:
        return evaluate(self._script, wanted.properties, row) if wanted.properties else {}


def _is_free(path: t.Path, row: Row) -> bool:
    """Whether it can be followed from either end: no part of it asks about another."""
    parts: list[t.Node | t.Relationship] = [*path.nodes, *path.relationships]
    asked = (each.properties.find_all(t.Variable) for each in parts if each.properties)
    return not any(each.where for each in parts) and all(name.name in row for names in asked for name in names)


def _is_easier(lasts: Collection[Node], firsts: Collection[Node]) -> bool:
    """Whether to start from the last nodes. Between two that are known, a hub has many more edges to try."""
    if len(lasts) == len(firsts) == 1:
        return len(next(iter(lasts)).edges) < len(next(iter(firsts)).edges)
    return len(lasts) < len(firsts)


def _equalities(where: t.Expression | None) -> Iterator[_Equality]:
    match where:
        case t.Logical("AND", operands):
            for operand in operands:
                yield from _equalities(operand)
        case t.Binary("=", left, right):
            for own, value in ((left, right), (right, left)):
                if isinstance(own, t.Property) and isinstance(own.subject, t.Variable):
                    needs = frozenset(variable.name for variable in value.find_all(t.Variable))
                    yield _Equality(own.subject.name, own.key, value, needs)
