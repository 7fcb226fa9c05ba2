"""Extremes, order, groups, and tests of a figure: "top five by revenue", "for each store", "more than two orders"."""

from dataclasses import replace

from groundplan.planning.rules.figures import aggregate, count_of, implied, is_money
from groundplan.planning.rules.intent import Compare, Misread, Total, narrowed
from groundplan.planning.rules.items import Item, Items, Rank, has, rule
from groundplan.planning.rules.phrases.measures import measure
from groundplan.planning.rules.vocabulary import among
from groundplan.planning.rules.worth import main_figure, sole_worth

_DESCENDING = ("high", "many", "top", "late")
_FIGURE = "THING|FIELD|MEASURE"


def _rank(most: Item, by: Item | None, number: Item | None = None, subject: Item | None = None) -> Item:
    if number and not (isinstance(number.value, int) and number.value > 0):
        raise Misread
    return Item("RANK", Rank(by, most.value in _DESCENDING, number and number.value, subject, most.value))


def _extreme(most: Item, noun: Item) -> Item:
    return measure(aggregate("max" if most.value in _DESCENDING else "min", noun))


@rule("FIELD be? COMPARE FN|MOST|MEASURE !FIELD")
def above_average(column: Item, compare: Item, other: Item) -> Item | None:
    if column.kind not in ("number", "date"):
        return None
    than = other if other.tag == "MEASURE" else measure(aggregate("avg", column)) if other.value == "avg" else None
    if than is None or not isinstance(than.value, Total) or than.value.fn not in ("avg", "median"):
        return None
    return Item("COND", Compare(column.value, compare.value, (than.value,)), per=column.but(tag="OVERALL"))


@rule("<FIELD|be COMPARE MEASURE")
def above_average_price(compare: Item, figure: Item) -> Item | None:
    total = figure.value
    if not isinstance(total, Total) or total.fn != "avg":
        return None
    return above_average([Item("FIELD", total.of), compare, figure])[0]


@rule("COND @of|in THING|COND")
def average_of_all(test: Item, word: Item, noun: Item) -> Item | None:
    """What follows an average may narrow either it or the whole question, which is too close to call."""
    if not (test.per and test.per.tag == "OVERALL"):
        return None
    if noun.value is not test.value.cell.entity or noun.where:
        raise Misread
    return test


@rule("FIELD be? COMPARE their? FIELD")
def two_columns(one: Item, compare: Item, other: Item) -> Item | None:
    is_alike = one.kind == other.kind and one.kind in ("number", "date") and one.value != other.value
    return Item("COND", Compare(one.value, compare.value, (other.value,))) if is_alike else None


@rule(f"MORE {_FIGURE} in|from|have? COND? than in|from|have? COND|{_FIGURE}")
def more_then_than_now(more: Item, noun: Item, first: Item | None, second: Item) -> Item | None:
    figure = implied(noun, many=True)
    if first and second.tag == "COND":
        return Item("TEST", (narrowed(figure, first.value), more.value, (narrowed(figure, second.value),)))
    if not first and second.tag == noun.tag and second.plural and noun.plural:
        return Item("TEST", (figure, more.value, (implied(second, many=True),)))
    return None


@rule(f"BOUND|NUMBER of? @distinct? {_FIGURE}|times !MOST|RANK")
def more_than_two_orders(number: Item, distinct: Item | None, noun: Item) -> Item | None:
    if (number.tag == "NUMBER" and not number.verb) or noun.verb or number.per:
        return None
    op, values = number.value if number.tag == "BOUND" else ("=", (number.value,))
    op, values = (">", (0,)) if (op, values) == (">=", (1,)) else (op, values)
    return Item("TEST", (None if noun.tag == "times" else count_of(noun, bool(distinct)), op, values))


@rule("@have|verb|THING NUMBER >THING|FIELD|times|distinct")
def exactly(word: Item, number: Item) -> Items | None:
    """A bare number counts only after a verb. Elsewhere it says how many to list."""
    return [word, number.but(verb=True)] if word.tag != "THING" or word.verb else None


