"""Several words for one table or column: "customer's name", "sales value", "kinds of product"."""

from itertools import pairwise

from groundplan.planning.rules.figures import is_money
from groundplan.planning.rules.intent import Misread, Product
from groundplan.planning.rules.items import Item, Items, has, rule
from groundplan.planning.rules.joins import reaches
from groundplan.planning.rules.vocabulary import among, read, singular
from groundplan.planning.rules.worth import main_figure


def asides(items: Items) -> Items:
    """A currency is kept only where it says which column a number is about."""
    return [item for item in items if item.tag != "money"]


@rule("THING|FIELD owns? @name|id|FIELD")
def compound(owner: Item, part: Item) -> Item | Items | None:
    if owner.value == part.value:
        return part.but(verb=owner.verb and part.verb)
    if owner.verb or part.verb:
        return None
    if part.tag != "FIELD":
        return [part, Item("of"), owner] if owner.tag == "THING" else owner if owner.kind == "text" else None
    if part.kind == "number" and owner.countable and reaches(part.value.entity, owner.value.entity):
        is_own = owner.value is part.value.entity or (owner.tag == "FIELD" and owner.value.unique)
        return part if is_own else part.but(per=owner)
    return [part, Item("of"), owner] if owner.tag == "THING" else None


@rule("FIELD|THING THING")
def repeated(first: Item, second: Item) -> Item | None:
    """As in "order records", "customer orders" and "units sold"."""
    if first.tag == "FIELD":
        is_rows = first.value.entity is second.value and among("rows", map(singular, second.words))
        return second if is_rows and first.kind == "key" else None
    if first.value is second.value:
        return first if second.verb else second.but(verb=False)
    is_compound = not (first.verb or second.verb or first.plural or first.edge)
    is_related = reaches(second.value, first.value) or (second.plural and reaches(first.value, second.value))
    return second if is_compound and is_related else None


@rule("@name|kind of distinct? FIELD")
def name_of_column(word: Item, column: Item) -> Item | None:
    return column if column.kind == "text" else None


@rule("FIELD kind")
def column_kind(column: Item) -> Item | None:
    return column if column.kind == "text" else None


@rule("kind of THING")
def kind_of_thing(thing: Item) -> Item | None:
    labels = thing.value.labels
    return thing.but(tag="FIELD", value=labels[0]) if len(labels) == 1 and not labels[0].unique else None


@rule("FIELD be|in|to|verb* FIELD")
def said_twice(one: Item, other: Item) -> Item | None:
    return one.but(verb=one.verb and other.verb) if one.value == other.value else None


def units_again(items: Items) -> Items:
    """As in "the heaviest load, in kg"."""
    for at, item in enumerate(items):
        if item.tag == "FIELD" and has(items[at - 1 : at], "in") and among("units", map(singular, item.words)):
            if any(each.value == item.value for each in items[:at]):
                return [*items[: at - 1], *items[at + 1 :]]
    return items


@rule("@now? COND @now?")
def currently(before: Item | None, state: Item, after: Item | None) -> Item | None:
    """A state is the present one anyway."""
    return state if before or after else None


@rule("SINCE >stop")
def ever_before(word: Item) -> Items | None:
    return [] if word.words == ("before",) else None


@rule("overall THING|FIELD|UNIT?")
def across_all(noun: Item | None) -> Items:
    return [Item("of"), noun] if noun and noun.tag == "THING" else []


@rule("FIELD versus FIELD")
def budget_and_actual(one: Item, other: Item) -> Items | None:
    return [one, Item("and"), other] if one.kind == other.kind == "number" else None


@rule("FIELD takings")
def fee_income(column: Item) -> Item | None:
    return (
        column
        if column.kind == "number" and column.value is not column.value.entity.quantity and not column.plural
        else None
    )


@rule("FIELD >MOST")
def cost_the_most(column: Item) -> Item | None:
    return (
        column.but(verb=True)
        if column.kind == "number" and column.words[0] in read("forms")["verbs"] and not column.verb
        else None
    )


