"""Dates, times and durations."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from groundplan.core.errors import QueryError
from groundplan.core.words import listing
from groundplan.cypher.translation import values as v
from groundplan.cypher.translation.operators import as_timestamp, expect, own_clock
from groundplan.cypher.translation.values import MOMENTS, Type, Value
from groundplan.cypher.translation.writer import Writer

CLOCKS = {"date": v.DATE, "localdatetime": v.TIMESTAMP, "datetime": v.ZONED}
_COMPONENTS = ("year", "quarter", "month", "week", "day", "hour", "minute", "second")
_UNITS = {
    "years": "to_months(12 * {})", "months": "to_months({})", "weeks": "to_days(7 * {})", "days": "to_days({})",
    "hours": "to_hours({})", "minutes": "to_minutes({})", "seconds": "to_seconds({})",
}  # fmt: skip
_ISO_DURATION = re.compile(
    r"P(?=.)(?:(\d{1,9})Y)?(?:(\d{1,9})M)?(?:(\d{1,9})W)?(?:(\d{1,9})D)?"
    r"(?:T(?=.)(?:(\d{1,9})H)?(?:(\d{1,9})M)?(?:(\d{1,9})S)?)?"
)


def moment(w: Writer, name: str, given: Value | None = None) -> Value:
    kind = _kind(w, name)
    if given and given.type.holds_entities:  # Neo4j would read its properties as a map's
        raise QueryError(f"{name}() takes text, a date or a map of numbers, not {given.type}.")
    if given and given.kind == "text":
        return _read(w, name, given)
    if not w.on_ladybug:
        is_local = given and name == "datetime" and given.kind in MOMENTS
        return as_timestamp(w, given) if given and is_local else Value(f"{name}({given.text if given else ''})", kind)
    if given is None:
        return Value("current_date()" if name == "date" else "current_timestamp()", kind)
    if given.kind == "map":
        keys = [key for key, _ in given.type.fields]
        if "year" not in keys or not set(keys) <= {"year", "month", "day"}:
            raise w.lacking(f"make a date from {', '.join(keys)}", "Give year, month and day, or ISO text.")
        parts = (
            Value(f"({given.text}).{key}", v.INTEGER) if key in keys else w.constant(1)
            for key in ("year", "month", "day")
        )
        given = Value(v.of_three("make_date", *parts), v.DATE)
    if expect(given, f"{name}()", *MOMENTS).type == kind or (name == "datetime" and given.type.offset is not None):
        return given
    return _as_kind(w, as_timestamp(w, own_clock(w, given)), kind)


def _kind(w: Writer, name: str) -> Type:
    return replace(v.TIMESTAMP, offset=0) if w.on_ladybug and name == "datetime" else CLOCKS[name]


def _as_kind(w: Writer, stamp: Value, kind: Type) -> Value:
    if stamp.is_constant and stamp.constant is not None and kind == v.DATE:
        return w.constant(stamp.constant.date(), is_given=stamp.given)
    return replace(w.cast(stamp, kind), type=kind)


def _read(w: Writer, name: str, text: Value) -> Value:
    """ISO text. Its date and its time of day are those that are written, whatever offset follows."""
    if isinstance(text.constant, str):
        as_timestamp(w, text)  # which refuses what is no date
        written = datetime.fromisoformat(text.constant)
        if name != "datetime":
            return w.constant(written.date() if name == "date" else written.replace(tzinfo=None), is_given=text.given)
        found = w.constant(written.replace(tzinfo=written.tzinfo or UTC), is_given=text.given)
        offset = int((written.utcoffset() or timedelta()).total_seconds())
        return replace(found, type=replace(v.TIMESTAMP, offset=offset)) if w.on_ladybug else found
    stamp = as_timestamp(w, Value(f"left({text.text}, 10)", v.TEXT) if name == "date" else text)
    if not w.on_ladybug:
        return stamp if name == "datetime" else Value(f"{name}({stamp.text})", CLOCKS[name])
    if name == "date":
        return w.cast(stamp, v.DATE)
    clock = w.cast(Value(v.when(w.branch, text.text), v.TEXT), v.TIMESTAMP)  # which passes over the offset
    return Value(stamp.text, replace(v.TIMESTAMP, offset=v.ANY_OFFSET), clock=clock) if name == "datetime" else clock


def truncated(w: Writer, name: str, unit: Value, given: Value) -> Value:
    expect(unit, f"{name}.truncate()", "text")
    expect(given, f"{name}.truncate()", *MOMENTS)
    if not w.on_ladybug:
        return Value(f"{name}.truncate({unit.text}, {given.text})", CLOCKS[name])
    if unit.constant not in _COMPONENTS and unit.kind != "any":
        raise w.lacking("truncate to this unit", f"Use one of {', '.join(_COMPONENTS)}.")
    text = f"date_trunc({unit.text}, {as_timestamp(w, own_clock(w, given)).text})"
    if name != "datetime" or not given.type.offset:
        return _as_kind(w, Value(text, v.TIMESTAMP), _kind(w, name))
    if given.type.offset == v.ANY_OFFSET:
        raise w.lacking("truncate a time whose offset may vary", "Use date.truncate() or localdatetime.truncate().")
    return Value(f"({text} - to_seconds({given.type.offset}))", given.type)


def duration(w: Writer, given: Value) -> Value:
    if given.type.holds_entities:
        raise QueryError(f"duration() takes text or a map of numbers, not {given.type}.")
    if not w.on_ladybug or given.kind == "any":
        return Value(f"duration({expect(given, 'duration()', 'text', 'map').text})", v.DURATION)
    amounts = {key: f"({given.text}).{key}" for key, kind in given.type.fields if kind.kind in ("integer", "any")}
    if isinstance(given.constant, str) and (found := _ISO_DURATION.fullmatch(given.constant)):
        amounts = {unit: str(int(amount)) for unit, amount in zip(_UNITS, found.groups(), strict=True) if amount}
    if not amounts or len(amounts) < len(given.type.fields) or not amounts.keys() <= _UNITS.keys():
        raise w.lacking("read this duration", "Write whole units, as in duration({days: 30}) or duration('P1Y2M').")
    return Value(f"({' + '.join(_UNITS[unit].format(amount) for unit, amount in amounts.items())})", v.DURATION)


def between(w: Writer, name: str, start: Value, end: Value) -> Value:
    for each in (start, end):
        expect(each, f"{name}()", *MOMENTS)
    if not w.on_ladybug:
        return Value(f"{name}({start.text}, {end.text})", v.DURATION)
    if name != "duration.inDays":
        raise w.lacking(f"compute {name}()", "Use duration.inDays(a, b).days.")
    span = " - ".join(f"to_epoch_ms({as_timestamp(w, each).text})" for each in (end, start))
    return Value(f"(({span}) / 86400000)", Type("span"))


def component(w: Writer, subject: Value, key: str) -> Value:
    if not w.on_ladybug:
        return Value(f"({subject.text}).{w.name(key)}", v.ANY if key in ("timezone", "offset") else v.INTEGER)
    if subject.kind == "span" and key == "days":
        return Value(subject.text, v.INTEGER)
    if subject.kind not in MOMENTS:
        raise w.lacking("take a duration apart", "Use duration.inDays(a, b).days.")
    moment = own_clock(w, subject).text
    weekday = f"((CAST({moment} AS DATE) - date('0001-01-01')) % 7)"
    derived = {
        "dayOfWeek": f"({weekday} + 1)",
        "weekYear": f"date_part('year', CAST({moment} AS DATE) + (3 - {weekday}))",
    }
    if key not in (known := [*_COMPONENTS[: 5 if subject.kind == "date" else None], *derived]):
        raise w.lacking(f"take {key} from {subject.type}", f"It has {listing(known)}.")
    return Value(derived.get(key, f"date_part('{key}', {moment})"), v.INTEGER)
