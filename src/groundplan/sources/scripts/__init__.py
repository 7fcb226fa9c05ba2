"""Loads a MySQL, PostgreSQL or SQLite script into DuckDB, with the values that the original database would hold."""

from contextlib import suppress
from pathlib import Path

import duckdb

from groundplan.core.catalog import Table
from groundplan.core.errors import SourceError
from groundplan.sources.scripts import dialects, replay, sqlite
from groundplan.sources.scripts.base import MAX_BYTES, Dialect, Refusal
from groundplan.sources.scripts.statements import split


def load_script(path: Path, connection: duckdb.DuckDBPyConnection, dialect: Dialect | None = None) -> list[Table]:
    """Create the script's tables and views in an empty database, which is to be discarded after a `SourceError`."""
    setting = f"`sources.<name>.dialect` in groundplan.yaml to one of {', '.join(dialects.NAMES)}"
    hint = ""
    try:
        text, encoding = dialects.read(_bytes(path))
        detected = dialect or dialects.detect(text)
        chosen = detected or dialects.assume(text, setting)
        if not dialect:
            hint = f"The script was read as {dialects.NAMES[chosen]}; if that is wrong, set {setting}."
        # A session of our own takes its temporary tables and its time zone with it when it closes.
        with connection.cursor() as session:
            with suppress(duckdb.InvalidInputException):  # the configuration may be locked
                session.execute("SET SESSION TimeZone = 'UTC'")
            statements = split(text, chosen)
            if chosen == "sqlite":
                tables = sqlite.load(statements, session)
            else:
                tables = replay.load(statements, session, chosen, encoding)
    except Refusal as refusal:
        where = f"{path.name}, line {refusal.line}" if refusal.line else path.name
        raise SourceError(f"{where}: {str(refusal).rstrip('.')}. {hint}".strip()) from refusal
    if not tables:
        raise SourceError(f"{path.name}: the script creates no tables.")
    if not detected and dialects.computes(text):
        tables = [table.model_copy(update={"notices": (*table.notices, hint)}) for table in tables]
    return tables


def _bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise Refusal(f"a script may be {MAX_BYTES >> 20} MB at most. Restore it to a database and connect to that")
        return path.read_bytes()
    except OSError as error:
        raise Refusal(f"cannot be read ({error.strerror})") from error
