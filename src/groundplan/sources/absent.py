"""A source whose file was not there when the workspace opened, and whose fallback serves until it is."""

from collections.abc import Callable
from datetime import datetime

from groundplan.core.catalog import Catalog
from groundplan.core.errors import SourceError
from groundplan.core.events import Emit
from groundplan.core.limits import Budget
from groundplan.core.protocols import Database, Statement
from groundplan.core.result import Result
from groundplan.sources.locate import Missing


class Absent:
    def __init__(self, dialect: str, find: Callable[[], Database]) -> None:
        self.dialect, self._find = dialect, find
        self._found: Database | None = None

    @property
    def _database(self) -> Database:
        try:
            self._found = self._found or self._find()
        except Missing as error:
            raise SourceError(str(error)) from None
        return self._found

    def version(self, budget: Budget) -> str:
        return self._database.version(budget)

    def data_version(self) -> str | None:
        return self._database.data_version()

    def modified(self) -> datetime | None:
        return self._database.modified()

    def catalog(self, budget: Budget, emit: Emit) -> Catalog:
        return self._database.catalog(budget, emit)

    def execute(self, statement: Statement, budget: Budget) -> Result:
        return self._database.execute(statement, budget)
