"""The functions that a query may call, apart from aggregates. Any other is refused."""

from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial

from groundplan.core.errors import Denied, QueryError
from groundplan.core.words import did_you_mean
from groundplan.cypher.translation import entities, lists, times
from groundplan.cypher.translation import values as v
from groundplan.cypher.translation.aggregates import AGGREGATES
from groundplan.cypher.translation.borrowed import BORROWED, INSTEAD
from groundplan.cypher.translation.operators import as_text, compared, computed, expect
from groundplan.cypher.translation.values import NUMBERS, Type, Value, when
from groundplan.cypher.translation.writer import Writer

_KINDS = {"t": ("text",), "n": NUMBERS, "i": ("integer",)}
_TYPES = {"t": v.TEXT, "n": v.FLOAT, "i": v.INTEGER}
_NUMERAL = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?"
_INTEGERS = ("INT64", "INT32", "INT", "INTEGER", "BIGINT")
_CASTS = {
    **dict.fromkeys(_INTEGERS, "tointeger"),
    **dict.fromkeys(("DOUBLE", "FLOAT"), "tofloat"),
    **dict.fromkeys(("STRING", "VARCHAR"), "tostring"),
    **dict.fromkeys(("BOOL", "BOOLEAN"), "toboolean"),
    "DATE": "date",
    "TIMESTAMP": "localdatetime",
}


@dataclass(frozen=True)
class Function:
    write: Callable[..., Value]
    least: int = 1
    most: int = 1


def _plain(name: str, takes: str, gives: Type | None, on_ladybug: str | None = None) -> Function:
    """`takes` has a letter for each argument. With no `gives`, it gives the type of the first."""

    def write(w: Writer, *given: Value) -> Value:
        checked = [(expect(each, f"{name}()", *_KINDS[kind]), kind) for each, kind in zip(given, takes, strict=True)]
        typed = [w.cast(each, _TYPES[kind]) if each.kind == "null" else each for each, kind in checked]
        if w.on_ladybug and len(typed) == 3:
            return Value(v.of_three(name, *typed), gives or given[0].type)
        texts = [each.text for each in typed]
        text = on_ladybug.format(*texts) if w.on_ladybug and on_ladybug else f"{name}({', '.join(texts)})"
        return Value(text, gives or given[0].type)

    return Function(write, len(takes), len(takes))


def _either(*forms: Function) -> Function:
    """One function, with each number of arguments."""
    least = forms[0].least
    return Function(lambda w, *given: forms[len(given) - least].write(w, *given), least, forms[-1].most)


def _substring(w: Writer, text: Value, start: Value, length: Value | None = None) -> Value:
    if w.on_ladybug:  # which counts from 1
        start, length = (
            computed(w, "+", expect(start, "substring()", "integer"), w.constant(1)),
            length or _size(w, text),
        )
    given = (text, start, length) if length else (text, start)
    return _plain("substring", "tii"[: len(given)], v.TEXT).write(w, *given)


def _size(w: Writer, value: Value) -> Value:
    if value.kind == "path":
        value = entities.along(w, value, "relationships")
    if expect(value, "size()", "text", "list").kind == "null":
        return value
    return Value(f"size({value.text})", v.INTEGER, most=value.bound)


def _reverse(w: Writer, value: Value) -> Value:
    name = "list_reverse" if w.on_ladybug and expect(value, "reverse()", "text", "list").kind == "list" else "reverse"
    return Value(f"{name}({value.text})", v.TEXT if value.kind == "text" else value.type, most=value.bound)


def _coalesce(w: Writer, *given: Value) -> Value:
    texts, kind = w.alike(given)
    return Value(f"(coalesce({', '.join(texts)}))", kind)


def _null_if(w: Writer, value: Value, other: Value) -> Value:
    return Value(when(f"NOT coalesce({compared(w, '=', value, other).text}, false)", value.text), value.type)


def _split(w: Writer, text: Value, mark: Value) -> Value:
    whole, by = (w.cast(expect(each, "split()", "text"), v.TEXT).text for each in (text, mark))
    if not w.on_ladybug or mark.constant == "":
        return Value(f"{'string_split' if w.on_ladybug else 'split'}({whole}, {by})", v.list_of(v.TEXT))
    if not isinstance(mark.constant, str) and mark.kind != "any":
        raise w.lacking("split at a mark that varies", "Write the mark out.")
    piece = w.constant("(?s)(.*?)" + "".join(f"\\x{{{ord(each):x}}}" for each in str(mark.constant))).text
    found = f"regexp_extract_all(concat({whole}, {by}), {piece}, 1)"  # string_split would drop the empty pieces
    return Value(when(f"({whole} IS NOT NULL)", found), v.list_of(v.TEXT))


