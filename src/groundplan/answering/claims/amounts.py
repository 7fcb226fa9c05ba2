"""The operands of a computation: cells, their totals, and one measure of one thing through time."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import fsum

from groundplan.answering.claims.figures import Measure
from groundplan.answering.claims.periods import Period
from groundplan.answering.claims.sheets import Cell, Sheet
from groundplan.core.result import figure
from groundplan.core.run import Cite, PassageCite

_MOST_SHOWN = 6


@dataclass(frozen=True)
class Amount:
    value: float
    measure: Measure
    shown: str
    cells: tuple[Cell, ...] = ()
    passages: tuple[PassageCite, ...] = ()
    when: Period | None = None

    @classmethod
    def of(cls, cell: Cell) -> "Amount":
        return cls(cell.value, cell.measure, cell.shown, (cell,), when=cell.when)

    @property
    def cites(self) -> Iterable[Cite | PassageCite]:
        yield from (cell.cite for cell in self.cells)
        yield from self.passages

    @property
    def operand(self) -> str:
        return f"({self.shown})" if " + " in self.shown or " ÷ " in self.shown or self.shown[0] == "-" else self.shown

    def combined(self, other: "Amount", value: float, measure: Measure, shown: str) -> "Amount":
        return Amount(value, measure, shown, self.cells + other.cells, self.passages + other.passages)


def total(parts: Sequence[Amount]) -> Amount:
    if len(parts) == 1:
        return parts[0]
    value, cells = fsum(each.value for each in parts), tuple(cell for each in parts for cell in each.cells)
    is_long = len(parts) > _MOST_SHOWN
    shown = f"{figure(value)}, the sum of {len(cells):,} cells" if is_long else " + ".join(p.operand for p in parts)
    passages = tuple(cite for each in parts for cite in each.passages)
    return Amount(value, parts[0].measure, shown, cells, passages, max((p.when for p in parts if p.when), default=None))


def mean(parts: Sequence[Amount]) -> Amount:
    whole = total(parts)
    return replace(whole, value=whole.value / len(parts), shown=f"({whole.shown}) ÷ {len(parts):,}")


@dataclass(frozen=True)
class Line:
    """One measure of some rows, totalled for each period."""

    sheet: Sheet
    columns: tuple[int, ...]
    rows: tuple[int, ...]
    amounts: dict[Period | None, Amount]

    @classmethod
    def of(cls, sheet: Sheet, columns: tuple[int, ...], rows: Iterable[int]) -> "Line":
        parts, rows = defaultdict(list), tuple(rows)
        for cell in sheet.cells(rows, columns):
            parts[cell.when].append(Amount.of(cell))
        order = sorted(parts, key=lambda when: when or Period())
        return cls(sheet, columns, rows, {when: total(parts[when]) for when in order})

    @property
    def periods(self) -> list[Period]:
        return [when for when in self.amounts if when]

    @property
    def first(self) -> Cell:
        return next(iter(self.amounts.values())).cells[0]

    def at(self, readings: Sequence[Period]) -> Amount | None:
        """A year's amount is the total of its months."""
        parts = [self.amounts[when] for when in self.periods if any(each.meets(when) for each in readings)]
        return total(parts) if parts else None
