"""Applies a question's conditions to the rows of one table, wherever in the schema they are about."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date

from groundplan.core.words import listing
from groundplan.planning.rules.english import among
from groundplan.planning.rules.english.periods import MONTHS, Period
from groundplan.planning.rules.intent import (
    Compare,
    Condition,
    During,
    Has,
    Joined,
    Measure,
    Misread,
    Not,
    Part,
    Subject,
    Total,
    each_total,
    entities_in,
    totals_in,
)
from groundplan.planning.rules.items import Item
from groundplan.planning.rules.schema.joins import Via, meeting, reaches
from groundplan.planning.rules.schema.tables import Entity, Field
from groundplan.planning.rules.schema.worth import lines_of, own_worth

_FINER = ("year", "quarter", "month")


def date_for(entity: Entity, via: Via) -> Field:
    """When a row happened: its own date, that of the row that it is part of, or that of a table that is named."""
    if entity.date:
        return entity.date
    named = [each for each in via if isinstance(each, Entity) and each is not entity and each.date]
    named = [e for e in named if not (reaches(entity, e) and e.date and among("foundings", e.date.senses))]
    wholes = [] if entity.dates else [edge.parent for edge in entity.parents]
    wholes += [edge.parent for whole in wholes if not whole.dates for edge in whole.parents]
    dated = [each for each in dict.fromkeys(wholes) if each.date and not among("foundings", each.date.senses)]
    for found in ([each for each in named if reaches(entity, each)], dated, named):
        if len(found) == 1 and found[0].date:
            return found[0].date
    dates = listing([each.name for each in entity.dates], last="or")
    raise Misread(f"Say which date is meant: {dates}." if dates else f"{entity} has no date that can be read.")


def part_of(unit: Item, entity: Entity, via: Via) -> Field | Part:
    column = unit.about.value if unit.about else date_for(entity, via)
    if column.parts and unit.value == "year":
        return column.parts[0]
    if column.grain == unit.value != "day":
        return column
    if column.grain == "year" or (column.grain == "month" and unit.value not in _FINER):
        raise Misread(f"{column} does not go down to the {unit.value}.")
    return Part(column, unit.value)


def dated(condition: Condition, entity: Entity, via: Via) -> Condition:
    match condition:
        case During(period, said, beside):
            column = said or date_for(entity, via)
            if not said and beside not in (None, column):
                raise Misread(f"Say which date is meant: {column} or {beside}.")
            if column.parts and all(not day or (day.month, day.day) == (1, 1) for day in (period.start, period.end)):
                column = column.parts[0]
            return During(_fitted(period, column), column)
        case Not():
            return Not(dated(condition.condition, entity, via))
        case Joined():
            return replace(condition, conditions=tuple(dated(each, entity, via) for each in condition.conditions))
    return condition


def _fitted(period: Period, column: Field) -> Period:
    if period.yearless:
        first, last = column.span or (date.min, date.max)
        years = [period.in_year(year) for year in range(first.year, last.year + 1)[:3] if column.span]
        years = [each for each in years if (each.start or first) <= last and (each.end or last) >= first]
        if len(years) != 1:
            raise Misread(f"Say which year: {column} runs from {first} to {last}.")
        (period,) = years
    size = MONTHS.get(column.grain or "")
    if size and any(day and (day.day > 1 or (day.month - 1) % size) for day in (period.start, period.end)):
        raise Misread(f"{column} holds only the {column.grain}.")
    return period


def is_near(condition: Condition, entity: Entity) -> bool:
    """Whether each row of the table either meets it or does not."""
    tables = entities_in(condition)
    return bool(tables) and reaches(entity, *tables)


def scoped(
    entity: Entity, conditions: Iterable[Condition], things: Sequence[Entity], via: Via
) -> tuple[Condition, ...]:
    """A row must meet those that are near. For the others, and for each of `things`, it must have a row that does."""
    found = list(dict.fromkeys(dated(each, entity, via) for each in conditions))
    _refuse_contradiction(found)
    far = [each for each in found if not is_near(each, entity)]
    tables = [table for each in far for table in entities_in(each)] + [e for e in things if not reaches(entity, e)]
    bridges: dict[tuple[Entity, Entity], list[Condition]] = defaultdict(list)
    for table in tables:
        turn, bridge = _bridge(entity, table, tables, via)
        bridges[turn, bridge] += [each for each in far if table in entities_in(each) and is_near(each, bridge)]
    if {each for some in bridges.values() for each in some} != set(far):
        raise Misread
    some = (Has(turn, Total("count", b, None, tuple(dict.fromkeys(each)))) for (turn, b), each in bridges.items())
    return (*(each for each in found if each not in far), *some)


def _bridge(entity: Entity, table: Entity, others: Sequence[Entity], via: Via) -> tuple[Entity, Entity]:
    """The table that has rows about both, and whom they are about: `entity`, or a named table that it belongs to."""
    turns = [
        entity,
        *(each for each in via if isinstance(each, Entity) and each is not entity and reaches(entity, each)),
    ]
    problem = Misread()
    for turn, goals in ((turn, goals) for goals in (others, [table]) for turn in turns):
        try:
            return turn, meeting([turn, *goals], via)
        except Misread as error:
            problem = error
    raise problem


def _refuse_contradiction(conditions: Sequence[Condition]) -> None:
    """Two values of one column, or two periods, belong to different parts of the question."""
    cells = [each.cell for each in conditions if isinstance(each, Compare) and each.op == "in"]
    periods = [each for each in conditions if isinstance(each, During)]
    cells += [
        each.field for each in periods if each.field and ((each.period.start and each.period.end) or len(periods) > 1)
    ]
    if len(set(cells)) < len(cells):
        raise Misread


def subject_of(noun: Item | None, entity: Entity | None, via: Via) -> Subject:
    """`entity` has the date that a unit such as "month" is about."""
    noun = noun.value if noun and noun.tag == "GROUP" else noun
    if noun and noun.tag == "UNIT" and entity:
        return part_of(noun, entity, via)
    if noun is None or not isinstance(noun.value, Subject):
        raise Misread
    return noun.value


def settled(
    measure: Measure, about: list[Entity], conditions: list[Condition], things: list[Entity], via: Via
) -> Measure:
    """A measure with its conditions applied, over rows that each belong to one of the groups `about`."""

    def settle(total: Total) -> Total:
        entity, fn, of = total.entity, total.fn, total.of
        if not reaches(entity, *about):
            entity = meeting([entity, *about], via)
            if fn == "count" and of is None:
                fn, of = "distinct", total.entity
            elif fn not in ("distinct", "min", "max"):
                raise Misread(f"A row of {total.entity} would count once for each of its {entity}.")
        where = scoped(entity, (*total.where, *conditions), things, via)
        narrowing = [t.entity for each in where if isinstance(each, Has) for t in totals_in(each.measure) if t.where]
        if of in own_worth(entity) and any(table in lines_of(entity) and own_worth(table) for table in narrowing):
            raise Misread  # the revenue from desserts is not that of the orders that have one
        return Total(fn, entity, of, where)

    return each_total(measure, settle)
