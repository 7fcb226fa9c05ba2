"""Holds a pattern against the catalog: which labels and types each of its parts can have."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from groundplan.core.catalog import Table
from groundplan.core.errors import Denied, QueryError, SourceError
from groundplan.core.words import did_you_mean, listing
from groundplan.cypher import tree as t
from groundplan.cypher.outlook import Outlook

Names = frozenset[str]
Hop = tuple[str, t.Relationship, str]
"""A relationship between the nodes that have these keys."""


def with_labels(outlook: Outlook, known: Names | None, groups: Sequence[Sequence[str]]) -> Names:
    """Of the labels that a node is `known` to have one of, those that go with the ones that a pattern states."""
    for group in groups:
        named = _kept_under(outlook, [checked(outlook, name, "label").name for name in group])
        narrowed = named if known is None else known & _with_others(outlook, named)
        if known and not narrowed:
            both = f"{listing(sorted(known), most=5, last='or')} and {listing(group, last='or')}"
            raise QueryError(f"No node is both {both}. For either of two labels, write :A|B.")
        known = narrowed
    return readable(outlook, _kept_under(outlook, outlook.labels), "label") if known is None else known


def with_types(outlook: Outlook, names: Sequence[str]) -> Names:
    kind = "type of relationship"
    return frozenset(checked(outlook, name, kind).name for name in names) or readable(outlook, outlook.types, kind)


def checked(outlook: Outlook, name: str, kind: str) -> Table:
    """One that is not granted is reported as one that does not exist."""
    tables, others = (outlook.labels, outlook.types) if kind == "label" else (outlook.types, outlook.labels)
    if (table := tables.get(name)) is None:
        raise QueryError(f"There is no {kind} {name}.{_hint(name, tables, others)}")
    if name in outlook.refusals:
        raise Denied(outlook.refusals[name])
    if table.problem:
        raise SourceError(table.problem)
    return table


def readable(outlook: Outlook, names: Collection[str], kind: str) -> Names:
    if not names:
        raise QueryError(f"The graph has no {kind}.")
    return frozenset(names)


def narrow(outlook: Outlook, nodes: dict[str, Names], hops: Sequence[Hop], types: list[Names]) -> None:
    """Leaves each node and relationship only what its neighbours allow, and raises if that is nothing."""
    before = None
    while before != (now := (dict(nodes), list(types))):
        before = now
        for at, (left, relationship, right) in enumerate(hops):
            lefts, rights = (_with_others(outlook, nodes[key]) for key in (left, right))
            steps = steps_of(outlook, types[at], relationship.direction)
            if relationship.hops is None:
                fitting = {step for step in steps if step[0] in lefts and step[2] in rights}
                types[at] = frozenset(name for _, name, _ in fitting) or types[at]
                pairs = {(start, end) for start, _, end in fitting}
            else:
                pairs = {(start, end) for start in lefts for end in _reached(start, steps, relationship) & rights}
            if not pairs:
                raise _no_such_path(outlook, nodes[left], relationship, types[at], nodes[right])
            for key, side in ((left, 0), (right, 1)):
                nodes[key] &= _with_others(outlook, {pair[side] for pair in pairs})
            if not (nodes[left] and nodes[right]):
                raise _no_such_path(outlook, lefts, relationship, types[at], rights)


def steps_of(outlook: Outlook, types: Iterable[str], direction: str) -> set[tuple[str, str, str]]:
    """Each way from a label by a type to a label, from the left of a pattern to its right."""
    forward = {(start, name, end) for name in types for start, end in outlook.types[name].ends}
    backward = {(end, name, start) for start, name, end in forward}
    return {"->": forward, "<-": backward, "-": forward | backward}[direction]


def _reached(start: str, steps: set[tuple[str, str, str]], relationship: t.Relationship) -> set[str]:
    reached, last = set[str](), {start}
    while last:
        last = {end for each, _, end in steps if each in last} - reached
        reached |= last
    return reached | {start} if relationship.hops and relationship.hops[0] == 0 else reached


def _kept_under(outlook: Outlook, labels: Iterable[str]) -> Names:
    return frozenset(home for label in labels for home in outlook.homes(label) if home in outlook.labels)


def _with_others(outlook: Outlook, labels: Iterable[str]) -> Names:
    if outlook.dialect == "ladybug":  # where they are homes, of which a node has one
        return frozenset(labels)
    return frozenset(each for label in labels for each in (label, *outlook.labels[label].also))


def _no_such_path(outlook: Outlook, left: Names, stated: t.Relationship, types: Names, right: Names) -> QueryError:
    def spelt(names: Names, every: Collection[str]) -> str:
        return "" if len(names) == len(every) > 1 else f":{'|'.join(sorted(names)[:5])}"

    arrow = f"{'<' * (stated.direction == '<-')}-[{spelt(types, outlook.types)}{'*' * bool(stated.hops)}]-"
    arrow += ">" * (stated.direction == "->")
    steps = sorted(steps_of(outlook, types, "->"), key=lambda step: ((left | right).isdisjoint(step), step))
    real = listing([f"(:{start})-[:{name}]->(:{end})" for start, name, end in steps], most=5)
    labels = _kept_under(outlook, outlook.labels)
    wanted = f"({spelt(left, labels)}){arrow}({spelt(right, labels)})"
    return QueryError(f"The graph has no {wanted}. It has {real}.")


def _hint(name: str, tables: Mapping[str, Table], others: Mapping[str, Table]) -> str:
    if name in others:
        return f" Write it as {f'-[:{name}]->' if others[name].ends else f'(:{name})'}."
    return did_you_mean(name, tables)
