"""Plain text: paragraphs, and the headings that plainly are headings."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from groundplan.core.decoding import decode
from groundplan.core.errors import SourceError
from groundplan.sources.documents.blocks import Block, Place, Reading

_RULE = re.compile(r"""([-=~^*#+_"'`])\1{2,}""")
_NUMBERED = re.compile(r"(\d{1,2}(?:(?:\.\d{1,2})+\.?|\.))\s+(\S.*)")
_COLUMNS = re.compile(r"\S(\s{3,}|\t)\S|\|")
_UNPRINTED = re.compile(r"\x00|\x1b\[[\d;]*m")  # Padding, and a terminal's colours.
_TITLE_CHARS = 60
_TITLE_WORDS = 8


@dataclass(frozen=True)
class _Title:
    text: str
    style: str
    """Titles that look alike have the same level."""
    span: int = 1
    depth: int = 0
    """How many parts its number has."""


def read(data: bytes, name: str) -> Reading:
    return from_text(text_of(data))


def from_text(text: str) -> Reading:
    text = _UNPRINTED.sub("", text).replace("\xa0", " ")
    return Reading(list(_blocks(list(_paragraphs(lines_of(text))))))


def text_of(data: bytes) -> str:
    text = decode(data).rstrip("\0\x1a")
    sample = _UNPRINTED.sub(lambda found: found[0][-1], text[:4096])  # A colour code is text, and a NUL is not.
    odd = sum(c == "\ufffd" or (unicodedata.category(c) in ("Cc", "Cn", "Co") and not c.isspace()) for c in sample)
    if odd > max(2, len(sample) // 20):
        raise SourceError("It holds binary data, not text.")
    return text.replace("\0", "")


def lines_of(text: str) -> list[str]:
    """As an editor counts them: `str.splitlines` also breaks at form feeds and the like."""
    return [" ".join(line.splitlines()).rstrip() for line in re.split(r"\r*\n|\r", text)]


def _paragraphs(lines: list[str]) -> Iterator[tuple[int, list[str]]]:
    first = 1
    for filled, group in groupby(lines, key=bool):
        paragraph = list(group)
        if filled:
            yield first, paragraph
        first += len(paragraph)


def _blocks(paragraphs: list[tuple[int, list[str]]]) -> Iterator[Block]:
    titles = [_underlined(lines) or _bare(lines) for _, lines in paragraphs]
    above: list[_Title] = []
    for index, (first, lines) in enumerate(paragraphs):
        title = titles[index]
        if title and (title.span > 1 or _heads_something(index, paragraphs, titles)):
            above = [*_enclosing(above, title), title]
            yield Block("heading", title.text, Place(lines=(first, first + title.span - 1)), len(above))
            first, lines = first + title.span, lines[title.span :]
        if lines and not (len(lines) == 1 and _RULE.fullmatch(lines[0].strip())):
            yield Block("text", "\n".join(lines), Place(lines=(first, first + len(lines) - 1)))


def _underlined(lines: list[str]) -> _Title | None:
    overlined = bool(_RULE.fullmatch(lines[0].strip()))
    if len(lines) < 2 + overlined:
        return None
    text, rule = lines[overlined].strip(), lines[overlined + 1].strip()
    if not _RULE.fullmatch(rule) or _COLUMNS.search(_unnumbered(text)) or not any(map(str.isalnum, text)):
        return None
    if len(rule) < len(text) and not _is_short(text):
        return None
    return _Title(text, rule[0] * (1 + overlined), span=2 + overlined)


def _bare(lines: list[str]) -> _Title | None:
    text, following = lines[0].strip(), "".join(lines[1:2]).strip()
    words = _unnumbered(text)
    if not _is_short(words) or _COLUMNS.search(words) or not words[0].isupper():
        return None
    if following and (not following[0].isupper() or following.isupper()):
        return None  # The first line of a sentence or of a list.
    if numbered := _NUMBERED.fullmatch(text):
        depth = len(numbered[1].rstrip(".").split("."))
        return _Title(" ".join(text.split()), f"number {depth}", depth=depth)
    if text.isupper() and re.search(r"[^\W\d]{4}", text) and not re.search(r"[:=]\s*\S|\d[.,]\d", text):
        return _Title(text, "capitals")
    return None


def _heads_something(index: int, paragraphs: list[tuple[int, list[str]]], titles: list[_Title | None]) -> bool:
    """Short lines of one style in a row are the items of a list."""

    def style(at: int) -> str | None:
        return title.style if 0 <= at < len(titles) and (title := titles[at]) else None

    if index and len(paragraphs[index - 1][1]) == 1 and style(index - 1) == style(index):
        return False
    return len(paragraphs[index][1]) > 1 or (index + 1 < len(titles) and style(index + 1) != style(index))


def _enclosing(above: list[_Title], title: _Title) -> list[_Title]:
    for level, other in enumerate(above):
        if other.style == title.style or 0 < title.depth < other.depth:
            return above[:level]
    return above


def _unnumbered(text: str) -> str:
    return numbered[2] if (numbered := _NUMBERED.fullmatch(text)) else text


def _is_short(text: str) -> bool:
    return 0 < len(text) <= _TITLE_CHARS and len(text.split()) <= _TITLE_WORDS and text[-1] not in ".,;:!"
