"""A span for each stage, described from the run's events."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.metadata import version

from opentelemetry import trace

from groundplan.core.errors import Unanswered
from groundplan.core.events import Checked, Event, Planned, Replanned, StepEnded, StepStarted
from groundplan.core.plan import Plan
from groundplan.core.run import StepRecord
from groundplan.core.stages import CacheName, Stage
from groundplan.workspace.tracing.attributes import Attributes, content_of, measures_of, of_model, of_step, step_content

CONTENT_SWITCH = "GROUNDPLAN_TRACE_CONTENT"
_LONGEST_CONTENT = 32_000  # characters in one attribute; collectors drop a whole batch that is too large
_release = cache(lambda: version("groundplan"))
# Not OpenTelemetry's current span, which may be one that a listener or another library has begun.
_SPAN: ContextVar[trace.Span] = ContextVar("span", default=trace.INVALID_SPAN)


def is_tracing() -> bool:
    return not isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider | trace.NoOpTracerProvider)


class Trace:
    """Observes one call of a workspace. Whatever a person, a model or a source wrote passes through `_disclose`."""

    def __init__(self, run_id: str | None) -> None:
        self._tracer = trace.get_tracer("groundplan", _release())
        self._has_content = os.environ.get(CONTENT_SWITCH, "").lower() == "true"
        self._run: Attributes = {"groundplan.run.id": run_id} if run_id else {}
        self._plans: list[Plan] = []
        self._started: set[tuple[int, str]] = set()

    @contextmanager
    def during(self, stage: Stage) -> Iterator[None]:
        name, attributes, kind = f"groundplan.{stage.name}", self._place, trace.SpanKind.INTERNAL
        if stage.name == "model":
            attributes, kind = attributes | of_model(stage), trace.SpanKind.CLIENT
            name = f"chat {attributes['gen_ai.request.model']}"
        with self._span(name, attributes, kind) as span:
            if stage.name == "step" and stage.subject:
                self._describe_step(span, stage.subject)
            try:
                yield
            finally:
                span.set_attributes({f"groundplan.{stage.name}.{fact}": value for fact, value in stage.facts.items()})
                if stage.name == "run":
                    span.set_attributes(self._place)
                if stage.error and not isinstance(stage.error, Unanswered):  # to say "no answer" is no fault
                    self._fail(span, type(stage.error).__name__, str(stage.error))

    def hear(self, event: Event) -> None:
        span = _SPAN.get()
        span.set_attributes(measures_of(event))
        if self._has_content:
            self._disclose(span, content_of(event))
        match event:
            case Planned() | Replanned():
                self._plans.append(event.plan)
            case StepStarted():
                self._started.add((event.plan, event.step))
            case StepEnded(record=record) if (record.plan, record.step) not in self._started:
                self._never_began(record)
            case Checked():
                for finding in event.findings:
                    found: Attributes = {
                        "groundplan.finding.check": finding.check,
                        "groundplan.finding.severity": finding.severity,
                    }
                    if step := self._plans[-1].find(finding.step):
                        found |= of_step(step, self._plans[-1])
                    said = self._disclosed({"groundplan.message": finding.message})
                    span.add_event("groundplan.finding", found | said)

    def looked_up(self, cache: CacheName, is_hit: bool) -> None:
        pass

    @property
    def _place(self) -> Attributes:
        """Until there is a plan, the work is towards the first."""
        return self._run | {"groundplan.plan.version": max(1, len(self._plans))} if self._run else {}

    @contextmanager
    def _span(self, name: str, attributes: Attributes, kind: trace.SpanKind) -> Iterator[trace.Span]:
        # By default OpenTelemetry would record an exception's text, which may quote a query or a cell.
        with self._tracer.start_as_current_span(
            name, kind=kind, attributes=attributes, record_exception=False, set_status_on_exception=False
        ) as span:
            token = _SPAN.set(span)
            try:
                yield span
            finally:
                _SPAN.reset(token)

    def _never_began(self, record: StepRecord) -> None:
        """A step that is reused, skipped or refused has a span that takes no time."""
        with self._span("groundplan.step", self._place, trace.SpanKind.INTERNAL) as span:
            self._describe_step(span, record.step)
            span.set_attribute("groundplan.step.status", "reused" if record.reused else record.status)
            if record.status == "failed":
                self._fail(span, "NotApproved", record.reason or "")

    def _describe_step(self, span: trace.Span, step_id: str) -> None:
        if self._plans and (step := self._plans[-1].find(step_id)):
            span.update_name(f"groundplan.step {step.kind}")
            span.set_attributes(of_step(step, self._plans[-1]))
            self._disclose(span, step_content(step))

    def _fail(self, span: trace.Span, kind: str, message: str) -> None:
        span.set_attribute("error.type", kind)
        span.set_status(trace.StatusCode.ERROR)
        self._disclose(span, {"groundplan.message": message})

    def _disclose(self, span: trace.Span, content: Mapping[str, str | None]) -> None:
        span.set_attributes(self._disclosed(content))

    def _disclosed(self, content: Mapping[str, str | None]) -> Attributes:
        if not self._has_content:
            return {}
        return {key: text[:_LONGEST_CONTENT].encode(errors="replace").decode() for key, text in content.items() if text}
