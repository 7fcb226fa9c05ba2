"""Periods, and the dates that they are about."""

from groundplan.planning.rules.intent import Compare, During, Joined, Misread, Part
from groundplan.planning.rules.items import Item, Items, has, rule
from groundplan.planning.rules.periods import Period
from groundplan.planning.rules.schema import Field


@rule("UNIT of|be? PERIOD")
def year_2024(unit: Item, period: Item) -> Item | None:
    return period if period.value.unit == unit.value else None


@rule("PERIOD @and|or|to|versus in? PERIOD")
def shared_year(one: Item, word: Item, other: Item) -> Items | None:
    """As in "January to March 2024"."""
    if one.value.yearless and not other.value.yearless and other.value.start:
        return [one.but(value=one.value.in_year(other.value.start.year)), word, other]
    return None


@rule("@between|from|in? PERIOD @and|to|versus|SINCE in? PERIOD")
def two_periods(lead: Item | None, one: Item, word: Item, other: Item) -> Item | None:
    if word.tag == "versus":
        return Item("PAIR", sorted((one.value, other.value), key=lambda period: str(period.start)))
    if (word.tag == "and" and not (lead and lead.tag == "between")) or word.value not in (None, "until"):
        return None
    return Item("RANGE", (one.value, other.value))


@rule("@earlier")
def the_year_before(word: Item) -> Item:
    return word.but(tag="EARLIER", value="month" if "month" in word.words else "year")


def earlier_than_what(items: Items) -> Items:
    periods = [item.value for item in items if item.tag == "PERIOD"]
    if len(periods) != 1:
        return items
    return [Item("PERIOD", periods[0].earlier(e.value)) if e.tag == "EARLIER" else e for e in items]


@rule("@count? MORE THING|FIELD be|have|verb* in? PERIOD than in? PERIOD")
def how_many_more(count: Item | None, more: Item, noun: Item, one: Item, other: Item) -> Items | None:
    periods = (other.value, one.value) if more.value == ">" else (one.value, other.value)
    return [count, noun, Item("difference"), Item("PAIR", periods)] if count else None


@rule("PERIOD owns")
def last_years(period: Item) -> Item:
    return period


def against_another_period(items: Items) -> Items:
    """As in "how does this year's revenue compare with last year's"."""
    periods = [item for item in items if item.tag == "PERIOD"]
    if len(periods) != 2 or not has(items, "versus"):
        return items
    pair = Item("PAIR", sorted((each.value for each in periods), key=lambda period: str(period.start)))
    return [*(item for item in items if item.tag not in ("PERIOD", "versus")), pair]


def by_which_date(items: Items) -> Items:
    """In "orders per month by ship date", the date is not one more thing to group by."""
    if not has(items, "UNIT", "EVERY"):
        return items
    return rule("by FIELD")(lambda date: date.but(verb=True) if date.kind == "date" else None)(items)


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


@rule("<FIELD COMPARE PERIOD")
def over_the_period(word: Item, period: Item) -> Item | None:
    return period if word.words in (("over",), ("within",)) else None


@rule("PERIOD ORMORE")
def or_later(period: Item, side: Item) -> Item:
    return period.but(value=period.value.edge("since" if side.value == ">=" else "until"))


@rule("SINCE PERIOD")
def since(side: Item, period: Item) -> Item:
    return period.but(value=period.value.edge(side.value))


@rule("FIELD be? MORE? than? COMPARE? PERIOD")
def later_than(column: Item, more: Item | None, compare: Item | None, period: Item) -> Items | None:
    sides = {">": "after", "<": "before", ">=": "since", "<=": "until"}
    side = sides.get(sign.value) if (sign := more or compare) else None
    return [column, period.but(value=period.value.edge(side))] if side and column.kind == "date" else None


@rule("FIELD be|of|in|from* PERIOD")
def dated(column: Item, period: Item) -> Item | None:
    return Item("COND", During(period.value, column.value)) if column.kind == "date" and not column.verb else None


