"""Words that change nothing, or only what a figure must leave out: "currently", "paid out", "before tax"."""

from itertools import pairwise

from groundplan.planning.rules.english import among, singular
from groundplan.planning.rules.figures import is_money
from groundplan.planning.rules.intent import (
    Misread,
    Product,
)
from groundplan.planning.rules.items import Item, Items
from groundplan.planning.rules.phrases.rewriting import Passes

passes = Passes()


@passes.rule("comma any FIELD !COND|BOUND|NUMBER")
def any_status(column: Item) -> Items:
    return []


@passes.sweep
def quantifiers(items: Items) -> Items:
    """Whether "all" or "only" made a difference is judged at the end."""
    return [item for item in items if item.tag not in ("any", "all", "only")]


@passes.rule("@money? NUMBER @money?")
def amount_of_money(before: Item | None, number: Item, after: Item | None) -> Item | None:
    return number if before or after else None


@passes.sweep
def particles(items: Items) -> Items:
    """An "out" adds nothing to "paid out", and everything to "out of stock"."""
    is_idle = [False, *(one.verb or one.value == "verb" for one in items)]
    return [item for item, idle in zip(items, is_idle, strict=False) if not (idle and item.tag == "particle")]


@passes.rule("including COND THING?")
def including(value: Item, thing: Item | None) -> Items:
    """They would have been anyway."""
    return []


@passes.rule("howmuch of their")
def how_much_of_its_budget() -> None:
    raise Misread


@passes.rule("@count|howmuch of|count")
def how_many_of(count: Item) -> Item:
    return count


@passes.rule("@now? COND @now?")
def currently(before: Item | None, state: Item, after: Item | None) -> Item | None:
    """A state is the present one anyway."""
    return state if before or after else None


@passes.rule("SINCE >stop")
def ever_before(word: Item) -> Items | None:
    return [] if word.words == ("before",) else None


@passes.rule("overall THING|FIELD|UNIT?")
def across_all(noun: Item | None) -> Items:
    return [Item("of"), noun] if noun and noun.tag == "THING" else []


@passes.rule("SINCE|except|not THING|FIELD and|or? THING|FIELD?")
def gross(word: Item, *nouns: Item | None) -> Item | None:
    """As in "before tax". Whether the figure is that is judged once it is known."""
    said = [noun for noun in nouns if noun]
    is_adjustment = all(among("adjustments", map(singular, each.words)) and not each.verb for each in said)
    is_left_out = word.value == "before" or word.words == ("ignoring",)
    return Item("ASIDE", said[0].value) if is_adjustment and is_left_out else None


@passes.sweep
def without_fees(items: Items) -> Items:
    """Orders without shipping have none to pay, but sales without shipping are all of them."""
    is_of_money = any(isinstance(e.value, Product) or (e.tag == "THING" and is_money(e)) for e in items)
    for at, (word, noun) in enumerate(pairwise(items)):
        is_adjustment = noun.kind == "number" and among("adjustments", noun.senses)
        if is_of_money and is_adjustment and (word.tag == "except" or word.words == ("without",)):
            return without_fees([*items[:at], Item("ASIDE", noun.value), *items[at + 2 :]])
    return items


@passes.rule("@each of")
def each_of(each: Item) -> Item:
    """There is a figure for each depot in "for each of the depots"."""
    return each.but(joint="of")
