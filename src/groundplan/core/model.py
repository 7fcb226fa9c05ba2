"""The base of every value that users write or read."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from groundplan.core.errors import GroundplanError
from groundplan.core.words import did_you_mean

M = TypeVar("M", bound="Model")
OneOrMany = Annotated[
    tuple[str, ...],
    BeforeValidator(
        lambda given: (given,) if isinstance(given, str) else given, json_schema_input_type=list[str] | str
    ),
]


class Model(BaseModel):
    """Frozen, and strict about unknown fields, so that a misspelt setting is never ignored."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        validate_by_name=True,
        serialize_by_alias=True,
        defer_build=True,  # a command uses few of the models; pydantic 2.14 builds them safely from any thread
    )


def validated(model: type[M], data: Any, origin: str, error: type[GroundplanError]) -> M:
    """What a user wrote as a `model`, or an `error` that lists every problem with its place."""
    if not isinstance(data, Mapping):
        raise error(f"{origin} is {'empty' if data is None else 'not a mapping of fields (name: value)'}.")
    try:
        return model.model_validate(data)
    except ValidationError as invalid:
        schema = model.model_json_schema()
        fields = {name for part in (schema, *schema.get("$defs", {}).values()) for name in part.get("properties", ())}
        problems: dict[str, str] = {}
        for detail in invalid.errors():
            known = set(schema.get("properties", fields)) if len(detail["loc"]) == 1 else fields
            problems.setdefault(_place(data, detail["loc"]), _explain(detail, known))
        lines = [f"  {place}: {text}" if place else f"  {text}" for place, text in problems.items()]
        raise error("\n".join([f"{origin} is not valid:", *lines[:20]])) from None


def _place(data: Any, path: tuple[int | str, ...]) -> str:
    """The path as the user wrote it: pydantic adds the names of the union members that it tried."""
    place = ""
    for before, part in pairwise([None, *path]):
        if isinstance(before, int) and isinstance(data, Mapping) and data.get("kind") == part:
            continue  # a step's kind, even where it has a field of that name
        if isinstance(data, list | tuple) and isinstance(part, int) and part < len(data):
            data = data[part]
            place += f"[{data.get('id', part) if isinstance(data, Mapping) else part}]"
        elif isinstance(data, Mapping) and part in data:
            data = data[part]
            place += f".{part}"
        elif isinstance(data, Mapping) and part == path[-1] and str(part).isidentifier():
            place += f".{part}"
    return place.lstrip(".")


def _explain(detail: Mapping[str, Any], fields: set[str]) -> str:
    match detail["type"]:
        case "extra_forbidden":
            name = str(detail["loc"][-1])
            return f"unknown field.{did_you_mean(name, fields - {name}, or_list=False)}"
        case "missing":
            return "this field is required."
        case "union_tag_not_found":
            return "a step needs a kind."
        case "union_tag_invalid":
            return f"the kind {detail['ctx']['tag']!r} is not one of {detail['ctx']['expected_tags']}."
        case "date_from_datetime_parsing" | "date_parsing":
            return "must be a date, written as YYYY-MM-DD."
        case "tuple_type":
            return "is empty." if detail["input"] is None else "must be a list."
        case "model_type" | "dict_type" | "model_attributes_type":
            return "must be a mapping."
        case _:
            text = str(detail["msg"]).removeprefix("Value error, ")
            return text if text.endswith((".", "?")) else f"{text}."
