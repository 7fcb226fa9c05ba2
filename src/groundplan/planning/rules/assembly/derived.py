"""Figures that set one total against another: shares, changes and rates."""

from dataclasses import replace

from groundplan.planning.rules.assembly.frame import Frame
from groundplan.planning.rules.intent import (
    Across,
    Condition,
    During,
    Formula,
    Has,
    Measure,
    Misread,
    Part,
    Total,
    narrowed,
    negated,
    totals_in,
)
from groundplan.planning.rules.schema.joins import reaches
from groundplan.planning.rules.schema.tables import Entity
from groundplan.planning.rules.scope import is_near, scoped, settled


def is_percentage(figure: object) -> bool:
    return isinstance(figure, Formula) and figure.op == "%"


def changes(figure: Measure, frame: Frame) -> list[Measure]:
    """Before, after, the change, and that as a percentage."""
    marks = frame.outline.marks
    periods = [each for each in frame.where if isinstance(each, During)]
    step = marks["SUCCESSIVE"].value if frame.says("SUCCESSIVE") else None
    if frame.says("PAIR"):
        before, after = (narrowed(figure, period) for period in marks["PAIR"].value)
    elif len(periods) == 1 and (unit := periods[0].period.unit) and unit == (step or unit) and not frame.says("series"):
        frame.where.remove(periods[0])
        earlier = replace(periods[0], period=periods[0].period.earlier(unit))
        before, after = narrowed(figure, earlier), narrowed(figure, periods[0])
    elif frame.says("SUCCESSIVE", "series"):
        before, after = Across("previous", figure), figure
    else:
        raise Misread("Say which two periods to compare.")
    change = Formula("-", after, before, "change")
    return [before, after, change, Formula("%", change, before, "percent change")]


def share(figure: Measure, frame: Frame, is_grouped: bool) -> Measure:
    """The part meets the conditions that the question asks about, and the whole only those that it takes as given."""
    if not isinstance(figure, Total) or not figure.is_a_tally:
        raise Misread
    asked = [each for item in frame.outline.predicate for each in (item.where if item.tag == "THING" else [item.value])]
    given = [each for each in frame.outline.main.where if each not in asked]
    periods = [each for each in frame.where if isinstance(each, During)]
    part = [each for each in frame.where if each not in given]
    if not part and frame.excluded and not is_grouped:  # "what share came from outside Europe"
        part, frame.excluded = [*map(negated, frame.excluded)], []
    below = [table for table in frame.things if not reaches(figure.entity, table)]
    if below:  # "what share of customers ordered last year"
        part += [each for each in periods if each not in part and not figure.entity.date]
        frame.where = [each for each in frame.where if each not in part]
        frame.things = [table for table in frame.things if table not in below]
        return Formula("%", narrowed(figure, *scoped(figure.entity, part, below, frame.via)), figure)
    part = [each for each in part if each not in periods] or part
    if len(part) > 1:
        raise Misread("Say which of those conditions hold of the whole, by putting them before the verb.")
    own: list[Condition] = [
        each for each in dict.fromkeys((*figure.where, *frame.where)) if not isinstance(each, During)
    ]
    if not part and is_grouped and not (own and frame.rank):
        if own:
            raise Misread("Say whether that is a share within each group, or each group's share of all.")
        return Formula("%", figure, Across("all", figure))
    if not part and len(own) != 1:
        raise Misread
    part = part or own
    frame.where = [each for each in frame.where if each not in part]
    whole = replace(figure, where=tuple(each for each in figure.where if each not in part))
    return Formula("%", narrowed(whole, *part), whole)


def applied(figure: Measure, about: list[Entity], where: list[Condition], frame: Frame) -> Measure:
    """With the question's conditions. In a rate, those that are about what is divided do not narrow the divisor."""
    if not isinstance(figure, Formula):
        return settled(figure, about, where, frame.things, frame.via)
    top, bottom = figure.left, figure.right
    if top == bottom:
        raise Misread
    is_daily = isinstance(bottom, Total) and isinstance(bottom.of, Part) and bottom.of.unit in ("day", "week")
    if is_daily and any(not isinstance(e, During) for total in totals_in(bottom) for e in (*where, *total.where)):
        raise Misread("The days with no such row would be left out of that average.")
    if not (isinstance(top, Total) and isinstance(bottom, Total)) or top.entity is bottom.entity:
        return replace(figure, left=applied(top, about, where, frame), right=applied(bottom, about, where, frame))
    others = [each for each in frame.things if each is not bottom.entity]
    left = settled(top, about, where, others, frame.via)
    is_whole = bottom.fn == "count" and bottom.of is None and reaches(top.entity, bottom.entity)
    is_part = bottom.entity.date is not None and not top.entity.dates
    if is_whole and (is_part or not reaches(bottom.entity, *about) or (where and not about)):
        each = Total("distinct", top.entity, bottom.entity, (*top.where, *bottom.where))
        return replace(figure, left=left, right=settled(each, about, where, frame.things, frame.via))
    is_dated = bottom.entity.date is not None
    if is_dated and is_whole and any(isinstance(each, During) and not each.field for each in where):
        raise Misread(f"Say whether the period is that of the {top.entity} or of the {bottom.entity}.")
    own = [e for e in where if is_near(e, bottom.entity) or (is_dated and isinstance(e, During) and not e.field)]
    own += [each for each in where if isinstance(each, Has) and each.subject in about and each not in own]
    return replace(figure, left=left, right=settled(bottom, about, own, [], frame.via))
