"""Commands that save and version playbooks."""

from typer import Typer

app = Typer(rich_markup_mode=None)
