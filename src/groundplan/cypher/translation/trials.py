"""Where ladybug differs from Neo4j only on some data, a query that asks whether this graph has such."""

from collections.abc import Sequence
from dataclasses import replace

from groundplan.cypher import tree as t
from groundplan.cypher.translation.aggregates import aggregates_in
from groundplan.cypher.translation.arrows import MOST_HOPS, Arrow, cannot_fail, labelled
from groundplan.cypher.translation.operators import same
from groundplan.cypher.translation.sight import clashing, shown_by
from groundplan.cypher.translation.values import TRUE, Type, Value, all_of, any_of
from groundplan.cypher.translation.writer import Writer, names_in

_TOO_FAR = (
    f"This graph has paths of {MOST_HOPS} hops, and the embedded engine follows no more. "
    "State the most that the query needs, as in *1..6."
)
_TWICE = (
    "A relationship here joins a node to itself, and the embedded engine would count it twice in a pattern with no "
    "arrow. Match each direction, with UNION, or return only what is DISTINCT."
)


def add_trials(w: Writer, arrow: Arrow, keys: Sequence[str], conditions: Sequence[t.Expression]) -> None:
    """`keys` are the variables by which the `conditions` of its MATCH know its two nodes."""
    hops, nodes = arrow.stated.hops, (arrow.left, arrow.right)
    is_endless = hops is not None and hops[1] is None
    looping = frozenset(a for name in arrow.types for a, b in w.outlook.types[name].ends if a == b)
    may_loop = looping and arrow.stated.direction == "-" and not arrow.shortest and w.repeats_count
    if not (is_endless or may_loop):
        return
    first, last = tests = [_alone(w, key, node, conditions) for key, node in zip(keys, nodes, strict=True)]
    if is_endless:
        text = arrow.written(w, (1 if arrow.shortest else MOST_HOPS, MOST_HOPS), for_trial=True)
        pattern, test = f"{labelled(w, arrow.left)}{text}()", first
        if first == TRUE:
            pattern, test = f"(){text}{labelled(w, arrow.right)}", last
        w.trials[f"MATCH {pattern} WHERE {test} AND length({arrow.name}) = {MOST_HOPS}"] = _TOO_FAR
    if may_loop:
        node = Value(w.fresh(), Type("node", tables=looping, clashing=clashing(w, looping)), matched=True)
        loop = replace(arrow, stated=replace(arrow.stated, hops=None, direction="->"), left=node, right=node)
        patterns, wanted = [f"{labelled(w, node)}{loop.written(w)}({node.text})"], [loop.guard(w, "")]
        for end, test in zip(nodes, tests, strict=True) if not hops and keys[0] != keys[1] else ():
            patterns.append(labelled(w, end))
            wanted += [test, same(w, end.text, node.text)]
        w.trials[f"MATCH {', '.join(patterns)} WHERE {all_of(wanted)}"] = _TWICE


def repeats_count(later: Sequence[t.Clause], in_the_end: bool) -> bool:
    """Whether a row that comes twice changes what the `later` clauses give. `in_the_end`, if it passes them all."""
    for clause in (clause for clause in later if isinstance(clause, t.Projection)):
        if calls := list(aggregates_in(clause)):
            return not all(call.distinct or call.name in ("min", "max") for call in calls)
        if clause.distinct or clause.skip or clause.limit:
            return not clause.distinct
    return in_the_end


def _alone(w: Writer, key: str, node: Value, conditions: Sequence[t.Expression]) -> str:
    """The simple conditions that only this node has to meet."""
    with w.where(scope={key: node}, known={}, fence=TRUE, branch=TRUE, correlated=frozenset()):
        shown = TRUE if w.outlook.shares is None else any_of(shown_by(w, each, node) for each in w.outlook.shares)
        with w.where(branch=shown):
            return all_of([shown, *(w.condition(c) for c in conditions if names_in(c) == {key} and cannot_fail(c))])
