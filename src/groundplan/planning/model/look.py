"""Answers a model's request to see more of the catalog. It sees what the caller may, through the same door."""

from collections.abc import Sequence

from groundplan.core.digest import as_data
from groundplan.core.errors import Cancelled, RunError
from groundplan.core.result import to_json
from groundplan.core.words import clipped
from groundplan.planning.model.catalog import Entry, Shelf
from groundplan.planning.model.tables import in_brief, literal
from groundplan.sql.dialects import dialect_of, table_sql

_MOST_REQUESTS = 8
_MOST_TABLES = 8
_MOST_VALUES = 40
_SECONDS = 10


def look(shelf: Shelf, requests: Sequence[str], question: str, characters: int) -> str:
    parts, taken = [], requests[:_MOST_REQUESTS]
    for request in taken:
        try:
            found = _look(shelf, request, question)
        except Cancelled:
            raise
        except RunError as error:
            found = str(error)
        parts.append(f"### {as_data(request)}\n{clipped(found, characters // len(taken))}")
    return "\n\n".join(parts)


def _look(shelf: Shelf, request: str, question: str) -> str:
    if tables := shelf.find(request):
        return _with_sources(tables, shelf.in_full(tables, question))
    path, _, text = request.partition("=")
    table, _, column = path.replace('"', "").strip().rpartition(".")
    for each in shelf.find(table):
        for name in each.table.column_names:
            if name.lower() == column.lower():
                return _values(each, name, text.strip(" '\"%"))
    matches = shelf.matching(request)[:_MOST_TABLES]
    return _with_sources(matches, [in_brief(each.table) for each in matches]) or "Nothing matches."


def _with_sources(entries: Sequence[Entry], texts: Sequence[str]) -> str:
    return "\n".join(f"-- in source {each.view.name}\n{text}" for each, text in zip(entries, texts, strict=True))


def _values(entry: Entry, column: str, text: str) -> str:
    if entry.table.column(column).personal:
        return "It is personal data, so no values are shown."
    dialect = dialect_of(entry.table.dialect)
    name = dialect.quote(column)
    where = f"WHERE {dialect.contains.format(f'lower({dialect.text(name)})', 'lower($text)')}" if text else ""
    query = (
        f"SELECT {name}, COUNT(*) FROM {table_sql(entry.table)} {where} "
        f"GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {_MOST_VALUES + 1}"
    )
    result = entry.view.query(query, {"text": text} if text else None, _SECONDS)
    counts = ", ".join(f"{literal(to_json(value))} ({count:,})" for value, count in result.rows[:_MOST_VALUES])
    more = ", and rarer ones" if result.truncated or len(result.rows) > _MOST_VALUES else ""
    return f"Values, with their rows: {counts}{more}." if counts else "No value matches."