def _to_float(w: Writer, value: Value) -> Value:
    expect(value, "toFloat()", "text", *NUMBERS)
    if not w.on_ladybug:
        return Value(f"toFloat({value.text})", v.FLOAT)
    if value.kind == "text":  # a cast would fail on what is no number, and on 007
        text, numeral = f"trim({value.text})", w.constant(_NUMERAL).text
        zeros, kept = w.constant(r"^\+?(-?)0*([0-9.])").text, w.constant(r"\1\2").text
        value = Value(when(f"{text} =~ {numeral}", f"regexp_replace(coalesce({text}, ''), {zeros}, {kept})"), v.TEXT)
    return w.cast(value, v.FLOAT)


def _to_integer(w: Writer, value: Value) -> Value:
    expect(value, "toInteger()", "text", "boolean", *NUMBERS)
    if not w.on_ladybug:
        return Value(f"toInteger({value.text})", v.INTEGER)
    if value.kind == "boolean":
        return Value(f"(CASE WHEN {value.text} THEN 1 WHEN NOT {value.text} THEN 0 END)", v.INTEGER)
    if value.kind in ("integer", "null"):
        return w.cast(value, v.INTEGER)
    number = _to_float(w, value).text
    text = f"CAST(CASE WHEN {number} < 0 THEN ceil({number}) ELSE floor({number}) END AS INT64)"  # a cast rounds
    if value.kind == "text":  # a float would lose digits
        digits = when(f"{value.text} =~ {w.constant('-?[1-9][0-9]{0,17}').text}", value.text)
        text = f"coalesce(CAST({digits} AS INT64), {text})"
    return Value(text, v.INTEGER)


def _to_boolean(w: Writer, value: Value) -> Value:
    if expect(value, "toBoolean()", "integer", "boolean", "text").kind == "boolean":
        return value
    word = f"lower(trim({value.text}))"
    text = f"(CASE WHEN {word} = 'true' THEN true WHEN {word} = 'false' THEN false END)"
    text = f"({value.text} <> 0)" if value.kind == "integer" else text
    return Value(text if w.on_ladybug else f"toBoolean({value.text})", v.BOOLEAN)


def _round(w: Writer, value: Value, places: Value) -> Value:
    # In binary, 1.005 is a little less than the half that Neo4j takes it for.
    away = "(round(round({0} * 10.0 ^ {1}, 8), 0) / 10.0 ^ {1})"
    form = _plain("round", "ni", v.FLOAT, "floor({0} + 0.5)" if places.constant == 0 else away)
    return form.write(w, value, places)


def _range(w: Writer, start: Value, end: Value) -> Value:
    return lists.ranged(w, _plain("range", "ii", v.list_of(v.INTEGER)).write(w, start, end), start, end)


def _identity(w: Writer, name: str, entity: Value) -> Value:
    text = expect(entity, f"{name}()", "relationship", "node").text
    return Value(f"id({text})", Type("id")) if w.on_ladybug else Value(f"{name}({text})", v.ANY)


