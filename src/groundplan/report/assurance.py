"""What the checks found, which of them passed, and which could not run. Silence is not assurance."""

from dataclasses import dataclass

from groundplan.core.run import Finding, Run
from groundplan.core.words import listing
from groundplan.report.links import Facts, facts

# For a reader who does not know the checks by name. One that is not here is given by its name alone.
_LOOKS_FOR = {
    "expectation": "An expectation of the plan that fails",
    "truncated": "A result cut off at the row limit",
    "split_table": "History kept in a second table",
    "fan_out": "A join that counts rows twice",
    "dropped_rows": "A join that loses rows",
    "missing_literal": "A value that the data spells otherwise",
    "mixed_spelling": "One category in several spellings",
    "null_logic": "A missing value that sways the result",
    "integer_division": "A division that drops its fraction",
    "text_typed": "Numbers or dates compared as text",
    "sentinel": "A placeholder used as a value",
    "soft_delete": "Deleted, void or test rows",
    "duplicate_rows": "Rows that were loaded twice",
    "misread_file": "A file that may have been read wrongly",
    "mixed_units": "Currencies or units added together",
    "partial_period": "A period covered only in part",
    "tie_at_cutoff": "A cut-off that falls within a tie",
    "stale_source": "A source that is out of date",
    "conflicting_passages": "Passages that disagree",
    "weak_match": "A passage about something else",
}


@dataclass(frozen=True)
class Noted:
    state: str
    tone: str
    place: str
    text: str


def findings(run: Run) -> list[Noted]:
    """Open ones first. A fault that waited a plan for its repair was found twice, and is told once."""
    told = {(each.check, each.step, each.message, each.resolved): each for each in run.findings}
    return [_noted(each) for each in sorted(told.values(), key=lambda each: (not each.is_open, each.resolved))]


def _noted(finding: Finding) -> Noted:
    state, tone, more = finding.severity.capitalize(), "plain", None
    if finding.resolved:
        state, tone = f"Resolved {finding.severity}", "good"
    elif finding.accepted:
        state, more = "Accepted", f"The plan's reason: {finding.accepted}"
    elif finding.is_open:
        state, tone, more = f"Open {finding.severity}", "bad" if finding.severity == "error" else "warn", finding.hint
    place = f"{finding.check} on {finding.step}, plan {finding.plan}"
    return Noted(state, tone, place, f"{finding.message} {more}" if more else finding.message)


def passed(run: Run) -> list[tuple[str, str]]:
    """What each check looked for in the last plan, and did not find; and its name."""
    return [(_LOOKS_FOR.get(check, ""), name) for check, name in _named(run, "passed", None).items()]


def gaps(run: Run) -> Facts:
    records = [each for each in run.checks if each.plan == len(run.plans)]
    reasons = dict.fromkeys(each.reason for each in records if each.outcome == "not_run")
    not_run = [f"{', '.join(_named(run, 'not_run', reason).values())}. {reason or ''}" for reason in reasons]
    failed = {each.step for each in run.steps if (each.plan, each.status) == (len(run.plans), "failed")}
    finished = {each.step for each in run.latest_evidence} - failed
    if records and (unfinished := [name for name in run.plans[-1].ids if name not in finished]):
        not_run.append(f"Every check on {listing(unfinished, most=8)}, which did not finish.")
    return facts(("Could not run", not_run or ("None" if records else "No check ran.")), ("Notices", run.notices))


def _named(run: Run, outcome: str, reason: str | None) -> dict[str, str]:
    """The checks with this outcome, each with its steps unless those are all that it applies to."""
    steps: dict[str, list[str]] = {}
    mixed = set()
    for each in (each for each in run.checks if each.plan == len(run.plans)):
        if each.outcome == outcome and (outcome == "passed" or each.reason == reason):
            steps.setdefault(each.check, []).append(each.step)
        else:
            mixed.add(each.check)
    return {check: f"{check} on {listing(own, most=8)}" if check in mixed else check for check, own in steps.items()}
