"""What a question asks for, in terms of a schema and free of both English and SQL."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from dataclasses import field as dataclass_field

from groundplan.core.catalog import Scalar
from groundplan.planning.rules.english.periods import Period
from groundplan.planning.rules.schema.tables import Edge, Entity, Field


class Misread(Exception):
    """This way of reading the question leads nowhere. The message, if there is one, is worth showing."""


@dataclass(frozen=True)
class Part:
    """The year, quarter, month, week, day or weekday of a date."""

    field: Field
    unit: str

    @property
    def entity(self) -> Entity:
        return self.field.entity


@dataclass(frozen=True)
class Product:
    quantity: Field
    price: Field

    @property
    def entity(self) -> Entity:
        return self.quantity.entity


@dataclass(frozen=True)
class Defined:
    """A metric or a filter from the configuration."""

    entity: Entity
    name: str
    sql: str


Cell = Field | Part | Product
Subject = Entity | Cell
"""What rows can be grouped by, and so what a figure can be about."""


@dataclass(frozen=True)
class Total:
    """One aggregate over the rows of one table."""

    fn: str
    """count, distinct, sum, avg, median, min, max or metric."""
    entity: Entity
    of: "Subject | Defined | None" = None
    where: "tuple[Condition, ...]" = ()

    @property
    def is_a_tally(self) -> bool:
        """Whether it is 0 of no rows, so that it has parts and shares."""
        if isinstance(self.of, Defined):
            return bool(re.fullmatch(r"(?i)\s*(sum|count)\s*\([^()]*(\([^()]*\)[^()]*)*\)\s*", self.of.sql))
        return self.fn in ("count", "distinct", "sum")

    @property
    def rows(self) -> object:
        """Equal for totals that one SELECT can work out. A metric cannot be narrowed but by its WHERE."""
        return (self.entity, self.where) if self.fn == "metric" else self.entity


@dataclass(frozen=True)
class Formula:
    op: str
    """`/`, `%` (the first as a percentage of the second) or `-`."""
    left: "Measure"
    right: "Measure"
    name: str | None = None
    scale: int = 1
    """As in "per 1,000 shipments"."""


@dataclass(frozen=True)
class Across:
    """A measure from beyond the row's own group: of `all` groups together, or of the `previous` period."""

    which: str
    measure: "Measure"


Measure = Total | Formula | Across


@dataclass(frozen=True)
class Compare:
    cell: Cell
    op: str
    """in, between, null, contains, starts, ends, or a sign such as `>=`."""
    values: "tuple[Scalar | Field | Total, ...]" = ()


@dataclass(frozen=True)
class During:
    period: Period
    field: Field | None = None
    """None until it is known whose date is meant."""
    beside: Field | None = dataclass_field(default=None, compare=False)
    """The date of the table that stands just before it in the question."""


@dataclass(frozen=True)
class Has:
    """Holds for those of `subject` whose measure passes a test. Having any is having a count above 0."""

    subject: Subject
    measure: Measure
    op: str = ">"
    than: "tuple[int | float | Measure, ...]" = (0,)


@dataclass(frozen=True)
class Not:
    condition: "Condition"


@dataclass(frozen=True)
class Joined:
    op: str
    """`and` or `or`."""
    conditions: "tuple[Condition, ...]"


@dataclass(frozen=True)
class Through:
    """Holds where the row that one foreign key leads to meets a condition, whatever other keys lead to that table."""

    edge: Edge
    condition: Compare


Condition = Compare | During | Has | Through | Not | Joined | Defined


@dataclass(frozen=True)
class Order:
    by: Cell | Measure
    descending: bool


