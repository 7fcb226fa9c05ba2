"""Parquet files carry their own types, so they are copied as they are."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from groundplan.core.errors import SourceError
from groundplan.core.words import quote
from groundplan.sources.files.options import ReadOptions
from groundplan.sources.files.quoting import one_file


def load(path: Path, connection: DuckDBPyConnection, table: str, options: ReadOptions) -> list[str]:
    if settings := options.model_dump(exclude_defaults=True):
        raise SourceError(f"read.{next(iter(settings))} does not apply to a Parquet file. Remove the setting.")
    with path.open("rb") as file:
        if file.read(4) != b"PAR1":
            raise SourceError("this is not a Parquet file. Export it again, or give it the suffix of its format.")
    connection.execute(f"CREATE TABLE {quote(table)} AS FROM read_parquet({one_file(path)})")
    return []
