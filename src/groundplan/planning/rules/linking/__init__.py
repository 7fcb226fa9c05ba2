"""Chooses, from all that its words may stand for, the likeliest few ways to account for a whole question."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from groundplan.planning.rules.english import read
from groundplan.planning.rules.intent import entities_in
from groundplan.planning.rules.items import Item, has
from groundplan.planning.rules.linking.link import Link
from groundplan.planning.rules.schema.tables import Entity

_BEAM, _KEPT = 300, 120
_ANOTHER_TABLE, _ANOTHER_OWNER = 0.25, 0.35
_OUTRIGHT, _SECOND = 0.08, 0.6
_IN_A_NOUN_PHRASE = {
    "FIELD",
    "COND",
    "and",
    "comma",
    "of",
    "in",
    "each",
    "MOST",
    "NUMBER",
    "FN",
    "name",
    "id",
    "distinct",
}
MARGIN = 0.22
"""A reading wins clearly if every other costs more than this much more."""
FALLBACK = 0.29
"""A linking that costs this much more than the best is no longer what was said, even if the best makes no sense."""
_WINDOW = MARGIN + FALLBACK


@dataclass(frozen=True)
class Linking:
    links: tuple[Link, ...] = ()
    cost: float = 0
    entities: frozenset[Entity] = frozenset()

    @property
    def items(self) -> list[Item]:
        return [item for link in self.links for item in link.items]

    @property
    def doubt(self) -> float:
        return sum(max(link.doubt, 0) for link in self.links)

    def allows(self, link: Link) -> bool:
        tags = read("grammar")["follows"].get(link.items[0].tag) if link.items else None
        return tags is None or has(self.items[-1:], *tags.split())

    def then(self, link: Link) -> "Linking":
        new = {link.entity} - self.entities if link.entity else set()
        cost = self.cost + link.cost + _ANOTHER_TABLE * len(new)
        return Linking((*self.links, link), cost, self.entities | new if new else self.entities)


def linkings(links: Iterable[Link], length: int) -> list[Linking]:
    """Cheapest first."""
    cheapest: dict[object, Link] = {}
    for link in sorted(_tables_first(list(links)), key=lambda link: link.cost):
        cheapest.setdefault((link.start, link.end, link.items), link)
    starting = defaultdict(list)
    for link in cheapest.values():
        starting[link.start].append(link)
    reached: dict[int, list[Linking]] = defaultdict(list, {0: [Linking()]})
    for at in range(length):
        so_far = _best(reached.pop(at, []), 4 * _WINDOW, _BEAM)
        for link in starting[at]:
            reached[link.end] += [each.then(link) for each in so_far if each.allows(link)]
    whole = _best(reached[length], 4 * _WINDOW, _BEAM)
    return _best([Linking(e.links, e.cost + _strain(e.items), e.entities) for e in whole], _WINDOW, _KEPT)


def _tables_first(links: list[Link]) -> Iterator[Link]:
    """A word that names a table outright means that table, unless it also names a column of figures outright."""
    exact = [each for each in links if each.entity and each.doubt < _OUTRIGHT and len(each.items) == 1]
    figures = {(each.start, each.end) for each in exact if each.items[0].kind == "number" and each.doubt <= 0}
    tables = {(each.start, each.end) for each in exact if each.items[0].tag == "THING" and not each.items[0].edge}
    sums = {(e.start, e.end) for e in links if e.items and e.items[0].additive and e.items[0].says("takings")}
    values = {(each.start, each.end) for each in exact if each.items[0].tag == "COND" and each.doubt <= 0}
    for link in links:
        if (link.start, link.end) in values and has(list(link.items), "COND") and link.doubt >= _OUTRIGHT:
            continue  # "French" is the language, if that is stored, and not France
        span, is_table = (link.start, link.end), has(list(link.items), "THING")
        is_table &= link.doubt < _OUTRIGHT and not any(item.edge for item in link.items)
        is_second = span in tables and is_table == (span in figures) and link.doubt >= 0
        is_second |= span in sums and has(list(link.items), "THING") and link.doubt >= _OUTRIGHT
        yield link.dearer(_SECOND * (is_second and bool(link.items)))


def _best(found: list[Linking], window: float, most: int) -> list[Linking]:
    found.sort(key=lambda each: each.cost)
    return [each for each in found[:most] if each.cost <= found[0].cost + window]


def _strain(items: Sequence[Item]) -> float:
    """The cost of the columns and values that are not in the table which the question says them of."""
    cost = 0.0
    for at, item in enumerate(items):
        if item.tag == "POINTER" and not any(each.tested is item.value for each in items[at + 1 : at + 3]):
            return math.inf
        if item.tag in ("FIELD", "COND") and (owner := _owner(items, at)):
            tables = entities_in(item.value) if item.tag == "COND" else {item.value.entity}
            is_its_key = any(edge.references == (item.value,) for edge in owner.parents) and item.tag == "FIELD"
            cost += _ANOTHER_OWNER * (owner not in tables and not (is_its_key and len(item.words) > 1))
    return cost


def _owner(items: Sequence[Item], at: int) -> Entity | None:
    """As in "name and age of the oldest pilot", "pilots' names" or "pilots with a name"."""
    things: dict[int, Entity] = {n: item.value for n, item in enumerate(items) if item.tag == "THING"}
    before, after = [n for n in things if n < at], [n for n in things if n > at]
    nouns, is_a_column = [n for n in before if not items[n].verb], items[at].tag == "FIELD"
    if is_a_column and nouns[-1:] == [at - 1]:
        return things[at - 1]
    if after and not items[after[0]].verb:
        between = {item.tag for item in items[at + 1 : after[0]]}
        if not between or (is_a_column and between & {"of", "in", "each"} and between <= _IN_A_NOUN_PHRASE):
            return things[after[0]]
    if not before:
        return things[after[0]] if after else None
    starts_again = items[at - 1].tag == "except" or has(list(items[before[-1] : at]), "show", "list", "stop")
    return things[(nouns or before)[0 if starts_again else -1]]
