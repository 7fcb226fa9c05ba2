"""The commands, with the real OTLP exporter, against a mock collector on loopback."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx2
import pytest
from marked import BROKEN, MARK
from opentelemetry import trace
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from support import cli, command

from groundplan.interfaces.telemetry import export_spans

TRACE, PARENT = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
TRACEPARENT = f"00-{TRACE}-{PARENT}-01"


class Collector(HTTPServer):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.server.received.append((self.path, self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    def __init__(self):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.received = []
        self.environment = {
            "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{self.server_port}",
            "OTEL_BSP_SCHEDULE_DELAY": "600000",  # so that only the flush at exit can send them
            "OTEL_EXPERIMENTAL_RESOURCE_DETECTORS": "process",
            "FASTAPI_OTEL_AUTO_CONFIGURE": "true",
        }

    def spans(self):
        assert {path for path, _ in self.received} == {"/v1/traces"}
        assert not any(MARK in _text(body) for _, body in self.received)
        batches = (
            each for _, body in self.received for each in ExportTraceServiceRequest.FromString(body).resource_spans
        )
        return {span.name: span for batch in batches for scope in batch.scope_spans for span in scope.spans}


def _text(body):
    """Every string in a batch. Ids are random bytes, which may spell anything."""
    return re.sub(r"\w+_id: .*", "", str(ExportTraceServiceRequest.FromString(body))).lower()


@pytest.fixture
def collector():
    with Collector() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_command_sends_its_spans_as_it_exits(configure, collector):
    folder = configure().parent
    done = cli("ask", "total zqamount by zqtown", cwd=folder, TRACEPARENT=TRACEPARENT, **collector.environment)
    spans = collector.spans()
    assert (done.returncode, len(spans)) == (0, 8)
    assert (spans["groundplan.run"].trace_id.hex(), spans["groundplan.run"].parent_span_id.hex()) == (TRACE, PARENT)


def test_the_server_sends_its_spans_when_it_is_stopped(configure, collector):
    arguments, environment = command("serve", "--port", 0, "--config", configure()), os.environ | collector.environment
    with subprocess.Popen(arguments, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(found[0] for line in server.stderr if (found := re.search(r"http://127.0.0.1:\d+", line)))
            with httpx2.Client(base_url=url, timeout=120, trust_env=False) as client:
                client.post("/v1/run?zqkey=zqvalue", json={"plan": BROKEN}, headers={"traceparent": TRACEPARENT})
                client.post("/v1/ask", json={"zqfield": "zqvalue"})
        finally:
            server.send_signal(signal.SIGTERM)
            server.communicate()
    spans = collector.spans()
    assert spans["groundplan.run"].parent_span_id == spans["POST /v1/run"].span_id
    assert (spans["groundplan.store"].trace_id.hex(), "POST /v1/ask" in spans) == (TRACE, True)


def test_an_agents_server_sends_its_spans_when_its_input_ends(configure, collector):
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "zqclient", "version": "1"}}
    call = {"name": "run_plan", "arguments": {"plan": BROKEN}, "_meta": {"traceparent": TRACEPARENT}}
    arguments, environment = command("mcp", "--config", configure()), os.environ | collector.environment
    with subprocess.Popen(arguments, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        for number, (method, params) in enumerate((("initialize", hello), ("tools/call", call))):
            request = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
            server.stdin.write(json.dumps(request).encode() + b"\n")
            server.stdin.flush()
            assert "result" in json.loads(server.stdout.readline())
    spans = collector.spans()
    assert spans["tools/call run_plan"].parent_span_id.hex() == PARENT
    assert spans["groundplan.run"].parent_span_id == spans["tools/call run_plan"].span_id


def test_the_commands_send_no_other_librarys_spans(collector, monkeypatch):
    monkeypatch.setattr(trace, "_TRACER_PROVIDER", None)
    monkeypatch.setattr(trace, "set_tracer_provider", (providers := []).append)
    for name, value in collector.environment.items():
        monkeypatch.setenv(name, value)
    export_spans()
    for scope, name in (("groundplan", "ours"), ("a dependency", "zqtheirs")):
        providers[0].get_tracer(scope).start_span(name).end()
    providers[0].shutdown()
    assert list(collector.spans()) == ["ours"]


@pytest.mark.parametrize(
    ("environment", "said"),
    [
        ({}, "OTEL_EXPORTER_OTLP_ENDPOINT is set, but the exporter is missing. Run: pip install 'groundplan[otel]'"),
        ({"OTEL_EXPORTER_OTLP_PROTOCOL": "grpc"}, "OTEL_EXPORTER_OTLP_PROTOCOL must be http/protobuf"),
        ({"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": "zqsecret"}, "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT must be an http://"),
        ({"OTEL_SDK_DISABLED": "true"}, ""),
        ({"OTEL_TRACES_EXPORTER": "none"}, ""),
    ],
)
def test_why_nothing_is_sent(collector, monkeypatch, capsys, environment, said):
    monkeypatch.setitem(sys.modules, "opentelemetry.exporter.otlp.proto.http.trace_exporter", None)
    for name, value in (collector.environment | environment).items():
        monkeypatch.setenv(name, value)
    export_spans()
    told = capsys.readouterr().err
    assert (said in told, bool(told), MARK in told) == (True, bool(said), False)
