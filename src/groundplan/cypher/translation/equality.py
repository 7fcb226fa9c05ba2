"""What = and IN need beyond one value against another: names that the graph lacks, and NULL within lists and maps."""

from groundplan.cypher.translation import entities, lists, loops, shapes
from groundplan.cypher.translation import values as v
from groundplan.cypher.translation.operators import compared, contained, has_no_null
from groundplan.cypher.translation.values import Type, Value, all_of, negated, when
from groundplan.cypher.translation.writer import Writer

_MOST_WRITTEN = 64
_HOLDS_NULL = "These lists cannot be compared here, since one holds NULL. Compare their items."


def comparison(w: Writer, operator: str, left: Value, right: Value) -> Value:
    is_equality = operator in ("=", "<>")
    for one, other in ((left, right), (right, left)) if is_equality else ():
        _check_names(w, one.type, other)
    if not (w.on_ladybug and left.kind == right.kind and left.kind in ("list", "map")):
        return compared(w, operator, left, right)
    if not is_equality:
        raise w.lacking(f"compare {left.type} with {operator}", "Compare what it holds.")
    text = (_of_lists if left.kind == "list" else _of_maps)(w, left, right)
    return Value(text if operator == "=" else negated(text), v.BOOLEAN)


def membership(w: Writer, item: Value, items: Value) -> Value:
    _check_names(w, item.type, items)
    _check_names(w, items.type, item)
    if w.on_ladybug and item.kind in ("list", "map") and items.kind == "list":
        return loops.quantified(w, "any", items, lambda each: comparison(w, "=", item, each).text)
    return contained(w, item, items)


def _check_names(w: Writer, kind: Type, other: Value) -> None:
    """A label or a type that is written out is held against the catalog, as one in a pattern is."""
    if (naming := kind.naming or kind["item"].naming) and not (other.given or w.subject):
        for name in other.constant if isinstance(other.constant, list) else [other.constant]:
            if isinstance(name, str):
                shapes.checked(w.outlook, name, naming)


def _of_lists(w: Writer, left: Value, right: Value) -> str:
    """ladybug takes one NULL to equal another, and to differ from any value."""
    alike = f"(size({left.text}) = size({right.text}))"
    short, other = sorted((left, right), key=lambda each: _MOST_WRITTEN + 1 if each.bound is None else each.bound)
    if short.bound is not None and short.bound <= _MOST_WRITTEN:
        pairs = ((lists.slot(w, short, at), lists.slot(w, other, at)[1]) for at in range(short.bound))
        tests = (v.any_of([negated(is_there), comparison(w, "=", a, b).text]) for (is_there, a), b in pairs)
        return all_of([alike, *tests])
    text = compared(w, "=", left, right).text
    in_doubt = all_of(
        [w.branch, alike, negated(all_of(has_no_null(each.text, each.type["item"]) for each in (left, right)))]
    )
    return when(f"error({when(in_doubt, repr(_HOLDS_NULL))}) IS NULL", text) if in_doubt != v.FALSE else text


def _of_maps(w: Writer, left: Value, right: Value) -> str:
    one, other = (entities.entries_of(w, each) for each in (left, right))
    tests = (comparison(w, "=", one[key], other[key]).text for key in one) if one.keys() == other.keys() else [v.FALSE]
    return when(all_of([left.is_there, right.is_there]), all_of(tests))
