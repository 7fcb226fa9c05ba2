"""A question's outline together with its conditions: all that is known before its figures are worked out."""

from dataclasses import dataclass, replace

from groundplan.planning.rules.assembly.clauses import Conditions
from groundplan.planning.rules.assembly.outline import Outline
from groundplan.planning.rules.assembly.outliner import outline_of
from groundplan.planning.rules.english import among, singular, verbs_of
from groundplan.planning.rules.intent import Compare, Condition, Misread, Total, parts_of
from groundplan.planning.rules.items import Item, Items, Rank, Sort
from groundplan.planning.rules.schema.tables import Edge, Entity, Field

DERIVED = ("share", "CHANGE", "PAIR", "SUCCESSIVE", "difference")
"""The marks that ask for one figure set against another."""


@dataclass
class Frame:
    outline: Outline
    entities: list[Entity]
    """Every table that some word is about, in the question's order."""
    via: frozenset[Edge | Entity]
    where: list[Condition]
    things: list[Entity]
    """The tables that are named. A row must have some row of each."""
    excluded: list[Condition]
    verbs: list[str]

    @property
    def rank(self) -> Rank | None:
        return self.outline.rank

    @property
    def sort(self) -> Sort | None:
        return self.outline.marks["SORT"].value if self.says("SORT") else None

    def says(self, *tags: str) -> bool:
        return not self.outline.marks.keys().isdisjoint(tags)

    @property
    def speaks_of_money(self) -> bool:
        """By a verb that names no column."""
        return any(among("paying", {word, singular(word), *verbs_of(word)}) for word in self.verbs)

    @property
    def wants_figure(self) -> bool:
        """Whether it asks for some things as such, rather than for certain of their columns."""
        shown = self.outline.shown
        return self.says("FIGURE") or (
            len(shown) == 1 and shown[0].tag not in ("name", "id") and not shown[0].is_spelt_out
        )


def frame_of(items: Items, mentioned: Items) -> Frame:
    """`mentioned` are the items before any was rewritten."""
    entities = [e.entity for item in mentioned for e in parts_of(item.value) if isinstance(e, Entity | Field)]
    if not (entities := list(dict.fromkeys(entities))):
        raise Misread
    named = [item for item in mentioned if item.tag == "THING"]
    via = frozenset([*(item.value for item in named), *(item.edge for item in mentioned if item.edge)])
    outline = outline_of(items)
    _settle_who(outline, entities)
    _settle_when(outline, entities)
    found = Conditions(outline, via)
    columns = [item for item in (*outline.shown, *outline.ranked) if item.tag == "FIELD" and item.kind != "number"]
    where = [*found.where, *(each for item in columns for each in item.where)]
    acts = [item.edge.columns[0] for item in named if item.edge and item.verb and item.edge.columns[0].profile.nulls]
    if acts and not any(clause.negation for clause in outline.clauses):  # what was reviewed has a reviewer
        where += [Compare(column, "known") for column in acts]
    # An adviser is someone who advises.
    roles = [item.edge.child for item in named if item.edge and item.edge.child not in via]
    things = found.things + roles * (not any(clause.negation for clause in outline.clauses))
    verbs = [item.words[0] for item in mentioned if item.tag == "verb"]
    return Frame(outline, entities, via, where, things, found.excluded, verbs)


def _settle_who(outline: Outline, entities: list[Entity]) -> None:
    if "who" not in outline.marks or any(item.kind != "number" for item in outline.shown):
        return
    if outline.shown:
        raise Misread
    near = [*entities, *(edge.parent for entity in entities for edge in entity.parents)]
    people = [each for each in dict.fromkeys(near) if _is_people(each)]
    found = [Item("THING", each) for each in people if each in entities] or [Item("THING", each) for each in people]
    columns = (each for each in entities[0].fields if each.kind == "text" and among("people", each.head))
    if len(found := found or [Item("FIELD", each) for each in columns]) != 1:
        raise Misread("Say whom it asks about.")
    outline.shown, outline.nouns = found, [*found, *outline.nouns]
    for clause in outline.clauses:
        clause.subject = clause.subject or found[0]
    if outline.rank and not outline.rank.subject:
        outline.rank = replace(outline.rank, subject=found[0])


def _is_people(entity: Entity) -> bool:
    return len(entity.labels) == 2 or among("people", entity.senses | (entity.key.senses if entity.key else set()))


def _settle_when(outline: Outline, entities: list[Entity]) -> None:
    if "when" not in outline.marks:
        return
    rank = outline.rank
    dates = [rank.by.value] if rank and rank.by and rank.by.kind == "date" else [e.date for e in entities if e.date]
    if len(dates) != 1 or any(item.tag != "THING" for item in outline.shown):
        raise Misread
    if rank and rank.word in ("late", "early"):
        latest = Total("max" if rank.descending else "min", dates[0].entity, dates[0])
        outline.shown, outline.rank = [Item("MEASURE", latest)], None
    elif "verb" in outline.marks or any(each.verb for each in outline.main.conditions):
        raise Misread
    else:
        outline.shown = [Item("FIELD", dates[0])]
