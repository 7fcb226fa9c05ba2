"""General English, from the data files beside it: the forms of a word, and how far each is from it."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from groundplan.planning.playbooks.english import stem

Forms = dict[str, float]
"""Each with its cost. Two words match at the least sum of costs over the forms that they share."""

_ABBREVIATED, _INFLECTED, _STEMMED, _ACTED_ON, _SYNONYM, _KIND, _NEXT_BEST = 0.05, 0.1, 0.35, 0.3, 0.4, 0.55, 0.1


@cache
def read(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__name__) / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def phrases(text: str) -> list[str]:
    return [text] if text == "," else [" ".join(each.split()) for each in text.split(",") if each.strip()]


@cache
def _pairs(name: str, key: str) -> dict[str, list[str]]:
    found = (each.partition("=") for each in phrases(read(name)[key]))
    return {word.strip(): meanings.strip().split("|") for word, _, meanings in found}


@cache
def listed(name: str) -> frozenset[str]:
    """One of the lists in columns.toml."""
    return frozenset(map(singular, read("columns")[name].split()))


@cache
def cues(name: str) -> frozenset[str]:
    """One of the lists under `cues` in grammar.toml."""
    return frozenset(read("grammar")["cues"][name].split())


def among(name: str, words: Iterable[str]) -> bool:
    return not listed(name).isdisjoint(words)


@lru_cache(maxsize=50_000)
def singular(word: str) -> str:
    """In one spelling, too."""
    word = _singular(word)
    if not word.endswith(("re", "our", "nne")):
        return word
    for british, american in ((r"(met|lit|cent|theat)re$", r"\1er"), (r"(?<=...)our$", "or"), ("^tonne$", "ton")):
        word = re.sub(british, american, word)
    return word


def _singular(word: str) -> str:
    word = _pairs("forms", "plurals").get(word, [word])[0]
    if len(word) < 3 or not word.endswith(("s", "ie")):
        return word
    if word.endswith(("ss", "us", "sis")) or word in ("has", "was", "gas", "news", "series"):
        return word
    for plural, one in ((r"(?<=..)ies?$", "y"), (r"(ss|x|sh|ch|zz|[^aeo]us)es$", r"\1"), ("s$", "")):
        if re.search(plural, word):
            return re.sub(plural, one, word)
    return word


def verbs_of(word: str) -> set[str]:
    """What it may be the past tense or a participle of."""
    found = set(_pairs("forms", "irregular").get(word, ()))
    if root := re.fullmatch(r"(.{2,})(?:ed|ing)", word):
        start = root[1]
        found |= {f"{start}e", re.sub(r"(.)\1$", r"\1", start), re.sub("i$", "y", start), start}
    return {verb for verb in found if len(verb) > 2 or verb == "go"}


def is_verb(word: str) -> bool:
    """Whether it can only be one."""
    return bool(verbs_of(word)) and not word.endswith(("ing", "eed"))


def expansions(word: str) -> list[str]:
    """What it is short for. A hyphen joins several words."""
    known = _pairs("abbreviations", "short")
    return known.get(word) or known.get(singular(word), [])


@lru_cache(maxsize=50_000)
def written(word: str) -> Forms:
    """The forms of a word in a name or a stored value."""
    forms = [(singular(word), 0.0), *((verb, _INFLECTED) for verb in verbs_of(word))]
    for whole in expansions(word):
        forms += [(singular(whole), _ABBREVIATED)]
        forms += [(verb, _ABBREVIATED + _INFLECTED) for verb in verbs_of(whole)]
    return _cheapest(forms)


@lru_cache(maxsize=10_000)
def spoken(word: str) -> Forms:
    """The forms of a word in a question, or of several joined by hyphens."""
    first, hyphen, rest = word.partition("-")
    joined = {f"{verb}{rest}": _INFLECTED for verb in verbs_of(first)}  # "signed up" for signup
    own = joined | {singular(word): 0.0, singular(word.replace("-", "")): 0.0} if hyphen else written(word)
    own = own | ({word[:-1]: _INFLECTED} if word.endswith("us") else {})  # as with "menus"
    related = [(other, cost + further) for form, cost in own.items() for other, further in _related().get(form, ())]
    return _cheapest([*own.items(), *related])


def distance(said: Forms, name: Forms) -> float | None:
    """None unless they share a form, or a stem, as "cancelled" and "cancellation" do."""
    if shared := said.keys() & name.keys():
        return min(said[form] + name[form] for form in shared)
    alike = ((one, other) for one in said for other in name if one[:4] == other[:4] and said[one] <= _INFLECTED)
    return min((_STEMMED + name[other] for one, other in alike if stem(one) == stem(other)), default=None)


def _cheapest(forms: Iterable[tuple[str, float]]) -> Forms:
    return dict(sorted(forms, key=lambda form: -form[1]))


@cache
def _related() -> dict[str, list[tuple[str, float]]]:
    related: dict[str, list[tuple[str, float]]] = defaultdict(list)
    for group in (list(map(singular, line.split())) for line in read("synonyms")["same"]):
        for word in group:
            related[word] += [(other, _SYNONYM) for other in group]
    for general, kinds in read("synonyms")["kinds"].items():
        related[singular(general)] += [(singular(kind), _KIND) for kind in kinds.split()]
    for verb, nouns in read("forms")["verbs"].items():
        related[verb] += [(singular(noun), _ACTED_ON + _NEXT_BEST * min(n, 2)) for n, noun in enumerate(nouns.split())]
    return related


@cache
def known_words() -> frozenset[str]:
    """Enough of them to tell a word from an abbreviation, and to split names that are run together."""
    wholes = (whole for meanings in _pairs("abbreviations", "short").values() for whole in meanings)
    others = (other for found in _related().values() for other, _ in found)
    return frozenset(singular(part) for word in (*wholes, *others, *_related()) for part in word.split("-"))


def other_names(place: str) -> Iterator[str]:
    """Of a country, region or state, given in lower case with single spaces."""
    for names in _places().get(place, ()):
        yield from names


@cache
def _places() -> dict[str, list[list[str]]]:
    places: dict[str, list[list[str]]] = defaultdict(list)
    for names in (line.split("|") for lines in read("places").values() for line in lines):
        for name in names:
            places[name].append(names)
    return places
