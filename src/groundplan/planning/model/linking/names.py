"""The words of a question, and how well the names in a catalog answer to them."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

from groundplan.core.catalog import Column, Table
from groundplan.core.meaning import Described
from groundplan.core.words import name_parts
from groundplan.planning.playbooks.english import synonymous, terms
from groundplan.text.terms import STOP_WORDS, terms_of

_NOT_CONTENT = 0.35  # "list" and "order" mostly carry a sentence, but may be a table's name


@lru_cache(maxsize=65_536)
def stems(text: str) -> frozenset[str]:
    """`HTTPOrders2` gives http, order and 2."""
    spaced = re.sub(r"(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[^\W\d])(?=\d)|(?<=\d)(?=[^\W\d])", " ", text)
    parts = name_parts(spaced)
    return frozenset(terms_of(" ".join([part for part in parts if part not in STOP_WORDS] or parts)))


def asked_in(text: str) -> dict[str, float]:
    """Its stems in a fixed order, each with how much it says of the subject."""
    weights: dict[str, float] = {}
    for term in terms(" ".join(name_parts(text))):
        for word in (word for word in term.text.split() if word not in STOP_WORDS):
            weight = 1 if term.role == "content" and not word.isdigit() else _NOT_CONTENT
            weights |= {stem: max(weight, weights.get(stem, 0)) for stem in sorted(stems(word))}
    return weights


def compounds_in(text: str) -> Iterator[tuple[str, frozenset[str]]]:
    """Each two neighbouring words as one, with their own stems: "time sheets" may be `timesheet`."""
    for first, second in pairwise(name_parts(text)):
        for joined in stems(first + second):
            yield joined, stems(first) | stems(second)


def likeness(asked: str, word: str) -> float:
    """From 0 to 1, how surely a word of a name stands for a word of the question."""
    if asked == word:
        return 1
    if asked.isdigit():
        return 0
    if len(asked) > 3 and len(word) > len(asked) + 1 and (word.startswith(asked) or word.endswith(asked)):
        return 0.7  # run together with another, as in `tblcustomer`
    if synonymous(asked, word):
        return 0.6
    if len(word) > 2 and word[0] == asked[0] and _abbreviates(word, asked):
        return 0.5
    return 0.4 if len(asked) > 4 and asked[:-1] in word else 0


def _abbreviates(short: str, word: str) -> bool:
    """By its start, as `cust` does, or by leaving out vowels and more, as `dept` and `qty` do."""
    letters = iter(word)
    return word.startswith(short) or (not re.search("[aeiou]", short[2:]) and all(each in letters for each in short))


def titles_of(table: Table) -> list[frozenset[str]]:
    """Each name that it goes by."""
    return [title for name in (table.bare_name, *table.meaning.synonyms) if (title := stems(name))]


def column_words(table: Table, column: Column) -> frozenset[str]:
    if (meaning := table.meaning.columns.get(column.name)) is None:
        return stems(column.name)
    return _all([column.name, *meaning.synonyms, *(name for names in meaning.values.values() for name in names)])


def part_words(table: Table) -> frozenset[str]:
    """Of its columns, metrics and filters."""
    defined = (*table.meaning.metrics.items(), *table.meaning.filters.items())
    names = _all(each for name, definition in defined for each in (name, *definition.synonyms))
    return names.union(*(column_words(table, column) for column in table.columns))


def prose_words(table: Table) -> frozenset[str]:
    meaning = table.meaning
    parts: list[Described] = [meaning, *meaning.columns.values(), *meaning.metrics.values(), *meaning.filters.values()]
    return _all(part.description for part in parts if part.description)


def _all(texts: Iterable[str]) -> frozenset[str]:
    return frozenset().union(*map(stems, texts))
