"""What each stage reports as it works. The terminal and the run's own record both read this one stream."""

from collections.abc import Callable
from datetime import date
from typing import Literal

from groundplan.core.model import Model
from groundplan.core.plan import Plan
from groundplan.core.provenance import Exchange
from groundplan.core.run import CheckRecord, Evidence, Finding, ModelCall, PlannerName, Replan, Run, StepRecord


class Started(Model):
    """The first event of a run."""

    event: Literal["started"] = "started"
    id: str


class Progress(Model):
    """Slow work that is no step has begun: loading a file, profiling, downloading, waiting for a model."""

    event: Literal["progress"] = "progress"
    message: str


class Notice(Model):
    """Something the reader should know, which does not put the answer in doubt."""

    event: Literal["notice"] = "notice"
    message: str


class Understood(Model):
    """A follow-up has been made a whole question."""

    event: Literal["understood"] = "understood"
    read_as: str


class Planned(Model):
    event: Literal["planned"] = "planned"
    plan: Plan
    planner: PlannerName
    as_of: date


class StepStarted(Model):
    event: Literal["step_started"] = "step_started"
    step: str
    plan: int


class StepEnded(Model):
    event: Literal["step_ended"] = "step_ended"
    record: StepRecord
    evidence: Evidence | None = None


class Checked(Model):
    event: Literal["checked"] = "checked"
    findings: list[Finding]
    checks: list[CheckRecord]


class Replanned(Model):
    event: Literal["replanned"] = "replanned"
    plan: Plan
    changes: list[Replan]
    planner: PlannerName | None = None
    """Of the new plan. It differs from the first where a look-up was handed to the model."""


class ModelCalled(Model):
    event: Literal["model_called"] = "model_called"
    call: ModelCall


class Exchanged(Model):
    """A request to a model has ended, with a reply or without."""

    event: Literal["exchanged"] = "exchanged"
    exchange: Exchange


class Writing(Model):
    """The answer as far as a model has written it. It is a draft: the next one, or the run's answer, replaces it."""

    event: Literal["writing"] = "writing"
    text: str


class Finished(Model):
    event: Literal["finished"] = "finished"
    run: Run


Event = (
    Started
    | Progress
    | Notice
    | Understood
    | Planned
    | StepStarted
    | StepEnded
    | Checked
    | Replanned
    | ModelCalled
    | Exchanged
    | Writing
    | Finished
)
Emit = Callable[[Event], None]