@rule("MEASURE be|of* BOUND|NUMBER !THING|FIELD|times")
def total_over(figure: Item, number: Item) -> Item | None:
    if number.per:
        return None
    return Item("TEST", (figure.value, *(number.value if number.tag == "BOUND" else ("=", (number.value,)))))


@rule("MOST @common|have")
def most_common(most: Item, common: Item) -> Items | None:
    is_often = most.value in ("many", "few") and (common.tag == "common" or common.words == ("used",))
    return [most, Item("times", words=common.words)] if is_often else None


@rule("MOST in FIELD")
def most_in_tips(most: Item, column: Item) -> Items | None:
    return [most, column] if most.value in ("many", "few") and column.kind == "number" else None


@rule("MOST verb THING|FIELD >by")
def best_selling_by(most: Item, subject: Item) -> Items:
    return [most, subject]


@rule("FIELD|MEASURE be? MOST >stop|in|COND")
def where_it_is_highest(figure: Item, most: Item) -> Items | None:
    is_a_figure = figure.tag == "MEASURE" or (figure.kind == "number" and not figure.verb)
    return [Item("have"), most, figure] if is_a_figure and most.value in ("high", "low") else None


def this_or_that(items: Items) -> Items:
    """ "Did we sell more in Oslo or Bergen?" is answered with the figure for each."""
    more = [at for at, item in enumerate(items) if item.tag == "MORE"]
    options = [item for item in items if item.words == ("or",) and isinstance(item.value, Compare)]
    if len(more) != 1 or len(options) != 1 or has(items, "than") or not has(items[more[0] + 1 :][:1], "THING", "FIELD"):
        return items
    figure = measure(implied(items[more[0] + 1], many=True))
    return [figure, *items[more[0] + 2 :], Item("by"), Item("FIELD", options[0].value.cell)]


@rule("from MOST FIELD? to MOST FIELD?")
def oldest_to_youngest(first: Item, column: Item | None, last: Item, other: Item | None) -> Item | None:
    if first.value not in ("high", "low", "many", "few") or (column and other and column.value != other.value):
        return None
    return Item("SORT", (column, "down" if first.value in _DESCENDING else "up"))


@rule("MOST MOST")
def top_highest(top: Item, most: Item) -> Item | None:
    return most if top.value == "top" else None


@rule("MOST NUMBER >MOST")
def top_five_highest(top: Item, number: Item) -> Item | None:
    return number if top.value in ("top", "early", "bottom") else None


@rule("MOST NUMBER")
def top_five(most: Item, number: Item) -> Items:
    return [number, most]


@rule("NUMBER? MOST FIELD|times|THING THING|FIELD|UNIT")
def highest_paid_people(number: Item | None, most: Item, by: Item, subject: Item) -> Item | None:
    if by.tag == "times" or ((by.verb or by.words[-1].endswith("ing")) and not subject.verb):
        return _rank(most, by.but(verb=True), number, subject)
    return None


@rule(f"NUMBER? MOST THING|FIELD|UNIT @in|from? COND? by their? {_FIGURE}|count")
def top_by(
    number: Item | None, most: Item, subject: Item, word: Item | None, test: Item | None, by: Item
) -> Items | None:
    if subject.kind in ("number", "date") or most.value not in ("top", "bottom", "high", "low"):
        return None
    return [_rank(most, by, number, subject), *filter(None, (word, test))]


@rule("NUMBER? MOST THING|FIELD|UNIT in FIELD|MEASURE")
def best_for(number: Item | None, most: Item, subject: Item, by: Item) -> Item | None:
    """As in "the best month for sales"."""
    is_a_figure = by.tag == "MEASURE" or by.kind == "number"
    return _rank(most, by, number, subject) if most.value in ("top", "bottom") and is_a_figure else None


