"""What an intent filters, groups, measures and ranks, so that two can be told apart in just one respect."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace

from groundplan.planning.rules.intent import (
    Cell,
    Compare,
    Condition,
    Defined,
    During,
    Has,
    Intent,
    Joined,
    Measure,
    Not,
    Through,
    Total,
    each_total,
    totals_in,
)
from groundplan.planning.rules.schema.tables import Entity


@dataclass(frozen=True)
class Filter:
    on: object
    """Its column, or whatever else it tests."""
    test: object
    holds: bool
    is_inner: bool = field(default=False, compare=False)
    """Whether it narrows what something must lack, as "web" does in "with no web orders"."""

    @property
    def is_one_value(self) -> bool:
        return self.holds and isinstance(self.test, tuple) and self.test[0] == "in" and len(self.test[1]) == 1


@dataclass(frozen=True)
class Facets:
    filters: frozenset[Filter]
    figures: frozenset[Measure]
    """Without their conditions."""
    listed: Entity | None
    groups: frozenset[Cell]
    take: tuple[int | None, bool]
    """How many, and whether of each group."""
    order: tuple[Cell | Measure, ...]
    descending: tuple[bool, ...]

    @classmethod
    def of(cls, intent: Intent) -> "Facets":
        own = (each for total in intent.totals for each in total.where)
        conditions = (*intent.where, *own, *intent.having, *map(Not, intent.exclude))
        shown = (*intent.show, *(each.by for each in intent.order))
        return cls(
            frozenset(each for condition in conditions for each in filters_in(condition)),
            frozenset(_bare(each) for each in shown if isinstance(each, Measure)),
            None if intent.groups else intent.root,
            frozenset(intent.groups),
            (intent.take, bool(intent.within)),
            tuple(_bare(each.by) if isinstance(each.by, Measure) else each.by for each in intent.order),
            tuple(each.descending for each in intent.order),
        )

    def changes(self, other: "Facets") -> set[str]:
        """The names of those that differ."""
        return {each.name for each in fields(self) if getattr(self, each.name) != getattr(other, each.name)}

    @property
    def tests(self) -> set[tuple[object, bool]]:
        """The filters, whatever their columns: "in 2023" is another date of returns than of orders."""
        return {(each.test, each.holds) for each in self.filters}

    @property
    def totals(self) -> list[Total]:
        return [total for each in self.figures for total in totals_in(each)]

    @property
    def tables(self) -> set[Entity]:
        """Those whose rows it lists or measures."""
        return {total.entity for total in self.totals} | ({self.listed} if self.listed else set())


def filters_in(condition: Condition, holds: bool = True, is_inner: bool = False) -> Iterator[Filter]:
    match condition:
        case Not():
            yield from filters_in(condition.condition, not holds, is_inner)
        case Through():
            yield from filters_in(condition.condition, holds, is_inner)
        case Joined(op, parts) if (op == "and") == holds:
            yield from (each for part in parts for each in filters_in(part, holds, is_inner))
        case Joined(_, parts):
            either = frozenset(each for part in parts for each in filters_in(part))
            columns = frozenset(each.on for each in either)
            yield Filter(next(iter(columns)) if len(columns) == 1 else columns, either, holds, is_inner)
        case Compare(cell, op, values):
            yield Filter(cell, (op, frozenset(values) if op == "in" else values), holds, is_inner)
        case During(period, column):
            yield Filter(column, period, holds, is_inner)
        case Defined():
            yield Filter(condition, condition.name, holds, is_inner)
        case Has(subject, measure, op, than):
            if not (is_any := holds and (op, than) == (">", (0,))):  # which is how another table's column is reached
                yield Filter((subject, _bare(measure)), (op, than), holds, is_inner)
            within = (each for total in totals_in(measure) for each in total.where)
            yield from (each for part in within for each in filters_in(part, True, is_inner or not is_any))


def _bare(measure: Measure) -> Measure:
    return each_total(measure, lambda total: replace(total, where=()))
