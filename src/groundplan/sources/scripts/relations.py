"""A table or view while the script runs. Its rows live in Python, and are mirrored in DuckDB for queries."""

import unicodedata
from dataclasses import dataclass, field
from itertools import count

import duckdb
from sqlglot import exp

from groundplan.core.words import quote
from groundplan.sources.scripts.base import Refusal, excerpt
from groundplan.sources.scripts.columns import Column

Row = list[str | None]
ROW_ID = "#row"
_ids = count()


@dataclass
class Key:
    name: str
    columns: list[Column]
    primary: bool = False
    index: dict[tuple[str, ...], int] = field(default_factory=dict)


@dataclass
class Link:
    """A foreign key. Its parent is kept by name, because dumps declare it before the parent exists."""

    name: str
    columns: list[Column]
    parent: str
    references: list[str]
    actions: str

    def targets(self, parent: "Relation") -> list[Column]:
        return [parent.column(name) for name in self.references] or parent.primary_key


@dataclass(eq=False)
class Relation:
    name: str
    namespace: str | None = None
    line: int = 0
    view: str | None = None
    """The query, if this is a view."""
    view_columns: list[str] = field(default_factory=list)
    search_path: list[str] = field(default_factory=list)
    reads: set[str] = field(default_factory=set)
    temporary: bool = False
    ignores_case: bool = False
    first_id: int = 1
    columns: list[Column] = field(default_factory=list)
    keys: list[Key] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    triggers: dict[str, str] = field(default_factory=dict)
    """The events that fire each trigger or rule."""
    checked: bool = False
    partial_key: bool = False
    """Whether it has a unique key on an expression, a prefix or some rows, which `keys` leaves out."""
    partitions: list["Relation"] = field(default_factory=list)
    notices: set[str] = field(default_factory=set)
    rows: dict[int, Row] = field(default_factory=dict)
    _mirror: str = ""
    _stale: set[int] = field(default_factory=set)

    @property
    def full_name(self) -> str:
        return f"{self.namespace}.{self.name}" if self.namespace else self.name

    @property
    def primary_key(self) -> list[Column]:
        return next((key.columns for key in self.keys if key.primary), [])

    def find(self, name: str) -> Column | None:
        return next((column for column in self.columns if column.name.lower() == name.lower()), None)

    def column(self, name: str | exp.Expr) -> Column:
        if not isinstance(name, str):
            name = (name.find(exp.Identifier) or name).name
        if not (column := self.find(name)):
            raise Refusal(f"table {self.full_name} has no column {name}")
        return column

    def cells(self, row: Row, columns: list[Column]) -> Row:
        return [row[self.columns.index(column)] for column in columns]

    def add(self, row: Row, row_id: int | None = None) -> None:
        row_id = next(_ids) if row_id is None else row_id
        for key in self.keys:
            if entry := self._entry(key, row):
                other, cells = key.index.get(entry), self.cells(row, key.columns)
                if other is not None and self.cells(self.rows[other], key.columns) == cells:
                    raise Refusal(f"table {self.full_name} gets the key {excerpt(', '.join(map(str, cells)))} twice")
                key.index[entry] = row_id
        self.rows[row_id] = row
        if self._mirror:
            self._stale.add(row_id)

    def remove(self, row_id: int) -> Row:
        for key in self.keys:
            key.index.pop(self._entry(key, self.rows[row_id]), None)
        self._stale.add(row_id)
        return self.rows.pop(row_id)

    def conflicts(self, row: Row, keys: list[Key]) -> list[int]:
        """The rows that share one of these keys with a new row."""
        found = []
        for key in keys:
            if (other := key.index.get(self._entry(key, row))) is not None:
                new, old = (str(self.cells(each, key.columns)) for each in (row, self.rows[other]))
                if new.lower() != old.lower():
                    raise Refusal(f"whether {excerpt(new)} repeats {excerpt(old)} depends on the server's collation")
                found.append(other)
        return list(dict.fromkeys(found))

    def rebuild(self, rows: list[Row] | None = None) -> None:
        """Index the rows again after a change to the columns or keys."""
        rows = list(self.rows.values()) if rows is None else rows
        self.rows, self._mirror, self._stale = {}, "", set()
        for key in self.keys:
            key.index.clear()
        for row in rows:
            self.add(row)

    def mirror(self, session: duckdb.DuckDBPyConnection) -> str:
        """A query for the row ids and the stored columns, in their DuckDB types."""
        if not self._mirror:
            self._mirror, self._stale = quote(f"#{next(_ids)}"), set(self.rows)
            cells = "".join(f", c{index} VARCHAR" for index in range(len(self.columns)))
            session.execute(f"CREATE TEMP TABLE {self._mirror} (id BIGINT{cells})")
        elif self._stale:
            session.execute(f"DELETE FROM {self._mirror} WHERE id IN (SELECT unnest(?))", [list(self._stale)])
        if self._stale:
            appender = session.appender(self._mirror)
            appender.append_rows((each, *self.rows[each]) for each in sorted(self._stale) if each in self.rows)
            appender.flush()
            self._stale = set()
        typed = "".join(
            f", {f'unhex(c{index})' if column.kind == 'blob' else f'c{index}::{column.type}'} AS {quote(column.name)}"
            for index, column in enumerate(self.columns)
            if not column.generated
        )
        return f"SELECT id AS {quote(ROW_ID)}{typed} FROM {self._mirror}"

    def _entry(self, key: Key, row: Row) -> tuple[str, ...]:
        """What the key's index holds for a row: nothing if a part is NULL."""
        entry = []
        for column, cell in zip(key.columns, self.cells(row, key.columns), strict=True):
            if cell is None:
                return ()
            entry.append(_fold(cell) if column.ignores_case else cell)
        return tuple(entry)


def _fold(text: str) -> str:
    if not text.isascii():
        text = "".join(char for char in unicodedata.normalize("NFD", text) if not unicodedata.combining(char))
    return text.casefold().rstrip(" ")
