"""Approves a plan as a whole before any step runs: the guard, the policy, and every table and column that it names."""

from collections.abc import Iterator, Sequence

from groundplan.core.errors import QueryError, RunError
from groundplan.core.flow import Schedule
from groundplan.core.plan import (
    EXTRACT_COLUMNS,
    SEARCH_COLUMNS,
    CypherStep,
    DecideStep,
    ExtractStep,
    SearchStep,
    SqlStep,
    Step,
    ToolStep,
)
from groundplan.core.protocols import Door
from groundplan.core.words import did_you_mean
from groundplan.policy.tools import sources_behind
from groundplan.sql.guard import guard
from groundplan.sql.names import check_names, is_among, result_columns
from groundplan.sql.parse import parse
from groundplan.sql.steps import step_query, step_references

_Columns = dict[str, Sequence[str] | None]


def refusals(schedule: Schedule, door: Door) -> dict[str, RunError]:
    """Why each step that must not run may not. Empty for an approved plan."""
    columns: _Columns = dict.fromkeys(schedule.plan.ids)
    refused: dict[str, RunError] = {}
    for step in schedule.steps:
        try:
            columns[step.id], dialect = _approve_query(step, columns, schedule, door)
            if problems := list(_unknown_columns(step, dialect, columns)):
                raise QueryError(" ".join(dict.fromkeys(problems)))
        except RunError as error:
            refused[step.id] = error
    return refused


def _approve_query(step: Step, columns: _Columns, schedule: Schedule, door: Door) -> tuple[Sequence[str] | None, str]:
    """The columns that the step may produce, and its dialect."""
    if isinstance(step, SearchStep):
        door.documents.sources(step.source)
        return SEARCH_COLUMNS, "duckdb"
    if isinstance(step, ExtractStep):
        return EXTRACT_COLUMNS, "duckdb"
    if isinstance(step, SqlStep):
        view = door.source(step.source)
        view.approve(step.query)
        return result_columns(parse(step.query, view.dialect), view.catalog().columns), view.dialect
    if isinstance(step, CypherStep):
        graph = door.graph(step.source)
        graph.approve(step.query)
        return graph.columns(step.query), graph.dialect
    if isinstance(step, ToolStep):
        return door.tools.approve(step, sources_behind(step, schedule, door)).columns, "duckdb"
    query = parse(step_query(step), "duckdb")
    guard(query)
    check_names(query, {name: names for name, names in columns.items() if name != step.id}, noun="step")
    return _of(step.from_, columns) if isinstance(step, DecideStep) else result_columns(query, columns), "duckdb"


def _unknown_columns(step: Step, dialect: str, columns: _Columns) -> Iterator[str]:
    wanted = [(step.id, column) for column in step.expect.columns]
    wanted += [(earlier, column) for _, earlier, column in step.expect.coverage]
    wanted += [(reference.name, reference.column) for reference in step_references(step, dialect) if reference.column]
    if isinstance(step, DecideStep):
        wanted += [(step.from_, column) for column in (step.option, *(criterion.by for criterion in step.rank))]
    for owner, column in wanted:
        if (names := _of(owner, columns)) is not None and not is_among(column, names):
            yield f"The step {owner} has no column {column}.{did_you_mean(column, names)}"


def _of(step: str, columns: _Columns) -> Sequence[str] | None:
    return next(names for name, names in columns.items() if name.lower() == step.lower())
