"""The store's SQLite file: opening it, transactions, and clearing away what was erased.

Every command opens it, so it uses the standard library's driver: importing SQLAlchemy takes longer than most runs.
"""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from groundplan.core.errors import GroundplanError, StoreError
from groundplan.store.schema import FORMAT, format_of, migrate

FILE_NAME = "store.sqlite"
WAIT_SECONDS = 60


class Database:
    def __init__(self, home: Path) -> None:
        self.path = home / FILE_NAME
        self._connection: sqlite3.Connection | None = None
        self._lock = threading.Lock()
        try:
            home.mkdir(parents=True, exist_ok=True, mode=0o700)  # it holds copies of the user's data
        except OSError as error:
            raise GroundplanError(
                f"The state folder {home} cannot be created: {error.strerror}. Choose another with --home."
            ) from None
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._shared() as connection:
            connection.execute("BEGIN")
            yield connection

    @contextmanager
    def writing(self, durable: bool = True) -> Iterator[sqlite3.Connection]:
        """Only a `durable` one waits for the disk. A power cut may undo the latest others, but damages nothing."""
        with self._shared() as connection:
            connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            connection.execute("BEGIN IMMEDIATE")
            self._format(connection)  # a newer release may have migrated it since it was opened
            yield connection

    @contextmanager
    def snapshot(self) -> Iterator[sqlite3.Connection]:
        """For a long read, which holds up no writer and no other thread."""
        with self._explained(), closing(self._connect()) as connection:
            connection.execute("BEGIN")
            yield connection

    def scrub(self) -> None:
        """Rewrite the file and empty its write-ahead log. Zeroing deleted cells misses copies left by page splits."""
        with self._shared() as connection:
            try:
                connection.execute("PRAGMA synchronous = FULL")
                connection.execute("VACUUM")
                problem = None if _emptied_log(connection) else "another process is still reading it"
            except sqlite3.Error as error:
                problem = str(error)
        if problem:
            raise GroundplanError(
                f"The erasure is on record, but its bytes may still be in {self.path}: {problem}. Erase the runs again."
            )

    def _prepare(self) -> None:
        with self.reading() as connection:
            found = self._format(connection)
        with self._shared() as connection, suppress(sqlite3.OperationalError):
            connection.execute("PRAGMA journal_mode = WAL")  # it does not wait for a process that is doing the same
        if found < FORMAT:
            with self.writing() as connection:
                migrate(connection)

    def _format(self, connection: sqlite3.Connection) -> int:
        if (found := format_of(connection)) > FORMAT:
            raise StoreError(f"{self.path} was written by a newer Groundplan (format {found}). Upgrade.")
        return found

    @contextmanager
    def _shared(self) -> Iterator[sqlite3.Connection]:
        with self._explained(), self._lock:
            self._connection = self._connection or self._connect()
            with self._connection:
                yield self._connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            name = getattr(error, "sqlite_errorname", "")
            if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
                raise StoreError(
                    f"The store {self.path} is damaged: {error}. Restore it from a backup, or move it aside to start "
                    "an empty one."
                ) from error
            raise StoreError(f"The store {self.path} cannot be used: {error}.") from error

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.path, timeout=WAIT_SECONDS, isolation_level=None, check_same_thread=False)
        connection.text_factory = lambda raw: raw.decode(errors="replace")  # so that damage is reported with its place
        connection.execute("PRAGMA secure_delete = ON")
        return connection


def _emptied_log(connection: sqlite3.Connection) -> bool:
    """SQLite waits here for readers and writers, but gives up at once if another process is in a checkpoint."""
    deadline = time.monotonic() + WAIT_SECONDS
    while connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.02)
    return True
