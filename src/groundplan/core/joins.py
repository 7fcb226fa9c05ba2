"""A join that the configuration or a dbt manifest declares."""

import re
from dataclasses import dataclass

_NAME = r'(?:"(?:[^"]|"")+"|`[^`]+`|[^\s."`=<>!(),]+)'
_COLUMN = rf"{_NAME}(?:\.{_NAME})+"
_EQUALITY = rf"({_COLUMN})\s*=\s*({_COLUMN})"
_FORM = "write it as orders.customer_id = customers.id, with the many side first and AND between the parts of a key"


@dataclass(frozen=True)
class Join:
    """Many rows of `table` to one of `parent`."""

    table: str
    columns: tuple[str, ...]
    parent: str
    references: tuple[str, ...]

    def __str__(self) -> str:
        pairs = zip(self.columns, self.references, strict=True)
        return " AND ".join(f"{self.table}.{own} = {self.parent}.{theirs}" for own, theirs in pairs)


def read_join(text: str) -> Join:
    """Raises ValueError. It is not parsed as SQL, so that a table may be called `order` with no quotes."""
    if not re.fullmatch(rf"(?i)\s*{_EQUALITY}(\s+and\s+{_EQUALITY})*\s*", text):
        raise ValueError(_FORM)
    pairs = [(_split(left), _split(right)) for left, right in re.findall(_EQUALITY, text)]
    (table, _), (parent, _) = pairs[0]
    pairs = [(left, right) if left[0].lower() == table.lower() else (right, left) for left, right in pairs]
    if any((left[0].lower(), right[0].lower()) != (table.lower(), parent.lower()) for left, right in pairs):
        raise ValueError("a join is between two tables. Write another for any third")
    if all(left == right for left, right in pairs):
        raise ValueError("it joins a column to itself")
    return Join(table, tuple(left[1] for left, _ in pairs), parent, tuple(right[1] for _, right in pairs))


def _split(path: str) -> tuple[str, str]:
    """The table and the column."""
    *table, column = (n[1:-1].replace('""', '"') if n[0] in '"`' else n for n in re.findall(_NAME, path))
    return ".".join(table), column
