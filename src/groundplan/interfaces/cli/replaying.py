"""The command that runs a stored run again."""

from typer import Typer

app = Typer(rich_markup_mode=None)
