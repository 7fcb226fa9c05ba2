"""Commands that read stored runs."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from groundplan.core.errors import GroundplanError
from groundplan.interfaces.cli import options as o

if TYPE_CHECKING:
    from groundplan.core.audit import ListedRun


def runs(
    limit: Annotated[int, Option("--limit", "-n", min=1, help="How many to list.")] = 20,
    user: o.User = None,
    as_json: o.Json = False,
    config: o.Config = None,
    home: o.Home = None,
    tenant: o.Tenant = None,
) -> None:
    """List stored runs, newest first."""
    with o.open_workspace(None, config, home, tenant) as workspace:
        print_runs(workspace.runs(user, limit), as_json, "No runs yet.")


def print_runs(found: "list[ListedRun]", as_json: bool, if_none: str) -> None:
    from groundplan.interfaces.terminal.text import output, print_table

    def row(run: "ListedRun") -> list[str]:
        question = f"(erased on {run.erased:%Y-%m-%d})" if run.erased else run.question or ""
        started = f"{run.started.astimezone():%Y-%m-%d %H:%M}"
        return [run.id, started, run.status, run.review or "", run.user or "", question]

    if as_json:
        o.print_json(found)
    elif found:
        print_table(output(), ["Run", "Started", "Status", "Review", "User", "Question"], list(map(row, found)))
    else:
        print(if_none)


def show(
    run_id: o.RunOrLatest = None,
    evidence: Annotated[bool, Option("--evidence", help="Also print the rows of every step.")] = False,
    draft: Annotated[bool, Option("--draft", help="Print only the draft plan of an unanswered run.")] = False,
    user: o.User = None,
    as_json: o.Json = False,
    config: o.Config = None,
    home: o.Home = None,
    tenant: o.Tenant = None,
) -> None:
    """Show a stored run: its plans, findings and answer."""
    from groundplan.interfaces.terminal.live import LiveView
    from groundplan.interfaces.terminal.report import print_evidence, print_run
    from groundplan.interfaces.terminal.text import output, print_table

    with o.open_workspace(None, config, home, tenant) as workspace:
        run = workspace.get_run(run_id or o.latest_run(workspace, user), user)
        opinions = [] if draft or as_json else workspace.feedback(run.id, user)
    if draft:
        if not (run.unsettled and run.unsettled.draft):
            raise GroundplanError(f"The run {run.id} has no draft plan.")
        o.print_plan(run.unsettled.draft, as_json)
        return
    if as_json:
        print(run.model_dump_json(ensure_ascii=True))
        return
    LiveView(output()).replay(run)
    print_run(run)
    if opinions:
        rows = [
            [each.rating, each.by or "the owner", f"{each.at.astimezone():%Y-%m-%d %H:%M}", each.comment or ""]
            for each in opinions
        ]
        print()
        print_table(output(), ["Feedback", "By", "Given", "Comment"], rows)
    if evidence:
        print_evidence(run)
