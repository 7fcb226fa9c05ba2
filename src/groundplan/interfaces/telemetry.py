"""Joins a caller's trace, and sends the commands' spans to the collector that the operator has named."""

import os
import sys
from functools import cache
from importlib.metadata import version
from urllib.parse import urlsplit

from opentelemetry import context, trace
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

SCOPE = "groundplan"


@cache
def tracer() -> trace.Tracer:
    """It follows the program's provider, even one that is set later."""
    return trace.get_tracer(SCOPE, version("groundplan"))


def parent_in(traceparent: object) -> context.Context | None:
    """None unless it is well formed. `tracestate` and baggage are not read, since they are a caller's free text."""
    if not isinstance(traceparent, str):
        return None
    found = TraceContextTextMapPropagator().extract({"traceparent": traceparent}, context.Context())
    return found if trace.get_current_span(found).get_span_context().is_valid else None


def export_spans() -> None:
    """Call it only where an endpoint is named. A fault in the set-up is told, and the command goes on untraced."""
    if _setting("OTEL_SDK_DISABLED") == "true" or _setting("OTEL_TRACES_EXPORTER") == "none":
        return
    if problem := _problem() or _start():
        print(f"No spans are sent: {problem}", file=sys.stderr)
    elif parent := parent_in(os.environ.get("TRACEPARENT")):
        context.attach(parent)


def _setting(name: str) -> str:
    return os.environ.get(name, "").strip().lower()


def _otlp(name: str) -> tuple[str, str]:
    """The variable that applies to traces, and its value."""
    own = f"OTEL_EXPORTER_OTLP_TRACES_{name}"
    variable = own if os.environ.get(own) else f"OTEL_EXPORTER_OTLP_{name}"
    return variable, _setting(variable)


def _problem() -> str | None:
    variable, protocol = _otlp("PROTOCOL")
    if protocol not in ("", "http/protobuf"):
        return f"{variable} must be http/protobuf, which collectors usually take on port 4318."
    variable, endpoint = _otlp("ENDPOINT")
    try:
        if (address := urlsplit(endpoint)).scheme in ("http", "https") and address.hostname:
            return None
    except ValueError:
        pass
    return f"{variable} must be an http:// or https:// address."  # which is not repeated: it may hold a password


def _start() -> str | None:
    try:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import OTELResourceDetector, Resource
        from opentelemetry.sdk.trace import ReadableSpan, TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
    except ImportError:
        return f"{_otlp('ENDPOINT')[0]} is set, but the exporter is missing. Run: pip install 'groundplan[otel]'"

    class OursOnly(BatchSpanProcessor):
        """Our dependencies trace themselves too, and nothing holds them to leaving content out."""

        def on_end(self, span: ReadableSpan) -> None:
            if span.instrumentation_scope and span.instrumentation_scope.name == SCOPE:
                super().on_end(span)

    if isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider):  # or a wrapper has set up its own
        # Not `Resource.create`, whose optional detectors would add the command line, question and all.
        ours = Resource({"service.name": "groundplan", "service.version": version("groundplan")})
        provider = TracerProvider(resource=ours.merge(OTELResourceDetector().detect()))  # it flushes at exit
        provider.add_span_processor(OursOnly(OTLPSpanExporter()))
        trace.set_tracer_provider(provider)
    return None
