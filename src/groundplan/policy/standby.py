"""One run's hold on a source: it waits for a dead server only once, and turns to a fallback if there is one."""

from collections.abc import Callable
from datetime import datetime
from typing import TypeVar

from groundplan.core.catalog import Catalog
from groundplan.core.errors import SourceError, Unavailable
from groundplan.core.events import Emit
from groundplan.core.limits import Budget
from groundplan.core.protocols import Database, Statement
from groundplan.core.result import Result

T = TypeVar("T")


class Standby:
    """It reads one of the two for as long as it lasts, so that no result mixes them."""

    def __init__(self, source: Database, fallback: Database | None, emit: Emit) -> None:
        self._read, self._fallback, self._emit = source, fallback, emit
        self.failure: SourceError | None = None
        self.is_open = False
        self.replaced: SourceError | None = None
        """Why it reads the fallback."""

    def successor(self) -> "Standby | None":
        """On the fallback, if the source has failed since it was opened."""
        if not (self.failure and self._fallback):
            return None
        successor = Standby(self._fallback, None, self._emit)
        successor.replaced = self.failure
        return successor

    @property
    def dialect(self) -> str:
        return self._read.dialect

    def version(self, budget: Budget) -> str:
        """It is asked first, and so settles which is read."""
        if self._fallback:
            try:
                version = self._read.version(budget)
                self._read.catalog(budget, self._emit)
                return version
            except SourceError as error:
                self._read, self._fallback, self.replaced = self._fallback, None, error
        return self._noting(lambda: self._read.version(budget))

    def data_version(self) -> str | None:
        return self._read.data_version()

    def modified(self) -> datetime | None:
        return self._read.modified()

    def catalog(self, budget: Budget, emit: Emit) -> Catalog:
        catalog = self._noting(lambda: self._read.catalog(budget, emit))
        self.is_open = True
        return catalog

    def execute(self, statement: Statement, budget: Budget) -> Result:
        return self._noting(lambda: self._read.execute(statement, budget))

    def _noting(self, call: Callable[[], T]) -> T:
        if isinstance(self.failure, Unavailable):
            raise Unavailable(*self.failure.args)
        try:
            return call()
        except SourceError as error:
            if self.replaced:
                error.args = (f"{self.replaced} Its fallback failed too: {error}",)
            self.failure = error
            raise
