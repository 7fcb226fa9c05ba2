"""Where a Cypher query holds values."""

from collections.abc import Iterator
from dataclasses import replace

from groundplan.core.protocols import SourceView
from groundplan.cypher import tree as t
from groundplan.cypher.parse import parse
from groundplan.planning.playbooks.lifting.spot import Site, Spot

_FORMS = ("round", "substring", "left", "right")


class GraphSpots:
    def __init__(self, site: Site, query: str, view: SourceView) -> None:
        self._site, self._parsed, self._view = site, parse(query), view
        self._tree = self._parsed.tree
        self._parents = {id(child): part for part in self._tree.walk() for child in part.children()}
        self._elements = [part for part in self._tree.walk() if isinstance(part, t.Node | t.Relationship)]

    def __iter__(self) -> Iterator[tuple[Spot, str | None]]:
        """Each with the key of its reference, unless it is a literal."""
        for part in self._tree.walk():
            if isinstance(part, t.Parameter):
                yield self._placed(Spot(self._site, (part.start, part.end), None), part), part.reference.key
            elif isinstance(part, t.Literal) and not isinstance(part.value, bool | None):
                call = self._parents[id(part)]
                whole = call if isinstance(call, t.Call) and call.name == "date" else part
                yield self._placed(Spot(self._site, (whole.start, whole.end), part.value), whole), None

    @property
    def labels(self) -> list[str]:
        """The bounds of a path are among them, since they cannot be parameters."""
        hops = [str(bound) for each in self._tree.find_all(t.Relationship) for bound in each.hops or ()]
        aliases = [item.alias for item in self._tree.find_all(t.Item) if item.alias]
        return [*hops, *aliases, *(name for each in self._elements for name in _names(each))]

    @property
    def columns(self) -> list[str]:
        return [each.key for each in self._tree.find_all(t.Property)]

    @property
    def origins(self) -> dict[str, str]:
        """By column, of those that are a property as it is stored."""
        items = ((item.alias, item.value) for item in self._tree.find_all(t.Item))
        found = {(alias or value.key): self._origin(value) for alias, value in items if isinstance(value, t.Property)}
        return {name.lower(): origin for name, origin in found.items() if origin}

    def _placed(self, spot: Spot, part: t.Part) -> Spot:
        test = self._parents[id(part)]
        if isinstance(test, t.ListOf):
            part, test = test, self._parents[id(test)]
        if isinstance(test, t.Projection) and test.limit is part:
            return replace(spot, role="limit")
        if isinstance(test, t.Entry):
            holder = self._parents[id(self._parents[id(test)])]
            if isinstance(holder, t.Node | t.Relationship):
                return replace(spot, role="equal", column=test.key, origin=self._place(_names(holder), test.key))
            return replace(spot, role="span") if isinstance(holder, t.Call) and holder.name == "duration" else spot
        if not (isinstance(test, t.Binary) and test.operator in ("=", "<>", "IN", "<", "<=", ">", ">=")):
            return replace(spot, role="form") if isinstance(test, t.Call) and test.name in _FORMS else spot
        other = test.right if test.left is part else test.left
        is_equal = test.operator in ("=", "<>", "IN")
        spot = replace(spot, role="equal" if is_equal else "range", tested=self._parsed.written(other))
        if isinstance(other, t.Property):
            return replace(spot, column=other.key, origin=self._origin(other))
        return replace(spot, column=other.name) if isinstance(other, t.Variable) else spot

    def _origin(self, read: t.Property) -> str | None:
        name = read.subject.name if isinstance(read.subject, t.Variable) else ""
        return self._place({n for each in self._elements if each.variable == name for n in _names(each)}, read.key)

    def _place(self, names: set[str], key: str) -> str | None:
        return f"{self._view.name}.{min(names)}.{key}" if len(names) == 1 else None


def _names(element: t.Node | t.Relationship) -> set[str]:
    return {name for some in element.labels for name in some} if isinstance(element, t.Node) else set(element.types)
