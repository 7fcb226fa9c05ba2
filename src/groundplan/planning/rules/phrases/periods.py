"""Periods that take several words: "from March to May", "since 2023", "2024 against the year before"."""

from groundplan.planning.rules.english.periods import Period
from groundplan.planning.rules.intent import Misread
from groundplan.planning.rules.items import Item, Items, has
from groundplan.planning.rules.phrases.rewriting import Passes

passes = Passes()


@passes.sweep
def earlier_than_what(items: Items) -> Items:
    periods = [item.value for item in items if item.tag == "PERIOD"]
    if len(periods) != 1:
        return items
    units = ("month" if "month" in item.words else "year" for item in items)
    return [
        Item("PERIOD", periods[0].earlier(unit)) if e.tag == "earlier" else e
        for e, unit in zip(items, units, strict=True)
    ]


@passes.rule("@count? MORE THING|FIELD be|have|verb* in? PERIOD than in? PERIOD")
def how_many_more(count: Item | None, more: Item, noun: Item, one: Item, other: Item) -> Items | None:
    periods = (other.value, one.value) if more.value == ">" else (one.value, other.value)
    return [count, noun, Item("difference"), Item("PAIR", periods)] if count else None


@passes.rule("UNIT of|be? PERIOD")
def year_2024(unit: Item, period: Item) -> Item | None:
    return period if period.value.unit == unit.value else None


@passes.rule("PERIOD @and|or|to|versus in? PERIOD")
def shared_year(one: Item, word: Item, other: Item) -> Items | None:
    """As in "January to March 2024"."""
    if one.value.yearless and not other.value.yearless and other.value.start:
        return [one.but(value=one.value.in_year(other.value.start.year)), word, other]
    return None


@passes.rule("PERIOD owns")
def last_years(period: Item) -> Item:
    return period


@passes.rule("@between|from|in? PERIOD @and|to|versus|SINCE in? PERIOD")
def two_periods(lead: Item | None, one: Item, word: Item, other: Item) -> Item | None:
    if word.tag == "versus":
        return Item("PAIR", sorted((one.value, other.value), key=lambda period: str(period.start)))
    if (word.tag == "and" and not (lead and lead.tag == "between")) or word.value not in (None, "until"):
        return None
    return Item("RANGE", (one.value, other.value))


@passes.sweep
def against_another_period(items: Items) -> Items:
    """As in "how does this year's revenue compare with last year's"."""
    periods = [item for item in items if item.tag == "PERIOD"]
    if len(periods) != 2 or not has(items, "versus"):
        return items
    pair = Item("PAIR", sorted((each.value for each in periods), key=lambda period: str(period.start)))
    return [*(item for item in items if item.tag not in ("PERIOD", "versus")), pair]


@passes.sweep
def ranges(items: Items) -> Items:
    """From one period to another is all of that time, unless the question is about a change."""

    def settled(item: Item) -> Item:
        one, other = item.value
        is_step = any(each.tag == "SUCCESSIVE" and each.value != one.unit for each in items)
        if has(items, "CHANGE", "difference", "compare") and not is_step and not has(items, "EVERY"):
            return item.but(tag="PAIR")
        if one.yearless != other.yearless or not (one.start and other.start and one.start <= other.start):
            raise Misread
        return Item("PERIOD", Period(one.start, other.end, one.yearless))

    return [settled(item) if item.tag == "RANGE" else item for item in items]


@passes.rule("<FIELD COMPARE PERIOD")
def over_the_period(word: Item, period: Item) -> Item | None:
    return period if word.words in (("over",), ("within",)) else None


@passes.rule("FIELD COMPARE PERIOD")
def hired_over_the_period(column: Item, word: Item, period: Item) -> Items | None:
    """Unlike "a hire date over 2020", this is during it."""
    return [column, period] if column.verb and word.words in (("over",), ("within",)) else None


@passes.rule("PERIOD ORMORE")
def or_later(period: Item, side: Item) -> Item:
    return period.but(value=period.value.edge("since" if side.value == ">=" else "until"))


@passes.rule("by PERIOD !THING|FIELD|FN|COND|MEASURE|count")
def by_then(period: Item) -> Item:
    return period.but(value=period.value.edge("until"))


@passes.rule("@in|to PERIOD")
def through_a_day(word: Item, period: Item) -> Item | None:
    start, end = period.value.start, period.value.end
    is_an_end = word.words in (("through",), ("thru",)) and start and end and (end - start).days == 1
    return period.but(value=period.value.edge("until")) if is_an_end else None


@passes.rule("COND in|from? PERIOD")
def open_in_march(state: Item, period: Item) -> None:
    if state.says("states"):
        raise Misread("The data says what is so now, and the rules cannot work out what was so then.")


@passes.rule("SINCE PERIOD")
def since(side: Item, period: Item) -> Item:
    return period.but(value=period.value.edge(side.value))


@passes.rule("FIELD be? MORE? than? COMPARE? PERIOD")
def later_than(column: Item, more: Item | None, compare: Item | None, period: Item) -> Items | None:
    sides = {">": "after", "<": "before", ">=": "since", "<=": "until"}
    side = sides.get(sign.value) if (sign := more or compare) else None
    return [column, period.but(value=period.value.edge(side))] if side and column.kind == "date" else None
