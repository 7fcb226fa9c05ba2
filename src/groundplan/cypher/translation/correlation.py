"""Conditions in a subquery or an OPTIONAL MATCH that use variables from before it.

ladybug joins on each outer value that they use, so it finds nothing for a row in which one is NULL, whatever the
condition says of NULL. Outer nodes are therefore matched again by their ids. Anything else must be used strictly.
"""

from collections.abc import Collection

from groundplan.cypher import tree as t
from groundplan.cypher.translation.writer import names_in

_TOLERANT = (
    "coalesce", "ifnull", "concat", "nullif", "labels", "label", "type", "keys", "properties", "startnode", "endnode",
)  # fmt: skip


def is_strict(condition: t.Expression, outer: Collection[str]) -> bool:
    """Whether it cannot hold where a value that it takes from an `outer` variable is NULL."""
    if isinstance(condition, t.Unary) and condition.operator == "IS NOT NULL":
        condition = condition.operand
    return _passes_null(condition, outer)


def _passes_null(part: t.Part, outer: Collection[str]) -> bool:
    if names_in(part).isdisjoint(outer):
        return True
    match part:
        case t.Unary("NOT", t.Binary("IN", item, _)) if not names_in(item).isdisjoint(outer):
            return False  # NULL is not in an empty list
        case t.Call(name) if name in _TOLERANT:
            return False
        case t.Variable() | t.Property() | t.Index() | t.Slice() | t.Binary() | t.Call() | t.Unary("NOT" | "-"):
            return all(_passes_null(child, outer) for child in part.children())
    return False
