"""Turns the clauses of a question into conditions: "with more than two orders", "who never paid", "not in France"."""

from groundplan.planning.rules.figures import implied
from groundplan.planning.rules.intent import (
    Compare,
    Condition,
    During,
    Has,
    Joined,
    Measure,
    Misread,
    Not,
    Subject,
    Total,
    all_of,
    each_total,
    entities_in,
    negated,
    parts_of,
    totals_in,
)
from groundplan.planning.rules.items import Item
from groundplan.planning.rules.joins import Via, meeting, reaches
from groundplan.planning.rules.outline import Clause, Outline
from groundplan.planning.rules.schema import Entity
from groundplan.planning.rules.scope import dated, is_near, part_of, scoped
from groundplan.planning.rules.worth import lines_of, own_worth


def subject_of(noun: Item | None, entity: Entity | None, via: Via) -> Subject:
    """`entity` has the date that a unit such as "month" is about."""
    noun = noun.per if noun and noun.tag == "GROUP" else noun
    if noun and noun.tag == "UNIT" and entity:
        return part_of(noun, entity, via)
    if noun is None or noun.tag not in ("THING", "FIELD"):
        raise Misread
    return noun.value  # type: ignore[no-any-return]


def settled(
    measure: Measure, about: list[Entity], conditions: list[Condition], things: list[Entity], via: Via
) -> Measure:
    """A measure with its conditions applied, over rows that each belong to one of the groups `about`."""

    def settle(total: Total) -> Total:
        entity, fn, of = total.entity, total.fn, total.of
        if not reaches(entity, *about):
            entity = meeting([entity, *about], via)
            if fn == "count" and of is None:
                fn, of = ("distinct", total.entity) if total.entity.key else (fn, of)
            elif fn not in ("distinct", "min", "max"):
                raise Misread(f"A row of {total.entity} would count once for each of its {entity}.")
        where = scoped(entity, (*total.where, *conditions), things, via)
        narrowing = [t.entity for each in where if isinstance(each, Has) for t in totals_in(each.measure) if t.where]
        if fn == "sum" and any(table in lines_of(entity) and own_worth(table) for table in narrowing):
            raise Misread  # the revenue from desserts is not that of the orders that have one
        return Total(fn, entity, of, where)

    return each_total(measure, settle)


def conditions_of(outline: Outline, via: Via) -> tuple[list[Condition], list[Entity], list[Condition]]:
    """All that the question requires, the tables that it merely names, and the conditions that "excluding" sets."""
    found: list[Condition] = []
    excluded: list[Condition] = []
    main = outline.main
    where, tables = main.where, main.tables
    for item in main.conditions:
        if each := _each_of(item, outline, via):
            inner = {part for test in each for part in parts_of(test)}
            where = [other for other in where if other != item.value and other not in inner]
            found += each
        elif item.words == ("and",) and "both" in outline.marks:
            raise Misread
    for clause in outline.clauses:
        if not clause.negation and not clause.test:
            where, tables = [*where, *clause.where], [*tables, *clause.tables]
        elif clause.negation and clause.negation.tag == "except":
            condition = _tested(clause, [], via) if clause.test else _plain(clause, via)
            excluded.append(condition)
        elif clause.test:
            found.append(_tested(clause, where, via))
        else:
            found.append(absence := _absent(clause, via))
            lacking = {total.entity for each in parts_of(absence) for total in totals_in(each)}
            if not clause.is_apart and any(
                entities_in(each) & lacking - {clause.subject and clause.subject.value.entity} for each in main.where
            ):
                raise Misread  # "countries where English is not official" is about one row, and not about two
    for each in (each for clause in outline.clauses if clause.test for each in _shared(clause, via)):
        where.append(each)
    return [*where, *found], tables, excluded


def _plain(clause: Clause, via: Via) -> Condition:
    """Any of the values that follow "excluding"."""
    others = [each for each in clause.things if each is not clause.subject]
    if others or not clause.where:
        raise Misread
    return all_of(*clause.where)


