"""What holds of a label or a type of relationship, asked in Cypher, for the judgements that the SQL checks make."""

from collections.abc import Callable, Sequence
from datetime import date
from typing import Any

from groundplan.checks.facts import Facts, as_day
from groundplan.core.catalog import Table
from groundplan.core.protocols import Tables
from groundplan.cypher import pattern, quote
from groundplan.cypher.profiling import common_values_query
from groundplan.sql.dialects import dialect_of
from groundplan.sql.lineage import Origin

_EDGE_VALUES = 12


class GraphFacts(Facts):
    def __init__(self, graph: Tables, seconds_left: Callable[[], float | None]) -> None:
        self._tables, self._seconds_left = graph, seconds_left
        self.dialect = dialect_of("duckdb")  # in which a graph's catalog names its types
        self._answers, self._columns = {}, {}

    def of_values(self, origin: Origin, rest: str) -> list[list[Any]]:
        """The rows of a query that goes on from each value, as `v`."""
        name = f"n.{quote(origin.column)}"
        return self.ask(f"MATCH {pattern(origin.table, 'n')} WHERE {name} IS NOT NULL WITH {name} AS v {rest}")

    def rows(self, table: Table) -> int:
        return self.number(f"MATCH {pattern(table, 'n')} RETURN count(*)")

    def counts(self, origin: Origin) -> dict[Any, int]:
        if self.kind(origin) == "other":
            return {}
        return self.tally(common_values_query(origin.table, origin.column))

    def edge(self, origin: Origin, *, high: bool) -> list[list[Any]]:
        found = self.of_values(origin, f"RETURN v, count(*) AS uses ORDER BY v{' DESC' * high} LIMIT {_EDGE_VALUES}")
        return [each for each in found if each[0] is not None]

    def last_day_before(self, origin: Origin, year: int) -> date | None:
        return as_day(self.of_values(origin, f"WHERE toString(v) < '{year}' RETURN max(v)")[0][0])

    def distinct(self, table: Table, columns: Sequence[str]) -> int:
        """For a type of relationship, between the same two nodes."""
        keys = ["a", "b"] * bool(table.ends) + [f"n.{quote(name)} AS v{at}" for at, name in enumerate(columns)]
        matched = f"(a)-[n:{quote(table.name)}]->(b)" if table.ends else pattern(table, "n")
        return self.number(f"MATCH {matched} WITH DISTINCT {', '.join(keys)} RETURN count(*)")


def is_text(origin: Origin) -> bool:
    return origin.declared.type == "VARCHAR"


def noun(table: Table) -> str:
    return f"{table.name} {'relationship' if table.ends else 'node'}"
