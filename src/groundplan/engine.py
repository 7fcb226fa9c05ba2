"""The flow: plan, approve, execute, check, re-plan while the data proves a repair, and answer."""

from groundplan.answering import write_answer
from groundplan.checks import check
from groundplan.core.events import Checked, Planned, Replanned
from groundplan.core.flow import Draft, Execution
from groundplan.core.limits import Limits
from groundplan.core.protocols import Door
from groundplan.core.record import Recorder
from groundplan.core.run import Answer
from groundplan.execution.scheduler import execute
from groundplan.planning.schedule import schedule
from groundplan.policy.approval import refusals


def answer(draft: Draft, door: Door, limits: Limits, record: Recorder) -> Answer:
    """Raises RunError if there is none. What happened on the way is in `record` either way."""
    current = schedule(draft.plan, 1, draft.as_of, door)
    record(Planned(plan=draft.plan, planner=draft.planner, as_of=draft.as_of))
    execution = None
    while True:
        execution = execute(current, refusals(current, door), execution, door, record)
        report = check(execution, door, limits.check_seconds)
        record(Checked(findings=report.findings, checks=report.checks))
        if not report.repairs or current.version > limits.replans:
            break
        plan = current.plan
        for repair in report.repairs:
            plan = plan.with_step(repair.step)
        current = schedule(plan, current.version + 1, draft.as_of, door)
        record(Replanned(plan=plan, changes=[repair.change for repair in report.repairs]))
    execution.raise_errors()
    return write_answer(current.plan, record.run.evidence, record.run.findings)


def approve(draft: Draft, door: Door) -> None:
    """Raise what `answer` would raise before running anything."""
    planned = schedule(draft.plan, 1, draft.as_of, door)
    Execution(planned, {}, refusals(planned, door)).raise_errors()
