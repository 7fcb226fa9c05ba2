"""Does the query ask for dates that the table lacks and its sibling holds?

The query's own conditions are run on the sibling, so any way of writing a range counts.
"""

from datetime import date

from groundplan.checks.calendar import all_of, days_sql
from groundplan.checks.split_table.siblings import Order, Sibling
from groundplan.checks.subject import Subject
from groundplan.sql.dialects import table_sql
from groundplan.sql.formulas import conditions_on
from groundplan.sql.lineage import Origin
from groundplan.sql.tables import tables_used

_LONG_AGO, _FAR_AHEAD = 1004, 8004  # leap years


def asked_period(subject: Subject, sibling: Sibling) -> str | None:
    """The date column on which the query asks for a range that only the sibling holds, if there is one."""
    lineage = subject.lineage
    uses = [use.node for use in tables_used(subject.query) if use.name.lower() == sibling.of.name.lower()]
    for column in (column for column, order in sibling.orders.items() if order >= Order.LATER):
        found = (
            conditions_on(lineage, select, Origin.of(sibling.of, column, use))
            for use in uses
            for select in lineage.selects
        )
        if any(_asks(subject, sibling, column, all_of(subject, tests)) for tests in found if tests):
            return column
    return None


def _asks(subject: Subject, sibling: Sibling, column: str, condition: str) -> bool:
    quote = subject.query.dialect.quote
    name, own = quote(column), table_sql(sibling.of)
    earlier = sibling.orders[column] != Order.LATER
    beyond = f"< (SELECT MIN({name}) FROM {own})" if earlier else f"> (SELECT MAX({name}) FROM {own})"
    theirs = f"(SELECT {quote(sibling.columns[column])} AS {name} FROM {table_sql(sibling.table)}) AS sibling"
    if not subject.count(f"SELECT 1 FROM {theirs} WHERE {condition} AND {name} {beyond} LIMIT 1"):
        return False

    def holds_in(year: int) -> int:
        return subject.count(f"SELECT 1 FROM {_year(subject, Origin.of(sibling.of, column), year)} WHERE {condition}")

    # "Before today" and "on Mondays" hold of an archive's rows too, but ask for no period: they hold of any old year.
    its_side, other_side = (_LONG_AGO, _FAR_AHEAD) if earlier else (_FAR_AHEAD, _LONG_AGO)
    if not holds_in(its_side):
        return True
    return not holds_in(other_side) and not subject.count(f"SELECT 1 FROM {own} WHERE {condition} LIMIT 1")


def _year(subject: Subject, origin: Origin, year: int) -> str:
    """A table of a whole year's values, in the form of the column."""
    if (kind := subject.facts.kind(origin)) == "date":
        return days_sql(subject, origin, date(year, 1, 1), 0, 365)
    value = f"'{year}'" if kind != "number" else 0 if year == _LONG_AGO else 10**17
    # The empty SELECT makes the value stand for the table's own column.
    return f"(SELECT {origin.sql} FROM {table_sql(origin.table)} WHERE 1 = 0 UNION ALL SELECT {value}) AS days"
