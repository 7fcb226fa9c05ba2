"""The clauses that change the graph, each for one row."""

from collections.abc import Iterable
from typing import Any

from groundplan.cypher import tree as t
from groundplan.sources.graph.draft import Edge, Node
from groundplan.sources.graph.script.expressions import evaluate
from groundplan.sources.graph.script.functions import properties_of
from groundplan.sources.graph.script.matching import Matcher
from groundplan.sources.graph.script.state import Row, Script


def create(script: Script, path: t.Path, row: Row, *, merging: bool = False) -> None:
    """Adds the new variables to the row."""
    script.move_to(path.start)
    nodes = [_node(script, node, row, merging, bool(path.relationships)) for node in path.nodes]
    for wanted, left, right in zip(path.relationships, nodes, nodes[1:], strict=False):
        if len(wanted.types) != 1 or wanted.hops or wanted.where or (wanted.direction == "-" and not merging):
            raise script.refusal("a new relationship needs one type and a direction, as in (a)-[:KNOWS]->(b).")
        if wanted.variable in row:
            raise _taken(script, wanted.variable)
        start, end = (right, left) if wanted.direction == "<-" else (left, right)
        edge = script.draft.join(wanted.types[0], start, end, _given(script, wanted, row, merging), script.place)
        if wanted.variable:
            row[wanted.variable] = edge
    if path.variable:
        row[path.variable] = path  # it may be returned, and nothing else takes it


def merge(script: Script, clause: t.Merge, matcher: Matcher, row: Row) -> list[Row]:
    found = [dict(each) for each in matcher.matches(row)]
    for each in found:
        assign(script, clause.on_match, each)
    if not found:
        create(script, clause.path, row, merging=True)
        assign(script, clause.on_create, row)
    return found or [row]


def assign(script: Script, assignments: Iterable[t.Assignment], row: Row) -> None:
    for each in assignments:
        if (element := _element(script, each.target, row)) is None:
            continue
        value = each.value and evaluate(script, each.value, row)
        if isinstance(each.target, t.HasLabels) and isinstance(element, Node):
            script.draft.relabel(element, [*element.labels, *_labels(script, each.target.labels)])
            continue
        if isinstance(each.target, t.Property) and not each.adds:
            given = {each.target.key: value}
        elif isinstance(each.target, t.Variable):
            given = {**dict.fromkeys(() if each.adds else element.properties), **properties_of(value)}
        else:
            raise script.refusal("SET takes n.key = value, n = map, n += map or n:Label.")
        for key, item in given.items():
            script.draft.assign(element, key, _storable(item))


def remove(script: Script, targets: Iterable[t.Expression], row: Row) -> None:
    for target in targets:
        element = _element(script, target, row)
        if isinstance(target, t.HasLabels) and isinstance(element, Node):
            gone = _labels(script, target.labels)
            script.draft.relabel(element, [label for label in element.labels if label not in gone])
        elif isinstance(target, t.Property) and element:
            script.draft.assign(element, target.key, None)
        elif element:
            raise script.refusal("REMOVE takes n.key or n:Label.")


def delete(script: Script, clause: t.Delete, rows: list[Row]) -> None:
    """For all rows at once, since a later one may hold a node's last relationship."""
    found = [evaluate(script, target, row) for row in rows for target in clause.targets]
    for element in sorted((each for each in found if each is not None), key=lambda each: isinstance(each, Node)):
        if not isinstance(element, Node | Edge):
            raise script.refusal("DELETE takes nodes and relationships.")
        if isinstance(element, Node) and element.edges and not clause.detach:
            raise script.refusal("a node that still has relationships cannot be deleted. Write DETACH DELETE.")
        script.draft.delete(element)


def _node(script: Script, wanted: t.Node, row: Row, merging: bool, is_joined: bool) -> Node:
    if wanted.variable in row:
        if wanted.labels or wanted.properties or not is_joined:
            raise _taken(script, wanted.variable)
        if not isinstance(known := row[wanted.variable], Node) or known not in script.draft.nodes:
            raise script.refusal(f"{wanted.variable} is not a node here, so no relationship can be made with it.")
        return known
    if wanted.where:
        raise script.refusal("a new node cannot have a WHERE.")
    node = script.draft.add_node(_labels(script, wanted.labels), _given(script, wanted, row, merging), script.place)
    if wanted.variable:
        row[wanted.variable] = node
    return node


def _taken(script: Script, variable: str | None) -> Exception:
    return script.refusal(
        f"{variable} is already defined. Use another name, or end the statement before with a semicolon."
    )


def _labels(script: Script, labels: tuple[tuple[str, ...], ...]) -> list[str]:
    if any(len(either) > 1 for either in labels):
        raise script.refusal("a node is given its labels as :A:B, not as :A|B.")
    return [either[0] for either in labels]


def _given(script: Script, wanted: t.Node | t.Relationship, row: Row, merging: bool) -> dict[str, Any]:
    given = evaluate(script, wanted.properties, row) if wanted.properties else {}
    for key in (key for key, value in given.items() if merging and value is None):
        raise script.refusal(f"MERGE cannot look for a {key} that is null. Set it after the MERGE.")
    return {key: _storable(value) for key, value in given.items()}


def _storable(value: Any) -> Any:
    if isinstance(value, Node | Edge | t.Path):
        raise TypeError("a property cannot hold a node, a relationship or a path")
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        _storable(item)
    return value


def _element(script: Script, target: t.Expression, row: Row) -> Node | Edge | None:
    element = evaluate(script, target.subject if isinstance(target, t.Property | t.HasLabels) else target, row)
    if element is None or (
        isinstance(element, Node | Edge) and (element in script.draft.nodes or element in script.draft.edges)
    ):
        return element
    raise script.refusal("only a node or a relationship that is in the graph can be changed.")
