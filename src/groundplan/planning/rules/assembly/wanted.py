"""Which figures a question wants, where its words leave that to common sense."""

from groundplan.planning.rules.assembly.frame import DERIVED, Frame
from groundplan.planning.rules.assembly.ranking import counted_table, is_single
from groundplan.planning.rules.figures import count_of, implied, is_money
from groundplan.planning.rules.intent import Compare, During, Has, Measure, Misread, Total, holds_of_none, totals_in
from groundplan.planning.rules.items import Item, Items, has, measure
from groundplan.planning.rules.schema.joins import meeting, reaches


def take_figures(frame: Frame) -> list[Measure]:
    """Takes them out of what is shown."""
    outline = frame.outline
    if [item.tag for item in outline.shown] == ["THING", "count"] and not outline.groups and not frame.rank:
        outline.shown = [measure(count_of(outline.shown[0]))]  # "orders in May: how many?"
    if frame.says("share") and not outline.shown:
        outline.shown = [Item("THING", meeting(frame.entities, frame.via), ("rows",))]
    nouns = _totalled(frame)
    if not nouns and not has(outline.shown, "MEASURE", "count") and (frame.says(*DERIVED) or not frame.rank):
        nouns = _counted(frame)
    figures = [item for item in outline.shown if item.tag in ("MEASURE", "count") or item in nouns]
    outline.shown = [item for item in outline.shown if item not in figures]
    return list(dict.fromkeys(_figure(item, frame) for item in figures)) or _tested(frame)


def _totalled(frame: Frame) -> Items:
    """The columns that stand for a total, as in "revenue by region", and not for each row's own value."""
    outline = frame.outline
    numbers = [item for item in outline.shown if item.kind == "number" and item not in outline.nouns]
    owners = [e.value for e in (*outline.groups, *outline.nouns) if e.tag == "THING" and not is_money(e)]
    loose = [item for item in numbers if not any(reaches(owner, item.value.entity) for owner in owners)]
    if frame.rank and not frame.says(*DERIVED):
        return loose if frame.rank.subject and not is_single(frame.rank.subject, numbers) else []
    if has(outline.shown, "MEASURE", "count"):
        is_of_sums = all(
            total.fn in ("sum", "count", "distinct") for e in outline.shown for total in totals_in(e.value)
        )
        if (
            numbers
            and outline.shown[0].tag == "MEASURE"
            and not (is_of_sums and all(e.additive for e in numbers))
            and not (owners and outline.groups)
        ):
            raise Misread  # "the highest price and the weight" is of one row, which this does not pick
        return [item for item in (loose or numbers) if item.additive and (item in loose or not outline.groups)]
    if frame.says(*DERIVED) or any(group.tag != "THING" for group in outline.groups):
        return numbers
    if numbers and all(item.additive for item in numbers) and not frame.says("distinct", "which", "SORT"):
        is_a_count = len(outline.shown) == 1 and not outline.groups and numbers[0].words[:2] == ("number", "of")
        if is_a_count or (loose == numbers and (owners or len(numbers) == len(outline.shown))):
            return numbers
    return loose if outline.groups else []


def _counted(frame: Frame) -> Items:
    """The noun that stands for how many there are, or for what they are worth, as in "orders per month"."""
    outline = frame.outline
    nouns = [item for item in outline.shown if item.countable][-1:]
    if frame.says(*DERIVED):
        return nouns if len(outline.shown) == 1 or frame.says("which") else []
    if not nouns or len(outline.shown) > 1 or frame.says("which", "list", "distinct"):
        return []
    (noun,) = nouns
    is_a_caption = not (frame.says("show") or outline.groups) and any(isinstance(each, During) for each in frame.where)
    if noun.tag == "THING" and noun.plural and (is_a_caption or noun.says("mass_nouns")):
        return nouns
    is_of_things = noun.tag == "THING" or (noun.plural and not noun.is_spelt_out)
    is_own = any(group.tag == "THING" and reaches(group.value, noun.value.entity) for group in outline.groups)
    return nouns if outline.groups and is_of_things and not is_own and not outline.is_a_sentence else []


def _figure(item: Item, frame: Frame) -> Measure:
    if item.kind == "number" and frame.says("share") and not frame.says("PAIR") and not item.additive:
        if not any(isinstance(each, Compare) and each.cell is item.value for each in frame.where):
            raise Misread
        return Total("count", item.value.entity, item.value, item.where)  # "what share of marks are below 40"
    if item.tag != "count":
        return implied(item, many=item.tag == "THING" and frame.says("share"))
    said = [clause.test.figure for clause in frame.outline.clauses if clause.test]
    said += [frame.rank.by.value] if frame.rank and frame.rank.by else []
    return next((each for each in said if isinstance(each, Total)), None) or Total("count", counted_table(frame))


def _tested(frame: Frame) -> list[Measure]:
    """The stores that have over 100 orders are listed with how many they have."""
    if len(frame.where) != 1 or frame.rank or frame.excluded or not (frame.says("which") and frame.wants_figure):
        return []
    (test,), subject = frame.where, frame.outline.shown[0].value
    if not isinstance(test, Has) or test.subject != subject or holds_of_none(test) or set(frame.things) - {subject}:
        return []
    return [test.measure, *(each for each in test.than if not isinstance(each, int | float))]
