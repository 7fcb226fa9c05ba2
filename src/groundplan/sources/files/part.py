"""What passes between the loader and the reader of a format."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from groundplan.core.errors import SourceError
from groundplan.core.watch import Watch
from groundplan.sources.files.options import ReadOptions

OptionsOf = Callable[[str], ReadOptions]
"""The settings of the part with this label."""


@dataclass
class Target:
    """The table to create, and the means to do it."""

    connection: DuckDBPyConnection
    table: str
    options: ReadOptions
    scratch: Path
    watch: Watch
    kept: str = ""
    """Once the table is stored, SQL for the `line` of each of its rows."""


class Part(NamedTuple):
    """One table of a file."""

    create: Callable[[Target], list[str]]
    """Returns notices about how it was read. Raises `SourceError`, leaving no table behind."""
    label: str = ""
    """Follows the file's name in the table's, where a file holds several."""


class Unsettled(SourceError):
    """A refusal that a setting can lift."""

    def __init__(self, message: str, setting: str, *choices: object) -> None:
        super().__init__(message)
        self.setting, self.choices = setting, choices
