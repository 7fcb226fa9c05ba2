"""The API on a real server, as the owner and as users."""

import csv
import io
import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import psutil
import pytest
import yaml
from serving import events, served, until
from support import DEPOTS, FOREVER, database, plan, sql, write

from groundplan import Workspace
from groundplan.core.server import ServerSettings
from groundplan.interfaces.http.site import Site

COUNT = plan(sql("SELECT COUNT(*) AS depots FROM depots"))
ENDLESS = {"plan": plan(sql(FOREVER)), "stream": True}
PLAYBOOK = {"name": "count", "asks": ["Count the depots"], **COUNT}


def configuration(folder, **fields):
    database(folder / "ops.sqlite", DEPOTS)
    pay = {"name": "pay", "asks": ["Total the payroll"], **plan(sql("SELECT SUM(salary) FROM payroll"))}
    settings = {
        **dict.fromkeys(["embedder", "reranker", "reader"]),
        "playbooks": "playbooks",
        "sources": {"ops": "ops.sqlite", "docs": "docs"},
        **fields,
    }
    files = {"playbooks/count.json": json.dumps(PLAYBOOK), "playbooks/pay.json": json.dumps(pay)}
    write(
        folder,
        {**files, "docs/rules.md": "Depots are inspected every nine months.", "groundplan.yaml": yaml.dump(settings)},
    )
    return folder / "groundplan.yaml"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with served(configuration(tmp_path_factory.mktemp("api"))) as client:
        yield client


def ok(response):
    assert response.status_code == 200, response.text
    return response.json()


def refused(response):
    return response.status_code, response.json()["error"]["code"]


def is_a_worker_busy():
    """Throughout a moment, which one that only starts or answers a probe seldom is."""
    busy = set(psutil.Process().children())
    for _ in range(6):
        time.sleep(0.05)
        for each in busy.copy():
            with suppress(psutil.Error):
                if each.status() == psutil.STATUS_RUNNING:
                    continue
            busy.remove(each)
    return bool(busy)


def test_a_run_is_the_same_object_as_in_python_whatever_its_status(client):
    run = ok(client.post("/v1/ask", json={"question": "How many shipments are there?"}))
    assert (run["status"], run["answer"]["rows"]) == ("answered", [[5]])
    stored = client.site.workspace.get_run(run["id"]).model_dump(mode="json")
    assert run == stored == ok(client.get(f"/v1/runs/{run['id']}"))
    for query, status in (("DELETE FROM depots", "denied"), ("SELECT nothing FROM depots", "failed")):
        assert ok(client.post("/v1/run", json={"plan": plan(sql(query))}))["status"] == status


def test_events_come_in_order_and_end_with_the_stored_run(client):
    with client.stream("POST", "/v1/run", json={"plan": yaml.dump(COUNT), "stream": True}) as response:
        assert response.headers["content-type"].startswith("text/event-stream")
        heard = [each for each in events(response) if each["event"] != "progress"]
    assert [each["event"] for each in heard] == [
        "started",
        "planned",
        "step_started",
        "step_ended",
        "checked",
        "finished",
    ]
    assert heard[-1]["run"] == ok(client.get(f"/v1/runs/{heard[0]['id']}"))


def test_a_bad_plan_is_explained_and_text_is_never_a_path(client, tmp_path):
    path = write(tmp_path, {"plan.json": json.dumps(COUNT)}) / "plan.json"
    for given, cause in (
        (str(path), "not a mapping"),
        ("steps: [", "line 1: not valid YAML"),
        (plan(sql("SELECT 1", qeury="")), "Did you mean query?"),
        (7, "not a mapping"),
        (json.dumps({**COUNT, "question": "\ud83d"}), "half of a character"),
    ):
        response = client.post("/v1/run", json={"plan": given})
        assert refused(response) == (400, "invalid_plan")
        assert cause in response.json()["error"]["message"]
        with client.stream("POST", "/v1/run", json={"plan": given, "stream": True}) as stream:
            assert list(events(stream)) == [{"event": "error", **response.json()}]


