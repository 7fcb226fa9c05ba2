"""Lists and maps. Neo4j counts a list's items from 0, and ladybug from 1."""

from collections.abc import Mapping
from dataclasses import replace

from groundplan.cypher.translation import values as v
from groundplan.cypher.translation.operators import expect
from groundplan.cypher.translation.values import Type, Value, when
from groundplan.cypher.translation.writer import Writer

Slot = tuple[str, Value]
"""Whether a list has an item at some place, and the item."""


def listed(w: Writer, items: list[Value]) -> Value:
    if all(item.is_constant for item in items) and v.common(item.type for item in items) != v.ANY:
        found = w.constant([item.constant for item in items], is_given=any(item.given for item in items))
        return replace(found, type=v.list_of(v.common(item.type for item in items)))
    texts, kind = w.alike(items)
    if w.on_ladybug and kind.holds_entities and len(set(texts)) > 1:
        raise w.lacking("write out a list of nodes or relationships", "List their properties, or use collect().")
    return Value(f"[{', '.join(texts)}]", v.list_of(kind), most=len(items))


def mapped(w: Writer, entries: Mapping[str, Value]) -> Value:
    keys = sorted(entries)
    if w.on_ladybug and (not keys or len(set(map(str.lower, keys))) < len(keys)):
        raise w.lacking("make an empty map, or one whose keys differ only in case", "Give it other keys.")
    text = ", ".join(f"{w.name(key)}: {entries[key].text}" for key in keys)
    held = frozenset[v.Origin]().union(*(each.held for each in entries.values()))
    return Value(f"{{{text}}}", Type("map", tuple((key, entries[key].type) for key in keys)), held=held)


def item_at(w: Writer, items: Value, index: Value) -> Value:
    expect(items, "An index", "list")
    kind, at = items.type["item"], expect(index, "An index", "integer").text
    if not w.on_ladybug:
        return Value(f"{items.text}[{at}]", kind)
    if "null" in (items.kind, kind.kind, index.kind):
        return w.constant(None)
    if index.is_constant:
        place, least = (index.constant + 1,) * 2 if index.constant >= 0 else (index.constant, -index.constant)
        is_there = f"size({items.text}) >= {least}"
    else:
        place = f"CASE WHEN {at} < 0 THEN {at} ELSE {at} + 1 END"
        is_there = f"{at} < size({items.text}) AND {at} >= -size({items.text})"
    place = when(is_there, str(place))  # past the end it would fail
    return Value(
        f"(list_extract({items.text}, {place}))", kind, place=(items.text, place) if kind.kind in v.ENTITIES else None
    )


def sliced(w: Writer, items: Value, low: Value | None, high: Value | None) -> Value:
    expect(items, "A slice", "list")
    start, end = (expect(each, "A slice", "integer").text if each else "" for each in (low, high))
    if not w.on_ladybug:
        return Value(f"{items.text}[{start or 0}..{end}]", items.type)
    size = f"size({items.text})"

    def from_start(bound: Value) -> str:
        if bound.is_constant and bound.constant is not None and bound.constant >= 0:
            return bound.text
        at = bound.text
        return f"(CASE WHEN {at} >= 0 THEN {at} WHEN {at} + {size} >= 0 THEN {at} + {size} WHEN {at} < 0 THEN 0 END)"

    start, end = from_start(low) if low else "0", from_start(high) if high else size
    first, last = (
        w.constant(int(text) + more) if text.isdigit() else Value(f"({text} + {more})", v.INTEGER)
        for text, more in ((start, 1), (end, 0))
    )
    found = Value(v.of_three("list_slice", items, first, last), items.type, most=items.bound)
    if start.isdigit() and (high is None or type(high.constant) is int):  # its items are those of the whole, moved up
        skipped, stop = int(start), high.constant if high else 0
        limits = [] if items.bound is None else [items.bound + min(stop, 0)]
        limits += [stop] * (high is not None and stop >= 0)

        def moved(at: int) -> Slot:
            return slot(w, items, skipped + at - min(stop, 0))[0], slot(w, items, skipped + at)[1]

        return replace(found, most=max(min(limits) - skipped, 0) if limits else None, slot=moved)
    return found


def ranged(w: Writer, numbers: Value, start: Value, end: Value) -> Value:
    """What is known of range(start, end)."""
    if not w.on_ladybug or type(start.constant) is not int or end.kind != "integer":
        return numbers
    most = None if end.bound is None else max(end.bound - start.constant + 1, 0)

    def counted(at: int) -> Slot:
        number = w.constant(start.constant + at)
        return f"({end.text} >= {number.text})", number

    return replace(numbers, most=most, slot=counted)


def slot(w: Writer, items: Value, at: int) -> Slot:
    if isinstance(items.constant, list):
        each = w.constant(items.constant[at] if at < len(items.constant) else None, items.held, items.given)
        kind = items.type["item"]
        each = (
            w.cast(each, kind) if each.kind == "null" else replace(each, type=kind) if kind.offset is not None else each
        )
        return v.TRUE if at < len(items.constant) else v.FALSE, each
    is_there, each = (
        items.slot(at) if items.slot else (f"(size({items.text}) > {at})", item_at(w, items, w.constant(at)))
    )
    return is_there, replace(each, held=items.held)
