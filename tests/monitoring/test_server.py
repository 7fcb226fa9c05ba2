"""Metrics, health, readiness and the spans of requests, on a real server."""

import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from marked import BROKEN, LOOKUP, MARK, REFUSED, REPAIRED, SCRIPT, TOTAL
from prometheus_client.parser import text_string_to_metric_families
from providers import Fail, Provider
from serving import served, until
from starlette.testclient import TestClient
from support import database, plan, reply

from groundplan import Workspace
from groundplan.interfaces.http import readiness
from groundplan.interfaces.http.serving import server_for
from groundplan.interfaces.http.site import Site

TRACE, PARENT = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"


@pytest.fixture(scope="module")
def client(configure):
    with served(configure()) as opened:
        yield opened


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    """A slow machine is not a locked store."""
    monkeypatch.setattr(readiness, "PATIENCE_SECONDS", 60)


@pytest.fixture
def fresh(configure, tmp_path):
    """A server with a store and counters of its own."""
    return lambda **fields: served(Workspace.load(configure("fresh", **fields), home=tmp_path / "home"))


def scraped(client):
    """Gives the sum of a metric's series that have these labels."""
    text = client.get("/metrics").raise_for_status().text
    assert MARK not in text.lower()
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    return lambda name, **labels: sum(
        each.value
        for each in samples
        if each.name.removeprefix("groundplan_") == name and labels.items() <= each.labels.items()
    )


def test_metrics_count_what_the_runs_record(fresh, client):
    with fresh() as own:
        runs = [own.post("/v1/run", json={"plan": each}).json() for each in (REPAIRED, BROKEN, REFUSED, LOOKUP)]
        asked = ({"question": "total zqamount", "planner": each} for each in ("rules", "playbook"))
        runs += [own.post("/v1/ask", json=each).json() for each in asked]
        own.post("/v1/search", json={"query": "zqaudit", "depth": "keyword"})
        count = scraped(own)
        own.post("/v1/run", json={"plan": REPAIRED})
        later = scraped(own)
    for status in ("answered", "qualified", "unanswered", "denied", "failed"):
        stored = sum(run["status"] == status for run in runs)
        assert count("runs_total", status=status) == count("run_seconds_count", status=status) == stored
    assert count("run_seconds_sum") >= sum(run["usage"]["seconds"] for run in runs) - 0.01 > 0
    for planner in ("supplied", "rules", None):
        planned = sum(run["planner"] == planner for run in runs)
        assert count("planning_seconds_count", planner=planner or "none") == planned > 0
    assert [count("step_seconds_count", kind="sql", status=status) for status in ("done", "failed")] == [4, 1]
    assert count("step_seconds_count", kind="search") >= count("stage_seconds_count", stage="search") == 1
    assert count("replans_total") == count("replans_total", by="data") == 1
    assert count("findings_total", check="missing_literal", resolved="true") == 1
    claims = [claim for run in runs if run["answer"] for claim in run["answer"]["claims"]]
    assert count("claims_total", verified="true") == len(claims) > 0
    assert [count("cache_lookups_total", cache="step", result=each) for each in ("hit", "miss")] == [1, 1]
    for cache in ("profile", "probe"):
        misses, hits = (
            [at("cache_lookups_total", cache=cache, result=r) for at in (count, later)] for r in ("miss", "hit")
        )
        assert (misses[1] == misses[0] > 0, hits[1] > hits[0]) == (True, True)
    assert count("process_resident_memory_bytes") > 10_000_000
    assert scraped(client)("replans_total") == 0


def test_model_calls_tokens_and_unverified_claims(fresh):
    said = "The zqtotal is {{zqstep.0.zqtotal}}. It rose because of the Zqfestival in Zqburg."
    with (
        Provider("openai", Fail("rate_limit", 0.01), reply(TOTAL), said) as provider,
        fresh(model={"name": "any", "base_url": provider.url}) as own,
    ):
        run = own.post("/v1/ask", json={"question": "Zqquestion?", "planner": "model"}).json()
        count = scraped(own)
    assert count("model_calls_total", model="any", purpose="plan", outcome="failed") == 1
    assert count("model_calls_total", outcome="replied") == run["usage"]["model_calls"]
    for direction in ("input", "output"):
        assert count("model_tokens_total", model="any", direction=direction) == run["usage"][f"{direction}_tokens"]
    assert [count("claims_total", writer="model", verified=each) for each in ("true", "false")] == [1, 1]


def test_requests_are_known_by_their_templates_alone(client, spans, monkeypatch):
    monkeypatch.setattr(client.site.workspace, "sources", lambda *_, **__: {}["zqcrash"])
    client.get("/v1/runs/zqrun")
    client.get("/v1/runs", params={"contains": "zqword"}, headers={"User-Agent": "zqagent"})
    client.get("/zqnowhere/zqat/all")
    client.request("ZQVERB", "/v1/runs")
    client.post("/v1/ask", json={"zqfield": "zqvalue"})
    client.get("/v1/sources", headers={"Connection": "close"})
    client.get("/healthz")
    until(lambda: len(spans()) >= 6)
    assert [(span.name, span.attributes["http.response.status_code"], span.status.is_ok) for span in spans()] == [
        ("GET /v1/runs/{run_id}", 404, True),
        ("GET /v1/runs", 200, True),
        ("GET", 404, True),
        ("_OTHER /v1/runs", 405, True),
        ("POST /v1/ask", 400, True),
        ("GET /v1/sources", 500, False),
    ]
    assert not any(span.parent or MARK in span.to_json().lower() for span in spans())
    count = scraped(client)
    assert count("http_requests_total", method="GET", route="/v1/runs/{run_id}", status="404") == 1
    assert count("http_requests_total", route="unmatched") == count("http_requests_total", status="500") == 1


