"""The commands `serve` and `token`."""

import json
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import httpx2
import pytest
from offices import bearer, configure, me
from serving import events, until
from support import FOREVER, command, plan, sql
from typer.testing import CliRunner

from groundplan import GroundplanError, Workspace
from groundplan.interfaces.cli import app
from groundplan.interfaces.http.serving import serve
from groundplan.interfaces.http.site import Site


@contextmanager
def started(folder):
    with subprocess.Popen(command("serve", "--port", 0), cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        try:
            url, mode = process.stderr.readline().split()[-1], process.stderr.readline()
            with httpx2.Client(base_url=url, timeout=60, trust_env=False) as client:
                yield process, client, mode
        finally:
            process.kill()


def groundplan(*arguments):
    return CliRunner().invoke(app, list(arguments), catch_exceptions=False)


def test_sigterm_cancels_and_stores_the_runs_under_way(tmp_path):
    with Workspace.load(configure(tmp_path)) as workspace:
        owner, endless = bearer(workspace.create_token(None)), {"plan": plan(sql(FOREVER))}
        with started(tmp_path) as (process, client, mode), ThreadPoolExecutor() as threads:
            assert mode.startswith("Authentication is on")
            whole = threads.submit(client.post, "/v1/run", json=endless, headers=owner)
            with client.stream("POST", "/v1/run", json=endless | {"stream": True}, headers=owner) as response:
                until(lambda: 'state="running"} 2.0' in client.get("/metrics", headers=owner).text)
                process.send_signal(signal.SIGTERM)
                assert "cancelled" in list(events(response))[-1]["run"]["reason"]
            assert "cancelled" in whole.result().json()["reason"]
            assert (process.wait(60), process.stderr.read()) == (0, "Stopped.\n")
        assert [run.status for run in workspace.runs()] == ["failed", "failed"]


def test_it_starts_with_no_sources_and_stops_on_ctrl_c(tmp_path):
    with started(tmp_path) as (process, client, mode):
        assert (mode.startswith("There is no authentication"), me(client)) == (True, None)
        assert client.get("/v1/sources").json() == []
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (0, "Stopped.\n")


def test_it_refuses_to_start_open_to_others_or_on_a_port_in_use(tmp_path):
    with closing(Site(Workspace(home=tmp_path))) as site, socket.create_server(("127.0.0.1", 0)) as taken:
        for host in ("0.0.0.0", "::", "", "plans.example"):
            with pytest.raises(GroundplanError, match="With no authentication"):
                serve(site, host, 0, pytest.fail)
        with pytest.raises(GroundplanError, match=r"already in use\. Try --port"):
            serve(site, "127.0.0.1", taken.getsockname()[1], pytest.fail)


def test_tokens_are_made_listed_and_revoked(tmp_path, monkeypatch):
    monkeypatch.chdir(configure(tmp_path).parent)
    assert groundplan("token", "list").stdout.startswith("No tokens.")
    made = groundplan("token", "create", "north", "--label", "laptop", "--days", "30")
    assert (made.stdout[:3], len(made.stdout), "asks everyone" in made.stderr) == ("gp_", 68, True)
    owner = json.loads(groundplan("token", "create", "--owner", "--json").stdout)
    for arguments, message in {(): "either", ("north", "--owner"): "either", ("nort",): "Did you mean north"}.items():
        with pytest.raises(GroundplanError, match=message):
            groundplan("token", "create", *arguments)
    (tmp_path / "groundplan.yaml").write_text("users: [")
    assert groundplan("token", "revoke", owner["id"]).stdout == f"The token {owner['id']} is revoked.\n"
    with pytest.raises(GroundplanError, match="no such token"):
        groundplan("token", "revoke", "0")
    listed = groundplan("token", "list").stdout
    assert [line.split()[1:3] for line in listed.splitlines()[-2:]] == [["north", "active"], ["(owner)", "revoked"]]
    assert "laptop" in listed and "gp_" not in listed + groundplan("token", "list", "--json").stdout


def test_in_an_empty_folder_a_run_can_be_saved_as_a_playbook(tmp_path):
    asked = plan({"id": "a", "kind": "compute", "query": "SELECT 6 * 7 AS answer"}, question="What is the answer?")
    with started(tmp_path) as (_, client, _):
        run = client.post("/v1/run", json={"plan": asked}).json()
        assert client.post(f"/v1/runs/{run['id']}/playbook", json={"name": "answer"}).status_code == 200
        assert [each["name"] for each in client.get("/v1/playbooks").json()] == ["answer"]
