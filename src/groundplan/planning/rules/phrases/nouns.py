"""Several words for one table or column: "customer's name", "sales value", "kinds of product"."""

from groundplan.planning.rules.english import among, read, singular
from groundplan.planning.rules.intent import Misread
from groundplan.planning.rules.items import Item, Items, has
from groundplan.planning.rules.phrases.rewriting import Passes
from groundplan.planning.rules.schema.joins import reaches
from groundplan.planning.rules.schema.worth import main_figure

passes = Passes()


@passes.rule("FIELD versus FIELD")
def budget_and_actual(one: Item, other: Item) -> Items | None:
    return [one, Item("and"), other] if one.kind == other.kind == "number" else None


@passes.rule("FN? FIELD takings")
def fee_income(fn: Item | None, column: Item) -> Items | None:
    is_money = column.kind == "number" and column.value is not column.value.entity.quantity and not column.plural
    is_a_total = fn is None and not column.additive  # "the salary bill"
    return [*filter(None, [Item("FN", "sum") if is_a_total else fn]), column] if is_money else None


@passes.rule("THING be THING")
def is_one_the_other(one: Item, other: Item) -> None:
    """Owners who are vets are not those who have seen one."""
    edges = [edge for table in (one.value, other.value) for edge in table.parents if edge.columns[0].unique]
    is_a_kind = any({edge.child, edge.parent} == {one.value, other.value} for edge in edges)
    if one.value is not other.value and not (one.verb or other.verb or other.edge or is_a_kind):
        raise Misread


@passes.rule("FIELD >MOST")
def cost_the_most(column: Item) -> Item | None:
    is_a_verb = column.kind == "number" and any(singular(word) in read("forms")["verbs"] for word in column.words[:1])
    return column.but(verb=True) if is_a_verb else None


@passes.rule("new THING")
def new_things(thing: Item) -> Items | None:
    """Of things that last, those that began in the period. Any event is new."""
    entity = thing.value
    dates = [entity.date] if entity.date else [each for each in entity.dates if among("joining_dates", each.senses)]
    return [thing, Item("FIELD", dates[0], ("new",), verb=True)] if len(dates) == 1 else None


@passes.rule("FIELD|THING THING")
def repeated(first: Item, second: Item) -> Item | None:
    """As in "order records", "customer orders" and "units sold"."""
    if first.tag == "FIELD":
        is_rows = first.value.entity is second.value and second.says("rows")
        return second if is_rows and first.kind == "key" else None
    if first.value is second.value:
        return first if second.verb else second.but(verb=False)
    is_compound = not (first.verb or second.verb or first.plural or first.edge)
    is_related = reaches(second.value, first.value) or (second.plural and reaches(first.value, second.value))
    return second if is_compound and is_related else None


@passes.rule("FIELD be|in|to|verb* FIELD")
def said_twice(one: Item, other: Item) -> Item | None:
    return one.but(verb=one.verb and other.verb) if one.value == other.value else None


@passes.sweep
def units_again(items: Items) -> Items:
    """As in "the heaviest load, in kg"."""
    for at, item in enumerate(items):
        is_a_unit = item.tag == "FIELD" and has(items[at - 1 : at], "in") and item.says("units")
        if is_a_unit and any(each.value == item.value for each in items[:at]):
            return [*items[: at - 1], *items[at + 1 :]]
    return items


@passes.rule("THING|FIELD owns? @name|id|FIELD")
def compound(owner: Item, part: Item) -> Item | Items | None:
    if owner.value == part.value:
        return part.but(verb=owner.verb and part.verb)
    if owner.verb or part.verb:
        return None
    if part.tag != "FIELD":
        return [part, Item("of"), owner] if owner.tag == "THING" else owner if owner.kind == "text" else None
    if part.kind == "number" and owner.countable and reaches(part.value.entity, owner.value.entity):
        is_own = owner.value is part.value.entity or (owner.tag == "FIELD" and owner.value.unique)
        return part if is_own else part.but(about=owner)
    return [part, Item("of"), owner] if owner.tag == "THING" else None


@passes.rule("@name|kind of distinct? FIELD")
def name_of_column(word: Item, column: Item) -> Item | None:
    return column if column.kind == "text" else None


@passes.rule("FIELD kind")
def column_kind(column: Item) -> Item | None:
    return column if column.kind == "text" else None


@passes.rule("kind of THING")
def kind_of_thing(thing: Item) -> Item | None:
    labels = thing.value.labels
    return thing.but(tag="FIELD", value=labels[0]) if len(labels) == 1 and not labels[0].unique else None


@passes.rule("@FN|distinct @count")
def total_number(word: Item, count: Item) -> Item | Items | None:
    if word.tag == "distinct":
        return [count, word]
    return count if word.value == "sum" else None


@passes.sweep
def how_much(items: Items) -> Items:
    """In "how much did they pay in fees" it is the fees that are asked for, whatever stands between."""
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
    if not (
        figure.additive or figure.verb or figure.tag != "FIELD" or has(items, "FN", "COND", "NUMBER", "MOST", "each")
    ):
        raise Misread
    is_summed = (figure.tag == "THING" or figure.additive or figure.verb) and not has(items, "FN")
    return [*items[:at], *[Item("FN", "sum")] * is_summed, figure.but(verb=figure.tag == "THING"), *rest]
