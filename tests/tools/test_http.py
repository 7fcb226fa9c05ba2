"""HTTP endpoints as tools, against a real server."""

import gzip
import json
import logging
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support import compute, plan, rows, sql
from toolkit import opened, tool, tools_of

from groundplan.core.errors import QueryError, RunError
from groundplan.core.tools import MaybeMade

TOKEN, KEY, HOOK = "tok/en-8f2a61c0", "k3y+77aa01", "hook-51d0e9b2"


class Service:
    """Answers with each of `replies` in turn, and then with the last again."""

    def __init__(self):
        self.requests, self.replies, self.port, self.ended = [], [], 0, threading.Event()
        self.start()

    def start(self):
        service = self

        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
                service.requests.append(self)
                with suppress(OSError):
                    (service.replies.pop(0) if len(service.replies) > 1 else service.replies[0])(self)

            do_GET = do_POST = answer

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    def will(self, *replies):
        self.requests, self.replies = [], list(replies)


def says(body, status=200, **headers):
    def reply(request):
        data = body(request) if callable(body) else body
        data = data if isinstance(data, bytes) else json.dumps(data).encode()
        request.send_response(status)
        for name, value in ({"content_length": len(data)} | headers).items():
            request.send_header(name.replace("_", "-"), str(value))
        request.end_headers()
        request.wfile.write(data)

    return reply


def dies(request):
    request.close_connection = True


@pytest.fixture(scope="module")
def service():
    yield (service := Service())
    service.ended.set()
    service.stop()


