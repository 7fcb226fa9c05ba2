"""A last look at an intent, for anything in the question that it lost on the way."""

from groundplan.planning.rules.assembly.frame import Frame
from groundplan.planning.rules.english import among, singular, verbs_of
from groundplan.planning.rules.intent import (
    Compare,
    Defined,
    During,
    Has,
    Intent,
    Misread,
    Order,
    Product,
    Total,
    parts_of,
)
from groundplan.planning.rules.items import Item, Items, has
from groundplan.planning.rules.schema.tables import Entity, Field
from groundplan.planning.rules.schema.worth import is_sale


def account_for(items: Items, frame: Frame, intent: Intent) -> None:
    parts = list(parts_of(intent))
    if not intent.show:
        raise Misread
    for before, item in zip([Item("stop"), *items], items, strict=False):
        if before.tag != "including" and not _is_kept(item, parts, intent):
            raise Misread
    if frame.says("both") and intent.distinct and not any(item.tested for item in items):
        raise Misread  # cities that have both owners and vets
    _counts_of_one(intent)
    _quantifiers(items, intent, parts)
    _verbs(frame, intent, parts)
    _asides(frame, intent)


def _is_kept(item: Item, parts: list[object], intent: Intent) -> bool:
    if item.tested:
        tests = [each for each in parts if isinstance(each, Compare) and each.cell is item.tested]
        return item.tested in intent.groups or any(set(item.value.values) <= set(each.values) for each in tests)
    if item.tag == "NUMBER":
        numbers = [each for each in parts if isinstance(each, int | float | str)]
        return item.value == 1 or any(
            each in numbers for each in (item.value, round(item.value / 100, 12), *item.words)
        )
    if item.tag == "PERIOD":
        return any(isinstance(each, During) for each in parts)
    return item.tag != "COND" or item.value in parts


def _counts_of_one(intent: Intent) -> None:
    """Nothing is "most popular" by a count of rows that the table's key holds to one for each."""
    for total in (each.by for each in intent.order if isinstance(each.by, Total) and each.by.fn == "count"):
        tests = [
            each for each in total.where if isinstance(each, Compare) and each.op == "in" and len(each.values) == 1
        ]
        fixed = [each for each in (*intent.groups, *(test.cell for test in tests)) if isinstance(each, Field)]
        known = {each.entity for each in fixed if each.identifies or each.unique}
        edges = {edge.parent: edge for edge in total.entity.parents if edge.parent in known}
        fixed += [column for edge in edges.values() for column in edge.columns]
        if (key := set(total.entity.table.key)) and key <= {each.name for each in fixed if each.entity is total.entity}:
            raise Misread("Say what to rank by.")


def _quantifiers(items: Items, intent: Intent, parts: list[object]) -> None:
    """Those who bought only tea, or all the teas, are not those who bought some."""
    is_of_several_rows = intent.distinct or any(isinstance(each, Has) for each in parts)
    is_of_several_rows |= any(each.fn == "distinct" for each in intent.totals)
    first = next((at for at, item in enumerate(items) if item.tag == "THING"), len(items))
    is_said = any(item.tag in ("that", "have", "verb") or item.verb for item in items)
    for at, item in enumerate(items):
        is_late = at > first or has(items[:at], "that", "have", "verb")
        is_universal = item.tag == "all" and is_late and has(items[at + 1 : at + 3], "THING", "FIELD")
        if is_of_several_rows and (is_universal or (item.tag == "only" and is_said)):
            raise Misread


def _verbs(frame: Frame, intent: Intent, parts: list[object]) -> None:
    """In "how many products were sold", the verb relates the products to nothing that the data has."""
    is_narrowed = any(isinstance(each, Compare | During | Has | Defined | Order) for each in parts)
    is_bare = (
        len(intent.show) == 1
        and not intent.distinct
        and not is_narrowed
        and all(each.fn != "sum" for each in intent.totals)
    )
    if frame.says("verb") and is_bare and len(frame.entities) == 1 and not frame.entities[0].date:
        raise Misread
    if any(among("trading", {verb, singular(verb), *verbs_of(verb)}) for verb in frame.verbs):
        used = {each.entity for each in parts if isinstance(each, Entity | Field)}
        below = {edge.child for entity in used for edge in entity.children}
        if not any(map(is_sale, used)) and any(map(is_sale, below)):
            raise Misread  # the tracks that were sold are not all the tracks
    if frame.speaks_of_money and not any(isinstance(each, Field) and each.kind == "number" for each in parts):
        raise Misread


def _asides(frame: Frame, intent: Intent) -> None:
    """Only a figure worked out from quantities is sure to be "before tax" or "without shipping"."""
    totals = [each for each in intent.totals if each.fn in ("sum", "avg")]
    is_gross = all(isinstance(each.of, Product) or each.of is each.entity.quantity for each in totals)
    if frame.says("ASIDE") and not (totals and is_gross):
        raise Misread(f"It is not clear what that figure includes of {frame.outline.marks['ASIDE'].value}.")
