"""A sheet's cells as text, in the spellings that the typing of columns reads in only one way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import chain, islice, repeat

from python_calamine import CalamineSheet

from groundplan.core.errors import SourceError
from groundplan.core.watch import Watch
from groundplan.sources.files.rows import PADDING, Row
from groundplan.sources.files.spellings import as_text
from groundplan.sources.files.xlsx.formats import as_code
from groundplan.sources.files.xlsx.markup import Markup, column_letters, scan
from groundplan.sources.files.xlsx.package import Entry, Workbook, as_damage

MAX_CELLS = 10_000_000
UNCALCULATED = "#UNCALCULATED"


@dataclass(frozen=True)
class Sheet:
    name: str
    values: CalamineSheet
    markup: Markup
    hidden: bool

    @property
    def width(self) -> int:
        return self.markup.width

    def rows(self) -> Iterator[Row]:
        """Those that are not empty, each from column A to the sheet's last."""
        markup = self.markup
        # calamine starts at the first line, but at the first column that is used.
        indent = [""] * (self.values.start or (0, 0))[1]
        values: Iterator[Sequence[object]] = chain(self.values.iter_rows(), repeat(()))
        for line, stored in enumerate(islice(values, markup.height), 1):
            cells = [*indent, *map(_text, stored)][: self.width]
            cells += [""] * (self.width - len(cells))
            for column, code in markup.codes.get(line, {}).items():
                if cells[column].isdecimal() and not isinstance(stored[column - len(indent)], str):
                    cells[column] = as_code(int(cells[column]), code)
            for column, error in markup.errors.get(line, {}).items():
                cells[column] = error
            for column in markup.uncalculated.get(line, ()):
                cells[column] = UNCALCULATED
            if "".join(cells).strip(PADDING):
                yield Row(line, cells, 1, "row")


def read_sheet(workbook: Workbook, entry: Entry, watch: Watch) -> Sheet:
    with as_damage():
        with workbook.archive.open(entry.member) as xml:
            blocks = watch.over(iter(lambda: xml.read(1 << 20), b""), f"Unpacking {entry.name}", "megabyte")
            markup = scan(blocks, workbook.formats, workbook.uncalculated)
        # calamine makes room for the whole rectangle, and ends the process if it cannot.
        if markup.height * markup.width > MAX_CELLS:
            raise SourceError(
                f"the sheet reaches to {column_letters(markup.width - 1)}{markup.height}, which is more than "
                f"{MAX_CELLS:,} cells. Clear any stray cells far from the table, or save it as CSV."
            )
        return Sheet(entry.name, workbook.values.get_sheet_by_name(entry.name), markup, entry.hidden)


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:  # A sheet has no other integers.
        return str(int(value))
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return as_text(value)
