"""The limits, the error and the naming that every part of the loader shares."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import duckdb
from sqlglot.errors import SqlglotError

Dialect = Literal["mysql", "postgres", "sqlite"]

MAX_BYTES = 64 << 20
MAX_ROWS = 5_000_000
MAX_STATEMENT_SECONDS = 60.0

TOO_SLOW = f"the statement ran for more than {MAX_STATEMENT_SECONDS:g} seconds"
TOO_LONG = f"the result has more than {MAX_ROWS:,} rows"
VOLATILE = "The script uses the clock or random values, so some values here date from when it was loaded."
VOLATILE_VIEW = "it uses the clock or random values, and a script's views are computed only once"


class Refusal(Exception):
    """Why a script cannot be loaded. `load_script` adds the file's name."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


@contextmanager
def at_line(line: int) -> Iterator[None]:
    """Turn whatever a statement raises into a refusal that knows its line."""
    try:
        yield
    except Refusal as refusal:
        refusal.line = refusal.line or line
        raise
    except RecursionError as error:
        raise Refusal("the statement nests too deeply", line) from error
    except (duckdb.Error, sqlite3.Error, SqlglotError, UnicodeError) as error:
        raise Refusal(str(error).partition("\n")[0], line) from error


def excerpt(text: object) -> str:
    words = " ".join(str(text)[:200].split()).encode(errors="replace").decode()
    return f"`{words[:60]}{'...' * (len(words) > 60)}`"
