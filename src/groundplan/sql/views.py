"""The query behind a view."""

import re
from contextlib import suppress
from functools import lru_cache

from sqlglot import exp
from sqlglot.errors import SqlglotError

from groundplan.core.errors import RunError
from groundplan.sql.dialects import dialect_of
from groundplan.sql.guard import guard_tables
from groundplan.sql.parse import Query, parse


@lru_cache(maxsize=2048)
def query_of(definition: str | None, dialect: str) -> Query | None:
    """None if it cannot be parsed, or reads tables in another way than by name."""
    with suppress(SqlglotError, RunError, RecursionError):
        speech = dialect_of(dialect).sqlglot
        tree, *macros = speech.parse(
            re.sub(r"( charset \w+) binary\b", r"\1", definition or "")
        )  # as MariaDB stores a cast
        if not macros and isinstance(select := tree.expression if isinstance(tree, exp.Create) else tree, exp.Query):
            guard_tables(query := parse(select.sql(speech), dialect))
            return query
    return None
