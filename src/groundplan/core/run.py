"""A run: the record of one question, from its plans to its cited answer."""

from collections.abc import Sequence
from datetime import date, datetime
from importlib import import_module
from typing import Any, Literal

from groundplan.core.cached import Cached
from groundplan.core.decision import Decision
from groundplan.core.effects import Effect
from groundplan.core.errors import GroundplanError
from groundplan.core.model import Model
from groundplan.core.plan import Plan
from groundplan.core.provenance import Exchange, Provenance
from groundplan.core.review import Seal, Verdict
from groundplan.core.tools import ToolCall

Status = Literal["answered", "qualified", "unanswered", "denied", "failed"]
PlannerName = Literal["supplied", "playbook", "rules", "model"]
Severity = Literal["note", "warning", "error"]
Purpose = Literal["plan", "replan", "extract", "answer"]
Match = Literal["strong", "weak", "poor"]
OUT_OF_TIME = "Its probes ran past limits.check_seconds or the limits on a query."
ROWS_IN_TEXT = 12
"""How many rows the engine writes into an answer's text: enough for a year by month."""


class Finding(Model):
    check: str
    step: str
    plan: int
    severity: Severity
    message: str
    hint: str | None = None
    """What to change, for a person or a model."""
    accepted: str | None = None
    """The step's reason for accepting it, which made it a note."""
    resolved: bool = False

    @property
    def is_open(self) -> bool:
        return not self.resolved and self.severity != "note"


class CheckRecord(Model):
    """That a check ran, or why it did not. Silence is not assurance."""

    check: str
    step: str
    plan: int
    outcome: Literal["passed", "found", "not_run"]
    reason: str | None = None


class Replan(Model):
    """One change that led to plan version `plan`."""

    plan: int
    step: str
    reason: str
    by: Literal["data", "model", "engine"] = "data"
    """A repair that the data proves, a model's change, or the engine's: back to a plan that ran, or a fallback."""
    before: str | None = None
    """For a repair, the step's result without it and with it."""
    after: str | None = None
    setting: str | None = None
    """The line of configuration that would settle it for good."""


class StepRecord(Model):
    step: str
    plan: int
    status: Literal["done", "failed", "skipped"]
    reason: str | None = None
    reused: bool = False
    seconds: float = 0
    needs: list[str] = []


def below_headings(text: str, headings: Sequence[str]) -> str:
    return text.partition("\n\n")[2] if headings else text


class Passage(Model):
    source: str
    document: str
    version: str
    """Of the document's content."""
    locator: str
    text: str
    """Its headings on the first line, if it has any, then a blank line and its body."""
    score: float
    headings: list[str] = []
    effective: date | None = None
    lapsed: str | None = None
    """Why its document is not in force on the run's date."""
    match: Match | None = None
    """How well it answers the query. Only the first few of a `search` step are judged."""

    @property
    def body(self) -> str:
        return below_headings(self.text, self.headings)

    @property
    def origin(self) -> tuple[str, str, str]:
        """Equal for passages of one document, even where corpora repeat an id."""
        return self.source, self.document, self.version

    @property
    def place(self) -> str:
        return f"{self.document} ({self.locator})"


class Evidence(Model):
    step: str
    plan: int
    columns: list[str]
    rows: list[list[Any]]
    truncated: bool = False
    passages: list[Passage] = []
    source: str | None = None
    query: str | None = None
    decision: Decision | None = None
    partial: list[str] = []
    """The tables, or the sources of documents, of which the step saw only the user's part."""
    masked: list[str] = []
    personal: list[str] = []
    """The columns that hold a mask, and those of which models got tokens."""
    call: ToolCall | None = None
    cached: Cached | None = None
    fallback: bool = False
    """Whether the source's fallback was read in its place."""

    def position(self, column: str) -> int:
        """Whatever the case of its name."""
        return [name.lower() for name in self.columns].index(column.lower())


class Cite(Model):
    """A cell in the latest evidence of `step`. Row and column count from 0."""

    step: str
    row: int
    column: int


class PassageCite(Model):
    """A passage in the latest evidence of `step`, counted from 0."""

    step: str
    passage: int


