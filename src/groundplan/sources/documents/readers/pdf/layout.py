"""Puts a page in reading order: down each column in turn, with tables kept whole."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise

from groundplan.sources.documents.readers.pdf.footnotes import take_footnotes
from groundplan.sources.documents.readers.pdf.lines import Line, lines
from groundplan.sources.documents.readers.pdf.page import Page
from groundplan.sources.documents.readers.pdf.runs import Run
from groundplan.sources.documents.readers.pdf.tables import Table, aligned_tables, ruled_tables

Region = list[Line | Table]
"""A column, or a stretch of the page's full width, from the top down."""

_PROSE_WORDS = 4
_MAX_SPLITS = 12


@dataclass(frozen=True)
class Layout:
    regions: list[Region]
    asides: list[Region]
    """What stands aside from the page's own text."""
    footnotes: dict[str, list[Line]]
    """By the mark that cites each, as in `[1]`."""


def lay_out(page: Page) -> Layout:
    page, footnotes = take_footnotes(page)
    runs = list(page.runs)
    tables: dict[Run, Table] = {}
    for table, found in ruled_tables(runs, page.rules):
        taken = {run for line in found for run in line.runs}
        # A run without text keeps the table's place among the columns.
        stand_in = Run("", table.box.left, table.box.right, found[0].y, 1, order=found[0].runs[0].order)
        tables[stand_in] = table
        runs[:] = [*(run for run in runs if run not in taken), stand_in]
    regions = []
    for column in _columns(runs, _MAX_SPLITS):
        region = [*aligned_tables(lines(run for run in column if run.text), page.rules)]
        region += [tables[run] for run in column if run in tables]
        regions.append(sorted(region, key=_height))
    return Layout([region for region in regions if region], [[*lines(aside)] for aside in page.asides], footnotes)


def _height(item: Line | Table) -> float:
    return item.y if isinstance(item, Line) else item.box.top


def _columns(runs: Sequence[Run], splits: int) -> Iterator[Sequence[Run]]:
    found = lines(runs)
    starts = Counter(round(cell.left) for line in found for cell in line.cells if _is_prose(cell))
    bands = [(band, x) for x, count in starts.most_common(8) if count > 1 for band in _bands(found, x)]
    if not bands or not splits:
        yield runs
        return
    band, x = max(bands, key=lambda pair: (len(pair[0]), -pair[1]))
    inside = {run for line in band for run in line.runs}
    above = [run for run in runs if run not in inside and run.y < band[0].y]
    below = [run for run in runs if run not in inside and run.y >= band[0].y]
    left, right = _sides(band, x)
    # What is drawn after the right column and lower than it, such as a short heading, belongs to neither.
    last, lowest = max(run.order for run in right), max(run.y for run in right)
    after = {run for run in left if run.order > last and run.y > lowest + run.size}
    for part in (above, [run for run in left if run not in after], right, [*sorted(after), *below]):
        yield from _columns(part, splits - 1)


def _bands(found: Sequence[Line], x: float) -> Iterator[list[Line]]:
    """The stretches of lines in which a gutter ends at `x`, with a column of prose on each side."""

    def crosses(line: Line) -> bool:
        return any(run.left < x - 2 and run.right > x - 0.7 * run.size for run in line.runs)

    for crossed, group in groupby(found, crosses):
        band = list(group)
        if crossed or len(band) < 2:
            continue
        if _are_columns(*_sides(band, x)):
            yield band
        else:  # A table above or below the columns may have a gap where they have their gutter.
            yield from (part for part in _drawn_apart(band, x) if len(part) > 1 and _are_columns(*_sides(part, x)))


def _drawn_apart(band: Sequence[Line], x: float) -> list[list[Line]]:
    """Cut at each line that starts left of `x`, if all that is above it was drawn before all the rest."""
    latest = accumulate((max(run.order for run in line.runs) for line in band), max)
    earliest = [*accumulate((min(run.order for run in line.runs) for line in reversed(band)), min)][::-1]
    parts = [[band[0]]]
    for line, above, rest in zip(band[1:], latest, earliest[1:], strict=False):
        if above < rest and line.left < x - 2:
            parts.append([])
        parts[-1].append(line)
    return parts


def _sides(band: Sequence[Line], x: float) -> tuple[list[Run], list[Run]]:
    runs = [run for line in band for run in line.runs]
    return [run for run in runs if run.left < x - 2], [run for run in runs if run.left >= x - 2]


def _are_columns(left: Sequence[Run], right: Sequence[Run]) -> bool:
    """Rather than a table, whose cells are short, or are drawn row by row."""
    if not left or not right:
        return False
    sides = [line.cells[-1] for line in lines(left)], [line.cells[0] for line in lines(right)]
    if any(sum(map(_is_prose, side)) < max(2, 0.4 * len(side)) for side in sides):
        return False
    flowing = [sum(cell.text[:1].islower() for cell in side) / len(side) for side in sides]
    drawn = sorted((run.order, side) for side, runs in enumerate((left, right)) for run in runs)
    in_turn = sum(one[1] != other[1] for one, other in pairwise(drawn)) <= 2 + len(sides[0]) // 10
    return (in_turn and max(flowing) > 0.2) or (min(map(len, sides)) >= 12 and min(flowing) > 0.7)


def _is_prose(cell: Line) -> bool:
    return cell.text.count(" ") >= _PROSE_WORDS - 1
