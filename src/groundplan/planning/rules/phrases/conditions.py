"""Conditions on a row: "in France or Spain", "priced over 30", "with no email"."""

import re
from dataclasses import replace

from groundplan.planning.rules.intent import Compare, During, Joined, Misread, Not, entities_in
from groundplan.planning.rules.items import Item, Items, has, rule
from groundplan.planning.rules.schema import Field
from groundplan.planning.rules.vocabulary import among, singular
from groundplan.planning.rules.worth import worth

OPPOSITE = {">": "<=", "<": ">=", ">=": "<", "<=": ">", "=": "<>", "<>": "="}


@rule("MORE|COMPARE FIELD than? >NUMBER")
def greater_weight_than(more: Item, column: Item) -> Items | None:
    return [column, more.but(tag="COMPARE")] if column.kind == "number" else None


@rule("COMPARE >THING|COND")
def within_a_place(word: Item) -> Item | None:
    return Item("in") if word.words in (("within",), ("under",)) else None


@rule("MORE than")
def more_than(more: Item) -> Item:
    return more.but(tag="COMPARE")


@rule("@not be? COMPARE")
def not_more_than(word: Item, compare: Item) -> Item | None:
    return compare.but(value=OPPOSITE[compare.value]) if word.words in (("not",), ("no",)) else None


@rule("between|from NUMBER share? and|to NUMBER")
def between(low: Item, high: Item) -> Item:
    return Item("BOUND", ("between", tuple(sorted((low.value, high.value)))))


@rule("COMPARE NUMBER")
def bound(compare: Item, number: Item) -> Item:
    return Item("BOUND", (compare.value, (number.value,)))


@rule("NUMBER @share|THING|FIELD|times|UNIT? ORMORE")
def or_more(number: Item, noun: Item | None, side: Item) -> Items:
    return [Item("BOUND", (side.value, (number.value,))), *filter(None, [noun])]


@rule("BOUND|NUMBER @share|UNIT old?")
def in_units(number: Item, unit: Item) -> Item | None:
    if (unit.tag == "UNIT" and not unit.plural) or unit.words[0] in ("share", "proportion"):
        return None
    return number.but(per=unit)


@rule("FIELD be|of* BOUND|NUMBER FIELD")
def with_its_unit(column: Item, number: Item, unit: Item) -> Items | None:
    """As in "a duration over 30 minutes"."""
    return [column, number] if column.value == unit.value else None


@rule("<FN|count FIELD be|of* BOUND|NUMBER !THING|times")
def compared(column: Item, number: Item) -> Item | None:
    if column.tag != "FIELD" or (not isinstance(column.value, Field) and column.kind != "number"):
        return None
    return condition(column, number)


def condition(column: Item, number: Item) -> Item | None:
    """Its `per` keeps the column, as "revenue over 100" may turn out to be about a total."""
    op, values = number.value if number.tag == "BOUND" else ("=", (number.value,))
    cell = column.value
    if op == "=" and column.additive and re.fullmatch(r"(19|20)\d\d", number.words[0]):
        return None  # "revenue 2024"
    if isinstance(cell, Field):
        if cell.kind == "key" and cell.profile.kind == "text" and op == "=":
            return Item("COND", Compare(cell, "in", number.words[:1]))
        if cell.profile.kind != "number" and cell.kind != "number":
            return None
        if (unit := number.per) and unit.tag == "share":
            is_fraction = float(cell.profile.high or 0) <= 1 if cell.profile.kind == "number" else False
            if not is_fraction and not cell.senses & {"percent", "percentage", "rate"}:
                raise Misread(f"It is not clear that {cell} is a percentage.")
            values = tuple(round(value / 100, 12) for value in values) if is_fraction else values
        elif unit and unit.value not in cell.senses and (unit.value, True) != ("year", "age" in cell.senses):
            raise Misread(f"It is not clear that {cell} is in {unit.value}s.")
    return Item("COND", Compare(cell, "in" if op == "=" else op, values), where=column.where, per=column)


