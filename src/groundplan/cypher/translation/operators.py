"""Comparisons and arithmetic, with Neo4j's meaning, and refused where that would silently be nothing."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta, timezone
from typing import Any

from groundplan.core.errors import QueryError
from groundplan.cypher.translation import values as v
from groundplan.cypher.translation.values import MOMENTS, NUMBERS, UNKNOWN, Type, Value, all_of, when
from groundplan.cypher.translation.writer import Writer

_BEYOND_RE2 = re.compile(r"\(\?<?[=!]|\(\?>|\\[1-9kZGhRX]|[*+?}]\+|&&|\(\?[a-z]*[uxd]")
_NUMERAL = re.compile(r"-?(0|[1-9]\d{0,17})(\.\d+)?", re.ASCII)


def compared(w: Writer, operator: str, left: Value, right: Value) -> Value:
    if "null" in (left.kind, right.kind):
        return Value(w.cast(w.constant(None), v.BOOLEAN).text, v.BOOLEAN)
    left, right = _comparable(w, left, right)
    if left.kind == "id" and operator == "=":
        left, right = (w.cast(each, v.TEXT) for each in (left, right))
    if left.kind in v.ENTITIES:
        left, right = (Value(_id_of(w, each, as_text=operator == "="), v.ANY) for each in (left, right))
    return Value(f"({left.text} {operator} {right.text})", v.BOOLEAN)


def identity(w: Writer, entity: str, *, as_text: bool = True) -> str:
    """Where ladybug joins on equal ids, it drops other conditions on them, such as one on a label."""
    return entity if not w.on_ladybug else f"CAST(id({entity}) AS STRING)" if as_text else f"id({entity})"


def _id_of(w: Writer, entity: Value, *, as_text: bool) -> str:
    found = entity.field("_ID", "")
    return identity(w, entity.text, as_text=as_text) if not found else f"CAST({found} AS STRING)" if as_text else found


def same(w: Writer, one: str, other: str) -> str:
    return f"({identity(w, one)} = {identity(w, other)})"


def contained(w: Writer, item: Value, items: Value) -> Value:
    expect(items, "IN", "list")
    if items.constant == [] or items.type == v.list_of(v.NULL) or items.kind == "null":
        return w.constant(False) if items.constant == [] else compared(w, "=", w.constant(None), item)
    if items.parts and items.kind == "list":
        return compared(w, "=", item, items.parts[0])
    if items.is_constant:
        fitted = [each if each is None else _as(each, item.type, items.given) for each in items.constant]
        if item.kind == "date":  # which no time of day equals
            fitted = [each for each in fitted if not isinstance(each, datetime)]
        if not fitted:
            return Value(when(f"({item.text} IS NOT NULL)", "false"), v.BOOLEAN)
        items = w.constant(fitted, is_given=items.given)
    item, example = _comparable(w, item, Value("", items.type["item"]))
    if example.text:  # it is the list's items that need converting
        if not items.is_constant:
            raise QueryError(f"IN cannot look for {item.type} in a list of another type. Convert one of them.")
        items = w.constant([each and _as_moment(each, example.type) for each in items.constant], is_given=True)
    if not w.on_ladybug:
        return Value(f"({item.text} IN {items.text})", v.BOOLEAN)
    if item.kind in v.ENTITIES:
        one, every = f"id({item.text})", f"properties({items.text}, '_ID')"
    else:
        kind = v.common([item.type, items.type["item"]])
        if items.is_constant and items.type["item"] == v.ANY:
            raise w.lacking("mix values of several types in one list", "Give them one type.")
        one, every = w.cast(item, kind).text, w.cast(items, v.list_of(kind)).text
    found = f"list_contains({every}, {one})"
    if items.is_constant:
        return Value(when(found, "true") if None in items.constant else found, v.BOOLEAN)
    # ladybug has NULL for an empty list, and false for one that holds a NULL.
    is_whole = all_of([f"({one} IS NOT NULL)", has_no_null(every, item.type)])
    text = f"(CASE WHEN size({items.text}) = 0 THEN false WHEN {found} THEN true WHEN {is_whole} THEN false END)"
    return Value(text, v.BOOLEAN)


def has_no_null(items: str, kind: Type) -> str:
    """Of a list on ladybug, as far as can be told without going through it."""
    if kind.kind not in (*NUMBERS, *MOMENTS, "text", "boolean") or kind.naming:
        return v.TRUE
    first = f"list_extract(list_sort({when(f'size({items}) > 0', items)}, 'ASC'), 1)"  # NULLs come first
    return f"(size({items}) = 0 OR {first} IS NOT NULL)"


def text_test(w: Writer, operator: str, left: Value, right: Value) -> Value:
    left, right = (w.cast(expect(each, operator, "text"), v.TEXT) for each in (left, right))
    text = f"({left.text} {operator} {right.text})"
    if w.on_ladybug and operator == "CONTAINS" and not (right.is_constant and right.constant):
        text = f"({text} OR ({right.text} = '' AND {left.text} IS NOT NULL))"
    if w.on_ladybug and operator == "=~" and isinstance(pattern := right.constant, str):  # a bad one matches nothing
        plain = re.sub(r"\\[pP]\{\w+\}|\\[^1-9kZGhRX]", "a", pattern)
        if _BEYOND_RE2.search(plain):
            raise w.lacking("look around or refer back in a pattern", "Use a simpler one, or several tests.")
        try:
            re.compile(plain.replace("[", "[a").replace("[a^", "[^a"))
        except (re.error, RecursionError, OverflowError):
            raise QueryError(f"{pattern[:60]!r} is not a regular expression. For any text, write .*") from None
    return Value(text, v.BOOLEAN)


def computed(w: Writer, operator: str, left: Value, right: Value) -> Value:
    kinds = {left.kind, right.kind}
    if "null" in kinds:
        return w.constant(None)
    if operator == "+" and "list" in kinds:
        both = [
            each if each.kind in ("list", "any") else Value(f"[{each.text}]", v.list_of(each.type))
            for each in (left, right)
        ]
        texts, kind = w.alike(both)
        return Value(f"list_concat({', '.join(texts)})" if w.on_ladybug else f"({left.text} + {right.text})", kind)
    if operator == "+" and "text" in kinds and "duration" not in kinds:
        return _joined(w, left, right)
    if "duration" in kinds and operator in "+-":
        moment = right if left.kind == "duration" else left
        expect(moment, "A duration's other side", "duration", *MOMENTS)
        if (offset := moment.type.offset) and offset != v.ANY_OFFSET:  # a month is added on its own calendar
            span = (right if moment is left else left).text
            return Value(f"({own_clock(w, moment).text} {operator} {span} - to_seconds({offset}))", moment.type)
        return Value(f"({left.text} {operator} {right.text})", moment.type)
    if kinds <= set(MOMENTS):
        raise QueryError("Dates cannot be subtracted. Write duration.inDays(earlier, later).days.")
    for each in (left, right):
        expect(each, operator, *NUMBERS)
    kind = v.FLOAT if operator == "^" else v.common([left.type, right.type])
    divisor = right.text
    if operator in "/%" and "float" not in kinds and not (right.is_constant and right.constant):
        divisor = when(w.branch, divisor)
    most = None
    if operator in "+-" and left.bound is not None and type(right.constant) is int:
        most = left.bound + (right.constant if operator == "+" else -right.constant)
    return Value(f"({left.text} {operator} {divisor})", kind, most=most)


def expect(value: Value, what: str, *kinds: str) -> Value:
    if value.kind not in (*kinds, *UNKNOWN):
        wanted = "a number" if kinds == NUMBERS else Type(kinds[-1] if "date" not in kinds else "date")
        hint = " Convert it with date()." if value.kind == "text" and "date" in kinds else ""
        raise QueryError(f"{what} takes {wanted}, not {value.type}.{hint}")
    return value


def as_text(w: Writer, value: Value) -> Value:
    if value.kind in ("text", "null"):
        return w.cast(value, v.TEXT)
    if value.kind not in (*NUMBERS, "boolean", *MOMENTS, "duration", *UNKNOWN):
        advice = "Use one of its properties." if value.kind in (*v.ENTITIES, "map") else "Return it as it is."
        raise QueryError(f"Only a number, a boolean, a date or a duration can be made text, not {value.type}. {advice}")
    if not w.on_ladybug:
        return Value(f"toString({value.text})", v.TEXT)
    if value.kind in ("float", "duration"):
        raise w.lacking(f"write {value.type} as text exactly", "Return it in a column of its own.")
    spelt = {"boolean": "lower({})", "timestamp": "replace({}, ' ', 'T')"}.get(value.kind, "{}")
    if value.type.offset is None:
        return Value(spelt.format(w.cast(value, v.TEXT).text), v.TEXT)
    if value.type.offset == v.ANY_OFFSET:
        raise w.lacking("write out a time whose offset may vary", "Use the text that it was made from.")
    zone = str(timezone(timedelta(seconds=value.type.offset))).removeprefix("UTC") or "Z"
    return _joined(w, as_text(w, own_clock(w, value)), w.constant(zone))


def own_clock(w: Writer, moment: Value) -> Value:
    """What the clock shows in its own zone, as a local time."""
    offset = moment.type.offset
    if offset is None:
        return moment
    if offset != v.ANY_OFFSET:
        return Value(f"({moment.text} + to_seconds({offset}))" if offset else moment.text, v.TIMESTAMP)
    if moment.clock is None:
        raise w.lacking("tell the offset of this time", "Take its date or part straight from datetime(text).")
    return moment.clock


def as_timestamp(w: Writer, value: Value) -> Value:
    """In the one type to which the engine can bring any date, time or ISO text. With no offset, it is in UTC."""
    kind = v.TIMESTAMP if w.on_ladybug else v.ZONED
    if value.kind == kind.kind:
        return value
    if value.is_constant and value.constant is not None:
        return w.constant(_as_moment(value.constant, kind), is_given=value.given)
    text = when(w.branch, value.text) if value.kind == "text" else value.text
    if w.on_ladybug:  # cast straight from text, it would lose its offset
        return w.cast(Value(f"CAST({text} AS TIMESTAMP_TZ)" if value.kind == "text" else text, v.ANY), kind)
    argument = {"date": "{{date: {}}}", "timestamp": "{{datetime: {}}}"}.get(value.kind, "replace({}, ' ', 'T')")
    return Value(when(f"({text} IS NOT NULL)", f"datetime({argument.format(text)})"), kind)


def _joined(w: Writer, left: Value, right: Value) -> Value:
    if not w.on_ladybug:
        return Value(f"({left.text} + {right.text})", v.TEXT if "any" not in (left.kind, right.kind) else v.ANY)
    pieces = tuple(piece for each in (left, right) for piece in each.parts or [as_text(w, each)])
    present = all_of(f"({each.text} IS NOT NULL)" for each in pieces if not each.is_constant)  # it would skip a NULL
    return Value(when(present, f"concat({', '.join(each.text for each in pieces)})"), v.TEXT, parts=pieces)


def _comparable(w: Writer, left: Value, right: Value) -> tuple[Value, Value]:
    if left.is_constant and left.kind != right.kind:
        left = replace(w.constant(_as(left.constant, right.type, left.given), is_given=left.given), held=left.held)
    if right.is_constant and left.kind != right.kind:
        right = w.constant(_as(right.constant, left.type, right.given), is_given=right.given)
    kinds = {left.kind, right.kind}
    if len(kinds) == 1 or kinds <= set(NUMBERS):
        return left, right
    if kinds <= {*MOMENTS, "text"}:
        return as_timestamp(w, left), as_timestamp(w, right)
    if not kinds.isdisjoint(UNKNOWN) and not (left.type.holds_entities or right.type.holds_entities):
        return left, right
    raise QueryError(f"This compares {left.type} with {right.type}, which never match. Check the property's type.")


def _as(value: Any, wanted: Type, is_given: bool) -> Any:
    """A constant in the type that it is compared with, where nothing is lost by that."""
    if wanted.kind in MOMENTS and isinstance(value, str | date):
        moment = _as_moment(value, v.ZONED)
        if wanted.kind == "date":
            return moment.date() if moment.time() == time() else moment
        return _as_moment(moment, wanted)
    if is_given and wanted.kind == "text" and type(value) in (int, float):
        return str(value)
    if is_given and wanted.kind in NUMBERS and isinstance(value, str) and _NUMERAL.fullmatch(value):
        return float(value) if "." in value else int(value)
    return value


def _as_moment(value: Any, wanted: Type) -> datetime:
    with suppress(ValueError, OverflowError):
        if isinstance(value, str | date):
            moment = datetime.fromisoformat(value if isinstance(value, str) else value.isoformat())
            moment = moment.astimezone(UTC) if moment.tzinfo else moment
            return moment.replace(tzinfo=UTC if wanted == v.ZONED else None)
    raise QueryError(f"{str(value)[:40]!r} is not a date. Write it as 2024-01-31.")
