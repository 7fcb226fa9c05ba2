"""Counts and traces each request by its route's template.

FastAPI's own telemetry is off: it records the path and the query, which hold files' names and words searched for.
"""

import time
from contextlib import nullcontext
from http import HTTPMethod

from opentelemetry import context, trace
from starlette.datastructures import Headers
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from groundplan.interfaces.http.metrics import Metrics
from groundplan.interfaces.telemetry import parent_in, tracer

_UNTRACED = ("/healthz", "/readyz", "/metrics")


class Timing:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "_OTHER"
        began, status = time.monotonic(), 500  # a crash is answered further out

        async def noting(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
            await send(message)

        tracing = tracer().start_as_current_span(
            method,
            # A connection's context may be that of its previous request.
            parent_in(Headers(scope=scope).get("traceparent")) or context.Context(),
            trace.SpanKind.SERVER,
            record_exception=False,
            set_status_on_exception=False,
        )
        with nullcontext(trace.INVALID_SPAN) if scope["path"] in _UNTRACED else tracing as span:
            try:
                await self._app(scope, receive, noting)
            finally:
                route = _template(scope)
                self._metrics.served(method, route or "unmatched", status, time.monotonic() - began)
                _describe(span, method, route, status)


def _template(scope: Scope) -> str | None:
    """A route's own path lacks the prefixes of the routers that include it, and FastAPI does not note a plain one."""
    plain = (each for each in scope["app"].routes if isinstance(each, Route) and each.endpoint is scope.get("endpoint"))
    route = scope.get("fastapi", {}).get("effective_route_context") or next(plain, None)
    return getattr(route, "path_format", None) or None


def _describe(span: trace.Span, method: str, route: str | None, status: int) -> None:
    span.set_attributes({"http.request.method": method, "http.response.status_code": status})
    if route:
        span.update_name(f"{method} {route}")
        span.set_attribute("http.route", route)
    if status >= 500:
        span.set_attribute("error.type", str(status))
        span.set_status(trace.StatusCode.ERROR)
