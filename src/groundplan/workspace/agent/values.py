"""Finds how the data spells what a search names: the values that hold its words, and those that it holds."""

import time
from collections.abc import Iterator, Sequence

from groundplan import cypher
from groundplan.core.catalog import Table
from groundplan.core.errors import Cancelled, RunError
from groundplan.core.guide import StoredValues
from groundplan.planning.model.entry import Entry
from groundplan.planning.model.graph import in_graph
from groundplan.planning.model.linking.values import open_texts
from groundplan.planning.playbooks.english import words
from groundplan.sql.dialects import column_sql, dialect_of, table_sql
from groundplan.text.terms import STOP_WORDS

_MOST_COLUMNS, _MOST_VALUES, _MOST_ROWS = 100, 5, 300
_SHORTEST, _LONGEST = 2, 100
_SECONDS, _SECONDS_EACH, _LEAST_TABLES = 3, 2, 3


def values_in(ranked: Sequence[Entry], text: str) -> tuple[list[StoredValues], int]:
    """The closest first, and how many of the tables there was time to search."""
    found: list[StoredValues] = []
    searched, deadline, text = 0, time.monotonic() + _SECONDS, " ".join(text.split())
    for entry in (entry for at, entry in enumerate(ranked) if at < _LEAST_TABLES or time.monotonic() < deadline):
        try:
            for column, every in _matches(entry, text):
                some = every[:_MOST_VALUES]
                cut = None if some == every else f"the closest {len(some)}"
                place = {"source": entry.view.name, "table": entry.table.name, "column": column}
                found.append(StoredValues(**place, shown=cut, spellings=some))
            searched += 1
        except Cancelled:
            raise
        except RunError:
            continue
    return sorted(found, key=lambda each: abs(len(each.spellings[0]) - len(text))), searched


def _matches(entry: Entry, text: str) -> Iterator[tuple[str, list[str]]]:
    if not (names := open_texts(entry.table)[:_MOST_COLUMNS]):
        return
    query = (_in_cypher if in_graph(entry.table) else _in_sql)(entry.table, names)
    rows = entry.view.query(f"{query} LIMIT {_MOST_ROWS}", {"text": text}, _SECONDS_EACH).rows
    for at, name in enumerate(names):
        if values := {row[at] for row in rows if isinstance(row[at], str) and _is_named(row[at], text)}:
            yield name, sorted(values, key=lambda value: (abs(len(value) - len(text)), value))


def _in_cypher(table: Table, names: list[str]) -> str:
    tests = {
        value: f"(size({value}) >= {_SHORTEST} AND size({value}) <= {_LONGEST} AND "
        f"(toLower({value}) CONTAINS toLower($text) OR toLower($text) CONTAINS toLower({value})))"
        for value in (f"x.{cypher.quote(name)}" for name in names)
    }
    picks = ", ".join(f"CASE WHEN {test} THEN {value} END AS c{at}" for at, (value, test) in enumerate(tests.items()))
    return f"MATCH {cypher.pattern(table, 'x')} WHERE {' OR '.join(tests.values())} RETURN DISTINCT {picks}"


def _in_sql(table: Table, names: list[str]) -> str:
    dialect, tests = dialect_of(table.dialect), {}
    for name in names:
        value = dialect.text(column_sql(table, name))
        both = (f"lower({value})", "lower($text)")
        either = f"{dialect.contains.format(*both)} OR {dialect.contains.format(*reversed(both))}"
        is_text = f" AND typeof({column_sql(table, name)}) = 'text'" if dialect.name == "sqlite" else ""
        tests[value] = f"(length({value}) BETWEEN {_SHORTEST} AND {_LONGEST}{is_text} AND ({either}))"
    picks = ", ".join(f"CASE WHEN {test} THEN {value} END" for value, test in tests.items())
    return f"SELECT DISTINCT {picks} FROM {table_sql(table)} WHERE {' OR '.join(tests.values())}"


def _is_named(value: str, text: str) -> bool:
    """By whole words, since most short values are part of some word."""
    own = words(value)
    is_whole = f" {' '.join(own)} " in f" {' '.join(words(text))} " and not STOP_WORDS.issuperset(own)
    return is_whole or text.lower() in value.lower()
