"""A table, with the caller's view of its source."""

from dataclasses import dataclass

from groundplan.core.catalog import Table
from groundplan.core.protocols import SourceView


@dataclass(frozen=True, eq=False)
class Entry:
    view: SourceView
    table: Table
