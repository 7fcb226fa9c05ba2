"""What a caller's access comes to on one catalog: the tables they see, and the SQL that stands in for each."""

from collections.abc import Mapping
from typing import Any

from sqlglot import exp

from groundplan.core.catalog import Catalog, Table
from groundplan.core.errors import Denied, QueryError, RunError, SourceError
from groundplan.core.protocols import Statement
from groundplan.policy.roles import Access, Grant
from groundplan.sql.bind import Binder
from groundplan.sql.dialects import dialect_of, table_sql
from groundplan.sql.guard import guard
from groundplan.sql.names import check_names, uses_rowid
from groundplan.sql.parse import Edit, Query, parse
from groundplan.sql.tables import renamed_ctes, tables_used

_WHERE = "\nWHERE\n"  # parts a rule's condition from the SELECT that lets it be parsed


class Scope:
    def __init__(self, source: str, dialect: str, whole: Catalog, access: Access) -> None:
        self._whole, self._access, self._dialect = whole, access, dialect
        named = [*(access.expose or ()), *(table for grant in access.grants for table in grant.rows)]
        if unknown := next((name for name in named if whole.find(name) is None), None):
            raise access.unknown_table(source, unknown)
        exposed = whole.names if access.expose is None else access.expose
        granted = whole.only(name for name in exposed if any(grant.includes(name) for grant in access.grants))
        self.catalog = Catalog(tables=tuple(map(self._discreet, granted.tables)))
        self._restricted = len(self.catalog.tables) < len(whole.tables) or any(grant.rows for grant in access.grants)

    def check(self, query: Query) -> list[Table]:
        """The tables that the query reads. One that is not granted is reported as one that does not exist."""
        guard(query)
        check_names(query, self.catalog.columns)
        tables = [self.catalog[use.name] for use in tables_used(query)]
        for table in tables:
            if table.problem:
                raise SourceError(table.problem)
            self._rules(table)
        return tables

    def statement(self, query: Query, values: Mapping[str, Any]) -> Statement:
        """The query with its values bound and every table replaced by the part of it that the caller may see."""
        read = {table.name for table in self.check(query)}
        binder = Binder()
        shadows = any(self._whole.find(cte.alias) for cte in query.tree.find_all(exp.CTE))
        edits: list[Edit] = list(renamed_ctes(query)) if self._restricted or shadows else []
        for use in tables_used(query):
            table = self.catalog[use.name]
            parts = [self._condition(rule, binder, read) for rule in self._rules(table)]
            if parts and uses_rowid(query, self.catalog.columns):
                raise QueryError(f"rowid is not available on {table.name}, whose rows are filtered. Use its key.")
            if parts:
                fence = dialect_of(self._dialect).fence
                edits.extend(use.replaced_by(f"(SELECT * FROM {table_sql(table)} WHERE {' OR '.join(parts)} {fence})"))
            elif self._restricted:
                edits.extend(use.replaced_by(table_sql(table)))
        sql = binder.sql(query, values, edits)
        return Statement(sql, binder.parameters, frozenset(read).union(*(self._whole[name].reads for name in read)))

    def _discreet(self, table: Table) -> Table:
        """What is said about how a table was loaded may quote any of its rows."""
        if any(grant.includes(table.name) and not grant.rule(table.name) for grant in self._access.grants):
            return table
        problem = table.problem and f"{table.name} cannot be read. The workspace's owner can see why."
        return table.model_copy(update={"filtered": True, "notices": (), "problem": problem})

    def _condition(self, rule: Query, binder: Binder, read: set[str]) -> str:
        """The rule as a bound condition. It reads the tables in its own subqueries whole, and adds them to `read`."""
        edits = list(renamed_ctes(rule))
        for use in tables_used(rule):
            read.add(self._whole[use.name].name)
            edits.extend(use.replaced_by(table_sql(self._whole[use.name])))
        return binder.sql(rule, self._access.attributes, edits).partition(_WHERE)[2]

    def _rules(self, table: Table) -> list[Query]:
        """The row rules of which a visible row meets one; none if every row is visible."""
        rules, refusals = [], []
        for grant in self._access.grants:
            if grant.includes(table.name):
                try:
                    if (rule := self._rule(grant, table)) is None:
                        return []
                    rules.append(rule)
                except Denied as refusal:
                    refusals.append(refusal)
        if not rules:
            raise refusals[0]
        return rules

    def _rule(self, grant: Grant, table: Table) -> Query | None:
        if (condition := grant.rule(table.name)) is None:
            if any(grant.rule(name) is not None for name in self._whole[table.name].reads):
                raise Denied(f"The view {table.name} draws on rows that this role filters, and needs its own row rule.")
            return None
        try:
            rule = parse(f"SELECT 1 FROM {table_sql(table)}{_WHERE}({condition}\n)", self._dialect)
            guard(rule)
            # A name that the table lacks would be looked up in the user's own query.
            check_names(rule, self._whole.columns)
        except RunError:
            raise Denied(f"The row rule for {table.name} is not valid SQL for that table.") from None
        if missing := next((ref for ref in rule.references if ref.key not in self._access.attributes), None):
            raise Denied(f"Reading {table.name} needs the attribute {missing}, which this user does not have.")
        return rule
