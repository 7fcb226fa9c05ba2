"""What an agent is told of the catalog. `shown` is there only where something was cut, and says what."""

from datetime import date

from groundplan.core.model import Model


class SourceGuide(Model):
    source: str
    caveats: list[str] = []
    dialect: str | None = None
    dialect_notes: str | None = None
    """For a graph, what its Cypher lacks."""
    documents: int | None = None
    modified: date | None = None
    newest: date | None = None
    """The latest date in the tables that are described."""
    max_age: str | None = None
    business_rules: list[str] = []
    shown: str | None = None
    tables: list[str] = []
    titles: list[str] = []


class Overview(Model):
    caveats: list[str] = []
    as_of: date | None = None
    shown: str | None = None
    sources: list[SourceGuide]
    tools: list[str] = []
    """Each as JSON."""
    playbooks: list[str] = []


class TableGuide(Model):
    source: str
    table: str
    caveats: list[str] = []
    shown: str | None = None
    definition: str
    joins: list[str] = []


class TableGuides(Model):
    caveats: list[str] = []
    sources: list[SourceGuide]
    tables: list[TableGuide]


class StoredValues(Model):
    source: str
    table: str
    column: str
    shown: str | None = None
    spellings: list[str]


class CatalogMatches(Model):
    caveats: list[str] = []
    shown: str | None = None
    tables: list[str]
    values: list[StoredValues] = []
    tools: list[str] = []
