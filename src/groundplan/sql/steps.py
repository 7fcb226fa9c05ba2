"""The SQL that a step holds, whatever its kind."""

from groundplan.core.flow import Schedule
from groundplan.core.plan import DecideStep, Exclusion, SqlStep, Step
from groundplan.core.protocols import Door
from groundplan.core.words import quote
from groundplan.sql.parse import Reference, parse, references
from groundplan.sql.tables import tables_used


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


def read_apart(step: SqlStep, schedule: Schedule, door: Door) -> list[set[str]]:
    """The tables of the step's source that are read by each other step whose rows later meet this one's."""
    view, ours = door.source(step.source), schedule.downstream(step.id)
    others = (each for each in schedule.steps if isinstance(each, SqlStep) and each.id != step.id)
    return [
        {view.catalog()[use.name].name for use in tables_used(parse(other.query, view.dialect))}
        for other in others
        if door.source(other.source) is view and ours & schedule.downstream(other.id)
    ]
