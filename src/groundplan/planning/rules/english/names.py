"""Matches a question's words to the names of tables, columns and definitions."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from groundplan.core.words import name_parts
from groundplan.planning.rules.english import (
    Forms,
    among,
    distance,
    expansions,
    known_words,
    listed,
    singular,
    spoken,
    verbs_of,
    written,
)
from groundplan.planning.rules.english.tokens import Token, plain, spans, squashed

FURTHEST = 0.72
"""The cost past which a name is not what was said."""
_CONTEXT, _HANDLE, _GENERIC, _MODIFIER, _HEAD, _NEVER = 0.05, 0.1, 0.15, 0.35, 0.45, 9
_SKELETON, _CLIPPED = 0.25, 0.35
_JOINERS = ("of", "'s", "in", "per", "on", "for", "to")


def words_of(name: str, known: Collection[str] = ()) -> tuple[str, ...]:
    """The words of a name, even where they are run together, if they are common or among those `known`."""
    spaced = re.sub(r"(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[^\W\d])(?=\d)|(?<=\d)(?=[^\W\d])", " ", name)
    parts = name_parts(spaced.replace("%", " percent ").replace("#", " number "))
    return tuple(word for part in parts for word in _split(plain(part), known) or [plain(part)])


def _split(text: str, known: Collection[str]) -> list[str] | None:
    def is_word(word: str) -> bool:
        return singular(word) in known_words() or singular(word) in known or bool(verbs_of(word) & known_words())

    if singular(text) in known_words() or expansions(text) or len(text) > 40:
        return [text]
    for cut in range(len(text) - 2, 2, -1):
        start, rest = text[:cut], text[cut:]
        is_long = len(rest) > 3 or rest in ("id", "num", "key", "qty", "amt")
        if is_long and (is_word(start) or expansions(start)) and (others := _split(rest, known)):
            return [start, *others]
    return [text] if is_word(text) else None


@lru_cache(maxsize=50_000)
def senses(word: str) -> frozenset[str]:
    """A word of a name as itself, as what it is short for, and as the verb that it is a form of."""
    wholes = [] if word in known_words() and len(word) > 3 else expansions(word)[:2]
    parts = [part for whole in wholes for part in whole.split("-")]
    return frozenset({singular(word), *map(singular, parts), *verbs_of(word)})


def senses_of(words: Iterable[str]) -> frozenset[str]:
    return frozenset().union(*map(senses, words))


def is_cryptic(words: Collection[str]) -> bool:
    """Whether a source's names are so often abbreviated that any unknown word may be."""
    short = [word for word in words if len(word) < 5 and singular(word) not in known_words()]
    return len(short) > 0.4 * len(words)


@dataclass(frozen=True)
class Match:
    start: int
    end: int
    cost: float
    partial: bool
    """Whether the last word of the name went unsaid."""


class Matcher:
    """Serves one question."""

    def __init__(self, tokens: Sequence[Token], small_words: Collection[str], cryptic: bool) -> None:
        self._tokens, self._small, self._cryptic = tokens, small_words, cryptic
        self._said = {span: spoken("-".join(t.word for t in tokens[slice(*span)])) for span in spans(tokens, 3)}
        self._whole = {span: squashed("".join(t.word for t in tokens[slice(*span)])) for span in spans(tokens, 8)}
        self._places: dict[str, list[tuple[int, int, float]]] = {}

    def matches(self, words: Sequence[str], context: Collection[str] = ()) -> Iterator[Match]:
        """Where the question says this name. Words in `context`, such as a column's table, may go unsaid."""
        whole = "".join(words)
        exact = (span for span, text in self._whole.items() if text == whole and self._is_tight(*span))
        yield from (Match(start, end, 0, False) for start, end in exact)
        for variant in _variants(tuple(words)):
            places = [self.places(word) for word in variant]
            if not any(places):
                continue
            for start in {start for found in places for start, _, _ in found}:
                for end, cost, used in self._runs(places, start, frozenset()):
                    left_out = _left_out(variant, used, context)
                    # A word that is both reworded and only part of a name is too far from it.
                    is_near = cost + left_out <= FURTHEST and (cost < _SKELETON + _CONTEXT or left_out < _MODIFIER)
                    is_near &= self._tokens[start].word not in self._small or self._tokens[start].word == variant[0]
                    if is_near and (variant == tuple(words) or left_out < _MODIFIER) and self._is_tight(start, end):
                        yield Match(start, end, cost + left_out, len(variant) - 1 not in used)

    def places(self, word: str) -> list[tuple[int, int, float]]:
        """Each span that says one word of a name, with its cost."""
        if word not in self._places:
            forms = written(word) if "-" not in word else {singular(word): 0.0}
            costs = ((span, self._cost(span, said, word, forms)) for span, said in self._said.items())
            self._places[word] = [(*span, cost) for span, cost in costs if cost <= FURTHEST]
        return self._places[word]

    def _cost(self, span: tuple[int, int], said: Forms, word: str, forms: Forms) -> float:
        first, is_single = self._tokens[span[0]].word, span[1] == span[0] + 1
        if is_single and first in self._small:
            return 0 if first == word else _NEVER
        if (apart := distance(said, forms)) is not None:
            return apart
        if not is_single or not word.isalpha() or (singular(word) in known_words() and len(word) > 3):
            return _NEVER
        if not self._cryptic and (expansions(word) or len(word) < 3 or re.search("[aeiou]", word[1:])):
            return _NEVER
        furthest = _MODIFIER + _CONTEXT if len(word) > 2 else 0
        forms = {form: cost for form, cost in said.items() if cost <= furthest and len(form) > len(word)}
        return min((cost + _shortening(word, form) for form, cost in forms.items()), default=_NEVER)

    def _runs(
        self, places: list[list[tuple[int, int, float]]], at: int, used: frozenset[int]
    ) -> Iterator[tuple[int, float, frozenset[int]]]:
        """Each way in which the words from `at` on are further words of the name, in any order."""
        for index, found in enumerate(places):
            for _, end, cost in (each for each in found if each[0] == at and index not in used):
                yield end, cost, used | {index}
                if len(used) < 5:
                    further = self._runs(places, end, used | {index})
                    yield from ((last, cost + more, all_used) for last, more, all_used in further)
        said = [token.word for token in self._tokens[max(at - 1, 0) : at + 1]]
        if used and at < len(self._tokens) and (said[-1] in _JOINERS or said == ["of", "the"]):
            yield from ((end, cost + _CONTEXT, all_used) for end, cost, all_used in self._runs(places, at + 1, used))

    def _is_tight(self, start: int, end: int) -> bool:
        words = [token.word for token in self._tokens[start:end]]
        return bool(squashed(words[0]) and squashed(words[-1])) and not all(word in self._small for word in words)


