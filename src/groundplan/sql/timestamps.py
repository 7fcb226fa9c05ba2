"""SQLite compares timestamps as text, so one that is bound must be spelt as the column that it is compared with."""

import re
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any

from sqlglot import exp

from groundplan.core.catalog import Catalog
from groundplan.core.result import Result
from groundplan.sql.dialects import quote, table_sql
from groundplan.sql.parse import Query
from groundplan.sql.tables import tables_used

_PRECISION = {16: "minutes", 19: "seconds", 23: "milliseconds", 26: "microseconds"}  # by the length of the text


def spelt_as_stored(
    query: Query, values: Mapping[str, Any], catalog: Catalog, run: Callable[[str], Result]
) -> dict[str, Any]:
    spelt = dict(values)
    for placeholder in query.tree.find_all(exp.Placeholder):
        moments, comparison = values.get(placeholder.name), placeholder.find_ancestor(exp.Predicate)
        if comparison and isinstance(moments, list) and any(isinstance(moment, datetime) for moment in moments):
            column = next((part for part in comparison.iter_expressions() if isinstance(part, exp.Column)), None)
            if column and (example := _example(query, column, catalog, run)):
                spelt[placeholder.name] = [moment and _like(example, moment) for moment in moments]
    return spelt


def _example(query: Query, column: exp.Column, catalog: Catalog, run: Callable[[str], Result]) -> str | None:
    """One of the column's values, if it holds timestamps."""
    for use in sorted(tables_used(query), key=lambda use: use.node.alias_or_name.lower() != column.table.lower()):
        table, name = catalog[use.name], quote(column.name)
        if column.name.lower() in map(str.lower, table.column_names):
            for (value,) in run(f"SELECT {name} FROM {table_sql(table)} WHERE {name} <> '' LIMIT 1").rows:
                return value if re.match(r"\d{4}-\d\d-\d\d[T ]\d\d:", str(value)) else None
    return None


def _like(example: str, moment: datetime) -> str:
    plain = example.removesuffix("Z")
    text = moment.isoformat(plain[10], _PRECISION.get(len(plain), "auto"))
    exact = text if datetime.fromisoformat(text) == moment else moment.isoformat(plain[10])
    return exact + example[len(plain) :]
