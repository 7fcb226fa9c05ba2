"""The functions that a script may call."""

import math
import uuid
from collections.abc import Callable, Sized
from datetime import UTC, datetime
from typing import Any, TypeVar

from groundplan.core.result import to_json
from groundplan.sources.graph.draft import MAX_ELEMENTS, Edge, Node
from groundplan.sources.graph.moments import MOMENTS
from groundplan.sources.graph.script.state import Script

S = TypeVar("S", bound=Sized)


def call(script: Script, name: str, arguments: list[Any]) -> Any:
    if name == "coalesce":
        return next((argument for argument in arguments if argument is not None), None)
    if not arguments and name in _OF_THE_LOAD:
        script.draft.note([""], f"{name}() gives a new value each time that the script is loaded ({{}}).", script.place)
        return _OF_THE_LOAD[name](datetime.now(UTC))
    if name not in _FUNCTIONS:
        raise script.refusal(f"{name}() is not worked out in a script. Write the value instead.")
    if name == "duration":
        script.draft.note([""], "A duration is kept as text, such as P1DT2H ({}).", script.place)
    try:
        return None if None in arguments else _FUNCTIONS[name](*arguments)
    except (TypeError, AttributeError, KeyError):
        raise script.refusal(f"{name}() does not take these values.") from None


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def checked_size(value: S) -> S:
    if len(value) > MAX_ELEMENTS:
        raise ValueError(f"a list or a text is longer than {MAX_ELEMENTS:,}")
    return value


def properties_of(value: Any) -> dict[str, Any]:
    if isinstance(value, Node | Edge):
        return value.properties
    if not isinstance(value, dict):
        raise TypeError("only a node, a relationship or a map has properties")
    return value


def to_text(value: Any) -> str:
    if isinstance(value, list | dict | Node | Edge):
        raise TypeError("only a single value can be text")
    return str(value).lower() if isinstance(value, bool) else str(to_json(value))


def _to_float(value: Any) -> float | None:
    try:
        return None if "_" in str(value) else float(value)
    except ValueError:
        return None


def _to_integer(value: Any) -> int | None:
    if (number := _to_float(value)) is None or not math.isfinite(number):
        return None
    try:
        return int(value)
    except ValueError:
        return int(number)


def _range(first: int, last: int, step: int = 1) -> list[int]:
    return list(checked_size(range(first, last + (1 if step > 0 else -1), step)))


def _replace(text: str, old: str, new: str) -> str:
    checked_size(range(len(text) + text.count(old) * (len(new) - len(old))))
    return text.replace(old, new)


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **MOMENTS,
    "point": lambda given: dict(properties_of(given)),
    "duration": lambda given: str.strip(given),
    "tostring": to_text,
    "tointeger": _to_integer,
    "tofloat": _to_float,
    "toboolean": lambda value: (
        value != 0 if is_number(value) else {"true": True, "false": False}.get(to_text(value).strip().lower())
    ),
    "tolower": str.lower,
    "toupper": str.upper,
    "trim": lambda text: str.strip(text),
    "replace": _replace,
    "split": lambda text, separator: text.split(separator) if separator else list(text),
    "substring": lambda text, start, length=None: text[start:][:length],
    "left": lambda text, length: text[:length],
    "size": len,
    "range": _range,
    "head": lambda items: items[0] if items else None,
    "last": lambda items: items[-1] if items else None,
    "abs": abs,
    "round": lambda number: float(math.floor(number + 0.5)),
    "floor": lambda number: float(math.floor(number)),
    "ceil": lambda number: float(math.ceil(number)),
    "labels": lambda node: list(node.labels),
    "type": lambda edge: edge.type,
    "keys": lambda value: list(properties_of(value)),
    "properties": lambda value: dict(properties_of(value)),
}
_OF_THE_LOAD: dict[str, Callable[[datetime], Any]] = {
    "date": datetime.date,
    "datetime": lambda now: now,
    "localdatetime": lambda now: now.replace(tzinfo=None),
    "timestamp": lambda now: int(now.timestamp() * 1000),
    "randomuuid": lambda _: str(uuid.uuid4()),
}
