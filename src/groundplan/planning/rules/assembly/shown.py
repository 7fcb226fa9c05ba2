"""The columns that stand for what a question asks to see, and the order of its rows."""

from dataclasses import replace

from groundplan.planning.rules.assembly.frame import Frame
from groundplan.planning.rules.intent import Cell, Intent, Measure, Misread, Order, key_of
from groundplan.planning.rules.items import Item, Items
from groundplan.planning.rules.schema.tables import Entity, Field
from groundplan.planning.rules.scope import part_of, subject_of

_TOP = 10
"""How many "the top customers" are."""


def cells_of(item: Item, owner: Entity, frame: Frame) -> list[Cell]:
    """`owner` is the table that a bare "name" or "month" is about."""
    if item.tag == "FIELD":
        return [item.value]
    if item.tag == "UNIT":
        return [part_of(item, owner, frame.via)]
    entity = item.value if item.tag == "THING" else item.about.value if item.about else owner
    if item.tag == "everything":
        return list(entity.fields)
    if item.tag == "THING":
        return list(entity.handles or entity.fields)
    if item.tag == "id" and entity.key and entity.key.kind == "key":
        return [entity.key]
    if item.tag != "name" or not entity.labels:
        raise Misread
    return list(entity.labels)


def all_cells(items: Items, owner: Entity, frame: Frame) -> list[Cell]:
    """A table stands for its label, unless a column that identifies its rows is asked for."""
    columns = [cell for item in items if item.tag != "THING" for cell in cells_of(item, owner, frame)]
    identified = {cell.entity for cell in columns if isinstance(cell, Field) and cell.identifies}
    wanted = (item for item in items if item.tag != "THING" or item.value not in identified)
    return list(dict.fromkeys(cell for item in wanted for cell in cells_of(item, owner, frame)))


def keys_of(items: Items, dated: Entity, frame: Frame) -> list[Cell]:
    """What tells one group from another."""
    subjects = [subject_of(item, dated, frame.via) for item in items]
    return list(map(key_of, subjects))


def sorting(frame: Frame, cells: list[Cell], figures: list[Measure], owner: Entity) -> list[Order]:
    if frame.sort is None:
        return []
    by, direction = frame.sort
    keys: list[Cell | Measure]
    if by is None and direction in ("letters", "backwards"):
        keys = [each for each in cells if isinstance(each, Field) and each.kind == "text"]
    elif by is None or by.tag == "count":
        keys = [*(figures or (cells if by is None else ()))]
    else:
        return [Order(each, direction in ("down", "backwards")) for each in cells_of(by, owner, frame)]
    if len(keys) != 1:
        raise Misread
    return [Order(keys[0], direction in ("down", "backwards"))]


def cut(intent: Intent, frame: Frame, dated: Entity) -> Intent:
    """Keeps the top of a ranking. "Which stores have the most" asks for all that tie."""
    if not (rank := frame.rank):
        return intent
    take, is_plural = rank.take, bool(rank.subject and rank.subject.plural)
    if not take and is_plural and rank.word in ("top", "bottom"):
        take = _TOP
    within = keys_of(frame.outline.groups, dated, frame)
    return replace(intent, take=take or 1, within=tuple(within) if within or (is_plural and not take) else None)