@rule("new THING")
def new_things(thing: Item) -> Items | None:
    """Of things that last, those that began in the period. Any event is new."""
    entity = thing.value
    dates = [entity.date] if entity.date else [each for each in entity.dates if among("joining_dates", each.senses)]
    return [thing, Item("FIELD", dates[0], ("new",), verb=True)] if len(dates) == 1 else None


@rule("SINCE|except|not THING|FIELD and|or? THING|FIELD?")
def gross(word: Item, *nouns: Item | None) -> Item | None:
    """As in "before tax". Whether the figure is that is judged once it is known."""
    said = [noun for noun in nouns if noun]
    is_adjustment = all(among("adjustments", map(singular, each.words)) and not each.verb for each in said)
    is_left_out = word.value == "before" or word.words == ("ignoring",)
    return Item("ASIDE", said[0].value) if is_adjustment and is_left_out else None


def without_fees(items: Items) -> Items:
    """Orders without shipping have none to pay, but sales without shipping are all of them."""
    is_of_money = any(isinstance(e.value, Product) or (e.tag == "THING" and is_money(e)) for e in items)
    for at, (word, noun) in enumerate(pairwise(items)):
        is_adjustment = noun.kind == "number" and among(
            "adjustments", noun.value.senses if noun.words and not isinstance(noun.value, Product) else ()
        )
        if is_of_money and is_adjustment and (word.tag == "except" or word.words == ("without",)):
            return without_fees([*items[:at], Item("ASIDE", noun.value), *items[at + 2 :]])
    return items


@rule("FN|distinct FN? @count")
def total_number(word: Item, again: Item | None, count: Item) -> Item | Items | None:
    if word.tag == "distinct":
        return [count, word]
    return count if word.value == "sum" else None


@rule("@count|howmuch of|count")
def how_many_of(count: Item) -> Item:
    return count


def how_much(items: Items) -> Items:
    """ "How much did they pay in fees" asks for the fees, whatever stands between."""
    at = next((n for n, item in enumerate(items) if item.tag == "howmuch"), None)
    if at is None or has(items, "CHANGE", "share", "MORE") or all(e.tag in ("be", "stop") for e in items[at + 1 :]):
        return [item for item in items if item.tag != "howmuch"]
    rest = items[at + 1 :]
    numbers = sorted((item for item in rest if item.kind == "number"), key=lambda item: item.verb)
    things = [item for item in rest if item.tag == "MEASURE" or (item.tag == "THING" and main_figure(item.value))]
    if not (figures := numbers or sorted(things, key=lambda item: item.verb)[-1:]):
        raise Misread
    figure = figures[0]
    rest = [Item("verb") if item.verb and item.kind == "number" else item for item in rest if item is not figure]
    if has(rest[:1], "FN"):
        return [*items[:at], rest[0], figure.but(verb=False), *rest[1:]]
    is_summed = (figure.tag == "THING" or figure.additive or figure.verb) and not has(items, "FN")
    return [*items[:at], *[Item("FN", "sum")] * is_summed, figure.but(verb=figure.tag == "THING"), *rest]


def particles(items: Items) -> Items:
    """ "Out" adds nothing to "paid out", and everything to "out of stock"."""
    is_idle = [False, *(one.verb or one.value == "verb" for one in items)]
    return [item for item, idle in zip(items, is_idle, strict=False) if not (idle and item.tag == "particle")]


@rule("including COND THING?")
def including(value: Item, thing: Item | None) -> Items:
    """They would have been anyway."""
    return []


PASSES = (
    asides, particles, including, how_many_of, currently, ever_before, across_all, budget_and_actual, fee_income, cost_the_most, new_things, gross, without_fees, repeated, said_twice, units_again, compound,
    name_of_column, column_kind, kind_of_thing, total_number, how_much,
)  # fmt: skip
