"""Chooses, from all that its words may stand for, the likeliest few ways to account for a whole question."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from groundplan.planning.rules.english import read, singular
from groundplan.planning.rules.intent import entities_in
from groundplan.planning.rules.items import Item, has
from groundplan.planning.rules.linking.link import Link
from groundplan.planning.rules.schema.joins import reaches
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
    "their",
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
    for link in sorted(_preferring(list(links)), key=lambda link: link.cost):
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
    return _best(
        [Linking(e.links, e.cost + _strain(e.items) + _SECOND * _is_split(e.entities), e.entities) for e in whole],
        _WINDOW,
        _KEPT,
    )


def _preferring(links: list[Link]) -> Iterator[Link]:
    """Weighs the links that stand for the same words against each other."""
    rivals = defaultdict(list)
    for link in (each for each in links if each.entity and len(each.items) == 1):
        rivals[link.start, link.end].append(link)
    periods = {link.start - skipped for link in links if has(list(link.items), "PERIOD") for skipped in (0, 1)}
    for link in links:
        others = [each for each in rivals[link.start, link.end] if each is not link and link.items and link.doubt >= 0]
        yield link.dearer(_SECOND * any(_outranks(other, link, link.end in periods) for other in others))


def _outranks(one: Link, other: Link, is_before_a_period: bool) -> bool:
    (item,), items, is_loose = one.items, list(other.items), other.doubt >= _OUTRIGHT
    if item.tag == "THING":  # a word that names a table outright means it, unless it also names figures outright
        is_rough = is_loose or any(each.edge for each in items)
        is_figures = items[0].kind == "number" and other.doubt <= 0
        is_its_key = items[0].kind == "key" and not items[0].is_spelt_out and one.doubt <= other.doubt
        is_outright = one.doubt < _OUTRIGHT and not item.edge
        return is_its_key or (is_outright and (is_rough if has(items, "THING") else not is_figures))
    if has(items, "COND"):  # "French" is a language, if that is stored, and "closed in May" is a date
        return (item.tag == "COND" and one.doubt <= 0 and is_loose) or (item.kind == "date" and is_before_a_period)
    is_a_number = item.kind == "key" and one.doubt < 2 * _OUTRIGHT and not item.value.entity.parents
    is_figures = (item.kind == "number" and one.doubt <= 0) or (is_loose and item.additive and item.says("takings"))
    return has(items, "THING") and (is_figures or (is_loose and is_a_number))


def _best(found: list[Linking], window: float, most: int) -> list[Linking]:
    found.sort(key=lambda each: each.cost)
    return [each for each in found[:most] if each.cost <= found[0].cost + window]


def _is_split(entities: frozenset[Entity]) -> bool:
    """Whether nothing joins some of the tables to the others."""
    reached = list(entities)[:1]
    for entity in reached:
        reached += {e for edge in (*entity.parents, *entity.children) for e in (edge.parent, edge.child)} - {*reached}
    return not entities <= set(reached)


def _strain(items: Sequence[Item]) -> float:
    """The cost of the columns and values that are not in the table which the question says them of."""
    cost = 0.0
    for at, item in enumerate(items):
        if _dangles(item, list(items[at + 1 : at + 3])):
            return math.inf
        cost += _SECOND * _misses_its_owner(item, list(items[at + 1 : at + 3]))
        if item.tag in ("FIELD", "COND") and (owner := _owner(items, at)):
            tables = entities_in(item.value) if item.tag == "COND" else {item.value.entity}
            if item.tested and item.tested.identifies and owner not in tables and reaches(owner, *tables):
                cost -= _ANOTHER_TABLE - _OUTRIGHT  # a name may as well be that of what the row belongs to
                continue
            if item.tag == "FIELD" and sum(edge.parent in tables for edge in owner.parents) > 1 and not item.edge:
                return math.inf  # the name of a friendship is that of either friend
            is_its_key = any(edge.references == (item.value,) for edge in owner.parents) and item.tag == "FIELD"
            cost += _ANOTHER_OWNER * (owner not in tables and not (is_its_key and len(item.words) > 1))
    return cost


def _misses_its_owner(item: Item, following: list[Item]) -> bool:
    """In "the name and the year of the song", the name is the song's too, if the table has such a column."""
    is_shared = [each.tag for each in following] == ["and", "FIELD"] and "of" in following[1].words
    if item.tag not in ("FIELD", "name") or not is_shared:
        return False
    owner, said = singular(following[1].words[-1]), set(map(singular, item.words))
    return any({owner, *said} <= each.senses and each is not item.value for each in following[1].value.entity.fields)


def _dangles(item: Item, following: list[Item]) -> bool:
    """Whether what follows rules out this sense of a word, which then stands in the way of no other."""
    if item.tag == "POINTER":
        columns = (each.tested for each in following if each.tested)
        return not any(each is item.value or (item.edge and each.entity is item.edge.parent) for each in columns)
    if item.tag == "count" and following and following[0].kind == "number":
        return following[0].says("takings")  # sales that are counted are not their revenue
    if item.tag == "MOST" and item.words in (("longest",), ("shortest",)):
        return not has(following[:1], "FIELD", "FN", "MEASURE")
    return (item.tag == "LIKE" and not has(following, "TEXT")) or (item.tag == "ORMORE" and has(following[:1], "than"))


def _owner(items: Sequence[Item], at: int) -> Entity | None:
    """As in "name and age of the oldest pilot", "pilots' names" or "pilots with a name"."""
    things: dict[int, Entity] = {n: item.value for n, item in enumerate(items) if item.tag == "THING"}
    before, after = [n for n in things if n < at], [n for n in things if n > at]
    nouns, is_a_column = [n for n in before if not items[n].verb], items[at].tag == "FIELD"
    earlier = [item for item in items[:at] if item.tag not in ("be", "have")][-2:]
    if (
        has(earlier[1:], "that")
        and earlier[0].tested
        and not earlier[0].tested.identifies
        and earlier[1].words == ("that",)
    ):
        return earlier[0].tested.entity  # "a cat that is three years old"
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
