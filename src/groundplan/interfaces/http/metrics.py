"""One server's Prometheus metrics. Each label takes the engine's own words or a configured model's name."""

from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from groundplan.core.events import Event, Finished, ModelCalled, Replanned
from groundplan.core.stages import CacheName, Stage
from groundplan.interfaces.http.work import Work

_BUCKETS = (0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 180, 600)  # from a cached query to a slow model


class Metrics:
    """An observer of the server's work."""

    def __init__(self, work: Work) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        counter, timer = self._counter, self._timer
        self._runs = counter("runs", "Runs that were stored.", "status")
        self._run_seconds = timer("run", "Time from a run's start to the store.", "status")
        self._planning = timer("planning", "Time to a first plan, or to finding none.", "planner")
        self._steps = timer("step", "Time that a step took.", "kind", "status")
        self._stages = timer("stage", "Time in the other stages, and in calls that leave no run.", "stage")
        self._replans = counter("replans", "Plans after a run's first.", "by")
        self._findings = counter("findings", "Findings in stored runs.", "check", "severity", "resolved")
        self._claims = counter("claims", "Claims in answers.", "writer", "verified")
        self._calls = counter("model_calls", "Requests to language models.", "model", "purpose", "outcome")
        self._model_seconds = timer("model", "Time that a request to a language model took.", "model")
        self._tokens = counter("model_tokens", "Tokens sent to and written by language models.", "model", "direction")
        self._lookups = counter("cache_lookups", "Look-ups in each cache.", "cache", "result")
        self._requests = counter("http_requests", "HTTP requests.", "method", "route", "status")
        self._request_seconds = timer("http_request", "Time to a response's end.", "method", "route")
        under_way = Gauge("groundplan_work", "Runs and other work under way.", ["state"], registry=self.registry)
        under_way.labels("running").set_function(lambda: work.running)
        under_way.labels("waiting").set_function(lambda: work.waiting)
        # A series that first appears with the value 1 has not risen, so an alert would miss the first failure.
        for status in ("answered", "qualified", "unanswered", "denied", "failed"):
            self._runs.labels(status)

    @contextmanager
    def during(self, stage: Stage) -> Iterator[None]:
        try:
            yield
        finally:
            self._ended(stage)

    def hear(self, event: Event) -> None:
        match event:
            case Replanned(changes=changes):
                self._replans.labels(changes[0].by if changes else "model").inc()
            case ModelCalled(call=call):
                self._tokens.labels(call.model, "input").inc(call.input_tokens)
                self._tokens.labels(call.model, "output").inc(call.output_tokens)
            case Finished(run=run):
                for finding in run.findings:
                    self._findings.labels(finding.check, finding.severity, _word(finding.resolved)).inc()
                if answer := run.answer:
                    for claim in answer.claims:
                        self._claims.labels(answer.writer, _word(claim.verified)).inc()

    def looked_up(self, cache: CacheName, is_hit: bool) -> None:
        self._lookups.labels(cache, "hit" if is_hit else "miss").inc()

    def served(self, method: str, route: str, status: int, seconds: float) -> None:
        self._requests.labels(method, route, status).inc()
        self._request_seconds.labels(method, route).observe(seconds)

    def _ended(self, stage: Stage) -> None:
        facts = stage.facts
        match stage.name:
            case "run":
                if status := facts.get("status"):  # a malformed plan leaves no run
                    self._runs.labels(status).inc()
                    self._run_seconds.labels(status).observe(stage.seconds)
            case "plan":
                self._planning.labels(facts.get("planner", "none")).observe(stage.seconds)
            case "step":
                self._steps.labels(facts["kind"], facts["status"]).observe(stage.seconds)
            case "model":
                self._calls.labels(stage.subject, facts["purpose"], "failed" if stage.error else "replied").inc()
                self._model_seconds.labels(stage.subject).observe(stage.seconds)
            case other:
                self._stages.labels(other).observe(stage.seconds)

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"groundplan_{name}", meaning, labels, registry=self.registry)

    def _timer(self, name: str, meaning: str, *labels: str) -> Histogram:
        return Histogram(f"groundplan_{name}_seconds", meaning, labels, registry=self.registry, buckets=_BUCKETS)


def _word(is_so: bool) -> str:
    return "true" if is_so else "false"
