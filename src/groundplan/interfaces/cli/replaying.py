"""The command that runs a stored run again."""

from typing import Annotated

from typer import Argument, Exit, Option, Typer

from groundplan.interfaces.cli import options as o

app = Typer(rich_markup_mode=None)


@app.command()
def replay(
    run_id: Annotated[
        str | None, Argument(metavar="[RUN]", help="Its id, or the start of it. Default: the latest.")
    ] = None,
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
    from groundplan.core.errors import GroundplanError
    from groundplan.interfaces.terminal.replay import print_replay, show_progress

    with o.open_workspace(sources, config, home, tenant) as workspace:
        if not (run_id := run_id or next((run.id for run in workspace.runs(user, limit=1)), None)):
            raise GroundplanError("There are no runs yet.")
        result = workspace.replay(run_id, user, on_event=show_progress())
    if as_json:
        print(result.model_dump_json(ensure_ascii=True))
    else:
        print_replay(result)
    raise Exit(o.EXIT_STRICT if strict and not result.confirmed else 0)
