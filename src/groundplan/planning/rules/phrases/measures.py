"""Figures, and what they are grouped by: "how many orders", "average price by month", "revenue per employee"."""

from dataclasses import replace

from groundplan.planning.rules.figures import aggregate, count_of, implied, is_money, per
from groundplan.planning.rules.intent import Compare, Formula, Measure, Misread, Total, entities_in, narrowed
from groundplan.planning.rules.items import Item, Items, has, rule
from groundplan.planning.rules.joins import reaches
from groundplan.planning.rules.schema import Field
from groundplan.planning.rules.scope import part_of
from groundplan.planning.rules.vocabulary import among
from groundplan.planning.rules.worth import main_figure, worth

_FEW = 15
"""A column with no more values than this sorts rows into kinds, and does not name things."""


def measure(value: Measure, noun: Item | None = None) -> Item:
    return Item("MEASURE", value, per=noun)


@rule("FN EVERY THING|FIELD")
def average_monthly(fn: Item, every: Item, noun: Item) -> Items:
    return [fn, noun, Item("per"), every.but(tag="UNIT")]


def stray_function(items: Items) -> Items:
    """In "on average, how many days does it take", the average is of the one figure that the question has."""
    for at, item in enumerate(items):
        is_stray = item.words == ("on", "average") or not has(items[at + 1 : at + 2], *_FIGURES, "comma", "and")
        if (
            item.tag == "FN"
            and is_stray
            and not has(items[at - 1 : at], "COMPARE")
            and not has(items[at + 1 : at + 2], "of", "BOUND", "NUMBER")
        ):
            rest = [*items[:at], *items[at + 1 :]]
            figures = [n for n, each in enumerate(rest) if each.kind == "number"]
            counts = [n for n, each in enumerate(rest) if each.tag == "count"]
            if len(figures) == 1 or (len(counts) == 1 and not figures):
                n = (figures or counts)[0]
                return [*rest[: n - (n - 1 in counts)], item.but(words=()), *rest[n:]]
            tables = {table for each in rest if each.tag == "COND" for table in entities_in(each.value)}
            tables |= {each.value.entity for each in rest if each.tag == "FIELD"}
            is_last = (
                item.value == "avg" and not figures and not has(rest, "THING", "MEASURE", "UNIT") and len(tables) == 1
            )
            if is_last and (cell := main_figure(tables.pop())):  # "the average for Oslo"
                return [*items[: at + 1], Item("FIELD", cell), *items[at + 1 :]]
            if item.value == "sum" and not has(items[at + 1 : at + 2], "THING", "count"):
                return rest
    return items


_FIGURES = ("FIELD", "THING", "count", "MEASURE", "distinct", "MOST")


@rule("FN|MOST @comma|and? and? FN|MOST of? FIELD")
def several_functions(one: Item, joint: Item | None, other: Item, column: Item) -> Items | None:
    """As in "the lowest, average and highest price"."""
    if not joint:  # "the average total"
        return [one, column] if (one.tag, other.value) == ("FN", "sum") else None
    return [one, column, Item("and"), other, column]


def all_functions(items: Items) -> Items:
    for _ in range(3):
        items = several_functions(items)
    return items


@rule("FN FIELD @and|comma FIELD !of|COND")
def several_columns(fn: Item, one: Item, word: Item, other: Item) -> Items | None:
    return [fn, one, word, fn, other] if one.kind == other.kind == "number" else None


@rule("FN FIELD and FIELD >of|COND")
def several_columns_of(fn: Item, one: Item, other: Item) -> Items | None:
    return [fn, one, Item("and"), fn, other] if one.kind == other.kind == "number" else None


@rule("count @distinct? THING|FIELD|MEASURE")
def how_many(distinct: Item | None, noun: Item) -> Item:
    return measure(count_of(noun, bool(distinct)), noun)


