"""Conditions on text and stored values: "in France or Spain", "with no email", "web orders"."""

from dataclasses import replace

from groundplan.planning.rules.intent import Compare, During, Joined, Misread, Not, Through, entities_in
from groundplan.planning.rules.items import Item, Items, has
from groundplan.planning.rules.phrases.rewriting import Passes
from groundplan.planning.rules.schema.joins import reaches
from groundplan.planning.rules.schema.tables import Field

passes = Passes()


@passes.rule("FIELD be|have|that* @not? LIKE substring? TEXT")
def like(column: Item, negation: Item | None, how: Item, text: Item) -> Item | None:
    if column.kind not in ("text", "key") or column.value.profile.kind != "text":
        return None
    found = Compare(column.value, how.value, (text.value,))
    return Item("COND", Not(found) if negation else found)


@passes.rule("@have|LIKE substring? TEXT in their? FIELD")
def text_in(word: Item, text: Item, column: Item) -> Item | None:
    return Item("COND", Compare(column.value, "contains", (text.value,))) if column.kind == "text" else None


@passes.rule("THING|POINTER be|of|named|in* COND")
def from_one_port_to_another(role: Item, value: Item) -> Item | None:
    is_of_it = role.edge and len(role.edge.columns) == 1 and value.tested and value.tested.entity is role.edge.parent
    return Item("COND", Through(role.edge, value.value)) if role.edge and is_of_it else None


@passes.rule("@by|per|each FIELD be|of|named|that|verb|in* @not|except? be|in? COND @or|and|comma? @in? COND?")
def groups_and_their_values(
    word: Item, column: Item, negation: Item | None, value: Item, *more: Item | None
) -> Items | None:
    """In "by role without porters" the column still groups, since more than one of its values is left."""
    is_one_of_several = more[-1] is not None and more[-1].tested is column.value
    if value.tested is not column.value or not (negation or is_one_of_several):
        return None
    return [word, column, Item("comma"), *filter(None, [negation, value, *more])]


@passes.rule("FIELD|POINTER be|of|named|that|verb|in* @not|except? be|in? COND")
def column_and_value(column: Item, negation: Item | None, value: Item) -> Item | None:
    found = value.value
    if not isinstance(found, Compare) or found.cell != column.value or found.op != "in" or value.about:
        return None
    return value.but(value=Not(found) if negation else found, verb=False)


@passes.rule("COND be|in? their? FIELD")
def value_and_column(value: Item, column: Item) -> Item | None:
    """As in "the North region"."""
    return value if value.tested is column.value and not value.about else None


@passes.rule("name be|named* COND")
def by_name(value: Item) -> Item | None:
    cell = value.tested
    return value if cell and cell in cell.entity.labels else None


@passes.rule("named COND")
def named(value: Item) -> Item:
    return value


@passes.rule("@have|not|missing FIELD !COND|COMPARE|MOST|BOUND|be|named|FIELD|NUMBER|of")
def known(word: Item, column: Item) -> Item | Items | None:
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
    return Item("COND", found) if word.tag == "have" else [word, Item("COND", found), Item("comma")]


@passes.rule("@sign FIELD")
def negative(sign: Item, column: Item) -> Item | None:
    op = "<" if sign.words == ("negative",) else ">"
    return Item("COND", Compare(column.value, op, (0,)), about=column) if column.kind == "number" else None


@passes.rule("FIELD be? @not? missing")
def is_missing(column: Item, negation: Item | None) -> Item:
    found = Compare(column.value, "known")
    return Item("COND", found if negation else Not(found))


@passes.rule("COND comma COND or in? COND comma COND")
def pairs_of_values(*values: Item) -> None:
    """There is no list of four in "Paris, France or Rome, Italy"."""
    if len({each.tested for each in values}) > 1:
        raise Misread


@passes.rule("COND versus @not? COND")
def one_against_another(one: Item, negation: Item | None, other: Item) -> Items | None:
    first, second = one.value, other.value
    if not (isinstance(first, Compare) and isinstance(second, Compare)) or first.cell != second.cell:
        return None
    truth = one.tested.truth if one.tested else None
    if negation and not truth:
        return None
    return [one.but(value=replace(first, values=truth or (*first.values, *second.values)), joint="versus")]


@passes.rule("COND @comma|or|and or|and? be|in|from|have|that* COND")
def alternatives(one: Item, word: Item, other: Item) -> Item | None:
    """Values of one column, or periods, are alternatives even if "and" joins them. A later step may want each."""
    first, second = one.value, other.value
    if isinstance(first, During) and isinstance(second, During):
        second = During(second.period, second.field or first.field)
        if first.field is not second.field and word.tag != "or":
            return None
        return one.but(value=Joined("or", (first, second)), joint=word.tag)
    cells = [each.cell for each in (first, second) if isinstance(each, Compare) and each.op == "in"]
    if len(cells) == 2 and cells[0] == cells[1]:
        return one.but(value=replace(first, values=(*first.values, *second.values)), joint=word.tag)
    if word.tag == "or" and one.joint != "and":
        is_alike = bool(entities_in(first)) == bool(entities_in(second)) and not isinstance(first, Not)
        return Item("COND", Joined("or", (first, second)), joint="or") if is_alike else None
    return None


passes.again(value_and_column)


@passes.sweep
def compared_values(items: Items) -> Items:
    """Values that are set against each other are groups. So are "men and women", if that is all of them."""
    for at, item in enumerate(items):
        if item.tag == "COND" and isinstance(found := item.value, Compare) and isinstance(found.cell, Field):
            is_all = len(set(found.values)) == found.cell.profile.distinct > 1
            if item.joint == "versus" or (item.joint == "and" and (is_all or has(items, "compare"))):
                rest = [each for each in items[at + 1 :] if each.tag != "compare"]
                test = [] if is_all else [item.but(joint="")]
                start = [each for each in items[:at] if each.tag != "compare"]
                return [*start, *test, *rest, Item("comma"), Item("by"), Item("FIELD", found.cell)]
    return items


@passes.rule("@not COND >THING|FIELD")
def non_billable(word: Item, test: Item) -> Item | None:
    return test.but(value=Not(test.value)) if word.words == ("non",) else None


@passes.rule("COND THING|FIELD")
def narrowing(test: Item, noun: Item) -> Item | None:
    """As in "web orders" and "2024 revenue"."""
    if noun.verb or (noun.tag == "FIELD" and noun.kind != "number" and not noun.countable) or test.joint == "and":
        return None
    table = noun.value.entity
    others = [other for edge in table.children for other in (edge.child, *(each.parent for each in edge.child.parents))]
    if not all(reaches(table, each) or reaches(each, table) or each in others for each in entities_in(test.value)):
        raise Misread  # Brazilian artists are not those whom Brazilians buy
    return noun.but(where=(test.value, *noun.where))