def test_a_plan_as_json_text_keeps_its_escaped_characters(client):
    text = json.dumps(plan(sql("SELECT '\U0001f69a é' AS sign")), indent="\t")
    assert ok(client.post("/v1/run", json={"plan": text}))["answer"]["rows"] == [["\U0001f69a é"]]


def test_errors_have_one_shape(client):
    assert refused(client.post("/v1/ask", json={"question": "Why?", "user": "someone"})) == (400, "invalid_request")
    assert refused(client.post("/v1/plan", json={"question": "Zyx the wvu?", "planner": "playbook"})) == (
        422,
        "unanswered",
    )
    assert refused(client.get("/v1/runs/ffffffffffff")) == (404, "not_found")
    assert refused(client.get("/v1/nothing")) == (404, "not_found")
    assert refused(client.get("/v1/ask")) == (405, "wrong_method")


def test_what_can_be_done_with_a_stored_run(client):
    asked = plan(
        sql("SELECT name, '=1+1' AS note FROM depots WHERE depot_id = 1", id="first"),
        sql("SELECT COUNT(*) AS depots FROM depots"),
    )
    at = "/v1/runs/" + ok(client.post("/v1/run", json={"plan": asked}))["id"]
    claims = ok(client.post(f"{at}/verify", json={"text": "There are 4 depots. There are 9 depots."}))
    assert [claim["verified"] for claim in claims] == [True, False]
    assert ok(client.post(f"{at}/replay"))["changed"] is False
    assert ok(client.post(f"{at}/cancel"))["cancelled"] is False
    sheet = client.get(f"{at}/report", params={"format": "csv", "step": "first"})
    assert list(csv.reader(io.StringIO(sheet.content.decode("utf-8-sig"))))[1] == ["Aston", "'=1+1"]
    assert sheet.headers["content-disposition"].endswith('-first.csv"')
    assert "default-src 'none'" in client.get(f"{at}/report").headers["content-security-policy"]


def test_history_is_searched_and_paged(client):
    ids = [ok(client.post("/v1/run", json={"plan": {**COUNT, "question": f"Straße {n} 100%"}}))["id"] for n in range(3)]
    first = ok(client.get("/v1/runs", params={"contains": "100% STRASSE", "limit": 2}))
    rest = ok(client.get("/v1/runs", params={"contains": "100% STRASSE", "before": first[-1]["id"]}))
    assert [[run["id"] for run in page] for page in (first, rest)] == [ids[:0:-1], ids[:1]]


def test_history_has_a_follow_up_as_the_whole_question(client):
    first = ok(client.post("/v1/ask", json={"question": "How many shipments are there?"}))
    second = ok(client.post("/v1/ask", json={"question": "and only the North?", "follows": first["id"]}))
    (listed,) = ok(client.get("/v1/runs", params={"contains": "shipments north"}))
    assert (listed["id"], listed["question"], second["answer"]["rows"]) == (second["id"], second["read_as"], [[3]])


def test_a_playbook_that_is_sent_back_unchanged_is_recorded_as_that_version(client):
    given = ok(client.get("/v1/playbooks/count"))
    runs = (ok(client.post("/v1/run", json={"plan": given | edit})) for edit in ({}, plan(sql("SELECT 1"))))
    same, edited = (run["provenance"]["playbook"] for run in runs)
    assert (given, same["name"], same["version"], edited) == (PLAYBOOK, "count", 1, None)


def test_the_operators_troubles_are_not_the_callers_fault_nor_theirs_to_read(tmp_path):
    policy = {"roles": {"all": {"ops": {"tables": "depots"}}}, "users": {"clerk": {"roles": "all"}}}
    with served(configuration(tmp_path, **policy)) as client:
        client.headers["Authorization"] = f"Bearer {client.site.workspace.create_token('clerk').secret}"
        write(tmp_path, {"playbooks/pay.json": json.dumps({**PLAYBOOK, "name": "pay", "salary": 1})})
        broken = client.post("/v1/ask", json={"question": "Count the depots"})
        database(tmp_path / ".groundplan" / "store.sqlite", "DROP TABLE runs")
        unstored = client.post("/v1/run", json={"plan": COUNT})
    assert (refused(broken), refused(unstored)) == ((424, "misconfigured"), (503, "unavailable"))
    assert not any(word in broken.text + unstored.text for word in (tmp_path.name, "salary"))


