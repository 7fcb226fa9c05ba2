"""Which figures a question wants, and what it ranks by, where its words leave that to common sense."""

from groundplan.planning.rules.figures import aggregate, count_of, implied, is_money
from groundplan.planning.rules.frame import Frame
from groundplan.planning.rules.intent import Cell, Compare, During, Measure, Misread, Total
from groundplan.planning.rules.items import Item, Items, has
from groundplan.planning.rules.joins import meeting, reaches
from groundplan.planning.rules.schema import Entity, Field
from groundplan.planning.rules.scope import date_for
from groundplan.planning.rules.vocabulary import among
from groundplan.planning.rules.worth import worth

DERIVED = ("share", "CHANGE", "PAIR", "SUCCESSIVE", "difference")


def take_figures(frame: Frame) -> list[Measure]:
    """Takes them out of what is shown."""
    shown = frame.outline.shown
    nouns = _nouns_for_figures(frame)
    if [item.tag for item in shown] == ["THING", "count"] and not frame.outline.groups and not frame.rank:
        shown = [Item("MEASURE", count_of(shown[0]))]
    figures = [item for item in shown if item.tag in ("MEASURE", "count") or item in nouns]
    made = [_figure(item, frame) for item in figures]
    frame.outline.shown = [item for item in shown if item not in figures]
    return list(dict.fromkeys(made))


def _nouns_for_figures(frame: Frame) -> Items:
    """Those that stand for a total, as in "revenue by region" and "orders per month"."""
    outline = frame.outline
    numbers = [item for item in outline.shown if item.kind == "number" and item not in outline.nouns]
    owners = [e.value for e in (*outline.groups, *outline.nouns) if e.tag == "THING" and not is_money(e)]
    loose = [item for item in numbers if not any(reaches(owner, item.value.entity) for owner in owners)]
    if frame.rank and not frame.says(*DERIVED):
        return loose if frame.rank.subject and not _is_single(frame.rank.subject, numbers) else []
    if has(outline.shown, "MEASURE", "count"):
        return [item for item in (loose or numbers) if item.additive and (item in loose or not outline.groups)]
    if numbers and (frame.says(*DERIVED) or any(group.tag != "THING" for group in outline.groups)):
        return numbers
    if numbers and all(item.additive for item in numbers) and not frame.says("distinct", "which", "SORT"):
        is_counted = len(outline.shown) == 1 and not outline.groups and numbers[0].words[:2] == ("number", "of")
        if is_counted or (loose == numbers and (owners or len(numbers) == len(outline.shown))):
            return numbers
    if loose and outline.groups:
        return loose
    counted = [item for item in outline.shown if item.countable][-1:]
    if frame.says("share") and not outline.shown:
        outline.shown.append(Item("THING", meeting(frame.entities, frame.via), ("rows",)))
        return outline.shown[:]
    if frame.says(*DERIVED):
        return counted if len(outline.shown) == 1 or frame.says("which") else []
    if not counted or len(outline.shown) > 1 or frame.says("which", "list", "distinct"):
        return []
    if counted[0].tag == "THING" and is_money(counted[0], ("mass_nouns",)) and counted[0].plural:
        return counted
    is_a_caption = not frame.says("show") and any(isinstance(each, During) for each in frame.where)
    if is_a_caption and counted[0].tag == "THING" and counted[0].plural and not outline.groups:
        return counted  # "orders last month"
    is_a_noun = counted[0].tag == "THING" or (counted[0].plural and not counted[0].is_spelt_out)
    is_own = any(group.tag == "THING" and reaches(group.value, counted[0].value.entity) for group in outline.groups)
    return counted if outline.groups and is_a_noun and not is_own and not outline.has_predicate else []


def _figure(item: Item, frame: Frame) -> Measure:
    if item.kind == "number" and frame.says("share") and not frame.says("PAIR") and not item.additive:
        if not any(isinstance(each, Compare) and each.cell is item.value for each in frame.where):
            raise Misread
        return Total("count", item.value.entity, item.value, item.where)
    if item.tag != "count":
        return implied(item, many=item.tag == "THING" and frame.says("share"))
    said = [clause.test[0] for clause in frame.outline.clauses if clause.test]
    said += [frame.rank.by.value] if frame.rank and frame.rank.by else []
    return next((each for each in said if isinstance(each, Total)), None) or Total("count", _counted(frame))


def _counted(frame: Frame) -> Entity:
    """What a bare "how many" or "most often" counts: the rows that all the rest of the question is about."""
    found = meeting(frame.entities, frame.via)
    subjects = [*frame.outline.groups, *filter(None, [frame.rank and frame.rank.subject])]
    if any(each.value is found or (isinstance(each.value, Field) and each.value is found.key) for each in subjects):
        if len(children := {edge.child for edge in found.children}) != 1:
            raise Misread
        (found,) = children
    return found


def ranked_by(frame: Frame, figures: list[Measure]) -> Cell | Measure | None:
    if not (rank := frame.rank):
        by = frame.outline.marks["SORT"].value[0] if frame.says("SORT") else None
        if by and by.tag == "FIELD":
            same = [each for each in figures if isinstance(each, Total) and each.of == by.value]
            is_summed = by.additive and frame.outline.nouns and not _is_single(frame.outline.nouns[-1], [by])
            return same[0] if len(same) == 1 else implied(by) if is_summed else None
        return implied(by) if by and (by.tag == "MEASURE" or (by.tag == "THING" and by.plural)) else None
    by, subject = rank.by, rank.subject
    by = frame.outline.marks.get("by", by) if by is None or by.tag == "times" else by
    if by is None and rank.word in ("late", "early") and subject and subject.tag != "UNIT":
        return date_for(subject.value.entity, frame.via)
    if by is None or (subject is None and by.kind is None):
        raise Misread
    if by.tag in ("times", "count"):
        counted = _counted(frame)
        if frame.speaks_of_money:  # "spent the most on repairs"
            return aggregate("sum", Item("THING", counted, verb=True))
        if not by.words and counted not in frame.via:
            raise Misread("Say what to rank by.")
        if counted.quantity and by.words in ((), ("popular",)):
            raise Misread(f"Say whether that is by {counted.quantity.name} or by the number of {counted}.")
        return Total("count", counted)
    if by.tag == "THING" and by.verb:
        if by.value.quantity or (worth(by.value) and rank.word not in ("many", "few")):
            raise Misread("Say whether that is by quantity, by value or by count.")
        return Total("count", by.value, None, by.where)
    if by.kind not in ("number", "date"):
        return implied(by, many=rank.word in ("many", "few"))
    if subject is None or _is_single(subject, [by]):
        frame.where += by.where
        return by.value  # type: ignore[no-any-return]
    if by.additive or (by.kind == "number" and rank.word in ("many", "few")):
        return aggregate("sum", by)
    is_of_a_row = by.kind == "date" or among("prices", by.value.senses) or (by.verb and subject.tag == "FIELD")
    if not is_of_a_row and (among("averaged", by.value.senses) or subject.tag != "THING"):
        raise Misread(f"Say whether that is by the total, the average or the highest {by.value.name}.")
    return aggregate("max" if rank.descending else "min", by)


def _is_single(subject: Item, columns: Items) -> bool:
    """Whether each of the subject has just one value in those columns."""
    tables = [each.value.entity for each in columns]
    if subject.tag == "THING":
        return reaches(subject.value, *tables)
    column = subject.value
    return isinstance(column, Field) and (column.unique or column.identifies) and reaches(column.entity, *tables)
