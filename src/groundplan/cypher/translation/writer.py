"""The state of one translation, and how names and constants are written."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from itertools import count
from typing import Any

from groundplan.core.errors import QueryError
from groundplan.core.result import to_json
from groundplan.cypher import tree as t
from groundplan.cypher.outlook import Outlook
from groundplan.cypher.spelling import quote
from groundplan.cypher.translation import values as v
from groundplan.cypher.translation.values import Origin, Type, Value

_PLAIN_TEXT = re.compile(r"[\w *%.,:|+-]{0,200}", re.ASCII)
_CONSTANTS = {bool: v.BOOLEAN, int: v.INTEGER, float: v.FLOAT, str: v.TEXT, date: v.DATE, timedelta: v.DURATION}
_ON_LADYBUG = {
    "integer": "INT64", "float": "DOUBLE", "text": "STRING", "boolean": "BOOL",
    "date": "DATE", "timestamp": "TIMESTAMP", "duration": "INTERVAL",
}  # fmt: skip


class Writer(ABC):
    def __init__(self, outlook: Outlook, values: Mapping[str, Any] | None, longest: int = 1) -> None:
        self.outlook, self.on_ladybug = outlook, outlook.dialect == "ladybug"
        self.values = values
        """None where the query is only checked."""
        self.longest = longest
        """On ladybug, how many items of a list a loop is written out for."""
        self.scope: dict[str, Value] = {}
        self.outer: dict[str, Value] = {}
        """Those of the query around a subquery, which no WITH drops."""
        self.known: dict[t.Expression, Value] = {}
        """Aggregates and the keys that they are grouped by, once they are computed."""
        self.subject: Value | None = None
        """While a row rule is written, the node or relationship whose properties its names are."""
        self.fence = v.TRUE
        """Where this fails, properties read as NULL, so that no condition can fail on what the caller may not see."""
        self.branch = v.TRUE
        """Where this fails the value is not wanted, though ladybug computes it."""
        self.counting = False
        """Within COUNT { }, where ladybug may drop the outer rows that count 0 unless their nodes are matched again."""
        self.repeats_count = True
        """Whether the result would change if the MATCH at hand gave a row twice."""
        self.correlated: frozenset[str] = frozenset()
        """On ladybug, the variables from before that a subquery or an OPTIONAL MATCH uses as they are."""
        self.parameters: dict[str, Any] = {}
        self.trials: dict[str, str] = {}
        """Queries that must find nothing for the translation to be right, each with what to say if it does."""
        self.read: dict[str, None] = {}
        self.misused: dict[str, None] = {}
        self._numbers, self._bound = count(1), dict[str, str]()

    @abstractmethod
    def single(self, query: t.Single, *, is_result: bool) -> tuple[str, list[Value]]:
        """The text of a query with no UNION, and what it returns."""

    @abstractmethod
    def value(self, expression: t.Expression, *, as_list: bool = False) -> Value:
        """With `as_list`, a reference stands for all of its values."""

    def condition(self, expression: t.Expression) -> str:
        found = self.used(self.value(expression))
        if found.kind not in ("boolean", *v.UNKNOWN):
            raise QueryError(f"A condition must be true or false, and this one is {found.type}.")
        return self.cast(found, v.BOOLEAN).text

    def used(self, value: Value) -> Value:
        """Notes that more is done with it than to show it."""
        self.misused |= dict.fromkeys(sorted(origin.name for origin in value.held if origin.masked))
        return value

    def told_apart(self, value: Value) -> Value:
        """For grouping by it."""
        if self.on_ladybug and value.undirected:  # it would keep each once for either direction
            raise self.lacking("group by a relationship that has no arrow", "Give it one, or group by id().")
        return value

    @contextmanager
    def where(self, **state: Any) -> Iterator[None]:
        before = {name: getattr(self, name) for name in state}
        vars(self).update(state)
        try:
            yield
        finally:
            vars(self).update(before)

    @contextmanager
    def binding(self, variables: Mapping[str, Value]) -> Iterator[None]:
        known = {e: value for e, value in self.known.items() if variables.keys().isdisjoint(names_in(e))}
        with self.where(scope={**self.scope, **variables}, known=known):
            yield

    def fresh(self, name: str | None = None) -> str:
        """No name that the query's writer chose reaches the engine: ladybug takes `n` and `N` for one."""
        return f"{re.sub('[^a-z]', '', (name or '').lower())[:20] or 'v'}_{next(self._numbers)}"

    def name(self, name: str) -> str:
        if "\\" in name or (self.on_ladybug and "`" in name):  # the engines differ in what these escape
            raise QueryError(f"The name {name[:60]} cannot be used in a query: it holds a backslash or a backtick.")
        return quote(name)

    def constant(self, given: Any, held: frozenset[Origin] = frozenset(), is_given: bool = False) -> Value:
        plain = self._plain(given)
        kind = _type_of(plain)
        if plain is None or isinstance(plain, bool):
            text = str(plain).lower().replace("none", "null")
        elif isinstance(plain, int | float) and not is_given and math.isfinite(plain):
            text = re.sub("^(-.*)", r"(\1)", repr(plain).replace("e+", "e"))
        elif isinstance(plain, str) and not is_given and _PLAIN_TEXT.fullmatch(plain):
            text = f"'{plain}'"
        else:  # so the engine meets no quote or escape that it might read in its own way
            name = self._bound.setdefault(repr(plain), f"p{len(self._bound) + 1}")
            self.parameters[name], text = plain, f"\0{name}\0"
            if self.on_ladybug and (spelt := _spelt(kind)):
                text = f"CAST({text} AS {spelt})"
        return Value(text, kind, plain, is_given, held)

    def cast(self, value: Value, to: Type) -> Value:
        """For ladybug, which would give the values of a CASE or a list the type of the first."""
        if self.on_ladybug and (spelt := _spelt(to)) and spelt != _spelt(value.type):
            return Value(f"CAST({value.text} AS {spelt})", to, held=value.held)
        return value

    def alike(self, values: Sequence[Value]) -> tuple[list[str], Type]:
        kind = v.common(each.type for each in values)
        if self.on_ladybug and kind == v.ANY and all(each.type != v.ANY for each in values):
            kinds = " and ".join(dict.fromkeys(str(each.type) for each in values if each.type != v.NULL))
            raise self.lacking(f"mix {kinds} in one value", "Give them one type.")
        if (
            self.on_ladybug
            and kind.kind == "map"
            and any(_shape(each.type) not in (_shape(kind), v.NULL) for each in values)
        ):
            raise self.lacking("mix maps whose values differ in type", "Give each key one type.")
        return [self.cast(each, kind).text for each in values], kind

    def lacking(self, what: str, instead: str) -> QueryError:
        return QueryError(f"The embedded graph engine cannot {what}. {instead}")

    def _plain(self, value: Any) -> Any:
        match value:
            case datetime() if value.tzinfo and self.on_ladybug:
                return value.astimezone(UTC).replace(tzinfo=None)
            case int() if not -(2**63) <= value < 2**63:
                raise QueryError(f"{value} is too large for an integer in a graph.")
            case None | bool() | int() | float() | str() | date() | timedelta() | bytes():
                return value
            case Decimal():
                return self._plain(int(value)) if value.as_tuple().exponent == 0 else float(value)
            case dict():
                return {str(key): self._plain(value[key]) for key in sorted(value, key=str)}
            case list() | tuple():
                items = [self._plain(item) for item in value]
                is_mixed = self.on_ladybug and {type(item) for item in items if item is not None} == {int, float}
                return [None if item is None else float(item) for item in items] if is_mixed else items
        return to_json(value)


def names_in(part: t.Part) -> set[str]:
    """Every variable that it mentions, its own included."""
    kinds = (t.Node, t.Relationship)
    named = {each.variable for each in part.walk() if isinstance(each, kinds) and each.variable}
    return named | {each.name for each in part.find_all(t.Variable)}


def _type_of(value: Any) -> Type:
    if isinstance(value, list):
        return v.list_of(v.common(map(_type_of, value)))
    if isinstance(value, dict):
        return Type("map", tuple((key, _type_of(item)) for key, item in value.items()))
    if isinstance(value, datetime):
        return v.ZONED if value.tzinfo else v.TIMESTAMP
    return v.NULL if value is None else _CONSTANTS.get(type(value), v.ANY)


def _shape(kind: Type) -> Type:
    """Without what the engine does not know of."""
    return Type(kind.kind, tuple((key, _shape(each)) for key, each in kind.fields), kind.tables, kind.clashing)


def _spelt(kind: Type) -> str | None:
    if kind.kind == "list":
        return (item := _spelt(kind["item"])) and f"{item}[]"
    return _ON_LADYBUG.get(kind.kind)
