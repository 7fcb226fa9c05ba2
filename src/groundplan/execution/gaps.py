"""When a plan can go on without a source that has failed, and with what in its place."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from groundplan import cypher
from groundplan.core.errors import RunError, SourceError
from groundplan.core.flow import Output, Schedule
from groundplan.core.plan import SEARCH_COLUMNS, CypherStep, RetrievalStep, SearchStep, SqlStep, Step, ToolStep
from groundplan.core.protocols import Door
from groundplan.core.result import Result
from groundplan.sql.names import result_columns
from groundplan.sql.parse import parse


def is_partial(schedule: Schedule, errors: Mapping[str, RunError], outputs: Mapping[str, Output]) -> bool:
    """Whether these failures leave an answer. A failed step that is among the `outputs` goes on with no rows."""
    answer = schedule.plan.answer_step.id
    feeding = {step.id for step in schedule.steps if answer in schedule.downstream(step.id)}
    read = {step.id for step in schedule.steps if isinstance(step, RetrievalStep)} & feeding
    proposes = any(each.call and each.call.side_effects for each in outputs.values())
    lacks_a_call = any(isinstance(step, ToolStep) and step.id not in outputs for step in schedule.steps)
    return (
        not (proposes and lacks_a_call)  # calls that belong together are not approved in part
        and all(isinstance(error, SourceError) for error in errors.values())
        and answer not in errors
        and all(step in outputs for step in errors.keys() & feeding)
        and bool(read - errors.keys())  # an answer made of gaps alone is none
    )


def emptied(step: Step, error: RunError, door: Door) -> Output | None:
    """No rows, for an optional step whose source has failed. None if its columns cannot be told without the source."""
    if isinstance(step, RetrievalStep) and step.optional and isinstance(error, SourceError):
        with suppress(RunError):
            if columns := _columns(step, door):
                return Output(Result(tuple(columns), []))
    return None


def _columns(step: Step, door: Door) -> Sequence[str] | None:
    match step:
        case SqlStep():
            query = parse(step.query, door.source(step.source).dialect)
            return None if query.tree.is_star else result_columns(query, {})
        case CypherStep():
            return cypher.columns(step.query)
        case ToolStep():
            spec = door.tools.spec(step.tool)
            return None if spec.side_effects else spec.columns
    return SEARCH_COLUMNS


def dead_documents(step: Step, door: Door) -> dict[str, str]:
    """For a search of several sources, why each that cannot be read cannot, provided that another can."""
    names = door.documents.sources(step.source) if isinstance(step, SearchStep) else []
    dead = {}
    for name in names:
        try:
            door.documents.summary(name)
        except SourceError as error:
            dead[name] = f"{name}: {error}"
    return dead if len(dead) < len(names) else {}
