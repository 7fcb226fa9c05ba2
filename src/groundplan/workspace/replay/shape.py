"""What a step's text says of its rows: what identifies them, whether their order counts, and whether they are sums."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlglot import exp

from groundplan.core.plan import ComputeStep, CypherStep, DecideStep, Plan, SqlStep, Step
from groundplan.core.protocols import SourceView
from groundplan.cypher import tree as cypher
from groundplan.cypher.parse import parse as parse_cypher
from groundplan.sql.clauses import aggregates, innermost, is_grouped, is_total
from groundplan.sql.parse import parse
from groundplan.sql.tables import tables_read

# Aggregates that count or pick values, and so round nothing.
_EXACT = (exp.Count, exp.Min, exp.Max, exp.ArgMin, exp.ArgMax, exp.Lag, exp.Lead, exp.FirstValue, exp.LastValue)
_CYPHER_SUMS = {"sum", "avg", "stdev", "stdevp", "percentilecont"}
_CYPHER_AGGREGATES = {*_CYPHER_SUMS, "count", "min", "max", "collect", "percentiledisc"}


@dataclass(frozen=True)
class Shape:
    keys: list[tuple[int, ...]]
    """Sets of columns that may identify a row, the likeliest first."""
    is_ordered: bool = False
    sorted_by: tuple[int, ...] | None = None
    """None where it is ordered by something that it does not show."""
    chooses: bool = False
    """Whether its rows are a recommendation: a decision's, or those of an answer that ranks and keeps the first few."""
    sums: bool = False
    """Whether it adds values up, as any view may."""


def shape_of(step: Step, plan: Plan, columns: Sequence[str], source: SourceView | None) -> Shape:
    places = {name.lower(): at for at, name in enumerate(columns)}
    deciding = (each for each in plan.steps if isinstance(each, DecideStep))
    options = [(each.option,) for each in deciding if step.id.lower() in (each.id.lower(), each.from_.lower())]
    named = [*options, step.expect.unique]
    keys = [
        tuple(places[n.lower()] for n in names) for names in named if names and {*map(str.lower, names)} <= {*places}
    ]
    if isinstance(step, CypherStep):
        return _of_cypher(step, keys, len(columns), step is plan.answer_step)
    if not isinstance(step, SqlStep | ComputeStep):
        return Shape(keys, is_ordered=isinstance(step, DecideStep), chooses=isinstance(step, DecideStep))
    tree = (query := parse(step.query, source.dialect if source else "duckdb")).tree
    items = [innermost(each) for each in tree.expressions] if isinstance(tree, exp.Select) else []
    items = items if len(items) == len(columns) else []
    if items and isinstance(tree, exp.Select) and is_grouped(tree):
        keys.append(tuple(at for at, item in enumerate(items) if not (aggregates(item) or item.find(exp.Window))))
    functions = (each for each in tree.find_all(exp.Func) if not isinstance(each, _EXACT))
    sums = any(isinstance(each, exp.AggFunc) or is_total(each) for each in functions)
    sums = sums or (source is not None and any(table.view for table in tables_read(query, source.catalog())))
    if step is not plan.answer_step or not (order := tree.args.get("order")):
        return Shape(keys, sums=sums)

    def place(key: exp.Expr) -> int | None:
        if key.is_int:
            return int(key.name) - 1 if 0 < int(key.name) <= len(columns) else None
        return (
            items.index(key) if key in items else places.get(key.name.lower()) if isinstance(key, exp.Column) else None
        )

    found = [place(each.this) for each in order.expressions]
    shown = None if None in found else tuple(at for at in found if at is not None)
    return Shape(keys, is_ordered=True, sorted_by=shown, chooses=bool(tree.args.get("limit")), sums=sums)


def _of_cypher(step: CypherStep, keys: list[tuple[int, ...]], width: int, is_answer: bool) -> Shape:
    def calls(part: cypher.Part, names: set[str]) -> bool:
        return any(each.name in names for each in part.find_all(cypher.Call))

    tree = parse_cypher(step.query).tree
    sums, last = calls(tree, _CYPHER_SUMS), tree.parts[-1].clauses[-1]
    if len(tree.parts) > 1 or not isinstance(last, cypher.Projection):
        return Shape(keys, sums=sums)
    items = last.items if len(last.items) == width and not last.star else ()
    grouped = tuple(at for at, item in enumerate(items) if not calls(item, _CYPHER_AGGREGATES))
    keys = [*keys, grouped] if len(grouped) < len(items) else keys
    if not (is_answer and last.order):
        return Shape(keys, sums=sums)

    def place(key: cypher.Expression) -> int | None:
        return next(
            (at for at, each in enumerate(items) if key in (each.value, cypher.Variable(each.alias or ""))), None
        )

    found = [place(each.value) for each in last.order]
    shown = None if None in found else tuple(at for at in found if at is not None)
    return Shape(keys, is_ordered=True, sorted_by=shown, chooses=last.limit is not None, sums=sums)
