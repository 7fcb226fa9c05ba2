"""WITH and RETURN."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from groundplan.core.errors import QueryError
from groundplan.cypher import tree as t
from groundplan.cypher.translation import values as v
from groundplan.cypher.translation.aggregates import aggregated, aggregates_in
from groundplan.cypher.translation.entities import shown
from groundplan.cypher.translation.values import Value
from groundplan.cypher.translation.writer import Writer, names_in

K = TypeVar("K")


class _Columns:
    """Those of one WITH. A variable keeps its name, and a value is computed once."""

    def __init__(self, w: Writer) -> None:
        self._w, self._names = w, dict[str, str]()

    def name(self, text: str, hint: str | None = None) -> str:
        if text not in self._names:
            self._names[text] = text if re.fullmatch(r"[a-z]+_\d+", text) else self._w.fresh(hint)
        return self._names[text]

    def add(self, value: Value, hint: str | None = None) -> Value:
        return value.named(self.name(value.text, hint))

    def settled(self, values: Mapping[K, Value]) -> tuple[str, dict[K, Value]]:
        """What must follow the WITH, and its values after that. ladybug would run a subquery anew for an aggregate."""
        asked = (name for text, name in self._names.items() if self._w.on_ladybug and "{ MATCH " in text)
        copies = {name: self._w.fresh() for name in asked}
        after = {key: each.named(copies[each.text]) if each.text in copies else each for key, each in values.items()}
        return "".join(f" UNWIND [{name}] AS {copy}" for name, copy in copies.items()), after

    def __str__(self) -> str:
        return ", ".join(name if text == name else f"{text} AS {name}" for text, name in self._names.items())


def items_of(w: Writer, clause: t.Projection) -> list[t.Item]:
    if clause.star and not (w.scope or clause.items):
        raise QueryError(f"{clause.keyword} * has no variables to give.")
    return [*(t.Item(t.Variable(name)) for name in sorted(w.scope) if clause.star), *clause.items]


def projected(w: Writer, clause: t.Projection, *, is_result: bool = False) -> tuple[str, list[Value]]:
    """The clause and its items. After a WITH, the writer's scope is what it passes on."""
    items, before = items_of(w, clause), w.scope
    names = [item.alias or (item.value.name if isinstance(item.value, t.Variable) else None) for item in items]
    if clause.keyword == "WITH" and None in names:
        raise QueryError("Each value in WITH needs a name. Add AS and one.")
    for name in (name for at, name in enumerate(names) if name and name in names[:at]):
        raise QueryError(f"{clause.keyword} has two columns called {name}. Rename one with AS.")
    is_grouped = clause.distinct or any(any(aggregates_in(item.value)) for item in items)
    with w.where(scope=before, known={}):
        first = _grouped(w, clause, items) if is_grouped else ""
        values = [w.value(item.value) for item in items]
        aliases = {name: value for name, value in zip(names, values, strict=True) if name}
        known = {e: each for e, each in w.known.items() if not (isinstance(e, t.Variable) and e.name in aliases)}
        with w.where(scope=w.scope | aliases, known=known):
            rest = _ordered(w, clause)
        within = w.scope
    columns = _Columns(w)
    if clause.keyword == "RETURN":
        results = [shown(w, value) for value in values] if is_result else values
        listed = ", ".join(f"{each.text} AS c{at}" for at, each in enumerate(results))
        return f"{first}RETURN {listed}{rest}", [replace(a, held=b.held) for a, b in zip(values, results, strict=True)]
    passed = {name: columns.add(value, name) for name, value in aliases.items()}
    w.scope, where = w.outer | passed, ""
    if clause.where:
        # It may still use the variables before, or the aggregates.
        used = {name: columns.add(within[name]) for name in sorted(names_in(clause.where) & within.keys() - {*passed})}
        computed = {e: columns.add(each) for e, each in known.items() if e in clause.where.walk()}
        with w.where(scope=used | w.scope, known=computed):
            where = f" WHERE {w.condition(clause.where)}"
    copies, w.scope = columns.settled(w.scope)
    where += copies
    if w.on_ladybug and clause.order:
        # It sorts only before a SKIP or a LIMIT, and drops the sort, but not the LIMIT, if an aggregate comes next.
        rest += " SKIP 0" * (clause.skip is None and clause.limit is None)
        where += f" UNWIND [0] AS {w.fresh()}"
    return f"{first}WITH {columns}{rest}{where}", values


def _grouped(w: Writer, clause: t.Projection, items: list[t.Item]) -> str:
    """A WITH of the keys and the aggregates, which are all that is in scope after it."""
    keys = [item for item in items if not any(aggregates_in(item.value))]
    calls = [call for item in items for call in aggregates_in(item.value)]
    aliases = {item.alias for item in items} - w.scope.keys()
    later = [each for each in (*(sort.value for sort in clause.order), clause.where) if each and calls]
    calls += [call for each in later for call in aggregates_in(each) if aliases.isdisjoint(names_in(call))]
    if w.on_ladybug and not calls:  # its DISTINCT keeps every row where the values are constant
        calls.append(t.Call("count", star=True))
    columns, early = _Columns(w), _Columns(w)
    inputs = [*(item.value for item in keys), *(each for call in calls for each in call.arguments)]
    asking = (each for each in inputs if w.on_ladybug and w.scope and any(each.find_all(t.Subquery)))
    copies, ready = early.settled({each: early.add(w.value(each)) for each in asking})
    with w.where(known=ready):
        known = {item.value: columns.add(w.told_apart(w.value(item.value)), item.alias) for item in keys}
        _note_keys(w, known)
        known |= {call: aggregated(w, call, columns.name) for call in calls}
    w.known = known
    w.scope = w.outer | {e.name: value for e, value in known.items() if isinstance(e, t.Variable)}
    return f"WITH *, {early}{copies} " * bool(ready) + f"WITH {'DISTINCT ' * (not calls)}{columns} "


def _note_keys(w: Writer, keys: dict[t.Expression, Value]) -> None:
    """Beside its node, or its node's key, a masked property changes no group."""
    for expression, value in keys.items():
        subject = expression.subject if isinstance(expression, t.Property) else None
        if isinstance(subject, t.Variable) and (entity := w.scope.get(subject.name)) and entity.kind in v.ENTITIES:
            unique = [w.outlook.table(name).key for name in entity.type.tables]
            if subject in keys or all(key and all(t.Property(subject, each) in keys for each in key) for key in unique):
                continue
        w.used(value)


def _ordered(w: Writer, clause: t.Projection) -> str:
    values = [(w.used(w.value(sort.value)), sort.descending) for sort in clause.order]
    for value in (value for value, _ in values if w.on_ladybug and value.kind in ("list", "map", "path", *v.ENTITIES)):
        raise w.lacking(f"sort by {value.type}", "Sort by a property.")
    keys = ", ".join(value.text + " DESC" * descending for value, descending in values if not value.is_constant)
    counts = (
        f" {word} {_count(w, word, each)}" for word, each in (("SKIP", clause.skip), ("LIMIT", clause.limit)) if each
    )
    return f" ORDER BY {keys}" * bool(keys) + "".join(counts)


def _count(w: Writer, word: str, stated: t.Expression) -> str:
    with w.where(scope={}, known={}):
        value = w.value(stated)
    if not value.is_constant and value.kind in ("integer", "any"):
        return value.text
    count = int(value.constant) if isinstance(value.constant, float) and value.constant.is_integer() else value.constant
    if type(count) is not int or count < 0:
        raise QueryError(f"{word} takes a whole number that is not negative.")
    return str(count)
