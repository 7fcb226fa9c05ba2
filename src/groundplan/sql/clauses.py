"""The parts of one SELECT, read from its tree."""

from collections.abc import Iterator
from typing import TypeVar

from sqlglot import exp

E = TypeVar("E", bound=exp.Expr)
RANGES = (exp.LT, exp.LTE, exp.GT, exp.GTE, exp.Between)
TIDYING = (exp.Lower, exp.Upper, exp.Trim, exp.Cast, exp.Collate)
"""What a query wraps around a value without changing what it means."""


def conjuncts(condition: exp.Expr | None) -> Iterator[exp.Expr]:
    while isinstance(condition, exp.Paren | exp.Where):
        condition = condition.this
    if isinstance(condition, exp.And):
        for part in condition.flatten(unnest=False):
            yield from conjuncts(part)
    elif condition is not None:
        yield condition


def within(node: exp.Expr, *kinds: type[E]) -> Iterator[E]:
    """The parts of `node` of these kinds, outside its subqueries."""
    for part in node.dfs(prune=lambda part: part is not node and isinstance(part, exp.Query)):
        if isinstance(part, kinds):
            yield part


def enclosing(node: exp.Expr, *kinds: type[E]) -> E | None:
    """The nearest node of these kinds around `node` in its own SELECT."""
    found = node.find_ancestor(*kinds, exp.Select)
    return found if isinstance(found, kinds) else None


def outermost(node: exp.Expr, *wrappers: type[exp.Expr]) -> exp.Expr:
    """`node` with the brackets and wrappers around it."""
    while (parent := node.parent) and isinstance(parent, (exp.Paren, *wrappers)) and node.arg_key == "this":
        node = parent
    return node


def innermost(node: exp.Expr, *wrappers: type[exp.Expr]) -> exp.Expr:
    while isinstance(node, (exp.Paren, exp.Alias, *wrappers)):
        node = node.this
    return node


def is_total(node: exp.Expr) -> bool:
    return isinstance(node, exp.Sum) or (isinstance(node, exp.Anonymous) and node.name.lower() == "total")


def argument(function: exp.Expr) -> exp.Expr:
    found: exp.Expr | None = function.expressions[0] if isinstance(function, exp.Anonymous) else function.this
    return found or exp.Star()


def aggregates(node: exp.Expr) -> list[exp.Expr]:
    """Those that reduce rows, which a window function does not."""
    found = (each for each in within(node, exp.Func) if isinstance(each, exp.AggFunc) or is_total(each))
    return [each for each in found if not isinstance(outermost(each, exp.Filter, exp.IgnoreNulls).parent, exp.Window)]


def is_grouped(select: exp.Select) -> bool:
    return bool(select.args.get("group") or aggregates(select))


def is_negated(test: exp.Expr) -> bool:
    negations = isinstance(test, exp.NEQ | exp.NullSafeNEQ) + bool(test.args.get("negate"))
    node = outermost(test, exp.Escape)
    while (parent := node.parent) and isinstance(parent, exp.Not | exp.Paren | exp.Connector):
        negations, node = negations + isinstance(parent, exp.Not), parent
    return bool(negations % 2)


def other_operands(operand: exp.Expr) -> list[exp.Expr]:
    """What `operand` is tested against: by a comparison, IN, LIKE, NULLIF or a simple CASE."""
    test = operand.parent
    if isinstance(test, exp.Case):
        return [branch.this for branch in test.args["ifs"]] if operand.arg_key == "this" else []
    if isinstance(test, exp.Predicate | exp.Nullif):
        return [item for part in test.iter_expressions() if part is not operand for item in _items(part)]
    return []


def _items(operand: exp.Expr) -> list[exp.Expr]:
    """`= ANY (ARRAY[...])` is another way to write IN."""
    listed = innermost(operand, exp.Any, exp.All)
    return listed.expressions if listed is not operand and isinstance(listed, exp.Array) else [operand]


def branches(query: exp.Expr) -> list[exp.Expr]:
    """The query, or each part of its unions."""
    query = innermost(query, exp.Subquery)
    return [*branches(query.this), *branches(query.expression)] if isinstance(query, exp.Union) else [query]
