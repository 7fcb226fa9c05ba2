"""The words of `english.toml`, and ways to edit a question's text."""

import re
import tomllib
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from groundplan.planning.rules.english import phrases
from groundplan.planning.rules.english.tokens import Token

_UNIT = "(year|quarter|month)"
WORDS: dict[str, Any] = tomllib.loads((files(__package__) / "english.toml").read_text(encoding="utf-8"))
STEPS = {
    way: re.compile(rf"(?i)\b(?:{'|'.join(sorted(phrases(text), key=len, reverse=True))})\b".replace("_", _UNIT))
    for way, text in WORDS["steps"].items()
}
SWAP = re.compile(
    r"(?i)(?P<new>.+?),? (?:instead of|rather than|in place of|as opposed to|(?:and )?(?P<not>not)) "
    r"(?:(?:by|in|for) )?(?:the )?(?P<gone>.+)"
)


def listed(name: str) -> list[str]:
    return phrases(WORDS[name])


def length_at(tokens: Sequence[Token], at: int, options: str, *, backwards: bool = False) -> int:
    """That of the longest of the phrases that starts at a token or, `backwards`, ends before it. 0 if none does."""
    said = [None if token.quoted else token.word for token in tokens]
    side = said[:at][::-1] if backwards else said[at:]
    found = (each.split()[:: -1 if backwards else 1] for each in phrases(options))
    return max((len(words) for words in found if side[: len(words)] == words), default=0)


def end_of(question: str) -> int:
    """Where its last word ends."""
    return len(question.rstrip(" ?.!\n"))


def spliced(question: str, start: int, end: int, words: str = "") -> str:
    """With `words` in the place of a stretch of it. Only the joins are tidied, since the rest may be a stored value."""
    head, tail = question[:start].rstrip(), question[end:].lstrip()
    if not words and tail[:1] in ("", ",", "?", "."):
        head = head.rstrip(",")
    text = ""
    for part in filter(None, (head, words, tail)):
        text += part if not text or re.match(r"[,?.!]( |$)", part) else f" {part}"
    return text.lstrip(", ")


def appended(question: str, words: str) -> str:
    return spliced(question, end_of(question), end_of(question), words)


def plural(noun: str) -> str:
    if re.search(r"[^su]s$|people$|staff$|men$", noun):
        return noun
    return re.sub(r"(?<=[^aeiou])y$", "ie", noun) + ("es" if re.search(r"(s|x|ch|sh)$", noun) else "s")
