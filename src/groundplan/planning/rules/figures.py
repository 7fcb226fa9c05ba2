"""The measure that a noun stands for: "orders" are counted, "revenue" is added up, and a rating is neither."""

from groundplan.planning.rules.english import among, singular
from groundplan.planning.rules.intent import Formula, Measure, Misread, Total
from groundplan.planning.rules.items import Item
from groundplan.planning.rules.schema.tables import Entity, Field
from groundplan.planning.rules.schema.worth import main_figure


def count_of(noun: Item, distinct: bool = False) -> Measure:
    if isinstance(noun.value, Measure):
        return noun.value
    if isinstance(noun.value, Entity):
        if noun.edge and not noun.verb:
            return Total("distinct", noun.edge.child, noun.edge.columns[0], noun.where)
        return Total("count", noun.value, None, noun.where)
    if noun.tag != "FIELD":
        raise Misread
    if noun.kind == "number" and not distinct:
        column = noun.value
        if not isinstance(column, Field) or (column.senses & {"amount", "value"} and "amount" not in noun.words):
            raise Misread
        is_a_tally = column.additive or singular(column.words[-1]) != column.words[-1]
        if not is_a_tally and not column.profile.nulls and not among("averaged", column.senses):
            raise Misread
        return Total("sum" if is_a_tally else "count", column.entity, column, noun.where)
    return Total("distinct", noun.value.entity, noun.value, noun.where)


def aggregate(fn: str, noun: Item) -> Measure:
    if noun.tag == "THING":
        if fn == "sum" and (noun.plural or not noun.value.date) and not noun.verb and not is_money(noun):
            return count_of(noun)
        if not (cell := main_figure(noun.value)) or (fn == "sum" and not Item("FIELD", cell).additive):
            named = (each for each in noun.value.fields if each.kind == "text" and each.senses & noun.value.senses)
            if column := next((each for each in named if each.strays), None):
                raise _has_no_figures(column)
            raise Misread(f"It is not clear which column says what {noun.value} are worth.")
        noun = noun.but(tag="FIELD", value=cell, about=None if cell.entity is noun.value else noun.but(where=()))
    if fn == "sum" and noun.countable and noun.plural:
        return count_of(noun)
    if noun.kind == "text" and noun.value.strays:
        raise _has_no_figures(noun.value)
    if noun.tag != "FIELD" or noun.kind not in (("number", "date") if fn in ("min", "max") else ("number",)):
        raise Misread
    if fn == "sum" and isinstance(noun.value, Field) and not _can_be_added(noun.value):
        raise Misread(f"A sum of {noun.value.name} would mean nothing.")
    total = Total(fn, noun.value.entity, noun.value, noun.where)
    if not noun.about or fn == "sum" or not noun.additive:
        return total
    if fn != "avg":
        raise Misread
    return per(Total("sum", total.entity, total.of, total.where), noun.about)


def _has_no_figures(column: Field) -> Misread:
    return Misread(f"{column} holds text, such as {column.strays[0]!r}, and so has no figures.")


def _can_be_added(column: Field) -> bool:
    is_a_unit_price = among("prices", column.senses) and "total" not in column.senses and column.entity.quantity
    is_a_rate = column.is_a_fraction and among("reductions", column.senses)
    return not is_a_unit_price and not is_a_rate and column.senses.isdisjoint(("percent", "rate"))


def per(measure: Total, noun: Item) -> Formula:
    """Divided by how many of `noun` its rows are about."""
    return Formula("/", measure, Total("distinct", measure.entity, noun.value, (*measure.where, *noun.where)))


def is_money(noun: Item) -> bool:
    return noun.says("mass_nouns", "money_nouns")


def implied(noun: Item, many: bool = False) -> Measure:
    """With no word such as "total". `many` is for "most", "fewest" and "more", which count where they can."""
    if isinstance(noun.value, Measure):
        return noun.value
    if noun.tag == "THING" and not noun.plural and noun.value.date:
        return aggregate("sum", noun)
    if noun.tag == "THING" and (noun.says("mass_nouns") if many else is_money(noun)):
        return aggregate("sum", noun)
    if noun.countable:
        return count_of(noun)
    if noun.additive or (noun.kind == "number" and many):
        return aggregate("sum", noun)
    if noun.kind == "number":
        raise Misread(f"Say whether you want the total, the average or the highest {noun.value.name}.")
    raise Misread
