"""A source that another package reads. Its tables are copied into the state folder, so every guard and check holds."""

import threading
from datetime import datetime
from pathlib import Path

from groundplan.core.catalog import Catalog
from groundplan.core.errors import ConfigError, LimitError, SourceError
from groundplan.core.events import Emit
from groundplan.core.limits import Budget
from groundplan.core.protocols import Statement
from groundplan.core.provenance import digest_of
from groundplan.core.result import Result
from groundplan.sources.plugins import installed
from groundplan.sources.pool import WorkerPool
from groundplan.sources.settings import SourceSettings
from groundplan.sources.sql.database import FileDatabase

_PATIENCE = 10  # seconds, at least, for a new process to import a package and read


class PluginDatabase:
    dialect = "duckdb"

    def __init__(self, name: str, settings: SourceSettings, home: Path, pool: WorkerPool) -> None:
        if len(settings.url) != 1 or settings.kind:
            raise ConfigError(f"sources.{name} has a plugin, so it takes one url and no kind.")
        entry, (url,) = installed("groundplan.sources", settings.plugin or ""), settings.url
        self._name, self._pool, self._lock = name, pool, threading.Lock()
        self._request = {"name": name, "entry": entry.value, "url": url}
        self._folder = home / "tables" / digest_of(repr((name, entry.value, entry.dist and entry.dist.version, url)))
        self._copy: FileDatabase | None = None

    def version(self, budget: Budget) -> str:
        patient = Budget(0, max(budget.seconds, _PATIENCE), budget.cancel)
        with self._lock:
            try:
                path: Path = self._pool.call("plugin", "copy", patient, **self._request, folder=self._folder)
            except LimitError:
                raise SourceError(
                    f"The source {self._name} was not read within limits.seconds and limits.memory_mb."
                ) from None
            if self._copy is None or self._copy.path != path:
                self._copy = FileDatabase(path, self.dialect, self._pool, is_copy=True)
        return self.data_version()

    def data_version(self) -> str:
        return digest_of(str(self._current.path.relative_to(self._folder.parent)))

    def modified(self) -> datetime | None:
        return None

    def catalog(self, budget: Budget, emit: Emit) -> Catalog:
        return self._current.catalog(budget, emit)

    def execute(self, statement: Statement, budget: Budget) -> Result:
        return self._current.execute(statement, budget)

    @property
    def _current(self) -> FileDatabase:
        assert self._copy is not None, "the door asks for the version first"
        return self._copy
