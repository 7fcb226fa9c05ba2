"""The differences between two results of a step that gives rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, starmap
from typing import Any

from groundplan.core.replay import Difference, Level
from groundplan.core.run import Evidence
from groundplan.workspace.replay.rows import Noise, Row, RowChanges, compare_rows
from groundplan.workspace.replay.shape import Shape

_MOST_NAMED = 20
_AT_A_TIME = 15  # of each kind, so that a thousand new rows do not push one changed cell off the list


def shared_columns(before: Evidence, after: Evidence) -> list[str]:
    return [name for name in after.columns if name in before.columns]


@dataclass(frozen=True)
class TableComparison:
    before: Evidence
    after: Evidence
    shape: Shape
    level: Level
    """Of its cells."""
    noise: Noise
    decimals: Sequence[str]
    is_untouched: bool

    def __len__(self) -> int:
        return len(self._overall) + len(self._changes)

    def __iter__(self) -> Iterator[Difference]:
        """Lazily, since most of a large number will only be counted."""
        changes = self._changes
        yield from self._overall
        kinds = (
            (self._whole_row(row, is_new=True) for row in changes.added),
            (self._whole_row(row, is_new=False) for row in changes.removed),
            starmap(self._cell, changes.cells),
        )
        while some := [each for kind in kinds for each in islice(kind, _AT_A_TIME)]:
            yield from some

    @property
    def _row_level(self) -> Level:
        return "recommendation" if self.shape.chooses else self.level

    @cached_property
    def _rows(self) -> tuple[Sequence[Row], Sequence[Row]]:
        shared = shared_columns(self.before, self.after)

        def of(side: Evidence) -> Sequence[Row]:
            places = [side.columns.index(name) for name in shared]
            return side.rows if side.columns == shared else [[row[at] for at in places] for row in side.rows]

        return of(self.before), of(self.after)

    @cached_property
    def _changes(self) -> RowChanges:
        columns, (old, new) = shared_columns(self.before, self.after), self._rows
        # One row of figures is the same row whatever it holds.
        keys = [()] if len(old) == len(new) == 1 and not self.shape.chooses else self.shape.keys
        exact = [at for at, name in enumerate(columns) if name in self.decimals]
        return compare_rows(columns, old, new, keys, self.noise, exact)

    @cached_property
    def _overall(self) -> list[Difference]:
        before, after, changes, found = self.before, self.after, self._changes, []
        is_reordered = self._is_reordered()
        if is_reordered or (self.shape.chooses and (changes.added or changes.removed)):
            old, new = map(self._names, self._rows)
            what = "the options chosen" if self.shape.chooses else "the order of the rows"
            found.append(self._difference(what, old, new, self._row_level))
        if before.columns != after.columns:
            found.append(self._difference("the columns", before.columns, after.columns, self.level))
        if before.truncated != after.truncated:
            found.append(self._difference("cut off at limits.rows", before.truncated, after.truncated, self.level))
        if len(before.rows) != len(after.rows):
            found.append(self._difference("the number of rows", len(before.rows), len(after.rows), self.level))
        return found

    def _is_reordered(self) -> bool:
        """Of the rows that both have. Those that tie may come in any order."""
        shape, key_of, (old, new) = self.shape, self._changes.key_of, self._rows
        if not shape.is_ordered or self.is_untouched or old == new:
            return False
        if shape.sorted_by is not None and not self.shape.chooses:
            return False  # the cells that moved them are listed
        now, then = {key_of(row): row for row in new}, set(map(key_of, old))
        as_it_was = [now[key] for key in map(key_of, old) if key in now]
        as_it_is = [row for row in new if key_of(row) in then]
        if shape.sorted_by is None:
            return any(key_of(one) != key_of(other) for one, other in zip(as_it_was, as_it_is, strict=False))
        pairs = zip(as_it_was, as_it_is, strict=False)
        return not all(self.noise.hides(one[at], other[at]) for one, other in pairs for at in shape.sorted_by)

    def _names(self, rows: Sequence[Row]) -> list[Any]:
        names = [self._changes.name(row) or row for row in rows[:_MOST_NAMED]]
        return names + [f"{len(rows) - _MOST_NAMED:,} more"] * (len(rows) > _MOST_NAMED)

    def _cell(self, old: Row, new: Row, at: int) -> Difference:
        name, column = self._changes.name(new), self._changes.columns[at]
        what = f"{column} of {name}" if name else column
        return self._difference(what, old[at], new[at], self.level, row=name, column=column)

    def _whole_row(self, row: Row, is_new: bool) -> Difference:
        name, cells = self._changes.name(row), dict(zip(self._changes.columns, row, strict=True))
        if self.shape.chooses:
            what = f"{name or 'an option'} {'entered' if is_new else 'left'} the choice"
        else:
            what = f"{f'the row of {name}' if name else 'a row'} was {'added' if is_new else 'removed'}"
        before, after = (None, cells) if is_new else (cells, None)
        return self._difference(what, before, after, self._row_level, row=name)

    def _difference(self, what: str, before: Any, after: Any, level: Level, **place: str | None) -> Difference:
        return Difference(step=self.after.step, what=what, before=before, after=after, level=level, **place)
