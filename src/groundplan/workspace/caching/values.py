"""Values as JSON that gives back each one with its own type. Nothing that is read from the disk is ever run."""

import hashlib
import json
from collections.abc import Callable
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

_PLAIN = frozenset({type(None), bool, int, float, str})


class Unkeepable(ValueError):
    """A value of a type that would not come back as it was."""


def _moment(value: datetime | time) -> list[Any]:
    if not (value.tzinfo is None or type(value.tzinfo) is timezone or getattr(value.tzinfo, "key", None)):
        raise Unkeepable(type(value.tzinfo))
    return [value.isoformat(), getattr(value.tzinfo, "key", None), value.fold]


def _in_zone(kind: type[datetime] | type[time]) -> Callable[[list[Any]], datetime | time]:
    def read(given: list[Any]) -> datetime | time:
        text, zone, fold = given
        value = kind.fromisoformat(text)
        return value.replace(tzinfo=ZoneInfo(zone), fold=fold) if zone else value.replace(fold=fold)

    return read


def _packed(value: Any) -> Any:
    """What JSON has stands for itself, and anything else is an object of one entry, which names its type."""
    kind = type(value)
    if kind in _PLAIN:
        return value
    if kind is list:
        return value if _PLAIN.issuperset(map(type, value)) else list(map(_packed, value))
    if kind not in _FORMS:
        raise Unkeepable(kind)
    return {kind.__name__: _FORMS[kind][0](value)}


_FORMS: dict[type, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
    tuple: (lambda value: _packed(list(value)), tuple),
    dict: (lambda value: [_packed(list(pair)) for pair in value.items()], dict),
    Decimal: (str, Decimal),
    UUID: (str, UUID),
    bytes: (bytes.hex, bytes.fromhex),
    date: (date.isoformat, date.fromisoformat),
    datetime: (_moment, _in_zone(datetime)),
    time: (_moment, _in_zone(time)),
    timedelta: (lambda value: [value.days, value.seconds, value.microseconds], lambda parts: timedelta(*parts)),
}
_READERS = {kind.__name__: read for kind, (_, read) in _FORMS.items()}


def _unpacked(tagged: dict[str, Any]) -> Any:
    ((name, form),) = tagged.items()
    return _READERS[name](form)


def written(value: Any) -> bytes:
    """Raises Unkeepable."""
    try:
        return json.dumps(_packed(value), separators=(",", ":")).encode()
    except (ValueError, RecursionError) as error:  # too many digits, or nested too deep
        raise Unkeepable(error) from None


def read(data: bytes) -> Any:
    """Raises Unkeepable, as for a time zone that this machine has lost."""
    try:
        return json.loads(data, object_hook=_unpacked)
    except (ValueError, LookupError, TypeError, ArithmeticError, RecursionError) as error:
        raise Unkeepable(error) from None


def key_of(*parts: Any) -> str:
    """1, 1.0, True and "1" each give another. Raises Unkeepable."""
    return hashlib.sha256(written(list(parts))).hexdigest()
