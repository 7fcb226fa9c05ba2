"""Answers a model's request to see more of the catalog. It sees what the caller may, through the same door."""

from collections.abc import Sequence

from groundplan import cypher
from groundplan.core.catalog import Table
from groundplan.core.digest import as_data
from groundplan.core.errors import Cancelled, RunError
from groundplan.core.paging import fitting
from groundplan.core.result import to_json
from groundplan.core.words import clipped, counted
from groundplan.planning.model.catalog import Shelf
from groundplan.planning.model.entry import Entry
from groundplan.planning.model.excerpt import full_texts
from groundplan.planning.model.graph import in_graph
from groundplan.planning.model.tables import in_brief, literal
from groundplan.planning.model.toolbox import tool_text
from groundplan.planning.model.wide import IN_BRIEF, brief_of, rest_of
from groundplan.sql.dialects import dialect_of, table_sql

_MOST_REQUESTS = 8
_MOST_TABLES = 20
_MOST_NAMESAKES = 3
_OF_A_LARGE_CATALOG = 4_000  # characters, so that two looks leave room for the rest of the request
_NARROW_IT = "Other words, or source.table, find them."
_MOST_VALUES = 40
_SECONDS = 10


def look(shelf: Shelf, requests: Sequence[str], question: str, characters: int) -> str:
    parts, taken = [], requests[:_MOST_REQUESTS]
    allowed = (min(characters, _OF_A_LARGE_CATALOG) if shelf.is_large else characters) // len(taken)
    for request in taken:
        try:
            found = _look(shelf, request, question, allowed)
        except Cancelled:
            raise
        except RunError as error:
            found = str(error)
        parts.append(f"### {as_data(request)}\n{clipped(found, allowed)}")
    return "\n\n".join(parts)


def _look(shelf: Shelf, request: str, question: str, allowed: int) -> str:
    named = [tool_text(tool)] if (tool := shelf.tools.find(request)) else []
    if tables := shelf.find(request):
        named.append(_named(shelf, tables, question, allowed))
    if named:
        return "\n".join(named)
    path, _, text = request.partition("=")
    table, _, column = path.replace('"', "").strip().rpartition(".")
    for each in _nearest_first(shelf, shelf.find(table), question):
        for name in each.table.column_names:
            if name.lower() == column.lower():
                return _in_source(each, _values(each, name, text.strip(" '\"%")))
    if tables := [each for each in shelf.entries if each.view.name.lower() == request.strip().lower()]:
        names = [as_data(each.table.name) for each in _nearest_first(shelf, tables, question)]
        return f"It has {counted(len(names), 'table')}: {', '.join(names)}."
    tools = fitting([*map(tool_text, shelf.tools.matching(request))], allowed // 2)
    found = [*tools, _in_brief(shelf.matching(request), request, allowed - sum(map(len, tools)))]
    return "\n".join(filter(None, found)) or "Nothing matches."


def _nearest_first(shelf: Shelf, entries: Sequence[Entry], question: str) -> list[Entry]:
    return sorted(entries, key=shelf.ranked(question).index) if len(entries) > 1 else list(entries)


def _named(shelf: Shelf, entries: Sequence[Entry], question: str, allowed: int) -> str:
    """In full, unless so many sources have a table of that name that the model must choose first."""
    entries = _nearest_first(shelf, entries, question)
    if len(entries) > _MOST_NAMESAKES:
        return _in_brief(entries, question, allowed)
    full = full_texts(entries, question, False, question if shelf.is_large else None)
    for each in full if shelf.is_large else ():
        full[each] += rest_of(each.table, question, len(each.table.columns))
    return "\n".join(_in_source(each, full.get(each) or in_brief(each.table)) for each in entries)


def _in_brief(entries: Sequence[Entry], words: str, allowed: int) -> str:
    """As many as fit whole, and how many do not."""
    texts: list[str] = []
    for each in entries[:_MOST_TABLES]:
        text = _in_source(each, brief_of(each.table, words, IN_BRIEF))
        if (allowed := allowed - len(text) - 1) < len(_NARROW_IT) + 20 and texts:
            break
        texts.append(text)
    unseen = len(entries) - len(texts)
    return "\n".join([*texts, *[f"-- {counted(unseen, 'more table')}. {_NARROW_IT}"] * bool(unseen)])


def _in_source(entry: Entry, text: str) -> str:
    return f"-- in source {entry.view.name}\n{text}"


def _values(entry: Entry, column: str, text: str) -> str:
    if entry.table.column(column).personal:
        return "It is personal data, so no values are shown."
    table = entry.table
    query = f"{_counting(table, column, bool(text))} LIMIT {_MOST_VALUES + 1}"
    result = entry.view.query(query, {"text": text} if text else None, _SECONDS)
    counts = ", ".join(f"{literal(to_json(value), table)} ({count:,})" for value, count in result.rows[:_MOST_VALUES])
    more = ", and rarer ones" if result.truncated or len(result.rows) > _MOST_VALUES else ""
    return f"Values, with their rows: {counts}{more}." if counts else "No value matches."


def _counting(table: Table, column: str, by_text: bool) -> str:
    if in_graph(table):
        name = f"x.{cypher.quote(column)}"
        where = f"WHERE toLower(toString({name})) CONTAINS toLower($text)" if by_text else ""
        return f"MATCH {cypher.pattern(table, 'x')} {where} RETURN {name} AS v, count(*) AS n ORDER BY n DESC, v"
    dialect = dialect_of(table.dialect)
    name = dialect.quote(column)
    where = f"WHERE {dialect.contains.format(f'lower({dialect.text(name)})', 'lower($text)')}" if by_text else ""
    return f"SELECT {name}, COUNT(*) FROM {table_sql(table)} {where} GROUP BY 1 ORDER BY 2 DESC, 1"
