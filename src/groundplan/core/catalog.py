"""What a source holds: its tables, their keys, and profiles of their contents."""

from collections.abc import Iterable
from typing import Literal

from groundplan.core.model import Model

Kind = Literal["number", "text", "date", "boolean", "other"]
Scalar = bool | int | float | str | None


class Column(Model):
    name: str
    type: str


class ForeignKey(Model):
    columns: tuple[str, ...]
    table: str
    references: tuple[str, ...]
    inferred: bool = False


class Table(Model):
    name: str
    """As users write it: `orders`, or `sales.orders` outside the default schema."""
    namespace: str | None = None
    """The schema, where it is not the default one."""
    view: bool = False
    columns: tuple[Column, ...] = ()
    key: tuple[str, ...] = ()
    key_inferred: bool = False
    foreign_keys: tuple[ForeignKey, ...] = ()
    reads: tuple[str, ...] = ()
    """For a view, the tables and views that it may draw on, directly or not."""
    archives: tuple[str, ...] | None = None
    """The tables that the configuration says continue this one; None where it does not say."""
    notices: tuple[str, ...] = ()
    """What a reader of the table should know about how it was loaded."""
    problem: str | None = None
    """Why the table cannot be read. It stays in the catalog so that a query on it gets this reason."""

    @property
    def column_names(self) -> list[str]:
        return [column.name for column in self.columns]

    def among(self, names: set[str]) -> "Table":
        """This table with no mention of any table outside `names` (in lower case)."""
        return self.model_copy(
            update={
                "foreign_keys": tuple(key for key in self.foreign_keys if key.table.lower() in names),
                "reads": tuple(name for name in self.reads if name.lower() in names),
                "archives": self.archives and tuple(name for name in self.archives if name.lower() in names),
            }
        )


class Catalog(Model):
    tables: tuple[Table, ...] = ()

    @property
    def names(self) -> list[str]:
        return [table.name for table in self.tables]

    @property
    def columns(self) -> dict[str, list[str] | None]:
        """Column names by table; None for a table that cannot be read."""
        return {table.name: None if table.problem else table.column_names for table in self.tables}

    def __getitem__(self, name: str) -> Table:
        if (table := self.find(name)) is None:
            raise KeyError(name)
        return table

    def find(self, name: str) -> Table | None:
        return next((table for table in self.tables if table.name.lower() == name.lower()), None)

    def only(self, names: Iterable[str]) -> "Catalog":
        kept = {name.lower() for name in names}
        return Catalog(tables=tuple(table.among(kept) for table in self.tables if table.name.lower() in kept))


class ColumnProfile(Model):
    kind: Kind
    """What the values are, whatever the declared type says: ISO dates kept as text are dates."""
    nulls: int
    distinct: int
    low: Scalar = None
    high: Scalar = None


class Profile(Model):
    rows: int
    columns: dict[str, ColumnProfile]

    def is_unique(self, column: str) -> bool:
        return self.rows > 0 and self.columns[column].distinct == self.rows


class SourceSummary(Model):
    """One source as a user sees it."""

    name: str
    dialect: str
    tables: tuple[Table, ...] = ()
    profiles: dict[str, Profile] = {}
    problem: str | None = None
