"""Text from users and data stays text: no markup is read in it, and no control code reaches the terminal."""

import re
from collections.abc import Sequence
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from groundplan.core.result import figure
from groundplan.core.words import clipped, is_identifier

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def output(stderr: bool = False) -> Console:
    """Lines are never broken in a pipe or a file, where other programs read them."""
    console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 100_000
    return console


def printable(value: str) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], value.replace("\r\n", "\n"))


def text(value: str, style: str = "") -> Text:
    return Text(printable(value), style)


def print_indented(console: Console, line: Text, indent: int, hanging: int = 0) -> None:
    """Print with every line indented, and the lines that wrapping adds indented by `hanging` more."""
    for paragraph in line.split(allow_blank=True):
        for number, part in enumerate(paragraph.wrap(console, max(20, console.width - indent - hanging))):
            part.rstrip()
            console.print(Text(" " * (indent + hanging * bool(number)) if part else "") + part)


def print_table(console: Console, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """A table that cannot fit without breaking words runs past the edge instead."""
    labels = [is_identifier(name) for name in columns]
    cells = [[clipped(figure(cell, exact=exact), 300) for cell, exact in zip(row, labels, strict=True)] for row in rows]
    grid, needed = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False), 0
    for index, name in enumerate(columns):
        numeric = any(isinstance(row[index], int | float) for row in rows)
        widest = max((cell_len(word) for row in (columns, *cells) for word in printable(row[index]).split()), default=1)
        grid.add_column(text(name), justify="right" if numeric else "left", overflow="fold", min_width=widest)
        needed += widest + 3
    for row in cells:
        grid.add_row(*map(text, row))
    width, console.width = console.width, max(console.width, needed)
    console.print(grid, crop=False)
    console.width = width