@rule("<MOST|show|which|per BOUND|NUMBER in? FIELD")
def counted_in(number: Item, column: Item) -> Item | None:
    """As in "more than 30 beds" and "a 20-credit course"."""
    return condition(column, number) if column.kind == "number" and not column.verb else None


@rule("THING be|named? NUMBER !THING|FIELD|times")
def numbered(thing: Item, number: Item) -> Items | None:
    key = thing.value.key
    found = key and not thing.verb and not thing.plural and condition(Item("FIELD", key), number)
    return [thing, found] if found else None


@rule("THING be|of|that* BOUND !THING|FIELD|times|distinct|COND")
def worth_over(thing: Item, number: Item) -> Items | None:
    cell = worth(thing.value)
    if not cell or thing.verb or not (found := condition(Item("FIELD", cell), number)):
        return None
    return [found] if among("mass_nouns", map(singular, thing.words)) and thing.plural else [thing, found]


@rule("COND @and|or|but|comma be? BOUND|NUMBER !THING|FIELD|times")
def same_column(test: Item, word: Item, number: Item) -> Items | None:
    """As in "over 10 and under 20"."""
    found = test.per and condition(test.per, number)
    return [test, word, found] if found else None


def far_from_its_column(items: Items) -> Items:
    """As in "what share of marks last spring were below 40" and "orders that came to more than 20"."""
    for at, item in enumerate(items):
        if item.tag == "BOUND" and has(items[at - 1 : at], "be") and not has(items[at + 1 : at + 2], "THING", "FIELD"):
            columns = [each for each in items[:at] if each.kind == "number"]
            if len(columns) == 1 and has(items, "share", "count") and (found := condition(columns[0], item)):
                return [*items[:at], found, *items[at + 1 :]]
        if (
            item.tag == "BOUND"
            and at > 1
            and items[at - 2].words[:1] in (("came",), ("come",))
            and items[at - 1].tag == "to"
        ):
            things = [each.value for each in items[:at] if each.tag == "THING"]
            if things and (cell := worth(things[-1])) and (found := condition(Item("FIELD", cell), item)):
                return [*items[:at], found, *items[at + 1 :]]
    return items


@rule("FIELD be|have|that* @not? LIKE substring? TEXT")
def like(column: Item, negation: Item | None, how: Item, text: Item) -> Item | None:
    if column.kind not in ("text", "key") or column.value.profile.kind != "text":
        return None
    found = Compare(column.value, how.value, (text.value,))
    return Item("COND", Not(found) if negation else found)


@rule("@have|LIKE substring? TEXT in their? FIELD")
def text_in(word: Item, text: Item, column: Item) -> Item | None:
    return Item("COND", Compare(column.value, "contains", (text.value,))) if column.kind == "text" else None


@rule("@have|not|missing FIELD !COND|COMPARE|MOST|BOUND|be|named|FIELD|NUMBER|of")
def known(word: Item, column: Item) -> Item | None:
    cell = column.value
    if not isinstance(cell, Field) or word.words == ("with",) or column.verb:
        return None
    if column.kind == "number" and (cell.profile.low == 0 or (cell.additive and not cell.profile.nulls)):
        found = Compare(cell, ">", (0,))
    elif cell.profile.nulls or "" in cell.values or word.tag == "missing":
        found = Compare(cell, "known")
    else:
        return None
    if word.tag == "missing":
        return Item("COND", Not(Compare(cell, "known")))
    return Item("COND", found if word.tag == "have" else Not(found))


@rule("FIELD be? @not? missing")
def is_missing(column: Item, negation: Item | None) -> Item:
    found = Compare(column.value, "known")
    return Item("COND", found if negation else Not(found))


@rule("FIELD|POINTER be|of|named|that|verb|in* @not|except? be|in? COND")
def column_and_value(column: Item, negation: Item | None, value: Item) -> Item | None:
    found = value.value
    if not isinstance(found, Compare) or found.cell != column.value or found.op != "in" or value.per:
        return None
    return value.but(value=Not(found) if negation else found, verb=False)


