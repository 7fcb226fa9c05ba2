"""The command that serves an agent."""

import os
import sys
from pathlib import Path

import typer

from groundplan.interfaces.cli import options as o

app = typer.Typer(rich_markup_mode=None)


@app.command()
def mcp(
    sources: o.Sources = None,
    user: o.User = None,
    models: o.Models = None,
    playbooks: o.Playbooks = None,
    config: o.Config = None,
    home: o.Home = None,
    tenant: o.Tenant = None,
) -> None:
    """Serve an agent over MCP, on standard input and output."""
    o.require_sources(sources, config)
    if sources and not (home or os.environ.get("GROUNDPLAN_HOME") or _can_keep_state(Path.cwd())):
        home = Path(typer.get_app_dir("groundplan"))
        print(f"Runs are kept in {home}. Choose another folder with --home.", file=sys.stderr)
    with o.open_workspace(sources, config, home, tenant, playbooks, models) as workspace:
        workspace.admit_agent(user)
        from groundplan.interfaces.mcp.stdio import serve

        serve(workspace, user)


def _can_keep_state(folder: Path) -> bool:
    """A desktop client starts its servers in a folder such as /."""
    return folder != folder.parent and os.access(folder, os.W_OK)
