"""Inside a worker, asks another package for its tables, and keeps them as a DuckDB file."""

import inspect
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from importlib.metadata import EntryPoint
from pathlib import Path
from typing import Any

import duckdb

from groundplan.core.errors import SourceError, Unavailable
from groundplan.core.provenance import digest_of
from groundplan.core.result import UNTYPED, Result
from groundplan.core.words import clipped, quote
from groundplan.sources.sql.connections import result_of
from groundplan.sources.sql.duckdb_inputs import load_inputs


def copy(name: str, entry: str, url: str, folder: Path) -> Path:
    """The file that holds the source as it is now. It is named for the source's version, or else for its rows."""
    try:
        source = EntryPoint(name, entry, "").load()(url)
        told = source.version() if hasattr(source, "version") else None
        version = None if told is None else (told, Path(inspect.getfile(type(source))).read_bytes())
        if version is not None and (path := _place(folder, version)).exists():
            return path
        tables = {str(table): _result(rows) for table, rows in source.tables().items()}
        if not (path := _place(folder, tables if version is None else version)).exists():
            _write(tables, path)
        return path
    except MemoryError:
        raise
    except Exception as error:
        kind = Unavailable if isinstance(error, Unavailable | ConnectionError | TimeoutError) else SourceError
        cause = str(error) if isinstance(error, SourceError) else f"{type(error).__name__}: {error}"
        raise kind(
            f"The source {name} cannot be read: {clipped(cause.replace(url, 'its url'), 400).rstrip('.')}."
        ) from None


def _place(folder: Path, version: object) -> Path:
    return folder / f"v{digest_of(repr(version))}.duckdb"


def _result(given: Iterable[Mapping[str, Any]]) -> Result:
    rows = list(given)
    if not all(isinstance(row, Mapping) for row in rows):
        raise SourceError("each row must be a mapping of a column's name to its value")
    names = list(dict.fromkeys(name for row in rows for name in row))
    cells = [[row.get(name) for name in names] for row in rows]
    return result_of(list(map(str, names)), [None] * len(names), cells, len(cells))


def _write(tables: Mapping[str, Result], path: Path) -> None:
    """Whole or not at all. A table with no rows has no columns to give, so it is left out."""
    path.parent.mkdir(parents=True, exist_ok=True)
    settings = {"autoinstall_known_extensions": False, "autoload_known_extensions": False, "threads": 1}
    with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as scratch:
        with duckdb.connect(draft := Path(scratch, "draft.duckdb"), config={**settings}) as connection:
            for name, result in ((name, result) for name, result in tables.items() if result.columns):
                types = tuple("VARCHAR" if kind == UNTYPED else kind for kind in result.types or ())
                load_inputs(connection, {name: Result(result.columns, result.rows, types)}, "", {})
                connection.execute(f"CREATE TABLE draft.main.{quote(name)} AS FROM temp.main.{quote(name)}")
        draft.replace(path)
    for old in (old for old in path.parent.glob("v*.duckdb") if old != path):
        with suppress(OSError):
            old.unlink()