def test_search_sources_playbooks_and_uploads(client):
    assert "nine months" in ok(client.post("/v1/search", json={"query": "inspected"}))[0]["text"]
    assert ok(client.post("/v1/run", json={"plan": ok(client.get("/v1/playbooks/count"))}))["answer"]["rows"] == [[4]]
    assert ok(client.put("/v1/uploads/größe 1.csv", content=b"n\n1\n2\n"))["name"] == "größe 1.csv"
    assert refused(client.put("/v1/uploads/größe 1.csv", content=b"n\n3\n")) == (409, "conflict")
    assert [source["name"] for source in ok(client.get("/v1/sources"))] == ["docs", "ops", "uploads"]
    assert client.delete("/v1/uploads/größe 1.csv").status_code == 204
    assert ok(client.get("/v1/uploads")) == []


@pytest.mark.parametrize("how", ["route", "hanging up", "hanging up with no stream"])
def test_cancelling_stops_the_query_and_keeps_the_run(client, how):
    body = {"plan": {**ENDLESS["plan"], "question": f"Endless, {how}."}, "stream": "no stream" not in how}
    if body["stream"]:
        with client.stream("POST", "/v1/run", json=body) as response:
            run_id = next(heard := events(response))["id"]
            until(is_a_worker_busy)
            if how == "route":
                assert ok(client.post(f"/v1/runs/{run_id}/cancel"))["cancelled"]
                assert list(heard)[-1]["run"]["status"] == "failed"
    else:
        with socket.create_connection((client.base_url.host, client.base_url.port)) as line:
            text, host = json.dumps(body), client.base_url.netloc.decode()
            head = f"Host: {host}\r\nContent-Type: application/json\r\nContent-Length: {len(text)}"
            line.sendall(f"POST /v1/run HTTP/1.1\r\n{head}\r\n\r\n{text}".encode())
            until(is_a_worker_busy)
    (listed,) = until(lambda: ok(client.get("/v1/runs", params={"contains": f"{how}."})))
    assert "cancelled" in ok(client.get(f"/v1/runs/{listed['id']}"))["reason"]
    until(lambda: not is_a_worker_busy(), seconds=10)  # well before the query's own limit


def test_work_waits_its_turn_and_past_the_queue_is_refused(tmp_path):
    site = Site(Workspace.load(configuration(tmp_path)), ServerSettings(running=2, waiting=1))
    with served(site) as client, ThreadPoolExecutor(1) as beside, client.stream("POST", "/v1/run", json=ENDLESS) as one:
        next(first := events(one))
        assert ok(client.post("/v1/run", json={"plan": COUNT}))["status"] == "answered"  # beside the endless one
        with client.stream("POST", "/v1/run", json=ENDLESS) as two:
            next(second := events(two))
            waiting = beside.submit(client.post, "/v1/run", json={"plan": COUNT})
            until(lambda: site.work.waiting)
            assert refused(turned_away := client.post("/v1/run", json={"plan": COUNT})) == (429, "busy")
            assert turned_away.headers["retry-after"]
            assert ok(client.get("/v1/runs"))  # reading needs no place
            second.close()
        assert ok(waiting.result())["status"] == "answered"
        first.close()


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    """A client, and the headers of each user."""
    depots = {"tables": ["depots"], "rows": {"depots": "region = $user.region"}}
    roles = {"clerk": {"ops": depots}, "head": {"ops": {"tables": ["depots"]}, "may_review": True}}
    users = {region.lower(): {"roles": "clerk", "attributes": {"region": region}} for region in ("North", "South")}
    fields = {"users": {**users, "head": {"roles": "head"}}, "review": {"user": "north"}, "server": {"per_user": 1}}
    with served(configuration(tmp_path_factory.mktemp("team"), roles=roles, **fields)) as client:
        tokens = {user: client.site.workspace.create_token(user).secret for user in fields["users"]}
        yield client, {user: {"Authorization": f"Bearer {token}"} for user, token in tokens.items()}


