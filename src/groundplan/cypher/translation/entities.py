"""Nodes, relationships and paths as wholes. Each is rebuilt from the properties that the caller may see."""

from dataclasses import replace

from groundplan.core.errors import QueryError
from groundplan.core.words import did_you_mean
from groundplan.cypher.translation import lists, loops, shapes
from groundplan.cypher.translation import values as v
from groundplan.cypher.translation.operators import expect
from groundplan.cypher.translation.sight import clashing, columns_of, has_one_of, read
from groundplan.cypher.translation.times import component
from groundplan.cypher.translation.values import Type, Value, all_of, when
from groundplan.cypher.translation.writer import Writer


def property_of(w: Writer, subject: Value, key: str) -> Value:
    if subject.kind in v.ENTITIES:
        return read(w, subject, key)
    if subject.kind in (*v.MOMENTS, "duration", "span"):
        return component(w, subject, key)
    if subject.kind == "null":
        return subject
    if subject.kind == "map" and key not in (keys := dict(subject.type.fields)):
        raise QueryError(f"The map has no key {key}.{did_you_mean(key, keys)}")
    if subject.kind not in ("map", "any"):
        hint = {"text": " If it is a date, write date(...) round it.", "list": " UNWIND it first."}.get(
            subject.kind, ""
        )
        raise QueryError(f"There is no property {key} on {subject.type}.{hint}")
    return Value(f"({subject.text}).{w.name(key)}", subject.type[key])


def entries_of(w: Writer, subject: Value, *, to_show: bool = False) -> dict[str, Value]:
    if expect(subject, "This", *v.ENTITIES, "map").kind in v.ENTITIES:
        return {key: read(w, subject, key, to_show=to_show) for key in columns_of(w, subject.type)}
    if subject.kind != "map" and w.values is not None:
        raise QueryError("The keys of this value are not known. Name each one.")
    return {key: property_of(w, subject, key) for key, _ in subject.type.fields}


def as_map(w: Writer, subject: Value, entries: dict[str, Value]) -> Value:
    if subject.kind == "any" and not entries:
        return subject
    found = lists.mapped(w, entries or ({"_": w.cast(w.constant(None), v.TEXT)} if w.on_ladybug else {}))
    return replace(found, text=when(subject.is_there, found.text))


def properties_of(w: Writer, subject: Value) -> Value:
    found = as_map(w, subject, entries_of(w, subject, to_show=True))
    return replace(found, type=replace(found.type, sparse=subject.kind in v.ENTITIES or subject.type.sparse))


def keys_of(w: Writer, subject: Value) -> Value:
    entries = entries_of(w, subject, to_show=True)
    if (subject.kind == "map" and not subject.type.sparse) or not entries:
        return w.constant(list(entries))
    found = loops.chosen(w, [(f"({value.text} IS NOT NULL)", w.constant(key)) for key, value in entries.items()])
    return Value(when(subject.is_there, found.text), found.type)


def has_labels(w: Writer, subject: Value, groups: tuple[tuple[str, ...], ...]) -> Value:
    kind = "label" if expect(subject, "A test of labels", "relationship", "node").kind == "node" else ""
    if subject.kind not in v.ENTITIES:
        raise QueryError("Only a node or a relationship has labels.")
    for name in (name for group in groups for name in group):
        shapes.checked(w.outlook, name, kind or "type of relationship")
    test = all_of(has_one_of(w, subject, group) for group in groups)
    return Value(_unless_missing(w, subject, test), v.BOOLEAN)


def label_of(w: Writer, subject: Value) -> Value:
    spelt = "label({})" if w.on_ladybug else "labels({})[0]" if subject.kind == "node" else "type({})"
    text = spelt.format(expect(subject, "type()", "node", "relationship").text)
    return Value(_unless_missing(w, subject, text), v.LABEL if subject.kind == "node" else v.TYPE)


def labels_of(w: Writer, node: Value) -> Value:
    expect(node, "labels()", "node")
    if not w.on_ladybug:
        return Value(f"labels({node.text})", v.list_of(v.LABEL))
    if further := [name for name in w.outlook.further(node.type.tables) if name in w.outlook.labels]:
        names = [*sorted(node.type.tables.difference(further)), *further]
        found = loops.chosen(w, [(has_one_of(w, node, [name]), w.constant(name)) for name in names])
        most = max(1 + sum(each in names for each in w.outlook.stored[home].also) for home in node.type.tables)
        return Value(when(node.is_there, found.text), v.list_of(v.LABEL), most=most)
    label = label_of(w, node)
    return Value(when(node.is_there, f"[{label.text}]"), v.list_of(v.LABEL), parts=(label,), most=1)


def along(w: Writer, path: Value, what: str) -> Value:
    """Its `nodes` or its `relationships`."""
    most = None if path.most is None else path.most + (what == "nodes")
    return Value(f"{what}({expect(path, f'{what}()', 'path').text})", v.list_of(path.type[what]), most=most)


def end_of(w: Writer, relationship: Value, side: int) -> Value:
    name = ("startNode", "endNode")[side]
    if expect(relationship, f"{name}()", "relationship").kind != "relationship":
        return w.constant(None)
    if not w.on_ladybug:
        labels = frozenset(pair[side] for each in relationship.type.tables for pair in w.outlook.types[each].ends)
        return Value(f"{name}({relationship.text})", Type("node", tables=labels, clashing=clashing(w, labels)))
    if relationship.ends is None:
        raise w.lacking(f"tell {name}() here", "Name the nodes in a pattern with an arrow.")
    end = relationship.ends[side]
    return Value(when(relationship.is_there, end.text), end.type)


def shown(w: Writer, value: Value) -> Value:
    """As it leaves the engine."""
    if value.kind == "span" or (value.kind == "id" and w.on_ladybug):
        raise w.lacking(f"return {value.type}", "Return a property of it.")
    if not value.type.holds_entities:
        return value
    if value.kind == "list":
        found = loops.transformed(w, value, lambda item: shown(w, item))
    elif value.kind == "path":
        found = as_map(w, value, {what: shown(w, along(w, value, what)) for what in ("nodes", "relationships")})
    else:
        found = as_map(w, value, {key: shown(w, each) for key, each in entries_of(w, value, to_show=True).items()})
    return Value(value.text if _is_plain(w, value.type) else found.text, found.type, held=found.held | value.held)


def _is_plain(w: Writer, kind: Type) -> bool:
    """Whether the caller may see it as it is stored, with any property that the catalog has missed."""
    if not w.on_ladybug:
        return w.outlook.shares is None
    withheld = {name for share in w.outlook.shares or () for name in share.withheld}
    is_open = not kind.clashing and withheld.isdisjoint(kind.tables)
    return is_open and all(_is_plain(w, each) for _, each in kind.fields)


def _unless_missing(w: Writer, entity: Value, text: str) -> str:
    """ladybug gives a label even to what an OPTIONAL MATCH did not find."""
    return when(entity.is_there, text) if w.on_ladybug or text in (v.TRUE, v.FALSE) else text