@rule(f"NUMBER? MOST THING|FIELD GROUP by their? {_FIGURE}|count")
def top_in_each_by(number: Item | None, most: Item, subject: Item, group: Item, by: Item) -> Items | None:
    return [_rank(most, by, number, subject), group] if subject.countable and most.value != "many" else None


@rule("@each THING|FIELD|UNIT")
def for_each(word: Item, noun: Item) -> Item | None:
    return None if noun.verb else Item("GROUP", noun, word.words)


def extremes(items: Items) -> Items:
    """ "The highest price" is a figure where it opens a question, and elsewhere picks the row that has it."""
    made: Items = []
    for at, item in enumerate(items):
        before = made[-1] if made else Item("stop")
        if before.tag == "MOST" and item.tag == "FIELD" and item.kind in ("number", "date") and not item.verb:
            lead = [each for each in made[:-1] if each.tag not in ("be", "comma", "and", "their", "in", "COND")]
            is_opening = not lead or lead[-1].tag in ("show", "stop", "MEASURE", "GROUP") or has(made[-2:-1], "and")
            if is_opening and before.value not in ("many", "few") and not has(made[-2:-1], "NUMBER"):
                made[-1] = _extreme(before, item)
                continue
        made.append(items[at])
    return made


@rule(f"NUMBER? MOST @distinct? {_FIGURE}|times|count?")
def superlative(number: Item | None, most: Item, distinct: Item | None, noun: Item | None) -> Item | Items | None:
    if noun is None or noun.tag in ("times", "count"):
        return _rank(most, most.per or noun or (Item("times") if most.value in ("many", "few") else None), number)
    if noun.tag == "THING" and most.value in ("late", "early"):
        return _rank(most, most.per, number, noun)
    if noun.tag == "THING" and most.value in ("high", "low") and (number or not noun.plural):
        cell = main_figure(noun.value) if noun.value.date else sole_worth(noun.value)
        return _rank(most, Item("FIELD", cell), number, noun) if cell else None
    is_biggest = (
        most.value in ("high", "low") and noun.tag == "FIELD" and among("people", getattr(noun.value, "head", ()))
    )
    if noun.countable and (most.value in ("top", "bottom") or is_biggest):
        cell = sole_worth(noun.value.entity)
        return _rank(most, Item("FIELD", cell), number, noun) if cell else None
    if noun.countable and most.value in ("late", "early"):
        return None
    if noun.countable and (noun.tag == "THING" or most.value in ("many", "few")):
        return _rank(
            most, measure(count_of(noun, True) if distinct else implied(noun, most.value in ("many", "few"))), number
        )
    return _rank(most, noun, number)


@rule("@verb|have|THING by THING|FIELD COND?")
def by_whom(verb: Item, noun: Item, test: Item | None) -> Items | None:
    """ "Placed by customers in Oslo" does not group."""
    is_agent = (verb.value == "verb" or verb.verb) and (noun.plural or test) and noun.countable
    return [verb, Item("in"), noun, *filter(None, [test])] if is_agent else None


@rule("RANK GROUP? by their? THING|FIELD|MEASURE")
def by_what(rank: Item, group: Item | None, by: Item) -> Items | None:
    """As in "the best-selling product by revenue"."""
    said = rank.value.by
    if (
        not (said is None or said.tag == "times" or said.value == by.value or (said.verb and said.tag == "THING"))
        or (by.countable
        and not by.plural)
    ):
        return None
    return [rank.but(value=replace(rank.value, by=by)), *filter(None, [group])]


@rule("MOST @share|CHANGE @share|CHANGE? of|in? THING|FIELD|MEASURE")
def highest_growth(most: Item, word: Item, other: Item | None, noun: Item) -> Items:
    return [_rank(most, measure(implied(noun, many=True))), word, *filter(None, [other])]


@rule("MOST THING|FIELD|MEASURE CHANGE")
def highest_sales_growth(most: Item, noun: Item, change: Item) -> Items:
    return [_rank(most, measure(implied(noun))), change]


