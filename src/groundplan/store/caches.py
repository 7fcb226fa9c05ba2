"""Kept rows and plans, in a SQLite file of their own. All of it can be made again, so nothing here may fail a run.

There is no journal on the disk, and so nothing to be left behind when the file is deleted. A write that is cut short
may damage it instead: each entry has a checksum, and a file that SQLite cannot read is started anew.
"""

import hashlib
import logging
import sqlite3
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from groundplan.core.errors import StoreError

FILE_NAME = "cache.sqlite"
_WAIT_SECONDS = 2
_SHARE_OF_ONE = 8  # no entry may take more than an eighth of the room
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")
_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, topic, expires, used, version, checksum, value)",
    "CREATE INDEX IF NOT EXISTS by_use ON entries (used)",
    "CREATE INDEX IF NOT EXISTS by_expiry ON entries (expires) WHERE expires IS NOT NULL",
    "CREATE INDEX IF NOT EXISTS by_topic ON entries (topic) WHERE topic IS NOT NULL",
)


@dataclass(frozen=True)
class Entry:
    key: str
    version: str
    """Of the data. An entry takes the place of one with the same key and an older version."""
    value: bytes
    expires: float | None = None
    """When it is of no more use. Its reader decides whether it still is."""
    topic: str | None = None
    """By which it can be forgotten."""


class CacheFile:
    def __init__(self, home: Path, size_mb: float) -> None:
        self.path, self.room = home / FILE_NAME, int(size_mb * (1 << 20))

    @property
    def largest(self) -> int:
        return min(self.room // _SHARE_OF_ONE, 64 << 20)

    def get(self, key: str, version: str) -> bytes | None:
        with suppress(sqlite3.Error), self._connected("ro") as connection:
            query = "SELECT checksum, value FROM entries WHERE key = ? AND version = ?"
            for checksum, value in connection.execute(query, [key, version]).fetchall():
                if isinstance(value, bytes) and checksum == _checksum(key, version, value):
                    return value
        return None

    def put(self, entries: Sequence[Entry], used: Collection[str] = ()) -> None:
        """Add the entries, note which keys were `used`, and drop the longest unused until all fits."""
        if not (self.room and (entries or used)):
            return
        try:
            try:
                self._write(entries, used)
            except sqlite3.Error as error:
                if not getattr(error, "sqlite_errorname", "").startswith(_DAMAGE):
                    raise
                self.clear()
                self._write(entries, ())
        except (sqlite3.Error, StoreError) as error:
            logging.getLogger("groundplan").info("Nothing was kept in %s: %s", self.path, error)

    def forget(self, topic: str) -> None:
        """If need be, with all the rest."""
        try:
            with self._connected("rw") as connection:
                connection.execute("DELETE FROM entries WHERE topic = ?", [topic])
        except sqlite3.Error:
            with suppress(StoreError):
                self.clear()

    def clear(self) -> None:
        try:
            if self.path.is_file():
                self.path.unlink(missing_ok=True)
        except OSError as error:
            raise StoreError(f"The cache {self.path} cannot be deleted: {error.strerror}. Delete it by hand.") from None

    def _write(self, entries: Sequence[Entry], used: Collection[str]) -> None:
        now = time.time()
        with self._connected("rwc") as connection:
            connection.execute("PRAGMA auto_vacuum = FULL")
            connection.execute("BEGIN IMMEDIATE")
            for statement in _SCHEMA:
                connection.execute(statement)
            connection.execute("DELETE FROM entries WHERE expires < ?", [now])
            connection.executemany("UPDATE entries SET used = ? WHERE key = ?", [(now, key) for key in used])
            for each in (each for each in entries if len(each.value) <= self.largest):
                checksum = _checksum(each.key, each.version, each.value)
                row = [each.key, each.topic, each.expires, now, each.version, checksum, each.value]
                connection.execute("REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?, ?)", row)
            oldest = "DELETE FROM entries WHERE rowid = (SELECT rowid FROM entries ORDER BY used, rowid LIMIT 1)"
            while _size(connection) > self.room and connection.execute(oldest).rowcount:
                pass
            connection.execute("COMMIT")

    @contextmanager
    def _connected(self, mode: str) -> Iterator[sqlite3.Connection]:
        """For one use only, so that another process may delete the file at any time."""
        address = f"{self.path.as_uri()}?mode={mode}"
        with closing(sqlite3.connect(address, uri=True, timeout=_WAIT_SECONDS, isolation_level=None)) as connection:
            if mode != "ro":
                connection.execute("PRAGMA journal_mode = MEMORY")
                connection.execute("PRAGMA synchronous = OFF")
            yield connection


def _size(connection: sqlite3.Connection) -> int:
    query = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, "
    return int(connection.execute(f"{query}pragma_page_size").fetchone()[0])


def _checksum(key: str, version: str, value: bytes) -> bytes:
    return hashlib.sha256(f"{key}\n{version}\n".encode(errors="replace") + value).digest()
