"""SQLite, where values rather than columns have types, and dates are text."""

import json
from collections.abc import Sequence
from datetime import datetime, time
from decimal import Decimal
from typing import Any

from groundplan.core.errors import QueryError
from groundplan.core.result import to_json
from groundplan.sql.dialects.standard import Dialect


class SQLite(Dialect):
    title = "SQLite"
    default_schema = "main"
    on_server = False
    table_functions = ("json_each", "json_tree")
    fence = "LIMIT -1 OFFSET 0"
    list_query = "SELECT +value FROM json_each({})"  # the plus makes values compare as they would in a plain list
    text_type = "TEXT"
    contains = "instr({0}, {1}) > 0"
    is_iso_date = "{} GLOB '[0-9][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]*'"
    day_of = "substr({}, 1, 10)"
    date_of = day_of
    days = (
        "WITH RECURSIVE steps(n) AS (SELECT {first} UNION ALL SELECT n + 1 FROM steps WHERE n < {last}) "
        "SELECT n, date('{day}', n || ' days') AS day FROM steps"
    )
    week_of = "date({0}, 'weekday 0', '-6 days')"
    weekday_of = "(strftime('%w', {0}) + 6) % 7 + 1"
    number_in = "CAST(CASE WHEN CAST({0} AS NUMERIC) = trim({0}) THEN {0} END AS NUMERIC)"
    coerces = True
    ordered_types = ".*"

    def date_in(self, text: str, fields: Sequence[str], mark: str, padded: bool) -> str:
        parts, rest, at = {}, text, 1
        for each in fields:
            size = {"%Y": 4, "%b": 3}.get(each, 2)
            parts[each] = f"substr({text}, {at}, {size})" if padded else f"substr({rest}, 1, {size})"
            rest, at = f"substr({rest}, instr({rest}, '{mark}') + 1)", at + size + 1
        months = "'..JANFEBMARAPRMAYJUNJULAUGSEPOCTNOVDEC'"
        month = parts.get("%m") or f"instr({months}, upper({parts['%b']})) / 3"
        return f"date(printf('%04d-%02d-%02d', {parts['%Y']}, {month}, {parts['%d']}))"

    def adapt(self, values: list[Any]) -> list[Any]:
        # Date arithmetic yields midnight timestamps, and as text '2024-01-01' sorts before '2024-01-01 00:00:00'.
        whole_days = all(value.time() == time() for value in values if isinstance(value, datetime))

        def adapt(value: Any) -> Any:
            if isinstance(value, datetime):
                return value.date().isoformat() if whole_days else value.isoformat(" ")
            if isinstance(value, Decimal):
                return int(value) if value.as_tuple().exponent == 0 else float(value)
            return value if isinstance(value, bytes) else to_json(value)

        return [adapt(value) for value in values]

    def pack(self, values: list[Any]) -> str:
        if any(isinstance(value, bytes) for value in values):
            raise QueryError("A long list of binary values cannot be passed to SQLite. Join in a compute step instead.")
        return json.dumps(values)
