"""Several users' agents on one real server."""

from contextlib import ExitStack

import pytest
from agents import configure, documented, over_http, rows_of
from serving import served, until
from support import DEPOTS, FOREVER, database, plan, reply, search, sql, write

from groundplan import Workspace

NAMES = plan(sql("SELECT name FROM depots ORDER BY 1"))
ROLE = {
    "ops": {"tables": ["depots", "shipments"], "rows": {"depots": "region = $user.region"}},
    "docs": {"documents": ["public/**"]},
}
FILES = {
    "docs/public/visits.md": "# Visits\n\nDepots are inspected every six months.",
    "docs/board/pay.md": "# SECRET pay\n\nInspected depots get a SECRET bonus.",
    "playbooks/pay.json": reply(sql("SELECT salary FROM payroll"), name="pay", asks=["What is the pay bill?"]),
    "playbooks/kg.json": reply(sql("SELECT kg FROM shipments"), name="kg", asks=["What was shipped?"]),
}


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    database((folder := write(tmp_path_factory.mktemp("http"), FILES)) / "ops.sqlite", DEPOTS)
    return configure(
        folder,
        sources={
            "ops": {"url": "ops.sqlite", "business_rules": ["Weigh in kg.", "payroll is monthly."]},
            "docs": "docs",
        },
        playbooks="playbooks",
        roles={"regional": ROLE},
        users={name.lower(): {"roles": ["regional"], "attributes": {"region": name}} for name in ("North", "South")},
        server={"hosts": ["plans.example.com"]},
    )


@pytest.fixture(scope="module")
def owner(config):
    with Workspace.load(config) as workspace:
        yield workspace


@pytest.fixture(scope="module")
def tokens(owner):
    return {user: owner.create_token(user).secret for user in ("north", "south")}


@pytest.fixture(scope="module")
def server(config, tokens):
    with served(config) as client:
        yield client


@pytest.fixture(scope="module")
def connect(server, tokens):
    with ExitStack() as stack:

        def connect(user, mode="auto"):
            entry = documented(1, {"http://127.0.0.1:8765": server.url, "TOKEN": tokens[user]})
            return stack.enter_context(over_http(entry["url"], entry["headers"], mode))

        yield connect


@pytest.fixture(scope="module")
def north(connect):
    return connect("north")


@pytest.fixture(scope="module")
def south(connect):
    return connect("south", "legacy")


def test_two_users_at_once_get_their_own_rows_and_runs(north, south, owner):
    calls = [agent.start("run_plan", plan=NAMES) for agent in (north, south) * 3]
    runs = [call.result(60).structured_content for call in calls]
    assert list(map(rows_of, runs)) == [[["Aston"], ["Brigg"]], [["Corby"], ["Deal"]]] * 3
    assert [owner.get_run(run["run_id"]).user for run in runs] == ["north", "south"] * 3
    theirs = runs[1]["run_id"]
    assert rows_of(south("read_run", run_id=theirs)) == rows_of(runs[1])
    for tool, arguments in {
        "read_run": {"run_id": theirs},
        "verify_draft": {"run_id": theirs, "text": "Corby is a depot."},
        "ask": {"follows": theirs, "question": "and in 2024?"},
    }.items():
        assert north.refused(tool, **arguments) == f"There is no run {theirs} that north may read."


def test_what_is_forbidden_looks_like_what_is_missing(north):
    def told(name):
        run = north.call("run_plan", plan=plan(sql(f"SELECT * FROM {name}"))).structured_content
        said = [run["status"], run["reason"], north.refused("describe_tables", tables=[name])]
        return [text.replace(name, "it") for text in said]

    assert told("payroll") == told("payrise")
    assert north.refused("run_plan", playbook="pay") == north.refused("run_plan", playbook="pax").replace("pax", "pay")


def test_no_tool_shows_what_is_withheld(north):
    north.heard.clear()
    ops, docs = sorted(north("describe_catalog")["sources"], key=lambda each: each["source"], reverse=True)
    assert (len(ops["tables"]), ops["business_rules"], docs["titles"]) == (2, ["Weigh in kg."], ["Visits"])
    assert "'Aston', 'Brigg'" in north("describe_tables", tables=["depots"])["tables"][0]["definition"]
    assert [each["spellings"] for each in north("search_catalog", query="Aston Corby secret")["values"]] == [["Aston"]]
    assert [each["name"] for each in north("list_playbooks")["playbooks"]] == ["kg"]
    assert len(north("search_documents", query="inspected depots")["passages"]) == 1
    assert len(north("run_plan", plan=plan(search("inspected depots")))["evidence"][0]["passages"]) == 1
    assert [word for word in ("SECRET", "payroll", "Corby", "South") if word in str(north.heard)] == []


def test_part_of_a_value_finds_its_spelling_and_a_playbook_can_be_read(north):
    assert north("search_catalog", query="rigg")["values"][0]["spellings"] == ["Brigg"]
    (playbook,) = north("list_playbooks", name="kg")["playbooks"]
    assert len(rows_of(north("run_plan", plan=playbook["plan"]))) == 5


def test_a_write_is_refused_and_recorded(north, owner):
    result = north.call("run_plan", plan=plan(sql("DELETE FROM shipments")))
    assert result.is_error and "DELETE is refused" in result.structured_content["reason"]
    assert owner.get_run(result.structured_content["run_id"]).status == "denied"
    assert owner.run(plan(sql("SELECT COUNT(*) FROM shipments"))).answer.rows == [[5]]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_cancelling_stops_that_clients_query_alone(connect, server, owner, mode):
    agents = {f"{mode} {number}": connect("north", mode) for number in (1, 2)}  # whose calls have equal numbers
    calls = {name: agent.start("run_plan", plan=plan(sql(FOREVER), question=name)) for name, agent in agents.items()}
    until(lambda: all("Running q" in agent.heard for agent in agents.values()))
    for left, (name, call) in zip((1, 0), calls.items(), strict=True):
        call.cancel()
        until(lambda left=left: server.site.work.running == left)
        latest = owner.get_run(owner.runs()[0].id)
        assert latest.question == name and "cancelled" in latest.reason


def test_each_request_needs_a_token_that_still_holds(server, owner):
    listing, accept = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}, "application/json, text/event-stream"
    token = owner.create_token("north").secret

    def post(**headers):
        return server.post("/mcp", json=listing, headers={"Accept": accept, **headers})

    assert (post().status_code, post().headers["WWW-Authenticate"][:6]) == (401, "Bearer")
    assert post(Authorization=f"Bearer {token}").status_code == 200
    assert post(Authorization=f"Bearer {token}", Host="plans.example.com").status_code == 200
    assert post(Authorization=f"Bearer {token}", Host="other.example.com").is_client_error
    owner.revoke_token(token)
    assert post(Authorization=f"Bearer {token}").status_code == 401