def test_a_held_run_is_reviewed_by_another_and_is_nothing_to_a_third(team):
    client, by = team
    run = ok(client.post("/v1/ask", json={"question": "Count the depots"}, headers=by["north"]))
    assert (run["user"], run["answer"]["rows"], run["review"]) == ("north", [[2]], "pending")
    at, verdict = f"/v1/runs/{run['id']}", {"outcome": "approved", "comment": "Sound."}
    for path, body in {
        "/verify": {"text": "2."},
        "/replay": None,
        "/cancel": None,
        "/feedback": {"rating": "bad"},
    }.items():
        assert refused(client.post(at + path, json=body, headers=by["south"])) == (404, "not_found")
    for path in (at, f"{at}/report", f"{at}/feedback", f"/v1/runs?before={run['id']}"):
        assert refused(client.get(path, headers=by["south"])) == (404, "not_found")
    following = {"question": "And now?", "follows": run["id"]}
    assert refused(client.post("/v1/ask", json=following, headers=by["south"])) == (404, "not_found")
    assert refused(client.post(f"{at}/review", json=verdict, headers=by["north"])) == (403, "denied")
    assert [each["id"] for each in ok(client.get("/v1/reviews", headers=by["head"]))] == [run["id"]]
    assert ok(client.post(f"{at}/review", json=verdict, headers=by["head"]))["verdict"]["by"] == "head"
    ok(client.post(f"{at}/feedback", json={"rating": "good", "comment": "Clear."}, headers=by["north"]))
    assert [(each["by"], each["comment"]) for each in ok(client.get(f"{at}/feedback", headers=by["head"]))] == [
        ("north", "Clear.")
    ]


def test_a_user_gets_only_what_is_granted_and_nothing_of_the_owners(team):
    client, by = team
    get = partial(client.get, headers=by["south"])
    assert ok(get("/v1/me")) == {"user": "south", "tenant": None, "owner": False, "may_review": False}
    assert [each["name"] for each in ok(get("/v1/playbooks"))] == ["count"]
    assert get("/v1/playbooks/pay").text == get("/v1/playbooks/zzz").text.replace("zzz", "pay")
    assert [table["name"] for source in ok(get("/v1/sources")) for table in source["tables"]] == ["depots"]
    paths = ok(get("/openapi.json"))["paths"].items()
    owners = [
        (verb, path) for path, each in paths for verb in each if "For the owner" in each[verb].get("description", "")
    ]
    assert len(owners) == 7
    for verb, path in owners:
        response = client.request(verb, path.format(name="count", run_id="a"), json={}, headers=by["south"])
        assert refused(response) == (403, "denied")


def test_one_user_can_neither_take_all_places_nor_cancel_another(team):
    client, by = team
    with client.stream("POST", "/v1/run", json=ENDLESS, headers=by["south"]) as response:
        at = f"/v1/runs/{next(heard := events(response))['id']}/cancel"
        assert refused(client.post("/v1/run", json={"plan": COUNT}, headers=by["south"])) == (429, "busy")
        assert ok(client.post("/v1/run", json={"plan": COUNT}, headers=by["head"]))["answer"]["rows"] == [[4]]
        assert refused(client.post(at, headers=by["head"])) == (404, "not_found")
        assert ok(client.post(at, headers=by["south"]))["cancelled"]
        assert list(heard)[-1]["run"]["status"] == "failed"
    assert ok(client.post("/v1/run", json={"plan": COUNT}, headers=by["south"]))["answer"]["rows"] == [[2]]


def test_a_page_cannot_act_for_whoever_has_signed_in_since(team):
    client, by = team
    page = {"Groundplan-Page-User": json.dumps([None, "north"])}
    assert refused(client.post("/v1/run", json={"plan": COUNT}, headers=by["head"] | page)) == (409, "stale_page")
    assert ok(client.post("/v1/run", json={"plan": COUNT}, headers=by["north"] | page))["user"] == "north"
