"""ladybug, inside a worker. Opening a file takes milliseconds, so each request does, and no lock outlasts it."""

import math
import os
import re
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from typing import Any

import ladybug

from groundplan.core.errors import Denied, QueryError, SourceError
from groundplan.core.further_labels import FLAG
from groundplan.core.result import Result
from groundplan.sources.graph.ladybug_values import ROW, bound, duckdb_type, literal, plain
from groundplan.sources.graph.values import typed_result
from groundplan.sources.worker import out_of_time

_SMALL_BYTES = 16 << 20
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|`[^`]*`|//[^\n\r]*|/\*.*?\*/""", re.DOTALL)
_READS = re.compile(r"\s*(MATCH|OPTIONAL|UNWIND|WITH|RETURN)\b", re.IGNORECASE)
_REACHES_OUT = re.compile(r";\s*\S|(?<![a-z_])(LOAD\s+(FROM|WITH\s+HEADERS)\b|CALL\s+[^\s(]*\s*\()", re.IGNORECASE)
_NO_MEMORY = re.compile(r"Buffer manager exception|bad_alloc|Mmap for size")


def tables(path: str, version: str, memory_mb: int) -> list[dict[str, Any]]:
    found = []
    with _reading(Path(path), memory_mb) as connection:
        for name, kind in sorted(_all(connection, "CALL show_tables() RETURN name, type")):
            described = _all(connection, f"CALL table_info({literal(name)}) RETURN *")
            own = [row for row in described if row[1] != ROW and not row[1].startswith(FLAG)]
            pairs = _all(connection, f"CALL show_connection({literal(name)}) RETURN *") if kind == "REL" else []
            found.append(
                {
                    "name": name,
                    "columns": [{"name": row[1], "type": duckdb_type(row[2]) or row[2]} for row in own],
                    "key": [row[1] for row in own if row[4] is True],
                    "ends": [row[:2] for row in pairs],
                }
            )
    return found


def execute(
    path: str, version: str, memory_mb: int, query: str, parameters: Mapping[str, Any], rows: int, seconds: float
) -> Result:
    query, values = bound(query, parameters)
    # The guard has passed it. This is the second layer, since a read-only database still reads and writes files.
    if not _READS.match(bare := _QUOTED.sub(" ", query)) or _REACHES_OUT.search(bare):
        raise Denied("The database refused the query: it may only read the graph.")
    deadline = time.monotonic() + seconds

    def run(text: str) -> Result:
        with _reading(Path(path), memory_mb) as connection:
            connection.set_query_timeout(max(1, math.ceil((deadline - time.monotonic()) * 1000)))
            return _fetch(_run(connection, text, values), rows)

    try:
        return run(query)
    except MemoryError:
        # The engine holds all rows before it gives the first. They may have been far more than can be returned.
        with suppress(QueryError, TimeoutError):
            if (first := run(f"{query}\nLIMIT {rows + 1}")).truncated:
                return first
        raise
    except TimeoutError:
        raise out_of_time(seconds) from None


def store(path: str, statements: Sequence[str], memory_mb: int) -> None:
    """Make a new database. The statements name files beside it, whose folder's name could pass for a pattern."""
    folder = Path(path).parent
    room = 32 * sum(file.stat().st_size for file in folder.rglob("*")) + (1 << 30)
    with chdir(folder), _opened(Path(path), memory_mb, room, read_only=False) as connection:
        for statement in (*statements, "CHECKPOINT"):
            _run(connection, statement).close()


def release() -> None:
    """Nothing is held. Calling it starts a worker."""


def _fetch(found: ladybug.QueryResult, rows: int) -> Result:
    names, kinds = found.get_column_names(), found.get_column_data_types()
    shown = [at for at, name in enumerate(names) if not name.endswith(f".{ROW}")]  # as `n.*` gives
    fetched: list[Any] = found.get_n(rows)
    cells = [[plain(row[at]) for at in shown] for row in fetched]
    # A NULL that nothing types is said to be text, which later steps could not add up.
    declared = [None if kinds[at] == "STRING" else duckdb_type(kinds[at]) for at in shown]
    return typed_result((names[at] for at in shown), cells, declared, found.has_next())


def _run(connection: ladybug.Connection, query: str, values: dict[str, Any] | None = None) -> ladybug.QueryResult:
    found = connection.execute(query, values)
    assert not isinstance(found, list), "it is one statement"
    return found


def _all(connection: ladybug.Connection, query: str) -> list[Any]:
    return _run(connection, query).get_all()


@contextmanager
def _reading(path: Path, memory_mb: int) -> Iterator[ladybug.Connection]:
    try:
        size = path.stat().st_size
    except OSError as error:
        raise SourceError(f"{path.name} cannot be read: {error.strerror}.") from None
    with _opened(path, memory_mb, size, read_only=True) as connection:
        yield connection


@contextmanager
def _opened(path: Path, memory_mb: int, size: int, read_only: bool) -> Iterator[ladybug.Connection]:
    """`size` is the most that the file may come to. By default the engine would map 8 TB for it."""
    mapped = 1 << max(size.bit_length(), 23)
    # With several threads, rows that no ORDER BY fixes come in another order each time, and so would citations.
    threads = min(os.cpu_count() or 1, 8) if read_only and size > _SMALL_BYTES else 1
    with _room_for(mapped):
        try:
            database = ladybug.Database(
                path, buffer_pool_size=memory_mb << 20, max_db_size=mapped, max_num_threads=threads, read_only=read_only
            )
        except (RuntimeError, IndexError, ValueError) as error:
            raise _unreadable(path, str(error)) from None
        try:
            with database, ladybug.Connection(database) as connection:
                yield connection
        except RuntimeError as error:
            raise _refusal(path, str(error)) from None


@contextmanager
def _room_for(mapped: int) -> Iterator[None]:
    """The system counts the file's mapping as memory, though the buffer pool alone says how much of it is used."""
    if sys.platform == "win32":
        yield
        return
    import resource

    limits = soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    if soft != resource.RLIM_INFINITY:
        most = soft + mapped if hard == resource.RLIM_INFINITY else min(soft + mapped, hard)
        resource.setrlimit(resource.RLIMIT_DATA, (most, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, limits)


def _refusal(path: Path, said: str) -> Exception:
    if said.startswith("Interrupted"):
        return TimeoutError()
    if _NO_MEMORY.search(said) or said.startswith(("IO exception", "Storage exception")):
        return _unreadable(path, said)
    if "in a read-only database" in said:
        return Denied("The database refused the query: it may only read the graph.")
    # Without the excerpt of the rewritten query, or the list of overloads.
    said = re.split(r"\(line: \d+, offset|\nExpected:", re.sub(r"Invalid input <.*>:", "", said, flags=re.DOTALL))[0]
    return QueryError(f"ladybug says: {' '.join(said.split())[:600]}")


def _unreadable(path: Path, said: str) -> Exception:
    if _NO_MEMORY.search(said):
        return MemoryError()
    if "Could not set lock" in said:
        return SourceError(f"{path.name} is open for writing in another program. Close it there and try again.")
    cause = " ".join(said.replace(str(path), path.name).split())[:600]
    return SourceError(f"{path.name} is corrupt or cannot be used as a ladybug database ({cause})")
