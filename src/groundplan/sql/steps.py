"""The SQL that a step holds, whatever its kind."""

from groundplan.core.plan import DecideStep, Exclusion, Step
from groundplan.core.words import quote
from groundplan.sql.parse import Reference, references


def step_query(step: Step) -> str:
    """The step's query. A `decide` step's gives the verdict of each of its rules on each option."""
    if not isinstance(step, DecideStep):
        return step.query
    verdicts = ", ".join(map(verdict_sql, step.exclude))
    return f"SELECT {verdicts or 1} FROM {quote(step.from_)}"


def verdict_sql(rule: Exclusion) -> str:
    """The one form in which a rule is both approved and run. The line break ends any comment in it."""
    return f"CAST(({rule.when}\n) AS BOOLEAN)"


def step_references(step: Step, dialect: str) -> list[Reference]:
    found = references(step_query(step), dialect)
    if isinstance(step, DecideStep) and isinstance(step.take, str):
        found += references(step.take)
    return found
