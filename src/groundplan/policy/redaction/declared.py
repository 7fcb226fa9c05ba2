"""Finds the values of the columns that are declared as personal, wherever they turn up in a text."""

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from sqlglot.tokens import Tokenizer

from groundplan.core.result import figure

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # scripts in which a name runs into the words around it
_WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}][\u0300-\u036f]*)+")
_CUT = re.compile(r"\W{0,3}\.\.\.")
_CUT_AFTER = range(30, 700)  # characters, of which a prompt may show only so many
_LEAST_DIGITS = 5  # shorter numbers are everywhere
_SQL_WORDS = {word for keyword in Tokenizer.KEYWORDS for word in keyword.split()}


class Declared:
    def __init__(self, values: Iterable[object], names: Collection[str]) -> None:
        """`names` are those of tables and columns, which the model must still be able to read."""
        self._names = {name.casefold() for name in names}
        self._spellings: dict[str, list[str]] = defaultdict(list)
        self._lengths: dict[str, set[int]] = defaultdict(set)
        """By first word, how many words a value may have."""
        self.add(values)

    def add(self, values: Iterable[object]) -> None:
        vars(self).pop("_sorted", None)
        for value in values:
            stored = value if isinstance(value, str) else figure(value, exact=True).removesuffix(".0")
            for text in {stored} if isinstance(value, str) else {stored, figure(value)}:
                words = _words(text)
                if len(letters := "".join(words)) >= (_LEAST_DIGITS if letters.isdigit() else 2):
                    self._spellings[" ".join(words)].append(stored)
                    self._lengths[words[0]].add(len(words))

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Where each stands, and the value as it is stored. Case, accents and punctuation may differ."""
        words = list(_WORD.finditer(re.sub(r"\w+", self._unless_a_name, text))) if self._spellings else []
        folded = [_folded(word[0]) for word in words]
        for at, first in enumerate(folded):
            for length in sorted(self._lengths.get(first, ()), reverse=True):
                if at + length <= len(words) and (known := self._spellings.get(" ".join(folded[at : at + length]))):
                    start, end = words[at].start(), words[at + length - 1].end()
                    if length > 1 or self._is_a_value(text, start, end, known):
                        yield _whole(text, start, end, known)
                        break
        for last in (at for at, word in enumerate(words) if _CUT.match(text, word.end())):
            end, starts = text.index("...", words[last].end()), range(max(0, last - 200), last + 1)
            for at in (at for at in starts if end - words[at].start() in _CUT_AFTER and folded[at] in self._lengths):
                if value := self.completed(text[words[at].start() : end]):
                    yield words[at].start(), end, value
                    break

    def completed(self, start: str) -> str | None:
        """A value that begins with this text."""
        key = " ".join(_words(start))
        found = self._sorted[(at := bisect_left(self._sorted, key)) : at + 1]
        return self._spellings[found[0]][0] if found and found[0].startswith(key) else None

    def _unless_a_name(self, found: re.Match[str]) -> str:
        """Blanks a column's name such as is_admin, no part of which is a value."""
        return " " * len(found[0]) if "_" in found[0] and found[0].casefold() in self._names else found[0]

    def _is_a_value(self, text: str, start: int, end: int, known: list[str]) -> bool:
        """Among many surnames are most short words, so one word alone must be quoted, or written as a name is."""
        word = text[start:end]
        if text[start - 1 : start] == text[end : end + 1] == "'":
            return True
        is_ours = word.casefold() in self._names or word in _SQL_WORDS
        return not is_ours and (not word.isalpha() or not word.islower() or word in known)

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self._spellings)


def _words(text: str) -> list[str]:
    return [_folded(word) for word in _WORD.findall(text)]


def _folded(word: str) -> str:
    plain = word if word.isascii() else re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", word))
    return plain.casefold()


def _whole(text: str, start: int, end: int, known: list[str]) -> tuple[int, int, str]:
    """With any marks before the value's first word and after its last, as in `+44 20` or `Smith Jr.`."""
    written = text[start:end].replace("''", "'")
    value = next((each for each in known if written in each), known[0])
    if (at := value.find(written)) >= 0:
        before, after = value[:at], value[at + len(written) :]
        start, end = (
            start - len(before) * text.endswith(before, 0, start),
            end + len(after) * text.startswith(after, end),
        )
    return start, end, value
