"""Schema linking: ranks the caller's tables by how likely a question is to need them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log, sqrt

from groundplan.planning.model.entry import Entry
from groundplan.planning.model.linking.joins import neighbours_of
from groundplan.planning.model.linking.names import (
    asked_in,
    compounds_in,
    likeness,
    part_words,
    prose_words,
    stems,
    titles_of,
)
from groundplan.planning.model.linking.values import stored_in
from groundplan.planning.model.linking.vectors import TableVectors

_Hits = dict[str, dict[int, float]]
"""For each word of a question, how strongly it points to the table at each place."""

# What a word counts for, by where it is found.
_IN_TITLE, _IN_WHOLE_TITLE, _IN_PART, _IN_VALUE, _IN_PROSE, _IN_SOURCE = 1.0, 1.0, 0.8, 0.8, 0.5, 0.4
# Beside a table's own words: those within its reach, its best neighbour's score, and its nearness in meaning.
_OF_COMPANY, _OF_BEST_NEIGHBOUR, _OF_MEANING = 2.0, 0.5, 0.4
_PER_JOIN = 0.7
_FEW_JOINS = 6
_FEW_TABLES = 12
_MOST_SAMPLED = 30


class Linker:
    def __init__(self, entries: Sequence[Entry], vectors: TableVectors | None) -> None:
        self._entries, self._vectors, self._neighbours = entries, vectors, neighbours_of(entries)
        # A table that everything refers to, such as `users`, says little of any one neighbour.
        self._openness = [sqrt(_FEW_JOINS / max(_FEW_JOINS, len(others))) for others in self._neighbours]
        self._titles = [titles_of(each.table) for each in entries]
        self._homes = [(each.view.name, each.table.namespace or "") for each in entries]
        self._sizes = Counter(self._homes)
        self._places: _Hits = defaultdict(dict)
        for at, each in enumerate(entries):
            for words, weight in (
                (stems(" ".join(self._homes[at])), _IN_SOURCE),
                (prose_words(each.table), _IN_PROSE),
                (part_words(each.table), _IN_PART),
                *((title, _IN_TITLE) for title in self._titles[at]),
            ):
                for word in words:
                    self._places[word][at] = weight

    def matching(self, text: str) -> list[Entry]:
        """The tables that have any of the words themselves, best first."""
        hits = self._hits(text)
        found = {at for places in hits.values() for at in places}
        return [self._entries[at] for at in _best_first(self._scores(text, hits)) if at in found]

    def ranked(self, question: str, read_values: bool) -> list[Entry]:
        """Every table, best first."""
        hits = self._hits(question)
        near = self._vectors.nearness(question, [each.table for each in self._entries]) if self._vectors else None
        order = _best_first(self._scores(question, hits, near))
        if read_values:
            for at in order[:_MOST_SAMPLED]:
                for word in stored_in(self._entries[at], question) & hits.keys():
                    hits[word][at] = max(hits[word].get(at, 0), _IN_VALUE)
            order = _best_first(self._scores(question, hits, near))
        return [self._entries[at] for at in order]

    def _hits(self, text: str) -> _Hits:
        alike = {
            asked: {word: how for word in self._places if (how := likeness(asked, word))} for asked in asked_in(text)
        }
        for joined, parts in compounds_in(text):
            for asked in parts & alike.keys() if joined in self._places else ():
                alike[asked][joined] = 1
        named = {word for words in alike.values() for word in words}
        hits: _Hits = {asked: {} for asked in alike}
        for asked, words in alike.items():
            for word, how in words.items():
                for at, weight in self._places[word].items():
                    # "Orders" means `orders` before it means `order_lines`.
                    whole = max((len(t & named) / len(t) for t in self._titles[at] if word in t), default=0)
                    hits[asked][at] = max(hits[asked].get(at, 0), how * (weight + _IN_WHOLE_TITLE * whole))
        return hits

    def _scores(self, text: str, hits: _Hits, near: Sequence[float] | None = None) -> list[float]:
        """A table counts for its own words, and for how much of the question it covers with those it can be joined to.

        The second tells apart tables of one name, and lifts a bridge that the question never mentions.
        """
        count = len(self._entries)
        scores = [0.0] * count
        for asked, weight in asked_in(text).items():
            spread = sum(min(1, strength) for _, strength in sorted(hits[asked].items()))
            rarity = weight * log(1 + count / (1 + spread))
            for at, strength in enumerate(self._within_reach(hits[asked])):
                scores[at] += rarity * (hits[asked].get(at, 0) + _OF_COMPANY * strength)
        scores = _scaled(scores)
        if near:
            usual = sorted(near)[count // 2]
            meant = _scaled([max(0, cosine - usual) for cosine in near])
            scores = [score + _OF_MEANING * more for score, more in zip(scores, meant, strict=True)]
        return [
            score + _OF_BEST_NEIGHBOUR * max([score, *(scores[n] * self._openness[n] for n in self._neighbours[at])])
            for at, score in enumerate(scores)
        ]

    def _within_reach(self, found: dict[int, float]) -> list[float]:
        """How strongly one word points to each table, or to one up to two joins away, or to one of a small source."""
        reach = dict(found)
        for _ in range(2):
            for at, strength in list(reach.items()):
                passed = strength * _PER_JOIN * self._openness[at]
                for other in self._neighbours[at]:
                    reach[other] = max(reach.get(other, 0), passed)
        by_home: dict[tuple[str, str], float] = {}
        for at, strength in found.items():
            home = self._homes[at]
            by_home[home] = max(by_home.get(home, 0), strength * _PER_JOIN**2 * min(1, _FEW_TABLES / self._sizes[home]))
        return [max(reach.get(at, 0), by_home.get(home, 0)) for at, home in enumerate(self._homes)]


def _scaled(scores: list[float]) -> list[float]:
    best = max(scores, default=0) or 1
    return [score / best for score in scores]


def _best_first(scores: Sequence[float]) -> list[int]:
    return sorted(range(len(scores)), key=lambda at: -round(scores[at], 9))
