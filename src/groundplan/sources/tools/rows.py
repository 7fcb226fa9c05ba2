"""Whatever a tool returns, as typed rows."""

import dataclasses
import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from itertools import islice
from numbers import Integral, Real
from pathlib import PurePath
from typing import Any
from uuid import UUID

from pydantic import BaseModel, RootModel

from groundplan.core.errors import LimitError, QueryError, SourceError
from groundplan.core.json_schema import Shape
from groundplan.core.result import Result, distinct_names, to_json
from groundplan.core.words import did_you_mean, whole_characters

MAX_REPLY_MB = 64
MAX_COLUMNS = 1000
MAX_DEPTH = 20
_BYTES_A_VALUE = 16
_VALUE = "value"
_ZONED = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)", re.ASCII)
_TYPES: dict[frozenset[type], str] = {
    frozenset({bool}): "BOOLEAN",
    frozenset({float}): "DOUBLE",
    frozenset({bytes}): "BLOB",
    frozenset({date}): "DATE",
    frozenset({datetime}): "TIMESTAMP",
    frozenset({time}): "TIME",
    frozenset({timedelta}): "INTERVAL",
}


def as_result(tool: str, returned: Any, most: int) -> Result:
    """A scalar or a record is one row, a sequence of them is rows, and None is no row."""
    reader, returned = _Reader(tool), _unwrapped(returned)
    items = [] if returned is None else list(islice(returned, most + 1)) if _is_sequence(returned) else [returned]
    records = [reader.plain(item) for item in items[:most]]
    if not any(isinstance(each, dict) for each in records):
        records = [{_VALUE: each} for each in records]
    elif not all(isinstance(each, dict) for each in records):
        raise QueryError(f"The tool {tool} returned a list of both mappings and other values, which makes no table.")
    names = list(dict.fromkeys(name for each in records for name in each))
    if len(names) > MAX_COLUMNS:
        raise LimitError(f"The tool {tool} returned more than {MAX_COLUMNS:,} columns. Return a list of rows.")
    reader.spend(_BYTES_A_VALUE * (len(names) * len(records) - sum(map(len, records))))
    typed = [_typed([each.get(name) for each in records]) for name in names]
    rows = list(zip(*(values for _, values in typed), strict=True))
    return Result(distinct_names(names), rows, tuple(kind for kind, _ in typed), truncated=len(items) > most)


def with_columns(result: Result, promised: Sequence[str] | None) -> Result:
    """With those that its schema promises, though no row has them. Even no rows have a column."""
    present = {name.lower() for name in result.columns}
    lacking = [name for name in promised or ([] if present else [_VALUE]) if name.lower() not in present]
    rows = [(*row, *[None] * len(lacking)) for row in result.rows] if lacking else result.rows
    return Result(
        (*result.columns, *lacking), rows, (*(result.types or ()), *["VARCHAR"] * len(lacking)), result.truncated
    )


def only_columns(tool: str, result: Result, stated: Sequence[str]) -> Result:
    present = {name.lower() for name in result.columns}
    for name in (name for name in stated if result.rows and name.lower() not in present):
        hint = did_you_mean(name, result.columns)
        raise SourceError(f"No row from the tool {tool} has {name}, which is in tools.{tool}.columns.{hint}")
    return with_columns(result, stated).only(stated)


def columns_of(shape: Shape) -> tuple[str, ...] | None:
    """Those that a value of this shape gives."""
    row = shape.item if shape.types == {"array"} else shape
    if row.types and row.types <= {"string", "integer", "number", "boolean"}:
        return (_VALUE,)
    return row.fields and distinct_names(row.fields)


def too_large(tool: str) -> LimitError:
    return LimitError(f"The reply of the tool {tool} is larger than {MAX_REPLY_MB} MB. Ask it for less.")


