"""A plan's typed parameters."""

import math
import re
from datetime import date, datetime
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from groundplan.core.model import Model
from groundplan.core.result import as_dates

Value = bool | int | float | str | date
Kind = Literal["integer", "number", "string", "date", "boolean"]
TypeName = Literal[Kind, "int", "float", "text", "str", "bool"]
_SYNONYMS: dict[str, Any] = {"int": "integer", "float": "number", "text": "string", "str": "string", "bool": "boolean"}
_LOCAL_DATE = re.compile(r"\d\d?([-/. ])(\d\d?|[A-Z][a-z]{2,8})\1\d{4}|\d{4}([/.])\d\d?\2\d\d?")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Param(Model):
    type: TypeName | None = None
    default: Value | list[Value] | None = Field(None, description="With no default, the parameter is required.")
    description: str | None = None
    values: str | None = Field(
        None, pattern=r"^[^.]+\..+$", description="source.table.column: where a question's value is looked up."
    )
    required: bool = Field(False, description="A question must give it. Its default is then only for `run`.")

    @model_validator(mode="after")
    def _default_fits(self) -> Self:
        if self.type is None and _LOCAL_DATE.fullmatch(str(self.default)):  # as text it would compare wrongly
            raise ValueError(f"write the date {self.default} as YYYY-MM-DD, or declare `type: string`")
        if self.default is not None:
            self.convert(self.default)
        return self

    @property
    def place(self) -> tuple[str | None, str, str]:
        """The source, table and column of its `values`. With one source, `table.column` will do."""
        path = self.values or ""
        first, _, rest = path.partition(".")
        table, _, column = (rest if "." in rest else path).rpartition(".")
        return first if "." in rest else None, table, column

    @property
    def kind(self) -> Kind | None:
        """The declared type, else the default's."""
        kind: Kind | None = _SYNONYMS.get(self.type or "", self.type)
        if kind:
            return kind
        example = next(iter(self.default), None) if isinstance(self.default, list) else self.default
        kinds: dict[type, Kind] = {bool: "boolean", int: "number", float: "number", str: "string", date: "date"}
        return "string" if isinstance(example, str) and len(example) > 10 else kinds.get(type(as_dates([example])[0]))

    def convert(self, value: Any) -> Any:
        """`value`, perhaps typed on a command line, as this parameter's type. Raises ValueError."""
        if isinstance(value, str) and isinstance(self.default, list):
            value = [item.strip() for item in value.split(",") if item.strip()]
        if isinstance(value, list | tuple):
            return [self._one(item) for item in value]
        return self._one(value)

    def _one(self, value: Any) -> Value:
        try:
            match self.kind:
                case "integer" | "number":
                    return _number(value, whole=self.kind == "integer")
                case "date":
                    return to_date(value)
                case "boolean":
                    return _TRUTH[str(value).lower()]
                case kind if isinstance(value, Value):
                    return str(value) if kind else value
        except (ValueError, KeyError):
            pass
        wanted = {"integer": "a whole number", "date": "a date (YYYY-MM-DD)", "boolean": "true or false"}
        raise ValueError(f"{value!r} is not {wanted.get(self.kind or '', 'a ' + (self.kind or 'plain value'))}")


def to_date(value: Any) -> date:
    if isinstance(value, datetime):
        return value.date()
    return value if isinstance(value, date) else date.fromisoformat(str(value).strip())


def _number(value: Any, whole: bool) -> int | float:
    try:
        return int(str(value))
    except ValueError:
        number = float(str(value))
    if not math.isfinite(number) or (whole and not number.is_integer()):
        raise ValueError(value)
    return int(number) if whole else number
