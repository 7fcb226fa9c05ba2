"""What a caller's access comes to on one catalog: the tables they see, and their queries rewritten to see no more."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from sqlglot import exp

from groundplan.core.catalog import Catalog, Table
from groundplan.core.errors import QueryError, SourceError
from groundplan.core.meaning import Meaning
from groundplan.core.protocols import Statement
from groundplan.core.words import name_parts
from groundplan.policy.access import Access
from groundplan.policy.discretion import Discretion
from groundplan.policy.sight import Sight
from groundplan.policy.terms import with_terms
from groundplan.sql.bind import Binder
from groundplan.sql.dialects import table_sql
from groundplan.sql.grouping import grouped_with_keys
from groundplan.sql.guard import guard, guard_routines, guard_types
from groundplan.sql.names import check_names, uses_rowid
from groundplan.sql.parse import Edit, Query
from groundplan.sql.rules import WHERE, reads_clock, typed_for
from groundplan.sql.tables import renamed_ctes, tables_used, with_ctes


class Scope:
    def __init__(self, source: str, found: Catalog, access: Access) -> None:
        self.whole, self._access = with_terms(source, found, access), access
        exposed = {name.lower() for name in (self.whole.names if access.terms.expose is None else access.terms.expose)}
        self._exposed = [table for table in self.whole.tables if table.name.lower() in exposed]
        self._sights = {t.name: Sight(t, self.whole, access) for t in self._exposed if access.includes(t.name)}
        self.catalog = self.whole.holding(sight.table for sight in self._sights.values()).only(self._sights)
        if any(table.meaning != Meaning() for table in self.catalog.tables):
            discretion = Discretion(self.whole, self.catalog, access.is_owner)
            self.catalog = self.catalog.holding(map(discretion.applied, self.catalog.tables))
        is_all = len(self._sights) == len(found.tables) and all(sight.is_whole for sight in self._sights.values())
        self._restricted = not is_all
        self._attributes: dict[str, dict[str, Any]] = {}
        """By rule, which every probe meets again, and once more for each cell that it shows."""

    @property
    def fingerprint(self) -> str:
        """All that decides what a query gives the caller, apart from the data."""
        return self._access.digest + "".join(rule.text for sight in self._sights.values() for rule in sight.live)

    @property
    def moves_with_time(self) -> bool:
        return any(reads_clock(rule) for sight in self._sights.values() for rule in sight.rules)

    def is_discreet(self, text: str) -> bool:
        """Whether it names no exposed table or column that is kept from the caller."""
        return not any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text.lower()) for name in self._unseen)

    def check(self, query: Query) -> list[Table]:
        """The tables that the query reads. One that is not granted is reported as one that does not exist."""
        guard(query)
        guard_routines(query, self.whole.routines, self._seen)
        if not self._access.sees_all:
            guard_types(query)
        check_names(query, self.catalog.columns)
        uses = tables_used(query)
        tables = [self.catalog[use.name] for use in uses]
        for use, table in zip(uses, tables, strict=True):
            if refusal := self._sights[table.name].refusal:
                raise type(refusal)(*refusal.args)
            if table.problem:
                raise SourceError(table.problem)
            if not self._sights[table.name].is_whole and uses_rowid(query, self.catalog.columns):
                raise QueryError(f"rowid is not available on {table.name} for this user. Use its key.")
            if not self._sights[table.name].is_whole and use.node.args.get("only"):
                raise QueryError(f"ONLY is not available on {table.name} for this user.")
        return tables

    def statement(self, query: Query, values: Mapping[str, Any]) -> Statement:
        """The query with its values bound and every table replaced by the part of it that the caller may see.

        Those parts are CTEs, so that no rule is in an expression, which an engine may quote or name a column by.
        """
        binder, read = Binder(), {table.name for table in self.check(query)}
        partial = [sight for name in sorted(read) if not (sight := self._sights[name]).is_whole]
        names = {s.table.name: query.dialect.quote(f"{s.table.name[:12]} ({n})") for n, s in enumerate(partial, 1)}
        shadows = any(self.whole.find(cte.alias) for cte in query.tree.find_all(exp.CTE))
        is_rewritten = self._restricted or query.dialect.on_server
        edits: list[Edit] = list(renamed_ctes(query)) if is_rewritten or shadows else []
        for use in tables_used(query) if is_rewritten else ():
            table = self.catalog[use.name]
            edits.extend(use.replaced_by(names.get(table.name) or table_sql(table)))
        if partial:
            parts = (f"{names[s.table.name]} AS ({s.sql(lambda r: self._condition(r, binder, read))})" for s in partial)
            edits += [*with_ctes(query, ", ".join(parts)), *grouped_with_keys(query, self.catalog, names)]
        return self._finished(binder.sql(query, values, edits), binder, read)

    def rule_trials(self, query: Query) -> Iterator[tuple[str, Statement]]:
        """For each row rule that the query meets, its table and a statement that fails only if the rule does."""
        for table in {table.name: table for table in self.check(query)}.values():
            for rule in (*self._sights[table.name].rules, *self._sights[table.name].live):
                binder, read = Binder(), {table.name}
                sql = f"SELECT COUNT(*) FROM {table_sql(table)} WHERE {self._condition(rule, binder, read)}"
                yield table.name, self._finished(sql, binder, read)

    def _finished(self, sql: str, binder: Binder, read: set[str]) -> Statement:
        return Statement(sql, binder.parameters, frozenset(read).union(*(self.whole[name].reads for name in read)))

    def _condition(self, rule: Query, binder: Binder, read: set[str]) -> str:
        """The rule as a bound condition. It reads the tables in its own subqueries whole, and adds them to `read`."""
        edits = list(renamed_ctes(rule))
        for use in tables_used(rule):
            read.add(self.whole[use.name].name)
            edits.extend(use.replaced_by(table_sql(self.whole[use.name])))
        if rule.text not in self._attributes:
            self._attributes[rule.text] = typed_for(rule, self.whole, self._access.attributes)
        return binder.sql(rule, self._attributes[rule.text], edits).partition(WHERE)[2]

    @cached_property
    def _seen(self) -> set[str]:
        return {name.lower() for table in self.catalog.tables for name in (table.bare_name, *table.column_names)}

    @cached_property
    def _unseen(self) -> set[str]:
        """Of a table that is not granted, only the columns whose names are not also ordinary words."""
        names = (
            t.column_names
            if t.name in self._sights
            else [t.bare_name, *(n for n in t.column_names if name_parts(n)[1:])]
            for t in self._exposed
        )
        return {name.lower() for some in names for name in some} - self._seen