@pytest.fixture(scope="module")
def workspace(service, tmp_path_factory):
    base, retry = f"http://127.0.0.1:{service.port}", {"wait_seconds": 0, "pause_after": 100}
    headers = {"Authorization": "Bearer ${RATES_TOKEN}", "X-Plain": "ordinary"}
    parameters = {
        "currency": "string",
        "day": {"type": "date", "required": False},
        "ids": {"type": "list", "required": False},
        "note": {"required": False},
        "exact": {"type": "boolean", "default": True},
    }
    rates = {"url": base + "/v1/{currency}/rate?k=${RATES_KEY}", "headers": headers, "parameters": parameters}
    notes = {"url": base + "/${HOOK}", "method": "post", "parameters": {"text": "string", "n": {"type": "integer"}}}
    tools = {
        "rates": {"http": rates | {"rows": "data.items"}, "retry": retry},
        "plain": {"http": {"url": base}, "retry": retry},
        "narrow": {"http": {"url": base}, "columns": ["b", "a"]},
        "hasty": {"http": {"url": base}, "seconds": 0.3, "retry": retry},
        "frail": {"http": {"url": base}, "retry": {"times": 0, "pause_after": 1, "pause_seconds": 600}},
        "served": {"mcp": {"url": base, "headers": headers}, "retry": retry},
        "notify": {"http": notes, "retry": retry},
        "lookup": {"http": notes, "side_effects": False},
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {"RATES_TOKEN": TOKEN, "RATES_KEY": KEY, "HOOK": HOOK}.items():
            patch.setenv(name, value)
        with opened(tmp_path_factory.mktemp("http"), tools) as workspace:
            yield workspace


def test_a_request_is_built_from_the_plan_and_its_reply_is_rows(service, workspace):
    service.will(says({"data": {"items": [{"day": "2024-05-01", "rate": 1.25}]}, "next": None}))
    ids = sql("SELECT depot_id FROM depots WHERE region = 'North'")
    step = tool("rates", currency="£ é", day="$as_of", ids="$q.depot_id")
    run = workspace.run(plan(ids, step, compute("SELECT day + 1 AS day, rate FROM t")), as_of="2024-05-01")
    assert (run.status, rows(run)) == ("answered", [["2024-05-02", 1.25]])
    (request,) = service.requests
    assert request.path == "/v1/%C2%A3%20%C3%A9/rate?k=k3y%2B77aa01&exact=true&day=2024-05-01&ids=1&ids=2"
    assert request.headers["authorization"] == f"Bearer {TOKEN}"
    call = run.evidence[1].call
    assert (call.target, call.arguments["exact"]) == (f"GET http://127.0.0.1:{service.port}", True)


PIECES = st.lists(st.sampled_from([*"./\\?#&=%@: \r\n;aé{}", "%2e", "%2F", "%252f", "{note}"]), max_size=5).map("".join)


@given(PIECES, PIECES)
@example("..", "")
@example(".", "")
@example("a.b", "&k=other#")
def test_no_value_leaves_its_place(service, workspace, currency, note):
    service.will(says({"data": {"items": []}}))
    tools = tools_of(workspace)
    try:
        tools.call(tools.proposed("rates", {"currency": currency, "note": note}))
    except QueryError as refused:
        assert "is a part of a path" in str(refused) and not service.requests and currency != "a.b"
        return
    sent = urlsplit(service.requests[0].path)
    assert [unquote(part) for part in sent.path.split("/")] == ["", "v1", currency, "rate"]
    assert unquote(unquote(unquote(sent.path))).count("/") == 3 and unquote(currency) not in (".", "..")
    assert parse_qs(sent.query, keep_blank_values=True) == {"k": [KEY], "exact": ["true"], "note": [note]}


def test_an_empty_list_does_not_pass_for_no_filter(service, workspace):
    steps = sql("SELECT depot_id FROM depots WHERE depot_id > 9"), tool("rates", currency="a", ids="$q.depot_id")
    assert "must list at least one value" in workspace.run(plan(*steps)).reason


@pytest.mark.parametrize("status", [200, 401, 500, 503])
def test_a_service_that_quotes_the_request_gives_away_no_secret(service, workspace, caplog, status):
    caplog.set_level(logging.INFO)
    service.will(says(lambda seen: {"data": {"items": [{"url": seen.path, **seen.headers}]}}, status))
    run = workspace.run(plan(tool("rates", currency="a")))
    told = run.model_dump_json() + caplog.text
    assert "Bearer ***" in told and "ordinary" in told
    assert "8f2a61c0" not in told and "77aa01" not in told
    assert status != 200 or "quotes one of its secrets" in run.notices[0]


@pytest.mark.parametrize("status", [200, 404])
def test_nor_one_in_its_path(service, workspace, status):
    service.will(says(lambda seen: f"asked for {seen.path}", status))
    told = workspace.run(plan(tool("lookup", text="a", n=1))).model_dump_json()
    assert "asked for" in told and HOOK not in told


@pytest.mark.parametrize(
    ("reply", "reason", "tries"),
    [
        (says("", 401), "Check its `headers`", 1),
        (says("", 503), "503", 3),
        (says("", 307, location="/b"), "redirect", 1),
    ],
)
def test_an_mcp_server_is_refused_as_an_endpoint_is(service, workspace, reply, reason, tries):
    service.will(reply)
    assert reason in workspace.run(plan(tool("served"))).reason
    assert [each.headers["authorization"] for each in service.requests] == [f"Bearer {TOKEN}"] * tries


@pytest.mark.parametrize(
    ("reply", "is_whole"),
    [
        (says({"data": {"items": [1]}}, link='<http://127.0.0.1/2>; rel="next"'), False),
        (says({"data": {"items": [1]}}, link='<http://127.0.0.1/1>; rel="prev"'), True),
        (says({"data": {"items": [1]}}, 206), False),
        (says({"data": {"items": [1]}, "has_more": True}), False),
        (says({"data": {"items": [1], "nextPageToken": "b"}}), False),
        (says({"data": {"items": [1]}, "@odata.nextLink": "b"}), False),
        (says({"data": {"items": [1]}, "meta": {"pagination": {"total_count": 2}}}), False),
        (says({"data": {"items": [1]}, "has_more": False, "links": {"next": None}, "totalCount": 1}), True),
        (says({"data": {"items": [{"next": "Tuesday"}]}}), True),
    ],
)
def test_a_first_page_does_not_pass_for_all(service, workspace, reply, is_whole):
    service.will(reply)
    run = workspace.run(plan(tool("rates", currency="a")))
    assert (run.status, run.evidence[0].truncated) == (("answered", False) if is_whole else ("qualified", True))
    assert is_whole or "more pages" in run.notices[0]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (says(b"", 302, location="/elsewhere"), "No redirect is followed"),
        (says(b"<html>Sign in</html>", content_type="text/html"), "(text/html) is not JSON"),
        (says(b""), "is not JSON"),
        (says(b'{"data": 1, "data": 2}'), "data is given twice"),
        (says(b"[" * 100_000), "nested too deeply"),
        (says({"data": {"item": []}}), "has no data.items, where its `rows` should be. Did you mean item?"),
        (says({"error": "bad"}, 403), "403 Forbidden. Check its `headers`."),
        (says(lambda _: b" " * (65 << 20)), "larger than 64 MB"),
        (says(lambda _: gzip.compress(b" " * (65 << 20), 1), content_encoding="gzip"), "larger than 64 MB"),
    ],
)
def test_a_reply_that_is_not_an_answer_fails_at_once(service, workspace, reply, reason):
    service.will(reply)
    run = workspace.run(plan(tool("rates", currency="a")))
    assert (run.status, len(service.requests)) == ("failed", 1) and reason in run.reason


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_any_encoding_reads_the_same(service, workspace, encoding):
    service.will(says('[{"name": "Café crème"}]'.encode(encoding)))
    assert rows(workspace.run(plan(tool("plain")))) == [["Café crème"]]


