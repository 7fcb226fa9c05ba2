"""The part of a source's catalog that one caller sees, whether it holds tables or a graph."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property

from groundplan.core.catalog import Catalog, Table
from groundplan.core.meaning import Meaning
from groundplan.core.words import name_parts
from groundplan.policy.access import Access
from groundplan.policy.discretion import Discretion


def granted(whole: Catalog, access: Access) -> list[Table]:
    return [table for table in _exposed(whole, access) if access.includes(table.name)]


def _exposed(whole: Catalog, access: Access) -> list[Table]:
    names = {name.lower() for name in (whole.names if access.terms.expose is None else access.terms.expose)}
    return [table for table in whole.tables if table.name.lower() in names]


class Extent(ABC):
    def __init__(self, whole: Catalog, seen: Sequence[Table], access: Access) -> None:
        self.whole, self._access, self._granted = whole, access, {table.name for table in seen}
        self.catalog = whole.holding(seen).only(self._granted)
        if any(table.meaning != Meaning() for table in self.catalog.tables):
            discretion = Discretion(whole, self.catalog, access.is_owner)
            self.catalog = self.catalog.holding(map(discretion.applied, self.catalog.tables))

    @property
    @abstractmethod
    def fingerprint(self) -> str:
        """All that decides what a query gives the caller, apart from the data."""

    @property
    @abstractmethod
    def moves_with_time(self) -> bool:
        """Whether a row rule reads the clock."""

    def is_discreet(self, text: str) -> bool:
        """Whether it names no exposed table or column that is kept from the caller."""
        return not any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text.lower()) for name in self._unseen)

    @cached_property
    def _seen(self) -> set[str]:
        return {name.lower() for table in self.catalog.tables for name in (table.bare_name, *table.column_names)}

    @cached_property
    def _unseen(self) -> set[str]:
        """Of a table that is not granted, only the columns whose names are not also ordinary words."""
        names = (
            t.column_names
            if t.name in self._granted
            else [t.bare_name, *(n for n in t.column_names if name_parts(n)[1:])]
            for t in _exposed(self.whole, self._access)
        )
        return {name.lower() for some in names for name in some} - self._seen
