"""What every reader makes of a file: its headings, paragraphs and tables, in reading order, each with its place."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

MAX_FILE_MB = 100
MAX_UNPACKED_MB = 500
MAX_PAGES = 2000
"""Also of slides."""


@dataclass(frozen=True)
class Place:
    part: str = ""
    """As a person would say it: `page 3`, `slide 2, notes`, `attachment terms.pdf, page 1`. No passage spans two."""
    lines: tuple[int, int] | None = None
    """The first and the last, from 1, in a file that people read as text."""


@dataclass(frozen=True)
class Block:
    kind: Literal["heading", "text", "table", "code"]
    text: str
    """A table has a line for each row, with ` | ` between its cells."""
    place: Place = Place()
    level: int = 0
    """For a heading, its depth from 1. For a table, how many of its first lines are its caption and its header."""
    links: tuple[str, ...] = ()
    """Where its hyperlinks point, as written."""


@dataclass(frozen=True)
class Reading:
    blocks: Sequence[Block]
    title: str = ""
    """Only where the file states one outside its text, as in a subject line."""
    fields: Mapping[str, str] = field(default_factory=dict)
    """Front matter and the like, by lower-case name."""
    notices: Sequence[str] = ()
    """What could not be read, as sentences."""


def table(rows: Sequence[Sequence[str]], place: Place, caption: str = "", header_rows: int = 1) -> Block:
    """A table whose caption and header go with each part of it, if it has to be cut."""
    lines = [" | ".join(" ".join(cell.split()) for cell in row) for row in rows if any(map(str.strip, row))]
    above = [" ".join(caption.split())] if caption.strip() else []
    return Block("table", "\n".join([*above, *lines]), place, len(above) + min(header_rows, max(len(lines) - 1, 0)))
