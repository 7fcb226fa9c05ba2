"""Notes on each finished step how the policy bore on it."""

from collections.abc import Mapping
from dataclasses import replace

from groundplan.core.catalog import Catalog, Column, Table
from groundplan.core.flow import Marks, Output
from groundplan.core.plan import ComputeStep, CypherStep, DecideStep, SearchStep, SqlStep, Step, ToolStep
from groundplan.core.protocols import Door
from groundplan.sql.marks import marks_of
from groundplan.sql.parse import parse
from groundplan.sql.steps import step_query


def marked(step: Step, output: Output, needed: Mapping[str, Output], door: Door) -> Output:
    marks, names = Marks(), output.result.columns
    personal = {f"{name}.{column}".lower() for name, each in needed.items() for column in each.marks.personal}
    match step:
        case SqlStep():
            view = door.source(step.source)
            marks = marks_of(parse(output.query or step.query, view.dialect), view.catalog(), names, personal)
        case CypherStep():
            marks = door.graph(step.source).marks(step.query, names, personal)
        case ToolStep():
            marks = output.marks
        case SearchStep():
            marks = Marks(tuple(filter(door.documents.is_partial, door.documents.sources(step.source))))
        case ComputeStep():
            marks = marks_of(parse(step.query, "duckdb"), _catalog(needed), names, personal)
        case DecideStep():
            options = next(each.marks for name, each in needed.items() if name.lower() == step.from_.lower())
            tested = (
                marks_of(parse(step_query(step), "duckdb"), _catalog(needed), names).misused if step.exclude else ()
            )
            used = {name.lower() for name in (step.option, *(criterion.by for criterion in step.rank))}
            ranked = (f"{step.from_}.{name}" for name in options.masked if name.lower() in used)
            marks = Marks((), options.masked, options.personal, (*tested, *ranked))
    masked = (f"{name}.{column}" for name, each in needed.items() for column in each.marks.masked)
    bound = (each for each in masked if each.lower() in output.values)
    return replace(output, marks=replace(marks, misused=tuple(dict.fromkeys((*marks.misused, *bound)))))


def _catalog(needed: Mapping[str, Output]) -> Catalog:
    def columns(output: Output) -> tuple[Column, ...]:
        marks = output.marks
        return tuple(
            Column(name=name, type="", masked=name in marks.masked, personal=name in marks.personal)
            for name in output.result.columns
        )

    return Catalog(tables=tuple(Table(name=name, columns=columns(output)) for name, output in needed.items()))
