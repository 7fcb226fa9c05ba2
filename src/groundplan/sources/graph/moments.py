"""Dates and times as Neo4j spells them: ISO text, which may end in a zone's name, or a map of their parts."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

_PARTS = {"year": 1, "month": 1, "day": 1, "hour": 0, "minute": 0, "second": 0}
_FRACTIONS = {"millisecond": 1_000_000, "microsecond": 1000, "nanosecond": 1}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def _moment(given: Any) -> datetime:
    match given:
        case datetime():
            return given
        case date():
            return datetime.combine(given, time())
        case {"epochMillis": count} | {"epochSeconds": count} if len(given) == 1:
            return _EPOCH + timedelta(milliseconds=count * (1000 if "epochSeconds" in given else 1))
        case {"year": _} if given.keys() <= {*_PARTS, *_FRACTIONS, "timezone"}:
            nanoseconds = sum(given.get(name, 0) * worth for name, worth in _FRACTIONS.items())
            parts = {name: given.get(name, usual) for name, usual in _PARTS.items()}
            return datetime(**parts, microsecond=nanoseconds // 1000, tzinfo=_zone(given.get("timezone")))
        case str():
            text, _, zone = given.strip().removesuffix("]").partition("[")
            if short := re.fullmatch(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?", text):
                return datetime(*(int(part or 1) for part in short.groups()))  # type: ignore[arg-type]
            moment = datetime.fromisoformat(text)
            return moment if moment.tzinfo else moment.replace(tzinfo=_zone(zone))
    raise TypeError("a date is ISO text, or a map of year, month and day")


def _zone(name: str | None) -> tzinfo | None:
    if not name:
        return None
    try:
        return time.fromisoformat(f"00:00{name}").tzinfo if name[0] in "+-" or name == "Z" else ZoneInfo(name)
    except (ZoneInfoNotFoundError, OSError):
        raise ValueError(f"{name} is not a known time zone") from None


def _zoned(given: Any) -> datetime:
    return moment if (moment := _moment(given)).tzinfo else moment.replace(tzinfo=UTC)


MOMENTS: dict[str, Callable[[Any], date | time]] = {
    "date": lambda given: _moment(given).date(),
    "datetime": _zoned,
    "localdatetime": lambda given: _moment(given).replace(tzinfo=None),
    "time": time.fromisoformat,
    "localtime": time.fromisoformat,
}
