"""Runs and cached profiles, in one SQLite file in the state folder.

Every command opens it, so it uses the standard library's driver: importing SQLAlchemy takes longer than most runs.
"""

import json
import sqlite3
import threading
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from groundplan.core.errors import GroundplanError
from groundplan.core.run import Run, RunSummary
from groundplan.store.schema import FORMAT, FORMAT_TABLE, TABLES

_SUMMARY = tuple(RunSummary.model_fields)


class Store:
    def __init__(self, home: Path) -> None:
        self._path = home / "store.sqlite"
        self._connection: sqlite3.Connection | None = None
        self._lock = threading.Lock()
        try:
            home.mkdir(parents=True, exist_ok=True, mode=0o700)  # it holds copies of the user's data
        except OSError as error:
            raise GroundplanError(
                f"The state folder {home} cannot be created: {error.strerror}. Choose another with --home."
            ) from None
        with self._transaction() as connection:
            connection.execute("BEGIN IMMEDIATE")  # several processes may be the first at once
            connection.execute(FORMAT_TABLE)
            (found,) = connection.execute("SELECT MAX(version) FROM store_format").fetchone()
            if found is None:
                for statement in TABLES:
                    connection.execute(statement)
                connection.execute("INSERT INTO store_format VALUES (?)", [FORMAT])
            elif found > FORMAT:
                raise GroundplanError(f"{self._path} was written by a newer Groundplan (format {found}). Upgrade.")

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    def save(self, run: Run, access: Mapping[str, str]) -> None:
        row = run.model_dump(mode="json", include=set(_SUMMARY))
        row |= {"access": json.dumps(dict(access)), "body": zlib.compress(run.model_dump_json().encode(), level=1)}
        with self._transaction(durable=True) as connection:
            connection.execute(f"INSERT INTO runs ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)

    def summaries(self, user: str | None, prefix: str = "") -> Iterator[tuple[RunSummary, dict[str, str]]]:
        """Newest first, each with the access that it was made under. `None` lists every user's."""
        own = "" if user is None else "AND user = :user"
        with self._transaction() as connection:
            rows = connection.execute(
                f"SELECT {', '.join(_SUMMARY)}, access FROM runs "
                f"WHERE substr(id, 1, length(:prefix)) = lower(:prefix) {own} ORDER BY number DESC",
                {"prefix": prefix, "user": user},
            ).fetchall()
        for *summary, access in rows:
            yield RunSummary(**dict(zip(_SUMMARY, summary, strict=True))), json.loads(access)

    def run(self, run_id: str) -> Run:
        with self._transaction() as connection:
            (body,) = connection.execute("SELECT body FROM runs WHERE id = ?", [run_id]).fetchone()
        return Run.model_validate_json(zlib.decompress(body))

    def get(self, key: str, version: str) -> str | None:
        with self._transaction() as connection:
            row = connection.execute("SELECT value FROM cache WHERE key = ? AND version = ?", [key, version]).fetchone()
        return str(row[0]) if row else None

    def put(self, key: str, version: str, value: str) -> None:
        with self._transaction() as connection:
            connection.execute("REPLACE INTO cache (key, version, value) VALUES (?, ?, ?)", [key, version, value])

    @contextmanager
    def _transaction(self, durable: bool = False) -> Iterator[sqlite3.Connection]:
        """Only a `durable` one waits for the disk. A power cut may undo the latest others, but damages nothing."""
        try:
            with self._lock:
                self._connection = self._connection or self._connect()
                self._connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                with self._connection:
                    yield self._connection
        except sqlite3.Error as error:
            raise GroundplanError(f"The store {self._path} cannot be used: {error}.") from error

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self._path, timeout=30, check_same_thread=False)
        with suppress(sqlite3.OperationalError):  # it does not wait for another process that is doing the same
            connection.execute("PRAGMA journal_mode = WAL")
        return connection
