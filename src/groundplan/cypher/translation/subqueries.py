"""EXISTS { }, COUNT { }, COLLECT { } and pattern comprehensions."""

from groundplan.core.errors import QueryError
from groundplan.cypher import tree as t
from groundplan.cypher.translation import values as v
from groundplan.cypher.translation.aggregates import aggregates_in
from groundplan.cypher.translation.matching import Matching
from groundplan.cypher.translation.values import Origin, Value
from groundplan.cypher.translation.writer import Writer


def each_match(w: Writer, stated: t.PatternComprehension) -> Value:
    if w.on_ladybug:
        raise w.lacking("make a list from a pattern", "Use OPTIONAL MATCH and collect().")
    with w.where(scope=w.scope, known={}):
        found, value = Matching(w, t.Match((stated.path,), stated.where)), w.value(stated.value)
    return Value(f"[{found.text} | {value.text}]", v.list_of(value.type), held=value.held)


def count_of(w: Writer, stated: t.PatternComprehension) -> Value:
    return subquery(w, t.Subquery("COUNT", t.Query((t.Single((t.Match((stated.path,), stated.where),)),))))


def subquery(w: Writer, stated: t.Subquery) -> Value:
    parts = stated.query.parts
    if w.on_ladybug:
        first, *rest = parts[0].clauses
        is_moot = all(_only_lists(each) for each in rest) and len(parts) == 1 and stated.kind != "COLLECT"
        if not (is_moot and isinstance(first, t.Match) and not first.optional):
            raise w.lacking("run this subquery", "EXISTS { } and COUNT { } take one MATCH.")
        parts = (t.Single((first,)),)
    texts, returned = [], []
    for part in parts:
        with w.where(scope=w.scope, outer=w.scope, known={}, counting=stated.kind == "COUNT"):
            text, values = w.single(part, is_result=False)
        texts.append(text)
        returned += values
    text = f"{stated.kind} {{ {(' UNION ALL ' if stated.query.all else ' UNION ').join(texts)} }}"
    if stated.kind != "COLLECT":
        return Value(f"({text})", v.BOOLEAN if stated.kind == "EXISTS" else v.INTEGER)
    if len(returned) != len(parts):
        raise QueryError("COLLECT { } must return one value.")
    held = frozenset[Origin]().union(*(each.held for each in returned))
    return Value(f"({text})", v.list_of(v.common(each.type for each in returned)), held=held)


def _only_lists(clause: t.Clause) -> bool:
    """Whether it is a RETURN that leaves the number of rows as it is."""
    is_plain = isinstance(clause, t.Projection) and not (clause.distinct or clause.skip or clause.limit or clause.where)
    return is_plain and not any(aggregates_in(clause))