def test_stated_columns_narrow_a_reply_and_name_an_empty_one(service, workspace):
    service.will(says([{"a": 1, "b": 2, "c": 3}]), says([]), says([{"a": 1}]))
    assert rows(workspace.run(plan(tool("narrow")))) == [[2, 1]]
    assert rows(workspace.run(plan(tool("narrow"), compute("SELECT COUNT(b) AS n FROM t")))) == [[0]]
    assert "No row from the tool narrow has b" in workspace.run(plan(tool("narrow"))).reason


def test_a_passing_failure_is_tried_again(service, workspace):
    service.will(says("busy", 503), says(b"[1", content_length=9), says([1]))
    assert (rows(workspace.run(plan(tool("plain")))), len(service.requests)) == ([[1]], 3)


def test_a_service_that_keeps_failing_is_left_alone(service, workspace):
    service.will(dies)
    first, second = (workspace.run(plan(tool("frail"))).reason for _ in range(2))
    assert "was lost" in first and "keeps failing" in second and len(service.requests) == 1


def test_a_hang_and_a_slow_drip_time_out(service, workspace):
    def drips(request):
        says(b"[", content_length=10**6)(request)
        while not service.ended.wait(0.02):
            request.wfile.write(b" ")

    for reply in (lambda _: service.ended.wait(), drips):
        service.will(reply)
        assert "timed out after 0.3 seconds" in workspace.run(plan(tool("hasty"))).reason


def test_a_service_that_is_down_was_not_called_and_may_come_back(service, workspace):
    service.will(says([1]))
    tools = tools_of(workspace)
    service.stop()
    try:
        assert "cannot be reached" in workspace.run(plan(tool("plain"))).reason
        with pytest.raises(RunError, match="cannot be reached") as failed:
            tools.call(tools.proposed("notify", {"text": "a", "n": 1}), approved=True)
        assert not isinstance(failed.value, MaybeMade)
    finally:
        service.start()
    assert rows(workspace.run(plan(tool("plain")))) == [[1]]


