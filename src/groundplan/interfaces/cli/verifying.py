"""The command that checks a text against a run."""

from typer import Typer

app = Typer(rich_markup_mode=None)
