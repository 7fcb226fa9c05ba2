"""Extremes: "the top five by revenue", "the highest paid", "which grew the most"."""

from dataclasses import replace
from itertools import pairwise

from groundplan.planning.rules.english import among
from groundplan.planning.rules.figures import aggregate, count_of, implied, is_money
from groundplan.planning.rules.intent import Misread
from groundplan.planning.rules.items import MOST_TAKEN, Item, Items, Rank, has, measure
from groundplan.planning.rules.phrases.rewriting import Passes
from groundplan.planning.rules.schema.worth import main_figure, sole_worth, worth

_FIGURE = "THING|FIELD|MEASURE"
passes = Passes()


@passes.rule("MOST verb THING|FIELD >by")
def best_selling_by(most: Item, subject: Item) -> Items:
    return [most, subject]


@passes.rule("FIELD|MEASURE be? MOST >stop|in|COND")
def where_it_is_highest(figure: Item, most: Item) -> Items | None:
    is_a_figure = figure.tag == "MEASURE" or (figure.kind == "number" and not figure.verb)
    return [Item("have"), most, figure] if is_a_figure and most.value in ("high", "low") else None


@passes.rule("MOST @common|verb")
def most_common(most: Item, common: Item) -> Items | None:
    is_often = most.value in ("many", "few") and (common.tag == "common" or common.words == ("used",))
    return [most, Item("times", words=common.words)] if is_often else None


@passes.rule("MOST in FIELD")
def most_in_tips(most: Item, column: Item) -> Items | None:
    return [most, column] if most.value in ("many", "few") and column.kind == "number" else None


@passes.rule("MOST NUMBER >MOST")
def top_five_highest(top: Item, number: Item) -> Item | None:
    return number if top.value in ("top", "early", "bottom") else None


@passes.rule("MOST MOST")
def top_highest(top: Item, most: Item) -> Item | None:
    return most if top.value == "top" else None


@passes.rule("MOST NUMBER")
def top_five(most: Item, number: Item) -> Items:
    return [number, most]


@passes.rule("@each THING|FIELD|UNIT")
def for_each(word: Item, noun: Item) -> Item | None:
    return None if noun.verb else Item("GROUP", noun.but(joint=word.tag))


@passes.rule("NUMBER? MOST FIELD|times|THING THING|FIELD|UNIT")
def highest_paid_people(number: Item | None, most: Item, by: Item, subject: Item) -> Item | None:
    if by.tag == "times" or ((by.verb or by.words[-1].endswith("ing")) and not subject.verb):
        return _rank(most, by.but(verb=True), number, subject)
    return None


@passes.rule(f"NUMBER? MOST THING|FIELD|UNIT @in|from? COND? by their? {_FIGURE}|count")
def top_by(
    number: Item | None, most: Item, subject: Item, word: Item | None, test: Item | None, by: Item
) -> Items | None:
    if (
        subject.kind == "number"
        or (subject.kind == "date" and subject.value.grain == "day")
        or most.value not in ("top", "bottom", "high", "low")
    ):
        return None
    return [_rank(most, by, number, subject), *filter(None, (word, test))]


@passes.rule("NUMBER? MOST THING|FIELD|UNIT in FIELD|MEASURE")
def best_for(number: Item | None, most: Item, subject: Item, by: Item) -> Item | None:
    """As in "the best month for sales"."""
    is_a_figure = by.tag == "MEASURE" or by.kind == "number"
    return _rank(most, by, number, subject) if most.value in ("top", "bottom") and is_a_figure else None


@passes.rule(f"NUMBER? MOST THING|FIELD GROUP by their? {_FIGURE}|count")
def top_in_each_by(number: Item | None, most: Item, subject: Item, group: Item, by: Item) -> Items | None:
    return [_rank(most, by, number, subject), group] if subject.countable and most.value != "many" else None


@passes.sweep
def best_month(items: Items) -> Items:
    """By what the rows are worth, if the question gives no figure."""
    for at, (most, noun) in enumerate(pairwise(items)):
        is_a_time = noun.kind == "date" and noun.value.grain != "day"
        if most.value in ("top", "bottom") and most.tag == "MOST" and is_a_time and (cell := worth(noun.value.entity)):
            return [*items[:at], _rank(most, Item("FIELD", cell), None, noun), *items[at + 2 :]]
    return items


