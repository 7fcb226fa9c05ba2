"""Merged cells. A sheet keeps the value in the first of them, and a reader sees it in all."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from groundplan.core.words import is_identifier, name_parts
from groundplan.sources.files.header import is_names
from groundplan.sources.files.rows import Row
from groundplan.sources.files.spellings import kind_of
from groundplan.sources.files.xlsx.areas import Area
from groundplan.sources.files.xlsx.sheet import Sheet

_PERIODS = {"year", "quarter", "month", "week", "day"}


def merges_in(sheet: Sheet, area: Area) -> dict[int, list[Area]]:
    """By their first line, with columns counted from the area's first."""
    found = defaultdict(list)
    for (top, left), (bottom, right) in sheet.values.merged_cell_ranges or ():
        if area.left <= left <= min(area.right, sheet.width - 1):
            found[top + 1].append(Area(top + 1, left - area.left, bottom + 1, right - area.left))
    return found


def with_one_header(head: list[Row], merges: dict[int, list[Area]], notices: list[str]) -> list[Row]:
    """Joins a header of two lines, in which Q1 is merged above Units and Sales, into Q1 Units and Q1 Sales."""
    for at, (upper, lower) in enumerate(pairwise(head)):
        if len(upper.filled) > 2 and not is_names(upper):
            break
        below, names = lower.filled, list(lower.cells)
        groups = [
            merge
            for merge in merges.get(upper.line, ())
            if merge.bottom == upper.line and {merge.left, merge.right} <= below.keys() and merge.left in upper.filled
        ]
        is_title = len(upper.filled) == 1 and all(merge.left <= min(below) for merge in groups)
        if groups and not is_title and lower.line == upper.line + 1 and is_names(lower):
            for column, text in upper.filled.items():
                names[column] = below.get(column, text)
            if len(set(below.values())) < len(below) or any(map(str.isdecimal, below.values())):
                for merge in groups:
                    for column in below.keys() & range(merge.left, merge.right + 1):
                        names[column] = f"{upper.filled[merge.left]} {below[column]}"
            notices.append(f"Read rows {upper.line} and {lower.line} as one header.")
            return [*head[:at], lower._replace(cells=names), *head[at + 2 :]]
    return head


def filled_down(
    rows: Iterable[Row], names: Sequence[str], merges: dict[int, list[Area]], notices: list[str]
) -> Iterator[Row]:
    """A label holds for each row that it spans. An amount stays in the first, or sums would count it again."""
    spanning: dict[int, tuple[int, str]] = {}
    said: dict[int, str] = {}
    for row in rows:
        for column, (bottom, text) in list(spanning.items()):
            if row.line > bottom:
                del spanning[column]
            elif _is_label(text, names[column]):
                row.cells[column] = text
                said.setdefault(column, f"Repeated each merged cell of {names[column]!r} in the rows that it spans.")
            else:
                said[column] = f"Read each merged number of {names[column]!r} in its first row only, to count it once."
        for merge in merges.get(row.line, ()):
            if merge.bottom > merge.top and row.cells[merge.left]:
                spanning[merge.left] = merge.bottom, row.cells[merge.left]
        yield row
    notices.extend(said[column] for column in sorted(said))


def _is_label(text: str, column: str) -> bool:
    if kind_of(text) != "number" or (text.isdecimal() and text.startswith("0") and text != "0"):
        return True
    return is_identifier(column) or " ".join(name_parts(column)) in _PERIODS
