"""What goes through a list: comprehensions, any() and its kin, and reduce().

ladybug's own (list_filter, list_transform and the like) give wrong answers, with no error, once a query has a few
thousand items or two loops. So for ladybug each item is written out, up to a length that is checked as the query runs.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from groundplan.core.errors import QueryError
from groundplan.cypher import tree as t
from groundplan.cypher.translation import values as v
from groundplan.cypher.translation.lists import Slot, item_at, listed, slot
from groundplan.cypher.translation.operators import expect
from groundplan.cypher.translation.values import TRUE, Value, all_of, any_of, negated, when
from groundplan.cypher.translation.writer import Writer

TOO_LONG = "A list is longer than the loop over it"
_MOST_CONSTANTS = 500


def each_of(w: Writer, items: Value, name: str | None = None) -> Value:
    """A variable for each item."""
    expect(items, "IN or UNWIND", "list")
    return Value(w.fresh(name), items.type["item"], held=items.held)


def transformed(
    w: Writer, items: Value, value: Callable[[Value], Value], test: Callable[[Value], str] | None = None
) -> Value:
    item = each_of(w, items)
    condition, example = test(item) if test else TRUE, value(item)
    kind = v.list_of(example.type)
    if not w.on_ladybug:
        text = f"[{item.text} IN {items.text}{f' WHERE {condition}' * bool(test)} | {example.text}]"
        return Value(text, kind, held=example.held)
    key = example.text.removeprefix(f"{item.text}.`").removesuffix("`")
    if not test and item.kind in v.ENTITIES and example.text == f"{item.text}.`{key}`" and key.isidentifier():
        return Value(f"properties({items.text}, '{key}')", kind, held=example.held, most=items.bound)
    slots, finish = _slots(w, items)
    kept: list[Slot] = []
    for is_there, each in slots:
        with w.where(branch=all_of([w.branch, is_there])):
            wanted = all_of([is_there, test(each) if test else TRUE])
        with w.where(branch=all_of([w.branch, wanted])):
            kept.append((wanted, value(each)))
    if test is None and kept and kept[0][0] != TRUE:
        every = f"[{', '.join(w.alike([each for _, each in kept])[0])}]"
        return Value(
            finish(f"list_slice({every}, 1, coalesce(size({items.text}), 0))"),
            kind,
            held=example.held,
            most=items.bound,
        )
    return Value(finish(chosen(w, kept).text), kind, held=example.held, most=items.bound)


def chosen(w: Writer, slots: Sequence[Slot]) -> Value:
    """A list of the values whose conditions hold."""
    if all(test == TRUE for test, _ in slots):
        return listed(w, [value for _, value in slots])
    texts, kind = w.alike([value for _, value in slots])
    form = (
        "list_slice([{1}], 1, CASE WHEN {0} THEN 1 ELSE 0 END)"
        if w.on_ladybug
        else "CASE WHEN {} THEN [{}] ELSE [] END"
    )
    pieces = (form.format(test, text) for (test, _), text in zip(slots, texts, strict=True))
    return Value(f"({' + '.join(pieces)})", v.list_of(kind))


def comprehended(w: Writer, stated: t.Comprehension) -> Value:
    items = w.value(stated.source, as_list=True)

    def test(item: Value) -> str:
        with w.binding({stated.variable: item}):
            return w.condition(stated.where) if stated.where else TRUE

    def value(item: Value) -> Value:
        with w.binding({stated.variable: item}):
            return w.value(stated.value) if stated.value else item

    if not stated.quantifier:
        return transformed(w, items, value, test if stated.where else None)
    item = each_of(w, items, stated.variable)
    if not w.on_ladybug:
        return Value(f"{stated.quantifier}({item.text} IN {items.text} WHERE {test(item)})", v.BOOLEAN)
    if _forbids_repeats(stated):  # written out, it would be a test for each pair
        return Value(f"(list_unique(properties({items.text}, '_ID')) = size({items.text}))", v.BOOLEAN)
    return quantified(w, stated.quantifier, items, test)


def _forbids_repeats(stated: t.Comprehension) -> bool:
    """Whether it is all(x IN nodes(p) WHERE single(y IN nodes(p) WHERE x = y))."""
    match stated:
        case t.Comprehension(
            x, t.Call("nodes", [t.Variable(p)]), t.Comprehension(y, again, test, _, "single"), _, "all"
        ):
            pair = t.Variable(x), t.Variable(y)
            is_equality = test in (t.Binary("=", *pair), t.Binary("=", *reversed(pair)))
            return is_equality and again == stated.source and x not in (y, p)
    return False


def quantified(w: Writer, quantifier: str, items: Value, test: Callable[[Value], str]) -> Value:
    """On ladybug."""
    test(each_of(w, items))  # so that it is checked even if the list is empty
    slots, finish = _slots(w, items)
    tests = []
    for is_there, each in slots:
        with w.where(branch=all_of([w.branch, is_there])):
            holds = test(each)
        tests.append(all_of([is_there, negated(holds) if quantifier == "all" else holds]))
    text = any_of(tests) if quantifier == "any" else negated(any_of(tests))
    if quantifier == "single":
        found = " + ".join(["0", *(f"(CASE WHEN {each} THEN 1 ELSE 0 END)" for each in tests)])
        is_sure = all_of(f"({each} IS NOT NULL)" for each in tests)
        text = f"(CASE WHEN {found} > 1 THEN false WHEN {is_sure} THEN {found} = 1 END)"
    return Value(finish(text), v.BOOLEAN)


def reduced(w: Writer, stated: t.Reduce) -> Value:
    initial, items = w.value(stated.initial), w.value(stated.source, as_list=True)
    item, total = each_of(w, items, stated.variable), Value(w.fresh(stated.accumulator), initial.type)
    for _ in range(3):  # the total's type is that of its start and of each step, which depends on it
        with w.binding({stated.variable: item, stated.accumulator: replace(total, held=initial.held)}):
            step = w.value(stated.value)
        if (kind := v.common([total.type, step.type])) == total.type:
            break
        total = replace(total, type=kind)
    else:
        raise QueryError("The type of this reduce() changes at every step.")
    if not w.on_ladybug:
        return Value(f"reduce({total.text} = {initial.text}, {item.text} IN {items.text} | {step.text})", kind)
    if (folding := _folding(stated)) is None or kind.kind not in (*v.NUMBERS, "any"):
        raise w.lacking("reduce() other than to a sum or a product of numbers", "Use UNWIND and an aggregate.")
    (operator, share), (slots, finish) = folding, _slots(w, items)
    neutral, shares = w.cast(w.constant(int(operator == "*")), kind).text, [w.cast(initial, kind).text]
    for is_there, each in slots:
        with w.binding({stated.variable: each}), w.where(branch=all_of([w.branch, is_there])):
            shares.append(f"(CASE WHEN {is_there} THEN {w.cast(w.value(share), kind).text} ELSE {neutral} END)")
    return Value(finish(f"({operator.join(shares)})"), kind)


def _folding(stated: t.Reduce) -> tuple[str, t.Expression] | None:
    """The operator, and what it joins to the total."""
    total, step = t.Variable(stated.accumulator), stated.value
    if isinstance(step, t.Binary) and step.operator in ("+", "*") and total in (step.left, step.right):
        share = step.right if step.left == total else step.left
        return None if total in share.walk() else (step.operator, share)
    return None


def _slots(w: Writer, items: Value) -> tuple[list[Slot], Callable[[str], str]]:
    """Each place in the list, and what to put round the result."""
    if isinstance(items.constant, list):
        if len(items.constant) > _MOST_CONSTANTS:
            raise w.lacking(f"go through a list of over {_MOST_CONSTANTS} values", "UNWIND it, or use IN.")
        return [slot(w, items, at) for at in range(len(items.constant))], str
    if items.parts or items.kind in v.UNKNOWN:
        one = items.parts[0] if items.parts else Value("null", v.ANY, held=items.held)
        return [(TRUE, one)], lambda text: when(f"({items.text} IS NOT NULL)", text)
    if items.most is not None and items.most <= w.longest:
        slots = [slot(w, items, at) for at in range(items.most)] or [(v.FALSE, item_at(w, items, w.constant(0)))]
        return slots, lambda text: when(f"({items.text} IS NOT NULL)", text)
    *slots, (goes_on, _) = (slot(w, items, at) for at in range(w.longest + 1))
    is_long = all_of([w.branch, goes_on])
    is_whole = f"({items.text} IS NOT NULL AND error(CASE WHEN {is_long} THEN '{TOO_LONG}' END) IS NULL)"
    return slots, lambda text: when(is_whole, text)
