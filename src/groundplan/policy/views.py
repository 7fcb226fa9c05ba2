"""Whether a view is a way round the masks and hidden columns of the tables beneath it."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from sqlglot import exp
from sqlglot.errors import SqlglotError

from groundplan.core.catalog import Catalog, Table
from groundplan.core.errors import RunError
from groundplan.policy.columns import named_in
from groundplan.sql.dialects import dialect_of
from groundplan.sql.guard import guard_tables
from groundplan.sql.marks import marks_of
from groundplan.sql.names import uses_rowid
from groundplan.sql.parse import Query, parse
from groundplan.sql.tables import tables_used

_DEEPEST = 10


def gives_away(view: Table, withheld: Sequence[str], whole: Catalog) -> bool:
    """It may pass such a column on only where its own is `withheld` too, and may not compute with it at all."""
    if (passed := _passed_on(view, withheld, whole, _DEEPEST)) is not None:
        return not passed <= named_in(withheld, view)
    # Its SQL cannot be followed. Whoever gave it an entry of its own is taken to have looked.
    beneath = {name.lower() for base in view.reads for name in named_in(withheld, whole[base])}
    is_addressed = named_in((entry for entry in withheld if not entry.startswith("*.")), view)
    return not is_addressed or any(n.lower() in beneath for n in set(view.column_names) - named_in(withheld, view))


def _passed_on(view: Table, withheld: Sequence[str], whole: Catalog, depth: int) -> frozenset[str] | None:
    """Its columns that tell of withheld ones; None if that cannot be told."""
    if not any(named_in(withheld, whole[name]) for name in view.reads):
        return frozenset()
    if not view.view:  # a parent or a child, which shows the other's rows
        theirs = {name for other in view.reads for name in named_in(withheld, whole[other])}
        return frozenset(theirs.intersection(view.column_names))
    if not depth or (query := _query(view.definition, view.dialect)) is None or uses_rowid(query, whole.columns):
        return None
    tables = []
    for use in tables_used(query):
        table = whole.find(use.name)
        if table is None or (view.namespace and whole.find(f"{view.namespace}.{use.name}") and not use.node.db):
            return None
        if (passed := _passed_on(table, withheld, whole, depth - 1)) is None:
            return None
        secret = passed | named_in(withheld, table)
        columns = tuple(column.model_copy(update={"masked": column.name in secret}) for column in table.columns)
        tables.append(table.model_copy(update={"columns": columns}))
    marks = marks_of(query, Catalog(tables=tuple(tables)), view.column_names)
    return frozenset(view.column_names if marks.misused else marks.masked)


@lru_cache(maxsize=512)
def _query(definition: str | None, dialect: str) -> Query | None:
    with suppress(SqlglotError, RunError, RecursionError):
        speech = dialect_of(dialect).sqlglot
        tree, *macros = speech.parse(definition or "")
        if not macros and isinstance(select := tree.expression if isinstance(tree, exp.Create) else tree, exp.Query):
            guard_tables(query := parse(select.sql(speech), dialect))
            return query
    return None