def _each_of(item: Item, outline: Outline, via: Via) -> list[Condition]:
    """No row has two values at once, so "bought tea and coffee" asks for a row with each."""
    condition = item.value
    if item.words != ("and",) or not outline.nouns:
        return []
    noun = outline.nouns[0]
    subject = subject_of(noun, None, via) if noun.tag in ("THING", "FIELD") else None
    if subject is None:
        return []
    condition = dated(condition, subject.entity, via)
    if "both" not in outline.marks and is_near(condition, subject.entity):
        return []
    if isinstance(subject, Entity) and is_near(condition, subject):
        return []
    table = meeting([subject.entity, *entities_in(condition), *outline.main.tables], via)
    if isinstance(condition, Compare):
        singly: list[Condition] = [Compare(condition.cell, "in", (value,)) for value in condition.values]
    else:
        singly = list(condition.conditions) if isinstance(condition, Joined) else [condition]
    others = [each for each in outline.main.where if each != item.value and is_near(each, table)]
    others = [each for each in others if not _is_about(each, subject)]
    return [Has(subject, Total("count", table, None, (each, *others))) for each in singly]


def _measure(clause: Clause, subject: Item | None, via: Via) -> Measure:
    assert clause.test
    figure = clause.test[0]
    if figure is None:  # "three times"
        if subject is None or (subject.tag == "THING" and not clause.tables):
            raise Misread
        return Total("count", (clause.tables or [subject.value.entity])[0])
    return implied(figure) if isinstance(figure, Item) else figure  # type: ignore[no-any-return]


def _tested(clause: Clause, where: list[Condition], via: Via) -> Condition:
    assert clause.test
    _, op, than = clause.test
    measure = _measure(clause, clause.subject, via)
    subject = subject_of(clause.subject, next(totals_in(measure)).entity, via)
    if subject is next(totals_in(measure)).entity and next(totals_in(measure)).fn == "count":
        raise Misread
    # What is said of the rows that are counted, before the test or after it, narrows the count.
    inner = [each for each in (*where, *clause.where) if not _is_about(each, subject)]
    about = [subject.entity]
    figures = (settled(e, about, inner, clause.tables, via) if not isinstance(e, int | float) else e for e in than)
    found = Has(subject, settled(measure, about, inner, clause.tables, via), "=" if op == "in" else op, tuple(figures))
    if isinstance(subject, Entity):
        where[:] = [each for each in where if each not in inner or not isinstance(each, During)]
    return Not(found) if clause.negation else found


def _shared(clause: Clause, via: Via) -> list[Condition]:
    """The conditions after a test that are about its subject, or about all the rows if it is not a table."""
    subject = clause.subject.per if clause.subject and clause.subject.tag == "GROUP" else clause.subject
    if subject is None or subject.tag != "THING":
        return clause.where if not clause.negation else []
    return [each for each in clause.where if _is_about(each, subject.value)]


def _is_about(condition: Condition, subject: Subject) -> bool:
    return isinstance(subject, Entity) and is_near(condition, subject)


def _absent(clause: Clause, via: Via) -> Condition:
    where, subject = clause.where, clause.subject and subject_of(clause.subject, None, via)
    if subject is None:
        if clause.things:
            raise Misread
        return negated(all_of(*where))
    entity = subject.entity
    if not isinstance(subject, Entity):
        is_in_time = any(isinstance(each, During) for each in where)
        if not (clause.has_verb or clause.things or is_in_time):
            return negated(all_of(*where))
        if not where and reaches(entity, *clause.tables):
            raise Misread
        table = meeting([entity, *clause.tables, *(e for each in where for e in entities_in(each))], via)
        return Not(Has(subject, Total("count", table, None, scoped(table, where, [], via))))
    others = [table for table in clause.tables if table is not entity]
    if len(others) == 1 and not where and reaches(entity, *others):  # "with no manager"
        edges = [edge for edge in entity.parents if edge.parent is others[0] and (edge in via or len(entity.parents))]
        edges = [edge for edge in edges if edge in via] or edges
        if len(edges) != 1:
            raise Misread
        return Not(Compare(edges[0].columns[0], "known"))
    below = [table for table in others if not reaches(entity, table)]
    where = [dated(each, below[0] if below else entity, via) for each in where]
    if not (found := scoped(entity, where, others, via)):
        raise Misread
    if any(isinstance(each, Has) for each in found):
        near = [each for each in found if not isinstance(each, Has)]
        return all_of(negated(all_of(*(each for each in found if isinstance(each, Has)))), *near)
    return negated(all_of(*found))
