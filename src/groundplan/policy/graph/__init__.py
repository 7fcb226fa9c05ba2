"""The door's side for one graph."""

import re
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count
from typing import Any

from groundplan.core.catalog import Catalog, Profile, Table
from groundplan.core.errors import ConfigError, QueryError
from groundplan.core.flow import Marks
from groundplan.core.limits import Budget
from groundplan.core.protocols import Statement
from groundplan.core.result import Result
from groundplan.core.words import listing
from groundplan.cypher.parse import parse
from groundplan.cypher.profiling import common_values_query, distinct_query, profile_table
from groundplan.cypher.results import result_of
from groundplan.cypher.rules import rule_for
from groundplan.cypher.translation import Translation, translate
from groundplan.cypher.translation.guard import guard
from groundplan.cypher.translation.loops import TOO_LONG
from groundplan.policy.graph.scope import GraphScope
from groundplan.policy.terms import faults_of
from groundplan.policy.view import ScopedView

_LOOPS = (6, 20, 64)  # most lists are short, and a loop costs its whole length on every row
_BY_ZERO = re.compile(r"(Divide|Modulo|/) by zero", re.IGNORECASE)
_LABELS = "In a grant, `labels` are those of documents. List a graph's labels and types of relationship under `tables`."


class _TooLong(Exception):
    pass


class ScopedGraph(ScopedView[GraphScope]):
    def columns(self, query: str) -> Sequence[str]:
        return self._translated(query, None).columns

    def marks(self, query: str, columns: Sequence[str], personal: Collection[str]) -> Marks:
        found = self._translated(query, None)
        held = list(zip(columns, found.held, strict=True))
        return Marks(
            partial=tuple(table.name for table in self._tables(found) if table.filtered),
            masked=tuple(name for name, some in held if any(each.masked for each in some)),
            personal=tuple(name for name, some in held if any(each.personal or each.name in personal for each in some)),
            misused=found.misused,
        )

    def _new_scope(self, found: Catalog) -> GraphScope:
        if any(grant.labels is not None for grant in self._access.grants) and not self._has_documents:
            raise ConfigError(_LABELS)  # or `tables: "*"` would show what its writer meant to keep back
        return GraphScope(self.name, found, self._access)

    def _check(self, query: str) -> list[Table]:
        return self._tables(self._translated(query, None))

    def _run(self, query: str, values: Mapping[str, Any], budget: Budget) -> Result:
        deadline = time.monotonic() + budget.seconds

        statements = count()

        def run(statement: Statement) -> Result:  # the first keeps the limit as it was stated, for a message to quote
            return self._execute(
                statement, budget.within(max(deadline - time.monotonic(), 0.01) if next(statements) else None)
            )

        for longest in _LOOPS:
            found = self._translated(query, values, longest)
            with suppress(_TooLong):
                for why in (why for trial, why in found.trials if run(trial).rows):
                    raise QueryError(why)
                return result_of(found, map(run, found.statements), budget.rows)
        raise QueryError(f"The embedded graph engine cannot go through a list of over {_LOOPS[-1]} items. UNWIND it.")

    def _faults(self, whole: Catalog) -> Iterator[str]:
        roles = self._estate.policy.roles
        yield from faults_of(roles, self.name, whole, self.catalog().find, rule_for)
        for name, grant in (
            (name, role.sources[self.name]) for name, role in roles.items() if self.name in role.sources
        ):
            if grant.labels is not None and not self._has_documents:
                yield f"The role {name} has `labels`. {_LABELS}"
            for table in (table for table in whole.tables if table.name.lower() in map(str.lower, grant.tables)):
                if table.reads and not any(map(grant.includes, table.reads)):
                    others = listing(table.reads, last="or")
                    yield f"The role {name} cannot read {table.name}: it needs {others} too, as its nodes have both."
                if table.ends and not any(all(map(grant.includes, pair)) for pair in table.ends):
                    yield f"The role {name} cannot read {table.name}: it needs the labels at both of its ends too."

    def _profile(self, table: Table, seconds: float | None) -> Profile:
        return profile_table(table, lambda query: self.query(query, seconds=seconds))

    def _common_values_query(self, table: Table, column: str) -> str:
        return common_values_query(table, column)

    def _distinct_query(self, table: Table, column: str) -> str:
        return distinct_query(table, column)

    @property
    def _has_documents(self) -> bool:
        return self.name in self._estate.library.priorities

    def _translated(self, query: str, values: Mapping[str, Any] | None, longest: int = 1) -> Translation:
        guard((parsed := parse(query)).tree)
        return translate(parsed, self._scoped().outlook(self.dialect), values, longest)

    def _tables(self, found: Translation) -> list[Table]:
        return [table for table in self._scoped().catalog.tables if table.name in found.tables]

    def _execute(self, statement: Statement, budget: Budget) -> Result:
        try:
            return self._database.execute(statement, budget)
        except QueryError as error:
            if TOO_LONG in str(error):
                raise _TooLong from None
            if self._scoped().shares is None or self._access.is_owner:
                raise
            # The engine may quote a rule, a hidden name, or a value that a rule failed on.
            said = (
                "It divides by zero." if _BY_ZERO.search(str(error)) else "The workspace's owner can run it to see why."
            )
            raise QueryError(f"The query failed. {said}") from None
