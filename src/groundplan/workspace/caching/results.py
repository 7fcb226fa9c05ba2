"""A source that answers a statement from the cache where it can. It lasts for one run.

It stands behind the policy. So a statement holds the caller's row rules, masks and attributes and the source's
conventions, and says by itself all that decides its rows, apart from the data.
"""

import threading
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import Any

from groundplan.core.cached import REUSE, Reuse
from groundplan.core.catalog import Catalog
from groundplan.core.errors import GroundplanError, SourceError
from groundplan.core.events import Emit
from groundplan.core.limits import Budget
from groundplan.core.protocols import Database, Statement
from groundplan.core.result import Result
from groundplan.core.stages import looked_up
from groundplan.sources.settings import SourceSettings
from groundplan.sql.volatile import is_volatile
from groundplan.workspace.caching.ledger import Ledger, Term, now
from groundplan.workspace.caching.versions import proving_version, wait_for_a_tick


class CachingDatabase:
    def __init__(self, database: Database, identity: Any, settings: SourceSettings, ledger: Ledger) -> None:
        """`identity` is which source it is, how it is read, and under which grants."""
        self._database, self._identity, self._ledger = database, identity, ledger
        self._age, self._is_a_plugins = settings.cache_age, bool(settings.plugin)
        self._opened: tuple[str | None, Budget] | None = None
        self._catalog: Catalog | None = None
        self._has_moved = threading.Event()

    @property
    def dialect(self) -> str:
        return self._database.dialect

    @property
    def term(self) -> Term | None:
        """For which what is read of it in this run holds. None if it does for none."""
        if self._opened is None or self._has_moved.is_set():
            return None
        if version := self._opened[0]:
            return Term(version)
        return Term(age=self._age) if self._age else None

    def version(self, budget: Budget) -> str:
        version = self._database.version(budget)
        self._opened = self._opened or (proving_version(self._database), budget)
        return version

    def data_version(self) -> str | None:
        return self._database.data_version()

    def modified(self) -> datetime | None:
        return self._database.modified()

    def catalog(self, budget: Budget, emit: Emit) -> Catalog:
        self._catalog = self._database.catalog(budget, emit)
        return self._catalog

    def execute(self, statement: Statement, budget: Budget) -> Result:
        reuse, term = REUSE.get(), self.term
        if reuse and reuse.cached and reuse.cached.unchanged:  # that was a query on the way to this one
            reuse.cached = None
        if not (reuse and term and (key := self._key(statement, budget, reuse, term))):
            return self._executed(statement, budget)
        found = self._ledger.recall_rows(key, term)
        # Planning may have taken a while. A probe follows its step at once.
        if found and reuse.purpose == "result" and not self._is_as_opened():
            found = None
        looked_up(reuse.purpose, found is not None)
        if found:
            result, reuse.cached, _ = found
            return result
        if term.version:
            wait_for_a_tick(self._database, term.version)
        if self._is_a_plugins:  # another run may have swapped the copy, and a third may swap it back
            self._is_as_opened()
        at, result = now(), self._executed(statement, budget)
        self._ledger.keep_rows(key, term, at, result, lambda: self.has_held)
        return result

    @cached_property
    def has_held(self) -> bool:
        """At the run's end: whether all that was read is of the version that it began with."""
        with suppress(GroundplanError, OSError):
            return self._is_as_opened()
        return False

    def _key(self, statement: Statement, budget: Budget, reuse: Reuse, term: Term) -> str | None:
        if term.age and reuse.purpose == "probe":  # probes of different ages could not be compared
            return None
        if self._catalog is None or is_volatile(statement, self._catalog, self.dialect):
            return None
        return self._ledger.key("rows", self._identity, statement.sql, dict(statement.parameters), budget.rows)

    def _executed(self, statement: Statement, budget: Budget) -> Result:
        try:
            return self._database.execute(statement, budget)
        except SourceError:  # so that the run does not wait for it once more at its end
            self._has_moved.set()
            raise

    def _is_as_opened(self) -> bool:
        version, budget = self._opened or (None, None)
        if version and budget and not self._has_moved.is_set():
            is_same = False
            try:
                if not self._is_a_plugins:  # of which a run reads the copy that it began with, hit or miss
                    self._database.version(budget)
                is_same = proving_version(self._database) == version
            finally:
                if not is_same:
                    self._has_moved.set()
        return not self._has_moved.is_set()
