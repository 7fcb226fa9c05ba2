"""A column that the tables in a question lack is not taken from just any table that can be joined to them."""

from groundplan.planning.rules.english import among
from groundplan.planning.rules.intent import Misread
from groundplan.planning.rules.items import Item, Items
from groundplan.planning.rules.schema.joins import reaches
from groundplan.planning.rules.schema.tables import Entity, Field
from groundplan.planning.rules.schema.worth import lines_of


def refuse_borrowed(items: Items) -> None:
    """The age of a museum is not that of its visitors."""
    named = [item.value for item in items if item.tag == "THING"]
    named = named or [item.tested.entity for item in items if item.tested and item.tested.identifies]
    for item in items:
        column = item.tested or (item.value if item.tag == "FIELD" else None)
        if not named or not isinstance(column, Field) or column.entity in named or column.identifies:
            continue
        if not any(_is_of(column, item, table) for table in named):
            raise Misread(f"{column.name} is a column of {column.entity}, and not of {named[0]}.")


def _is_of(column: Field, item: Item, table: Entity) -> bool:
    owner, says_whose = column.entity, not column.entity.senses.isdisjoint(item.words)
    if says_whose or reaches(owner, table):
        return says_whose or not (among("people", table.senses) and among("bodily", column.senses))
    if reaches(table, owner):  # an order has its store's region and its product's price, but not its customer's age
        is_its_own = column.kind in ("number", "date") and not among("prices", column.senses) and not column.additive
        return (not (is_its_own and item.verb) and not (is_its_own and "age" in column.senses)) or table in lines_of(
            owner
        )
    if any(reaches(line, owner) for line in lines_of(table)):
        return True
    # Of a table that is only linked to it, a kind may stand for the rows, as a dog does for a pet.
    return column.kind == "flag" or among("kinds", column.senses) or not column.own_words
