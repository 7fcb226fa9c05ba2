"""What a check is given, and what it gives back."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from groundplan.checks.contrast import contrast, differs
from groundplan.checks.facts import Facts
from groundplan.checks.step_tables import StepTables
from groundplan.core.catalog import Table
from groundplan.core.errors import LimitError
from groundplan.core.flow import Execution, Output
from groundplan.core.plan import Step
from groundplan.core.protocols import Door, SourceView, Tables
from groundplan.core.result import Result
from groundplan.core.run import Severity
from groundplan.sql.lineage import Lineage
from groundplan.sql.parse import Edit, Query, parse


@dataclass(frozen=True)
class Fix:
    """Edits to the step's query that the data proves right."""

    edits: Sequence[Edit]
    reason: str
    before: str
    after: str
    setting: str | None


@dataclass(frozen=True)
class Issue:
    severity: Severity
    message: str
    hint: str | None = None
    fix: Fix | None = None


@dataclass(frozen=True)
class Trial:
    """Edits that turned out to change the step's result."""

    step: str
    edits: Sequence[Edit]
    result: Result
    before: str
    after: str

    def issue(self, cause: str, otherwise: str, hint: str, severity: Severity = "warning") -> Issue:
        return Issue(severity, self._message(cause, otherwise), hint)

    def repair(self, cause: str, otherwise: str, hint: str, action: str, setting: str | None = None) -> Issue:
        fix = Fix(self.edits, f"{cause} {action}", self.before, self.after, setting)
        return Issue("warning", self._message(cause, otherwise), hint, fix)

    def _message(self, cause: str, otherwise: str) -> str:
        return f"{cause} As written, step {self.step} gives {self.before}; {otherwise}, {self.after}."


@dataclass(frozen=True)
class Subject:
    """A finished step. Its probes go through the caller's door and share one time budget."""

    step: Step
    execution: Execution
    door: Door
    deadline: float

    @property
    def output(self) -> Output:
        return self.execution.outputs[self.step.id]

    @property
    def view(self) -> SourceView:
        return self.door.source(self.output.source)

    @cached_property
    def tables(self) -> Tables:
        if self.output.source:
            return self.view
        inputs = {name: self.execution.output(name).result for name in self.execution.schedule.needs[self.step.id]}
        return StepTables(inputs, self.door, self.output.probes)

    @cached_property
    def query(self) -> Query:
        return parse(self.output.query or "", self.tables.dialect)

    @cached_property
    def lineage(self) -> Lineage:
        return Lineage(self.query, self.tables.catalog())

    @cached_property
    def facts(self) -> Facts:
        return Facts(self.tables, self._seconds_left)

    @property
    def purpose(self) -> str:
        """What the plan says in words that the step is for."""
        plan = self.execution.schedule.plan
        return (self.step.goal or (plan.question if self.step.id == plan.answer_step.id else None) or "").lower()

    def probe(self, query: str) -> Result:
        """Run a query on the step's tables. It may use the step's own $references."""
        if query not in (done := self.output.probes):
            done[query] = self.tables.query(query, self.output.values, self._seconds_left())
        return done[query]

    def count(self, query: str) -> int:
        return int(self.probe(f"SELECT COUNT(*) FROM ({query}) AS counted").rows[0][0])

    def trial(self, edits: Sequence[Edit], *, ordered: bool = False) -> Trial | None:
        """Run the step with these edits. None if that makes no difference."""
        before, after = self.output.result, self.probe(self.query.edited(edits))
        if not differs(before, after, ordered=ordered):
            return None
        return Trial(self.step.id, edits, after, *contrast(before, after))

    def setting(self, table: Table, name: str, value: str) -> str | None:
        """A line of configuration about one of the source's tables."""
        return self.output.source and f"sources.{self.output.source}.tables.{table.name}.{name}: {value}"

    def _seconds_left(self) -> float:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise LimitError("The time for probes ran out.")
        return left


@dataclass(frozen=True)
class Check:
    name: str
    applies: Callable[[Subject], object]
    run: Callable[[Subject], Iterable[Issue]]
