"""Excel workbooks: a table for each sheet, or for each table on it."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from groundplan.core.errors import SourceError
from groundplan.core.watch import Watch
from groundplan.sources.files.part import OptionsOf, Part, Target
from groundplan.sources.files.xlsx.areas import Area, areas_of
from groundplan.sources.files.xlsx.package import open_workbook
from groundplan.sources.files.xlsx.sheet import Sheet, read_sheet
from groundplan.sources.files.xlsx.tables import create_from


def parts(path: Path, options_of: OptionsOf, watch: Watch) -> Iterator[Part]:
    found = False
    with open_workbook(path) as workbook:
        for entry in workbook.sheets:
            label = entry.name if len(workbook.sheets) > 1 else ""
            try:
                sheet, given = read_sheet(workbook, entry, watch), options_of(label).range
                areas = [Area.named(given)] if given and sheet.width else areas_of(sheet, watch)
            except SourceError as error:
                found = True
                yield Part(partial(_refuse, error), label)
                continue
            for number, area in enumerate(areas, 1):
                found = True
                own = label if number == 1 else f"{label}_{number}".removeprefix("_")
                yield Part(partial(_create, sheet, area, len(areas)), own)
    if not found:
        raise SourceError("the workbook is empty.")


def _create(sheet: Sheet, area: Area, tables: int, target: Target) -> list[str]:
    target.options.refuse("a workbook", "encoding", "delimiter", "quoted", "ragged_rows")
    notices = ["This sheet is hidden in the workbook."] * sheet.hidden
    if target.options.range:
        area = Area.named(target.options.range)
    elif tables > 1:
        notices.append(f"Its sheet holds {tables} tables, and this is the one in {area}. If not, set read.range.")
    return notices + create_from(sheet, area, target)


def _refuse(error: SourceError, target: Target) -> list[str]:
    raise error
