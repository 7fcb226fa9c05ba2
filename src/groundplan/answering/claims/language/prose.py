"""The sentences of a text that may be in Markdown."""

import re
from collections.abc import Iterator

from groundplan.answering.claims.language.words import Span
from groundplan.text.sentences import sentences

# A line, with those that were only wrapped from it: they start in lower case, or with a number that is no list's.
_BLOCK = re.compile(r"(?:[^\r\n]|(?<=[\w,])(?:\r\n?|\n)(?=[ \t]*(?:[a-z]|\d(?!\d?[.)] ))))+")
_BULLETS = re.compile(r"[ \t]*(?:(?:[-*•>]|#{1,6}|\d{1,2}[.)])[ \t]+)*")
_MARKUP = re.compile(r"\*\*|__|`|\[\d{1,3}(?:, ?\d{1,3})*\]")
_LETTER = re.compile(r"\w")


def sentences_in(text: str) -> Iterator[tuple[Span, bool]]:
    """Each with whether it is a heading or a lead-in."""
    for block in _BLOCK.finditer(text):
        bullets = _BULLETS.match(block[0])
        start = block.start() + (bullets.end() if bullets else 0)
        for first, last in sentences(text[start : block.end()].replace("\n", " ").replace("\r", " ")):
            said = text[start + first : start + last]
            if _LETTER.search(said):
                is_heading = said.rstrip("*_").endswith(":") or block[0].lstrip().startswith("#")
                yield Span(start + first, start + last), is_heading


def without_markup(text: str) -> str:
    """With spaces for emphasis and footnote marks, so that each word keeps its place."""
    return _MARKUP.sub(lambda each: " " * len(each[0]), text)
