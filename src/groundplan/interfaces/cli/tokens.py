"""The command that makes and revokes tokens."""

import typer

app = typer.Typer()
