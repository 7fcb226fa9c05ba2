"""Finds the values that a question names among a table's first rows, which costs little however large the table is."""

from groundplan import cypher
from groundplan.core.catalog import Table
from groundplan.core.errors import Cancelled, RunError
from groundplan.planning.model.entry import Entry
from groundplan.planning.model.graph import in_graph
from groundplan.planning.model.linking.names import stems
from groundplan.sql.dialects import column_sql, dialect_of, table_sql
from groundplan.sql.profiling import declared_kind

_ROWS = 100
_COLUMNS = 20
_LONGEST = 40
_SECONDS = 2


def stored_in(entry: Entry, question: str) -> frozenset[str]:
    """The question's stems that make up a whole value."""
    table, names = entry.table, open_texts(entry.table)
    if table.view or table.problem or not names:  # a view may do all its work before its first row
        return frozenset()
    try:
        rows = entry.view.fact(_first_rows(table, names[:_COLUMNS]), _SECONDS)
    except Cancelled:
        raise
    except RunError:
        return frozenset()
    cells = {cell for row in rows for cell in row if isinstance(cell, str) and 2 < len(cell) <= _LONGEST}
    # A number or a date is found in some table by chance.
    asked, spelt = stems(question), question.lower()
    values = (stems(cell) for cell in cells if cell[0].isalpha() and cell[:3].lower() in spelt)
    return frozenset().union(*(value for value in values if value <= asked))


def open_texts(table: Table) -> list[str]:
    """The columns of text whose values a model may be shown."""
    dialect = dialect_of("duckdb" if in_graph(table) else table.dialect)  # by whose names a graph's types go
    plain = (column for column in table.columns if not (column.masked or column.personal))
    return [column.name for column in plain if declared_kind(column, dialect) == "text"]


def _first_rows(table: Table, names: list[str]) -> str:
    if in_graph(table):
        starts = ", ".join(f"left(x.{cypher.quote(n)}, {_LONGEST + 1}) AS c{at}" for at, n in enumerate(names))
        return f"MATCH {cypher.pattern(table, 'x')} RETURN {starts} LIMIT {_ROWS}"
    texts = (dialect_of(table.dialect).text(column_sql(table, name)) for name in names)
    starts = ", ".join(f"substr({text}, 1, {_LONGEST + 1})" for text in texts)
    return f"SELECT {starts} FROM {table_sql(table)} LIMIT {_ROWS}"
