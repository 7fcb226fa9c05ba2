"""The order of the rows: "sorted by name", "from the oldest to the youngest"."""

from groundplan.planning.rules.items import Item, Items, Sort, has
from groundplan.planning.rules.phrases.rewriting import Passes

_FIGURE = "THING|FIELD|MEASURE"
passes = Passes()


@passes.rule("from MOST FIELD? to MOST FIELD?")
def oldest_to_youngest(first: Item, column: Item | None, last: Item, other: Item | None) -> Item | None:
    if first.value not in ("high", "low", "many", "few") or (column and other and column.value != other.value):
        return None
    return Item("SORT", Sort(column, "down" if first.value in ("high", "many") else "up"))


@passes.rule(f"@rank {_FIGURE} by their? {_FIGURE}|count")
def rank_by(word: Item, subject: Item, by: Item) -> Items:
    return [Item("show"), subject, Item("SORT", Sort(by, "down" if word.words == ("rank",) else None)), Item("FIGURE")]


@passes.rule(f"sort in|by|of? DIRECTION? of|by? their? {_FIGURE}|count|name|UNIT comma|in|from? DIRECTION?")
def sorted_by(before: Item | None, by: Item, after: Item | None) -> Item:
    return Item("SORT", Sort(by, (before or after or Item("DIRECTION")).value))


@passes.rule(f"sort? in|from? DIRECTION of|by their? {_FIGURE}|count|name|UNIT")
def in_order_of(direction: Item, by: Item) -> Item:
    return Item("SORT", Sort(by, direction.value))


@passes.rule(f"by their? {_FIGURE}|count|name comma|in|from? DIRECTION")
def by_descending(by: Item, direction: Item) -> Item:
    return Item("SORT", Sort(by, direction.value))


@passes.rule("sort? in|from? DIRECTION sort?")
def in_order(direction: Item) -> Item:
    return Item("SORT", Sort(None, direction.value))


@passes.rule("SORT comma? SORT")
def and_which_way(sort: Item, direction: Item) -> Item | None:
    (by, way), (other, other_way) = sort.value, direction.value
    is_in_conflict = (by and other and by.value != other.value) or (way and other_way)
    return None if is_in_conflict else sort.but(value=Sort(by or other, way or other_way))


@passes.sweep
def sort_them(items: Items) -> Items:
    return [Item("show") if item.tag == "rank" and has(items, "SORT") else item for item in items]
