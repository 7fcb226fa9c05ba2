"""Opens each kind of source. Nothing is read until a run needs it."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from groundplan.core.catalog import Table
from groundplan.core.errors import ConfigError, SourceError
from groundplan.core.events import Emit, Progress
from groundplan.core.protocols import Database
from groundplan.sources.files import load_table
from groundplan.sources.loaded import LoadedDatabase
from groundplan.sources.locate import SourceKind, kind_of, locate, table_files
from groundplan.sources.settings import SourceSettings, TableSettings
from groundplan.sources.sql.database import FileDatabase
from groundplan.sources.sql.pool import WorkerPool

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def open_source(name: str, settings: SourceSettings, base: Path, home: Path, pool: WorkerPool) -> Database:
    paths = [locate(url, base) for url in settings.url]
    kinds = {settings.kind or kind_of(path) for path in paths}
    if not paths or (len(paths) > 1 and kinds != {"files"}):
        raise ConfigError(f"sources.{name}.url must name one database or script, or any number of data files.")
    return _OPENERS[kinds.pop()](paths, settings, home, pool)


def _files(paths: Sequence[Path], settings: SourceSettings, home: Path, pool: WorkerPool) -> Database:
    options = {name.lower(): table.read for name, table in settings.tables.items()}

    def load(connection: "DuckDBPyConnection", emit: Emit) -> list[Table]:
        tables = []
        for name, path in table_files(paths).items():
            emit(Progress(message=f"Loading {path.name}"))
            try:
                notices = load_table(path, connection, name, options.get(name.lower(), TableSettings().read))
                tables.append(Table(name=name, notices=tuple(notices)))
            except SourceError as error:  # one bad file leaves the others usable
                tables.append(Table(name=name, problem=str(error)))
        return tables

    return LoadedDatabase(lambda: list(table_files(paths).values()), repr((paths, options)), load, home, pool)


def _script(paths: Sequence[Path], settings: SourceSettings, home: Path, pool: WorkerPool) -> Database:
    def load(connection: "DuckDBPyConnection", emit: Emit) -> list[Table]:
        from groundplan.sources.scripts import load_script

        emit(Progress(message=f"Loading {paths[0].name}"))
        connection.execute("SET enable_external_access = false")
        return load_script(paths[0], connection, settings.dialect)

    return LoadedDatabase(lambda: paths, repr((paths, settings.dialect)), load, home, pool)


_OPENERS: dict[SourceKind, Callable[[Sequence[Path], SourceSettings, Path, WorkerPool], Database]] = {
    "sqlite": lambda paths, _settings, _home, pool: FileDatabase(paths[0].resolve(), "sqlite", pool),
    "duckdb": lambda paths, _settings, _home, pool: FileDatabase(paths[0].resolve(), "duckdb", pool),
    "script": _script,
    "files": _files,
}
