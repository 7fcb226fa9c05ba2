"""A question as a sequence of terms, by the vocabulary in `english.toml`."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files

import snowballstemmer

from groundplan.text.terms import ENGLISH

_VOCABULARY = tomllib.loads((files("groundplan.planning.playbooks") / "english.toml").read_text(encoding="utf-8"))
NUMBERS: dict[str, list[str]] = {
    name: words.split() for name, words in (ENGLISH["numbers"] | _VOCABULARY["numbers"]).items()
}
PARTS = {word: part for part, line in _VOCABULARY["parts"].items() for word in line.split()}
BOUNDS: dict[str, dict[str, str]] = {
    place: {phrase: bound for bound, line in lines.items() for phrase in line.split()}
    for place, lines in _VOCABULARY["bounds"].items()
}
QUALIFIERS: list[str] = [phrase.replace("-", " ") for phrase in _VOCABULARY["qualifiers"].split()]
_BEFORE_MONTHS = {"in", "for", "of", "during", "last", "this", "next", *PARTS}
_LONGEST_PHRASE = 3
_SYMBOLS = {"%": "percent", ">=": "at least", "<=": "at most", "<>": "not", ">": "over", "<": "under", "!=": "not"}
_SYMBOLS |= {"≥": "at least", "≤": "at most", "≠": "not", "~": "about"}


@dataclass(frozen=True)
class Term:
    text: str
    stem: str
    role: str
    """`filler`, `content`, `kind:<name>` or `pole:<name>`."""


def words(text: str) -> list[str]:
    plain = re.sub(r"['’](s|re|d|ve|m|ll)\b", "", text.lower())
    for symbol, meaning in _SYMBOLS.items():
        plain = plain.replace(symbol, f" {meaning} ")
    return re.findall(r"[^\W_]+", re.sub("['’]", "", plain))


@lru_cache(maxsize=4096)
def stem(word: str) -> str:
    american = re.sub(r"(?<=\w{3})is(e|es|ed|ing|ation)$", r"iz\1", word)
    return str(snowballstemmer.stemmer("english").stemWord(american))  # a stemmer is not safe to share between threads


def terms(text: str) -> Iterator[Term]:
    found, at = words(text), 0
    while at < len(found):
        for length in range(min(_LONGEST_PHRASE, len(found) - at), 0, -1):
            phrase = "-".join(found[at : at + length])
            role = _ROLES.get(phrase) or _ROLES_BY_STEM.get(stem(phrase))
            if phrase == "may" and _BEFORE_MONTHS.intersection(found[at - 1 : at]):
                role = "content"
            if role or length == 1 or stem(phrase) in _MEANINGS:
                yield Term(phrase.replace("-", " "), stem(phrase), role or "content")
                at += length
                break


def content_stems(text: str) -> set[str]:
    return {term.stem for term in terms(text) if term.role == "content"}


def synonymous(one: str, other: str) -> bool | None:
    """Whether two stems mean the same; None if the vocabulary does not know both."""
    if one == other:
        return True
    return not _MEANINGS[one].isdisjoint(_MEANINGS[other]) if one in _MEANINGS and other in _MEANINGS else None


def opposed_by_form(one: Term, other: Term) -> bool:
    """Active and inactive, inbound and outbound: the same ending after another prefix."""
    prefixes = ["", *_VOCABULARY["prefixes"].split()]
    first, second = ({stem(term.text.removeprefix(prefix)) for prefix in prefixes} for term in (one, other))
    return not first.isdisjoint(second)


def is_plural(term: Term) -> bool:
    return bool(re.search("[^su]s$", term.text)) or term.text in _VOCABULARY["plurals"].split()


def is_person(term: Term) -> bool:
    return term.text.removesuffix("s").endswith(tuple(_VOCABULARY["persons"].split()))


_MEANINGS: dict[str, set[int]] = {}
for _number, _line in enumerate(_VOCABULARY["meanings"]["same"]):
    for _word in _line.split():
        _MEANINGS.setdefault(stem(_word), set()).add(_number)

_ROLES: dict[str, str] = dict.fromkeys(_VOCABULARY["filler"].split(), "filler") | {
    word: f"{role}:{name}"
    for role in ("kind", "pole")
    for name, line in _VOCABULARY[f"{role}s"].items()
    for word in line.split()
}
# Verbs are known in any form. Short words are left out, or "used" would be "us".
_ROLES_BY_STEM = {
    stem(word): role
    for word, role in _ROLES.items()
    if role in ("filler", "pole:up", "pole:down") and len(word) > 3 and stem(word) not in _MEANINGS
}
UNITS = {stem(word) for word in NUMBERS["units"]}
ADVICE, BAD = ({stem(word) for word in _VOCABULARY[name].split()} for name in ("advice", "bad"))