def grew_the_most(items: Items) -> Items:
    """What grew is the one figure that the question has, wherever it stands."""
    figures = [e for e in items if e.tag == "MEASURE" or e.kind == "number" or (e.tag == "THING" and is_money(e))]
    ranks = [item for item in items if item.tag == "RANK" and (not item.value.by or item.value.by.tag == "times")]
    if not (has(items, "CHANGE") and len(figures) == len(ranks) == 1):
        return items
    rank = ranks[0].but(value=replace(ranks[0].value, by=measure(implied(figures[0]))))
    owner = [figures[0].per] if figures[0].per and figures[0].tag == "FIELD" else []
    return [e for item in items for e in (owner if item is figures[0] else [rank if item is ranks[0] else item])]


@rule("@by|per|EVERY THING|FIELD|UNIT?")
def by_group(word: Item, noun: Item | None) -> Item | Items | None:
    if word.tag == "per" and word.value:
        raise Misread
    if word.tag == "EVERY":
        return [Item("GROUP", word.but(tag="UNIT"), ("every",)), *filter(None, [noun])]
    is_agent = word.words[:1] == ("by",) and (len(word.words) > 1 or bool(noun and noun.where))
    is_agent |= word.words == ("across",) and bool(noun and noun.tag == "THING")
    return Item("GROUP", noun, word.words) if noun and not noun.verb and not is_agent else None


@rule("GROUP and|comma by|each? GROUP|THING|FIELD|UNIT !of|COND|MEASURE")
def and_by(group: Item, noun: Item) -> Items | None:
    if noun.kind == "number" or group.words == ("every",):
        return None
    return [group, noun if noun.tag == "GROUP" else Item("GROUP", noun, group.words)]


@rule(f"sort in|by|of? DIRECTION? of|by? their? {_FIGURE}|count|name|UNIT comma|in|from? DIRECTION?")
def sorted_by(before: Item | None, by: Item, after: Item | None) -> Item:
    return Item("SORT", (by, (before or after or Item("DIRECTION")).value))


@rule(f"sort? in|from? DIRECTION of|by their? {_FIGURE}|count|name|UNIT")
def in_order_of(direction: Item, by: Item) -> Item:
    return Item("SORT", (by, direction.value))


@rule(f"by their? {_FIGURE}|count|name comma|in|from? DIRECTION")
def by_descending(by: Item, direction: Item) -> Item:
    return Item("SORT", (by, direction.value))


@rule("sort? in|from? DIRECTION sort?")
def in_order(direction: Item) -> Item:
    return Item("SORT", (None, direction.value))


@rule(f"@rank {_FIGURE} by their? {_FIGURE}|count")
def rank_by(word: Item, subject: Item, by: Item) -> Items:
    return [Item("show"), subject, Item("SORT", (by, "down" if word.words == ("rank",) else None)), Item("FIGURE")]


@rule("SORT comma? SORT")
def and_which_way(sort: Item, direction: Item) -> Item | None:
    (by, way), (other, other_way) = sort.value, direction.value
    return (
        None
        if (by and other and by.value != other.value) or (way and other_way)
        else sort.but(value=(by or other, way or other_way))
    )


def sort_them(items: Items) -> Items:
    return [Item("show") if item.tag == "rank" and has(items, "SORT") else item for item in items]


PASSES = (
    above_average, above_average_price, average_of_all, two_columns, more_then_than_now, exactly, more_than_two_orders,
    total_over, this_or_that, oldest_to_youngest, best_selling_by, where_it_is_highest, most_common, most_in_tips, top_five_highest, top_highest, top_five, for_each, highest_paid_people, top_by, best_for,
    top_in_each_by, rank_by, sorted_by, in_order_of, by_descending, in_order, and_which_way, sort_them, extremes, highest_growth,
    highest_sales_growth, superlative, grew_the_most, by_what, by_whom, by_group, and_by,
)  # fmt: skip
