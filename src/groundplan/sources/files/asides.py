"""Rows below the header that are not data: units, the header again, and notes under the table."""

import re
from collections.abc import Iterable, Iterator

from groundplan.sources.files.doubts import MOST_SPANS, Doubtful
from groundplan.sources.files.options import ReadOptions
from groundplan.sources.files.rows import Row, excerpt
from groundplan.sources.files.spellings import TOTAL, UNIT, kind_of

_MOST_NOTES = 30
_NOTE = re.compile(r"(?i)(?:sources?|notes?|quelle)\s*:|(?:generated|exported|printed) (?:on|by|at|\d)|[*#©]+ ")


def without_asides(rows: Iterable[Row], header: Row, options: ReadOptions, notices: list[str]) -> Iterator[Row]:
    """Adds to `notices` at the end, also of rows that are kept but may be no data."""
    said: dict[str, str] = {}
    held: list[Row] = []  # Lone texts, which are notes only if no data follows.
    lone: list[Row] = []  # Those that were kept.
    above, width = header, len(header.filled) or len(header.cells)
    for row in rows:
        cells = row.cells
        if cells == header.cells and width > 1:
            said.setdefault("header", f"Skipped the header where it is repeated, first at {row.place}.")
            continue
        if above is header and width > 1 and _is_units(row):
            said["units"] = f"Skipped the units at {row.place}: {excerpt(' '.join(row.filled.values()))}."
            continue
        if width > 1 and len(cells) - cells.count("") == 1 and len(held) < _MOST_NOTES and _is_text(row):
            held.append(row)
            continue
        if held:
            yield from held
            lone += held[: MOST_SPANS - len(lone)]
            held.clear()
        if width == 1 and above is not header and row.line > above.line + above.height:
            gap = f"{row.unit} {above.line + above.height}"
            said.setdefault("gap", f"Skipped empty {row.unit}s, the first at {gap}; they may be missing values.")
        above = row
        yield row
    for at, row in enumerate(held):
        if options.footnotes is not False and _begins_notes(row, held[at - 1] if at else above, options):
            said["notes"] = f"Skipped the text below the table from {row.place}, starting with {_text(row)}."
            del held[at:]
            break
    yield from held
    if (lone := lone + held) and width > 2:  # Of two cells, one is often missing.
        said["lone"] = _note_kept(lone, options)
    notices.extend(said.values())


def _is_units(row: Row) -> bool:
    texts = [text.strip("()[]") for text in row.filled.values() if kind_of(text) != "missing"]
    return 0 not in row.filled and bool(texts) and all(re.fullmatch(UNIT, text) for text in texts)


def _is_text(row: Row) -> bool:
    return kind_of("".join(row.filled.values())) == "text"


def _text(row: Row) -> str:
    return excerpt("".join(row.cells))


def _begins_notes(row: Row, above: Row, options: ReadOptions) -> bool:
    text = "".join(row.filled.values())
    set_apart = row.line > above.line + above.height and (len(text.split()) > 2 or ":" in text)
    below_total = any(re.fullmatch(f"(?i){TOTAL}:?", cell) for cell in above.filled.values())
    return bool(options.footnotes or set_apart or below_total or _NOTE.match(text))


def _note_kept(lone: list[Row], options: ReadOptions) -> str:
    cause = f"Kept {lone[0].place} as data, though it holds only {_text(lone[0])}."
    effect = "If it is a heading or a note, counts include it."
    if options.footnotes is False:
        return f"{cause} {effect}"
    hint = "Remove it, or set read.footnotes to true if it is below the table. If it is data, set that to false."
    return Doubtful.of("headings", f"{cause} {effect}", hint, spans=[(row.line, row.line) for row in lone])
