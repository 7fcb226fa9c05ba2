"""Runs a SQLite script in SQLite itself, in memory, and copies the result."""

import re
import sqlite3
import time
from collections.abc import Iterable
from contextlib import closing, suppress
from datetime import date, datetime
from itertools import groupby
from typing import Any

import duckdb

from groundplan.core.catalog import ForeignKey, Table
from groundplan.core.words import quote
from groundplan.sources.scripts import base
from groundplan.sources.scripts.base import Refusal, at_line, excerpt
from groundplan.sources.scripts.statements import Statement

_SKIPPED = re.compile(
    r"""\.(headers?|mode|print|echo|bail|timer|width|tables|schema)\b|vacuum$|analyze\b"""
    r"""|(insert\s+into|delete\s+from)\s+["']?sqlite_stat\d""",
    re.I,
)
_VIRTUAL = re.compile(r"insert into sqlite_(?:master|schema)\b.*?values\s*\('table','([^']*)'", re.I)
_VOLATILE = re.compile(r"'now'|\bcurrent_(date|time)|\brandom(blob)?\s*\(|\b(date|time|datetime)\s*\(\s*\)", re.I)
_PRAGMAS = {"foreign_keys", "defer_foreign_keys", "recursive_triggers", "case_sensitive_like", "legacy_alter_table"}
_PRAGMAS |= {"ignore_check_constraints", "table_xinfo", "foreign_key_list"}


def load(statements: Iterable[Statement], target: duckdb.DuckDBPyConnection) -> list[Table]:
    unreadable = []
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as source:
        source.executescript("PRAGMA temp_store = MEMORY; PRAGMA max_page_count = 262144")
        source.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        source.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, base.MAX_BYTES)
        source.set_authorizer(_authorize)
        source.create_function("unistr", 1, _unistr)
        for line, text, _ in statements:
            if virtual := _VIRTUAL.match(text):
                unreadable.append(Table(name=virtual[1], problem="Virtual tables are not restored from a dump."))
            elif re.match(r"\.|(attach|detach|vacuum\s.*\binto)\b", text, re.I | re.S) and not _SKIPPED.match(text):
                raise Refusal(f"{excerpt(text)} is not supported: a script cannot use other files", line)
            elif not _SKIPPED.match(text):
                with at_line(line):
                    _run(source, text)
        if source.in_transaction:
            raise Refusal("a transaction is never committed, so the script is truncated", line)
        listing = r"SELECT name, type = 'view', sql FROM sqlite_master WHERE type IN ('table', 'view')"
        found = [entry for entry in _run(source, listing) if not entry[0].startswith("sqlite_")]
        views = {name: sql for name, view, sql in found if view}
        tables = [_copy(source, target, name, bool(view), sql) for name, view, sql in found]
        return [_with_reads(table, tables, views) for table in tables] + unreadable


def _with_reads(table: Table, tables: list[Table], views: dict[str, str]) -> Table:
    """A view may draw on any table that its definition names, or that the views among those name."""
    reads = [table.name]
    for name in reads:
        for other in tables if name in views else []:
            if other.name not in reads and re.search(rf"(?<!\w){re.escape(other.name)}(?!\w)", views[name], re.I):
                reads.append(other.name)
    return table.model_copy(update={"reads": tuple(sorted(reads[1:]))})


def _authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
    if action == sqlite3.SQLITE_PRAGMA and str(first).lower() not in _PRAGMAS | {"data_version"}:
        return sqlite3.SQLITE_IGNORE
    unsafe = action == sqlite3.SQLITE_FUNCTION and second in ("load_extension", "fts3_tokenizer")
    return sqlite3.SQLITE_DENY if unsafe or action == sqlite3.SQLITE_ATTACH else sqlite3.SQLITE_OK


def _unistr(text: str) -> str:
    """Dumps from SQLite 3.50 on spell control characters with this function, which older libraries lack."""
    return re.sub(r"\\\\|\\u([0-9a-fA-F]{4})", lambda match: chr(int(match[1], 16)) if match[1] else "\\", text)


