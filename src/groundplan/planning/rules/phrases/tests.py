"""Tests of a figure: "more than two orders", "above average", "fewer in 2025 than in 2024"."""

from groundplan.planning.rules.figures import aggregate, count_of, implied
from groundplan.planning.rules.intent import Compare, Formula, Misread, Total, narrowed
from groundplan.planning.rules.items import Item, Items, Test, has, measure
from groundplan.planning.rules.phrases.rewriting import Passes

_FIGURE = "THING|FIELD|MEASURE"
passes = Passes()


@passes.rule("FIELD be? COMPARE FN|MEASURE !FIELD|COND|THING")
def above_average(column: Item, compare: Item, other: Item) -> Item | None:
    if column.kind not in ("number", "date"):
        return None
    than = other if other.tag == "MEASURE" else measure(aggregate("avg", column)) if other.value == "avg" else None
    if than is None or not isinstance(than.value, Total) or than.value.fn not in ("avg", "median"):
        return None
    return _against(column, compare, than.value)


@passes.rule("<FIELD|be COMPARE MEASURE")
def above_average_price(compare: Item, figure: Item) -> Item | None:
    total = figure.value
    if not isinstance(total, Total) or total.fn != "avg":
        return None
    return _against(Item("FIELD", total.of), compare, total)


@passes.rule("COND @of|in|each their? THING|COND|FIELD")
def average_of_all(test: Item, word: Item, noun: Item) -> Item | None:
    """What follows an average may narrow either it or the whole question, which is too close to call."""
    if not (test.about and test.about.tag == "OVERALL"):
        return None
    if noun.value is not test.value.cell.entity or noun.where:
        raise Misread
    return test


@passes.rule("FIELD be? COMPARE their? FIELD")
def two_columns(one: Item, compare: Item, other: Item) -> Item | None:
    is_alike = one.kind == other.kind and one.kind in ("number", "date") and one.value != other.value
    return Item("COND", Compare(one.value, compare.value, (other.value,))) if is_alike else None


@passes.rule(f"MORE {_FIGURE} in|from|have? COND? than in|from|have? COND|{_FIGURE}")
def more_then_than_now(more: Item, noun: Item, first: Item | None, second: Item) -> Item | None:
    figure = implied(noun, many=True)
    if first and second.tag == "COND":
        return Item("TEST", Test(narrowed(figure, first.value), more.value, (narrowed(figure, second.value),)))
    if not first and second.tag == noun.tag and second.plural and noun.plural:
        return Item("TEST", Test(figure, more.value, (implied(second, many=True),)))
    return None


@passes.rule("@have|verb|THING NUMBER >THING|FIELD|times|distinct")
def exactly(word: Item, number: Item) -> Items | None:
    """A bare number counts only after a verb. Elsewhere it says how many to list."""
    return [word, number.but(verb=True)] if word.tag != "THING" or word.verb else None


@passes.rule(f"BOUND|NUMBER of? @distinct? {_FIGURE}|times !MOST|RANK")
def more_than_two_orders(number: Item, distinct: Item | None, noun: Item) -> Item | None:
    if (number.tag == "NUMBER" and not number.verb) or noun.verb or number.about:
        return None
    op, values = number.value if number.tag == "BOUND" else ("=", (number.value,))
    if noun.kind == "text" and not distinct and noun.value.profile.distinct <= min(values):
        raise Misread  # there are not that many different ones, so it is their rows that are meant
    op, values = (">", (0,)) if (op, values) == (">=", (1,)) else (op, values)
    return Item("TEST", Test(None if noun.tag == "times" else count_of(noun, bool(distinct)), op, values))


@passes.rule("MEASURE be|of* BOUND|NUMBER !THING|FIELD|times|MOST")
def total_over(figure: Item, number: Item) -> Item | None:
    value, unit = figure.value, number.about
    is_a_percentage = isinstance(value, Formula) and value.op == "%"
    units = Item("FIELD", value.of).senses if isinstance(value, Total) else ()
    if unit and not (is_a_percentage if unit.tag == "share" else unit.value in units):
        raise Misread("Write that number with no unit, as the figure itself would show it.")
    return Item("TEST", Test(figure.value, *(number.value if number.tag == "BOUND" else ("=", (number.value,)))))


@passes.sweep
def this_or_that(items: Items) -> Items:
    """Whether we sold more in Oslo or Bergen is answered with the figure for each."""
    more = [at for at, item in enumerate(items) if item.tag == "MORE"]
    options = [item for item in items if item.joint == "or" and isinstance(item.value, Compare)]
    if len(more) != 1 or len(options) != 1 or has(items, "than") or not has(items[more[0] + 1 :][:1], "THING", "FIELD"):
        return items
    figure = measure(implied(items[more[0] + 1], many=True))
    return [figure, *items[more[0] + 2 :], Item("by"), Item("FIELD", options[0].value.cell)]


def _against(column: Item, compare: Item, overall: Total) -> Item:
    return Item("COND", Compare(column.value, compare.value, (overall,)), about=column.but(tag="OVERALL"))
