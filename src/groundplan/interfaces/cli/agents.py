"""The command that serves an agent."""

import typer

app = typer.Typer()