@passes.sweep
def extremes(items: Items) -> Items:
    """In "the highest price" there is a figure where it opens a question, and elsewhere picks the row that has it."""
    made: Items = []
    for item in items:
        before = made[-1] if made else Item("stop")
        if before.tag == "MOST" and item.tag == "FIELD" and item.kind in ("number", "date") and not item.verb:
            lead = [each for each in made[:-1] if each.tag not in ("be", "comma", "and", "their", "in", "COND")]
            is_opening = not lead or lead[-1].tag in ("show", "stop", "MEASURE", "GROUP") or has(made[-2:-1], "and")
            if is_opening and before.value not in ("many", "few") and not has(made[-2:-1], "NUMBER"):
                made[-1] = measure(aggregate("max" if Rank(None, before.value).descending else "min", item))
                continue
        made.append(item)
    return made


@passes.rule("MOST @share|CHANGE @share|CHANGE? of|in? THING|FIELD|MEASURE")
def highest_growth(most: Item, word: Item, other: Item | None, noun: Item) -> Items:
    return [_rank(most, measure(implied(noun, many=True))), word, *filter(None, [other])]


@passes.rule("MOST THING|FIELD|MEASURE CHANGE")
def highest_sales_growth(most: Item, noun: Item, change: Item) -> Items:
    return [_rank(most, measure(implied(noun))), change]


@passes.rule(f"NUMBER? MOST @distinct? {_FIGURE}|times|count?")
def superlative(number: Item | None, most: Item, distinct: Item | None, noun: Item | None) -> Item | Items | None:
    if noun is None or noun.tag in ("times", "count"):
        return _rank(most, most.about or noun or (Item("times") if most.value in ("many", "few") else None), number)
    if noun.countable and most.value in ("high", "low") and not most.says("sizes"):
        return None
    if noun.tag == "THING" and most.value in ("late", "early"):
        return _rank(most, most.about, number, noun)
    if noun.tag == "THING" and most.value in ("high", "low") and (number or not noun.plural):
        cell = main_figure(noun.value) if noun.value.date else sole_worth(noun.value)
        return _rank(most, Item("FIELD", cell), number, noun) if cell else None
    is_biggest = (
        most.value in ("high", "low")
        and noun.tag == "FIELD"
        and noun.kind == "text"
        and among("people", noun.value.head)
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


@passes.sweep
def grew_the_most(items: Items) -> Items:
    """What grew is the one figure that the question has, wherever it stands."""
    figures = [e for e in items if e.tag == "MEASURE" or e.kind == "number" or (e.tag == "THING" and is_money(e))]
    ranks = [item for item in items if item.tag == "RANK" and (not item.value.by or item.value.by.tag == "times")]
    if not (has(items, "CHANGE") and len(figures) == len(ranks) == 1):
        return items
    rank = ranks[0].but(value=replace(ranks[0].value, by=measure(implied(figures[0]))))
    owner = [figures[0].about] if figures[0].about and figures[0].tag == "FIELD" else []
    return [e for item in items for e in (owner if item is figures[0] else [rank if item is ranks[0] else item])]


@passes.rule("RANK GROUP? by their? THING|FIELD|MEASURE")
def by_what(rank: Item, group: Item | None, by: Item) -> Items | None:
    """As in "the best-selling product by revenue"."""
    said = rank.value.by
    is_open = said is None or said.tag == "times" or said.value == by.value or (said.verb and said.tag == "THING")
    if not is_open or (by.countable and not by.plural):
        return None
    return [rank.but(value=replace(rank.value, by=by)), *filter(None, [group])]


def _rank(most: Item, by: Item | None, number: Item | None = None, subject: Item | None = None) -> Item:
    if number and not (isinstance(number.value, int) and 0 < number.value < MOST_TAKEN):
        raise Misread
    return Item("RANK", Rank(by, most.value, number.value if number else None, subject))
