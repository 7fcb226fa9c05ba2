"""`stale_source`: the source is older than its `max_age`, by its files or by the newest date in its data."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta

from groundplan.checks.facts import Facts, as_day, columns_of
from groundplan.checks.subject import Issue, Subject
from groundplan.core.catalog import Table
from groundplan.core.errors import Denied
from groundplan.core.words import counted, duration
from groundplan.sql.lineage import Origin


def check(subject: Subject) -> Iterator[Issue]:
    return staleness(subject, subject.facts, [*subject.lineage.tables, *subject.view.catalog().tables])


def staleness(subject: Subject, facts: Facts, tables: list[Table]) -> Iterator[Issue]:
    """Those `tables` that the step reads come first, as the likeliest to show that the source is fresh."""
    view, as_of = subject.view, subject.execution.schedule.as_of
    assert view.max_age is not None
    now = datetime.now(UTC) if as_of == date.today() else datetime.combine(as_of, time(), UTC)
    oldest = now - view.max_age
    if (changed := view.modified()) and changed < oldest:
        day, what = changed.date(), f"{view.name} last changed on"
    elif newest := _newest(facts, tables, oldest.date(), as_of):
        day, what = newest[0], f"The newest date in {view.name} ({newest[1]}) is"
    else:
        return
    yield Issue(
        "warning",
        f"{what} {day}, {counted((as_of - day).days, 'day')} before this run's date. "
        f"Its max_age is {duration(view.max_age)}.",
        "No query can mend this: refresh the source, or run as of an earlier date.",
    )


def _newest(facts: Facts, tables: list[Table], fresh: date, as_of: date) -> tuple[date, Origin] | None:
    """None if any date is fresh, or there are no dates. Due dates and the like, which run ahead, prove nothing."""
    found: list[tuple[date, Origin]] = []
    for table in tables:
        with suppress(Denied):  # listed, but not readable by this user
            for origin in columns_of(table) if not table.problem else ():
                if facts.kind(origin) == "date" and (day := _latest(facts, origin, as_of)):
                    if day >= fresh:
                        return None
                    found.append((day, origin))
    return max(found, key=lambda each: each[0], default=None)


def _latest(facts: Facts, origin: Origin, as_of: date) -> date | None:
    """A run about the past is not made stale by what came after it."""
    today = max(as_of, date.today()) + timedelta(1)
    if (day := as_day(facts[origin].high)) and day <= today:
        return day
    day = facts.last_day_before(origin, today.year + 50)
    return day if day and day <= today else None
