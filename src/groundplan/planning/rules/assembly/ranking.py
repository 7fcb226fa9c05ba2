"""What a question ranks or sorts by: a column of each row, or a figure over each group."""

from groundplan.planning.rules.assembly.frame import Frame
from groundplan.planning.rules.english import among
from groundplan.planning.rules.figures import aggregate, implied
from groundplan.planning.rules.intent import Cell, Measure, Misread, Total
from groundplan.planning.rules.items import Item, Items, Rank
from groundplan.planning.rules.schema.joins import meeting, reaches
from groundplan.planning.rules.schema.tables import Entity, Field
from groundplan.planning.rules.schema.worth import worth
from groundplan.planning.rules.scope import date_for


def ranked_by(frame: Frame, figures: list[Measure]) -> Cell | Measure | None:
    if not (rank := frame.rank):
        return _sorted_by(frame, figures)
    by, subject = rank.by, rank.subject
    if by is None or by.tag == "times":
        by = frame.outline.marks.get("by", by)
    if by is None and rank.word in ("late", "early") and subject and subject.tag != "UNIT":
        return date_for(subject.value.entity, frame.via)
    if by is None or (subject is None and by.kind is None):
        raise Misread
    if by.kind == "number" and among("places_in_a_race", by.senses):
        raise Misread(f"Say which end of {by.value.name} is meant, as by sorting on it.")
    if by.tag in ("times", "count"):
        return _how_often(frame, by)
    if by.tag == "THING" and by.verb:  # "best selling"
        if by.value.quantity or (worth(by.value) and rank.word not in ("many", "few")):
            raise Misread("Say whether that is by quantity, by value or by count.")
        return Total("count", by.value, None, by.where)
    if by.tag == "FIELD" and by.countable and not by.plural:
        raise Misread  # the highest priority is no count of priorities
    if by.kind not in ("number", "date"):
        return implied(by, many=rank.word in ("many", "few"))
    if subject and not is_single(subject, [by]):
        return _over_each_group(rank, by, subject)
    frame.where += by.where
    column: Cell = by.value
    return column


def _sorted_by(frame: Frame, figures: list[Measure]) -> Measure | None:
    """None unless it is a figure."""
    by, nouns = frame.sort and frame.sort.by, frame.outline.nouns
    if not isinstance(by, Item):
        return None
    if len(same := [each for each in figures if isinstance(each, Total) and each.of == by.value]) == 1:
        return same[0]
    is_summed = by.additive and nouns and not is_single(nouns[-1], [by])
    return implied(by) if is_summed or by.tag == "MEASURE" or (by.tag == "THING" and by.plural) else None


def _how_often(frame: Frame, word: Item) -> Measure:
    table = counted_table(frame)
    if frame.speaks_of_money:  # "spent the most on repairs"
        return aggregate("sum", Item("THING", table, verb=True))
    if not word.words and table not in frame.entities:
        raise Misread("Say what to rank by.")
    if (table.quantity and word.words in ((), ("popular",))) or (not word.words and worth(table)):
        raise Misread(f"Say whether that is by the number of {table}, or by how much they come to.")
    return Total("count", table)


def _over_each_group(rank: Rank, by: Item, subject: Item) -> Measure:
    if by.verb and among("durations", by.senses) and rank.word in ("high", "low"):
        raise Misread(f"Say whether that is by the total, the average or the highest {by.value.name}.")
    if by.additive or (by.kind == "number" and rank.word in ("many", "few")):
        return aggregate("sum", by)
    is_of_a_row = by.kind == "date" or among("prices", by.senses) or (by.verb and subject.tag == "FIELD")
    if not is_of_a_row and (among("averaged", by.senses) or subject.tag != "THING"):
        raise Misread(f"Say whether that is by the total, the average or the highest {by.value.name}.")
    return aggregate("max" if rank.descending else "min", by)


def counted_table(frame: Frame) -> Entity:
    """What a bare "how many" or "most often" counts: the rows that all the rest of the question is about."""
    found = meeting(frame.entities, frame.via)
    subjects = [item.value for item in (*frame.outline.groups, *frame.outline.ranked)]
    if found in subjects or (found.key and found.key in subjects):
        if len(children := {edge.child for edge in found.children}) != 1:
            raise Misread
        (found,) = children
    return found


def is_single(subject: Item, columns: Items) -> bool:
    """Whether each of the subject has just one value in those columns."""
    tables = [each.value.entity for each in columns]
    if subject.tag == "THING":
        return reaches(subject.value, *tables)
    column = subject.value
    return isinstance(column, Field) and (column.unique or column.identifies) and reaches(column.entity, *tables)
