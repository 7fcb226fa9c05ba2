"""Checks on finished steps. A new check is one file and one line in CHECKS.

Most work alike: a fact about the data raises a suspicion, the step is run again as it would be without the fault, and
only a different result is a finding.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import product
from typing import Literal

from groundplan.checks import (
    decisions,
    dropped_rows,
    duplicate_rows,
    expectations,
    fan_out,
    integer_division,
    loading,
    masked_column,
    missing_literal,
    mixed_spelling,
    mixed_units,
    null_logic,
    outages,
    partial_period,
    passages,
    sentinel,
    soft_delete,
    split_table,
    stale_source,
    text_typed,
    ties,
)
from groundplan.checks.added import added
from groundplan.checks.subject import Check, Fix, Issue, Subject
from groundplan.core.errors import Cancelled, GroundplanError, LimitError, QueryError, RunError
from groundplan.core.flow import Execution, Repair, Report
from groundplan.core.plan import Expect
from groundplan.core.protocols import Door
from groundplan.core.run import OUT_OF_TIME, CheckRecord, Finding, Replan


def _of_kind(*kinds: str) -> Callable[[Subject], bool]:
    return lambda subject: subject.step.kind in kinds


def _states_a_rule(subject: Subject) -> bool:
    is_answer = subject.step.id == subject.execution.schedule.plan.answer_step.id
    return subject.step.kind == "extract" or (subject.step.kind == "search" and is_answer)


_SQL, _QUERY, _DECIDE = _of_kind("sql"), _of_kind("sql", "compute"), _of_kind("decide")

# Those that need the most facts come last, so that they cannot use up the others' time.
CHECKS = (
    Check("masked_column", lambda subject: subject.output.marks.misused, masked_column.check),
    Check("truncated", _of_kind("sql", "compute", "cypher", "tool"), expectations.truncated),
    Check("expectation", lambda subject: subject.step.expect != Expect(), expectations.unmet),
    Check("stale_source", lambda subject: _SQL(subject) and subject.view.max_age is not None, stale_source.check),
    Check("misread_file", loading.applies, loading.check),
    Check("split_table", _SQL, split_table.check),
    Check("integer_division", _SQL, integer_division.check),
    Check("null_logic", _QUERY, null_logic.check),
    Check("missing_literal", _QUERY, missing_literal.check),
    Check("mixed_spelling", _QUERY, mixed_spelling.check),
    Check("text_typed", _QUERY, text_typed.check),
    Check("sentinel", _QUERY, sentinel.check),
    Check("fan_out", _QUERY, fan_out.check),
    Check("dropped_rows", _QUERY, dropped_rows.check),
    Check("soft_delete", _SQL, soft_delete.check),
    Check("mixed_units", _QUERY, mixed_units.check),
    Check("partial_period", _QUERY, partial_period.check),
    Check("tie_at_cutoff", _QUERY, ties.check),
    Check("duplicate_rows", _SQL, duplicate_rows.check),
    Check("conflicting_passages", _states_a_rule, passages.conflicts),
    Check("weak_match", _states_a_rule, passages.weak_match),
    Check("null_logic", _DECIDE, decisions.nulls),
    Check("text_typed", _DECIDE, decisions.text_ranks),
    Check("sentinel", _DECIDE, decisions.sentinels),
    Check("tie_at_cutoff", _DECIDE, decisions.ties),
    Check("duplicate_rows", _DECIDE, decisions.repeated_options),
)
NAMES = {"gap", "fallback", "model_doubt", "uncovered_period", *(each.name for each in CHECKS)}


def check(execution: Execution, door: Door, seconds: float) -> Report:
    """Check every step that finished, giving each `seconds` for its probes."""
    report, checks = Report(list(outages.findings(execution, door)), [], []), [*CHECKS]
    if any(step.kind == "cypher" for step in execution.schedule.steps):
        from groundplan.checks import graph  # slow to import

        checks += graph.CHECKS
    checks += added(door.added_checks)
    for step in execution.schedule.steps:
        if step.id in execution.outputs and step.id not in execution.gaps:
            subject = Subject(step, execution, door, time.monotonic() + seconds)
            fixes = [fix for each in checks if each.applies(subject) for fix in _run(each, subject, report)]
            report.repairs.extend([_repair(subject, list(_compatible(fixes)))] if fixes else [])
    return report


def _run(each: Check, subject: Subject, report: Report) -> list[Fix]:
    issues: list[Issue] = []
    reason = None
    try:
        if subject.output.marks.misused and each.name not in ("masked_column", "truncated", "expectation"):
            raise QueryError("The step computes with a mask, which would be taken for a fault of the data.")
        for issue in each.run(subject):
            issues += [] if any(issue.message == other.message for other in issues) else [issue]
    except Cancelled:
        raise
    except LimitError:
        reason = OUT_OF_TIME
    except RunError as error:
        reason = str(error)
    except GroundplanError:
        raise
    except Exception as error:  # SQL has endless forms, and one that trips a check must not cost the answer
        reason = f"It could not follow the query ({type(error).__name__})."
    name, step, version = each.name, subject.step.id, subject.execution.schedule.version
    outcome: Literal["passed", "found", "not_run"] = "not_run" if reason else "found" if issues else "passed"
    report.checks.append(CheckRecord(check=name, step=step, plan=version, outcome=outcome, reason=reason))
    if accepted := next((why for check, why in subject.step.accept.items() if check == name), None):
        issues = [replace(issue, severity="note", hint=None, fix=None) for issue in issues]
    issues += [Issue("note", text) for settled, text in subject.output.conventions if settled == name]
    report.findings.extend(
        Finding(
            check=name,
            step=step,
            plan=version,
            severity=it.severity,
            message=it.message,
            hint=it.hint,
            accepted=accepted,
        )
        for it in issues
    )
    return [issue.fix for issue in issues if issue.fix]


def _compatible(fixes: Iterable[Fix]) -> Iterator[Fix]:
    """Of two that touch the same text, the second waits for the next plan."""
    taken: list[tuple[int, int, str]] = []
    for fix in fixes:
        if not any(ours[0] <= theirs[1] and theirs[0] <= ours[1] for ours, theirs in product(fix.edits, taken)):
            taken += fix.edits
            yield fix


def _repair(subject: Subject, fixes: list[Fix]) -> Repair:
    step, version = subject.step, subject.execution.schedule.version + 1
    query = subject.edited([edit for fix in fixes for edit in fix.edits])
    changes = (
        Replan(plan=version, step=step.id, reason=fix.reason, before=fix.before, after=fix.after, setting=fix.setting)
        for fix in fixes
    )
    return Repair(step.model_copy(update={"query": query}), tuple(changes))
