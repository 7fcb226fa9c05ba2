"""Conditions on numbers: "priced over 30", "between 5 and 10 kg", "order 42"."""

import re

from groundplan.planning.rules.english import among, verbs_of
from groundplan.planning.rules.intent import Compare, During, Misread
from groundplan.planning.rules.items import Item, Items, has
from groundplan.planning.rules.phrases.rewriting import Passes
from groundplan.planning.rules.schema.tables import Field
from groundplan.planning.rules.schema.worth import worth

_OPPOSITE = {">": "<=", "<": ">=", ">=": "<", "<=": ">", "=": "<>", "<>": "="}
passes = Passes()


@passes.rule("MORE|COMPARE FIELD than? >NUMBER|FN")
def greater_weight_than(more: Item, column: Item) -> Items | None:
    return [column, more.but(tag="COMPARE")] if column.kind == "number" else None


@passes.rule("COMPARE THING|COND")
def within_a_place(word: Item, place: Item) -> Items | None:
    is_a_place = word.words in (("within",), ("under",)) and not isinstance(place.value, During)
    return [Item("in"), place] if is_a_place else None


@passes.rule("MORE than")
def more_than(more: Item) -> Item:
    return more.but(tag="COMPARE")


@passes.rule("@not be? COMPARE")
def not_more_than(word: Item, compare: Item) -> Item | None:
    return compare.but(value=_OPPOSITE[compare.value]) if word.words in (("not",), ("no",)) else None


@passes.rule("between|from NUMBER share? and|to NUMBER")
def between(low: Item, high: Item) -> Item:
    return low.but(tag="BOUND", value=("between", tuple(sorted((low.value, high.value)))))


@passes.rule("COMPARE NUMBER")
def bound(compare: Item, number: Item) -> Item:
    return number.but(tag="BOUND", value=(compare.value, (number.value,)))


@passes.rule("NUMBER @share|THING|FIELD|times|UNIT? ORMORE")
def or_more(number: Item, noun: Item | None, side: Item) -> Items:
    return [number.but(tag="BOUND", value=(side.value, (number.value,))), *filter(None, [noun])]


@passes.rule("BOUND|NUMBER @share|UNIT old?")
def in_units(number: Item, unit: Item) -> Item | None:
    if (unit.tag == "UNIT" and not unit.plural) or unit.words[0] in ("share", "proportion"):
        return None
    return number.but(about=unit)


@passes.rule("FIELD be|of* BOUND|NUMBER FIELD")
def with_its_unit(column: Item, number: Item, unit: Item) -> Items | None:
    """As in "a duration over 30 minutes"."""
    return [column, number] if column.value == unit.value else None


@passes.rule("FIELD be|of|that* BOUND !THING|FIELD|times|distinct|COND")
def orders_under(column: Item, number: Item) -> Items | None:
    """In "orders under 100" it is not their numbers that are."""
    if column.kind != "key" or column.is_spelt_out or not column.plural:
        return None
    if not (cell := worth(column.value.entity)) or not (found := _condition(Item("FIELD", cell), number)):
        raise Misread
    return [column, found]


@passes.rule("<FN|count FIELD be|of* BOUND|NUMBER !THING|times|MOST")
def compared(column: Item, number: Item) -> Item | None:
    return _condition(column, number) if column.kind != "part" else None


@passes.rule("<MOST|show|which|per BOUND|NUMBER in? FIELD")
def counted_in(number: Item, column: Item) -> Item | None:
    """As in "more than 30 beds" and "a 20-credit course"."""
    return _condition(column, number) if column.kind == "number" and not column.verb else None


@passes.rule("THING be|named? NUMBER !THING|FIELD|times")
def numbered(thing: Item, number: Item) -> Items | None:
    key = thing.value.key
    found = key and not thing.verb and not thing.plural and _condition(Item("FIELD", key), number)
    return [thing, found] if found else None


@passes.rule("THING be|of|that* BOUND !THING|FIELD|times|distinct|COND")
def worth_over(thing: Item, number: Item) -> Items | None:
    cell = worth(thing.value)
    if not cell or thing.verb or not (found := _condition(Item("FIELD", cell), number)):
        return None
    return [found] if thing.says("mass_nouns") and thing.plural else [thing, found]


@passes.rule("COND @and|or|but|comma be? BOUND|NUMBER !THING|FIELD|times")
def same_column(test: Item, word: Item, number: Item) -> Items | None:
    """As in "over 10 and under 20"."""
    found = test.about and _condition(test.about, number)
    return [test, word, found] if found else None


@passes.sweep
def far_from_its_column(items: Items) -> Items:
    """As in "what share of marks last spring were below 40"."""
    for at, item in enumerate(items):
        if item.tag == "BOUND" and has(items[at - 1 : at], "be") and not has(items[at + 1 : at + 2], "THING", "FIELD"):
            columns = [each for each in items[:at] if each.kind == "number"]
            is_of_rows = len(columns) == 1 and (
                has(items, "share") or (has(items, "count") and not columns[0].additive)
            )
            if is_of_rows and (found := _condition(columns[0], item)):
                return [*items[:at], found, *items[at + 1 :]]
    return items


@passes.rule("THING that|have? @verb to BOUND")
def came_to(thing: Item, verb: Item, number: Item) -> Items | None:
    cell = worth(thing.value) if "come" in set(verb.words).union(*map(verbs_of, verb.words)) else None
    found = cell and _condition(Item("FIELD", cell), number)
    return [thing, Item("be"), found] if found else None


def _condition(column: Item, number: Item) -> Item | None:
    """It keeps the column, as "revenue over 100" may turn out to be about a total."""
    op, values = number.value if number.tag == "BOUND" else ("=", (number.value,))
    cell = column.value
    if op == "=" and column.additive and re.fullmatch(r"(19|20)\d\d", "".join(number.words)):
        return None  # "revenue 2024"
    if isinstance(cell, Field):
        if cell.kind == "key" and cell.profile.kind == "text" and op == "=" and number.words:
            return Item("COND", Compare(cell, "in", number.words[:1]))
        if cell.profile.kind != "number" and cell.kind != "number":
            return None
        if (unit := number.about) and unit.tag == "share":
            is_fraction = cell.is_a_fraction
            if not is_fraction and not cell.senses & {"percent", "percentage", "rate"}:
                raise Misread(f"It is not clear that {cell} is a percentage.")
            values = tuple(round(value / 100, 12) for value in values) if is_fraction else values
        elif (
            isinstance(high := cell.profile.high, float)
            and not cell.additive
            and 0 < high < 3
            and min(values) > 2 * high + 1
        ):
            raise Misread(f"{cell} goes no higher than {high}. Write the number as it would stand there.")
        elif max(values) >= 1000 and cell.senses & {"thousand", "million", "billion"}:
            raise Misread(f"{cell} is not in ones. Write the number as it would stand there.")
        elif max(values) >= 10**6 and among("durations", cell.senses):
            raise Misread  # 30m is not thirty million minutes
        elif unit and unit.value not in cell.senses and (unit.value, True) != ("year", "age" in cell.senses):
            raise Misread(f"It is not clear that {cell} is in {unit.value}s.")
    return Item("COND", Compare(cell, "in" if op == "=" else op, values), where=column.where, about=column)
