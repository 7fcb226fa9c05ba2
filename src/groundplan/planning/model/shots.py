"""Worked examples for a small model. They use the user's own table, because it copies any name that it is shown."""

import json
from collections.abc import Iterator

from groundplan.core.errors import Denied, LimitError, QueryError, SourceError
from groundplan.core.words import is_identifier, name_parts
from groundplan.planning.model.catalog import Shelf
from groundplan.planning.model.tables import column_name, sql_name


def shots(shelf: Shelf, question: str) -> Iterator[str]:
    entry = (shelf.matching(question) or shelf.entries)[0]
    try:
        columns = entry.view.profile(entry.table).columns
    except (Denied, LimitError, QueryError, SourceError):
        return
    plain = {name: seen for name, seen in columns.items() if not is_identifier(name)}
    day, amount = (next((name for name in plain if plain[name].kind == kind), None) for kind in ("date", "number"))
    group = min((name for name in plain if plain[name].kind == "text"), key=lambda n: plain[n].distinct, default=None)
    table, things = sql_name(entry.table.name), _said(entry.table.name)
    source = {"source": entry.view.name} if len(shelf.dialects) > 1 else {}

    def shot(asked: str, query: str) -> str:
        return f"Question: {asked}\n{json.dumps(source | {'query': query}, ensure_ascii=False)}"

    if group:
        what, measure = (f"total {_said(amount)}", f"SUM({column_name(amount)})") if amount else ("number", "COUNT(*)")
        by = column_name(group)
        yield shot(
            f"What is the {what} of {things} for each {_said(group)}?",
            f"SELECT {by}, {measure} FROM {table} GROUP BY {by}",
        )
    if day:
        during = f"{column_name(day)} >= '2019-01-01' AND {column_name(day)} < '2020-01-01'"
        yield shot(f"How many {things} were there in 2019?", f"SELECT COUNT(*) FROM {table} WHERE {during}")


def _said(name: str) -> str:
    return " ".join(name_parts(name))
