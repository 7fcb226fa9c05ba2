"""Checks on finished steps. A new check is one file and one line in CHECKS."""

import time
from typing import Literal

from groundplan.checks import decisions, expectations, split_table, text_typed
from groundplan.checks.subject import Check, Issue, Subject
from groundplan.core.errors import Cancelled, LimitError, RunError
from groundplan.core.flow import Execution, Report
from groundplan.core.plan import Expect
from groundplan.core.protocols import Door
from groundplan.core.run import CheckRecord, Finding

CHECKS = (
    Check("truncated", lambda step: step.kind != "decide", expectations.truncated),
    Check("expectation", lambda step: step.expect != Expect(), expectations.unmet),
    Check("split_table", lambda step: step.kind == "sql", split_table.check),
    Check("text_typed", lambda step: step.kind == "compute", text_typed.mixed_inputs),
    Check("null_logic", lambda step: step.kind == "decide", decisions.nulls),
    Check("tie_at_cutoff", lambda step: step.kind == "decide", decisions.ties),
    Check("duplicate_rows", lambda step: step.kind == "decide", decisions.repeated_options),
)


def check(execution: Execution, door: Door, seconds: float) -> Report:
    """Check every step that finished, giving each `seconds` for its probes."""
    report = Report([], [], [])
    for step in execution.schedule.steps:
        if step.id not in execution.outputs:
            continue
        subject = Subject(step, execution, door, time.monotonic() + seconds)
        for each in CHECKS:
            if each.applies(step):
                _run(each, subject, report)
    return report


def _run(each: Check, subject: Subject, report: Report) -> None:
    issues: list[Issue] = []
    reason = None
    try:
        issues.extend(each.run(subject))
    except Cancelled:
        raise
    except LimitError:
        reason = "Its probes ran past limits.check_seconds or the limits on a query."
    except RunError as error:
        reason = str(error)
    name, step, version = each.name, subject.step.id, subject.execution.schedule.version
    outcome: Literal["passed", "found", "not_run"] = "not_run" if reason else "found" if issues else "passed"
    report.checks.append(CheckRecord(check=name, step=step, plan=version, outcome=outcome, reason=reason))
    for issue in issues:
        report.findings.append(
            Finding(check=name, step=step, plan=version, severity=issue.severity, message=issue.message)
        )
        if issue.repair:
            report.repairs.append(issue.repair)
