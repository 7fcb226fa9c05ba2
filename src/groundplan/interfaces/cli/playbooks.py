"""Commands that save and version playbooks."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from groundplan.core.errors import GroundplanError
from groundplan.interfaces.cli import options as o

if TYPE_CHECKING:
    from groundplan.core.model import Model

app = Typer(rich_markup_mode=None)
playbook = Typer(
    help="Save a run as a playbook, and keep playbooks' versions.", no_args_is_help=True, rich_markup_mode=None
)
app.add_typer(playbook, name="playbook")

Name = Annotated[str, Argument(metavar="NAME")]


@playbook.command()
def save(
    run_id: o.RunId,
    sources: o.Sources = None,
    name: Annotated[str | None, Option("--name", metavar="NAME", help="Default: from the question.")] = None,
    question: Annotated[
        str | None, Option("--question", metavar="TEXT", help="What the run answers. Default: its own question.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Save a qualified run that no one has approved.")] = False,
    replace: Annotated[
        bool, Option("--replace", help="Make it the next version of the playbook of that name.")
    ] = False,
    playbooks: o.Playbooks = None,
    as_json: o.Json = False,
    config: o.Config = None,
    home: o.Home = None,
    tenant: o.Tenant = None,
) -> None:
    """Turn a good run into a playbook, with the values in its question as parameters."""
    from groundplan.interfaces.terminal.replay import show_progress

    if playbooks and not playbooks.exists():
        try:
            playbooks.mkdir(parents=True)
        except OSError as error:
            raise GroundplanError(f"{playbooks} cannot be made: {error.strerror}.") from None
    with o.open_workspace(sources, config, home, tenant, playbooks) as workspace:
        saved = workspace.save_playbook(
            run_id, name, question=question, force=force, replace=replace, on_event=show_progress()
        )
    if as_json:
        print(saved.model_dump_json(ensure_ascii=True))
    else:
        _say(
            saved.text, f"Saved as version {saved.version} of the playbook {saved.name}, in {saved.path}.", *saved.notes
        )


@playbook.command("list")
def list_(
    playbooks: o.Playbooks = None,
    as_json: o.Json = False,
    config: o.Config = None,
    home: o.Home = None,
    tenant: o.Tenant = None,
) -> None:
    """List the playbooks, with their versions."""
    with o.open_workspace(None, config, home, tenant, playbooks) as workspace:
        found = workspace.playbooks()
    rows = []
    for each in found:
        unrecorded = f"edited since {each.versions}" if each.versions else "not yet run"
        state = "broken" if each.problem else "not in the folder" if each.file is None else each.version or unrecorded
        rows.append(
            [each.name, str(state), each.file or "", "required" * each.review, each.problem or "".join(each.asks[:1])]
        )
    _table(found, as_json, ["Playbook", "Version", "File", "Review", "Asks"], rows)


@playbook.command()
def history(
    name: Name,
    playbooks: o.Playbooks = None,
    as_json: o.Json = False,
    config: o.Config = None,
    home: o.Home = None,
    tenant: o.Tenant = None,
) -> None:
    """List a playbook's versions, oldest first."""
    with o.open_workspace(None, config, home, tenant, playbooks) as workspace:
        found = workspace.playbook_history(name)
    rows = [
        [
            r.version,
            f"{r.at.astimezone():%Y-%m-%d %H:%M}",
            r.digest,
            r.file or "outside the folder",
            r.origin + f" by {r.user}" * bool(r.user),
        ]
        for r in found
    ]
    _table(found, as_json, ["Version", "Recorded", "Digest", "File", "How"], rows)


@playbook.command()
def show(
    name: Name,
    version: Annotated[int | None, Option("--version", metavar="N", help="Default: the latest.")] = None,
    playbooks: o.Playbooks = None,
    as_json: o.Json = False,
    config: o.Config = None,
    home: o.Home = None,
    tenant: o.Tenant = None,
) -> None:
    """Print a version of a playbook, as its file was."""
    from groundplan.interfaces.terminal.text import printable

    with o.open_workspace(None, config, home, tenant, playbooks) as workspace:
        found = {each.version: each for each in workspace.playbook_history(name)}
    if (chosen := found.get(max(found) if version is None else version)) is None:
        raise GroundplanError(f"The playbook {name} has no version {version}. Its latest is {max(found)}.")
    if as_json:
        print(chosen.model_dump_json(ensure_ascii=True))
    else:
        print(printable(chosen.text) if sys.stdout.isatty() else chosen.text, end="")


@playbook.command()
def rollback(
    name: Name,
    to: Annotated[int | None, Option("--to", metavar="N", help="Default: the last sound one before this.")] = None,
    playbooks: o.Playbooks = None,
    as_json: o.Json = False,
    config: o.Config = None,
    home: o.Home = None,
    tenant: o.Tenant = None,
) -> None:
    """Restore an earlier version of a playbook, as a new one. The text that it replaces is kept."""
    with o.open_workspace(None, config, home, tenant, playbooks) as workspace:
        saved = workspace.rollback_playbook(name, to)
    if as_json:
        print(saved.model_dump_json(ensure_ascii=True))
    else:
        _say(*saved.notes, f"It is now version {saved.version}, in {saved.path}.")


def _say(*lines: str) -> None:
    from groundplan.interfaces.terminal.text import printable

    print(printable("\n".join(lines)))


def _table(found: "Sequence[Model]", as_json: bool, columns: list[str], rows: Sequence[Sequence[object]]) -> None:
    from groundplan.interfaces.terminal.text import output, print_table

    if as_json:
        o.print_json(found)
    elif found:
        print_table(output(), columns, rows)
    else:
        print("No playbooks yet.")
