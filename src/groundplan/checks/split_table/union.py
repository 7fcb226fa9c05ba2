"""Rewrites a query to read a table together with the tables that continue it, and leaves the rest as written."""

import re
from collections.abc import Sequence

from sqlglot import exp

from groundplan.checks.split_table.siblings import Sibling
from groundplan.core.catalog import Table
from groundplan.core.words import quote
from groundplan.sql.dialects import table_sql
from groundplan.sql.parse import Edit, Query
from groundplan.sql.tables import tables_used


def reading_also(query: Query, siblings: Sequence[Sibling]) -> str:
    ctes = {cte.alias.lower() for cte in query.tree.find_all(exp.CTE)}

    def select(table: Table, cells: list[str]) -> str:
        shadowed = table.namespace or table.name.lower() in ctes
        return f"SELECT {', '.join(cells)} FROM {table_sql(table) if shadowed else quote(table.name)}"

    edits: list[Edit] = []
    for use in tables_used(query):
        if added := [sibling for sibling in siblings if sibling.of.name.lower() == use.name.lower()]:
            table = added[0].of
            columns = columns_used(query, table) or table.column_names[:1]
            parts = [select(table, [quote(name) for name in columns])]
            parts += [
                select(each.table, [quote(each.columns[name]) if name in each.columns else "NULL" for name in columns])
                for each in added
            ]
            line = query.text[: use.start].rpartition("\n")[2]
            indent = "\n" + re.split(r"\S", line)[0]
            edits.extend(use.replaced_by(f"({indent}  " + f"{indent}  UNION ALL{indent}  ".join(parts) + f"{indent})"))
    return query.edited(edits)


def columns_used(query: Query, table: Table) -> list[str]:
    """The table's columns that the query may depend on."""
    whole_rows = any(not isinstance(star.parent, exp.Count) for star in query.tree.find_all(exp.Star))
    by_position = any(use.node.alias_column_names for use in tables_used(query))
    natural = any(join.method for join in query.tree.find_all(exp.Join))
    if whole_rows or by_position or natural or query.tree.find(exp.Columns, exp.Pivot, exp.PositionalColumn):
        return table.column_names
    named = {identifier.name.lower() for identifier in query.tree.find_all(exp.Identifier)}
    return [name for name in table.column_names if name.lower() in named]
