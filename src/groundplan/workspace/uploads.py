"""Files that the owner adds to a workspace. They are kept in the state folder, as sources beside those configured."""

import os
import shutil
import tempfile
import threading
import unicodedata
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

from groundplan.core.catalog import Upload
from groundplan.core.errors import Conflict, GroundplanError, NotFound, SourceError
from groundplan.core.limits import Budget
from groundplan.core.provenance import digest_of
from groundplan.core.result import distinct_names
from groundplan.core.threads import CANCEL
from groundplan.core.watch import Watch
from groundplan.policy.access import Terms
from groundplan.sources.documents.listing import is_visible
from groundplan.sources.locate import kinds_of
from groundplan.sources.open import Opened, open_sources
from groundplan.sources.settings import SourceSettings
from groundplan.workspace.wiring import Parts

MAX_NAME_BYTES = 200
MAX_UPLOADS = 500
_SHELVES = {"files": "tables", "documents": "documents"}  # anything else is a database, and a source by itself


class Uploads:
    def __init__(self, parts: Parts, base: Path, home: Path, is_configured: bool) -> None:
        self.configured = parts.config
        self._parts, self._base, self._home, self._estate, self._library = (
            parts,
            base,
            home,
            parts.estate,
            parts.library,
        )
        urls = sorted(url for source in parts.config.sources.values() for url in source.url)
        # Commands that name their own sources share a state folder, and must not be answered from each other's files.
        self._folder = home / ("uploads" if is_configured or not urls else f"uploads-{digest_of(ascii(urls))[:8]}")
        self._named = {
            Path(os.path.normpath(base / url)): name for name, each in parts.config.sources.items() for url in each.url
        }
        self._opened: dict[tuple[str, Path], Opened] = {}
        self._lock = threading.Lock()
        if self._folder.exists():
            self._attach()

    def listed(self) -> list[Upload]:
        with self._lock:
            return sorted(self._described(), key=lambda upload: upload.name.casefold())

    def add(self, name: str, content: IO[bytes], may_replace: bool) -> Upload:
        """It is read where it can do no harm, so that a file that cannot be used never replaces one that can."""
        name = _checked(name)
        self._room_for(name, may_replace)
        try:
            with tempfile.TemporaryDirectory(prefix=".upload-", dir=self._home) as scratch:
                (draft := Path(scratch, "file", name)).parent.mkdir()
                with draft.open("xb") as file:
                    shutil.copyfileobj(content, file)
                    file.flush()
                    os.fsync(file.fileno())
                shelf = self._folder / self._try(draft, Path(scratch, "state"))
                with self._lock:
                    old = self._room_for(name, may_replace)
                    shelf.mkdir(parents=True, exist_ok=True)
                    draft.replace(target := old if old and old.parent == shelf else shelf / name)
                    if old and old != target:
                        old.unlink()
                    self._attach()
                    return next(upload for upload in self._described() if upload.name == target.name)
        except OSError as error:
            raise GroundplanError(f"{name} cannot be saved in the state folder: {error.strerror}.") from None

    def remove(self, name: str) -> None:
        with self._lock:
            if (path := self._find(name)) is None:
                raise NotFound(f"No file called {name} was added.")
            if path in self._named:
                raise GroundplanError(f"The source {self._named[path]} names {name}. Take it out of the configuration.")
            path.unlink()
            self._attach()

    def close(self) -> None:
        for opened in self._opened.values():
            for collection in opened.collections.values():
                collection.close()

    def _files(self) -> list[Path]:
        return sorted(path for path in self._folder.glob("*/*") if is_visible(path.name) and not _is_journal(path))

    def _find(self, name: str) -> Path | None:
        wanted = unicodedata.normalize("NFC", name).casefold()
        return next((path for path in self._files() if path.name.casefold() == wanted), None)

    def _room_for(self, name: str, may_replace: bool) -> Path | None:
        """The file that it would replace."""
        if (old := self._find(name)) and not may_replace:
            raise Conflict(f"A file called {old.name} was added before. Replace it, or choose another name.")
        if not old and len(self._files()) >= MAX_UPLOADS:
            raise GroundplanError(f"At most {MAX_UPLOADS} files can be added. Name a folder of them as a source.")
        return old

    def _described(self) -> list[Upload]:
        names = {place: name for name, place in self._places().items()} | self._named
        return [
            Upload(
                name=path.name,
                source=names.get(path) or names[_place(path)],
                size=(status := path.stat()).st_size,
                modified=datetime.fromtimestamp(status.st_mtime, UTC),
            )
            for path in self._files()
        ]

    def _places(self) -> dict[str, Path]:
        """By the name of its source, each file or folder that the configuration does not name itself."""
        usual = {self._folder / "tables": "uploads", self._folder / "documents": "uploaded_documents"}
        found = {_place(path) for path in self._files()} - self._named.keys()
        places = sorted(found, key=lambda place: (place not in usual, place))
        taken = list(self.configured.sources)
        names = distinct_names([*taken, *(usual.get(place, place.stem) for place in places)])
        return dict(zip(names[len(taken) :], places, strict=True))

    def _attach(self) -> None:
        """The parts are replaced and never changed, so a run that is under way keeps those that it began with."""
        parts, places = self._parts, self._places()
        settings = {name: _settings(place) for name, place in places.items()}
        databases, collections = dict(self._estate.databases), dict(self._library.collections)
        for key in places.items():
            if key not in self._opened:
                only = {key[0]: settings[key[0]]}
                self._opened[key] = open_sources(only, self._base, self._home, self._home, parts.pool)
            databases |= self._opened[key].databases
            collections |= self._opened[key].collections
        priorities = dict.fromkeys(collections, 0) | dict(self._library.priorities)
        terms = {**self._estate.policy.sources, **dict.fromkeys(places, Terms(uploaded=True))}
        parts.config = self.configured.model_copy(update={"sources": self.configured.sources | settings})
        parts.library = replace(self._library, collections=collections, priorities=priorities)
        parts.estate = replace(
            self._estate,
            databases=databases,
            library=parts.library,
            max_ages={**self._estate.max_ages, **dict.fromkeys(places)},
            policy=replace(self._estate.policy, sources=terms),
        )

    def _try(self, draft: Path, state: Path) -> str:
        """Reads the file as it will be read, and gives its shelf."""
        if not draft.stat().st_size:
            raise GroundplanError(f"{draft.name} is empty.")
        (kind,), limits = kinds_of(draft), self.configured.limits
        source = SourceSettings(url=(str(draft.parent if kind in _SHELVES else draft),), kind=kind)
        opened = open_sources({"uploads": source}, self._base, state, state, self._parts.pool)
        watch, problems, is_usable = Watch(lambda _: None, CANCEL.get() or threading.Event()), [], False
        try:
            for database in opened.databases.values():
                tables = database.catalog(Budget(limits.rows, limits.seconds, watch.cancel), watch.emit).tables
                problems = [table.problem for table in tables if table.problem]
                is_usable = len(problems) < len(tables)
            for collection in opened.collections.values():
                try:
                    found = collection.current(watch).view(None).summary
                finally:
                    collection.close()
                problems = [*found.problems.values(), *(said for each in found.notices.values() for said in each)]
                is_usable = found.passages > 0
        except SourceError as error:
            problems = [str(error)]
        finally:
            self._parts.pool.release_files()
        if not is_usable:
            cause = next(iter(problems), f"It holds no {'text' if kind == 'documents' else 'table'}.")
            raise GroundplanError(f"{draft.name} was not added. {cause}")
        return _SHELVES.get(kind, "databases")


def _place(path: Path) -> Path:
    return path.parent if path.parent.name in _SHELVES.values() else path


def _settings(place: Path) -> SourceSettings:
    kind = next((kind for kind, shelf in _SHELVES.items() if place.is_dir() and place.name == shelf), None)
    return SourceSettings.model_validate({"url": str(place), "kind": kind})


def _is_journal(path: Path) -> bool:
    """SQLite may leave these beside a database that it has only read."""
    return path.name.endswith(("-wal", "-shm", "-journal"))


def _checked(name: str) -> str:
    name = unicodedata.normalize("NFC", name)
    is_plain = not any(each in "/\\:" or unicodedata.category(each) in ("Cc", "Cs") for each in name)
    if not (is_plain and is_visible(name) and name == name.strip() and 0 < len(name.encode()) <= MAX_NAME_BYTES):
        raise GroundplanError(
            f"A file's name must have 1 to {MAX_NAME_BYTES} bytes, with no slash, colon or control character, "
            "and must not start with a dot, a space or ~$."
        )
    if _is_journal(Path(name)):
        raise GroundplanError(f"{name} is named like a database's journal. Add the database itself.")
    return name
