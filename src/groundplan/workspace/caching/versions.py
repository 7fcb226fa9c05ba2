"""Which versions prove that a source's data is as it was. Any other is treated as none."""

import os
import time
from datetime import timedelta
from functools import lru_cache
from pathlib import Path

from groundplan.core.protocols import Database
from groundplan.sources.sql.database import FileDatabase
from groundplan.workspace.caching.ledger import now

_TICK_SECONDS = 0.02  # files are stamped by a clock that moves every few milliseconds
_COARSE_TICK = timedelta(seconds=2)  # on FAT; HFS+ and some network file systems keep whole seconds


def proving_version(database: Database) -> str | None:
    """Just after `database.version`."""
    if database.dialect.partition("@")[0] == "mysql":
        # Its counters move when a write begins, and for MyISAM and Aria nothing moves when it takes effect.
        return None
    if (modified := database.modified()) is not None:
        if os.name == "nt":  # which has no time of a file's last change that a program cannot set back
            return None
        if not modified.microsecond and abs(now() - modified) < _COARSE_TICK:
            return None
    if isinstance(database, FileDatabase) and _has_a_log(database):
        return None
    if version := database.data_version():
        _first_seen(version)
    return version


def wait_for_a_tick(database: Database, version: str) -> None:
    """Within the tick of one write, another of the same size would leave the file's version as it is."""
    if (left := _first_seen(version) + _TICK_SECONDS - time.monotonic()) > 0 and database.modified():
        time.sleep(left)


@lru_cache(maxsize=1024)
def _first_seen(version: str) -> float:
    return time.monotonic()


def _has_a_log(database: FileDatabase) -> bool:
    """SQLite writes a commit to its log, waits for the disk, and only then shows it, which changes no file's time."""
    try:
        return Path(f"{database.path}-wal").stat().st_size > 0
    except OSError:
        return False
