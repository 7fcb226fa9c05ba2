"""The terms by which a text is searched, in any language: its words without case, accents or endings."""

import re
import tomllib
import unicodedata
from collections.abc import Collection, Iterator
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tantivy import TextAnalyzer

ENGLISH = tomllib.loads((files("groundplan.text") / "english.toml").read_text(encoding="utf-8"))
STOP_WORDS = frozenset(ENGLISH["stop"].split())
# Those for which tantivy has both a stemmer and stop words. Of the second group it has the stemmer.
_LANGUAGES = (
    *("english", "german", "french", "spanish", "italian", "portuguese", "dutch"),
    *("swedish", "danish", "norwegian", "finnish", "hungarian", "russian"),
)
_BY_SCRIPT = {"russian": "[\u0400-\u04ff]", "greek": "[\u0370-\u03ff]", "arabic": "[\u0600-\u06ff]"}
# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul, where spaces do not mark the words.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
_OPTIONAL_MARKS = re.compile("[\u00ad\u200b-\u200d\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u0652]")
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()\s]*(?:\([^()\s]*\)[^()\s]*)?(?: \"[^\"]*\")?\)")
_CAMEL = re.compile(r"\b[A-Za-z][a-z\d]+(?:[A-Z][a-z\d]+)+\b")


def plain(text: str) -> str:
    """Without the targets of Markdown's links, or its marks of emphasis."""
    return _LINK.sub(r"\1", text).replace("**", "").replace("`", "")


def language_of(text: str, among: Collection[str] = (*_LANGUAGES, *_BY_SCRIPT)) -> str:
    """By its script, or as the one whose stop words it uses most. English if none stands out."""
    sample = " ".join([part for part in text[:2000].split() if "/" not in part and "@" not in part][:80])
    words = _analyser("words").analyze(sample)
    english = sum(word in STOP_WORDS for word in words)
    if english > 0.25 * len(words) > 5:
        return "english"
    for name, letters in _BY_SCRIPT.items():
        if name in among and len(re.findall(letters, sample)) > len(sample) / 3:
            return name
    others = (name for name in _LANGUAGES[1:] if name in among)
    used = {name: len(words) - len(_analyser("content", name).analyze(sample)) for name in others}
    best = max(used, key=used.__getitem__, default="english")
    return best if used.get(best, 0) > max(1.5 * english, 0.1 * len(words)) else "english"


def is_english(text: str) -> bool:
    letters = re.findall(r"[^\W\d_]", text)
    return language_of(text) == "english" and sum(letter < "\u0250" for letter in letters) >= 0.8 * len(letters)


def terms_of(text: str, language: str = "english") -> list[str]:
    """A name such as `refundWindow` is there whole, and in its parts."""
    parts = re.sub("(?=[A-Z])", " ", " ".join(_CAMEL.findall(text)))
    return _analyser("stems", language).analyze(_spaced(f"{text} {parts}"))


def query_terms(text: str, languages: Collection[str] = ("english",)) -> list[frozenset[str]]:
    """Each word that matters, as its term in each of the languages. Capitals tell US and IT from us and it."""
    spaced, language = _spaced(text), language_of(text, languages)
    words = _analyser("words").analyze(spaced)
    capitals = (
        set() if text.isupper() else {word.lower() for word in re.findall(r"\b[A-Z]{2,3}\b|(?<=[a-z] )A\b", text)}
    )
    content = [word for word in words if word not in STOP_WORDS or word in capitals]
    kept = (content if language == "english" else _analyser("content", language).analyze(spaced)) or words
    stemmers = [_analyser("stems", name) for name in languages]
    return list(dict.fromkeys(frozenset(t for each in stemmers for t in each.analyze(word)) for word in kept))


def name_key(text: str) -> str:
    """One spelling for a title, however its case, accents and punctuation are written."""
    return " ".join(_analyser("folded").analyze(unicodedata.normalize("NFKC", text)))


def name_keys(text: str, longest: int = 14) -> Iterator[tuple[int, int, str]]:
    """Each run of words that could be a title, with where it starts and ends. The longer of two comes first."""
    words = name_key(text).split()
    for start in range(len(words)):
        for end in range(min(len(words), start + longest), start, -1):
            if not STOP_WORDS.issuperset(words[start:end]):
                yield start, end, " ".join(words[start:end])


def _spaced(text: str) -> str:
    def in_pairs(run: re.Match[str]) -> str:
        singly = [letter for letter in run[0] if "\u3400" <= letter <= "\u9fff"]  # Han, where one may be a word
        return f" {' '.join([*singly, *(run[0][at : at + 2] for at in range(len(run[0]) - 1))]) or run[0]} "

    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)
    return (
        text
        if text.isascii()
        else _UNSPACED.sub(in_pairs, _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKC", text)))
    )


@cache
def _analyser(kind: str, language: str = "english") -> "TextAnalyzer":
    from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

    builder = TextAnalyzerBuilder(Tokenizer.regex(r"[\p{L}\p{N}\p{M}]+"))
    builder = builder.filter(Filter.remove_long(100)).filter(Filter.lowercase())
    if kind == "content" and language in _LANGUAGES:
        builder = builder.filter(Filter.stopword(language))
    if kind in ("folded", "stems"):  # before stemming, so that a word typed without its accents has the same stem
        builder = builder.filter(Filter.ascii_fold())
    return (builder.filter(Filter.stemmer(language)) if kind == "stems" else builder).build()
