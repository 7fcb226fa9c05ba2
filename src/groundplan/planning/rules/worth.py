"""What a row is worth, for questions that say "sales" or "value" of a table with no column of that name."""

from groundplan.planning.rules.intent import Product
from groundplan.planning.rules.schema import Entity, Field
from groundplan.planning.rules.vocabulary import among


def own_worth(entity: Entity) -> list[Field | Product]:
    """More than one where the names do not settle it, as with a net and a gross amount."""

    def is_plain(column: Field) -> bool:
        lists = ("worth", "worth_modifiers", "sale_tables")
        return all(any(among(name, word) for name in lists) for word in column.own_words)

    named = [each for each in entity.numbers("worth") if each.additive and is_plain(each)]
    takings = [each for each in named if among("takings", each.senses)]
    if named:
        return [*(takings or named)]
    prices = entity.numbers("prices")
    if entity.quantity and len(prices) == 1 and not entity.numbers("reductions"):
        return [prices[0] if "total" in prices[0].senses else Product(entity.quantity, prices[0])]
    return []


def worth(entity: Entity) -> Field | Product | None:
    """Its own, else that of its lines, as with an order."""
    lines = [edge.child for edge in entity.children if among("rows", edge.child.senses) or not edge.child.dates]
    is_whole = entity.date is not None
    found = own_worth(entity) or [cell for child in lines if is_whole for cell in own_worth(child)]
    return found[0] if len(found) == 1 else None


def is_sale(entity: Entity) -> bool:
    """Whether its rows are what the organisation sells, going by its name or, in a lone table, its columns."""
    if entity.senses & {"supplier", "vendor", "purchase", "work"}:
        return False
    if among("sale_tables", entity.senses):
        return not any(column.senses & {"supplier", "vendor"} for column in entity.fields) or "sale" in entity.senses
    is_alone = not entity.parents and not entity.children
    return is_alone and any(each.senses & {"sale", "order"} and each.kind != "number" for each in entity.fields)
