"""Finds tables, by their rules or by their alignment, and reads their cells."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise, takewhile

from groundplan.sources.documents.readers.pdf.lines import MARKER, Line, lines
from groundplan.sources.documents.readers.pdf.page import Box
from groundplan.sources.documents.readers.pdf.runs import Run

NUMBER = re.compile(r"[-−+($€£ ]*\d[\d.,/ ]*[%)]*")
_TOUCH = 2.5
_ROW_GAP = 3.2
_WRAP_GAP = 1.45
"""The most font sizes from one row to the next, and from one line of a cell to the next."""


@dataclass(frozen=True)
class Table:
    rows: list[list[str]]
    """A line break in a cell is kept, for its hyphen to be judged later."""
    header_rows: int
    bold_header: bool
    box: Box
    caption: str = ""


@dataclass(frozen=True)
class _Row:
    line: Line
    cells: list[str]


def ruled_tables(runs: Sequence[Run], rules: Sequence[Box]) -> Iterator[tuple[Table, list[Line]]]:
    """Each with the lines that it takes from the page."""
    for frame, members in _frames(rules):
        down = [rule for rule in members if not _is_across(rule)]
        down = [rule for rule in down if frame.left + 2 * _TOUCH < rule.left < frame.right - 2 * _TOUCH]
        found = lines(run for run in runs if _is_inside(run, frame)) if down else []
        borders = {line: [r.left for r in down if r.top <= line.y - line.size / 3 <= r.bottom] for line in found}
        found = _divided(found, borders)
        across = _across(members, found)
        if not across:
            continue
        edges = _distinct([rule.left for rule in down])
        rows = [_Row(line, _place(line.split(borders[line]), edges)) for line in found]
        for row in rows:
            if row.line.y < across[0]:
                _spread(row, borders[row.line], edges)
        table = _table(rows, across, frame._replace(top=found[0].y), ruled=True)
        if len(table.rows[0]) > 1:
            yield table, found


def aligned_tables(found: Sequence[Line], rules: Sequence[Box]) -> Iterator[Line | Table]:
    """The lines of a column of text, with a table in place of those whose gaps line up."""
    start = 0
    while start < len(found):
        taken = _aligned(found[start:])
        if sum(len(line.cells) > 1 for line in taken) < 2:
            taken = found[start : start + 1]
            yield taken[0]
        else:
            box = Box(min(line.left for line in taken), taken[0].y, max(line.right for line in taken), taken[-1].y)
            edges = max(_gaps(taken), _gaps(taken[1:]), key=len)  # A header may span columns.
            wide = [r for r in rules if r.left < edges[0] and r.right > box.left]
            rows = [_Row(line, _place(line.cells, edges)) for line in taken]
            yield _table(rows, _across(wide, taken), box, ruled=False)
        start += len(taken)


def _is_inside(run: Run, frame: Box) -> bool:
    return frame.top < run.y - run.size / 3 < frame.bottom and frame.left - _TOUCH < run.left < frame.right


def _is_across(rule: Box) -> bool:
    return rule.right - rule.left > rule.bottom - rule.top


def _frames(rules: Sequence[Box]) -> list[tuple[Box, list[Box]]]:
    """Groups of rules that touch, each with the box around it."""
    frames: list[tuple[Box, list[Box]]] = []
    for rule in sorted(rules, key=lambda rule: rule.top):
        box, members = rule, [rule]
        for index in reversed(range(len(frames))):
            other = frames[index][0]
            if other.bottom + _TOUCH >= box.top and max(box.left, other.left) <= min(box.right, other.right) + _TOUCH:
                others = frames.pop(index)[1]
                others += members
                box, members = Box(*map(min, box[:2], other[:2]), *map(max, box[2:], other[2:])), others
        frames.append((box, members))
    return frames


def _divided(found: list[Line], borders: dict[Line, list[float]]) -> list[Line]:
    """Without a title or a note that shares the frame."""
    divided = [index for index, line in enumerate(found) if borders[line] or len(line.cells) > 1]
    if not divided:
        return []
    last = found[divided[-1]]
    wrapped = takewhile(lambda line: line.y - last.y < _WRAP_GAP * line.size, found[divided[-1] + 1 :])
    return [*found[divided[0] : divided[-1] + 1], *wrapped]


def _across(rules: Sequence[Box], found: Sequence[Line]) -> list[float]:
    """The heights of the rules between these lines."""
    return _distinct([r.top for r in rules if found and _is_across(r) and found[0].y < r.top < found[-1].y - 1])


def _distinct(positions: list[float]) -> list[float]:
    kept: list[float] = []
    for position in sorted(positions):
        if not kept or position - kept[-1] > _TOUCH:
            kept.append(position)
    return kept


def _aligned(found: Sequence[Line]) -> Sequence[Line]:
    """The first lines, for as long as a gap runs down through all of them."""
    if not _is_row(found[0]):
        return found[:1]
    filled = _filled(found[0].cells)
    end, widest = 1, 0.0
    for index, (above, line) in enumerate(pairwise(found), 1):
        gap = (line.y - above.y) / line.size
        merged = _filled([*filled, *line.cells])
        indented = line.left > filled[0].right
        if gap > _ROW_GAP or len(merged) < 2:
            break
        if _is_row(line) or (indented and len(line.cells) > 1):
            if len(merged) != len(filled) and gap > 1.3 * widest > 0:  # Another table, with other columns.
                break
            end = index + 1
        elif len(merged) != len(filled) or len(line.cells) > 1 or line.size > 1.1 * found[0].size:
            break
        elif end == index and gap < _WRAP_GAP and (indented or line.text[0].islower()):
            end = index + 1
        filled, widest = merged, max(widest, gap)
    return found[:end]


def _is_row(line: Line) -> bool:
    """Not so a list item or a numbered clause, with its marker set apart."""
    if len(line.cells) != 2:
        return len(line.cells) > 2
    first, second = line.cells
    near = second.left - first.left < 4 * line.size
    return not (near and (MARKER.fullmatch(first.text) or first.text.isdigit()) and not NUMBER.fullmatch(second.text))


def _filled(cells: Sequence[Line | Box]) -> list[Box]:
    """The stretches, from the left, in which some cell has text."""
    filled: list[Box] = []
    for cell in sorted(cells, key=lambda cell: cell.left):
        if filled and cell.left <= filled[-1].right + 1:
            filled[-1] = filled[-1]._replace(right=max(filled[-1].right, cell.right))
        else:
            filled.append(Box(cell.left, 0, cell.right, 0))
    return filled


def _gaps(found: Sequence[Line]) -> list[float]:
    return [stretch.left for stretch in _filled([cell for line in found for cell in line.cells])[1:]]


def _place(cells: Sequence[Line], edges: Sequence[float]) -> list[str]:
    """Cells that fall in one column are still kept apart, or two numbers could read as one."""
    placed: list[list[str]] = [[] for _ in range(len(edges) + 1)]
    for cell in cells:
        texts = placed[bisect(edges, cell.left + 1.5)]
        if texts and cell.runs[0].spaced and cell.text[0].isalpha() and not texts[-1][-1].isdigit():
            texts[-1] += f" {cell.text}"  # Words with a stretched space between them.
        else:
            texts.append(cell.text)
    return [" ".join(texts) if MARKER.fullmatch(next(iter(texts), "")) else "; ".join(texts) for texts in placed]


def _spread(row: _Row, borders: Sequence[float], edges: Sequence[float]) -> None:
    """Repeats a header over each of the columns that it spans."""
    walls = sorted({0, *(bisect(edges, x + 0.1) for x in borders), len(edges) + 1})
    for start, end in pairwise(walls):
        texts = list(filter(None, row.cells[start:end]))
        if len(texts) == 1 and end - start > 1:
            row.cells[start:end] = texts * (end - start)


def _table(rows: Sequence[_Row], across: Sequence[float], box: Box, ruled: bool) -> Table:
    bands = [list(band) for _, band in groupby(rows, lambda row: bisect(across, row.line.y - row.line.size / 3))]
    records: list[list[_Row]] = []
    for band in bands:
        fenced = ruled or len(bands) > 2 or (len(bands) == 2 and band is bands[0])
        whole = fenced and not _holds_several(band, least=3 if ruled or len(bands) > 3 else 2)
        records += [band] if whole else _records(band)
    bold = len(list(takewhile(lambda record: all(row.line.bold for row in record), records)))
    used = [column for column in range(len(rows[0].cells)) if any(row.cells[column] for row in rows)]
    cells = [["\n".join(row.cells[c] for row in record if row.cells[c]) for c in used] for record in records]
    grouped = any(one and one == other for one, other in pairwise(cells[0]))
    emphasised = 0 < bold < len(records)
    return Table(cells, max(min(bold, 2) if emphasised else 1, 1 + grouped), emphasised, box)


def _holds_several(band: Sequence[_Row], least: int) -> bool:
    """Whether the lines between two rules are rows in their own right rather than one row of wrapped cells."""
    columns = list(zip(*(row.cells for row in band), strict=True))
    if any(sum(bool(NUMBER.fullmatch(cell)) for cell in column) > 1 for column in columns):
        return True
    starts = [row.cells[0] and any(row.cells[1:]) and not any(c[:1].islower() for c in row.cells) for row in band]
    # Where only shading parts the rows, the first column falls silent and then starts again.
    if starts[0] and any(start and not above.cells[0] for above, start in zip(band, starts[1:], strict=False)):
        return True
    figures = any(sum(any(map(str.isdigit, cell)) for cell in column) > 1 for column in columns)
    return sum(map(bool, starts)) >= (2 if figures else least)


def _records(band: Sequence[_Row]) -> list[list[_Row]]:
    """A line is a row, unless it plainly goes on with the one above."""
    records = [[band[0]]]
    for above, row in pairwise(band):
        close = row.line.y - above.line.y < _WRAP_GAP * row.line.size
        wrapped = not row.cells[0] or (row.cells[0][0].islower() and not records[-1][0].cells[0][:1].islower())
        pairs = zip(above.cells, row.cells, strict=True)
        own_figure = any(NUMBER.fullmatch(cell) and over.count(" ") < 3 for over, cell in pairs)
        if own_figure or not (close and wrapped):
            records.append([])
        records[-1].append(row)
    return records
