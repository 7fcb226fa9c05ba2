"""The flow: plan, approve, execute, check, re-plan while there is cause and a way, and answer."""

from dataclasses import replace

from groundplan.answering import write_answer
from groundplan.answering.model import ModelWriter
from groundplan.checks import check
from groundplan.core.events import Checked, Planned, Replanned
from groundplan.core.flow import Attempt, Draft, Execution, doubt
from groundplan.core.limits import Limits
from groundplan.core.protocols import Door
from groundplan.core.record import Recorder
from groundplan.core.run import Answer
from groundplan.execution.scheduler import execute
from groundplan.planning.replan import Replanner
from groundplan.planning.schedule import schedule
from groundplan.policy.approval import refusals


def answer(
    draft: Draft, door: Door, limits: Limits, replanner: Replanner, writer: ModelWriter | None, record: Recorder
) -> Answer:
    """Raises RunError if there is none. What happened on the way is in `record` either way."""
    attempt, last_good, objection = _attempt(draft, None, door, limits, record), None, None
    while True:
        revised = replanner.revise(attempt)
        if revised is None and attempt.ran and writer and attempt.draft.planner == "model":
            written = writer.write(record.run)
            if isinstance(written, Answer):
                return written
            if objection := written or objection:  # one stands until the writer has accepted other results
                attempt = attempt.doubted(objection.reason)
                record(Checked(findings=[doubt(attempt.execution.schedule, objection.reason)], checks=[]))
                revised = replanner.revise(attempt)
        if revised is None:
            break
        last_good = attempt if attempt.ran else last_good
        attempt = _attempt(revised, attempt if attempt.execution.outputs else last_good, door, limits, record)
    if not attempt.ran and last_good:
        why = f"Plan {attempt.version} failed, so this is plan {last_good.version} again, with its caveats."
        back = attempt.draft.changed_to(last_good.draft.plan, why, "engine", attempt.version + 1)
        attempt = _attempt(replace(back, doubts=last_good.draft.doubts), last_good, door, limits, record)
    attempt.execution.raise_errors()
    return write_answer(record.run)


def _attempt(draft: Draft, earlier: Attempt | None, door: Door, limits: Limits, record: Recorder) -> Attempt:
    planned = schedule(draft.plan, len(record.run.plans) + 1, draft.as_of, door)
    if planned.version == 1:
        record(Planned(plan=draft.plan, planner=draft.planner, as_of=draft.as_of))
    else:
        record(Replanned(plan=draft.plan, changes=list(draft.changes)))
    execution = execute(planned, refusals(planned, door), earlier.execution if earlier else None, door, record)
    report = check(execution, door, limits.check_seconds)
    doubts = [] if execution.errors else [doubt(planned, reason) for reason in draft.doubts]
    record(Checked(findings=[*report.findings, *doubts], checks=report.checks))
    return Attempt(draft, execution, report.repairs)


def approve(draft: Draft, door: Door) -> None:
    """Raise what `answer` would raise before running anything."""
    planned = schedule(draft.plan, 1, draft.as_of, door)
    Execution(planned, {}, refusals(planned, door)).raise_errors()
