"""Does the query ask for dates that the table lacks and its sibling holds?

The query's own conditions are run on the sibling, so any way of writing a range counts.
"""

from collections.abc import Iterator
from datetime import date, timedelta

from sqlglot import exp

from groundplan.checks.split_table.siblings import Order, Sibling
from groundplan.checks.subject import Subject
from groundplan.core.words import quote
from groundplan.sql.dialects import table_sql
from groundplan.sql.parse import Query
from groundplan.sql.tables import tables_used

_LONG_AGO, _FAR_AHEAD = 1004, 8004  # leap years


def asked_period(subject: Subject, query: Query, sibling: Sibling) -> str | None:
    """The date column on which the query asks for a range that only the sibling holds, if there is one."""
    uses = [use.node for use in tables_used(query) if use.name.lower() == sibling.of.name.lower()]
    for column, order in sibling.orders.items():
        if order >= Order.LATER:
            conditions = (" AND ".join(_conditions(query, node, column)) for node in uses)
            if any(condition and _asks(subject, sibling, column, condition) for condition in conditions):
                return column
    return None


def _asks(subject: Subject, sibling: Sibling, column: str, condition: str) -> bool:
    name, own = quote(column), table_sql(sibling.of)
    earlier = sibling.orders[column] != Order.LATER
    beyond = f"< (SELECT MIN({name}) FROM {own})" if earlier else f"> (SELECT MAX({name}) FROM {own})"
    theirs = f"(SELECT {quote(sibling.columns[column])} AS {name} FROM {table_sql(sibling.table)}) AS sibling"
    if not subject.count(f"SELECT 1 FROM {theirs} WHERE {condition} AND {name} {beyond} LIMIT 1"):
        return False

    def holds_in(year: int) -> int:
        days = _days(subject, sibling, column, year)
        # The empty SELECT makes the values stand for the table's own column.
        return subject.count(
            f"SELECT 1 FROM (SELECT {name} FROM {own} WHERE 1 = 0 UNION ALL VALUES {days}) AS days WHERE {condition}"
        )

    # "Before today" and "on Mondays" hold of an archive's rows too, but ask for no period: they hold of any old year.
    its_side, other_side = (_LONG_AGO, _FAR_AHEAD) if earlier else (_FAR_AHEAD, _LONG_AGO)
    if not holds_in(its_side):
        return True
    return not holds_in(other_side) and not subject.count(f"SELECT 1 FROM {own} WHERE {condition} LIMIT 1")


def _days(subject: Subject, sibling: Sibling, column: str, year: int) -> str:
    """A whole year's values, in the form of the column."""
    profile = subject.profile(sibling.of).columns[column]
    if profile.kind == "number":
        return f"({0 if year == _LONG_AGO else 10**17})"
    if profile.kind != "date":
        return f"('{year}')"
    declared = next(each.type for each in sibling.of.columns if each.name == column)
    form = f"(CAST('{{}}' AS {declared}))" if subject.view.dialect == "duckdb" else "('{}')"
    return ", ".join(form.format(date(year, 1, 1) + timedelta(days)) for days in range(366))


def _conditions(query: Query, table: exp.Table, column: str) -> Iterator[str]:
    """The conditions beside this use of the table that test the column and nothing else."""
    if (select := table.find_ancestor(exp.Select)) is None:
        return
    where = select.args.get("where")
    clauses = [where and where.this, *(join.args.get("on") for join in select.args.get("joins") or ())]
    for condition in (part for clause in clauses if clause for part in _conjuncts(clause)):
        mentioned = {(each.table.lower(), each.name.lower()) for each in condition.find_all(exp.Column)}
        own = {("", column.lower()), (table.alias_or_name.lower(), column.lower())}
        if mentioned and mentioned <= own and not condition.find(exp.Table):
            bare = condition.transform(lambda n: exp.column(column, quoted=True) if isinstance(n, exp.Column) else n)
            yield f"({query.sql(bare)})"


def _conjuncts(condition: exp.Expr) -> Iterator[exp.Expr]:
    condition = condition.unnest()
    if isinstance(condition, exp.And):
        for part in condition.flatten():
            yield from _conjuncts(part)
    else:
        yield condition
