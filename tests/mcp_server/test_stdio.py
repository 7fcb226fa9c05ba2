"""The real process, started as a desktop client starts it."""

import json
import subprocess

import pytest
from agents import documented, over_stdio, rows_of
from serving import until
from support import DEPOTS, FOREVER, cli, command, database, plan, sql

from groundplan import Workspace
from groundplan.demo import QUESTION, create


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return create(tmp_path_factory.mktemp("stdio") / "demo")


@pytest.fixture(scope="module")
def agent(demo):
    entry = documented(0, {"/path/to/groundplan.yaml": demo})
    with over_stdio(entry["command"], entry["args"], cwd="/") as agent:
        yield agent


@pytest.fixture(scope="module")
def owner(demo):
    with Workspace.load(demo) as workspace:
        yield workspace


def test_the_demo_is_answered_for_the_user_verified_and_recorded(agent, owner, encoders):
    assert agent("describe_catalog")["playbooks"] == [f"aml-audit-priority: {QUESTION}"]
    run = agent("run_plan", playbook="aml-audit-priority", params={"n": 2})
    assert (run["status"], [change["step"] for change in run["replans"]]) == ("answered", ["audits"])
    assert {"Running audits", "Re-planned"} <= set(agent.heard)
    steps = {each["step"]: each for each in run["evidence"]}
    assert "audits_archive" in steps["audits"]["query"] and "query" not in steps["branches"]
    assert steps["gap"]["rows"][0][0] == 6 and "only the part of" in steps["branches"]["caveats"][0]

    stored = owner.get_run(run["run_id"])
    assert (stored.user, stored.provenance.playbook.name) == ("north_analyst", "aml-audit-priority")
    assert [row[0] for row in rows_of(run)] == [row[0] for row in stored.answer.rows]

    name, _, _, _, alerts, *_ = rows_of(run)[0]
    right, wrong = f"{name} had {alerts} alerts.", f"{name} had {alerts + 1000} alerts."
    checked = agent("verify_draft", run_id=run["run_id"], text=f"{right} {wrong}")
    assert not checked["verified"]
    assert [(claim["text"], claim["verified"]) for claim in checked["claims"]] == [(wrong, False), (right, True)]


def test_cancelling_stops_the_query_and_keeps_the_run(agent, owner):
    call = agent.start("run_plan", plan=plan(sql(FOREVER, id="endless"), question="Endless"))
    until(lambda: "Running endless" in agent.heard)
    call.cancel()
    (listed,) = until(lambda: [run for run in owner.runs() if run.question == "Endless"])
    assert "cancelled" in owner.get_run(listed.id).reason
    assert rows_of(agent("run_plan", plan=plan(sql("SELECT DISTINCT region FROM branches")))) == [["North"]]


def test_an_unknown_user_fails_at_the_start(demo):
    done = cli("mcp", "--as", "nobody", cwd=demo.parent)
    assert (done.returncode, done.stdout, done.stderr) == (4, "", "Error: The user nobody is not known.\n")


@pytest.mark.parametrize("by_signal", [False, True])
def test_started_in_the_root_it_speaks_only_protocol_and_stores_its_run_at_the_end(tmp_path, monkeypatch, by_signal):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    endless = {"name": "run_plan", "arguments": {"plan": plan(sql(FOREVER))}, "_meta": {"progressToken": 1}}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    source = database(tmp_path / "ops.sqlite", DEPOTS)
    with subprocess.Popen(command("mcp", source), cwd="/", text=True, **pipes) as process:
        for message in (
            {"id": 1, "method": "initialize", "params": hello},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/call", "params": endless},
        ):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)
        said = [process.stdout.readline()]
        while said[-1] and "Running q" not in said[-1]:
            said.append(process.stdout.readline())
        if by_signal:
            process.terminate()
            process.wait(60)
        rest, errors = process.communicate(timeout=60)
    assert {json.loads(line)["jsonrpc"] for line in (*said, *rest.splitlines())} == {"2.0"}
    (store,) = tmp_path.glob("**/groundplan")
    assert errors == f"Runs are kept in {store}. Choose another folder with --home.\n" + "Cancelled.\n" * by_signal
    assert process.returncode == (143 if by_signal else 0)
    with Workspace(home=store) as workspace:
        assert "cancelled" in workspace.get_run(workspace.runs()[0].id).reason