_MATHEMATICS = ("sqrt", "log10", "sin", "cos", "tan", "cot", "asin", "acos", "atan", "degrees", "radians")
FUNCTIONS: dict[str, Function] = {
    **dict.fromkeys(("toLower", "lower"), _plain("toLower", "t", v.TEXT)),
    **dict.fromkeys(("toUpper", "upper"), _plain("toUpper", "t", v.TEXT)),
    **{name: _plain(name, "t", v.TEXT) for name in ("trim", "ltrim", "rtrim")},
    **{name: _plain(name, "ti", v.TEXT) for name in ("left", "right")},
    "replace": _plain("replace", "ttt", v.TEXT),
    "substring": Function(_substring, 2, 3),
    "split": Function(_split, 2, 2),
    "reverse": Function(_reverse),
    **dict.fromkeys(("size", "length", "char_length", "character_length"), Function(_size)),
    "isEmpty": Function(lambda w, value: compared(w, "=", _size(w, value), w.constant(0))),
    "toString": Function(as_text),
    **dict.fromkeys(("toFloat", "toFloatOrNull"), Function(_to_float)),
    **dict.fromkeys(("toInteger", "toIntegerOrNull"), Function(_to_integer)),
    **dict.fromkeys(("toBoolean", "toBooleanOrNull"), Function(_to_boolean)),
    "coalesce": Function(_coalesce, 1, 100),
    "nullIf": Function(_null_if, 2, 2),
    "abs": _plain("abs", "n", None),
    "sign": _plain("sign", "n", v.INTEGER, "CAST(sign({0}) AS INT64)"),
    **{name: _plain(name, "n", v.FLOAT, f"{name}(CAST({{0}} AS DOUBLE))") for name in ("ceil", "floor")},
    "round": _either(_plain("round", "n", v.FLOAT, "floor({0} + 0.5)"), Function(_round, 2, 2)),
    **{name: _plain(name, "n", v.FLOAT) for name in _MATHEMATICS},
    "atan2": _plain("atan2", "nn", v.FLOAT),
    "log": _plain("log", "n", v.FLOAT, "ln({0})"),
    "exp": _plain("exp", "n", v.FLOAT, "(2.718281828459045 ^ {0})"),
    "e": _plain("e", "", v.FLOAT, "2.718281828459045"),
    "pi": _plain("pi", "", v.FLOAT),
    "range": _either(Function(_range, 2, 2), _plain("range", "iii", v.list_of(v.INTEGER))),
    "head": Function(lambda w, items: lists.item_at(w, items, w.constant(0))),
    "last": Function(lambda w, items: lists.item_at(w, items, w.constant(-1))),
    "tail": Function(lambda w, items: lists.sliced(w, items, w.constant(1), None)),
    "labels": Function(entities.labels_of),
    **dict.fromkeys(("type", "label"), Function(entities.label_of)),
    "keys": Function(entities.keys_of),
    "properties": Function(entities.properties_of),
    "nodes": Function(partial(entities.along, what="nodes")),
    **dict.fromkeys(("relationships", "rels"), Function(partial(entities.along, what="relationships"))),
    "startNode": Function(partial(entities.end_of, side=0)),
    "endNode": Function(partial(entities.end_of, side=1)),
    **{name: Function(lambda w, entity, name=name: _identity(w, name, entity)) for name in ("id", "elementId")},
    **{name: Function(lambda w, *given, name=name: times.moment(w, name, *given), 0) for name in times.CLOCKS},
    **{
        f"{name}.truncate": Function(lambda w, *given, name=name: times.truncated(w, name, *given), 2, 2)
        for name in times.CLOCKS
    },
    "duration": Function(times.duration),
    **{
        name: Function(lambda w, *given, name=name: times.between(w, name, *given), 2, 2)
        for name in ("duration.between", "duration.inDays", "duration.inMonths", "duration.inSeconds")
    },
}
_BY_KEY = {name.lower(): function for name, function in FUNCTIONS.items()}


def allowed(name: str) -> None:
    if name not in (*_BY_KEY, *AGGREGATES, *BORROWED):
        is_misspelt = get_close_matches(name, [*_BY_KEY, *AGGREGATES], cutoff=0.8)
        hint = did_you_mean(name, [*FUNCTIONS, *AGGREGATES]) if is_misspelt else " A compute step has more."
        hint = f" {INSTEAD[name]}" if name in INSTEAD else hint
        raise Denied(f"The function {name[:60]}() is not among those that a query on a graph may call.{hint}")


def converted(w: Writer, value: Value, kind: str) -> Value:
    """ladybug's CAST."""
    if kind in _INTEGERS and value.kind == "float":
        raise QueryError("CAST rounds a float in its own way. Write toInteger() to cut it, or toInteger(round(...)).")
    if kind not in _CASTS:
        raise QueryError("Write toInteger(), toFloat(), toString() or toBoolean() in place of CAST.")
    return called(w, _CASTS[kind], [value])


def called(w: Writer, name: str, given: list[Value]) -> Value:
    function = _BY_KEY[name]
    if not function.least <= len(given) <= function.most:
        wanted = function.least if function.least == function.most else f"{function.least} to {function.most}"
        raise QueryError(f"{name}() takes {wanted} argument{'s' * (wanted != 1)}, not {len(given)}.")
    return function.write(w, *given)
