"""One figure over another: "revenue per employee", "cancellation rate", "profit margin"."""

from dataclasses import replace

from groundplan.planning.rules.english import among
from groundplan.planning.rules.figures import aggregate, count_of, implied, per
from groundplan.planning.rules.intent import Compare, Formula, Measure, Misread, Total, entities_in, narrowed
from groundplan.planning.rules.items import Item, Items, has, measure
from groundplan.planning.rules.phrases.rewriting import Passes
from groundplan.planning.rules.schema.joins import reaches
from groundplan.planning.rules.schema.worth import worth
from groundplan.planning.rules.scope import part_of

_FEW = 15
"""A column with no more values than this sorts rows into kinds, and does not name things."""
passes = Passes()


@passes.rule("FIELD margin")
def margin(profit: Item) -> Item | None:
    takings = worth(profit.value.entity) if "profit" in profit.senses else None
    return (
        measure(Formula("%", implied(profit), Total("sum", takings.entity, takings, profit.where))) if takings else None
    )


@passes.rule("FIELD|MEASURE be share of FIELD|MEASURE")
def as_a_percentage_of(part: Item, whole: Item) -> Item | None:
    return None if part.countable or whole.countable else measure(Formula("%", implied(part), implied(whole)))


@passes.rule("MEASURE of THING|FIELD")
def average_value_of_an_order(figure: Item, noun: Item) -> Items | None:
    total = figure.value
    if not isinstance(total, Total) or total.fn != "avg" or noun.plural or noun.kind not in (None, "key"):
        return None
    is_whole = noun.value is not total.entity and reaches(total.entity, noun.value.entity)
    return [figure, Item("per"), noun] if is_whole and noun.value.entity.date and _adds_up(total) else None


@passes.rule("COND rate")
def cancellation_rate(test: Item) -> Item | None:
    tables = entities_in(test.value)
    rows = Total("count", tables.pop()) if len(tables) == 1 else None
    return measure(Formula("%", narrowed(rows, test.value), rows)) if rows else None


@passes.rule("MEASURE comma? be|in share of THING")
def as_a_percentage(figure: Item, rows: Item) -> Item | None:
    is_so = isinstance(figure.value, Formula) and figure.value.op == "%"
    return figure if is_so and figure.value.right == Total("count", rows.value) else None


@passes.rule("ratio of|between? THING|FIELD|MEASURE|COND to|and|versus THING|FIELD|MEASURE|COND")
def ratio(top: Item, bottom: Item) -> Item:
    def figure(item: Item, other: Item) -> Measure:
        if item.tag != "COND":
            return implied(item)
        rows = other.but(where=()) if other.tag != "COND" else Item("THING", item.value.cell.entity)
        return narrowed(implied(rows), item.value)

    if any(each.tag == "COND" and not isinstance(each.value, Compare) for each in (top, bottom)):
        raise Misread
    return measure(Formula("/", figure(top, bottom), figure(bottom, top)))


@passes.rule("MEASURE per THING")
def average_per_row(figure: Item, rows: Item) -> Item | None:
    total = figure.value
    return (
        figure
        if isinstance(total, Total) and total.fn == "avg" and total.entity is rows.value and not rows.where
        else None
    )


@passes.rule("@per NUMBER")
def per_thousand(word: Item, number: Item) -> Item | None:
    return word.but(value=number.value) if isinstance(number.value, int) and number.value > 1 else None


@passes.sweep
def divided(items: Items) -> Items:
    """A "per" divides where it cannot group: when something else is ranked or grouped, or an average is wanted."""
    for at, item in enumerate(items):
        if item.tag != "per" and not (item.tag == "each" and has(items, "MEAN")):
            continue
        figures = [n for n in range(at) if items[n].tag == "MEASURE"] or [at - 1 - (items[at - 1].verb)]
        n, noun = figures[-1], items[min(at + 1, len(items) - 1)]
        if n < 0 or items[n].tag not in ("MEASURE", "THING", "FIELD") or noun.tag not in ("THING", "FIELD", "UNIT"):
            continue
        is_mean, top = has(items[n - 1 : n], "MEAN"), items[n].value
        is_average = isinstance(top, Total) and top.fn == "avg" and _adds_up(top) and _names_things(noun)
        is_ranked = has(items[max(n - 2, 0) : n], "MOST", "by", "MORE") and not has(items[:n], "per")
        is_regrouped = has([*items[:n], *items[at + 2 :]], "by", "each", "EVERY") and noun.tag != "UNIT"
        if is_average:
            top = Total("sum", top.entity, top.of, top.where)
        elif is_mean or is_ranked or is_regrouped or item.value or noun.kind == "number":
            top = implied(items[n], many=True) if items[n].tag != "MEASURE" else top
        else:
            continue
        if not isinstance(top, Total) or top.fn not in ("sum", "count", "distinct", "metric"):
            continue
        before = [each for each in items[:n] if each.tag != "MEAN"]
        return divided(
            [
                *before,
                measure(replace(_quotient(top, noun), scale=item.value or 1)),
                *items[n + 1 : at],
                *items[at + 2 :],
            ]
        )
    return items


def _quotient(top: Total, noun: Item) -> Formula:
    if noun.tag == "UNIT":
        return per(top, noun.but(value=part_of(noun, top.entity, ())))
    if noun.kind == "number":
        return Formula("/", top, aggregate("sum", noun))
    if noun.value is top.entity and top.fn != "count":
        return Formula("/", top, Total("count", top.entity, None, (*top.where, *noun.where)))
    return Formula("/", top, count_of(noun)) if noun.tag == "THING" else per(top, noun)


def _adds_up(total: Total) -> bool:
    return Item("FIELD", total.of).additive


def _names_things(noun: Item) -> bool:
    if noun.tag == "FIELD" and noun.kind == "text":
        return bool(
            noun.value.profile.distinct > _FEW or among("lasting", noun.value.senses - {"department", "product"})
        )
    return noun.tag != "FIELD" or noun.kind in ("key", "number")