@dataclass(frozen=True)
class Intent:
    show: tuple[Cell | Measure, ...]
    root: Entity | None = None
    """The table whose rows are listed or, with `groups`, each of whose groups has a row even if it has no figure."""
    where: tuple[Condition, ...] = ()
    """On `root`. Each total has its own."""
    groups: tuple[Cell, ...] = ()
    having: tuple[Has, ...] = ()
    distinct: bool = False
    order: tuple[Order, ...] = ()
    take: int | None = None
    within: tuple[Cell, ...] | None = None
    """If given, `take` counts places within each of these groups, and all who tie for one are kept."""
    decide: bool = False
    exclude: tuple[Condition, ...] = ()
    """The options that a decision sets aside."""
    via: frozenset[Edge | Entity] = frozenset()
    """The joins and tables that the question names, which settle the way from one table to another."""

    @property
    def needs_subqueries(self) -> bool:
        totals = self.totals
        is_narrowed = any(each.fn == "metric" for each in totals) and len({frozenset(e.where) for e in totals}) > 1
        return is_narrowed or len({each.entity for each in totals}) > 1

    @property
    def flags(self) -> list[Condition]:
        """The exclusions that need a column of their own, as no column that is shown tells them."""
        return [e for e in self.exclude if not (isinstance(e, Compare) and e.op == "in" and e.cell in self.show)]

    @property
    def totals(self) -> list[Total]:
        tested = (each for test in self.having for each in (test.measure, *test.than))
        return [total for each in (*self.show, *(e.by for e in self.order), *tested) for total in totals_in(each)]


def totals_in(measure: object) -> Iterator[Total]:
    match measure:
        case Total():
            yield measure
        case Formula():
            yield from (*totals_in(measure.left), *totals_in(measure.right))
        case Across():
            yield from totals_in(measure.measure)


def each_total(measure: Measure, change: Callable[[Total], Total]) -> Measure:
    match measure:
        case Formula():
            return replace(measure, left=each_total(measure.left, change), right=each_total(measure.right, change))
        case Across():
            return replace(measure, measure=each_total(measure.measure, change))
    return change(measure)


def narrowed(measure: Measure, *conditions: Condition) -> Measure:
    return each_total(measure, lambda total: replace(total, where=(*total.where, *conditions)))


def entities_in(condition: Condition) -> set[Entity]:
    """The tables whose row it is about."""
    match condition:
        case Compare():
            return {condition.cell.entity, *(each.entity for each in condition.values if isinstance(each, Field))}
        case During():
            return {condition.field.entity} if condition.field else set()
        case Has():
            return {condition.subject.entity}
        case Through():
            return {condition.edge.child}
        case Not():
            return entities_in(condition.condition)
        case Joined():
            return set().union(*map(entities_in, condition.conditions))
    return {condition.entity}


def parts_of(node: object) -> Iterator[object]:
    """Everything in an intent, at any depth."""
    yield node
    if isinstance(node, tuple):
        for each in node:
            yield from parts_of(each)
    elif type(node).__module__ == __name__:
        yield from parts_of(tuple(vars(node).values()))


def holds_of_none(has: Has) -> bool:
    """Whether one with no rows at all passes the test, as it does "fewer than two"."""
    if not isinstance(has.measure, Total) or not has.measure.is_a_tally:
        return False
    low, *rest = (each if isinstance(each, int | float) else 0 for each in has.than)
    tests = {"=": low == 0, "<>": low != 0, ">": low < 0, ">=": low <= 0, "<": low > 0, "<=": low >= 0}
    return low <= 0 <= rest[0] if rest else tests[has.op]


def may_be_null(value: Cell | Measure) -> bool:
    if isinstance(value, Total) and value.fn in ("count", "distinct"):
        return False
    columns = [each for each in parts_of(value.of if isinstance(value, Total) else value) if isinstance(each, Field)]
    return isinstance(value, Formula) or not columns or any(each.profile.nulls or each.is_numeral for each in columns)


def key_of(subject: Subject) -> Cell:
    """What tells one of the subject from another."""
    if (key := subject.key if isinstance(subject, Entity) else subject) is None:
        raise Misread(f"{subject} has no key.")
    return key


def all_of(*conditions: Condition) -> Condition:
    return conditions[0] if len(conditions) == 1 else Joined("and", conditions)


def negated(condition: Condition) -> Condition:
    return condition.condition if isinstance(condition, Not) else Not(condition)
