"""Builds a run's record from its events."""

import secrets
import time
from datetime import UTC, date, datetime

from groundplan.core.errors import RunError
from groundplan.core.events import Checked, Emit, Event, Notice, Planned, Replanned, StepEnded
from groundplan.core.run import Answer, Finding, Run, Usage


class Recorder:
    """Takes each event into the record, then passes it on."""

    def __init__(self, question: str | None, user: str | None, as_of: date, listener: Emit) -> None:
        self._listener, self._began = listener, time.monotonic()
        now = datetime.now(UTC)
        self.run = Run(id=secrets.token_hex(6), started=now, question=question, user=user, as_of=as_of, status="failed")

    def __call__(self, event: Event) -> None:
        run = self.run
        match event:
            case Notice(message=message):
                if message in run.notices:
                    return
                run.notices.append(message)
            case Planned(plan=plan):
                run.plans.append(plan)
                self.run = run.model_copy(update={"planner": event.planner, "as_of": event.as_of})
            case StepEnded():
                run.steps.append(event.record)
                run.evidence.extend([event.evidence] if event.evidence else [])
            case Checked():
                run.findings[:] = [*_after(run.findings, event), *event.findings]
                run.checks.extend(event.checks)
            case Replanned():
                run.plans.append(event.plan)
                run.replans.extend(event.changes)
        self._listener(event)

    def finish(self, outcome: Answer | RunError) -> Run:
        usage = Usage(seconds=round(time.monotonic() - self._began, 3))
        if isinstance(outcome, RunError):
            return self.run.model_copy(update={"status": outcome.status, "reason": str(outcome), "usage": usage})
        doubtful = any(f.is_open for f in self.run.findings) or not all(claim.verified for claim in outcome.claims)
        status = "qualified" if doubtful else "answered"
        review = "pending" if self.run.plans[-1].review else None
        return self.run.model_copy(update={"status": status, "answer": outcome, "review": review, "usage": usage})


def _after(earlier: list[Finding], checked: Checked) -> list[Finding]:
    """Earlier plans' findings once a new plan is checked: one that recurs gives way to the new one."""
    passed = {(record.check, record.step) for record in checked.checks if record.outcome != "not_run"}
    recurring = {(finding.check, finding.step, finding.message) for finding in checked.findings}
    return [
        finding.model_copy(update={"resolved": finding.resolved or (finding.check, finding.step) in passed})
        for finding in earlier
        if (finding.check, finding.step, finding.message) not in recurring
    ]
