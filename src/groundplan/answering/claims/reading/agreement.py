"""Whether a cell is in the row, the column or the period that a mention names."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from groundplan.answering.claims.evidence.sheets import Cell, Sheet
from groundplan.answering.claims.language.mentions import HEADING, PERIOD, Mention

Said = Mapping[int, Sequence[Mention]]
"""By kind, the mentions of which a cell must agree with one."""
_MOST_CELLS = 20_000  # that are searched for a figure whose row is not named


def rows_named(sheet: Sheet, mention: Mention) -> set[int] | None:
    """None if the sheet has no column of such names."""
    return sheet.rows_named(mention.kind, mention.keys)


def agrees(cell: Cell, mention: Mention) -> bool | None:
    """None where the cell has no label of that kind."""
    sheet, heading = cell.sheet, cell.heading
    if mention.kind == PERIOD:
        return None if (when := cell.when) is None else any(each.meets(when) for each in mention.periods)
    if mention.kind != HEADING:
        return None if (rows := rows_named(sheet, mention)) is None else cell.row in rows
    if heading.key in mention.keys and heading.stems & mention.stems:
        return True
    if mention.stems <= heading.stems and not any(each.key in mention.keys for each in sheet.headings):
        return True
    if len(sheet.measures) == 1:
        return mention.stems <= sheet.about | heading.stems
    return False if heading.topic else None


def allows(cell: Cell, mentions: Sequence[Mention]) -> bool:
    """False only where there are mentions, and each is of something else."""
    return not mentions or any(agrees(cell, each) is not False for each in mentions)


def names_in(said: Said) -> list[Mention]:
    return [each for kind, some in said.items() if kind >= 0 for each in some]


def cells_for(sheet: Sheet, said: Said, columns: Sequence[int] | None = None) -> Iterator[Cell]:
    rows: set[int] | None = None
    for mentions in (some for kind, some in said.items() if kind >= 0):
        if named := [found for each in mentions if (found := rows_named(sheet, each)) is not None]:
            rows = set().union(*named) if rows is None else rows & set().union(*named)
    rest = [some for kind, some in said.items() if kind < 0]
    cells = islice(sheet.cells(None, columns), _MOST_CELLS) if rows is None else sheet.cells(sorted(rows), columns)
    return (cell for cell in cells if all(allows(cell, some) for some in rest))


def strongest(mentions: Sequence[Mention]) -> list[Mention]:
    """A few words of one label do not count beside all of another's."""
    least = max((len(each.stems) for each in mentions if each.is_whole), default=0)
    return [each for each in mentions if each.is_whole or len(each.stems) > least]
