"""Commands that plan and answer."""

import shlex
import shutil
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

from typer import Argument, Exit, Option

from groundplan.interfaces.cli import options as o

if TYPE_CHECKING:
    from groundplan.core.plan import Depth
    from groundplan.core.run import Run


def demo(
    folder: Annotated[Path, Option("--dir", metavar="DIR", help="Where to leave it.")] = Path("groundplan-demo"),
    no_replan: o.NoReplan = False,
    strict: o.Strict = False,
    as_json: o.Json = False,
    home: o.Home = None,
) -> None:
    """Run the worked example on a synthetic bank, and leave it as an ordinary workspace."""
    from groundplan.demo import QUESTION, create, next_steps
    from groundplan.interfaces.terminal.live import LiveView

    with o.open_workspace(None, create(folder), home) as workspace:
        run = workspace.ask(QUESTION, replan=not no_replan, on_event=LiveView())
    status = finish(run, strict, as_json)
    on_path = shutil.which("groundplan") == sys.argv[0]
    program = (
        "groundplan"
        if on_path
        else shlex.join([sys.executable, "-m", "groundplan"] if sys.argv[0].endswith(".py") else sys.argv[:1])
    )
    print(f"\n{next_steps(program, folder)}", file=sys.stderr if as_json else sys.stdout)
    raise Exit(status)


def ask(
    question: o.Question,
    sources: o.Sources = None,
    playbooks: o.Playbooks = None,
    model: o.Models = None,
    planner: o.Planner = None,
    mean: o.Meanings = None,
    param: o.Params = None,
    follows: o.Follows = None,
    no_replan: o.NoReplan = False,
    fresh: o.Fresh = False,
    user: o.User = None,
    as_of: o.AsOf = None,
    strict: o.Strict = False,
    as_json: o.Json = False,
    config: o.Config = None,
    home: o.Home = None,
    tenant: o.Tenant = None,
) -> None:
    """Answer a question."""
    from groundplan.interfaces.terminal.live import LiveView
    from groundplan.interfaces.terminal.unsettled import choose_meanings, wants_them_saved

    o.require_sources(sources, config)
    with o.open_workspace(sources, config, home, tenant, playbooks, model) as workspace:
        params = o.parse_params(param)
        asking = partial(
            workspace.ask, question, user, as_of, planner, not no_replan, params=params, follows=follows, fresh=fresh
        )
        meanings = o.parse_params(mean, "--mean")
        run = asking(meanings=meanings, on_event=LiveView())
        is_a_dialogue = not as_json and sys.stdin.isatty() and sys.stderr.isatty()
        if is_a_dialogue and run.unsettled and (chosen := choose_meanings(run.unsettled)):
            run = asking(meanings=meanings | chosen, on_event=LiveView())
            status = finish(run, strict, as_json)
            if run.answer and user is None and wants_them_saved(chosen):
                print(f"Saved in {workspace.save_synonyms(chosen)}.", file=sys.stderr)
            raise Exit(status)
    raise Exit(finish(run, strict, as_json))


def run(
    plan: Annotated[Path, Argument(metavar="PLAN", help="A plan or a playbook, in YAML or JSON.")],
    sources: o.Sources = None,
    model: o.Models = None,
    param: o.Params = None,
    no_replan: o.NoReplan = False,
    fresh: o.Fresh = False,
    user: o.User = None,
    as_of: o.AsOf = None,
    strict: o.Strict = False,
    as_json: o.Json = False,
    config: o.Config = None,
    home: o.Home = None,
    tenant: o.Tenant = None,
) -> None:
    """Run a plan file."""
    from groundplan.interfaces.terminal.live import LiveView

    with o.open_workspace(sources, config, home, tenant, models=model) as workspace:
        params = o.parse_params(param)
        finished = workspace.run(plan, params, user, as_of, not no_replan, fresh=fresh, on_event=LiveView())
    raise Exit(finish(finished, strict, as_json))


def plan(
    question: o.Question,
    sources: o.Sources = None,
    playbooks: o.Playbooks = None,
    model: o.Models = None,
    planner: o.Planner = None,
    mean: o.Meanings = None,
    param: o.Params = None,
    follows: o.Follows = None,
    user: o.User = None,
    as_of: o.AsOf = None,
    as_json: o.Json = False,
    config: o.Config = None,
    home: o.Home = None,
    tenant: o.Tenant = None,
) -> None:
    """Print the plan for a question without running it. Save it, edit it, and give it to `run`."""
    from groundplan.interfaces.terminal.live import LiveView

    o.require_sources(sources, config)
    with o.open_workspace(sources, config, home, tenant, playbooks, model) as workspace:
        params, meanings = o.parse_params(param), o.parse_params(mean, "--mean")
        found = workspace.plan(
            question, user, as_of, planner, params=params, meanings=meanings, follows=follows, on_event=LiveView()
        )
    o.print_plan(found, as_json)


def search(
    query: Annotated[str, Argument(metavar="QUERY")],
    sources: o.Sources = None,
    k: Annotated[int | None, Option("-k", metavar="N", help="How many passages. Default: 5.")] = None,
    depth: Annotated[
        str | None, Option("--depth", metavar="DEPTH", help="keyword, hybrid, rerank (the default) or multihop.")
    ] = None,
    user: o.User = None,
    as_of: o.AsOf = None,
    as_json: o.Json = False,
    config: o.Config = None,
    home: o.Home = None,
    tenant: o.Tenant = None,
) -> None:
    """Find passages in documents."""
    from groundplan.interfaces.terminal.live import LiveView
    from groundplan.interfaces.terminal.passages import print_passages
    from groundplan.interfaces.terminal.text import output

    o.require_sources(sources, config)
    with o.open_workspace(sources, config, home, tenant) as workspace:
        found = workspace.search(query, k, user, cast("Depth | None", depth), as_of=as_of, on_event=LiveView())
    if as_json:
        o.print_json(found)
    elif found:
        print_passages(output(), found)
    else:
        print("No passage matches.")


def finish(run: "Run", strict: bool, as_json: bool) -> int:
    """Print a run that has just ended, and return the exit status."""
    from groundplan.interfaces.terminal.report import print_run

    if as_json:
        print(run.model_dump_json(ensure_ascii=True))
    else:
        print_run(run)
    if strict and (run.status == "qualified" or run.review == "pending"):
        return o.EXIT_STRICT
    return o.EXIT_STATUS[run.status]
