"""Compares a step's result with what a changed query gives."""

import re
from collections import Counter
from collections.abc import Mapping
from decimal import Decimal
from itertools import chain, zip_longest
from typing import Any

from groundplan.core.result import Result, figure, to_json
from groundplan.core.words import clipped, counted, listing

_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?")


def differs(before: Result, after: Result, *, ordered: bool = False) -> bool:
    if before.rows == after.rows:
        return False
    ours, theirs = (list(map(comparable, result.rows)) for result in (before, after))
    return ours != theirs if ordered else Counter(ours) != Counter(theirs)


def contrast(before: Result, after: Result) -> tuple[str, str]:
    """Each result in a few words that show where they differ."""
    ours, theirs = _only_in(before, after), _only_in(after, before)
    if not ours and not theirs and len(before.rows) == len(after.rows) > 1:
        pairs = enumerate(zip(before.rows, after.rows, strict=True), 1)
        for place, (own, other) in (pair for pair in pairs if comparable(pair[1][0]) != comparable(pair[1][1])):
            return f"{row_text(own)} in place {place:,}", row_text(other)
    labels = {comparable(row[:1]): row for row in reversed(theirs)}
    same_label = ((row, labels[label]) for row in ours if (label := comparable(row[:1])) in labels)
    examples = next(chain(same_label, zip_longest(ours, theirs), [(None, None)]))
    return _describe(before, examples[0]), _describe(after, examples[1])


def row_text(row: tuple[Any, ...]) -> str:
    """Among other cells, a whole number may be an id, and its commas would be taken for theirs."""
    if len(row) == 1:
        return clipped(figure(row[0]), 40)
    cells = (
        figure(cell).replace(",", "") if isinstance(cell, int | float | Decimal) else figure(cell) for cell in row[:6]
    )
    return f"({', '.join(clipped(cell, 40) for cell in cells)})"


def shown(value: Any) -> str:
    """A stored value, in quotes if it is text so that its spaces can be seen."""
    return repr(clipped(value, 40)) if isinstance(value, str) else figure(value, exact=True)


def with_counts(counts: Mapping[Any, int], most: int = 4) -> str:
    return listing([f"{shown(value)} ({counted(count, 'row')})" for value, count in counts.items()], most)


def comparable(row: tuple[Any, ...]) -> str:
    """The same floats summed in another order differ in their last digits, and a cast makes '4' into 4.0."""

    def plain(cell: Any) -> Any:
        if isinstance(cell, str) and _NUMBER.fullmatch(cell):
            cell = float(cell)
        if isinstance(cell, float):
            return int(cell) if cell.is_integer() else f"{cell:.12g}".removesuffix(".0")
        return cell

    return repr([str(cell) if isinstance(cell := plain(to_json(each)), int) else cell for each in row])


def _only_in(result: Result, other: Result) -> list[tuple[Any, ...]]:
    theirs = set(map(comparable, other.rows))
    return [row for row in result.rows if comparable(row) not in theirs]


def _describe(result: Result, example: tuple[Any, ...] | None) -> str:
    if len(result.rows) == 1:
        return row_text(result.rows[0])
    size = f"{'over ' * result.truncated}{counted(len(result.rows), 'row')}"
    return f"{size}, among them {row_text(example)}" if example else size
