"""The signals that tell how often an answer by the rules is right, and what benchmarks/confidence.py fitted to them."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import exp, floor

from groundplan.core.plan import SqlStep
from groundplan.core.run import Answer, Run
from groundplan.sql.parse import parse
from groundplan.sql.tables import tables_used

_LONG_QUESTION = 16  # words
Signals = Mapping[str, int]
"""How much of each risk an answer has. 0 is none."""


@dataclass(frozen=True)
class Calibration:
    """In log-odds that the answer is right."""

    base: float
    costs: Mapping[str, float]
    """Of each signal. None is negative, so a risk never raises the figure."""
    allowance: float
    """Taken off because the benchmarks were studied: as much as they gained on their first, blind run."""

    def figure(self, signals: Signals) -> float:
        odds = self.base - self.allowance - sum(cost * signals[name] for name, cost in self.costs.items())
        return floor(100 / (1 + exp(-odds))) / 100


QUERIES = Calibration(3.21, {"doubt": 1.76, "joins": 0.86, "length": 0.95}, allowance=1.03)
LOOKUPS = Calibration(2.85, {"doubt": 0.87, "rivals": 1.04}, allowance=0.47)


def query_signals(run: Run, answer: Answer, step: SqlStep, dialect: str) -> Signals:
    """`step` is the query as the rules compiled it, before any repair."""
    tables = {use.name.lower() for use in tables_used(parse(step.query, dialect))}
    return {
        "doubt": _is_in_doubt(run, answer),
        "joins": min(len(tables) - 1, 2),
        "length": len((run.whole_question or "").split()) > _LONG_QUESTION,
    }


def lookup_signals(run: Run, answer: Answer) -> Signals:
    return {"doubt": _is_in_doubt(run, answer), "rivals": len(answer.passages) - 1}


def _is_in_doubt(run: Run, answer: Answer) -> bool:
    """A check that could not run counts too, or the warning that it withheld would raise the figure."""
    is_unchecked = any(each.outcome == "not_run" and each.plan == len(run.plans) for each in run.checks)
    return (
        is_unchecked or any(each.is_open for each in run.findings) or not all(claim.verified for claim in answer.claims)
    )