@pytest.mark.parametrize("stream", [False, True])
def test_a_run_joins_the_callers_trace(client, spans, stream):
    headers = {"traceparent": f"00-{TRACE}-{PARENT}-01", "tracestate": "zqvendor=zqstate", "baggage": "zq=zq"}
    client.post("/v1/run", json={"plan": plan(TOTAL), "stream": stream}, headers=headers)
    request, run, *_ = until(lambda: spans()[0].name == "POST /v1/run" and spans())
    assert (f"{request.parent.span_id:016x}", run.parent.span_id) == (PARENT, request.context.span_id)
    assert {f"{span.context.trace_id:032x}" for span in spans()} == {TRACE}
    assert not any(MARK in span.to_json().lower() for span in spans())


def test_an_agents_call_is_known_by_its_tool_alone(client, spans):
    headers = {"traceparent": f"00-{TRACE}-{PARENT}-01", "Accept": "application/json, text/event-stream"}
    for method, params in (
        ("tools/call", {"name": "run_plan", "arguments": {"plan": BROKEN}}),
        ("tools/call", {"name": "zqtool", "arguments": {}}),
        ("resources/read", {"uri": "file:///zqfile"}),
        ("zqmethod", {}),
    ):
        client.post("/mcp", json={"jsonrpc": "2.0", "id": "zqid", "method": method, "params": params}, headers=headers)
    until(lambda: sum(span.name == "POST /mcp" for span in spans()) == 4)
    request, call, run, *_ = spans()
    assert (call.name, call.parent.span_id) == ("tools/call run_plan", request.context.span_id)
    assert (run.parent.span_id, call.attributes["error.type"]) == (call.context.span_id, "tool_error")
    assert not any(MARK in span.to_json().lower() for span in spans())
    assert scraped(client)("runs_total", status="failed") == 1


def test_a_malformed_traceparent_begins_a_new_trace(client, spans):
    assert client.get("/v1/runs", headers={"traceparent": "00-zq-zq-01"}).status_code == 200
    assert until(spans)[0].parent is None


def test_the_probes_answer_while_every_thread_is_busy(fresh, monkeypatch):
    release, entered = threading.Event(), []
    most = 40  # Starlette's threads for plain routes

    def stuck(*_, **__):
        entered.append(None)
        release.wait()
        return []

    with fresh(server={"running": 1}) as own, ThreadPoolExecutor(most + 2) as callers:
        for call in ("search", "runs"):
            monkeypatch.setattr(own.site.workspace, call, stuck)
        try:
            for _ in range(2):
                callers.submit(own.post, "/v1/search", json={"query": "any"})
            until(lambda: entered and own.site.work.waiting)
            for _ in range(most):
                callers.submit(own.get, "/v1/runs")
            until(lambda: len(entered) > most)
            assert [own.get(path).json()["status"] for path in ("/healthz", "/readyz")] == ["alive", "ready"]
            count = scraped(own)
            assert (count("work", state="running"), count("work", state="waiting")) == (1, 1)
        finally:
            release.set()


def test_readiness_follows_the_store_and_no_source(fresh, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(readiness, "FRESH_SECONDS", 0)
    store, source = tmp_path / "home" / "store.sqlite", database(tmp_path / "gone.sqlite", SCRIPT)
    with fresh(sources={"zqsource": str(source)}) as own:
        source.unlink()
        assert own.post("/v1/run", json={"plan": plan(TOTAL)}).json()["status"] == "failed"
        assert own.get("/readyz").status_code == 200

        with closing(sqlite3.connect(store, isolation_level=None)) as other, monkeypatch.context() as patch:
            patch.setattr(readiness, "PATIENCE_SECONDS", 0.05)
            other.execute("BEGIN IMMEDIATE")
            assert [own.get("/readyz").json()["error"]["code"] for _ in range(2)] == ["store_busy"] * 2
        assert own.get("/readyz").status_code == 200

        store.unlink()
        own.get("/readyz")
        refused = own.get("/readyz")
        assert (refused.status_code, refused.json()["error"]["code"]) == (503, "store_unusable")
        assert (str(tmp_path) in refused.text, caplog.text.count(f"{store} has been moved")) == (False, 1)
        assert own.get("/healthz").status_code == 200


def test_a_server_that_is_shutting_down_is_not_ready(configure):
    with closing(Site(Workspace.load(configure()))) as site:
        server = server_for(site)
        client = TestClient(server.config.app, base_url="http://127.0.0.1", client=("127.0.0.1", 1))
        assert client.get("/readyz").status_code == 200
        server.should_exit = True
        assert client.get("/readyz").json()["error"]["code"] == "stopping"
