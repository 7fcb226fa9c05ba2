"""Runs a tool step: fills in its arguments, and makes the call or, if it has side effects, only proposes it."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from groundplan.core.errors import QueryError
from groundplan.core.flow import Marks, Output, Schedule
from groundplan.core.json_schema import Shape
from groundplan.core.plan import ToolStep
from groundplan.core.protocols import Door
from groundplan.core.provenance import digest_of
from groundplan.core.reference import IN_PROSE, Reference, reference_at
from groundplan.core.result import Result, as_dates, distinct_names, to_json
from groundplan.core.tools import ToolCall, fillable, references_in, references_in_arguments
from groundplan.core.words import counted

_LONGEST_KEPT = 1000  # characters of one argument


def run_tool(step: ToolStep, needed: Mapping[str, Output], schedule: Schedule, door: Door) -> Output:
    """With its marks."""
    spec = door.tools.spec(step.tool)
    inputs = _Inputs(step, needed, schedule, has_dates=spec.kind == "python")
    arguments = step.args | inputs.filled(fillable(step), Shape.of(spec.parameters))
    personal, masked = list(inputs.marked("personal")), list(inputs.marked("masked"))
    call = door.tools.proposed(step.tool, arguments, personal)
    if call.side_effects:
        result = Result(distinct_names(["tool", *call.arguments]), [(call.tool, *call.arguments.values())])
    else:
        result, made = door.tools.call(call)
        call = made.model_copy(update={"arguments": dict(_kept(step, made, inputs))})
    # What a tool does with a value cannot be followed, so any column may hold it, and it may have been computed with.
    hidden = {name.partition(".")[2].lower() for name in masked}
    marks = Marks(
        masked=tuple(name for name in result.columns if name.lower() in hidden),
        personal=result.columns if personal else (),
        misused=tuple(masked),
    )
    return Output(result, inputs.values, marks=marks, call=call)


class _Inputs:
    def __init__(self, step: ToolStep, needed: Mapping[str, Output], schedule: Schedule, has_dates: bool) -> None:
        self._references, self._has_dates = references_in_arguments(step), has_dates
        self._outputs = {name.lower(): (name, output) for name, output in needed.items()}
        self._params = schedule.params
        self.values = {each.key: self._value(each) for each in self._references if not self.is_whole_step(each)}

    def is_whole_step(self, reference: Reference) -> bool:
        return reference.column is None and reference.key not in self._params

    def filled(self, given: Any, shape: Shape) -> Any:
        """In one pass over what the plan wrote, so that a $ in a value stays as it is."""
        if isinstance(given, dict):
            return {name: self.filled(item, shape.field(name)) for name, item in given.items()}
        if isinstance(given, list):
            return [self.filled(item, shape.item) for item in given]
        if not isinstance(given, str):
            return given
        if not ((found := IN_PROSE.fullmatch(given)) and found[1]):
            return IN_PROSE.sub(self._as_text, given)
        if self.is_whole_step(reference := reference_at(found)):
            return self._rows(reference, shape)
        value = self.values[reference.key]
        if reference.column is None:
            return [value] if shape.types == {"array"} and not isinstance(value, list) else value
        is_one_list = len(value) == 1 and isinstance(value[0], list) and "array" not in shape.item.types
        return value if "array" in shape.types and not is_one_list else _only(reference, value)

    def marked(self, how: str) -> Iterator[str]:
        """The columns with that mark which the arguments are made from, as `step.column`."""
        used = {reference.key for reference in self._references if reference.column or self.is_whole_step(reference)}
        for key, (name, output) in self._outputs.items():
            columns = (f"{name}.{column}" for column in getattr(output.marks, how))
            yield from (column for column in columns if key in used or column.lower() in used)

    def _value(self, reference: Reference) -> Any:
        if reference.column is None:
            return self._params[reference.key]
        return self._column(self._outputs[reference.name.lower()][1].result, reference.column)

    def _column(self, result: Result, name: str) -> list[Any]:
        return as_dates(result.values(name)) if self._has_dates else result.values(name)

    def _rows(self, reference: Reference, shape: Shape) -> Any:
        result = self._outputs[reference.key][1].result
        columns = [self._column(result, name) for name in result.columns]
        rows = [dict(zip(result.columns, row, strict=True)) for row in zip(*columns, strict=True)]
        return _only(reference, rows) if shape.types == {"object"} else rows

    def _as_text(self, found: re.Match[str]) -> str:
        if not found[1]:
            return "$"
        if self.is_whole_step(reference := reference_at(found)):
            raise QueryError(
                f"{reference} is all of a step's rows, which cannot stand in text. Name one of its columns."
            )
        value = _only(reference, self.values[reference.key]) if reference.column else self.values[reference.key]
        if None in (items := to_json(value if isinstance(value, list) else [value])):
            raise QueryError(f"{reference} is NULL, so it cannot stand in text.")
        return ", ".join(item if isinstance(item, str) else json.dumps(item, ensure_ascii=False) for item in items)


def _only(reference: Reference, values: list[Any]) -> Any:
    if len(values) != 1:
        raise QueryError(f"{reference} must be exactly one value here, and has {counted(len(values), 'row')}.")
    return values[0]


def _kept(step: ToolStep, call: ToolCall, inputs: _Inputs) -> Iterator[tuple[str, Any]]:
    """The arguments for the record, which has the earlier steps' rows already."""
    written = fillable(step)
    for name, value in to_json(call.arguments).items():
        references, text = references_in(written.get(name)), json.dumps(value, sort_keys=True)
        is_long = any(map(inputs.is_whole_step, references)) or (references and len(text) > _LONGEST_KEPT)
        yield name, {"from": written[name], "digest": digest_of(text)} if is_long else value
