"""The command that starts the server."""

import gc
import sys
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import typer

from groundplan.interfaces.cli import options as o

app = typer.Typer()


@app.command()
def serve(
    sources: o.Sources = None,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free one.")] = 8765,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Any but loopback needs authentication.")] = "127.0.0.1",
    models: o.Models = None,
    playbooks: o.Playbooks = None,
    config: o.Config = None,
    home: o.Home = None,
    tenant: o.Tenant = None,
) -> None:
    """Serve the web app, the HTTP API and MCP."""
    from groundplan.interfaces.http import serving
    from groundplan.interfaces.http.site import Site
    from groundplan.workspace.hosting import FileHosting
    from groundplan.workspace.wiring import state_folder

    if not sources and (config or Path(o.CONFIG_NAME).exists()):
        site = Site(FileHosting(config or Path(o.CONFIG_NAME), o.model_choice(models), playbooks, home, tenant))
    else:
        if playbooks is None:  # so that the web app can save one
            with suppress(OSError):  # opening the workspace says why
                (state := state_folder(Path.cwd(), home)).mkdir(mode=0o700, parents=True, exist_ok=True)
                (state / "playbooks").mkdir(exist_ok=True)
                playbooks = state / "playbooks"
        site = Site(o.open_workspace(sources, config, home, tenant, playbooks, models))
    gc.freeze()
    gc.set_threshold(20_000, 5, 2)  # query trees are cycles, which pile up for minutes at the rate set for commands
    with closing(site):
        serving.serve(site, host, port, _say)
    _say("Stopped.")


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
