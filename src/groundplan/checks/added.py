"""Runs the checks that other packages add."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from functools import partial
from typing import Any

from groundplan.checks.subject import Check, Issue, Subject
from groundplan.core.errors import LimitError, QueryError, RunError
from groundplan.core.plugins import AddedCheck, FinishedStep
from groundplan.core.result import Result
from groundplan.core.words import clipped

_MOST_WARNINGS = 20
_LONGEST_WARNING = 1000


def added(checks: Mapping[str, AddedCheck]) -> list[Check]:
    return [Check(name, lambda _: True, partial(_run, each)) for name, each in checks.items()]


def _run(check: AddedCheck, subject: Subject) -> Iterator[Issue]:
    step, output = subject.step, subject.output

    def probe(query: str) -> list[dict[str, Any]]:
        if step.kind not in ("sql", "cypher", "compute", "decide"):
            raise QueryError(f"A {step.kind} step has nothing to probe.")
        if (result := subject.tables.query(query, output.values, subject.seconds_left())).truncated:
            raise LimitError("A probe needs more rows than limits.rows.")
        return _mappings(result)

    finished = FinishedStep(
        id=step.id,
        kind=step.kind,
        source=output.source,
        query=output.query,
        columns=output.result.columns,
        rows=_mappings(output.result),
        probe=probe,
    )
    try:
        found = check(finished) or ()
        for _, message in zip(range(_MOST_WARNINGS), [found] if isinstance(found, str) else found, strict=False):
            yield Issue("warning", clipped(str(message), _LONGEST_WARNING))
    except RunError:
        raise
    except Exception as error:  # its message may hold anything
        raise QueryError(f"The check failed with {type(error).__name__}.") from error


def _mappings(result: Result) -> list[dict[str, Any]]:
    """Copies, so that a check cannot change what later plans reuse."""
    return [
        {
            name: deepcopy(cell) if isinstance(cell, list | dict) else cell
            for name, cell in zip(result.columns, row, strict=True)
        }
        for row in result.rows
    ]
