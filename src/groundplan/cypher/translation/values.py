"""An expression once it is written for an engine, and what is known of it before it runs."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

from groundplan.core.errors import QueryError

TRUE, FALSE = "true", "false"
NUMBERS = ("integer", "float")
MOMENTS = ("date", "timestamp", "zoned timestamp")
ENTITIES = ("node", "relationship")
UNKNOWN = ("any", "null")
VARIES: Any = object()
_DECLARED = (
    (r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?", "integer"),
    (r"DOUBLE|FLOAT|REAL|DECIMAL.*", "float"),
    (r"VARCHAR|UUID", "text"),
    (r"BOOLEAN", "boolean"),
    (r"DATE", "date"),
    (r"TIMESTAMP", "timestamp"),
    (r"TIMESTAMPTZ|TIMESTAMP WITH TIME ZONE", "zoned timestamp"),
    (r"INTERVAL", "duration"),
)


@dataclass(frozen=True)
class Type:
    """A value of kind `any` never holds a node or a relationship: the policy rests on knowing where each one is."""

    kind: str
    fields: tuple[tuple[str, "Type"], ...] = ()
    """Of a map; a list's `item`; a path's `nodes` and `relationships`."""
    tables: frozenset[str] = frozenset()
    """A node has one of these labels, and a relationship one of these types."""
    clashing: frozenset[str] = frozenset()
    """Properties, in lower case, that ladybug would garble here, since the labels give them different types."""
    sparse: bool = False
    """Of a map, whether it is a node's or a relationship's properties, where NULL stands for one that it lacks."""
    naming: str | None = None
    """Of text, whether it is a label or a type of relationship."""
    offset: int | None = None
    """On ladybug, which has only UTC, the seconds by which a timestamp's own clock is ahead. None if it is local."""

    def __getitem__(self, name: str) -> "Type":
        return dict(self.fields).get(name, ANY)

    @property
    def holds_entities(self) -> bool:
        return self.kind in ENTITIES or any(each.holds_entities for _, each in self.fields)

    def __str__(self) -> str:
        return {"text": "text", "integer": "an integer", "id": "an id"}.get(self.kind, f"a {self.kind}")


ANY, NULL, TEXT, INTEGER, FLOAT, BOOLEAN = map(Type, ("any", "null", "text", "integer", "float", "boolean"))
DATE, TIMESTAMP, ZONED = map(Type, MOMENTS)
DURATION = Type("duration")
LABEL, TYPE = Type("text", naming="label"), Type("text", naming="type of relationship")
ANY_OFFSET = 10**6
"""For an offset that differs from row to row."""


@dataclass(frozen=True)
class Origin:
    """A masked or a personal property, or a reference."""

    name: str
    masked: bool = False
    personal: bool = False


@dataclass(frozen=True)
class Value:
    text: str
    """It can stand anywhere with no brackets."""
    type: Type
    constant: Any = VARIES
    given: bool = False
    """Whether the constant is a reference's, whose type its writer did not choose."""
    held: frozenset[Origin] = frozenset()
    matched: bool = False
    """Whether it is a variable that a pattern bound, and not a copy out of a list."""
    optional: bool = False
    """Whether that pattern may have found nothing."""
    undirected: bool = False
    """Whether it is a relationship that a pattern with no arrow bound."""
    place: tuple[str, str] | None = None
    """On ladybug, the list that it is taken from and its index. Taking one property needs far less memory."""
    ends: "tuple[Value, Value] | None" = None
    """A relationship's start and end, while they are in scope."""
    parts: "tuple[Value, ...]" = ()
    """The pieces of joined text, or the one item of a list."""
    most: int | None = None
    """An integer is no greater, a list has no more items, and a path no more hops."""
    slot: "Callable[[int], tuple[str, Value]] | None" = None
    """Of a list that need not be made to be gone through: whether it has an item at a place, and the item."""
    clock: "Value | None" = None
    """What a timestamp's own clock shows, where its offset differs from row to row."""

    @property
    def kind(self) -> str:
        return self.type.kind

    @property
    def is_constant(self) -> bool:
        return self.constant is not VARIES

    @property
    def bound(self) -> int | None:
        """As `most`, for a constant too."""
        if isinstance(self.constant, list):
            return len(self.constant)
        return self.constant if type(self.constant) is int else self.most

    @property
    def is_there(self) -> str:
        return TRUE if self.matched and not self.optional else f"({self.field('_ID', self.text)} IS NOT NULL)"

    def field(self, key: str, otherwise: str) -> str:
        if self.place and key.isidentifier():
            return f"list_extract(properties({self.place[0]}, '{key}'), {self.place[1]})"
        return otherwise

    def named(self, name: str) -> "Value":
        return replace(self, text=name, ends=None, parts=(), place=None, slot=None, clock=None)


def list_of(item: Type) -> Type:
    return Type("list", (("item", item),))


def declared(name: str) -> Type:
    if name.endswith("[]"):
        return list_of(declared(name[:-2]))
    return next((Type(kind) for pattern, kind in _DECLARED if re.fullmatch(pattern, name)), ANY)


def common(types: Iterable[Type]) -> Type:
    return reduce(_either, types, NULL)


def _either(a: Type, b: Type) -> Type:
    if a == b or NULL in (a, b):
        return b if a == NULL else a
    if a.kind == b.kind and [name for name, _ in a.fields] == [name for name, _ in b.fields]:
        fields = tuple((name, _either(each, b[name])) for name, each in a.fields)
        offset = a.offset if a.offset == b.offset else ANY_OFFSET if a.offset or b.offset else None
        return Type(a.kind, fields, a.tables | b.tables, a.clashing | b.clashing, offset=offset)
    if a.holds_entities or b.holds_entities:
        raise QueryError(f"One value cannot be {a} in some places and {b} of another kind in others. Use properties.")
    return FLOAT if a.kind in NUMBERS and b.kind in NUMBERS else ANY


def all_of(conditions: Iterable[str]) -> str:
    return _joined(conditions, " AND ", TRUE, FALSE)


def any_of(conditions: Iterable[str]) -> str:
    return _joined(conditions, " OR ", FALSE, TRUE)


def negated(condition: str) -> str:
    return {TRUE: FALSE, FALSE: TRUE}.get(condition, f"(NOT {condition})")


def when(condition: str, text: str) -> str:
    """NULL where the condition does not hold."""
    return text if condition == TRUE else f"(CASE WHEN {condition} THEN {text} END)"


def of_three(name: str, *given: Value) -> str:
    """A call with three arguments, on ladybug. Once one has met a NULL, it gives NULL for later rows too."""
    stand_ins = {"text": "''", "list": "[]"}
    open_ = [each for each in given if each.constant is VARIES or each.constant is None]
    texts = (f"coalesce({e.text}, {stand_ins.get(e.kind, '1')})" if e in open_ else e.text for e in given)
    return when(all_of(each.is_there for each in open_), f"{name}({', '.join(texts)})")


def _joined(conditions: Iterable[str], operator: str, neutral: str, decisive: str) -> str:
    kept = list(dict.fromkeys(each for each in conditions if each != neutral))
    if decisive in kept or not kept:
        return decisive if kept else neutral
    return kept[0] if len(kept) == 1 else f"({operator.join(kept)})"
