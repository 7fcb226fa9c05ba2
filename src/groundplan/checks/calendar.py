"""Runs a query's own formulas on every day of a stretch, so that any way of writing a period is understood."""

from collections.abc import Sequence
from datetime import date

from sqlglot import exp

from groundplan.checks.subject import Subject
from groundplan.sql.dialects import table_sql
from groundplan.sql.lineage import Origin


def days_sql(subject: Subject, origin: Origin, day: date, first: int, last: int) -> str:
    """A table of `n` and of the day that many after `day`, in the name and the type of the column."""
    dialect = subject.query.dialect
    days = dialect.days.format(
        day=day.isoformat(), first=first, last=last, type=dialect.cast_type(origin.declared.type)
    )
    # The empty SELECT makes the days stand for the table's own column, so that they are compared as it would be.
    own = f"SELECT 0 AS _n, {origin.sql} FROM {table_sql(origin.table)} WHERE 1 = 0"
    return f"({own} UNION ALL SELECT n, day FROM ({days}) AS days) AS days"


def all_of(subject: Subject, formulas: Sequence[exp.Expr]) -> str:
    return " AND ".join(map(subject.query.sql, formulas)) or "1 = 1"
