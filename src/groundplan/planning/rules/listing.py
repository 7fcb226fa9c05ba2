"""The intent of a question that asks for rows."""

from groundplan.planning.rules.frame import Frame
from groundplan.planning.rules.intent import Cell, Compare, Intent, Misread, Order, Part, negated, parts_of
from groundplan.planning.rules.joins import meeting, reaches, role_of, way
from groundplan.planning.rules.schema import Field
from groundplan.planning.rules.scope import scoped
from groundplan.planning.rules.shown import all_cells, cut, sorting


def listing(frame: Frame, by: Cell | None) -> Intent:
    outline, rank = frame.outline, frame.rank
    things = [item.value for item in (*outline.nouns, *outline.groups) if item.tag == "THING"]
    owner = (things or frame.entities)[0]
    if not (outline.shown or rank) or (rank and not by) or (not rank and any(e.tag != "THING" for e in outline.groups)):
        raise Misread
    if not rank and any(each.words[0] in ("per", "by") for each in outline.groups):
        raise Misread
    tested = [each.cell for each in frame.where if isinstance(each, Compare) and each.op == "in"]
    show = all_cells([*outline.groups, *outline.shown], owner, frame)
    if show and all(getattr(each, "kind", "") == "flag" or each in tested for each in show) and len(tested) == 1:
        raise Misread  # it would only repeat the question
    if by and (frame.wants_figure or not outline.shown):
        show += [by, *_all_about(frame)] if outline.shown else [*all_cells(_subject(frame), owner, frame), by]
    elif frame.wants_figure:
        show += _all_about(frame)
    order = [Order(by, rank.descending)] if rank and by else sorting(frame, show, [], owner)
    order = order[:1] if rank else order
    keys = [each for each in parts_of(tuple(each.by for each in order)) if isinstance(each, Field)]
    tables = [*(item.value.entity for item in _subject(frame) if item.tag != "UNIT"), *(e.entity for e in show + keys)]
    root = meeting(tables, frame.via)
    links = [each for each in frame.things if not reaches(root, each) and reaches(each, *tables)]
    if links and any(role_of(edge) and edge not in frame.via for each in tables for edge in way(root, each, frame.via)):
        root = links[0]  # doctors are with the departments that they are affiliated to, and not those that they head
    if root not in tables and root not in frame.via and len({e.entity for e in show}) > 1 and not frame.says("verb"):
        raise Misread  # such as the phone numbers of customers and of staff
    if rank and frame.says("SORT"):
        raise Misread
    where = [*frame.where, *map(negated, frame.excluded)]
    where += [each for item in outline.shown if item.kind == "number" for each in item.where]
    is_of_values = not rank and all(isinstance(e, Part) or getattr(e, "kind", "") in ("text", "key") for e in show)
    is_owned = any(reaches(thing, root) for thing in things) and not frame.says("which")
    distinct = frame.says("distinct") or (is_of_values and not is_owned)
    distinct &= not any(isinstance(each, Field) and each.unique and each.entity is root for each in show)
    if distinct and any(each.by not in show for each in order):
        raise Misread
    where = list(scoped(root, where, frame.things, frame.via))
    return cut(
        Intent(tuple(dict.fromkeys(show)), root, tuple(where), distinct=distinct, order=tuple(order)), frame, root
    )


def _subject(frame: Frame) -> list:  # type: ignore[type-arg]
    return [frame.rank.subject] if frame.rank and frame.rank.subject else []


def _all_about(frame: Frame) -> list[Cell]:
    """A bare key tells a reader nothing, so it comes with the rest of its row. A label comes with what was tested."""
    (item, *_), tested = frame.outline.shown, [each.cell for each in frame.where if _is_a_range(each)]
    if item.tag != "THING":
        return []
    if not item.value.labels:
        return list(item.value.fields)
    return [each for each in tested if reaches(item.value, each.entity) and frame.says("which", "who")]


def _is_a_range(condition: object) -> bool:
    return isinstance(condition, Compare) and condition.op in (">", ">=", "<", "<=", "between")
