"""Picks the sources and tables worth profiling for a question, by their names alone."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from math import log

from groundplan.core.catalog import Table
from groundplan.core.errors import SourceError
from groundplan.core.protocols import Door
from groundplan.planning.rules.english.names import Matcher, words_of
from groundplan.planning.rules.english.tokens import Token
from groundplan.planning.rules.linking.grammar import is_grammar, small_words

MOST_TABLES = 30
"""Of one source. A smaller source is read whole, since a value may be in any of its tables."""
_SEEDS, _MOST_SOURCES, _NEAR = 10, 6, 0.45
Meanings = Mapping[str, Sequence[str]]
"""By `table` or `table.column`, in lower case, further words for it."""


def choose(tokens: Sequence[Token], door: Door, meanings: Meanings) -> dict[str, list[str]]:
    """By source, the best first. Empty if so many fit equally that any choice would be by chance."""
    matcher, said = Matcher(tokens, small_words(), cryptic=False), {}
    tables: dict[str, Sequence[Table]] = {}
    for source in door.names:
        with suppress(SourceError):  # a dead source matters only to a plan that reads it
            tables[source] = door.source(source).catalog().tables
    for source, table in ((source, table) for source, some in tables.items() for table in some):
        weights: dict[int, float] = {}
        for name, weight in _names(table, meanings):
            places = (place for word in words_of(name) for place in matcher.places(word))
            for at in (at for start, end, cost in places if cost <= _NEAR for at in range(start, end)):
                weights[at] = max(weights.get(at, 0), weight * (0.3 if is_grammar(tokens[at].word) else 1))
        said[source, table.name] = weights
    spread = Counter(at for weights in said.values() for at in weights)
    scores = {key: sum(w * log(1 + len(said) / spread[at]) for at, w in each.items()) for key, each in said.items()}
    covered = {
        source: len({at for t in some for at in said[source, t.name] if not is_grammar(tokens[at].word)})
        for source, some in tables.items()
    }
    best = sorted(tables, key=lambda s: (-covered[s], -max((scores[s, t.name] for t in tables[s]), default=0)))
    if len(best) > _MOST_SOURCES:
        if covered[best[_MOST_SOURCES]] == covered[best[0]]:
            return {}
        best = [source for source in best[:_MOST_SOURCES] if covered[source] >= covered[best[0]] - 1]
    return {
        source: _around(tables[source], {t.name: scores[source, t.name] for t in tables[source]}) for source in best
    }


def is_named(table: str, tokens: Sequence[Token]) -> bool:
    """Whether the question has a word of the table's name."""
    matcher = Matcher(tokens, small_words(), cryptic=False)
    places = (place for word in words_of(table) for place in matcher.places(word))
    return any(cost <= _NEAR and not is_grammar(tokens[start].word) for start, _, cost in places)


def _names(table: Table, meanings: Meanings) -> Iterator[tuple[str, int]]:
    meaning, place = table.meaning, table.name.lower()
    defined = meaning.metrics | meaning.filters
    yield from ((name, 3) for name in (table.bare_name, *meaning.synonyms, *meanings.get(place, ()), *defined))
    yield from ((name, 1) for each in (*defined.values(), *meaning.columns.values()) for name in each.synonyms)
    for column in table.column_names:
        yield from ((name, 1) for name in (column, *meanings.get(f"{place}.{column.lower()}", ())))


def _around(tables: Sequence[Table], scores: Mapping[str, float]) -> list[str]:
    """The best, and those that they are joined to."""
    ranked = sorted((table.name for table in tables), key=lambda name: -scores[name])
    if len(ranked) <= MOST_TABLES:
        return ranked
    chosen = [name for name in ranked[:_SEEDS] if scores[name]]
    pairs = [(table.name, key.table) for table in tables for key in table.foreign_keys]
    for _ in range(2):
        chosen += [parent for name in chosen for child, parent in pairs if child == name]
        chosen += [child for name in chosen[:_SEEDS] for child, parent in pairs if parent == name]
        chosen = list(dict.fromkeys(chosen))
    return list(dict.fromkeys([*chosen, *(name for name in ranked if scores[name])]))[:MOST_TABLES]
