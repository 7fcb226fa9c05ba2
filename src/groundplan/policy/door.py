"""The one door to the data. Queries, catalogs, profiles and probes all come through it, in the caller's scope."""

import hashlib
import json
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from groundplan.core.catalog import Catalog, Conventions, Profile, Scalar, Table
from groundplan.core.errors import Denied, LimitError, PlanError, QueryError
from groundplan.core.events import Emit, Notice, Progress
from groundplan.core.limits import Budget, Limits
from groundplan.core.protocols import Cache, Calculator, Database, Library, Statement
from groundplan.core.result import Result, to_json
from groundplan.core.watch import Watch
from groundplan.core.words import did_you_mean, listing
from groundplan.policy.documents import ScopedDocuments
from groundplan.policy.roles import Access, Policy
from groundplan.policy.scope import Scope
from groundplan.sql.bind import Binder
from groundplan.sql.conventions import verified
from groundplan.sql.guard import guard
from groundplan.sql.names import check_names
from groundplan.sql.parse import parse
from groundplan.sql.profiling import common_values_sql, profile_table
from groundplan.sql.timestamps import spelt_as_stored, with_text_as_dates


@dataclass(frozen=True)
class Estate:
    """Everything that stands behind the door."""

    databases: Mapping[str, Database]
    library: Library
    conventions: Mapping[str, Mapping[str, Conventions]]
    """By source and table."""
    max_ages: Mapping[str, timedelta | None]
    policy: Policy
    calculator: Calculator
    cache: Cache
    limits: Limits


class ScopedDoor:
    """Lasts for one run, and so holds one version of each catalog."""

    def __init__(self, estate: Estate, user: str | None, emit: Emit, cancel: threading.Event) -> None:
        self._estate, self._user = estate, user
        self._budget = Budget(estate.limits.rows, estate.limits.seconds, cancel)
        self._access = estate.policy.access(user)
        self._views = {
            name: ScopedSource(name, estate, access, self._budget, emit)
            for name, access in self._access.items()
            if name in estate.databases and any(grant.tables for grant in access.grants)
        }
        self.documents = ScopedDocuments(estate.library, self._access, user, Watch(emit, cancel))

    @property
    def names(self) -> list[str]:
        return list(self._views)

    @property
    def access(self) -> dict[str, str]:
        """A digest of the caller's access to each source."""
        return {name: access.digest for name, access in self._access.items()}

    def source(self, name: str | None) -> "ScopedSource":
        if name is None:
            return self._only_source()
        for view in self._views.values():
            if view.name.lower() == name.lower():
                return view
        if name.lower() in map(str.lower, self.documents.names):
            raise QueryError(f"The source {name} holds documents, not tables. Use a search step.")
        if self._user is not None:  # whether or not there is such a source
            raise Denied(f"The user {self._user} has no grant on a source called {name}.")
        raise QueryError(f"There is no source {name}.{did_you_mean(name, self.names)}")

    def compute(
        self, query: str, tables: Mapping[str, Result], values: Mapping[str, Any], seconds: float | None = None
    ) -> Result:
        parsed, binder = parse(query, "duckdb"), Binder()
        guard(parsed)
        check_names(parsed, {name: result.columns for name, result in tables.items()}, noun="step")
        statement = Statement(binder.sql(parsed, values), binder.parameters, frozenset(tables))
        return self._estate.calculator.execute(statement, tables, self._budget.within(seconds))

    def cancel(self) -> None:
        self._budget.cancel.set()

    def _only_source(self) -> "ScopedSource":
        views = list(self._views.values())
        if len(views) > 1:  # a folder with no tables in it is no rival
            views = [view for view in views if view.catalog().tables] or views
        if not views and self._user is not None:
            raise Denied(f"The user {self._user} has no grant on any table.")
        if not views:
            raise PlanError(
                "The plan has a sql step, but no source holds tables. Name a file, or run `groundplan init`."
            )
        if len(views) > 1:
            names = listing([view.name for view in views], last="or")
            raise PlanError(f"A sql step has no `source`, and there are several. Say which: {names}.")
        return views[0]


class ScopedSource:
    def __init__(self, name: str, estate: Estate, access: Access, budget: Budget, emit: Emit) -> None:
        self.name, self.access, self.max_age = name, access, estate.max_ages.get(name)
        self._estate, self._database, self._budget, self._emit = estate, estate.databases[name], budget, emit
        self._scope: Scope | None = None
        self._version = ""
        self._profiling: set[str] = set()
        self._lock = threading.Lock()

    @property
    def dialect(self) -> str:
        return self._database.dialect

    def modified(self) -> datetime | None:
        return self._database.modified()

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
        return self._database.execute(statement, self._budget.within(seconds))

    def fact(self, query: str, seconds: float | None = None) -> list[list[Any]]:
        key = self._key("fact", hashlib.sha256(query.encode()).hexdigest())
        if (kept := self._estate.cache.get(key, self._version)) is None:
            if (result := self.query(query, seconds=seconds)).truncated:
                raise LimitError("A probe needs more rows than limits.rows.")
            kept = json.dumps(to_json(result.rows))
            self._estate.cache.put(key, self._version, kept)
        return list(json.loads(kept))

    def profile(self, table: Table, seconds: float | None = None, only: str | None = None) -> Profile:
        key = self._key("profile", table.name)
        kept = self._estate.cache.get(key, self._version)
        profile = Profile.model_validate_json(kept) if kept else Profile(rows=0, columns={})
        if missing := tuple(c for c in table.columns if c.name not in profile.columns and only in (None, c.name)):
            if table.name not in self._profiling:
                self._profiling.add(table.name)
                self._emit(Progress(message=f"Profiling {self.name}.{table.name}"))
            part = table.model_copy(update={"columns": missing})
            more = profile_table(part, lambda query: self.query(query, seconds=seconds))
            known = profile.columns | more.columns
            profile = Profile(rows=more.rows, columns={n: known[n] for n in table.column_names if n in known})
            self._estate.cache.put(key, self._version, profile.model_dump_json())
        return profile

    def common_values(self, table: Table, column: str) -> list[Scalar]:
        return [value for value, _ in self.fact(common_values_sql(table, column), self._estate.limits.check_seconds)]

    def _key(self, kind: str, name: str) -> str:
        self._scoped()  # which settles the version
        return f"{kind}/{self.name}/{self.access.digest}/{name}"

    def _scoped(self) -> Scope:
        with self._lock:
            if self._scope is None:
                self._version = self._database.version(self._budget)
                whole = self._with_conventions(self._database.catalog(self._budget, self._emit))
                self._scope = Scope(self.name, self.dialect, whole, self.access)
            return self._scope

    def _with_conventions(self, catalog: Catalog) -> Catalog:
        declared = self._estate.conventions.get(self.name, {})
        for name in (name for table, stated in declared.items() for name in (table, *(stated.archive or ()))):
            if catalog.find(name) is None:
                raise self.access.unknown_table(self.name, name)
        granted = (name for name in declared if any(grant.includes(name) for grant in self.access.grants))
        stated = {catalog[name].name: verified(declared[name], catalog[name]) for name in granted}
        return catalog.holding(
            tuple(
                t.model_copy(update={"conventions": stated[t.name]}) if t.name in stated else t for t in catalog.tables
            )
        )
