"""What each name in a Cypher query stands for, and which stored property a value comes from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from groundplan.core.catalog import Catalog, Table
from groundplan.cypher import tree as t
from groundplan.sql.lineage import Origin

P = TypeVar("P", bound=t.Part)
TIDYING = ("tolower", "toupper", "lower", "upper", "trim")
_AGGREGATES = ("count", "sum", "avg", "min", "max", "collect", "stdev", "stdevp", "percentilecont", "percentiledisc")


@dataclass(eq=False)
class Element:
    """A node or a relationship that a pattern matches, under whichever names."""

    part: t.Node | t.Relationship
    """Where it first stands."""
    tables: list[Table]
    """The labels or types that it may have."""

    def __str__(self) -> str:
        return " or ".join(table.name for table in self.tables)

    @property
    def is_single(self) -> bool:
        return isinstance(self.part, t.Node) or self.part.hops is None

    def origins(self, key: str) -> list[Origin]:
        names = ((table, name) for table in self.tables for name in table.column_names if name.lower() == key.lower())
        found = [Origin.of(table, name) for table, name in names]
        return [origin for origin in found if origin.column == key] or found


@dataclass(eq=False)
class Alias:
    item: t.Item
    projection: t.Projection


Scope = dict[str, Element | Alias | None]
"""None is a path, or an item of a list."""


class Lineage:
    """Parts that read the same are equal, so all here goes by their identity."""

    def __init__(self, tree: t.Query, catalog: Catalog) -> None:
        # Without its graph's dialect, which no SQL knows, a label serves the helpers that the SQL checks have.
        tables = (table.model_copy(update={"dialect": "duckdb"}) for table in catalog.tables if not table.problem)
        self.tree, self.catalog = tree, catalog.holding(tables)
        self.elements: list[Element] = []
        self._parents = {id(child): part for part in tree.walk() for child in part.children()}
        self._meanings: dict[int, Element | Alias | None] = {}
        self._scopes: dict[int, Scope] = {}
        self._read(tree, {})

    @property
    def tables(self) -> list[Table]:
        return list({table.name: table for element in self.elements for table in element.tables}.values())

    @property
    def projections(self) -> list[t.Projection]:
        """Those outside subqueries, which a probe can end with."""
        return [clause for part in self.tree.parts for clause in part.clauses if isinstance(clause, t.Projection)]

    def parent(self, part: t.Part) -> t.Part | None:
        return self._parents.get(id(part))

    def above(self, part: t.Part) -> Iterator[t.Part]:
        """From its parent outwards."""
        while (parent := self.parent(part)) is not None:
            yield (part := parent)

    def enclosing(self, part: t.Part, kind: type[P]) -> P | None:
        return next((each for each in self.above(part) if isinstance(each, kind)), None)

    def around(self, clause: t.Clause) -> tuple[tuple[t.Clause, ...], tuple[t.Clause, ...]]:
        """The clauses before it, and those after."""
        single = self.parent(clause)
        assert isinstance(single, t.Single)
        at = next(at for at, each in enumerate(single.clauses) if each is clause)
        return single.clauses[:at], single.clauses[at + 1 :]

    def scope(self, clause: t.Clause) -> Scope:
        """The names that reach it."""
        return self._scopes[id(clause)]

    def meaning(self, part: t.Part) -> Element | Alias | None:
        return self._meanings.get(id(part))

    def element(self, part: t.Part) -> Element | None:
        return found if isinstance(found := self.meaning(part), Element) else None

    def stands_for(self, value: t.Expression) -> t.Expression:
        return self.stands_for(found.item.value) if isinstance(found := self.meaning(value), Alias) else value

    def workings(self, value: t.Part) -> list[t.Part]:
        """Its parts, and those of whatever its aliases stand for."""
        found, pending = {}, [value]
        while pending:
            for part in (part for part in pending.pop().walk() if id(part) not in found):
                found[id(part)] = part
                pending += [alias.item.value] if isinstance(alias := self.meaning(part), Alias) else []
        return list(found.values())

    def elements_in(self, values: Iterable[t.Part]) -> set[Element]:
        return set(filter(None, (self.element(part) for value in values for part in self.workings(value))))

    def origins(self, value: t.Expression, through: tuple[str, ...] = TIDYING) -> list[Origin]:
        """The property that it is, for each label that may have it."""
        match self.stands_for(value):
            case t.Call(name, (inner,)) if name in through:
                return self.origins(inner, through)
            case t.Property(subject, key) if element := self.element(subject):
                return element.origins(key)
        return []

    def origin(self, value: t.Expression, through: tuple[str, ...] = ()) -> Origin | None:
        return found[0] if len(found := self.origins(value, through)) == 1 else None

    def mentions(self, origin: Origin) -> list[t.Property]:
        return list({id(p): p for p in self.tree.find_all(t.Property) if origin in self.origins(p)}.values())

    def _read(self, part: t.Part, scope: Scope) -> None:
        match part:
            case t.Single():
                scope = dict(scope)
                for clause in part.clauses:
                    self._scopes[id(clause)] = scope
                    scope = self._after(clause, dict(scope))
                return
            case t.Variable():
                self._meanings[id(part)] = scope.get(part.name)
            case t.PatternComprehension():
                self._bind(part.path, scope := dict(scope))
            case t.Comprehension() | t.Reduce():
                own = [part.variable, *([part.accumulator] if isinstance(part, t.Reduce) else [])]
                for child in part.children():
                    self._read(child, scope if child is part.source else scope | dict.fromkeys(own))
                return
        for child in part.children():
            self._read(child, scope)

    def _after(self, clause: t.Clause, scope: Scope) -> Scope:
        if not isinstance(clause, t.Projection):
            for path in clause.paths if isinstance(clause, t.Match) else ():
                self._bind(path, scope)
            self._read(clause, scope)
            return scope | ({clause.variable: None} if isinstance(clause, t.Unwind) else {})
        after = dict(scope) if clause.star else {}
        for item in clause.items:
            self._read(item, scope)
            if name := item.alias or (isinstance(item.value, t.Variable) and item.value.name):
                after[name] = self.element(item.value) or Alias(item, clause)
        for part in filter(None, (*clause.order, clause.where)):
            self._read(part, scope | after)
        return after

    def _bind(self, path: t.Path, scope: Scope) -> None:
        for at, node in enumerate(path.nodes):
            self._bind_one(node, [name for group in node.labels for name in group] or self._beside(path, at), scope)
        for each in path.relationships:
            self._bind_one(each, each.types or [table.name for table in self.catalog.tables if table.ends], scope)
        scope |= {path.variable: None} if path.variable else {}

    def _bind_one(self, part: t.Node | t.Relationship, names: Iterable[str], scope: Scope) -> None:
        if part.variable in scope:
            self._meanings[id(part)] = scope[part.variable or ""]
            return
        self._meanings[id(part)] = element = Element(part, list(filter(None, map(self.catalog.find, names))))
        self.elements.append(element)
        scope |= {part.variable: element} if part.variable else {}

    def _beside(self, path: t.Path, at: int) -> list[str]:
        """The labels that a node with none written can have, given its relationships."""
        labels = [table.name for table in self.catalog.tables if not table.ends]
        for place, outwards in ((at - 1, "<-"), (at, "->")):
            each = path.relationships[place] if 0 <= place < len(path.relationships) else None
            if each and each.types and (each.hops is None or each.hops[0] > 0):
                sides = (0, 1) if each.direction == "-" else (int(each.direction != outwards),)
                ends = (pair for table in map(self.catalog.find, each.types) if table for pair in table.ends)
                reached = {pair[side] for pair in ends for side in sides}
                labels = [label for label in labels if label in reached]
        return labels


def parts_of(*paths: t.Path) -> list[t.Node | t.Relationship]:
    return [*(node for path in paths for node in path.nodes), *(each for path in paths for each in path.relationships)]


def aggregates(part: t.Part) -> list[t.Call]:
    """Those of its own clause, and not of a subquery."""
    if isinstance(part, t.Call) and part.name in _AGGREGATES:
        return [part]
    children = part.items if isinstance(part, t.Projection) else () if isinstance(part, t.Subquery) else part.children()
    return [call for child in children for call in aggregates(child)]


def collapses(projection: t.Projection) -> bool:
    return projection.distinct or bool(aggregates(projection))


def group_keys(projection: t.Projection) -> list[t.Expression]:
    return [item.value for item in projection.items if not aggregates(item)] if collapses(projection) else []


def conjuncts(condition: t.Expression | None) -> list[t.Expression]:
    if isinstance(condition, t.Logical) and condition.operator == "AND":
        return [each for operand in condition.operands for each in conjuncts(operand)]
    return [condition] if condition else []


def all_of(conditions: Iterable[t.Expression | None]) -> t.Expression | None:
    given = tuple(filter(None, conditions))
    return t.Logical("AND", given) if len(given) > 1 else next(iter(given), None)
