"""`stale_source`: the source is older than its `max_age`, by its files or by the newest date in its data."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta

from groundplan.checks.facts import as_day, columns_of
from groundplan.checks.subject import Issue, Subject
from groundplan.core.errors import Denied
from groundplan.core.words import counted, duration
from groundplan.sql.dialects import table_sql
from groundplan.sql.lineage import Origin


def check(subject: Subject) -> Iterator[Issue]:
    view, as_of = subject.view, subject.execution.schedule.as_of
    assert view.max_age is not None
    now = datetime.now(UTC) if as_of == date.today() else datetime.combine(as_of, time(), UTC)
    oldest = now - view.max_age
    if (changed := view.modified()) and changed < oldest:
        day, what = changed.date(), f"{view.name} last changed on"
    elif newest := _newest(subject, oldest.date(), as_of):
        day, what = newest[0], f"The newest date in {view.name} ({newest[1]}) is"
    else:
        return
    yield Issue(
        "warning",
        f"{what} {day}, {counted((as_of - day).days, 'day')} before this run's date. "
        f"Its max_age is {duration(view.max_age)}.",
        "No query can mend this: refresh the source, or run as of an earlier date.",
    )


def _newest(subject: Subject, fresh: date, as_of: date) -> tuple[date, Origin] | None:
    """None if any date is fresh, or there are no dates. Due dates and the like, which run ahead, prove nothing."""
    found: list[tuple[date, Origin]] = []
    for table in (*subject.lineage.tables, *subject.view.catalog().tables):
        with suppress(Denied):  # listed, but not readable by this user
            for origin in columns_of(table) if not table.problem else ():
                if subject.facts.kind(origin) == "date" and (day := _latest(subject, origin, as_of)):
                    if day >= fresh:
                        return None
                    found.append((day, origin))
    return max(found, key=lambda each: each[0], default=None)


def _latest(subject: Subject, origin: Origin, as_of: date) -> date | None:
    """A run about the past is not made stale by what came after it."""
    today = max(as_of, date.today()) + timedelta(1)
    if (day := as_day(subject.facts[origin].high)) and day <= today:
        return day
    days = subject.facts.dialect.day_of.format(origin.sql)
    real = f"SELECT MAX({days}) FROM {table_sql(origin.table)} WHERE {days} < '{today.year + 50}'"
    day = as_day(subject.facts.ask(real)[0][0])
    return day if day and day <= today else None
