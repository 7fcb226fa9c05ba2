"""A `$reference` in a query or in prose."""

import re
from dataclasses import dataclass

IN_PROSE = re.compile(r'\$\$|\$([^\W\d]\w*)(?:\.(?:([^\W\d]\w*)|"([^"]+)"))?')


@dataclass(frozen=True)
class Reference:
    """`$name` or `$name.column`, and where it stands in the text."""

    name: str
    column: str | None
    start: int
    end: int

    def __str__(self) -> str:
        return f"${self.name}" if self.column is None else f"${self.name}.{self.column}"

    @property
    def key(self) -> str:
        return str(self)[1:].lower()


def reference_at(found: re.Match[str]) -> Reference:
    """For a match of IN_PROSE other than `$$`."""
    return Reference(found[1], found[2] or found[3], *found.span())


def references_in_prose(text: str) -> list[Reference]:
    return [reference_at(found) for found in IN_PROSE.finditer(text) if found[1]]
