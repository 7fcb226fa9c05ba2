"""One source of documents, and the work of keeping its index in step with its files."""

import hashlib
import sqlite3
import threading
import time
from collections.abc import Collection as Container
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from importlib.metadata import version as installed_version
from pathlib import Path

from groundplan.core.errors import LimitError, QueryError, SourceError
from groundplan.core.events import Progress
from groundplan.core.limits import Budget
from groundplan.core.watch import Watch
from groundplan.sources.documents.blocks import MAX_FILE_MB
from groundplan.sources.documents.documents import is_corpus, read_corpus, version_of
from groundplan.sources.documents.edition import Edition
from groundplan.sources.documents.keywords import Keywords
from groundplan.sources.documents.listing import CORPUS, UNREAD, File, document_files
from groundplan.sources.documents.shelf import Shelf
from groundplan.sources.pool import WorkerPool

MAX_CORPUS_MB = 2000
READING_SECONDS = 120
_LAYOUT = 2  # of the shelf and the index
_FEW_FILES = 200
_RECENT_SECONDS = 2


class Collection:
    def __init__(
        self,
        name: str,
        paths: Sequence[Path],
        skip: Container[str],
        labels: Mapping[str, Sequence[str]],
        home: Path,
        pool: WorkerPool,
    ) -> None:
        self._labels = labels
        self.name, self._paths, self._skip, self._pool = name, paths, skip, pool
        self._folder = home / "documents" / hashlib.sha256(ascii((_LAYOUT, paths)).encode()).hexdigest()[:16]
        self._release = installed_version("groundplan")  # a newer release may read the same file better
        self._is_one_file = len(paths) == 1 and not paths[0].is_dir()
        self._parts: tuple[Shelf, Keywords] | None = None
        self._edition: Edition | None = None
        self._files: list[File] = []
        self._listed = 0.0
        self._lock = threading.Lock()

    @property
    def modified(self) -> datetime | None:
        """As the files were last listed."""
        newest = max((file.saved for file in self._files), default=0)
        return datetime.fromtimestamp(newest, UTC) if newest else None

    def close(self) -> None:
        with self._lock:
            if self._parts:
                self._parts[0].close()
            self._parts = self._edition = None

    def current(self, watch: Watch, *, recent_will_do: bool = False, retry: bool = False) -> Edition:
        """The index as the files are now. With `retry`, also read again those that could not be read."""
        with self._lock:
            if self._parts and not self._folder.exists():  # it is safe to delete
                self._parts = self._edition = None
            is_recent = len(self._files) > _FEW_FILES and time.monotonic() < self._listed + _RECENT_SECONDS
            if self._edition and recent_will_do and is_recent:
                return self._edition
            files = list(document_files(self._paths, self._skip))
            if self._edition is None or files != self._files or retry or not self._edition.is_current():
                self._edition = self._update(files, watch, retry)
            self._files, self._listed = files, time.monotonic()
            return self._edition

    def _update(self, files: Sequence[File], watch: Watch, retry: bool) -> Edition:
        with self._opened(watch) as (shelf, keywords):
            stored = {row[0]: row[1:] for row in shelf.rows("SELECT name, stamp, version, problem FROM files")}
            for name in stored.keys() - {file.name for file in files}:
                shelf.rows("DELETE FROM files WHERE name = ?", name)
            changed = []
            for file in files:
                stamp, version, problem = stored.get(file.name, ("", "", ""))
                if stamp != f"{self._release} {file.stamp}" or (retry and problem):
                    changed.append((file, "" if problem or not stamp.startswith(f"{self._release} ") else version))
            for file, version in watch.over(changed, f"Reading {self.name}", "file"):
                self._read(shelf, file, version, watch)
            keywords.catch_up()
            if self._edition and self._edition.is_current():
                return self._edition
            return Edition(self.name, shelf, keywords, self._is_one_file, self._labels)

    def _read(self, shelf: Shelf, file: File, known_version: str, watch: Watch) -> None:
        """One file is stored whole or not at all, so that a sync that is killed goes on from the next."""
        path, stamp = Path(file.path), f"{self._release} {file.stamp}"
        most = MAX_CORPUS_MB if (is_lines := path.suffix.lower() == CORPUS) else MAX_FILE_MB
        notices: list[str] = []
        try:
            if path.suffix.lower() in UNREAD:
                raise SourceError(f"{path.suffix} files cannot be read. Save it as PDF, DOCX, PPTX or EML.")
            if is_lines and not is_corpus(path):
                notices.append("It is left out, since its lines have no `id` and `text`.")
                return shelf.put(file.name, stamp, "", [], notices)
            if file.size > most << 20:
                raise SourceError(f"It is larger than {most:,} MB.")
            if is_lines:
                lines = watch.over(read_corpus(path, notices), f"Reading {file.name}", "line")
                return shelf.put(file.name, stamp, "", lines, notices)
            if version_of(data := path.read_bytes()) == known_version:
                shelf.rows("UPDATE files SET stamp = ? WHERE name = ?", stamp, file.name)
                return None
            budget = Budget(0, READING_SECONDS, watch.cancel)
            document, notices = self._pool.call("documents", "read_document", budget, data=data, name=file.name)
            return shelf.put(file.name, stamp, document.version, [document], notices)
        except LimitError:
            problem = f"Reading it crashed, or took more than {READING_SECONDS} seconds or limits.memory_mb."
        except OSError as error:
            problem = f"It cannot be opened: {error.strerror}."
        except (SourceError, QueryError) as error:
            if isinstance(error.__cause__, sqlite3.Error | OSError):  # ours, and no fault of the file
                raise
            problem = str(error) if isinstance(error, SourceError) else f"It is damaged ({error})."
        return shelf.put(file.name, stamp, "", [], [], problem)

    @contextmanager
    def _opened(self, watch: Watch) -> Iterator[tuple[Shelf, Keywords]]:
        """Held against other processes."""
        from filelock import FileLock, Timeout

        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            lock, waiting = FileLock(self._folder / "lock"), False
            while not lock.is_locked:
                try:
                    lock.acquire(timeout=1)
                except Timeout:
                    watch.check()
                    if not waiting:
                        watch.emit(Progress(message=f"Waiting for another process to finish reading {self.name}"))
                    waiting = True
            try:
                if self._parts is None:
                    shelf = Shelf(self._folder / "shelf.sqlite")
                    self._parts = shelf, Keywords(self._folder / "keywords", shelf)
                yield self._parts
            finally:
                lock.release()
        except (OSError, ValueError, sqlite3.Error) as error:  # tantivy raises the second
            raise SourceError(f"The index cannot be used: {error}. Deleting {self._folder} rebuilds it.") from error
