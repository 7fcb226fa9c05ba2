"""The SQL and the $references that a step holds, whatever its kind."""

import re
from collections.abc import Mapping
from typing import Any

from groundplan import cypher
from groundplan.core.errors import QueryError
from groundplan.core.flow import Schedule
from groundplan.core.plan import (
    CypherStep,
    DecideStep,
    Exclusion,
    ExtractStep,
    QueryStep,
    SearchStep,
    SqlStep,
    Step,
    ToolStep,
)
from groundplan.core.protocols import Door
from groundplan.core.reference import IN_PROSE, Reference, reference_at, references_in_prose
from groundplan.core.result import figure
from groundplan.core.tools import references_in_arguments
from groundplan.core.words import counted, quote
from groundplan.sql.parse import parse, references
from groundplan.sql.tables import tables_used


def step_query(step: QueryStep) -> str:
    """The step's query. A `decide` step's gives the verdict of each of its rules on each option."""
    if not isinstance(step, DecideStep):
        return step.query
    verdicts = ", ".join(map(verdict_sql, step.exclude))
    return f"SELECT {verdicts or 1} FROM {quote(step.from_)}"


def verdict_sql(rule: Exclusion) -> str:
    """The one form in which a rule is both approved and run. The line break ends any comment in it."""
    return f"CAST(({rule.when}\n) AS BOOLEAN)"


def step_references(step: Step, dialect: str) -> list[Reference]:
    if isinstance(step, SearchStep | ExtractStep):
        return references_in_prose(_prose(step))
    if isinstance(step, CypherStep):
        return cypher.references(step.query)
    if isinstance(step, ToolStep):
        return references_in_arguments(step)
    found = references(step_query(step), dialect)
    if isinstance(step, DecideStep) and isinstance(step.take, str):
        found += references(step.take)
    return found


def filled_in(step: SearchStep | ExtractStep, values: Mapping[str, Any]) -> str:
    """Its query or its question, with each reference's value as text."""

    def value_of(found: re.Match[str]) -> str:
        if not found[1]:
            return "$"
        reference = reference_at(found)
        given = values[reference.key]
        if reference.column and len(given) != 1:
            raise QueryError(f"{reference} must be exactly one value here, and has {counted(len(given), 'row')}.")
        if None in (items := given if isinstance(given, list) else [given]):
            raise QueryError(f"{reference} is NULL, so there is nothing to look for.")
        return ", ".join(figure(item, exact=True) for item in items)

    return IN_PROSE.sub(value_of, _prose(step))


def as_prose(text: str) -> str:
    """A user's words, with nothing in them that reads as a reference."""
    return re.sub(r"\$(?![\d\s]|$)", "$$", text) if "$$" not in text else text.replace("$", "$$")


def _prose(step: SearchStep | ExtractStep) -> str:
    return step.query if isinstance(step, SearchStep) else step.question


def read_apart(step: SqlStep, schedule: Schedule, door: Door) -> list[set[str]]:
    """The tables of the step's source that are read by each other step whose rows later meet this one's."""
    view, ours = door.source(step.source), schedule.downstream(step.id)
    others = (each for each in schedule.steps if isinstance(each, SqlStep) and each.id != step.id)
    return [
        {view.catalog()[use.name].name for use in tables_used(parse(other.query, view.dialect))}
        for other in others
        if door.source(other.source) is view and ours & schedule.downstream(other.id)
    ]
