"""What differs between the SQL engines that sources speak."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, time
from decimal import Decimal
from functools import cached_property
from importlib.resources import files
from typing import Any

from groundplan.core.catalog import Table
from groundplan.core.errors import QueryError
from groundplan.core.result import to_json
from groundplan.core.words import quote


@dataclass(frozen=True)
class Dialect:
    name: str
    marker: str
    """What starts a named parameter."""
    fence: str
    """Ends a subquery so that the optimiser cannot run the outer conditions on rows that the subquery filters out."""
    list_query: str
    """Selects the items of the list bound at `{}`."""
    is_iso_date: str
    """True where the text at `{}` starts with an ISO date."""
    day_of: str
    """The ISO date in the date, timestamp or ISO text at `{}`."""
    days: str
    """Selects `n` from {first} to {last}, and as `day` the date that many days after {day}, as a value of {type}."""
    count_distinct: str
    """Counts the distinct values of {columns} in {table}."""
    number_in: str
    """The number that the text at `{0}` spells, or NULL."""
    whole_division: bool
    """Whether one integer divided by another is an integer."""
    adapt: Callable[[list[Any]], list[Any]]
    """A column of values as the driver should get them."""
    pack: Callable[[list[Any]], Any]
    """A list as the one parameter of `list_query`."""

    @cached_property
    def functions(self) -> frozenset[str]:
        """The harmless functions, beyond those that sqlglot knows by name."""
        lines = (files("groundplan.sql") / "functions" / f"{self.name}.txt").read_text().splitlines()
        return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


def _for_sqlite(values: list[Any]) -> list[Any]:
    # Date arithmetic yields midnight timestamps, and as text '2024-01-01' sorts before '2024-01-01 00:00:00'.
    whole_days = all(value.time() == time() for value in values if isinstance(value, datetime))

    def adapt(value: Any) -> Any:
        if isinstance(value, datetime):
            return value.date().isoformat() if whole_days else value.isoformat(" ")
        if isinstance(value, Decimal):
            return int(value) if value.as_tuple().exponent == 0 else float(value)
        return value if isinstance(value, bytes) else to_json(value)

    return [adapt(value) for value in values]


def _json_list(values: list[Any]) -> str:
    if any(isinstance(value, bytes) for value in values):
        raise QueryError("A long list of binary values cannot be passed to SQLite. Join in a compute step instead.")
    return json.dumps(values)


DIALECTS = {
    "sqlite": Dialect(
        "sqlite",
        marker=":",
        fence="LIMIT -1 OFFSET 0",
        list_query="SELECT +value FROM json_each({})",  # the plus makes values compare as they would in a plain list
        is_iso_date="{} GLOB '[0-9][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]*'",
        day_of="substr({}, 1, 10)",
        days="WITH RECURSIVE steps(n) AS (SELECT {first} UNION ALL SELECT n + 1 FROM steps WHERE n < {last}) "
        "SELECT n, date('{day}', n || ' days') AS day FROM steps",
        count_distinct="SELECT COUNT(*) FROM (SELECT DISTINCT {columns} FROM {table})",
        number_in="CAST(CASE WHEN CAST({0} AS NUMERIC) = trim({0}) THEN {0} END AS NUMERIC)",
        whole_division=True,
        adapt=_for_sqlite,
        pack=_json_list,
    ),
    "duckdb": Dialect(
        "duckdb",
        marker="$",
        fence="OFFSET 0",
        list_query="SELECT unnest({})",
        is_iso_date="regexp_matches({}, '^[0-9]{{4}}-[01][0-9]-[0-3][0-9]')",
        day_of="CAST(TRY_CAST({} AS DATE) AS TEXT)",
        days="SELECT n, CAST(DATE '{day}' + CAST(n AS INTEGER) AS {type}) AS day "
        "FROM generate_series({first}, {last}) AS steps(n)",
        count_distinct="SELECT COUNT(DISTINCT hash({columns})) FROM {table}",  # whole rows would not fit in memory
        number_in="TRY_CAST({0} AS DOUBLE)",
        whole_division=False,
        adapt=list,
        pack=list,
    ),
}


def table_sql(table: Table) -> str:
    """The table's name with its schema, which no CTE can shadow."""
    if table.namespace:
        return f"{quote(table.namespace)}.{quote(table.name[len(table.namespace) + 1 :])}"
    return f"main.{quote(table.name)}"
