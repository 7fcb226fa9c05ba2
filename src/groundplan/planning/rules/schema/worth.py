"""What a row is worth, for questions that say "sales" or "value" of a table with no column of that name."""

from groundplan.planning.rules.english import among
from groundplan.planning.rules.intent import Product
from groundplan.planning.rules.schema.tables import Entity, Field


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
    if len(prices) != 1 or entity.numbers("reductions"):
        return []
    if "total" in prices[0].senses or (
        among("sale_tables", entity.senses) and not any(each.additive for each in entity.fields)
    ):
        return [prices[0]]
    costs = [each for each in entity.fields if each.kind == "number" and "cost" in each.senses and not each.additive]
    levels = prices if entity.date or entity.parents else [*prices, *costs]  # stock is valued at either
    return [Product(entity.quantity, each) for each in levels] if entity.quantity else []


def lines_of(entity: Entity) -> list[Entity]:
    """The tables that hold the parts of its rows."""
    children = (edge.child for edge in entity.children if entity.date and not edge.child.dates)
    return [child for child in children if among("lines", child.senses) or child.quantity]


def worth(entity: Entity) -> Field | Product | None:
    """Its own, else that of its lines, as with an order."""
    found = own_worth(entity) or [cell for child in lines_of(entity) for cell in own_worth(child)]
    return found[0] if len(found) == 1 else None


def main_figure(entity: Entity) -> Field | Product | None:
    """Its worth, else its only column of figures."""
    numbers = [each for each in entity.fields if each.kind == "number" and (entity.date or not entity.children)]
    return worth(entity) or (numbers[0] if len(numbers) == 1 else None)


def sole_worth(entity: Entity) -> Field | Product | None:
    """What "top customers" are top by: the worth of the table's rows, or of the sales that belong to them."""
    sales = [edge.child for edge in entity.children if is_sale(edge.child)]
    sales = sales or [edge.child for edge in entity.children if among("money_nouns", edge.child.senses)]
    return worth(entity) if entity.date else worth(sales[0]) if len(sales) == 1 else None


def is_sale(entity: Entity) -> bool:
    """Whether its rows are what the organisation sells, going by its name or, in a lone table, its columns."""
    if entity.senses & {"supplier", "vendor", "purchase", "work"}:
        return False
    if among("sale_tables", entity.senses):
        return not any(column.senses & {"supplier", "vendor"} for column in entity.fields) or "sale" in entity.senses
    is_alone = not entity.parents and not entity.children
    is_priced = entity.date is not None and entity.quantity is not None and bool(entity.numbers("prices"))
    said = frozenset().union(*(each.senses for each in entity.fields))
    return is_alone and (is_priced or among("sale_tables", said)) and not said & {"supplier", "vendor", "expense"}
