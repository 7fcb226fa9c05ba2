"""What the tools return, with caveats first. `shown` is there only where something was cut, and says what."""

from datetime import date
from typing import Any

from groundplan.core.model import Model
from groundplan.core.run import Match, PlannerName, Severity, Status


class Quote(Model):
    source: str
    document: str
    locator: str
    not_in_force: str | None = None
    effective: date | None = None
    match: Match | None = None
    shown: str | None = None
    text: str


class Quotes(Model):
    caveats: list[str] = []
    shown: str | None = None
    passages: list[Quote]


class StepResult(Model):
    step: str
    caveats: list[str] = []
    query: str | None = None
    """As it ran, unless the caller knows it already."""
    shown: str | None = None
    columns: list[str] | None = None
    rows: list[list[Any]] | None = None
    passages: list[Quote] | None = None


class Found(Model):
    severity: Severity
    check: str
    step: str
    message: str
    hint: str | None = None


class Change(Model):
    step: str
    by: str
    reason: str
    before: str | None = None
    after: str | None = None


class Action(Model):
    step: str
    tool: str
    state: str
    reason: str | None = None


class RunResult(Model):
    status: Status
    run_id: str
    review: str | None = None
    reason: str | None = None
    caveats: list[str] = []
    effects: list[Action] = []
    findings: list[Found] = []
    replans: list[Change] = []
    checks_not_run: list[str] = []
    next: str | None = None
    read_as: str | None = None
    planner: PlannerName | None = None
    as_of: date | None = None
    answer: str | None = None
    confidence: float | None = None
    evidence: list[StepResult] = []
    checks_passed: list[str] = []
    plan: str | None = None


class Sentence(Model):
    verified: bool
    text: str
    problem: str | None = None
    cites: list[str] = []


class Verdicts(Model):
    verified: bool
    """Whether every sentence is."""
    caveats: list[str] = []
    shown: str | None = None
    claims: list[Sentence]


class Playbook(Model):
    name: str
    review: str | None = None
    description: str | None = None
    asks: list[str] = []
    params: list[str] = []
    plan: str | None = None


class Playbooks(Model):
    shown: str | None = None
    playbooks: list[Playbook]
