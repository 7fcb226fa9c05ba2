"""Parquet files carry their own types, so they are copied as they are."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from groundplan.core.errors import SourceError
from groundplan.core.watch import Watch
from groundplan.core.words import quote
from groundplan.sources.files.options import ReadOptions
from groundplan.sources.files.part import OptionsOf, Part, Target
from groundplan.sources.files.quoting import one_file


def parts(path: Path, options_of: OptionsOf, watch: Watch) -> Iterator[Part]:
    yield Part(partial(_create, path))


def _create(path: Path, target: Target) -> list[str]:
    target.options.refuse("a Parquet file", *ReadOptions.model_fields)
    with path.open("rb") as file:
        if file.read(4) != b"PAR1":
            raise SourceError("this is not a Parquet file. Export it again, or give it the suffix of its format.")
    target.connection.execute(f"CREATE TABLE {quote(target.table)} AS FROM read_parquet({one_file(path)})")
    return []
