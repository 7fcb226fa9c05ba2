"""An area of a sheet becomes a table."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from groundplan.core.errors import SourceError
from groundplan.core.words import counted, listing
from groundplan.sources.files.doubts import Doubtful
from groundplan.sources.files.header import column_names
from groundplan.sources.files.layout import data_rows, split_at_header
from groundplan.sources.files.options import ReadOptions
from groundplan.sources.files.part import Target, Unsettled
from groundplan.sources.files.rows import HEAD_ROWS, Row, excerpt
from groundplan.sources.files.spellings import STATISTIC, TOTAL, kind_of
from groundplan.sources.files.table import create_table
from groundplan.sources.files.xlsx.areas import Area
from groundplan.sources.files.xlsx.markup import column_letters
from groundplan.sources.files.xlsx.merges import filled_down, merges_in, with_one_header
from groundplan.sources.files.xlsx.sheet import UNCALCULATED, Sheet

_ABOUT = re.compile(r"(?i)notes?|read ?me|about|info|instructions|cover")
_RECALCULATE = "is a formula with no saved value. Open the workbook in Excel or LibreOffice, recalculate and save it"


def create_from(sheet: Sheet, area: Area, target: Target) -> list[str]:
    """Returns notices."""
    options, rows, merges = target.options, area.cut(sheet.rows()), merges_in(sheet, area)
    notices: list[str] = []
    if not (head := list(islice(rows, HEAD_ROWS))):
        raise SourceError(f"read.range is {options.range}, but those cells are empty.")
    if options.header_row is None and _is_prose(sheet.name, head):
        notes = (row._replace(cells=[" ".join(row.filled.values())]) for row in chain(head, rows))
        create_table(target, Row(0, ["note"], 1, "row"), notes, points=False)
        return ["This sheet holds notes rather than a table. If it has a header, set read.header_row."]
    if options.header_row is None:
        head = with_one_header(head, merges, notices)
    header, body = split_at_header(chain(head, rows), options, notices)
    if UNCALCULATED in header.cells:
        raise SourceError(f"a name in {header.place} {_RECALCULATE}.")
    names = column_names(header)
    body = data_rows(filled_down(body, names, merges, notices), header, options, notices)
    if options.totals_row is None:
        body = _without_sums(body, sheet, area, notices)
    more = create_table(target, header, _calculated(body, names, area, options), points=False)
    return [*notices, *more, *_remarks(sheet, area, header, names)]


def _is_prose(name: str, head: list[Row]) -> bool:
    """Unlike a list of names under a heading, notes are one line, start with a sentence or are called notes."""
    texts = [text for row in head for text in row.filled.values()]
    if len(texts) > len(head) or len(head) == HEAD_ROWS or kind_of(texts[0]) != "text":
        return False
    is_titled = any(map(_ABOUT.fullmatch, (name, texts[0])))
    return len(texts) == 1 or is_titled or len(texts[0].split()) > 4 or texts[0].endswith((".", ":"))


def _without_sums(rows: Iterable[Row], sheet: Sheet, area: Area, notices: list[str]) -> Iterator[Row]:
    """A formula that adds up its own column proves a total or subtotal, wherever it stands."""
    skipped, kept = [], {}
    for row in rows:
        if any(area.left <= column <= area.right for column in sheet.markup.sums.get(row.line, ())):
            words = [text for text in row.filled.values() if kind_of(text) == "text" and text != UNCALCULATED]
            if not words or re.fullmatch(STATISTIC, words[0]) or re.search(rf"(?i)\b{TOTAL}\b", " ".join(words)):
                skipped.append(row.line)
                continue
            kept[row.line] = f"{row.place} ({excerpt(words[0])})"
        yield row
    if skipped:
        notices.append(f"Skipped the totals at row{'s' * (len(skipped) > 1)} {listing(skipped, 5)}.")
    if kept:
        cause = f"Kept {listing(list(kept.values()), 3)} as data, though a formula there adds up other rows."
        hint = "Put Total in the label of a total. If they are data, set read.totals_row to false."
        notices.append(Doubtful.of("totals", cause, hint, spans=[(line, line) for line in kept]))


def _calculated(rows: Iterable[Row], names: Sequence[str], area: Area, options: ReadOptions) -> Iterator[Row]:
    """Refuses a formula with no value, unless it is in a totals row that will be left out."""
    fault = None
    for row in rows:
        if fault:
            raise fault
        if UNCALCULATED in row.cells:
            lacking = [at for at, text in enumerate(row.cells) if text == UNCALCULATED]
            if unsettled := [at for at in lacking if names[at] not in options.text_columns]:
                fault = Unsettled(
                    f"cell {column_letters(area.left + unsettled[0])}{row.line} in column {names[unsettled[0]]!r} "
                    f"{_RECALCULATE}. To do without that column's values, list it in read.text_columns.",
                    "text_columns",
                    [*options.text_columns, *(names[at] for at in unsettled)],
                )
        yield row
    if fault and not options.totals_row:
        raise fault


def _remarks(sheet: Sheet, area: Area, header: Row, names: Sequence[str]) -> Iterator[str]:
    """What someone who looks at the sheet sees differently."""
    if hidden := [line for line in sheet.markup.hidden if header.line < line <= min(area.bottom, sheet.markup.height)]:
        yield f"Included {counted(len(hidden), 'row')} that the sheet hides or filters out, from row {hidden[0]}."
    for column, name in enumerate(names, area.left):
        if len(signs := sheet.markup.currencies.get(column, ())) > 1:
            cause = f"The cells of {name!r} are formatted as {listing(sorted(signs))}, so a sum would mix currencies."
            hint = "Name each row's currency in a column of its own, and give the amounts one format."
            yield Doubtful.of("currencies", cause, hint, column=name)
    filled = header.filled.keys()
    for at in (at for at in range(len(names)) if at not in filled and filled >= {at - 2, at - 1, at + 1, at + 2}):
        yield f"Read both sides of column {column_letters(area.left + at)} as one table. If not, set read.range."
