"""Tells a header that is repeated for a new page from one that begins another table, such as last year's."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from groundplan.core.words import listing
from groundplan.sources.files.doubts import END, Doubtful
from groundplan.sources.files.header import is_names
from groundplan.sources.files.rows import Row
from groundplan.sources.files.spellings import KINDS, kind_of

_PAGE = re.compile(r"(?i)\bpage \d|\bcontinued\b")


def noting_blocks(rows: Iterable[Row], header: Row, notices: list[str]) -> Iterator[Row]:
    """Hands on every row, and adds to `notices` at the end."""
    starts: list[int] = []
    first = above = None
    repeat: tuple[int, bool] | None = None  # The line at which a block would start, and whether that is clear already.
    for row in rows:
        yield row
        if row.cells == header.cells and len(header.filled) > 1:
            if first and above:
                is_titled = _is_title(above, first)
                repeat = above.line if is_titled else row.line, is_titled or _is_total(above)
            continue
        if repeat and first and (repeat[1] or _has_same_labels(row, first)):
            starts.append(repeat[0])
        first, above, repeat = first or (None if is_names(row) else row), row, None
    if starts:
        cause = (
            f"Read {len(starts) + 1} blocks with the same header as one table, though another seems to start at "
            f"{header.unit} {listing(starts, 3)}."
        )
        hint = (
            "If they are separate, as two periods are, set read.range to one. If not, set it to all of them."
            if header.unit == "row"
            else "If they are separate, as two periods are, give each a file. If not, remove the repeated headers."
        )
        spans = [(start, after - 1) for start, after in pairwise([header.line, *starts, END])]
        notices.append(Doubtful.of("blocks", cause, hint, spans=spans))


def _is_title(row: Row, data: Row) -> bool:
    is_short = len(row.filled) < len(data.filled)
    return is_short and is_names(row) and not _PAGE.search(" ".join(row.cells))


def _is_total(row: Row) -> bool:
    return any(re.fullmatch(KINDS["total"], text) and not re.match("(?i)page", text) for text in row.filled.values())


def _has_same_labels(row: Row, other: Row) -> bool:
    """Then nothing in the table tells the two apart but their figures."""

    def labels(each: Row) -> dict[int, str]:
        cells = each.filled.items()
        return {at: text for at, text in cells if kind_of(text) != "number" or re.fullmatch(r"(19|20)\d\d", text)}

    return bool(labels(row)) and labels(row) == labels(other)
