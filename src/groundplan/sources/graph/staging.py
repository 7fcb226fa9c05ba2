"""Writes a graph's tables as Parquet files, with the statements by which ladybug takes them in."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from duckdb import DuckDBPyConnection

from groundplan.core.watch import Watch
from groundplan.cypher import quote
from groundplan.sources.graph.ladybug_values import ROW, literal
from groundplan.sources.graph.layout import Layout, Rows
from groundplan.sources.loaded import writable

_BATCH = 20_000


@contextmanager
def staged(layout: Layout, folder: Path, memory_mb: int, watch: Watch) -> Iterator[list[str]]:
    """The statements name the files from within `folder`."""
    with TemporaryDirectory(prefix="staged", dir=folder) as scratch:
        with writable(Path(scratch, "rows.duckdb"), memory_mb) as connection:
            statements = list(_statements(layout, _Files(connection, Path(scratch), watch)))
        yield statements


class _Files:
    def __init__(self, connection: DuckDBPyConnection, folder: Path, watch: Watch) -> None:
        self._connection, self._folder, self._watch, self._count = connection, folder.absolute(), watch, 0

    def written(self, types: Sequence[str], rows: Rows) -> str:
        self._count += 1
        path = self._folder / f"{self._count}.parquet"
        columns = ", ".join(f"c{at} {kind}" for at, kind in enumerate(types))
        self._connection.execute(f"CREATE OR REPLACE TEMPORARY TABLE staged ({columns})")
        with self._connection.appender("staged") as appender:
            for start in range(0, len(rows), _BATCH):
                self._watch.check()
                appender.append_rows(rows[start : start + _BATCH])
        self._connection.execute("COPY staged TO $path (FORMAT parquet)", {"path": str(path)})
        return literal(f"{self._folder.name}/{path.name}")


def _statements(layout: Layout, files: _Files) -> Iterator[str]:
    """Properties get their names last: COPY would fill one that is called `from` with a node's number."""
    for table in layout.stored:
        name, types = quote(table.name), [column.type for column in table.columns]
        own = [
            f"{ROW}_{at} {kind.replace('VARCHAR', 'STRING').replace('BIGINT', 'INT64')}"
            for at, kind in enumerate(types)
        ]
        if table.ends:
            pairs = [f"FROM {quote(start)} TO {quote(end)}" for start, end in table.ends]
            yield f"CREATE REL TABLE {name} ({', '.join([*pairs, *own])})"
            for start, end in table.ends:
                file = files.written(["BIGINT", "BIGINT", *types], layout.edges[table.name, start, end])
                yield f"COPY {name} FROM {file} (from = {literal(start)}, to = {literal(end)})"
        else:
            yield f"CREATE NODE TABLE {name} ({', '.join([f'{ROW} INT64 PRIMARY KEY', *own])})"
            yield f"COPY {name} FROM {files.written(['BIGINT', *types], layout.nodes[table.name])}"
        for at, column in enumerate(table.columns):
            yield f"ALTER TABLE {name} RENAME {ROW}_{at} TO {quote(column.name)}"
