"""The one door to the data. Queries, catalogs, profiles and probes all come through it, in the caller's scope."""

import json
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from groundplan.core.catalog import Catalog, Profile, Scalar, Table
from groundplan.core.errors import Denied, PlanError, QueryError
from groundplan.core.events import Emit, Notice, Progress
from groundplan.core.limits import Budget, Limits
from groundplan.core.protocols import Cache, Calculator, Database, Statement
from groundplan.core.result import Result
from groundplan.core.words import did_you_mean, listing
from groundplan.policy.roles import Access, Policy
from groundplan.policy.scope import Scope
from groundplan.sql.bind import Binder
from groundplan.sql.guard import guard
from groundplan.sql.names import check_names
from groundplan.sql.parse import parse
from groundplan.sql.profiling import common_values, profile_table
from groundplan.sql.timestamps import spelt_as_stored, with_text_as_dates


@dataclass(frozen=True)
class Estate:
    """Everything that stands behind the door."""

    databases: Mapping[str, Database]
    archives: Mapping[str, Mapping[str, tuple[str, ...] | None]]
    """By source and table, as the configuration declares them."""
    policy: Policy
    calculator: Calculator
    cache: Cache
    limits: Limits


class ScopedDoor:
    """Lasts for one run, and so holds one version of each catalog."""

    def __init__(self, estate: Estate, user: str | None, emit: Emit, cancel: threading.Event) -> None:
        self._estate, self._user = estate, user
        self._budget = Budget(estate.limits.rows, estate.limits.seconds, cancel)
        self._views = {
            name: ScopedSource(name, estate, access, self._budget, emit)
            for name, access in estate.policy.access(user).items()
        }

    @property
    def names(self) -> list[str]:
        return list(self._views)

    @property
    def access(self) -> dict[str, str]:
        """A digest of the caller's access to each source."""
        return {name: view.access.digest for name, view in self._views.items()}

    def source(self, name: str | None) -> "ScopedSource":
        if name is None:
            return self._only_source()
        for view in self._views.values():
            if view.name.lower() == name.lower():
                return view
        if self._user is not None:  # whether or not there is such a source
            raise Denied(f"The user {self._user} has no grant on a source called {name}.")
        raise QueryError(f"There is no source {name}.{did_you_mean(name, self.names)}")

    def compute(self, query: str, tables: Mapping[str, Result], values: Mapping[str, Any]) -> Result:
        parsed, binder = parse(query, "duckdb"), Binder()
        guard(parsed)
        check_names(parsed, {name: result.columns for name, result in tables.items()}, noun="step")
        statement = Statement(binder.sql(parsed, values), binder.parameters, frozenset(tables))
        return self._estate.calculator.execute(statement, tables, self._budget)

    def cancel(self) -> None:
        self._budget.cancel.set()

    def _only_source(self) -> "ScopedSource":
        views = list(self._views.values())
        if len(views) > 1:  # a folder with no tables in it is no rival
            views = [view for view in views if view.catalog().tables] or views
        if not views:
            raise PlanError("The plan has a sql step, but no source was given. Name a file, or run `groundplan init`.")
        if len(views) > 1:
            names = listing([view.name for view in views], last="or")
            raise PlanError(f"A sql step has no `source`, and there are several. Say which: {names}.")
        return views[0]


class ScopedSource:
    def __init__(self, name: str, estate: Estate, access: Access, budget: Budget, emit: Emit) -> None:
        self.name, self.access = name, access
        self._estate, self._database, self._budget, self._emit = estate, estate.databases[name], budget, emit
        self._scope: Scope | None = None
        self._version = ""
        self._lock = threading.Lock()

    @property
    def dialect(self) -> str:
        return self._database.dialect

    def catalog(self) -> Catalog:
        return self._scoped().catalog

    def approve(self, query: str) -> None:
        parsed = parse(query, self.dialect)
        guard(parsed)  # before the source is even opened
        for table in self._scoped().check(parsed):
            for notice in table.notices:
                self._emit(Notice(message=f"{table.name}: {notice}"))

    def query(self, query: str, values: Mapping[str, Any] | None = None, seconds: float | None = None) -> Result:
        parsed = parse(query, self.dialect)
        if values and self.dialect == "sqlite":
            values = spelt_as_stored(parsed, values, self.catalog(), self.query)
        elif values:
            parsed = parse(with_text_as_dates(parsed, values, self.catalog()), self.dialect)
        statement = self._scoped().statement(parsed, values or {})
        budget = self._budget if seconds is None else replace(self._budget, seconds=min(seconds, self._budget.seconds))
        return self._database.execute(statement, budget)

    def profile(self, table: Table, seconds: float | None = None) -> Profile:
        key, version = f"profile/{self.name}/{self.access.digest}/{table.name}", self._version
        if cached := self._estate.cache.get(key, version):
            return Profile.model_validate_json(cached)
        self._emit(Progress(message=f"Profiling {self.name}.{table.name}"))
        profile = profile_table(table, self.dialect, lambda query: self.query(query, seconds=seconds))
        self._estate.cache.put(key, version, profile.model_dump_json())
        return profile

    def common_values(self, table: Table, column: str) -> list[Scalar]:
        key = f"values/{self.name}/{self.access.digest}/{json.dumps([table.name, column])}"
        if cached := self._estate.cache.get(key, self._version):
            return list(json.loads(cached))
        values = common_values(
            table, column, lambda query: self.query(query, seconds=self._estate.limits.check_seconds)
        )
        self._estate.cache.put(key, self._version, json.dumps(values))
        return values

    def _scoped(self) -> Scope:
        with self._lock:
            if self._scope is None:
                self._version = self._database.version()
                whole = self._with_archives(self._database.catalog(self._budget, self._emit))
                self._scope = Scope(self.name, self.dialect, whole, self.access)
            return self._scope

    def _with_archives(self, catalog: Catalog) -> Catalog:
        declared = self._estate.archives.get(self.name, {})
        for name in (name for table, archives in declared.items() for name in (table, *(archives or ()))):
            if catalog.find(name) is None:
                raise self.access.unknown_table(self.name, name)
        archives = {table.lower(): names for table, names in declared.items()}
        return Catalog(
            tables=tuple(t.model_copy(update={"archives": archives.get(t.name.lower())}) for t in catalog.tables)
        )
