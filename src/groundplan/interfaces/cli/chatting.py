"""The command that holds a conversation."""

from functools import partial

import typer

from groundplan.interfaces.cli import options as o

app = typer.Typer()


@app.command()
def chat(
    sources: o.Sources = None,
    playbooks: o.Playbooks = None,
    model: o.Models = None,
    planner: o.Planner = None,
    mean: o.Meanings = None,
    param: o.Params = None,
    follows: o.Follows = None,
    no_replan: o.NoReplan = False,
    user: o.User = None,
    as_of: o.AsOf = None,
    strict: o.Strict = False,
    as_json: o.Json = False,
    config: o.Config = None,
    home: o.Home = None,
    tenant: o.Tenant = None,
) -> None:
    """Ask one question after another. Each may build on the last: "and only the North?"."""
    from groundplan.interfaces.cli.asking import finish
    from groundplan.interfaces.terminal.chat import Chat

    o.require_sources(sources, config)
    with o.open_workspace(sources, config, home, tenant, playbooks, model) as workspace:
        chat = Chat(
            partial(workspace.ask, user=user, as_of=as_of, planner=planner, replan=not no_replan),
            partial(finish, strict=strict, as_json=as_json),
            None if follows is None else workspace.get_run(follows, user),
            o.parse_params(param),
            o.parse_params(mean, "--mean"),
        )
        raise typer.Exit(chat.hold())