@rule("COND be? their? FIELD")
def value_and_column(value: Item, column: Item) -> Item | None:
    """As in "the North region"."""
    cell = getattr(value.value, "cell", None)
    return value if cell == column.value and not value.per else None


@rule("name be|named* COND")
def by_name(value: Item) -> Item | None:
    cell = getattr(value.value, "cell", None)
    return value if cell and cell in cell.entity.labels else None


@rule("named COND")
def named(value: Item) -> Item:
    return value


@rule("COND comma COND or in? COND comma COND")
def pairs_of_values(*values: Item) -> None:
    """ "Paris, France or Rome, Italy" is not a list of four."""
    if len({getattr(each.value, "cell", None) for each in values}) > 1:
        raise Misread


@rule("COND versus @not? COND")
def one_against_another(one: Item, negation: Item | None, other: Item) -> Items | None:
    first, second = one.value, other.value
    if not (isinstance(first, Compare) and isinstance(second, Compare)) or first.cell != second.cell:
        return None
    truth = getattr(first.cell, "truth", None)
    if negation and not truth:
        return None
    return [one.but(value=replace(first, values=truth or (*first.values, *second.values)), words=("versus",))]


def compared_values(items: Items) -> Items:
    """Values that are set against each other are groups. So are "men and women", if that is all of them."""
    for at, item in enumerate(items):
        if item.tag == "COND" and isinstance(found := item.value, Compare) and isinstance(found.cell, Field):
            is_all = len(set(found.values)) == found.cell.profile.distinct > 1
            if item.words == ("versus",) or (item.words == ("and",) and (is_all or has(items, "compare"))):
                rest = [each for each in items[at + 1 :] if each.tag != "compare"]
                test = [] if is_all else [item.but(words=())]
                start = [each for each in items[:at] if each.tag != "compare"]
                return [*start, *test, *rest, Item("comma"), Item("by"), Item("FIELD", found.cell)]
    return items


@rule("COND @comma|or|and or|and? be|in|from|have|that* COND")
def alternatives(one: Item, word: Item, other: Item) -> Item | None:
    """Values of one column, or periods, are alternatives even if "and" joins them. A later step may want each."""
    first, second = one.value, other.value
    if isinstance(first, During) and isinstance(second, During):
        second = During(second.period, second.field or first.field)
        if first.field is not second.field and word.tag != "or":
            return None
        return one.but(value=Joined("or", (first, second)), words=(word.tag,))
    cells = [each.cell for each in (first, second) if isinstance(each, Compare) and each.op == "in"]
    if len(cells) == 2 and cells[0] == cells[1]:
        return one.but(value=replace(first, values=(*first.values, *second.values)), words=(word.tag,))
    if word.tag == "or" and one.words != ("and",):
        is_alike = bool(entities_in(first)) == bool(entities_in(second)) and not isinstance(first, Not)
        return Item("COND", Joined("or", (first, second)), words=("or",)) if is_alike else None
    return None


@rule("@not COND >THING|FIELD")
def non_billable(word: Item, test: Item) -> Item | None:
    return test.but(value=Not(test.value)) if word.words == ("non",) else None


@rule("COND THING|FIELD")
def narrowing(test: Item, noun: Item) -> Item | None:
    """As in "web orders" and "2024 revenue"."""
    if noun.verb or (noun.tag == "FIELD" and noun.kind != "number" and not noun.countable) or test.words == ("and",):
        return None
    return noun.but(where=(test.value, *noun.where))


PASSES = (
    greater_weight_than, within_a_place, more_than, not_more_than, between, bound, or_more, in_units, with_its_unit, compared, counted_in, numbered,
    worth_over, same_column, far_from_its_column, like, text_in, column_and_value, value_and_column, by_name, named,
    known, is_missing, pairs_of_values, one_against_another, alternatives, value_and_column, compared_values, non_billable, narrowing,
)  # fmt: skip
