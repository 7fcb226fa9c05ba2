"""The columns that a question implies without naming them: "oldest", "takings", "on Sundays", "from Oslo"."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

from groundplan.planning.rules.english import among, read, singular, verbs_of
from groundplan.planning.rules.english.periods import WEEKDAYS
from groundplan.planning.rules.intent import Compare, Part, Total
from groundplan.planning.rules.items import Item, measure
from groundplan.planning.rules.linking.link import Link, Words
from groundplan.planning.rules.schema.tables import Entity, Field
from groundplan.planning.rules.schema.worth import is_sale, own_worth, worth

_IMPLIED, _NEXT_BEST = 0.35, 0.1
_PREPOSITION, _RECEIPT = -0.55, -0.05
"""Such a word costs next to nothing as grammar, and yet it says more as a column."""


def implied_links(words: Words, entity: Entity) -> Iterator[Link]:
    for finder in (_worth, _adjectives, _prepositions, _weekdays, _headcount, _opposites, _best_time):
        yield from finder(words, entity)


def _worth(words: Words, entity: Entity) -> Iterator[Link]:
    cells = own_worth(entity) or list(filter(None, [worth(entity)]))
    sells, how_much = is_sale(entity), {"how", "much"} <= set(words)
    takes_in = sells or among("money_nouns", entity.senses - {"expense", "cost", "purchase", "refund"})
    lists = {
        "any_worth": True,
        "takings": sells,
        "selling": sells and how_much,
        "outlay": not sells or {"we", "our"}.isdisjoint(words),  # what our customers spend is not what we do
        "receipts": takes_in and how_much and not any("profit" in each.senses for each in entity.fields),
    }
    for at, word in enumerate(words):
        for name in (name for name, fits in lists.items() if fits and among(name, {singular(word), *verbs_of(word)})):
            cost = _RECEIPT if name == "receipts" else _IMPLIED
            yield from (words.link(at, at + 1, [Item("FIELD", cell)], cost) for cell in cells)


def _adjectives(words: Words, entity: Entity) -> Iterator[Link]:
    """Each is read as the column that it is about: "oldest" as the highest age, or the earliest birth date."""
    for plain, adjective in read("adjectives").items():
        degrees = {f"how {plain}": 0, adjective.get("more"): 1, f"more {plain}": 1, f"less {plain}": -1}
        degrees |= {adjective.get("most"): 2, f"most {plain}": 2, f"least {plain}": -2}
        for (start, end), degree in ((span, degrees[said]) for said, span in words.pairs if said in degrees):
            for column, is_up, cost in _described(entity, adjective):
                item, rises = Item("FIELD", column, verb=abs(degree) == 2), is_up == (degree > 0)
                if abs(degree) == 2:
                    yield words.link(start, end, [Item("MOST", "high" if rises else "low"), item], cost)
                elif column.kind == "number":
                    items = [item, Item("MORE", ">" if rises else "<")] if degree else [Item("howmuch"), item]
                    yield words.link(start, end, items, cost)


def _described(entity: Entity, adjective: Mapping[str, str]) -> Iterator[tuple[Field, bool, float]]:
    """The columns that an adjective may be about, whether more of it means higher values, and a cost."""
    columns = [each for each in entity.fields if each.kind in ("number", "date")]
    nouns = ((side, *each) for side in ("up", "down") for each in enumerate(adjective.get(side, "").split()))
    for side, place, noun in nouns:
        cost = _NEXT_BEST * (1 + min(place, 3) + 3 * (side == "down" and "up" in adjective))
        for column in columns:
            if noun == "date" and column.kind == "date":
                yield column, side == "up", cost + _IMPLIED * (column is not entity.date)
            elif singular(noun) in column.senses:
                others = [w for w in column.own_words if not (noun in w or among("generic", w) or among("units", w))]
                yield column, side == "up", cost + _IMPLIED * len(others)


def _prepositions(words: Words, entity: Entity) -> Iterator[Link]:
    for at, word in enumerate(words):
        nouns = read("columns")["prepositions"].get(word, "").split()
        for column in (each for each in entity.fields if each.kind != "date" and not each.senses.isdisjoint(nouns)):
            edge = next((edge for edge in entity.parents if edge.columns == (column,)), None)
            yield words.link(at, at + 1, [Item("in"), Item("POINTER", column, edge=edge)], _PREPOSITION)


def _weekdays(words: Words, entity: Entity) -> Iterator[Link]:
    days = {name: (name,) for name in WEEKDAYS} | {"Weekend": WEEKDAYS[5:], "Weekday": WEEKDAYS[:5]}
    for at, word in enumerate(words):
        if (
            entity.date
            and entity.date.grain == "day"
            and word != "weekday"
            and (named := days.get(singular(word).title()))
        ):
            yield words.link(at, at + 1, [Item("COND", Compare(Part(entity.date, "weekday"), "in", named))], _IMPLIED)


def _opposites(words: Words, entity: Entity) -> Iterator[Link]:
    """What is unpaid has a No under "Paid"."""
    for at, word in enumerate(words):
        for column in (each for each in entity.fields if word.startswith("un") and word[2:] in each.words):
            if column.truth:
                yield words.link(at, at + 1, [Item("COND", Compare(column, "in", column.truth[1:]))], _NEXT_BEST)


def _best_time(words: Words, entity: Entity) -> Iterator[Link]:
    """The best month, with no more said, is the one whose rows are worth most."""
    said = {"best": "high", "worst": "low"}
    if entity.date and (cell := worth(entity)):
        for at, (adjective, unit) in enumerate(pairwise(words)):
            if (
                adjective in said
                and unit in ("year", "quarter", "month", "week", "day")
                and not {"by", "for"} & {*words[at + 2 : at + 3]}
            ):
                items = [Item("UNIT", unit), Item("have"), Item("MOST", said[adjective]), Item("FIELD", cell)]
                yield words.link(at, at + 2, items, _NEXT_BEST)


def _headcount(words: Words, entity: Entity) -> Iterator[Link]:
    if among("workers", entity.senses | (entity.key.senses if entity.key else set())):
        spans = (span for said, span in words.pairs if said in ("headcount", "head count"))
        yield from (words.link(*span, [measure(Total("count", entity))], _IMPLIED) for span in spans)
