"""The tree of a Cypher statement. Parts are equal if they read the same, wherever they stand."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar, dataclass_transform

from groundplan.core.reference import Reference

P = TypeVar("P", bound="Part")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def _part(kind: type[P]) -> type[P]:
    return dataclass(frozen=True)(kind)


@_part
class Part:
    start: int = field(default=0, kw_only=True, compare=False, repr=False)
    end: int = field(default=0, kw_only=True, compare=False, repr=False)
    """It is `text[start:end]`."""

    def children(self) -> Iterator["Part"]:
        for value in vars(self).values():
            yield from (each for each in (value if isinstance(value, tuple) else (value,)) if isinstance(each, Part))

    def walk(self) -> Iterator["Part"]:
        """This part and all below it, each before its children."""
        pending: list[Part] = [self]
        while pending:
            yield (part := pending.pop())
            pending += reversed(list(part.children()))

    def find_all(self, kind: type[P]) -> Iterator[P]:
        return (part for part in self.walk() if isinstance(part, kind))

    def mapped(self, change: Callable[[Any], "Part"]) -> Self:
        """With each child changed."""

        def changed(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(changed, value))
            return change(value) if isinstance(value, Part) else value

        return replace(self, **{name: changed(value) for name, value in vars(self).items()})


class Expression(Part):
    pass


class Clause(Part):
    pass


@_part
class Literal(Expression):
    value: bool | int | float | str | None
    """A minus before a number is part of it."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Literal) and repr(self.value) == repr(other.value)  # 1 is neither 1.0 nor true

    def __hash__(self) -> int:
        return hash(self.value)


@_part
class Parameter(Expression):
    key: str
    reference: Reference = field(compare=False)


@_part
class Variable(Expression):
    name: str


@_part
class Property(Expression):
    subject: Expression
    key: str


@_part
class Index(Expression):
    subject: Expression
    index: Expression


@_part
class Slice(Expression):
    subject: Expression
    low: Expression | None
    high: Expression | None


@_part
class Unary(Expression):
    operator: str
    """-, NOT, IS NULL or IS NOT NULL."""
    operand: Expression


@_part
class Binary(Expression):
    operator: str
    """= <> < <= > >= + - * / % ^ =~ IN, STARTS WITH, ENDS WITH or CONTAINS. `a < b < c` is a Logical of two."""
    left: Expression
    right: Expression


@_part
class Logical(Expression):
    operator: str
    """AND, OR or XOR."""
    operands: tuple[Expression, ...]


@_part
class Call(Expression):
    name: str
    """In lower case, with any namespace."""
    arguments: tuple[Expression, ...] = ()
    distinct: bool = False
    star: bool = False


@_part
class Cast(Expression):
    operand: Expression
    type: str


@_part
class ListOf(Expression):
    items: tuple[Expression, ...]


@_part
class Entry(Part):
    key: str
    value: Expression


@_part
class MapOf(Expression):
    entries: tuple[Entry, ...]


@_part
class MapProjection(Expression):
    subject: Variable
    entries: tuple[Entry, ...]
    """`.name` is `name: subject.name`, and `x` is `x: x`."""
    star: bool = False


@_part
class When(Part):
    condition: Expression
    value: Expression


@_part
class Case(Expression):
    subject: Expression | None
    branches: tuple[When, ...]
    otherwise: Expression | None = None


@_part
class Comprehension(Expression):
    """`[x IN source WHERE ... | value]`, or a `quantifier` (all, any, none, single) of `x IN source WHERE ...`."""

    variable: str
    source: Expression
    where: Expression | None = None
    value: Expression | None = None
    quantifier: str | None = None


@_part
class Reduce(Expression):
    accumulator: str
    initial: Expression
    variable: str
    source: Expression
    value: Expression


@_part
class HasLabels(Expression):
    subject: Expression
    labels: tuple[tuple[str, ...], ...]
    """As a node's."""


@_part
class Node(Part):
    variable: str | None = None
    labels: tuple[tuple[str, ...], ...] = ()
    """It has one of each: `:A:B` is ((A,), (B,)), and `:A|B` is ((A, B),)."""
    properties: MapOf | None = None
    where: Expression | None = None


@_part
class Relationship(Part):
    variable: str | None = None
    types: tuple[str, ...] = ()
    """It has one of them."""
    direction: str = "-"
    """One of -> <- -"""
    hops: tuple[int, int | None] | None = None
    """The least and the most, if its length varies."""
    properties: MapOf | None = None
    where: Expression | None = None
    """Both hold of each hop."""


@_part
class Path(Part):
    nodes: tuple[Node, ...]
    relationships: tuple[Relationship, ...] = ()
    """Each joins the node at its index to the next."""
    variable: str | None = None
    shortest: str | None = None
    """one, or all."""


@_part
class PatternComprehension(Expression):
    path: Path
    where: Expression | None
    value: Expression


@_part
class Match(Clause):
    paths: tuple[Path, ...]
    where: Expression | None = None
    optional: bool = False


@_part
class Unwind(Clause):
    source: Expression
    variable: str


@_part
class Item(Part):
    value: Expression
    alias: str | None = None


@_part
class Sort(Part):
    value: Expression
    descending: bool = False


@_part
class Projection(Clause):
    keyword: str
    """WITH or RETURN."""
    items: tuple[Item, ...]
    star: bool = False
    distinct: bool = False
    order: tuple[Sort, ...] = ()
    skip: Expression | None = None
    limit: Expression | None = None
    where: Expression | None = None


@_part
class Assignment(Part):
    """`n.key = value`, `n = map` or `n += map`. With no value, `target` is the labels to set."""

    target: Expression
    value: Expression | None = None
    adds: bool = False


@_part
class Create(Clause):
    paths: tuple[Path, ...]


@_part
class Merge(Clause):
    path: Path
    on_create: tuple[Assignment, ...] = ()
    on_match: tuple[Assignment, ...] = ()


@_part
class Set(Clause):
    assignments: tuple[Assignment, ...]


@_part
class Remove(Clause):
    targets: tuple[Expression, ...]


@_part
class Delete(Clause):
    targets: tuple[Expression, ...]
    detach: bool = False


@_part
class Single(Part):
    clauses: tuple[Clause, ...]


@_part
class Query(Part):
    parts: tuple[Single, ...]
    """More than one are joined by UNION."""
    all: bool = False


@_part
class Subquery(Expression):
    """A pattern that stands as a condition, or in `exists()` or `size()`, is one too."""

    kind: str
    """EXISTS, COUNT or COLLECT."""
    query: Query
