"""ladybug's and Kuzu's own functions, which their users write. Each is read as the Cypher that means the same."""

from collections.abc import Callable

from groundplan.core.errors import QueryError
from groundplan.cypher import tree as t

_E = t.Expression
_RENAMED = {
    "ifnull": "coalesce", "lcase": "tolower", "ucase": "toupper", "len": "size", "ceiling": "ceil", "ln": "log",
    "list_reverse": "reverse", "to_string": "tostring", "string": "tostring",
}  # fmt: skip
_OPERATORS = {
    "pow": "^", "contains": "CONTAINS", "starts_with": "STARTS WITH", "prefix": "STARTS WITH",
    "ends_with": "ENDS WITH", "suffix": "ENDS WITH", "regexp_full_match": "=~",
}  # fmt: skip
_INSTEAD = {
    ("list_extract", "list_element", "array_extract"): "Write list[0], which counts from 0.",
    ("list_slice", "array_slice"): "Write list[1..3], which counts from 0 and stops before the end.",
    ("list_concat", "list_cat", "array_concat", "list_append", "list_prepend"): "Join lists with +.",
    ("list_sort", "list_reverse_sort", "apoc.coll.sort"): "Put WITH ... ORDER BY before collect().",
    ("list_distinct", "list_unique", "apoc.coll.toset"): "Use collect(DISTINCT ...) or count(DISTINCT ...).",
    ("list_sum", "list_product", "apoc.coll.sum"): "Write reduce(s = 0, x IN list | s + x).",
    ("list_to_string", "apoc.text.join"): "Return the list, and join it in a compute step.",
    ("regexp_matches",): "Write text =~ '.*pattern.*', which matches the whole text.",
    ("regexp_replace", "regexp_extract", "regexp_extract_all", "lpad", "rpad"): "Do that in a compute step.",
    ("substr",): "Write substring(), which counts from 0.",
    ("string_split", "str_split", "split_part"): "Write split(), which keeps empty pieces.",
    ("year", "month", "day", "dayname", "monthname"): "Take a part of a date, as in d.year or d.dayOfWeek.",
    ("date_trunc", "datetrunc"): "Write date.truncate('month', d).",
    ("date_diff", "datediff"): "Write duration.inDays(earlier, later).days.",
    ("timestamp",): "Write localdatetime('2024-01-31T09:30'), or datetime() for the clock.",
    ("make_date",): "Write date({year: y, month: m, day: d}).",
    (
        "now",
        "today",
        "current_date",
        "current_timestamp",
    ): "Write $as_of for the run's date, or datetime() for the clock.",
    ("interval", "to_years", "to_months", "to_days", "to_hours"): "Write duration({days: 30}).",
    ("greatest", "least", "if"): "Write CASE WHEN ... THEN ... ELSE ... END.",
    ("is_trail", "is_acyclic"): "No path repeats a relationship. For nodes, use all() and single() on nodes(p).",
    ("rand", "random", "randomuuid", "gen_random_uuid"): "A step must give the same each time that it is run.",
}
INSTEAD = {name: advice for names, advice in _INSTEAD.items() for name in names}
"""For those with no equal."""


def _concat(*pieces: _E) -> _E:
    """It passes over NULL."""
    texts = (t.Call("coalesce", (t.Call("tostring", (each,)), t.Literal(""))) for each in pieces)
    joined: _E = t.Literal("")
    for text in texts:
        joined = t.Binary("+", joined, text)
    return joined


def _list_contains(items: _E, item: _E) -> _E:
    """A NULL in the list counts for nothing."""
    is_known = t.Logical("AND", (t.Unary("IS NOT NULL", items), t.Unary("IS NOT NULL", item)))
    found = t.Call("coalesce", (t.Binary("IN", item, items), t.Literal(False)))
    is_reference = isinstance(items, t.Parameter)  # which stands for all of its values only after IN
    return t.Case(None, (t.When(is_known.operands[1] if is_reference else is_known, found),))


def _date_part(part: _E, moment: _E) -> _E:
    if not (isinstance(part, t.Literal) and isinstance(part.value, str)):
        raise QueryError("date_part() takes the name of a part, written out, as in date_part('year', d).")
    return t.Property(moment, part.value.lower())


_OF_TWO: dict[str, Callable[[_E, _E], _E]] = {
    **dict.fromkeys(("list_contains", "list_has", "array_contains"), _list_contains),
    **dict.fromkeys(("date_part", "datepart"), _date_part),
}
BORROWED = (*_RENAMED, *_OPERATORS, *_OF_TWO, "concat")


def in_cypher(call: t.Call) -> _E:
    name, given = call.name, call.arguments
    if name in _RENAMED:
        return t.Call(_RENAMED[name], given)
    if name == "concat":
        return _concat(*given)
    if len(given) != 2:
        raise QueryError(f"{name}() takes 2 arguments, not {len(given)}.")
    return _OF_TWO[name](*given) if name in _OF_TWO else t.Binary(_OPERATORS[name], *given)
