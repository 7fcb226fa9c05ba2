"""Commands for review and the audit log."""

from typer import Typer

app = Typer(rich_markup_mode=None)