class Binding(Model):
    """A number, date, name or quote in a claim's text, and what bears it out."""

    start: int
    end: int
    cites: list[Cite | PassageCite]
    working: str | None = None
    """For a figure that no cell holds, the arithmetic that gives it."""


class Claim(Model):
    text: str
    cites: list[Cite | PassageCite]
    verified: bool
    problem: str | None = None
    """Why it is not verified."""
    start: int | None = None
    """Where it stands in the whole text."""
    bindings: list[Binding] = []

    @property
    def mark(self) -> str:
        """What follows it in an answer's text."""
        return "" if self.verified else f" [not verified: {self.problem}]"


class Answer(Model):
    text: str
    columns: list[str]
    rows: list[list[Any]]
    passages: list[Passage] = []
    claims: list[Claim] = []
    confidence: float | None = None
    confidence_reasons: list[str] = []
    writer: Literal["engine", "model"] = "engine"


class ModelCall(Model):
    model: str
    purpose: Purpose
    input_tokens: int
    output_tokens: int
    seconds: float


class Usage(Model):
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0


class Unsettled(Model):
    """What kept the rules from answering, and ways to go on."""

    words: list[str] = []
    """Those that stand for nothing in the data, or for several things."""
    choices: dict[str, list[str]] = {}
    """For such a word, each `table` or `table.column` that it might mean, the likeliest first."""
    readings: list[str] = []
    draft: Plan | None = None
    """The nearest that the rules came. It has not been run, and is a start for a plan of one's own."""
    suggestions: list[str] = []
    """Questions that they can answer on this data."""


class RunSummary(Model):
    id: str
    started: datetime
    question: str | None
    user: str | None
    status: Status


class Run(RunSummary):
    as_of: date
    follows: str | None = None
    """The id of the run before it in a conversation."""
    read_as: str | None = None
    """The whole question, as a follow-up was understood. None where the question stood alone."""
    meanings: dict[str, str] = {}
    """What the asker said that words stand for, here or earlier in the conversation."""
    reason: str | None = None
    unsettled: Unsettled | None = None
    planner: PlannerName | None = None
    review: Literal["pending", "approved", "rejected"] | None = None
    held_because: list[str] = []
    verdict: Verdict | None = None
    effects: list[Effect] = []
    """The calls with side effects that its answer proposes, in the plan's order, and what became of each."""
    plans: list[Plan] = []
    plan_cached: Cached | None = None
    replans: list[Replan] = []
    steps: list[StepRecord] = []
    findings: list[Finding] = []
    checks: list[CheckRecord] = []
    evidence: list[Evidence] = []
    answer: Answer | None = None
    notices: list[str] = []
    calls: list[ModelCall] = []
    exchanges: list[Exchange] = []
    usage: Usage = Usage()
    provenance: Provenance | None = None
    seal: Seal | None = None

    @property
    def whole_question(self) -> str | None:
        """What was answered, in words that need no earlier run."""
        return self.read_as or self.question

    @property
    def latest_evidence(self) -> list[Evidence]:
        """That of the last plan."""
        return [evidence for evidence in self.evidence if evidence.plan == len(self.plans)]

    def report(self, format: Literal["html", "markdown", "csv"] = "html", step: str | None = None) -> str:
        """The run as a document or, as CSV, the rows of one `step`: by default the answer's."""
        if format not in ("html", "markdown", "csv"):
            raise GroundplanError(f"There is no format {format}. Choose html, markdown or csv.")
        if step and format != "csv":
            raise GroundplanError("Only a CSV report is of one step.")
        return self._rendered(format, *([step] if step else []))

    def _repr_html_(self) -> str:
        return self._rendered("notebook")

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """A notebook stores this beside the HTML. The default would hold every row."""
        printer.text(f"Run {self.id}: {self.status}\n{self.answer.text if self.answer else self.reason}")

    def _rendered(self, form: str, *arguments: str) -> str:
        # The one place where core reaches upwards: a notebook asks the object itself how to show it.
        return str(getattr(import_module("groundplan.report"), form)(self, *arguments))