def dated_by_a_verb(items: Items) -> Items:
    """In "hired in Oslo in 2024", the verb says which date the year is about, however far away it is."""
    for at, item in enumerate(items):
        if item.tag != "FIELD" or item.kind != "date" or not item.verb or (at and items[at - 1].tag == "MOST"):
            continue
        if has(items[:at], "DATE") and any(each.value is item.value for each in items[:at]):
            return dated_by_a_verb([*items[:at], *items[at + 1 :]])
        others = [n for n, other in enumerate(items) if other.tag in ("PERIOD", "PAIR", "UNIT", "EVERY", "SUCCESSIVE")]
        if others or any(other.value in ("late", "early") for other in items if other.tag == "MOST"):
            is_negated = at > 0 and has(items[max(at - 2, 0) : at], "not")
            date = [Item("DATE", item.value), *[Item("verb")] * is_negated]
            return dated_by_a_verb([*items[:at], *date, *items[at + 1 :]])
        if item.words == ("new",):
            raise Misread
        if has(items, "when"):
            rest = [each for each in items if each is not item and each.tag != "when"]
            return [Item("show"), item.but(verb=False), Item("of"), *rest]
        condition = Item("COND", Compare(item.value, "known"), verb=True)
        return dated_by_a_verb([*items[:at], condition, *items[at + 1 :]])
    return items


def periods(items: Items) -> Items:
    """A verb's date goes to the next period, else to the last, and to every unit such as "month"."""
    spans = [at for at, item in enumerate(items) if item.tag in ("PERIOD", "PAIR")]
    dates = {at: item.value for at, item in enumerate(items) if item.tag == "DATE"}
    bound = {next((n for n in spans if n > at), spans[-1]): column for at, column in dates.items() if spans}
    if len(bound) < len(dates) and spans:
        raise Misread
    verb = Item("FIELD", next(iter(dates.values())), verb=True) if dates else None
    made = []
    for at, item in enumerate(items):
        if item.tag == "PERIOD":
            item = item.but(tag="COND", value=_during(item.value, bound.get(at), items[:at]))
        elif item.tag == "PAIR":
            item = item.but(value=tuple(_during(period, bound.get(at), items[:at]) for period in item.value))
        elif item.tag in ("UNIT", "EVERY", "SUCCESSIVE") or (item.tag == "MOST" and item.value in ("late", "early")):
            item = item.but(per=verb)
        made.append(item if item.tag != "DATE" else Item("be", "verb"))
    return made


def _during(period: Period, column: Field | None, before: Items) -> During:
    noun = next((item for item in reversed(before) if item.tag not in ("in", "from", "be", "of")), None)
    date = noun.value.date if noun and noun.tag == "THING" and not has(before[-3:], "per", "each", "by") else None
    return During(period, column or (date if noun and noun.verb else None), date)


@rule("UNIT of FIELD")
def month_of(unit: Item, column: Item) -> Item | None:
    return unit.but(tag="FIELD", value=Part(column.value, unit.value)) if column.kind == "date" else None


@rule("FIELD UNIT")
def order_month(column: Item, unit: Item) -> Item | None:
    return unit.but(tag="FIELD", value=Part(column.value, unit.value)) if column.kind == "date" else None


@rule("COND and? COND")
def after_and_before(one: Item, other: Item) -> Item | None:
    pair = one.value, other.value
    if all(isinstance(each, During) for each in pair) and pair[0].period.end is None and pair[1].period.start is None:
        return one.but(value=Joined("and", (pair[0], During(pair[1].period, pair[1].field or pair[0].field))))
    return None


PASSES = (
    the_year_before, earlier_than_what, how_many_more, year_2024, shared_year, last_years, two_periods, against_another_period, by_which_date, ranges, over_the_period, or_later, since, later_than, dated, month_of, order_month, dated_by_a_verb,
    periods, after_and_before,
)  # fmt: skip
