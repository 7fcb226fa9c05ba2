"""Calls with side effects: proposed by a run, and made at most once by its approval."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from bookings import FIRST, booking, cypher, states
from serving import served, until
from support import cli, command, database, plan, sql

from groundplan import GroundplanError, Workspace
from groundplan.core.errors import Conflict, Denied, NotFound


def logged(workspace, run):
    entries = (json.loads(line) for line in workspace.export_audit())
    return [(each["kind"], each["details"].get("number")) for each in entries if each["run"] == run.id]


@pytest.mark.parametrize("answer", ["first", "booked"])
def test_a_run_only_proposes_and_says_so(desk, answer):
    run = desk.propose(answer=answer)
    assert (run.review, states(run), desk.made) == ("pending", ["proposed"], [])
    assert run.held_because == ["It proposes 1 call with side effects, to book."]
    assert run.answer.text.startswith('Proposed, and not done by this run: call book with {"depot": "Aston"')
    assert desk.workspace.get_run(run.id) == run


def test_a_run_that_fails_proposes_nothing(desk):
    late = sql("SELECT abs(-9223372036854775807 - depot_id) AS n FROM depots WHERE name = $first.name", id="late")
    run = desk.workspace.run(plan(FIRST, booking(), late))
    assert [each.step for each in run.evidence if each.call] == ["booked"]
    assert (run.status, run.review, run.effects) == ("failed", None, [])
    with pytest.raises(GroundplanError, match="not held"):
        desk.workspace.approve(run.id, "Go.")
    assert ("Tool book: not made" in run.report("markdown"), desk.made) == (True, [])


def test_a_repair_leaves_only_the_last_plans_call(desk):
    found = sql("SELECT COUNT(*) AS n FROM depots WHERE region = 'north'", id="north")
    run = desk.propose(found, booking("$north.n depots"))
    assert len(run.plans) == 2
    desk.workspace.approve(run.id, "Go.")
    assert desk.made == ["2 depots"]


def test_approval_makes_each_call_once_and_in_order(desk):
    workspace, run = desk.workspace, desk.propose(booking(), booking("Deal", "other"), user="clerk")
    done = workspace.approve(run.id, "Go.", "officer")
    assert [each.rows for each in done.effects] == [[["TICKET-Aston"]], [["TICKET-Deal"]]]
    assert (done.seal, done.answer) == (run.seal, run.answer)
    assert logged(workspace, run)[1:] == [("review", None), *((k, n) for n in (1, 2) for k in ("call", "call_outcome"))]
    with pytest.raises(GroundplanError, match="already been approved"):
        workspace.approve(run.id, "Again.")
    assert (states(workspace.get_run(run.id, "clerk")), desk.made) == (["made", "made"], ["Aston", "Deal"])
    assert "Aston" not in "".join(workspace.export_audit())


def test_a_rejection_or_a_no_makes_none(desk):
    run = desk.propose()
    with pytest.raises(GroundplanError, match="still waits"):
        desk.workspace.approve(run.id, "Go.", confirm=lambda shown: shown.effects[0].call.arguments["depot"] == "Deal")
    assert (states(desk.workspace.reject(run.id, "No.")), desk.made) == (["not_made"], [])


def test_a_failure_is_unknown_and_stops_the_rest(desk):
    run = desk.propose(booking("A", "a"), booking("B", "b", then="fail"), booking("C", "c"))
    done = desk.workspace.approve(run.id, "Go.")
    assert (states(done), desk.made) == (["made", "unknown", "not_made"], ["A", "B"])
    assert "The diary is full" in done.effects[1].reason
    for format in ("markdown", "html"):
        assert "Call 2 to book: unknown: check before asking again" in done.report(format)
        assert "Proposed, and not done" not in done.report(format)


def test_a_timeout_is_unknown_and_not_tried_again(own):
    workspace = own.opened(tools={"book": {"function": "tools.py:book", "side_effects": True, "seconds": 0.5}})
    run = workspace.run(plan(booking("A", then="wait")))
    assert (states(workspace.approve(run.id, "Go.")), own.made) == (["unknown"], ["A"])


def test_of_approvers_who_race_one_makes_the_call(desk):
    run = desk.propose(user="clerk")
    with Workspace.load(desk.folder, home=desk.home) as other, ThreadPoolExecutor(4) as threads:
        pairs = [(each, user) for each in (desk.workspace, other) for user in (None, "officer")]
        tries = [threads.submit(each.approve, run.id, "Go.", user) for each, user in pairs]
        refusals = [str(each.exception()) for each in tries if each.exception()]
    assert (refusals, desk.made) == ([f"The run {run.id} has already been approved."] * 3, ["Aston"])


def test_a_process_that_dies_in_a_call_leaves_it_unknown(own):
    run = own.propose(booking(then="wait"), booking("Deal", "other"))
    approve = command("review", "approve", run.id, "-m", "Go.", "--yes", "--home", own.home)
    with subprocess.Popen(approve, cwd=own.folder, stderr=subprocess.DEVNULL) as process:
        try:
            until(lambda: own.made)
        finally:
            process.kill()
            (own.folder / "go").touch()
    with pytest.raises(GroundplanError, match="already been approved"):
        own.workspace.approve(run.id, "Again.")
    assert (states(own.workspace.get_run(run.id)), own.made) == (["unknown", "not_made"], ["Aston"])
    assert own.workspace.verify_audit().valid


def test_an_erasure_during_a_call_stops_the_rest(own):
    run = own.propose(booking(then="wait"), booking("Deal", "other"))
    with ThreadPoolExecutor(1) as threads:
        approving = threads.submit(own.workspace.approve, run.id, "Go.")
        try:
            until(lambda: own.made)
            own.workspace.erase(run.id)
        finally:
            (own.folder / "go").touch()
        assert "was erased" in str(approving.exception())
    assert (own.made, own.workspace.verify_audit().valid) == (["Aston"], True)
    assert not any(b"TICKET" in file.read_bytes() for file in own.home.glob("store.sqlite*"))


def test_an_outcome_is_vouched_for_and_erased(own):
    workspace = own.workspace
    erased, edited = (workspace.approve(own.propose(booking(name)).id, "Go.") for name in ("Gone", "Kept"))
    workspace.erase(erased.id)
    assert b"TICKET-Gone" not in (stored := (own.home / "store.sqlite").read_bytes())
    assert (b"TICKET-Kept" in stored, workspace.verify_audit().valid) == (True, True)
    for edit in ("UPDATE outcomes SET text = replace(text, 'made', 'not_made')", "DELETE FROM outcomes"):
        database(own.home / "store.sqlite", edit)
        assert [fault.run for fault in workspace.verify_audit().faults] == [edited.id]
        with pytest.raises(GroundplanError, match="differs from entry"):
            workspace.get_run(edited.id)


def test_a_lost_grant_or_a_changed_tool_refuses_the_approval(own):
    run = own.propose(user="clerk")
    with pytest.raises(Denied, match="clerk has no grant on a tool called book"):
        own.opened(users={"clerk": {"roles": "reader"}}).approve(run.id, "Go.")
    with pytest.raises(Conflict, match="definition of the tool book has changed"):
        own.opened(tools={"book": {"function": "tools.py:book", "side_effects": False}}).approve(run.id, "Go.")
    assert (states(own.workspace.get_run(run.id)), own.made) == (["proposed"], [])


def test_a_reviewer_needs_the_tools_that_were_used(desk):
    workspace, run = desk.workspace, desk.propose(user="clerk")
    with_rate = desk.propose({"id": "r", "kind": "tool", "tool": "rate"}, booking(), user="clerk")
    for held, user in ((run, "auditor"), (with_rate, "officer")):
        assert held.id not in [each.id for each in workspace.review_queue(user)]
        with pytest.raises(NotFound):
            workspace.approve(held.id, "Go.", user)
    assert (workspace.get_run(run.id, "officer").id, desk.made) == (run.id, [])


def test_only_the_owner_approves_their_own_and_only_for_its_calls(desk):
    for run, user in ((desk.propose(user="officer"), "officer"), (desk.propose(review="required"), None)):
        with pytest.raises(Denied, match="someone other than"):
            desk.workspace.approve(run.id, "Mine.", user)
    assert desk.made == []


def test_rules_see_what_a_cypher_step_reads(own):
    workspace = own.opened(review=[{"table": "net.Manager"}, {"source": "net"}, {"table": "net.RUNS"}])
    for query, rules in {
        "MATCH (m:Manager) RETURN m.name": "12",
        "MATCH (d:Depot)-[:ROUTE]->(e) RETURN e.name": "2",
        "MATCH (n) RETURN count(*) AS n": "12",
        "MATCH (m)-[:RUNS]->(d:Depot) RETURN m.name": "123",
        "MATCH (d:Depot) WHERE EXISTS { MATCH (d)<--() } RETURN d.name": "123",
    }.items():
        run = workspace.run(plan(cypher(query)))
        assert "".join(reason.split()[2] for reason in run.held_because) == rules, (query, run.reason)


def test_the_command_shows_the_arguments_first(desk):
    run = desk.propose(booking("As\u200bton \x1b[2J"))
    approve = ("review", "approve", run.id[:8], "-m", "Go.", "--home", desk.home)
    unasked = cli(*approve, cwd=desk.folder)
    assert (unasked.returncode, desk.made) == (2, [])
    assert r'"depot": "As\u200bton \u001b[2J"' in unasked.stderr
    done = cli(*approve, "--yes", cwd=desk.folder)
    assert (done.returncode, "): made" in done.stdout, desk.made) == (0, True, ["As\u200bton \x1b[2J"])


def test_the_api_approves(desk):
    with served(Workspace.load(desk.folder, home=desk.home)) as client:
        run = client.post("/v1/run", json={"plan": plan(FIRST, booking())}).json()
        assert (run["effects"][0]["call"]["arguments"]["depot"], desk.made) == ("Aston", [])
        done = client.post(f"/v1/runs/{run['id']}/review", json={"outcome": "approved", "comment": "Go."}).json()
        assert (done["effects"][0]["rows"], desk.made) == ([["TICKET-Aston"]], ["Aston"])
        assert {"book", "rate"} <= {each["spec"]["name"] for each in client.get("/v1/tools").json()}


def test_an_agent_reads_back_its_run_that_proposes_a_call(desk):
    with desk.workspace.for_agent() as agent:
        run = agent.run(plan(FIRST, booking()), {})
        assert states(agent.get_run(run.id)) == ["proposed"]


def test_a_reviewer_needs_a_tool_that_was_down_too(configured, tmp_path):
    code = "from groundplan.plugins import Unavailable\ndef pay() -> int: raise Unavailable('The ledger is locked.')"
    (tmp_path / "pay.py").write_text(code)
    database(tmp_path / "ops.sqlite", "CREATE TABLE t (n INTEGER)")
    workspace = configured(
        sources={"ops": "ops.sqlite"},
        tools={"pay": {"function": "pay.py:pay", "retry": {"times": 0}}},
        roles={"hr": {"ops": {"tables": "*"}, "tools": "pay"}, "reviews": {"ops": {"tables": "*"}, "may_review": True}},
        users={"asker": {"roles": "hr"}, "reviewer": {"roles": "reviews"}},
    )
    steps = {"id": "paid", "kind": "tool", "tool": "pay"}, sql("SELECT COUNT(*) FROM t")
    run = workspace.run(plan(*steps, review="required"), user="asker")
    assert (run.status, run.review) == ("qualified", "pending")
    with pytest.raises(NotFound):
        workspace.replay(run.id, "reviewer")
