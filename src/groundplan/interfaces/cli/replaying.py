"""The command that runs a stored run again."""

from typing import Annotated

from typer import Exit, Option, Typer

from groundplan.interfaces.cli import options as o

app = Typer(rich_markup_mode=None)


@app.command()
def replay(
    run_id: o.RunOrLatest = None,
    sources: o.Sources = None,
    strict: Annotated[
        bool, Option("--strict", help="Exit with 5 if anything has changed or cannot be confirmed.")
    ] = False,
    user: o.User = None,
    as_json: o.Json = False,
    config: o.Config = None,
    home: o.Home = None,
    tenant: o.Tenant = None,
) -> None:
    """Run a stored run's final plan again, with no model, and say what has changed."""
    from groundplan.interfaces.terminal.replay import print_replay, show_progress

    with o.open_workspace(sources, config, home, tenant) as workspace:
        result = workspace.replay(run_id or o.latest_run(workspace, user), user, on_event=show_progress())
    if as_json:
        print(result.model_dump_json(ensure_ascii=True))
    else:
        print_replay(result)
    raise Exit(o.EXIT_STRICT if strict and not result.confirmed else 0)