def _run(source: sqlite3.Connection, sql: str, *parameters: str) -> list[Any]:
    deadline = time.monotonic() + base.MAX_STATEMENT_SECONDS
    source.set_progress_handler(lambda: time.monotonic() > deadline, 100_000)
    try:
        rows = source.execute(sql, parameters).fetchmany(base.MAX_ROWS + 1)
    except sqlite3.OperationalError as error:
        if time.monotonic() > deadline:
            raise Refusal(base.TOO_SLOW) from error
        raise
    if len(rows) > base.MAX_ROWS:
        raise Refusal(base.TOO_LONG)
    return rows


def _copy(source: sqlite3.Connection, target: duckdb.DuckDBPyConnection, name: str, view: bool, sql: str) -> Table:
    notices = [base.VOLATILE] if _VOLATILE.search(sql) and not view else []
    try:
        with at_line(0):
            if view and _VOLATILE.search(sql):
                raise Refusal(base.VOLATILE_VIEW)
            declared = dict(_run(source, "SELECT name, type FROM pragma_table_xinfo(?) WHERE hidden != 1", name))
            rows = _run(source, f"SELECT * FROM {quote(name)}")
            types, columns = [], []
            for index, (column, declaration) in enumerate(declared.items()):
                values = [row[index] for row in rows]
                if not (kind := _type(declaration.upper(), [value for value in values if value is not None])):
                    kind, values = "VARCHAR", [_text(value) for value in values]
                    notices.append(f"{column} mixes kinds of values, so all of them are loaded as text.")
                types.append(f"{quote(column)} {kind}")
                columns.append(values)
            target.execute(f"CREATE TABLE {quote(name)} ({', '.join(types)})")
            appender = target.appender(quote(name))
            appender.append_rows(zip(*columns, strict=True))
            appender.flush()
    except Refusal as refusal:
        if view:
            return Table(name=name, view=True, problem=f"The view cannot be loaded: {refusal}.")
        raise Refusal(f"table {name}: {refusal}") from refusal
    return Table(
        name=name, view=view, key=_key(source, name), foreign_keys=_foreign_keys(source, name), notices=tuple(notices)
    )


def _type(declared: str, values: list[Any]) -> str | None:
    """The type that holds every value unchanged, if there is one. SQLite takes a declared type only as a hint."""
    kinds = set(map(type, values))
    if "BOOL" in declared and set(values) <= {0, 1}:
        return "BOOLEAN"
    if declared in ("DATE", "DATETIME", "TIMESTAMP"):
        for name, kind in (("DATE", date), ("TIMESTAMP", datetime)):
            with suppress(ValueError, TypeError):
                if all(len(value) <= 19 and str(kind.fromisoformat(value)) == value for value in values):
                    return name
    if not kinds:
        hints = {"INT": "BIGINT", "BLOB": "BLOB", "REAL|FLOA|DOUB|NUM|DEC": "DOUBLE"}
        return next((name for hint, name in hints.items() if re.search(hint, declared)), "VARCHAR")
    if kinds == {int, float} and all(float(value) == value for value in values):
        return "DOUBLE"
    return {int: "BIGINT", float: "DOUBLE", str: "VARCHAR", bytes: "BLOB"}[kinds.pop()] if len(kinds) == 1 else None


def _text(value: object) -> str | None:
    return None if value is None else f"X'{value.hex()}'" if isinstance(value, bytes) else str(value)


def _key(source: sqlite3.Connection, table: str) -> tuple[str, ...]:
    return tuple(name for (name,) in _run(source, "SELECT name FROM pragma_table_xinfo(?) WHERE pk ORDER BY pk", table))


def _foreign_keys(source: sqlite3.Connection, table: str) -> tuple[ForeignKey, ...]:
    listing = """SELECT id, m.name, "from", "to" FROM pragma_foreign_key_list(?) AS k
        JOIN sqlite_master AS m ON m.name = k."table" COLLATE NOCASE ORDER BY id DESC, seq"""
    keys = []
    for (_, parent), group in groupby(_run(source, listing, table), key=lambda row: row[:2]):
        _, _, columns, references = zip(*group, strict=True)
        references = references if all(references) else _key(source, parent)
        if len(references) == len(columns):
            keys.append(ForeignKey(columns=columns, table=parent, references=references))
    return tuple(keys)
