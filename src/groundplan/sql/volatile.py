"""Whether a statement may give other rows on the same data. It errs towards yes, which costs only a query."""

import re
from collections.abc import Iterator
from typing import Any

from groundplan.core.catalog import GRAPH_DIALECTS, Catalog, Table
from groundplan.core.errors import RunError
from groundplan.core.protocols import Statement
from groundplan.sql.guard import guard, guard_routines
from groundplan.sql.tables import tables_used
from groundplan.sql.views import query_of

# As text too, an engine takes these for a moment.
_MOMENTS = re.compile(r"\b(now|today|tomorrow|yesterday|localtime|subsec(ond)?)\b", re.IGNORECASE)
_WORDS = re.compile(
    r"""\b(?:
        current[_ ](?:date|time|timestamp|datetime|local\w+) | localtimestamp | utc_\w+ | sys(?:utc)?(?:date|time)\w*
      | tablesample | using\s+sample | timetz | time\s+with\s+time\s+zone
      | (?:clock|statement|transaction)_timestamp | get_current_\w+ | reservoir_\w+ | timeofday
    )\b | \b(?:
        ag[eo] | cur(?:date|time) | get(?:utc)?date | rand\w* | \w*uuid\w* | newid | sample
    )["`]?\s*\( | \b(?:
        (?:local)?(?:date)?time | date | timestamp | unixepoch | julianday | unix_timestamp
    )["`]?\s*\(\s*\)""",
    re.IGNORECASE | re.VERBOSE,
)
_BARE_STRFTIME = re.compile(r"""\bstrftime["`\]]?\s*\(\s*(?!'(?:[^']|'')*'\s*,)""", re.IGNORECASE)
_CYPHER_CLOCK = re.compile(
    r"\b(?:(?:local)?(?:date)?time|date)`?\s*(?:\(\s*\{|\.\s*`?(?:transaction|statement|realtime|truncate))",
    re.IGNORECASE,
)


def is_volatile(statement: Statement, catalog: Catalog, dialect: str) -> bool:
    """Its text holds the row rules and the conventions. Views and computed columns are found in the whole `catalog`."""
    if _says_so(statement.sql, dialect) or any(map(_MOMENTS.search, _texts(statement.parameters))):
        return True
    if dialect in GRAPH_DIALECTS:
        return bool(_CYPHER_CLOCK.search(statement.sql))
    return any(_is_volatile_table(catalog.find(name), catalog, dialect) for name in statement.tables)


def _says_so(text: str, dialect: str) -> bool:
    """SQLite's strftime reads the clock where it is given only a format."""
    return bool(_MOMENTS.search(text) or _WORDS.search(text) or (dialect == "sqlite" and _BARE_STRFTIME.search(text)))


def _is_volatile_table(table: Table | None, catalog: Catalog, dialect: str) -> bool:
    if table is None or table.policed:
        return True
    formulas = (f"SELECT {column.formula}" for column in table.columns if column.formula)
    definitions = [*([table.definition] if table.view else []), *formulas]
    return not all(_is_plain(definition, catalog, dialect) for definition in definitions)


def _is_plain(definition: str | None, catalog: Catalog, dialect: str) -> bool:
    """Whether it does only what a step may. A sequence, a system table or a routine changes with no new version."""
    if (query := query_of(definition, dialect)) is None:
        return False
    try:
        guard(query)
        guard_routines(query, catalog.routines, ())
        if not all(catalog.find(use.name) for use in tables_used(query)):
            return False
    except RunError:
        return False
    # Both, since printing a tree may spell a function otherwise.
    return not (_says_so(definition or "", dialect) or _says_so(query.edited(query.without_comments()), dialect))


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ():
        yield from _texts(item)
