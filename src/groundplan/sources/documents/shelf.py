"""One source's documents, passages and vectors, in SQLite. All of it can be made again from the files."""

import hashlib
import json
import re
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

from groundplan.core.errors import SourceError
from groundplan.core.run import below_headings
from groundplan.sources.documents.documents import Document
from groundplan.sources.documents.validity import Validity
from groundplan.text.terms import name_key, plain, terms_of

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA foreign_keys = ON;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS files (
  id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE, stamp TEXT, version TEXT, problem TEXT, notices TEXT
);
CREATE TABLE IF NOT EXISTS documents (
  id INTEGER PRIMARY KEY AUTOINCREMENT, file INTEGER REFERENCES files ON DELETE CASCADE,
  name TEXT, version TEXT, title TEXT, language TEXT, validity TEXT, labels TEXT
);
CREATE INDEX IF NOT EXISTS documents_by_file ON documents (file);
CREATE INDEX IF NOT EXISTS documents_by_name ON documents (name);
CREATE TABLE IF NOT EXISTS names (key TEXT, document INTEGER REFERENCES documents ON DELETE CASCADE);
CREATE INDEX IF NOT EXISTS names_by_key ON names (key);
CREATE INDEX IF NOT EXISTS names_by_document ON names (document);
CREATE TABLE IF NOT EXISTS passages (
  id INTEGER PRIMARY KEY AUTOINCREMENT, document INTEGER REFERENCES documents ON DELETE CASCADE,
  length INTEGER, digest BLOB, locator TEXT, headings TEXT, links TEXT, text TEXT, terms TEXT
);
CREATE INDEX IF NOT EXISTS passages_by_document ON passages (document, length, digest);
CREATE TABLE IF NOT EXISTS indexed (file INTEGER PRIMARY KEY);
CREATE TABLE IF NOT EXISTS vectors (encoder TEXT, digest BLOB, vector BLOB, PRIMARY KEY (encoder, digest));
"""
AMONG = "IN (SELECT value FROM json_each(?))"
"""Takes a list as JSON."""


@dataclass(frozen=True)
class Stored:
    """A passage."""

    id: int
    document: int
    name: str
    version: str
    title: str
    locator: str
    headings: list[str]
    links: list[str]
    text: str
    terms: list[str]

    @property
    def body(self) -> str:
        return below_headings(self.text, self.headings)


class Shelf:
    """An id is never used twice, so a file's id stands for one reading of it."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.RLock()
        self._connection = sqlite3.connect(path, timeout=600, check_same_thread=False)
        self._connection.executescript(_SCHEMA)

    def close(self) -> None:
        self._connection.close()

    def rows(self, query: str, *values: object) -> list[Any]:
        with self.transaction() as connection:
            return connection.execute(query, [json.dumps(v) if isinstance(v, list) else v for v in values]).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, self._connection:
                yield self._connection
        except sqlite3.Error as error:
            raise SourceError(
                f"The index cannot be used: {error}. Deleting {self._path.parent} rebuilds it."
            ) from error

    def put(
        self,
        name: str,
        stamp: str,
        version: str,
        documents: Iterable[Document],
        notices: Sequence[str],
        problem: str = "",
    ) -> None:
        """Replace what a file held, all at once. `notices` is read after `documents`."""
        with self.transaction() as connection:
            connection.execute("DELETE FROM files WHERE name = ?", [name])
            row = [name, stamp, version, problem]
            file = connection.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, NULL)", row).lastrowid
            for document in documents:
                _insert(connection, file, document, document.name == name)
            connection.execute("UPDATE files SET notices = ? WHERE id = ?", [json.dumps(notices), file])

    def passages(self, ids: Iterable[int]) -> list[Stored]:
        found = self.rows(
            "SELECT p.id, d.id, name, version, title, locator, headings, links, text, terms "
            f"FROM passages p JOIN documents d ON d.id = p.document WHERE p.id {AMONG}",
            list(ids),
        )
        return [
            Stored(
                number,
                document,
                name,
                version,
                title,
                locator,
                json.loads(above),
                json.loads(links),
                text,
                terms.split(),
            )
            for number, document, name, version, title, locator, above, links, text, terms in found
        ]


def _insert(connection: sqlite3.Connection, file: int | None, document: Document, is_file: bool) -> None:
    life = None if document.validity == Validity() else document.validity.model_dump_json()
    row = [file, document.name, document.version, document.title, document.language, life, json.dumps(document.labels)]
    number = connection.execute("INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
    called = [document.title, re.sub(r"\s*\([^()]*\)$", "", document.title), PurePath(document.name).stem * is_file]
    connection.executemany(
        "INSERT INTO names VALUES (?, ?)", [(key, number) for key in {*map(name_key, called)} - {""}]
    )
    for chunk in document.chunks:
        terms = terms_of(plain(chunk.text), document.language)
        digest = hashlib.sha256(chunk.text.encode()).digest()[:16]
        place = [chunk.locator, json.dumps(chunk.headings), json.dumps(chunk.links)]
        values = [number, len(terms), digest, *place, chunk.text, " ".join(terms)]
        connection.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", values)
