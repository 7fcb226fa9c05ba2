"""Figures: "how many orders", "the lowest and highest price", "total revenue"."""

from groundplan.planning.rules.english import among
from groundplan.planning.rules.figures import aggregate, count_of, is_money
from groundplan.planning.rules.intent import Misread, Product, Total, entities_in
from groundplan.planning.rules.items import Item, Items, has, measure
from groundplan.planning.rules.phrases.rewriting import Passes
from groundplan.planning.rules.schema.tables import Field
from groundplan.planning.rules.schema.worth import main_figure, worth

_FIGURES = ("FIELD", "THING", "count", "MEASURE", "distinct", "MOST")
passes = Passes()


@passes.rule("FN EVERY THING|FIELD")
def average_monthly(fn: Item, every: Item, noun: Item) -> Items:
    return [fn, noun, Item("per"), every.but(tag="UNIT")]


@passes.sweep
def stray_function(items: Items) -> Items:
    """In "on average, how many days does it take", the average is of the one figure that the question has."""
    for at, item in enumerate(items):
        following = items[at + 1 : at + 2]
        is_stray = item.words == ("on", "average") or not has(following, *_FIGURES, "comma", "and")
        if (
            item.tag != "FN"
            or not is_stray
            or has(items[at - 1 : at], "COMPARE")
            or has(following, "of", "BOUND", "NUMBER")
        ):
            continue
        rest = [*items[:at], *items[at + 1 :]]
        figures = [n for n, each in enumerate(rest) if each.kind == "number"]
        counts = [n for n, each in enumerate(rest) if each.tag == "count"]
        if len(figures or counts) == 1:
            (n,) = figures or counts
            return [*rest[: n - (n - 1 in counts)], item.but(words=()), *rest[n:]]
        if item.value == "avg" and not figures and (cell := _only_figure(rest)):  # "the average for Oslo"
            return [*items[: at + 1], Item("FIELD", cell), *items[at + 1 :]]
        if item.value == "sum" and not has(following, "THING", "count"):
            if at == 0 and not figures and (cell := _only_figure(rest)):  # "total by city"
                return [item, Item("FIELD", cell), *rest]
            return [*items[:at], *[Item("FIGURE")] * has(items[at - 1 : at], "and", "their"), *items[at + 1 :]]
    return items


@passes.rule("FN|MOST @comma|and? and? FN|MOST of? FIELD")
def several_functions(one: Item, joint: Item | None, other: Item, column: Item) -> Items | None:
    """As in "the lowest, average and highest price"."""
    if not joint:  # "the average total"
        return [one, column] if (one.tag, other.value) == ("FN", "sum") else None
    return [one, column, Item("and"), other, column]


passes.again(several_functions)


passes.again(several_functions)


@passes.rule("FN FIELD @and|comma FIELD")
def several_columns(fn: Item, one: Item, word: Item, other: Item) -> Items | None:
    return [fn, one, word, fn, other] if one.kind == other.kind == "number" else None


@passes.rule("@count THING and|comma and? THING !COND|FIELD")
def how_many_of_each(count: Item, one: Item, other: Item) -> Items | None:
    return [count, one, Item("and"), count, other] if one.plural and other.plural else None


@passes.rule("@BOUND|have NUMBER? COND")
def two_dogs(lead: Item, number: Item | None, value: Item) -> Items | None:
    if not (value.tested and value.plural and (number or lead.tag == "BOUND")) or value.tested.entity.quantity:
        return None
    rows = Item("THING", value.tested.entity, value.words, where=(value.value,))
    return [lead, *filter(None, [number]), rows] if not value.tested.unique else None


@passes.rule("count @distinct? THING|FIELD|MEASURE")
def how_many(distinct: Item | None, noun: Item) -> Item:
    return measure(count_of(noun, bool(distinct)), noun)


@passes.rule("THING|FIELD @count !THING|FIELD|COND")
def order_count(noun: Item, count: Item) -> Item | None:
    is_noun = count.words[0] in ("count", "counts", "volume") and not noun.verb and noun.countable
    return measure(count_of(noun), noun) if is_noun else None


@passes.rule("^ COND @verb|THING|FIELD")
def laptops_sold(goods: Item, verb: Item) -> Items | None:
    return [Item("count"), goods, Item("verb")] if verb.words == ("sold",) else None


@passes.rule("count COND")
def how_many_of_a_value(value: Item) -> Item | None:
    """Nurses are counted by the row, and laptops by their quantity."""
    if not (cell := value.tested):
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


@passes.rule("FN of? THING|FIELD|MEASURE")
def function_of(fn: Item, noun: Item) -> Item | Items | None:
    if noun.tag == "MEASURE":
        if fn.value == "sum":
            return noun
        if isinstance(noun.value, Total) and noun.value.fn == "sum":
            return measure(Total(fn.value, noun.value.entity, noun.value.of, noun.value.where))
        return [Item("MEAN"), noun] if fn.value == "avg" else None
    if fn.value == "avg" and noun.countable and not is_money(noun) and noun.plural:
        return [Item("MEAN"), measure(count_of(noun), noun)]
    if fn.value == "sum" and fn.words[-1:] == ("of",) and noun.tag == "THING" and worth(noun.value):
        return measure(aggregate("sum", noun.but(verb=True)))
    return measure(aggregate(fn.value, noun), noun if fn.value == "sum" and noun.countable else None)


passes.again(how_many)


@passes.rule("breakdown of THING|FIELD|MEASURE !by|each|per|in")
def breakdown_of(noun: Item) -> Items | None:
    return [Item("count"), Item("by"), noun] if noun.kind in ("text", "flag") else None


@passes.rule("breakdown of?")
def breakdown() -> Items:
    return []


def _only_figure(items: Items) -> Field | Product | None:
    tables = {table for each in items if each.tag == "COND" for table in entities_in(each.value)}
    tables |= {each.value.entity for each in items if each.tag == "FIELD"}
    return main_figure(tables.pop()) if len(tables) == 1 and not has(items, "THING", "MEASURE", "UNIT") else None
