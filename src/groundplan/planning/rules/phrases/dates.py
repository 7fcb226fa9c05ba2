"""The date that a period is about: "with a due date in May", "hired in 2024"."""

from itertools import pairwise, takewhile

from groundplan.planning.rules.english.periods import Period
from groundplan.planning.rules.intent import Compare, During, Joined, Misread, Part
from groundplan.planning.rules.items import Item, Items, has
from groundplan.planning.rules.phrases.rewriting import Passes
from groundplan.planning.rules.schema.tables import Field

passes = Passes()


@passes.sweep
def by_which_date(items: Items) -> Items:
    """In "orders per month by ship date", the date is not one more thing to group by."""
    for at, (word, column) in enumerate(pairwise(items)):
        if word.tag == "by" and column.kind == "date" and has(items, "UNIT", "EVERY", "PAIR"):
            return [*items[:at], column.but(verb=True), *items[at + 2 :]]
    return items


@passes.rule("FIELD be|of|in|from* PERIOD")
def dated(column: Item, period: Item) -> Item | None:
    return Item("COND", During(period.value, column.value)) if column.kind == "date" and not column.verb else None


@passes.rule("UNIT of FIELD")
def month_of(unit: Item, column: Item) -> Item | None:
    return unit.but(tag="FIELD", value=Part(column.value, unit.value)) if column.kind == "date" else None


@passes.rule("FIELD UNIT")
def order_month(column: Item, unit: Item) -> Item | None:
    return unit.but(tag="FIELD", value=Part(column.value, unit.value)) if column.kind == "date" else None


@passes.sweep
def dated_by_a_verb(items: Items) -> Items:
    """In "hired in Oslo in 2024", the verb says which date the year is about, however far away it is."""
    for at, item in enumerate(items):
        if item.tag != "FIELD" or item.kind != "date" or not item.verb or (at and items[at - 1].tag == "MOST"):
            continue
        if has(items[:at], "DATE") and any(each.value is item.value for each in items[:at]):
            return dated_by_a_verb([*items[:at], *items[at + 1 :]])
        others = [n for n, other in enumerate(items) if other.tag in ("PERIOD", "PAIR", "UNIT", "EVERY", "SUCCESSIVE")]
        is_negated = has(items[max(at - 2, 0) : at], "not")
        if others or any(other.value in ("late", "early") for other in items if other.tag == "MOST"):
            date = [Item("DATE", item.value), *[Item("verb")] * is_negated]
            return dated_by_a_verb([*items[:at], *date, *items[at + 1 :]])
        has_an_object = any(
            each.value is item.value.entity for each in items[at + 1 : at + 2]
        )  # "who founded the firm"
        if item.words == ("new",) or (has_an_object and has(items[:at], "which", "who")):
            raise Misread
        if has(items, "when"):
            rest = [each for each in items if each is not item and each.tag != "when"]
            return [Item("show"), item.but(verb=False), Item("of"), *rest]
        if is_negated and _negates_what_follows(items, at):
            return dated_by_a_verb([*items[:at], Item("verb"), *items[at + 1 :]])
        is_ever_empty = item.value.profile.nulls or has(items[:at], "not")
        condition = Item("COND", Compare(item.value, "known"), verb=True) if is_ever_empty else Item("be", "verb")
        return dated_by_a_verb([*items[:at], condition, *items[at + 1 :]])
    return items


def _negates_what_follows(items: Items, at: int) -> bool:
    """Those "not hired in Oslo" were hired elsewhere. If some have no date, they may be those in Oslo not yet hired."""
    if not any(each.words == ("not",) for each in items[max(at - 2, 0) : at]) or has(items[at - 1 : at], "THING"):
        return False
    rest = list(takewhile(lambda each: each.tag not in ("and", "but", "comma", "per", "each"), items[at + 1 :]))
    if has(rest[:1], "THING") or not has(rest, "COND", "NUMBER", "TEXT", "BOUND", "THING", "MOST"):
        return False
    if items[at].value.profile.nulls or not has(rest, "COND") or has(rest, "NUMBER", "BOUND", "MOST"):
        raise Misread("Say whether the negation is of the verb alone, or of what follows it too.")
    return True


@passes.sweep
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
            item = item.but(about=verb)
        made.append(item if item.tag != "DATE" else Item("be", "verb"))
    return made


@passes.rule("COND and? COND")
def after_and_before(one: Item, other: Item) -> Item | None:
    pair = one.value, other.value
    if all(isinstance(each, During) for each in pair) and pair[0].period.end is None and pair[1].period.start is None:
        return one.but(value=Joined("and", (pair[0], During(pair[1].period, pair[1].field or pair[0].field))))
    return None


def _during(period: Period, column: Field | None, before: Items) -> During:
    noun = next((item for item in reversed(before) if item.tag not in ("in", "from", "be", "of")), None)
    date = noun.value.date if noun and noun.tag == "THING" and not has(before[-3:], "per", "each", "by") else None
    return During(period, column or (date if noun and noun.verb else None), date)
