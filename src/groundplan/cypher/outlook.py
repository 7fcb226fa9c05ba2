"""A graph as one caller may see it, in the form that the translation of a query needs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from groundplan.core.catalog import Catalog, Table
from groundplan.cypher import tree as t


@dataclass(frozen=True)
class Share:
    """What one role shows. Labels and types are spelt as the catalog spells them."""

    tables: frozenset[str]
    rules: Mapping[str, t.Expression] = field(default_factory=dict)
    """Each names its table's properties bare, as in `region = $user.region`."""
    withheld: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """The hidden and the masked properties, in lower case."""

    def has_all_of(self, table: Table) -> bool:
        return all(name in self.tables and name not in self.rules for name in (table.name, *table.also))


@dataclass(frozen=True)
class Outlook:
    dialect: str
    seen: Catalog
    whole: Catalog
    shares: tuple[Share, ...] | None = None
    """None for one from whom nothing is kept."""
    attributes: Mapping[str, Any] = field(default_factory=dict)
    refusals: Mapping[str, str] = field(default_factory=dict)
    """Why a label or a type that is listed cannot be read."""

    @cached_property
    def labels(self) -> dict[str, Table]:
        return {table.name: table for table in self.seen.tables if not table.ends}

    @cached_property
    def types(self) -> dict[str, Table]:
        return {table.name: table for table in self.seen.tables if table.ends}

    @cached_property
    def stored(self) -> dict[str, Table]:
        """With all that the caller does not see. Nothing of it may reach a message."""
        return {table.name: table for table in self.whole.tables}

    def homes(self, label: str) -> frozenset[str]:
        """The labels under which its nodes are kept. ladybug keeps each under one, and flags any others."""
        return frozenset(self.stored[label].reads or [label])

    def further(self, homes: frozenset[str]) -> list[str]:
        """The labels that are flags on some of the nodes in these."""
        return [table.name for table in self.whole.tables if homes.intersection(table.reads) - {table.name}]

    def table(self, name: str) -> Table:
        return self.labels.get(name) or self.types[name]
