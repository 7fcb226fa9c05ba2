"""Builds a run's record from its events."""

import secrets
import time
from datetime import UTC, date, datetime

from groundplan.core.errors import RunError
from groundplan.core.events import (
    Checked,
    Emit,
    Event,
    Exchanged,
    ModelCalled,
    Notice,
    Planned,
    Replanned,
    StepEnded,
    Understood,
)
from groundplan.core.flow import Unplanned
from groundplan.core.run import Answer, Finding, Run, Usage
from groundplan.core.stages import announcing


class Recorder:
    """Takes each event into the record, then passes it on."""

    def __init__(self, question: str | None, user: str | None, as_of: date, listener: Emit) -> None:
        self._listener, self._began = announcing(listener), time.monotonic()
        now = datetime.now(UTC)
        self.run = Run(id=secrets.token_hex(6), started=now, question=question, user=user, as_of=as_of, status="failed")

    def __call__(self, event: Event) -> None:
        run = self.run
        match event:
            case Notice(message=message):
                if message in run.notices:
                    return
                run.notices.append(message)
            case Understood():
                self.run = run.model_copy(update={"read_as": event.read_as})
            case Planned(plan=plan):
                run.plans.append(plan)
                self.run = run.model_copy(update={"planner": event.planner, "as_of": event.as_of})
            case StepEnded():
                run.steps.append(event.record)
                run.evidence.extend([event.evidence] if event.evidence else [])
            case Checked():
                run.checks.extend(event.checks)
                run.findings[:] = _after(run, event.findings)
            case ModelCalled():
                run.calls.append(event.call)
            case Exchanged():
                run.exchanges.append(event.exchange)
            case Replanned():
                run.plans.append(event.plan)
                run.replans.extend(event.changes)
                self.run = run.model_copy(update={"planner": event.planner or run.planner})
        self._listener(event)

    def finish(self, outcome: Answer | RunError) -> Run:
        usage = Usage(
            model_calls=len(self.run.calls),
            input_tokens=sum(call.input_tokens for call in self.run.calls),
            output_tokens=sum(call.output_tokens for call in self.run.calls),
            seconds=round(time.monotonic() - self._began, 3),
        )
        if isinstance(outcome, RunError):
            unsettled = outcome.unsettled if isinstance(outcome, Unplanned) else None
            ending = {"status": outcome.status, "reason": str(outcome), "unsettled": unsettled}
            return self.run.model_copy(update={**ending, "usage": usage})
        doubtful = any(f.is_open for f in self.run.findings) or not all(claim.verified for claim in outcome.claims)
        status = "qualified" if doubtful else "answered"
        return self.run.model_copy(update={"status": status, "answer": outcome, "usage": usage})


def _after(run: Run, found: list[Finding]) -> list[Finding]:
    """The findings so far, now that the last plan has `found` these.

    An earlier plan's finding gives way to one that repeats it. Otherwise it is resolved, unless it was not looked into
    again: its step did not finish, or its check could not run.
    """
    version, recurring = len(run.plans), {(each.check, each.step, each.message) for each in found}
    unfinished = {each.step for each in run.steps if each.plan == version and each.status != "done"}
    unchecked = {(each.check, each.step) for each in run.checks if each.plan == version and each.outcome == "not_run"}

    def is_settled(finding: Finding) -> bool:
        looked_into = finding.step not in unfinished and (finding.check, finding.step) not in unchecked
        return finding.resolved or (finding.plan < version and looked_into)

    kept = (each for each in run.findings if (each.check, each.step, each.message) not in recurring)
    return [*(each.model_copy(update={"resolved": is_settled(each)}) for each in kept), *found]
