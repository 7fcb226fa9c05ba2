"""The SQL that a step holds, whatever its kind."""

from groundplan.core.plan import DecideStep, Step
from groundplan.sql.dialects import quote
from groundplan.sql.parse import Reference, references


def step_query(step: Step) -> str:
    """The step's query. A `decide` step's gives the verdict of each of its rules on each option."""
    if not isinstance(step, DecideStep):
        return step.query
    verdicts = ", ".join(f"CAST(({rule.when}\n) AS BOOLEAN)" for rule in step.exclude)
    return f"SELECT {verdicts or 1} FROM {quote(step.from_)}"


def step_references(step: Step, dialect: str) -> list[Reference]:
    found = references(step_query(step), dialect)
    if isinstance(step, DecideStep) and isinstance(step.take, str):
        found += references(step.take)
    return found
