"""What goes through a list: comprehensions, any() and its kin, and reduce().

In ladybug, one that stands within another or uses a variable from outside gives wrong answers, and no error.
"""

import json
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import date

from groundplan.core.errors import QueryError
from groundplan.cypher import tree as t
from groundplan.cypher.translation import values as v
from groundplan.cypher.translation.lists import listed
from groundplan.cypher.translation.operators import expect
from groundplan.cypher.translation.values import TRUE, Value, all_of, any_of, negated, when
from groundplan.cypher.translation.writer import Writer

_WRITTEN_OUT = 200
_VARIABLE = re.compile(r"`[^`]*`|'[^']*'|\b([a-z]+_\d+)\b")


def each_of(w: Writer, items: Value, name: str | None = None) -> Value:
    """A variable for each item."""
    expect(items, "IN or UNWIND", "list")
    return Value(w.fresh(name), items.type["item"], held=items.held)


def filtered(w: Writer, items: Value, item: Value, condition: str) -> Value:
    if not w.on_ladybug:
        return Value(f"[{item.text} IN {items.text} WHERE {condition}]", items.type)
    return Value(f"list_filter({items.text}, {_lambda(w, item, condition)})", items.type)


def transformed(w: Writer, items: Value, item: Value, value: Value) -> Value:
    text = f"[{item.text} IN {items.text} | {value.text}]"
    if w.on_ladybug:
        text = f"list_transform({items.text}, {_lambda(w, item, value.text)})"
    return Value(text, v.list_of(value.type), held=value.held)


def comprehended(w: Writer, stated: t.Comprehension) -> Value:
    items = w.value(stated.source, as_list=True)
    item = each_of(w, items, stated.variable)
    if w.on_ladybug and (known := _known_items(w, items)) is not None:
        found = _written_out(w, stated, known)
        return found if items.is_constant else replace(found, text=when(f"({items.text} IS NOT NULL)", found.text))
    with _within(w, {stated.variable: item}):
        test = w.condition(stated.where) if stated.where else TRUE
        value = w.value(stated.value) if stated.value else None
    items = _if_wanted(w, items)
    if stated.quantifier:
        return Value(_quantified(w, stated.quantifier, items, item, test), v.BOOLEAN)
    items = filtered(w, items, item, test) if stated.where else items
    return transformed(w, items, item, value) if value else items


def reduced(w: Writer, stated: t.Reduce) -> Value:
    initial, items = w.value(stated.initial), w.value(stated.source, as_list=True)
    item, total = each_of(w, items, stated.variable), Value(w.fresh(stated.accumulator), initial.type)
    for _ in range(3):  # the total's type is that of its start and of each step, which depends on it
        with _within(w, {stated.variable: item, stated.accumulator: replace(total, held=initial.held)}):
            step = w.value(stated.value)
        if (kind := v.common([total.type, step.type])) == total.type:
            break
        total = replace(total, type=kind)
    else:
        raise QueryError("The type of this reduce() changes at every step.")
    if not w.on_ladybug:
        return Value(f"reduce({total.text} = {initial.text}, {item.text} IN {items.text} | {step.text})", kind)
    # ladybug folds only a list of the total's own type, so each item's share is worked out first.
    if (folding := _folding(stated)) is None or kind.kind not in (*v.NUMBERS, "any"):
        raise w.lacking("reduce() other than to a sum or a product of numbers", "Use UNWIND and an aggregate.")
    operator, share = folding
    with _within(w, {stated.variable: item}):
        each = w.cast(w.value(share), kind)
    shares, neutral = transformed(w, _if_wanted(w, items), item, each).text, w.constant(int(operator == "*"))
    is_whole = f"size(list_filter({shares}, gap_0 -> gap_0 IS NULL)) = 0"
    folded = f"list_{'sum' if operator == '+' else 'product'}(list_append({shares}, {w.cast(neutral, kind).text}))"
    return Value(when(is_whole, f"({initial.text} {operator} {folded})"), kind)


def _folding(stated: t.Reduce) -> tuple[str, t.Expression] | None:
    """The operator, and what it joins to the total."""
    total, step = t.Variable(stated.accumulator), stated.value
    if isinstance(step, t.Binary) and step.operator in ("+", "*") and total in (step.left, step.right):
        share = step.right if step.left == total else step.left
        return None if total in share.walk() else (step.operator, share)
    return None