def test_a_post_waits_for_approval_and_sends_what_was_proposed(service, workspace):
    service.will(says(b"ok"))
    run = workspace.run(plan(sql("SELECT 'Aston' AS name, 2.0 AS n"), tool("notify", text="Visit $q.name", n="$q.n")))
    assert (run.evidence[-1].rows, service.requests) == ([["notify", "Visit Aston", 2]], [])
    result, _ = tools_of(workspace).call(workspace.get_run(run.id).evidence[-1].call, approved=True)
    assert result.rows == [(200, "ok")]
    assert [each.body for each in service.requests] == [b'{"text":"Visit Aston","n":2}']


@pytest.mark.parametrize("reply", [dies, says("busy", 503), says("", 307, location="/again")])
def test_a_post_that_fails_is_never_sent_again(service, workspace, reply):
    service.will(reply)
    tools = tools_of(workspace)
    with pytest.raises(MaybeMade):
        tools.call(tools.proposed("notify", {"text": "a", "n": 1}), approved=True)
    assert len(service.requests) == 1


@pytest.mark.parametrize(
    ("name", "reply"),
    [
        ("rates", {"data": {"items": None}, "errors": [{"message": "quota exceeded"}]}),
        ("rates", {"data": {"items": [{"a": 1}], "error": "quota exceeded"}}),
        ("rates", {"ok": False, "message": "quota exceeded"}),
        ("plain", {"status": 429, "error": "quota exceeded"}),
    ],
)
def test_an_error_with_the_status_200_is_no_answer(service, workspace, name, reply):
    service.will(says(reply))
    run = workspace.run(plan(tool(name, **({"currency": "EUR"} if name == "rates" else {}))))
    assert (run.status, "reports an error" in run.reason, "quota exceeded" in run.reason) == ("failed", True, True)


def test_a_column_called_error_is_data(service, workspace):
    service.will(
        says({"job": "nightly", "error": "disk full"}), says({"data": {"items": [{"error": "x"}]}, "errors": []})
    )
    assert rows(workspace.run(plan(tool("plain")))) == [["nightly", "disk full"]]
    assert rows(workspace.run(plan(tool("rates", currency="EUR")))) == [["x"]]


@pytest.mark.parametrize(("page", "truncated"), [(1, True), (5, False)])
def test_a_count_of_pages_says_that_there_are_more(service, workspace, page, truncated):
    service.will(says({"data": {"items": [1]}, "meta": {"page": page, "total_pages": 5}}))
    assert workspace.run(plan(tool("rates", currency="EUR"))).evidence[0].truncated is truncated


def test_times_with_zones_and_long_decimals_keep_their_meaning(service, workspace):
    late, early = b'"2026-01-01T23:00:00-05:00", "sum": 12345678901234567.89', b'"2026-01-02T01:00:00Z", "sum": 0.1'
    service.will(says(b'[{"seen": %s}, {"seen": %s}, {"sum": 1e999}]' % (late, early)))
    run = workspace.run(plan(tool("plain"), compute("SELECT MIN(seen), SUM(sum) FROM t")))
    assert rows(run) == [["2026-01-02T01:00:00+00:00", "12345678901234567.99"]]


def test_a_call_that_the_service_refuses_with_the_status_200_stops_the_rest(service, workspace):
    service.will(says({"ok": False, "error": "insufficient funds"}))
    run = workspace.run(plan(tool("notify", "first", text="a", n=1), tool("notify", "second", text="b", n=2)))
    first, second = workspace.approve(run.id, "Yes.").effects
    assert (first.state, second.state, len(service.requests)) == ("unknown", "not_made", 1)
    assert "insufficient funds" in first.reason


def test_a_variable_that_the_configuration_does_not_name_is_no_secret(service, tmp_path, monkeypatch):
    monkeypatch.setenv("SOME_REGION", "eu-west-1")
    service.will(says([{"region": "eu-west-1"}]))
    with opened(
        tmp_path, {"sites": {"http": {"url": f"http://127.0.0.1:{service.port}/?region=eu-west-1"}}}
    ) as workspace:
        assert rows(workspace.run(plan(tool("sites")))) == [["eu-west-1"]]
