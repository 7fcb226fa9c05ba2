"""The intent of a question that asks for rows."""

from dataclasses import replace

from groundplan.planning.rules.assembly.frame import Frame
from groundplan.planning.rules.assembly.shown import all_cells, cut, sorting
from groundplan.planning.rules.intent import Cell, Compare, Intent, Misread, Order, Part, negated, parts_of
from groundplan.planning.rules.schema.joins import meeting, reaches, role_of, way
from groundplan.planning.rules.schema.tables import Entity, Field
from groundplan.planning.rules.scope import scoped


def listing(frame: Frame, by: Cell | None) -> Intent:
    outline, rank = frame.outline, frame.rank
    is_of_each = all(group.tag == "THING" and group.joint == "each" for group in outline.groups)
    if (not by or frame.says("SORT")) if rank else not (outline.shown and is_of_each):
        raise Misread
    things = [item.value for item in (*outline.nouns, *outline.groups) if item.tag == "THING"]
    owner = (things or frame.entities)[0]
    show = _shown(frame, by, owner)
    order = [Order(by, rank.descending)] if rank and by else sorting(frame, show, [], owner)
    root = _root(frame, show, order)
    where = [*frame.where, *map(negated, frame.excluded)]
    where += [each for item in outline.shown if item.kind == "number" for each in item.where]
    # "The regions" are each listed once, though "the regions of the stores" are not.
    is_of_values = not rank and all(isinstance(e, Part) or _kind(e) in ("text", "key") for e in show)
    is_of_values |= not rank and frame.says("which") and [item.tag for item in outline.shown] == ["FIELD"]
    is_owned = any(reaches(thing, root) for thing in things) and not frame.says("which")
    distinct = frame.says("distinct") or (is_of_values and not is_owned)
    distinct &= not any(isinstance(each, Field) and each.unique and each.entity is root for each in show)
    if distinct and any(each.by not in show for each in order):
        raise Misread
    conditions = scoped(root, where, frame.things, frame.via)
    intent = cut(Intent(tuple(show), root, conditions, distinct=distinct, order=tuple(order)), frame, root)
    if by and by.entity is not root and any(item.value is by.entity for item in outline.ranked):
        if intent.take != 1:
            raise Misread
        return replace(intent, within=intent.within or ())  # all the staff of the largest store, and not just one
    return intent


def _shown(frame: Frame, by: Cell | None, owner: Entity) -> list[Cell]:
    outline = frame.outline
    tests = [each for each in frame.where if isinstance(each, Compare)]
    show = all_cells([*outline.groups, *(outline.shown or outline.ranked)], owner, frame)
    given = [each.cell for each in tests if each.op == "in"]
    is_single = all(len(each.values) == 1 for each in tests)
    is_named = frame.says("who") and any(each in given for each in show)
    if is_named or (show and given and is_single and all(_kind(each) == "flag" or each in given for each in show)):
        raise Misread  # it would only repeat the question
    if by and (frame.wants_figure or not outline.shown):
        show.append(by)
    if frame.wants_figure and (thing := outline.shown[0]).tag == "THING":
        # A bare key tells a reader nothing, so it comes with the rest of its row. A label comes with what was tested.
        tested = [each.cell for each in tests if each.op in (">", ">=", "<", "<=", "between") and frame.says("which")]
        show += (
            [each for each in tested if reaches(thing.value, each.entity)] if thing.value.labels else thing.value.fields
        )
    return list(dict.fromkeys(show))


def _root(frame: Frame, show: list[Cell], order: list[Order]) -> Entity:
    """The table of which the result has a row for each."""
    keys = [each for each in parts_of(tuple(order)) if isinstance(each, Field)]
    tables = [item.value.entity for item in frame.outline.ranked if item.tag != "UNIT"]
    tables += [each.entity for each in (*show, *keys)]
    root = meeting(tables, frame.via)
    links = [each for each in frame.things if not reaches(root, each) and reaches(each, *tables)]
    if links and any(role_of(edge) and edge not in frame.via for each in tables for edge in way(root, each, frame.via)):
        return links[0]  # doctors are with the departments that they are affiliated to, and not those that they head
    if root not in (*tables, *frame.via) and len({each.entity for each in show}) > 1 and not frame.says("verb"):
        raise Misread  # such as the phone numbers of customers and of staff
    return root


def _kind(cell: Cell) -> str | None:
    return cell.kind if isinstance(cell, Field) else None
