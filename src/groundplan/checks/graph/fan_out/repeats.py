"""Measures how often an aggregate takes the rows that its value is made from."""

from dataclasses import dataclass, replace
from typing import Any

from groundplan.checks.graph.lineage import Alias, aggregates, collapses, group_keys
from groundplan.checks.graph.study import Study
from groundplan.cypher import tree as t


@dataclass(frozen=True)
class Repeats:
    """Over the groups in which repeats change the aggregate."""

    groups: int
    rows: int
    copies: int
    total: float
    once: float


def measure(study: Study, projection: t.Projection, call: t.Call, value: t.Expression) -> Repeats | None:
    added: dict[int, list[t.Item]] = {}
    if not (identity := _identified(study, projection, value, added)):
        return None
    earlier, later = study.lineage.around(projection)
    before = [
        replace(each, items=(*each.items, *added.get(id(each), ()))) if isinstance(each, t.Projection) else each
        for each in earlier
    ]
    keys = {key: f"key{at}" for at, key in enumerate(group_keys(projection))}
    amount = t.Case(None, (t.When(t.Unary("IS NOT NULL", value), t.Literal(1)),)) if call.name == "count" else value
    cells = [*keys.items(), *((each, f"id{at}") for at, each in enumerate(identity)), (amount, "amount")]
    once = t.Projection("WITH", (*(t.Item(*cell) for cell in cells), t.Item(t.Call("count", star=True), "copies")))
    (found,) = study.probe(
        *before,
        once,
        then=f"WHERE amount {'IS NOT NULL' if call.name == 'avg' else '<> 0'} "
        f"WITH {''.join(f'{key}, ' for key in keys.values())}count(*) AS found, sum(copies) AS taken, "
        "sum(amount * copies) AS total, sum(amount) AS once WHERE taken > found "
        f"{'AND abs(1.0 * total / taken - 1.0 * once / found) > 1e-9 ' * (call.name == 'avg')}"
        "RETURN count(*), sum(found), sum(taken), sum(total), sum(once)",
    ).rows
    if not (repeats := Repeats(*found)).groups:
        return None
    # Those groups may not reach the result. Beside another aggregate, which wants other rows, that cannot be tried.
    if (later or projection.limit) and set(aggregates(projection)) == {call}:
        names = {key: t.Variable(name) for key, name in keys.items()}
        right = _reading(projection, {**names, call: t.Call(call.name, (t.Variable("amount"),))})
        return repeats if study.trial_of(projection, [*before, once, right, *later]) else None
    return repeats


def _reading(projection: t.Projection, cells: dict[t.Expression, t.Expression]) -> t.Projection:
    """With each of these values read from the clause before, and its items under the names that they had."""

    def changed(part: Any) -> Any:
        return cells.get(part) or part.mapped(changed)

    def outside_items(part: Any) -> Any:  # where a name is the clause's own
        return part if isinstance(part, t.Variable) else cells.get(part) or part.mapped(outside_items)

    items = (
        t.Item(changed(item.value), item.alias or (item.value.name if isinstance(item.value, t.Variable) else None))
        for item in projection.items
    )
    return replace(projection.mapped(outside_items), items=tuple(items))


def _identified(
    study: Study, clause: t.Projection, value: t.Expression, added: dict[int, list[t.Item]]
) -> list[t.Expression] | None:
    """What tells apart the rows that a value is made from. Each earlier WITH gets `added` what hands that on."""
    lineage, found = study.lineage, list[t.Expression]()
    for name in dict.fromkeys(each.name for each in value.find_all(t.Variable)):
        meaning = lineage.scope(clause).get(name)
        if not isinstance(meaning, Alias):
            if meaning is None or not meaning.is_single:
                return None
            # Matched with no direction, one relationship is two to ladybug.
            is_node = isinstance(meaning.part, t.Node)
            found.append(t.Variable(name) if is_node else t.Call("id", (t.Variable(name),)))
            continue
        source = meaning.projection
        keys = group_keys(source) if collapses(source) else _identified(study, source, meaning.item.value, added)
        if keys is None or (source.star and collapses(source)):
            return None
        for key in keys:
            found.append(t.Variable(alias := f"row{source.start}_{len(added.setdefault(id(source), []))}"))
            added[id(source)].append(t.Item(key, alias))
    return found