@rule("THING|FIELD @count !THING|FIELD|COND")
def order_count(noun: Item, count: Item) -> Item | None:
    is_noun = count.words[0] in ("count", "counts", "volume", "headcount") and not noun.verb and noun.countable
    return measure(count_of(noun), noun) if is_noun else None


@rule("^ COND @verb|THING|FIELD")
def laptops_sold(goods: Item, verb: Item) -> Items | None:
    return [Item("count"), goods, Item("verb")] if verb.words == ("sold",) else None


@rule("count COND")
def how_many_of_a_value(value: Item) -> Item | None:
    """Nurses are counted by the row, and laptops by their quantity."""
    cell = getattr(value.value, "cell", None)
    if not isinstance(cell, Field) or not isinstance(value.value, Compare):
        return None
    if among("goods", cell.senses | cell.entity.senses) and (value.plural or cell.entity.quantity):
        tables = [cell.entity, *(edge.child for edge in cell.entity.children)]
        if len(quantities := [table.quantity for table in tables if table.quantity]) > 1:
            raise Misread
        if quantities:
            return measure(Total("sum", quantities[0].entity, quantities[0], (value.value,)), value)
    rows = {edge.child for edge in cell.entity.children} if cell.unique else {cell.entity}
    if len(rows) != 1:
        raise Misread
    noun = Item("THING", rows.pop(), value.words, where=(value.value,))
    return measure(count_of(noun), noun)


@rule("FN of? THING|FIELD|MEASURE")
def function_of(fn: Item, noun: Item) -> Item | Items | None:
    if noun.tag == "MEASURE":
        if fn.value == "sum":
            return noun
        if isinstance(noun.value, Total) and noun.value.fn == "sum":
            return measure(Total(fn.value, noun.value.entity, noun.value.of, noun.value.where))
        return [Item("MEAN"), noun] if fn.value == "avg" else None
    if fn.value == "avg" and noun.countable and not is_money(noun) and noun.plural:
        return [Item("MEAN"), measure(count_of(noun), noun)]
    if fn.value == "avg" and noun.tag == "THING" and is_money(noun, ("mass_nouns",)) and noun.plural:
        return measure(aggregate("avg", noun))
    return measure(aggregate(fn.value, noun), noun if fn.value == "sum" and noun.countable else None)


@rule("MEASURE of THING|FIELD")
def average_value_of_an_order(figure: Item, noun: Item) -> Items | None:
    total = figure.value
    if not isinstance(total, Total) or total.fn != "avg" or noun.plural or noun.kind not in (None, "key"):
        return None
    is_whole = noun.value is not total.entity and reaches(total.entity, noun.value.entity)
    return [figure, Item("per"), noun] if is_whole and noun.value.entity.date and _adds_up(total) else None


@rule("FIELD margin")
def margin(profit: Item) -> Item | None:
    takings = worth(profit.value.entity) if "profit" in getattr(profit.value, "senses", ()) else None
    return (
        measure(Formula("%", implied(profit), Total("sum", takings.entity, takings, profit.where))) if takings else None
    )


@rule("FIELD|MEASURE be share of FIELD|MEASURE")
def as_a_percentage_of(part: Item, whole: Item) -> Item | None:
    return None if part.countable or whole.countable else measure(Formula("%", implied(part), implied(whole)))


@rule("MEASURE comma? be|in share of THING")
def as_a_percentage(figure: Item, rows: Item) -> Item | None:
    is_so = isinstance(figure.value, Formula) and figure.value.op == "%"
    return figure if is_so and figure.value.right == Total("count", rows.value) else None


@rule("COND rate")
def cancellation_rate(test: Item) -> Item | None:
    cell = getattr(test.value, "cell", None)
    rows = cell and Total("count", cell.entity)
    return measure(Formula("%", narrowed(rows, test.value), rows)) if rows else None


