"""Finds the header among a file's first rows, and names the columns."""

import re
import unicodedata
from itertools import count
from statistics import mode

from groundplan.sources.files.part import Unsettled
from groundplan.sources.files.rows import Row, excerpt
from groundplan.sources.files.spellings import EXACT, kind_of

_YEAR = re.compile(r"(19|20)\d\d")
_SETTING = "Set read.header_row to the line of the column names, or to 0 if there is none"


def find_header(head: list[Row]) -> Row:
    """The first row below any title. Refuses if that row may be data, or the next may not be."""
    header, *below = head[_title_rows(head) :]
    if (values := _continues(header, below)) and all(values):
        raise Unsettled(f"{_show(header)} looks like data, not column names. {_SETTING}.", "header_row", 0, header.line)
    values = _continues(below[0], below[1:]) if below else []
    names = values.count(False)
    if 2 * names > len(values) and (names > 1 or below[0].line > header.line + header.height):
        message = f"{_show(below[0])} looks like units or a second header. Remove it if it is. {_SETTING}."
        raise Unsettled(message, "header_row", below[0].line, header.line)
    return header


def _title_rows(head: list[Row]) -> int:
    """How many rows come before the table. They are skipped only above a row that is plainly the header."""
    used = {index for row in head[len(head) // 2 :] for index in row.filled}
    at = next((at for at, row in enumerate(head) if _spans(row, used)), 0)
    if at == 0:
        return 0
    above, row, *below = head[at - 1 :]
    values, set_apart = _continues(row, below), row.line > above.line + above.height
    if below and not any(values) and (set_apart or values):
        return at
    if len(head[0].filled) == 1 and len(used) > 1:
        raise Unsettled(
            f"{_show(head[0])} could be a title or the header. {_SETTING}. "
            "If the file has one column, set read.delimiter to a character that it does not use.",
            "header_row",
            row.line,
            head[0].line,
        )
    return 0


def column_names(header: Row) -> list[str]:
    """Unique whatever their case, as DuckDB requires. A name that is made up never takes one that the file uses."""
    given = {
        index: unicodedata.normalize("NFC", " ".join(text.replace("\0", " ").replace(EXACT, "").split()))
        for index, text in header.filled.items()
    }
    reserved = {name.lower() for name in given.values()}
    names: dict[str, str] = {}
    for index in range(len(header.cells)):
        name = stem = given.get(index) or f"column_{index + 1}"
        suffixes = count(2)
        while name.lower() in names or (name != given.get(index) and name.lower() in reserved):
            name = f"{stem}_{next(suffixes)}"
        names[name.lower()] = name
    return list(names.values())


def is_names(row: Row) -> bool:
    """Whether it could be a header: it holds only words and years."""
    return all(kind_of(text) == "text" or _YEAR.fullmatch(text) for text in row.filled.values())


def _spans(row: Row, used: set[int]) -> bool:
    """Titles, `key, value` details and group names leave most columns empty. An index column has no name."""
    filled = row.filled.keys()
    return filled >= used - {0} or len(filled) > max(2, len(used) / 2)


def _continues(row: Row, below: list[Row]) -> list[bool]:
    """For each cell above a column of numbers or dates: is it one more of them, rather than their name?"""
    sample, answers = [other.filled for other in below[:20]], []
    for index, text in row.filled.items():
        column = [cells[index] for cells in sample if kind_of(cells.get(index, "")) != "missing"]
        kind = mode(map(kind_of, column)) if column else "text"
        if kind != "text" and kind_of(text) != "missing":
            year_above_amounts = _YEAR.fullmatch(text) and not all(map(_YEAR.fullmatch, column))
            answers.append(kind_of(text) == kind and not year_above_amounts)
    return answers


def _show(row: Row) -> str:
    return f"{row.place} ({excerpt(', '.join(row.filled.values()))})"
