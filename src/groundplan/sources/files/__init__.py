"""Data files as DuckDB tables. A new format is one module with a `load` function and one line in `_READERS`."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from groundplan.core.errors import SourceError
from groundplan.sources.files.options import ReadOptions

if TYPE_CHECKING:
    import duckdb

__all__ = ["SUFFIXES", "ReadOptions", "load_table"]

# Module names rather than functions, so that listing a folder imports no reader.
_READERS = {".csv": "delimited", ".tsv": "delimited", ".parquet": "parquet"}
SUFFIXES: frozenset[str] = frozenset(_READERS)


def load_table(path: Path, connection: "duckdb.DuckDBPyConnection", table: str, options: ReadOptions) -> list[str]:
    """Creates `table` from the file and returns notices about how it was read.

    Raises `SourceError`, leaving no table behind, if the file cannot be read or could be read in two ways.
    """
    import duckdb

    if (reader := _READERS.get(path.suffix.lower())) is None:
        raise SourceError(f"{path.name}: only {', '.join(sorted(SUFFIXES))} files can be read as tables.")
    try:
        notices: list[str] = import_module(f"{__name__}.{reader}").load(path, connection, table, options)
    except SourceError as error:
        raise SourceError(f"{path.name}: {error}") from None
    except OSError as error:
        raise SourceError(f"{path.name}: cannot be read: {error.strerror}.") from error
    except duckdb.Error as error:
        reason = str(error).splitlines()[0].replace(str(path.absolute()), path.name)
        raise SourceError(f"{path.name}: cannot be read: {reason}") from error
    return notices
