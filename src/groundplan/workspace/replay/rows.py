"""Which rows of a result changed, came or went, whatever their order."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from groundplan.core.words import clipped, is_identifier

Row = Sequence[Any]


class Noise(Enum):
    """How far two floats may lie apart and be the same: as a part of their size, or outright."""

    NONE = (0.0, 0.0)
    SUMMED = (1e-13, 1e-9)
    """A parallel sum adds in another order each time."""
    UNTOUCHED = (1e-9, 1e-6)
    """The same, of sources that have not changed: nothing else can have moved it."""

    def hides(self, one: Any, other: Any) -> bool:
        if isinstance(one, list) and isinstance(other, list):
            return len(one) == len(other) and all(map(self.hides, one, other))
        if one == other or self is Noise.NONE or not (isinstance(one, float) and isinstance(other, float)):
            return bool(one == other)
        (relative, absolute), gap, size = self.value, abs(one - other), max(abs(one), abs(other))
        # A long sum may lose another digit or two, which can be forgiven as long as they are less than a cent.
        return gap <= max(absolute, relative * size) or gap <= min(0.004, 5e-12 * size)


@dataclass
class RowChanges:
    columns: Sequence[str]
    key: tuple[int, ...] | None
    """The columns by which rows were paired. None if none would do."""
    cells: list[tuple[Row, Row, int]] = field(default_factory=list)
    """A row as it was and as it is, and the column."""
    removed: list[Row] = field(default_factory=list)
    added: list[Row] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.cells) + len(self.removed) + len(self.added)

    def key_of(self, row: Row) -> tuple[Any, ...]:
        return _hashable(row if self.key is None else [row[at] for at in self.key])

    def name(self, row: Row) -> str | None:
        """`Corby`, or `depot_id 3 (Corby)`."""
        if not self.key:
            return None
        parts = [row[at] if isinstance(row[at], str) else f"{self.columns[at]} {_text(row[at])}" for at in self.key]
        named = (row[at] for at, column in enumerate(self.columns) if "name" in column.lower() and at not in self.key)
        is_plain = any(isinstance(row[at], str) and not is_identifier(self.columns[at]) for at in self.key)
        return clipped(", ".join(parts) + ("" if is_plain else next((f" ({each})" for each in named if each), "")), 200)


def compare_rows(
    columns: Sequence[str],
    before: Sequence[Row],
    after: Sequence[Row],
    keys: Sequence[tuple[int, ...]],
    noise: Noise,
    exact: Sequence[int] = (),
) -> RowChanges:
    """Rows are paired by the first of `keys` that tells them apart. `exact` columns are decimals, and have no noise."""
    key = next(
        (each for each in (*keys, *_likely_keys(columns, before or after)) if _is_key(each, before, after)), None
    )
    changes = RowChanges(columns, key)
    noises = [Noise.NONE if at in exact else noise for at in range(len(columns))]
    if before == after:
        return changes
    if key is None:
        changes.removed, changes.added = _unpaired(before, after, noises)
        return changes
    then = {changes.key_of(row): row for row in before}
    for row in after:
        if (old := then.pop(changes.key_of(row), None)) is None:
            changes.added.append(row)
        elif old != row:
            changes.cells += [(old, row, at) for at, each in enumerate(noises) if not each.hides(old[at], row[at])]
    changes.removed = list(then.values())
    return changes


def _likely_keys(columns: Sequence[str], rows: Sequence[Row]) -> Iterator[tuple[int, ...]]:
    kinds = [next((type(row[at]) for row in rows if row[at] is not None), None) for at in range(len(columns))]
    ids = [at for at, name in enumerate(columns) if is_identifier(name) and kinds[at] is not float]
    labels = sorted({*ids, *(at for at, kind in enumerate(kinds) if kind is str)})
    # A date or a status further along may be unique by chance, and is as likely to be what changed.
    yield from ((at,) for at in (*ids, *labels[:1]))
    yield from (tuple(labels[:count]) for count in range(2, min(len(labels), 5) + 1))
    if len(columns) > 1 and kinds[0] is int:
        yield (0,)


def _is_key(key: tuple[int, ...], *sides: Sequence[Row]) -> bool:
    return all(len({_hashable([row[at] for at in key]) for row in rows}) == len(rows) for rows in sides)


def _unpaired(before: Sequence[Row], after: Sequence[Row], noises: Sequence[Noise]) -> tuple[list[Row], list[Row]]:
    """The rows of each side that the other lacks, counting repeats."""
    old, new = _without(before, after), _without(after, before)
    if all(each is Noise.NONE for each in noises):
        return old, new
    old, new = sorted(old, key=_sortable, reverse=True), sorted(new, key=_sortable, reverse=True)
    removed, added = [], []
    while old and new:
        if all(map(Noise.hides, noises, old[-1], new[-1])):
            old.pop()
            new.pop()
        elif _sortable(old[-1]) < _sortable(new[-1]):
            removed.append(old.pop())
        else:
            added.append(new.pop())
    return removed + old[::-1], added + new[::-1]


def _without(rows: Sequence[Row], others: Sequence[Row]) -> list[Row]:
    spare, left = Counter(map(_hashable, others)), []
    for row in rows:
        if spare[whole := _hashable(row)]:
            spare[whole] -= 1
        else:
            left.append(row)
    return left


def _sortable(row: Row) -> tuple[str, list[float], list[float]]:
    """Floats come last, and rounded first, so that noise does not decide the order."""
    floats = [cell for cell in row if isinstance(cell, float)]
    rest = repr([0.0 if isinstance(cell, float) else cell for cell in row])
    return rest, [float(f"{cell:.7g}") for cell in floats], floats


def _hashable(cells: Row) -> tuple[Any, ...]:
    try:
        hash(whole := tuple(cells))
    except TypeError:
        return tuple(json.dumps(cell) if isinstance(cell, list | dict) else cell for cell in cells)
    return whole


def _text(cell: Any) -> str:
    return "none" if cell is None else str(cell)