def _shortening(short: str, word: str) -> float:
    """The cost of taking one for the other: without its vowels, as BRTH for "berth", or cut off, as COLL."""
    bare = re.sub(r"(.)\1", r"\1", word[0] + re.sub("[aeiou]", "", word[1:]))
    if short == bare or (len(short) > 2 and bare.startswith(short) and len(bare) <= 2 * len(short)):
        return _SKELETON
    if len(short) > 2 and word.startswith(short):
        return _CLIPPED
    is_thinned = len(short) > 2 and len(short) >= len(bare) - 2 and re.fullmatch(".*".join(short) + "e?", word)
    return _CLIPPED if is_thinned else _NEVER


@lru_cache(maxsize=50_000)
def _variants(words: tuple[str, ...]) -> list[tuple[str, ...]]:
    """The name, with an abbreviation of several words spelt out, and with two words taken as one."""
    found = [words, ("".join(words),)] if len(words) == 2 else [words]
    for at, word in enumerate(words):
        found += [(*words[:at], *whole.split("-"), *words[at + 1 :]) for whole in expansions(word) if "-" in whole]
        if at and singular(words[at - 1]) in known_words():
            found.append((*words[: at - 1], f"{words[at - 1]}-{word}", *words[at + 1 :]))
    return found


def _left_out(words: Sequence[str], used: Collection[int], context: Collection[str]) -> float:
    """The cost of saying only some words of a name."""
    slight = [_slight(word, context) for word in words]
    qualifier = next((at for at, word in enumerate(words) if at and word in _JOINERS), len(words))
    # The head is what the name is a kind of: the last word of substance before any "on" or "per".
    nouns = [at for at in range(qualifier) if at in used or (slight[at] is None and not _is_a_participle(words[at]))]
    head = max(nouns, default=0)
    cost = 0.0
    for at in (at for at in range(len(words)) if at not in used):
        if "-" in words[at] or (at < head and among("decisive", [words[at]])):
            return _NEVER
        if (little := slight[at]) is None and at == head and not among("lesser", senses(words[at])):
            return _NEVER
        cost += little if little is not None else _HEAD if at == head else _MODIFIER
    # "customer" does not name customer_phone_number, though "hours" may name resolution_hours.
    is_telling = any(slight[at] is None or among("telling", senses(words[at])) for at in used)
    is_all_slight = all(each is not None for each in slight) and any(slight[at] for at in used)
    return cost if is_telling or is_all_slight else _NEVER


def _is_a_participle(word: str) -> bool:
    return word == "due" or (bool(verbs_of(word)) and not word.endswith("ing"))


def _slight(word: str, context: Collection[str]) -> float | None:
    """The cost of leaving out a word that adds little."""
    if word in listed("silent") or not senses(word).isdisjoint(("flag", "indicator")):
        return 0
    if not senses(word).isdisjoint(context):
        return _CONTEXT
    if word == "unit":  # as in a unit price, and unlike "units"
        return _GENERIC
    if among("handles", senses(word)):
        return _HANDLE
    return _GENERIC if among("generic", senses(word)) or among("units", senses(word)) else None
