"""What a check is given, and what it gives back."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from groundplan.core.catalog import Profile, Table
from groundplan.core.errors import LimitError
from groundplan.core.flow import Execution, Output, Repair
from groundplan.core.plan import Step
from groundplan.core.protocols import Door, SourceView
from groundplan.core.result import Result
from groundplan.core.run import Severity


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

    def probe(self, query: str) -> Result:
        """Run a query on the step's source. It may use the step's own $references."""
        return self.view.query(query, self.output.values, self._seconds_left())

    def count(self, query: str) -> int:
        return int(self.probe(f"SELECT COUNT(*) FROM ({query}) AS counted").rows[0][0])

    def profile(self, table: Table) -> Profile:
        return self.view.profile(table, self._seconds_left())

    def _seconds_left(self) -> float:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise LimitError("The time for probes ran out.")
        return left


@dataclass(frozen=True)
class Issue:
    severity: Severity
    message: str
    repair: Repair | None = None


@dataclass(frozen=True)
class Check:
    name: str
    applies: Callable[[Step], Any]
    run: Callable[[Subject], Iterable[Issue]]
