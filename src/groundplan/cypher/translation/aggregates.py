"""Aggregates. Each is computed in a column of its own, and what is made of it in the clause after."""

from collections.abc import Callable, Iterator

from groundplan.core.errors import QueryError
from groundplan.cypher import tree as t
from groundplan.cypher.translation import values as v
from groundplan.cypher.translation.operators import expect
from groundplan.cypher.translation.values import NUMBERS, Value
from groundplan.cypher.translation.writer import Writer

_PERCENTILES = {"percentilecont": "percentileCont", "percentiledisc": "percentileDisc"}
AGGREGATES = ("count", "sum", "avg", "min", "max", "collect", "stdev", "stdevp", *_PERCENTILES)


def aggregates_in(part: t.Part) -> Iterator[t.Call]:
    if isinstance(part, t.Call) and part.name in AGGREGATES:
        yield part
    elif not isinstance(part, t.Subquery):
        yield from (call for child in part.children() for call in aggregates_in(child))


def aggregated(w: Writer, call: t.Call, column: Callable[[str], str]) -> Value:
    """`column` gives the name of the column in which an aggregate is computed."""
    if call.star:
        return Value(column("count(*)"), v.INTEGER)
    name, distinct = call.name, "DISTINCT " * call.distinct
    if len(call.arguments) != (wanted := 1 + (name in _PERCENTILES)):
        raise QueryError(f"{name}() takes {wanted} argument{'s' * (wanted != 1)}, not {len(call.arguments)}.")
    value, *others = map(w.value, call.arguments)
    if value.kind == "null":
        value = w.cast(value, v.INTEGER)
    if call.distinct or name != "collect":
        w.used(value)
    if name == "count":
        return Value(column(f"count({distinct}{value.text})"), v.INTEGER)
    if name in ("min", "max", "collect"):
        if name != "collect" and value.type.holds_entities:
            raise QueryError(f"{name}() takes a property, not {value.type}.")
        if w.on_ladybug and value.kind in v.ENTITIES and not value.matched:  # it would crash
            raise w.lacking(f"collect {value.type} that comes out of a list", "Collect a property of it.")
        if call.distinct:
            w.told_apart(value)
        kind = v.list_of(value.type) if name == "collect" else value.type
        return Value(column(f"{name}({distinct}{value.text})"), kind, held=value.held)
    if value.kind != "duration":
        expect(value, f"{name}()", *NUMBERS)
    if name in _PERCENTILES:
        share = expect(others[0], f"{name}()", *NUMBERS)
        share = w.constant(float(share.constant)) if isinstance(share.constant, int | float) else share
        text = column(f"{_PERCENTILES[name]}({distinct}{value.text}, {share.text})")
        return Value(text, v.FLOAT if name == "percentilecont" else value.type, held=value.held)
    kind = value.type if name == "sum" or value.kind not in NUMBERS else v.FLOAT
    if not w.on_ladybug or name == "avg":
        return Value(column(f"{name}({distinct}{value.text})"), kind)
    if name == "sum":  # of nothing it is 0
        return w.cast(Value(f"coalesce({column(f'sum({distinct}{value.text})')}, 0)", v.ANY), kind)
    if call.distinct:
        raise w.lacking(f"compute {name}() of DISTINCT values", "Put WITH DISTINCT before it.")
    return _deviation(w.cast(value, v.FLOAT).text, column, less=int(name == "stdev"))


def _deviation(number: str, column: Callable[[str], str], less: int) -> Value:
    count, mean, least, most = (column(f"{name}({number})") for name in ("count", "avg", "min", "max"))
    squares = column(f"sum({number} * {number})")
    spread, varies = f"({squares} - {count} * {mean} * {mean})", f"{least} < {most}"
    # The difference of two large sums keeps too few digits where the values hardly vary.
    warning = "'stDev would lose its digits here. Subtract a typical value first.'"
    is_sound = f"error(CASE WHEN {varies} AND {spread} < {squares} * 1e-10 THEN {warning} END) IS NULL"
    return Value(f"(CASE WHEN {varies} AND {is_sound} THEN sqrt({spread} / ({count} - {less})) ELSE 0.0 END)", v.FLOAT)
