"""A span for each call of a tool. The SDK's own would hold errors' text, and whatever names and ids a client sends."""

from collections.abc import Collection
from typing import Any

from mcp.server.context import CallNext, HandlerResult, ServerMiddleware, ServerRequestContext
from mcp.types import CallToolResult
from opentelemetry import trace

from groundplan.interfaces.telemetry import parent_in, tracer


def trace_calls(middleware: list[ServerMiddleware[Any]], tools: Collection[str]) -> None:
    """Puts ours in the place of the SDK's."""

    async def traced(ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
        if ctx.method != "tools/call":
            return await call_next(ctx)
        tool = next((name for name in tools if name == (ctx.params or {}).get("name")), "_OTHER")
        with tracer().start_as_current_span(
            f"tools/call {tool}",
            parent_in((ctx.meta or {}).get("traceparent")),
            trace.SpanKind.SERVER,
            {"mcp.method.name": ctx.method, "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": tool},
            record_exception=False,
            set_status_on_exception=False,
        ) as span:
            try:
                result = await call_next(ctx)
            except Exception as error:
                _fail(span, type(error).__name__)
                raise
            match result:
                case CallToolResult(is_error=True) | {"isError": True}:
                    _fail(span, "tool_error")
            return result

    middleware[:] = [traced, *(each for each in middleware if type(each).__name__ != "OpenTelemetryMiddleware")]


def _fail(span: trace.Span, kind: str) -> None:
    span.set_attribute("error.type", kind)
    span.set_status(trace.StatusCode.ERROR)
