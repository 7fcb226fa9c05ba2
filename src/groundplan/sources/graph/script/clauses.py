"""Runs a statement. Each clause takes all the rows of the one before it, and so sees all that that one wrote."""

from collections.abc import Iterator, Sequence
from typing import Any

from groundplan.cypher import tree as t
from groundplan.sources.graph.draft import hashable
from groundplan.sources.graph.script import writes
from groundplan.sources.graph.script.expressions import evaluate, holds
from groundplan.sources.graph.script.matching import Matcher
from groundplan.sources.graph.script.state import Row, Script

_WRITES = (t.Create, t.Merge, t.Set, t.Remove, t.Delete)


def run_query(script: Script, query: t.Query) -> None:
    for single in query.parts:
        clauses = single.clauses
        last = max((at for at, clause in enumerate(clauses) if isinstance(clause, _WRITES)), default=-1)
        if not isinstance(clauses[-1], _WRITES) and getattr(clauses[-1], "keyword", None) != "RETURN":
            script.move_to(clauses[-1].start)
            raise script.refusal("the statement ends before it writes or returns. Is a semicolon too early?")
        rows: list[Row] = [{}]
        for at, clause in enumerate(clauses[: last + 1]):  # what is only returned has no reader
            script.move_to(clause.start)
            if isinstance(clause, t.Match | t.Unwind) and at and isinstance(clauses[at - 1], _WRITES):
                raise script.refusal("a semicolon, or WITH, is missing before this line.")
            rows = _run(script, clause, rows, clauses[at + 1 : last + 1] if isinstance(clause, t.Match) else ())


def _run(script: Script, clause: t.Clause, rows: list[Row], later: Sequence[t.Clause]) -> list[Row]:
    each = script.bounded(iter(rows))
    match clause:
        case t.Match():
            return list(script.bounded(_match(script, clause, rows, later)))
        case t.Unwind(source, name):
            return list(script.bounded({**row, name: item} for row in rows for item in _items(script, source, row)))
        case t.Projection():
            return _project(script, clause, rows)
        case t.Merge(path):
            matcher = Matcher(script, [path])
            return list(script.bounded(found for row in rows for found in writes.merge(script, clause, matcher, row)))
        case t.Create(paths):
            for row in each:
                for path in paths:
                    writes.create(script, path, row)
        case t.Set(assignments):
            for row in each:
                writes.assign(script, assignments, row)
        case t.Remove(targets):
            for row in each:
                writes.remove(script, targets, row)
        case t.Delete():
            writes.delete(script, clause, rows)
    return rows


def _items(script: Script, source: t.Expression, row: Row) -> list[Any]:
    items = evaluate(script, source, row)
    return items if isinstance(items, list) else [] if items is None else [items]


def _match(script: Script, clause: t.Match, rows: list[Row], later: Sequence[t.Clause]) -> Iterator[Row]:
    """Neo4j passes in silence over a node that is not found, and the relationship is never made."""
    matcher, missed = Matcher(script, clause.paths, clause.where), 0
    for row in rows:
        found = None
        for found in matcher.matches(row):
            yield dict(found)
        if found is None and clause.optional:
            yield {**{part.variable: None for part in _parts(clause) if part.variable}, **row}
        missed += found is None and not clause.optional
    adds = [each for each in later if isinstance(each, t.Create | t.Merge | t.Set)]
    if missed and adds and (missed == len(rows) or matcher.looks_up(rows[0])):
        names = [name for each in adds for name in _names(each)] or list(_names(clause))
        some = "" if missed == len(rows) else " for some rows"
        script.draft.note(
            names or [""], f"MATCH found nothing{some} ({{}}), so what follows it was not written.", script.place
        )


def _parts(clause: t.Clause) -> Iterator[t.Node | t.Relationship]:
    return (part for part in clause.walk() if isinstance(part, t.Node | t.Relationship))


def _names(clause: t.Clause) -> Iterator[str]:
    for part in _parts(clause):
        yield from (label for either in part.labels for label in either) if isinstance(part, t.Node) else part.types


def _project(script: Script, clause: t.Projection, rows: list[Row]) -> list[Row]:
    items: dict[str, t.Expression] = {}
    for item in clause.items:
        if not (name := item.alias or (item.value.name if isinstance(item.value, t.Variable) else None)):
            raise script.refusal("each value in WITH needs a name, as in WITH n.age AS age.")
        items[name] = item.value
    totals = {name: each for name, each in items.items() if isinstance(each, t.Call) and each.name in _AGGREGATES}
    groups: dict[object, tuple[Row, list[Row]]] = {}
    for at, row in enumerate(script.bounded(iter(rows))):
        new = {name: evaluate(script, value, row) for name, value in items.items() if name not in totals}
        new = {**row, **new} if clause.star else new
        groups.setdefault(hashable(new) if totals or clause.distinct else at, (new, []))[1].append(row)
    if totals and len(totals) == len(items) and not rows and not clause.star:
        groups[()] = {}, []
    made = [
        (
            new | {name: _aggregate(script, call, members) for name, call in totals.items()},
            members[0] if members else {},
        )
        for new, members in groups.values()
    ]
    for sort in reversed(clause.order):
        keys = [evaluate(script, sort.value, old | new) for new, old in made]
        order = sorted(range(len(made)), key=lambda at: (keys[at] is None, keys[at]), reverse=sort.descending)
        made = [made[at] for at in order]
    skip, limit = (evaluate(script, each, {}) if each else None for each in (clause.skip, clause.limit))
    if any(each is not None and each < 0 for each in (skip, limit)):
        raise script.refusal("SKIP and LIMIT cannot be negative.")
    return [new for new, old in made[skip:][:limit] if holds(script, clause.where, old | new)]


def _aggregate(script: Script, call: t.Call, rows: list[Row]) -> Any:
    if call.star:
        return len(rows)
    (argument,) = call.arguments
    values = [value for row in rows if (value := evaluate(script, argument, row)) is not None]
    return _AGGREGATES[call.name](list({hashable(each): each for each in values}.values()) if call.distinct else values)


_AGGREGATES: dict[str, Any] = {
    "count": len,
    "collect": list,
    "sum": sum,
    "avg": lambda values: sum(values) / len(values) if values else None,
    "min": lambda values: min(values, default=None),
    "max": lambda values: max(values, default=None),
}