@contextmanager
def _within(w: Writer, variables: Mapping[str, Value]) -> Iterator[None]:
    with w.binding(variables), w.where(**dict.fromkeys(("fence", "branch") if w.on_ladybug else (), TRUE)):
        yield


def _if_wanted(w: Writer, items: Value) -> Value:
    """On ladybug the whole list is NULL where its items must not be touched."""
    return Value(when(all_of([w.fence, w.branch]) if w.on_ladybug else TRUE, items.text), items.type)


def _lambda(w: Writer, item: Value, body: str) -> str:
    if w.in_lambda:
        raise w.lacking("go through one list within another", "UNWIND the outer one.")
    if set(_VARIABLE.findall(body)) - {"", item.text}:
        raise w.lacking("use another variable while it goes through a list", "UNWIND the list.")
    return f"{item.text} -> " + re.sub("\0(.*?)\0", lambda found: _spelt_out(w.parameters[found[1]]), body)


def _spelt_out(value: object) -> str:
    """ladybug takes no parameter here. Of text, all but letters and digits is written as its code."""
    if isinstance(value, list):
        return f"[{', '.join(map(_spelt_out, value))}]"
    if value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return f"({json.dumps(value).replace('e+', 'e')})"
    if isinstance(value, str | date):
        return "'" + re.sub("[^A-Za-z0-9]", lambda found: f"\\U{ord(found[0]):08x}", str(value)) + "'"
    raise QueryError("A reference of this type cannot be used while going through a list. UNWIND the list.")


def _known_items(w: Writer, items: Value) -> list[Value] | None:
    if isinstance(items.constant, list) and len(items.constant) <= _WRITTEN_OUT:
        kind = items.type["item"]
        each = (w.constant(item, items.held, items.given) for item in items.constant)
        return [w.cast(item, kind) if item.kind == "null" else item for item in each]
    if w.values is None and items.kind == "any":  # a reference, while the query is only checked
        return [Value("null", v.ANY, held=items.held)]
    return list(items.parts) or None


def _written_out(w: Writer, stated: t.Comprehension, items: list[Value]) -> Value:
    tests, values = [], []
    for item in items:
        with w.binding({stated.variable: item}, in_lambda=False):
            tests.append(w.condition(stated.where) if stated.where else TRUE)
            with w.where(branch=all_of([w.branch, tests[-1]])):
                values.append(w.value(stated.value) if stated.value else item)
    if stated.quantifier == "single":
        found = " + ".join(["0", *(f"(CASE WHEN {test} THEN 1 ELSE 0 END)" for test in tests)])
        is_sure = all_of(f"({test} IS NOT NULL)" for test in tests)
        return Value(f"(CASE WHEN {found} > 1 THEN false WHEN {is_sure} THEN {found} = 1 END)", v.BOOLEAN)
    if stated.quantifier:
        text = all_of(tests) if stated.quantifier == "all" else any_of(tests)
        return Value(negated(text) if stated.quantifier == "none" else text, v.BOOLEAN)
    every = listed(w, values)
    if not (stated.where and items):
        return every
    none = f"list_slice({every.text}, 1, 0)" if every.type["item"].fields else w.cast(w.constant([]), every.type).text
    pieces = [
        f"(CASE WHEN {test} THEN [{text}] ELSE {none} END)"
        for test, text in zip(tests, w.alike(values)[0], strict=True)
    ]
    while len(pieces) > 1:  # in pairs, so that they do not nest deeply
        pairs = (pieces[at : at + 2] for at in range(0, len(pieces), 2))
        pieces = [f"list_concat({', '.join(pair)})" if pair[1:] else pair[0] for pair in pairs]
    return Value(pieces[0], every.type)


def _quantified(w: Writer, quantifier: str, items: Value, item: Value, test: str) -> str:
    if not w.on_ladybug:
        return f"{quantifier}({item.text} IN {items.text} WHERE {test})"
    # Its own take a condition that is NULL for false.
    sought = f"coalesce({test}, true) = false" if quantifier == "all" else f"coalesce({test}, false) = true"
    found, unsure = (f"size({filtered(w, items, item, each).text})" for each in (sought, f"{test} IS NULL"))
    if quantifier == "single":
        return f"(CASE WHEN {found} > 1 THEN false WHEN {unsure} = 0 THEN {found} = 1 END)"
    if_found, if_not = ("true", "false") if quantifier == "any" else ("false", "true")
    return f"(CASE WHEN {found} > 0 THEN {if_found} WHEN {unsure} = 0 THEN {if_not} END)"
