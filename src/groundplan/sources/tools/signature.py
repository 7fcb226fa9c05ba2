"""What a function's annotations and docstring say of it."""

import inspect
import json
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Annotated, Any

from pydantic import ConfigDict, Field, PydanticUserError, TypeAdapter, ValidationError, create_model

from groundplan.core.errors import QueryError, SourceError
from groundplan.core.json_schema import Shape
from groundplan.sources.tools.rows import columns_of

_SECTION = re.compile(r"^(?:(?:Args|Arguments|Parameters):?$|:param )", re.MULTILINE)
_LATER_SECTION = re.compile(r"^(?:Returns|Yields|:returns?:).*", re.MULTILINE | re.DOTALL)


class Signature:
    def __init__(self, tool: str, function: Any) -> None:
        if not callable(function):
            raise SourceError(f"The tool {tool} cannot be loaded: it is a {type(function).__name__}, not a function.")
        self._tool, self._function, self._signature = tool, function, inspect.signature(function, eval_str=True)
        first, *rest = _SECTION.split(inspect.getdoc(function) or "", maxsplit=1)
        self._notes = "".join(rest)
        self.description = " ".join(" ".join([first, *_LATER_SECTION.findall(self._notes)]).split())
        given = self._signature.parameters.values()
        # Under other names, since a model keeps some for itself, such as `schema` and any that starts with _.
        self._named = {f"p{at}": p for at, p in enumerate(given) if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}
        config = ConfigDict(extra="allow" if any(each.kind == each.VAR_KEYWORD for each in given) else "forbid")
        fields: dict[str, Any] = {key: _field(each) for key, each in self._named.items()}
        self._model = create_model("Arguments", __config__=config, **fields)

    def parameters(self) -> dict[str, Any]:
        schema: dict[str, Any] = self._model.model_json_schema()
        del schema["title"]
        for name, each in schema["properties"].items():
            each.pop("title", None)
            if note := self._note(name):
                each.setdefault("description", note)
        return schema

    def columns(self) -> tuple[str, ...] | None:
        with suppress(PydanticUserError):  # it may return anything, such as a data frame
            returned = TypeAdapter(self._signature.return_annotation)
            return columns_of(Shape.of(returned.json_schema(mode="serialization", by_alias=False)))
        return None

    def bound(self, arguments: dict[str, Any]) -> Callable[[], Any]:
        try:
            valid = self._model.model_validate_json(json.dumps(arguments))
        except ValidationError as invalid:
            problems = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}." for each in invalid.errors()[:3])
            raise QueryError(" ".join([f"The arguments do not fit the tool {self._tool}.", *problems])) from None
        values = [(each, getattr(valid, key)) for key, each in self._named.items()]
        by_place = [value for each, value in values if each.kind == each.POSITIONAL_ONLY]
        by_name = {each.name: value for each, value in values if each.kind != each.POSITIONAL_ONLY}
        return partial(self._function, *by_place, **by_name, **valid.model_extra or {})

    def _note(self, name: str) -> str:
        """In Google's style or Sphinx's, with the lines that are indented under it."""
        pattern = rf"^( *)(?::param )?{name}(?: \(.*?\))?: (.*(?:\n\1 +\S.*)*)"
        return " ".join(found[2].split()) if (found := re.search(pattern, self._notes, re.MULTILINE)) else ""


def _field(parameter: inspect.Parameter) -> tuple[Any, Any]:
    kind = Any if parameter.annotation is parameter.empty else parameter.annotation
    default = ... if parameter.default is parameter.empty else parameter.default
    return Annotated[kind, Field(alias=parameter.name)], default
