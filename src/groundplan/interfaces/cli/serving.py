"""The command that starts the server."""

import sys
from contextlib import closing
from typing import Annotated

import typer

from groundplan.interfaces.cli.options import Config, Home, Models, Playbooks, Sources, Tenant, open_workspace

app = typer.Typer()


@app.command()
def serve(
    sources: Sources = None,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free one.")] = 8765,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Any but loopback needs authentication.")] = "127.0.0.1",
    models: Models = None,
    playbooks: Playbooks = None,
    config: Config = None,
    home: Home = None,
    tenant: Tenant = None,
) -> None:
    """Serve the web app, the HTTP API and MCP."""
    from groundplan.interfaces.http.serving import listen, server_for, url_of
    from groundplan.interfaces.http.site import Site

    workspace = open_workspace(sources, config, home, tenant, playbooks, models)
    with closing(Site(workspace)) as site, listen(host, port) as listener:
        print(f"Groundplan is at {url_of(listener)}", file=sys.stderr, flush=True)
        server_for(site).run([listener])
