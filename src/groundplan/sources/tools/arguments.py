"""Holds a call's arguments against the tool's schema."""

import json
import math
from collections.abc import Collection, Iterator, Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from itertools import islice
from typing import TYPE_CHECKING, Any

from groundplan.core.errors import LimitError, QueryError, SourceError
from groundplan.core.result import to_json
from groundplan.core.words import clipped, did_you_mean
from groundplan.sources.tools.settings import ToolSettings

if TYPE_CHECKING:
    from jsonschema import ValidationError

MAX_ARGUMENTS_MB = 64
MAX_PROPOSED_MB = 1  # a run keeps them whole, and a person must read them
_NOUNS = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list",
    "object": "a mapping",
}


def sendable(tool: str, arguments: Mapping[str, Any], settings: ToolSettings) -> dict[str, Any]:
    """As JSON, but that the sandbox gets dates as dates."""

    def plain(value: Any) -> Any:
        match value:
            case dict():
                return {str(name): plain(item) for name, item in value.items()}
            case list() | tuple():
                return [plain(item) for item in value]
            case Decimal() if settings.has_side_effects and isinstance(to_json(value), str):
                return int(value) if value.as_tuple().exponent == 0 else to_json(value)  # no one approved another sum
            case Decimal():  # as text, or as a Decimal, it would not multiply with a rate
                return int(value) if value.as_tuple().exponent == 0 else plain(float(value))
            case date() | time() | timedelta() | float() if settings.kind == "python":
                return value
            case float() if math.isinf(value):
                raise QueryError(f"The tool {tool} cannot be given an infinite number.")
        return to_json(value)

    given: dict[str, Any] = plain(dict(arguments))
    most = MAX_PROPOSED_MB if settings.has_side_effects else MAX_ARGUMENTS_MB
    if len(json.dumps(given, default=str)) > most << 20:
        raise LimitError(f"The arguments for the tool {tool} are larger than {most} MB. Give it fewer rows or columns.")
    return given


def check_arguments(tool: str, schema: Mapping[str, Any], arguments: Mapping[str, Any], later: Collection[str]) -> None:
    """Raises one QueryError with the first few problems."""
    given, known = [*arguments, *later], schema.get("properties", {})
    # Many servers ignore what they do not know, and a misspelt filter would then filter nothing.
    is_open = any(schema.get(key) for key in ("additionalProperties", "patternProperties", "$ref", "allOf", "anyOf"))
    unknown = [] if is_open or "oneOf" in schema else [name for name in given if name not in known]
    problems = [f"It has no argument {name}.{did_you_mean(name, known)}" for name in unknown]
    problems += [f"It needs the argument {name}." for name in schema.get("required", ()) if name not in given]
    if problems := problems or list(islice(_misfits(tool, schema, arguments, is_whole=not later), 3)):
        raise QueryError(" ".join([f"The arguments do not fit the tool {tool}.", *problems]))


def _misfits(tool: str, schema: Mapping[str, Any], arguments: Mapping[str, Any], is_whole: bool) -> Iterator[str]:
    from jsonschema import Draft202012Validator, FormatChecker, SchemaError, validators
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    kind = validators.validator_for(schema, Draft202012Validator)
    try:
        kind.check_schema(dict(schema))
        # With a registry of its own, it fetches no schema that this one refers to.
        validator = kind(schema, registry=Registry(), format_checker=FormatChecker(["date"]))
        yield from (_explain(error) for error in validator.iter_errors(dict(arguments)) if is_whole or error.path)
    except (SchemaError, Unresolvable, RecursionError):
        raise SourceError(f"The tool {tool} describes its arguments with a schema that cannot be read.") from None


def _explain(error: "ValidationError") -> str:
    from jsonschema.exceptions import best_match

    if error.context:  # of several choices, null is seldom the one that was meant
        error = best_match(each for each in error.context if each.validator_value != "null") or error
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in error.absolute_path).lstrip(".")
    value = clipped(json.dumps(error.instance, default=str, ensure_ascii=False), 60)
    if error.validator == "type" and (noun := _NOUNS.get(str(error.validator_value))):
        return f"{place} must be {noun}, not {value}."
    if error.validator == "format":
        return f"{place} must be a date, written as YYYY-MM-DD, not {value}."
    return f"{place or 'Together'}: {clipped(error.message.replace(repr(error.instance), value, 1), 200)}."
