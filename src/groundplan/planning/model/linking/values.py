"""Finds the values that a question names among a table's first rows, which costs little however large the table is."""

from groundplan.core.errors import Cancelled, RunError
from groundplan.planning.model.entry import Entry
from groundplan.planning.model.linking.names import stems
from groundplan.sql.dialects import column_sql, dialect_of, table_sql
from groundplan.sql.profiling import declared_kind

_ROWS = 100
_COLUMNS = 20
_LONGEST = 40
_SECONDS = 2


def stored_in(entry: Entry, question: str) -> frozenset[str]:
    """The question's stems that make up a whole value."""
    table, dialect = entry.table, dialect_of(entry.table.dialect)
    open_columns = (column for column in table.columns if not (column.masked or column.personal))
    names = [column_sql(table, column.name) for column in open_columns if declared_kind(column, dialect) == "text"]
    if table.view or table.problem or not names:  # a view may do all its work before its first row
        return frozenset()
    starts = ", ".join(f"substr({dialect.text(name)}, 1, {_LONGEST + 1})" for name in names[:_COLUMNS])
    try:
        rows = entry.view.fact(f"SELECT {starts} FROM {table_sql(table)} LIMIT {_ROWS}", _SECONDS)
    except Cancelled:
        raise
    except RunError:
        return frozenset()
    cells = {cell for row in rows for cell in row if isinstance(cell, str) and 2 < len(cell) <= _LONGEST}
    # A number or a date is found in some table by chance.
    asked, spelt = stems(question), question.lower()
    values = (stems(cell) for cell in cells if cell[0].isalpha() and cell[:3].lower() in spelt)
    return frozenset().union(*(value for value in values if value <= asked))
