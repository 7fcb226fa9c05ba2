"""The command that holds a conversation."""

import typer

app = typer.Typer()
