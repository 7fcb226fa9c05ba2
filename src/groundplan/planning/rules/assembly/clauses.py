"""Turns the clauses of a question into conditions: "with more than two orders", "who never paid", "not in France"."""

from functools import partial

from groundplan.planning.rules.assembly.outline import Clause, Outline
from groundplan.planning.rules.intent import (
    Compare,
    Condition,
    During,
    Has,
    Joined,
    Misread,
    Not,
    Subject,
    Total,
    all_of,
    entities_in,
    negated,
    parts_of,
    totals_in,
)
from groundplan.planning.rules.items import Item
from groundplan.planning.rules.schema.joins import Via, meeting, reaches
from groundplan.planning.rules.schema.tables import Entity, Field
from groundplan.planning.rules.scope import dated, is_near, scoped, settled, subject_of


class Conditions:
    """All that a question requires."""

    def __init__(self, outline: Outline, via: Via) -> None:
        self._outline, self._via = outline, via
        self._plain, self._compound = outline.main.where, list[Condition]()
        self.things = outline.main.tables
        """The tables that it merely names."""
        self.excluded: list[Condition] = []
        """What follows "excluding"."""
        for item in (each for each in outline.main.conditions if each.joint == "and"):
            self._require_each(item)
        for clause in outline.clauses:
            if clause.excludes:
                self.excluded.append(self._tested(clause, []) if clause.test else _excluded(clause))
            elif clause.test:
                self._compound.append(self._tested(clause, self._plain))
            elif clause.negation:
                self._compound.append(self._absent(clause))
            else:
                self._plain += clause.where
                self.things += clause.tables
        shared = [each for clause in outline.clauses if clause.test and not clause.excludes for each in _shared(clause)]
        self.where = [*self._plain, *shared, *self._compound]

    def _require_each(self, item: Item) -> None:
        """No row has two values at once, so "bought tea and coffee" asks for a row with each."""
        outline = self._outline
        subject = next((noun.value for noun in outline.nouns[:1] if noun.tag in ("THING", "FIELD")), None)
        either = dated(item.value, subject.entity, self._via) if subject else item.value
        if not subject or (
            is_near(either, subject.entity) and (subject is subject.entity or "both" not in outline.marks)
        ):
            is_of_values = isinstance(subject, Field) and bool(self.things or outline.main.has_verb)
            if "both" in outline.marks or is_of_values:
                raise Misread("Say whether that is both of them or either.")
            return
        table = meeting([subject.entity, *entities_in(either), *self.things], self._via)
        singly = either.conditions if isinstance(either, Joined) else (either,)
        if isinstance(either, Compare):
            singly = tuple(Compare(either.cell, "in", (value,)) for value in either.values)
        self._plain.remove(item.value)
        others = [each for each in self._plain if is_near(each, table) and not _is_about(each, subject)]
        self._plain = [each for each in self._plain if each not in others]
        self._compound += [Has(subject, Total("count", table, None, (each, *others))) for each in singly]

    def _tested(self, clause: Clause, earlier: list[Condition]) -> Condition:
        """What is said of the rows that are counted, before the test or after it, narrows the count."""
        assert clause.test
        figure, op, than = clause.test
        if figure is None:
            tables = clause.tables or [each.value.entity for each in [clause.subject] if each and each.tag == "FIELD"]
            if not tables:
                raise Misread
            figure = Total("count", tables[0])
        first = next(totals_in(figure))
        subject = subject_of(clause.subject, first.entity, self._via)
        if subject is first.entity and first.fn == "count":
            raise Misread
        inner = [each for each in (*earlier, *clause.where) if not _is_about(each, subject)]
        settle = partial(settled, about=[subject.entity], conditions=inner, things=clause.tables, via=self._via)
        others = tuple(each if isinstance(each, int | float) else settle(each) for each in than)
        if isinstance(subject, Entity):
            earlier[:] = [each for each in earlier if each not in inner or not isinstance(each, During)]
        found = Has(subject, settle(figure), "=" if op == "in" else op, others)
        return Not(found) if clause.negation and not clause.excludes else found

    def _absent(self, clause: Clause) -> Condition:
        if clause.subject is None:
            if clause.things:
                raise Misread
            return negated(all_of(*clause.where))
        subject = subject_of(clause.subject, None, self._via)
        absence = self._lacking(subject, clause) if isinstance(subject, Entity) else self._never(subject, clause)
        lacking = {total.entity for each in parts_of(absence) for total in totals_in(each)} - {subject.entity}
        if not clause.is_apart and any(entities_in(each) & lacking for each in self._outline.main.where):
            raise Misread  # "countries where English is not official" is about one row, and not about two
        return absence

    def _never(self, value: Subject, clause: Clause) -> Condition:
        """A value is in many rows. "Not in France" is said of each, and "never sold in France" of them all."""
        where = clause.where
        if not (clause.has_verb or clause.things or any(isinstance(each, During) for each in where)):
            return negated(all_of(*where))
        if not where and reaches(value.entity, *clause.tables):
            raise Misread
        table = meeting([value.entity, *clause.tables, *(e for each in where for e in entities_in(each))], self._via)
        if table not in (value.entity, *self._via) and not where:
            raise Misread  # a city has vets by their addresses, and not by some link to its owners
        return Not(Has(value, Total("count", table, None, scoped(table, where, [], self._via))))

    def _lacking(self, entity: Entity, clause: Clause) -> Condition:
        others = [table for table in clause.tables if table is not entity]
        if len(others) == 1 and not clause.where and reaches(entity, *others):  # "with no manager"
            edges = [edge for edge in entity.parents if edge.parent is others[0]]
            if len(edges := [edge for edge in edges if edge in self._via] or edges) != 1:
                raise Misread
            return Not(Compare(edges[0].columns[0], "known"))
        below = next((table for table in others if not reaches(entity, table)), entity)
        found = scoped(entity, [dated(each, below, self._via) for each in clause.where], others, self._via)
        if not found:
            raise Misread
        related = [each for each in found if isinstance(each, Has)] or found
        return all_of(negated(all_of(*related)), *(each for each in found if each not in related))


def _excluded(clause: Clause) -> Condition:
    """In "excluding refunds in 2024", the year may as well be that of the whole question."""
    where = clause.where
    is_dated = len(where) > 1 and any(isinstance(each.value, During) for each in clause.conditions)
    if not where or is_dated or any(each is not clause.subject for each in clause.things):
        raise Misread
    return all_of(*where)


def _shared(clause: Clause) -> list[Condition]:
    """The conditions after a test that are about its subject, or about all the rows if it is not a table."""
    subject = clause.subject.value if clause.subject and clause.subject.tag == "GROUP" else clause.subject
    if subject is None or subject.tag != "THING":
        return [] if clause.negation else clause.where
    return [each for each in clause.where if _is_about(each, subject.value)]


def _is_about(condition: Condition, subject: Subject) -> bool:
    return isinstance(subject, Entity) and is_near(condition, subject)
