"""A source's entry in the configuration."""

from typing import Literal

from groundplan.core.model import Model, OneOrMany
from groundplan.sources.files.options import ReadOptions
from groundplan.sources.locate import SourceKind


class TableSettings(Model):
    archive: OneOrMany | None = None
    """The tables that continue this one. An empty list says that none does."""
    read: ReadOptions = ReadOptions()


class SourceSettings(Model):
    url: OneOrMany
    kind: SourceKind | None = None
    dialect: Literal["mysql", "postgres", "sqlite"] | None = None
    """How a script is spelt, where the guess is wrong."""
    expose: OneOrMany | None = None
    business_rules: OneOrMany = ()
    """Prose for a model that plans: what the organisation means by its terms, and how it decides."""
    tables: dict[str, TableSettings] = {}

    @property
    def archives(self) -> dict[str, tuple[str, ...] | None]:
        return {name: table.archive for name, table in self.tables.items()}