@rule("ratio of|between? THING|FIELD|MEASURE|COND to|and|versus THING|FIELD|MEASURE|COND")
def ratio(top: Item, bottom: Item) -> Item:
    def figure(item: Item, other: Item) -> Measure:
        if item.tag != "COND":
            return implied(item)
        rows = other.but(where=()) if other.tag != "COND" else Item("THING", item.value.cell.entity)
        return narrowed(implied(rows), item.value)

    if any(each.tag == "COND" and not isinstance(each.value, Compare) for each in (top, bottom)):
        raise Misread
    return measure(Formula("/", figure(top, bottom), figure(bottom, top)))


@rule("@per NUMBER")
def per_thousand(word: Item, number: Item) -> Item | None:
    return word.but(value=number.value) if isinstance(number.value, int) and number.value > 1 else None


def divided(items: Items) -> Items:
    """ "Per" divides where it cannot group: when something else is ranked or grouped, or an average is wanted."""
    for at, item in enumerate(items):
        if item.tag != "per" and not (item.tag == "each" and has(items, "MEAN")):
            continue
        figures = [n for n in range(at) if items[n].tag == "MEASURE"] or [at - 1 - (items[at - 1].verb)]
        n, noun = figures[-1], items[min(at + 1, len(items) - 1)]
        if n < 0 or items[n].tag not in ("MEASURE", "THING", "FIELD") or noun.tag not in ("THING", "FIELD", "UNIT"):
            continue
        is_mean, top = has(items[n - 1 : n], "MEAN"), items[n].value
        is_average = isinstance(top, Total) and top.fn == "avg" and _adds_up(top) and _names_things(noun)
        is_ranked = has(items[max(n - 2, 0) : n], "MOST", "by", "MORE") and not has(items[:n], "per")
        is_regrouped = has([*items[:n], *items[at + 2 :]], "by", "each", "EVERY") and noun.tag != "UNIT"
        if is_average:
            top = Total("sum", top.entity, top.of, top.where)
        elif is_mean or is_ranked or is_regrouped or item.value or noun.kind == "number":
            top = implied(items[n], many=True) if items[n].tag != "MEASURE" else top
        else:
            continue
        if not isinstance(top, Total) or top.fn not in ("sum", "count", "distinct", "metric"):
            continue
        before = [each for each in items[:n] if each.tag != "MEAN"]
        return divided(
            [
                *before,
                measure(replace(_quotient(top, noun), scale=item.value or 1)),
                *items[n + 1 : at],
                *items[at + 2 :],
            ]
        )
    return items


def _quotient(top: Total, noun: Item) -> Formula:
    if noun.tag == "UNIT":
        return per(top, noun.but(value=part_of(noun, top.entity, ())))
    if noun.kind == "number":
        return Formula("/", top, aggregate("sum", noun))
    if noun.value is top.entity and top.fn != "count":
        return Formula("/", top, Total("count", top.entity, None, (*top.where, *noun.where)))
    return Formula("/", top, count_of(noun)) if noun.tag == "THING" else per(top, noun)


def _adds_up(total: Total) -> bool:
    return Item("FIELD", total.of).additive


def _names_things(noun: Item) -> bool:
    if noun.tag == "FIELD" and noun.kind == "text":
        return bool(
            noun.value.profile.distinct > _FEW or among("lasting", noun.value.senses - {"department", "product"})
        )
    return noun.tag != "FIELD" or noun.kind in ("key", "number")


@rule("breakdown of THING|FIELD|MEASURE !by|each|per|in")
def breakdown_of(noun: Item) -> Items | None:
    return [Item("count"), Item("by"), noun] if noun.kind in ("text", "flag") else None


@rule("breakdown of?")
def breakdown() -> Items:
    return []


PASSES = (
    average_monthly, stray_function, all_functions, several_columns, several_columns_of, how_many, order_count,
    laptops_sold, how_many_of_a_value, function_of, how_many, margin, as_a_percentage_of, average_value_of_an_order, cancellation_rate, as_a_percentage, ratio, per_thousand, divided, breakdown_of,
    breakdown,
)  # fmt: skip