class _Reader:
    """Counts as it goes, since a small value that holds itself many times over is a huge one."""

    def __init__(self, tool: str) -> None:
        self._tool, self._room = tool, MAX_REPLY_MB << 20

    def spend(self, size: int) -> None:
        self._room -= size
        if self._room < 0:
            raise too_large(self._tool)

    def plain(self, value: Any, depth: int = 0) -> Any:
        """Of built-in types only, so that it can leave the process that made it."""
        self.spend(_BYTES_A_VALUE + (len(value) if isinstance(value, str | bytes) else 0))
        if depth > MAX_DEPTH:
            raise LimitError(f"The reply of the tool {self._tool} is nested more than {MAX_DEPTH} deep.")
        match value := _unwrapped(value):
            case None | bool() | bytes():
                return value
            case str() | UUID() | PurePath():
                return whole_characters(str(value))
            case Integral():
                if int(value).bit_length() > 1000:
                    raise LimitError(f"The tool {self._tool} returned a number of more than 300 digits.")
                return int(value)
            case Decimal():
                return value if value.is_finite() and abs(value.adjusted()) < 300 else self.plain(float(value))
            case Real():
                return float(value) if math.isfinite(value) else None
            case datetime() | date() | time() | timedelta():
                return _moment(value)
            case Mapping():
                self.spend(sum(len(name) for name in value if isinstance(name, str) and len(name) > _BYTES_A_VALUE))
                fields = {self._name(name): self.plain(item, depth + 1) for name, item in value.items()}
                if len(fields) < len(value):
                    raise QueryError(f"The tool {self._tool} returned a mapping with two keys that read the same.")
                return fields
            case _ if _is_sequence(value):
                return [self.plain(item, depth + 1) for item in value]
        raise QueryError(f"The tool {self._tool} returned a {type(value).__name__}, which cannot be put in a table.")

    def _name(self, key: Any) -> str:
        return key if type(key) is str and key.isascii() else str(self.plain(key, MAX_DEPTH - 1))


def _unwrapped(value: Any) -> Any:
    """A record of any sort as a mapping, and a data frame or an array as a list."""
    if type(value) in (str, int, float, dict, list):
        return value
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, RootModel):
        return _unwrapped(value.root)
    if isinstance(value, BaseModel):
        return value.model_dump(by_alias=False)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, set | frozenset):  # whose order differs from one process to the next
        return sorted(value, key=repr)
    if type(value).__name__ == "MontyClassProxy":
        return value.attributes
    if type(value).__name__ == "DataFrame":
        return value.to_dicts() if hasattr(value, "to_dicts") else _pandas_rows(value)
    return next((getattr(value, way)() for way in ("_asdict", "tolist") if hasattr(value, way)), value)


def _pandas_rows(frame: Any) -> Any:
    """After a groupby, the index says what each row is."""
    return (frame.reset_index() if any(frame.index.names) else frame).to_dict("records")


def _is_sequence(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _moment(value: date | time | timedelta) -> Any:
    if value != value:  # pandas' NaT
        return None
    if isinstance(value, datetime):
        moment = value.astimezone(UTC) if value.tzinfo else value
        return datetime.combine(moment.date(), moment.time())
    if isinstance(value, timedelta):
        return timedelta(value.days, value.seconds, value.microseconds)
    return date.fromordinal(value.toordinal()) if isinstance(value, date) else value.replace(tzinfo=None)


def _typed(values: list[Any]) -> tuple[str, list[Any]]:
    """A column's DuckDB type, and its values in that type. As VARCHAR, later steps work out what they can."""
    present = [value for value in values if value is not None]
    kinds = frozenset(map(type, present))
    if kind := _TYPES.get(kinds):
        return kind, values
    if kinds == {str} and all(map(_ZONED.fullmatch, present)):  # as text, they would sort by their own clocks
        with suppress(ValueError, OverflowError):
            return "TIMESTAMP WITH TIME ZONE", [
                each and datetime.fromisoformat(each).astimezone(UTC) for each in values
            ]
    if {float, Decimal} <= kinds <= {int, float, Decimal}:
        return _typed([Decimal(repr(each)) if type(each) is float else each for each in values])
    if kinds and kinds <= {int, Decimal} and (kind := _exact(present, has_decimals=Decimal in kinds)):
        return kind, values
    if kinds and kinds <= {int, float, Decimal}:
        return "DOUBLE", [None if value is None else float(value) for value in values]
    if kinds == {list}:
        items = [item for value in present for item in value]
        if (kind := _typed(items)[0]) in ("BIGINT", "DOUBLE", "BOOLEAN", "DATE") or {*map(type, items)} <= {str}:
            return f"{kind}[]", values
    if kinds and kinds <= {list, dict}:
        return "JSON", to_json(values)
    return "VARCHAR", [json.dumps(to_json(each)) if isinstance(each, list | dict) else each for each in values]


def _exact(numbers: list[int | Decimal], has_decimals: bool) -> str | None:
    largest = max(abs(int(number)) for number in numbers)
    if not has_decimals:
        return "BIGINT" if largest < 2**63 else "HUGEINT" if largest < 2**127 else None
    scale = max(0, *(-int(number.as_tuple().exponent) for number in numbers if isinstance(number, Decimal)))
    return f"DECIMAL(38,{scale})" if len(str(largest)) + scale <= 38 and scale <= 12 else None
