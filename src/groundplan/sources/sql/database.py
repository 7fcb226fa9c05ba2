"""Database files and the calculator, as the door sees them."""

import hashlib
import os
import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from groundplan.core.catalog import Catalog, Table
from groundplan.core.errors import SourceError
from groundplan.core.events import Emit
from groundplan.core.limits import Budget
from groundplan.core.protocols import Statement
from groundplan.core.result import Result
from groundplan.sources.pool import WorkerPool
from groundplan.sql.dialects import DIALECTS


def file_version(paths: Iterable[Path]) -> str:
    """Changes when any of the files does."""
    digest = hashlib.sha256()
    for path in paths:
        status = _status(path)
        digest.update(repr((str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns)).encode())
    return digest.hexdigest()[:16]


def last_change(paths: Iterable[Path]) -> datetime | None:
    return max((datetime.fromtimestamp(_status(path).st_mtime, UTC) for path in paths), default=None)


def _status(path: Path) -> os.stat_result:
    try:
        return path.stat()
    except OSError as error:
        raise SourceError(f"{path.name} cannot be read: {error.strerror}.") from None


class FileDatabase:
    """A SQLite or DuckDB file."""

    def __init__(self, path: Path, dialect: str, pool: WorkerPool) -> None:
        self.path, self.dialect, self._pool = path, dialect, pool
        self._catalog: tuple[str, Catalog] | None = None

    def version(self) -> str:
        return file_version(self._files())

    def modified(self) -> datetime | None:
        return last_change(self._files())

    def _files(self) -> list[Path]:
        logs = (Path(f"{self.path}-wal"), Path(f"{self.path}.wal"))
        return [self.path, *(log for log in logs if log.exists() and log.stat().st_size)]

    def catalog(self, budget: Budget, emit: Emit) -> Catalog:
        version = self.version()
        if self._catalog is None or self._catalog[0] != version:
            self._catalog = version, _catalog(self._call("tables", budget))
        return self._catalog[1]

    def execute(self, statement: Statement, budget: Budget) -> Result:
        result: Result = self._call(
            "execute",
            budget,
            **_request(statement, budget),
            readable=statement.tables,
            functions=DIALECTS[self.dialect].functions,
        )
        return result

    def _call(self, function: str, budget: Budget, **arguments: Any) -> Any:
        where = {"path": str(self.path), "version": self.version(), "memory_mb": self._pool.memory_mb}
        return self._pool.call(self.dialect, function, budget, **where, **arguments)


class DuckDBCalculator:
    def __init__(self, pool: WorkerPool) -> None:
        self._pool = pool

    def execute(self, statement: Statement, tables: Mapping[str, Result], budget: Budget) -> Result:
        request = {**_request(statement, budget), "inputs": dict(tables), "memory_mb": self._pool.memory_mb}
        result: Result = self._pool.call("duckdb", "execute", budget, **request)
        return result


def _request(statement: Statement, budget: Budget) -> dict[str, Any]:
    return {"sql": statement.sql, "parameters": statement.parameters, "rows": budget.rows, "seconds": budget.seconds}


def _catalog(described: list[dict[str, Any]]) -> Catalog:
    definitions = {table["name"]: table.pop("definition") for table in described}
    direct = {name: _mentioned(sql, definitions) for name, sql in definitions.items() if sql}
    tables = []
    for table in described:
        reads = set(direct.get(table["name"], ()))
        while more := {name for view in reads for name in direct.get(view, ())} - reads:
            reads |= more
        tables.append(Table(**table, reads=tuple(sorted(reads - {table["name"]}))))
    return Catalog(tables=tuple(tables))


def _mentioned(definition: str, names: Iterable[str]) -> set[str]:
    """Going by words alone, this may name too many tables but never too few, whatever syntax the view uses."""
    words = set(re.findall(r"\w+", definition.lower()))
    return {name for name in names if words.issuperset(re.findall(r"\w+", name.rpartition(".")[2].lower()))}
