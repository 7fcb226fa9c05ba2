"""The words of a sentence or a label, and the cues among them."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

from groundplan.text.terms import STOP_WORDS, terms_of

_ENGLISH = tomllib.loads((files(__package__) / "english.toml").read_text(encoding="utf-8"))
LISTS, MORE_UNITS = _ENGLISH["lists"], _ENGLISH["units"]
_SAME: dict[str, str] = {terms_of(word)[0]: line.split()[0] for line in LISTS["same"] for word in line.split()}
_UNSPACED = r"\u3041-\u30ff\u3400-\u9fff"  # Japanese and Chinese, where each character counts as a word
_LETTER, _ACCENT = rf"[^\W\d_{_UNSPACED}]", r"[\u0300-\u036f]"
_WORD = re.compile(
    rf"[{_UNSPACED}%]|\d+(?:,\d{{3}}(?!\d))*(?:\.\d+)?"
    rf"|(?:{_LETTER}{_ACCENT}*)+?(?:(?<=[a-z])(?=[A-Z])|(?!{_LETTER}|{_ACCENT}))"  # "netSales" is two
)
_AGE = re.compile(r"(?<=\w{4})ag$")  # so that "leakage" is "leak"
Key = tuple[str, ...]
"""A label's words, whatever its case, accents and punctuation."""


@dataclass(frozen=True)
class Span:
    start: int
    end: int

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end

    def distance(self, other: "Span") -> int:
        return max(self.start - other.end, other.start - self.end, 0)


@dataclass(frozen=True)
class Word(Span):
    text: str

    @property
    def stem(self) -> str:
        return stem(self.text)

    @property
    def matters(self) -> bool:
        return self.text not in STOP_WORDS


def words_of(text: str) -> list[Word]:
    return [Word(*each.span(), _folded(each[0])) for each in _WORD.finditer(text)]


def key_of(text: str) -> Key:
    return tuple(map(_folded, _WORD.findall(text)))


def stems_of(text: str) -> frozenset[str]:
    """Of the words that matter."""
    return frozenset(stem(word) for word in key_of(text) if word not in STOP_WORDS)


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    term = "".join(terms_of(word)) if word.isalpha() else "percent" if word == "%" else word
    return _SAME.get(term, _AGE.sub("", term) or word)


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(map(stem, LISTS[name].split()))


def pattern(*names: str) -> str:
    """Matches a whole word of these kinds."""
    return rf"(?<![\w-]){_any_of(names)}"


@cache
def cue(*names: str) -> re.Pattern[str]:
    """Finds any word of these kinds, also as the second half of a compound such as "second-highest"."""
    return re.compile(rf"(?<!\w){_any_of(names)}", re.IGNORECASE)


def blanked(text: str, spans: Iterable[Span], mark: str = " ") -> str:
    for span in spans:
        text = text[: span.start] + mark * (span.end - span.start) + text[span.end :]
    return text


def _any_of(names: Iterable[str]) -> str:
    alternatives = (each.replace("_", " ") for name in names for each in _ENGLISH["cues"][name].split())
    return rf"(?:{'|'.join(alternatives)})(?!\w)"


def _folded(word: str) -> str:
    if word.isascii():
        return word.lower().replace(",", "")
    return "".join(each for each in unicodedata.normalize("NFKD", word.casefold()) if not unicodedata.combining(each))
