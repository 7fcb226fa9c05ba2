"""$references. In their values, a list is a column of values."""

from typing import Any

from groundplan.core.errors import QueryError
from groundplan.core.words import counted
from groundplan.cypher import tree as t
from groundplan.cypher.translation import values as v
from groundplan.cypher.translation.values import Origin, Value
from groundplan.cypher.translation.writer import Writer


def given(w: Writer, parameter: t.Parameter, as_list: bool, *, for_in: bool = False) -> Value:
    held = frozenset([Origin(parameter.key)])
    if w.values is None:
        return Value("null", v.ANY, held=held)
    if parameter.key not in w.values:
        raise QueryError(f"{parameter.reference} has no value.")
    found: Any = w.values[parameter.key]
    items = found if isinstance(found, list) else [found]
    if as_list:
        items = items[0] if len(items) == 1 and isinstance(items[0], list) else items
        # A NULL in the list could match nothing, and would make NOT ... IN true of nothing either.
        return w.constant([each for each in items if not for_in or each is not None], held, is_given=True)
    if len(items) != 1:
        many = counted(len(items), "value")
        raise QueryError(f"{parameter.reference} has {many}; outside IN and UNWIND it must have exactly one.")
    return w.constant(items[0], held, is_given=True)


def members(w: Writer, stated: t.Expression) -> Value:
    """What follows IN, where a reference stands for all of its values, in brackets or not."""
    items = stated.items if isinstance(stated, t.ListOf) else (stated,)
    is_flat = all(isinstance(each, t.Parameter | t.Literal) for each in items) and not isinstance(stated, t.Literal)
    if w.values is None or not (is_flat and any(isinstance(each, t.Parameter) for each in items)):
        return w.value(stated)
    values, held = list[Any](), frozenset[Origin]()
    for each in items:
        found = given(w, each, True, for_in=True) if isinstance(each, t.Parameter) else w.value(each)
        values += found.constant if found.given else [found.constant]
        held |= found.held
    return w.constant(values, held, is_given=True)
