"""Prints passages, each under the place where it can be found."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from groundplan.core.run import Passage
from groundplan.interfaces.terminal.text import print_indented, text


def print_passages(console: Console, passages: Sequence[Passage], first: int = 1) -> None:
    for number, passage in enumerate(passages, first):
        name, place = (
            text(f"{number}. {passage.source}/{passage.document}", "bold"),
            text(f"  {passage.locator}", "cyan"),
        )
        lapsed = text(f"  {passage.lapsed}" if passage.lapsed else "", "yellow")
        print_indented(console, Text.assemble(name, place, lapsed, (f"  {passage.score:.2f}", "dim")), 0, 3)
        print_indented(console, text(passage.text), 3)
        console.print()
