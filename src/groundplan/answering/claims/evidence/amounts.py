"""The operands of a computation: cells, their totals, and one measure of one thing through time."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from groundplan.answering.claims.evidence.columns import Heading
from groundplan.answering.claims.evidence.sheets import Cell, Sheet
from groundplan.answering.claims.language.figures import Measure
from groundplan.answering.claims.language.periods import Period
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
    is_tally: bool = False
    """Whether it counts its cells, rather than computing from their values."""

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

    def divided(self, count: int) -> "Amount":
        return replace(self, value=self.value / count, shown=f"({self.shown}) ÷ {count:,}")

    def combined(self, other: "Amount", value: float, measure: Measure, shown: str) -> "Amount":
        when = self.when if self.when == other.when else None
        return Amount(value, measure, shown, self.cells + other.cells, self.passages + other.passages, when)


def total(parts: Sequence[Amount]) -> Amount:
    if len(parts) == 1:
        return parts[0]
    value, cells = sum(each.value for each in parts), tuple(chain(*(each.cells for each in parts)))
    shown = _long_sum(value, cells) if len(parts) > _MOST_SHOWN else " + ".join(each.operand for each in parts)
    passages = tuple(chain(*(each.passages for each in parts)))
    when = max((each.when for each in parts if each.when), default=None)
    return Amount(value, parts[0].measure, shown, cells, passages, when)


def total_of(cells: Sequence[Cell]) -> Amount:
    if len(cells) <= _MOST_SHOWN:
        return total([Amount.of(each) for each in cells])
    value = sum(each.value for each in cells)
    return Amount(value, cells[0].measure, _long_sum(value, cells), tuple(cells), when=cells[-1].when)


def mean(parts: Sequence[Amount]) -> Amount:
    return total(parts).divided(len(parts))


def _long_sum(value: float, cells: Sequence[Cell]) -> str:
    return f"{figure(value)}, the sum of {len(cells):,} cells"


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
            parts[cell.when].append(cell)
        order = sorted(parts, key=lambda when: when or Period())
        return cls(sheet, columns, rows, {when: total_of(parts[when]) for when in order})

    @property
    def periods(self) -> list[Period]:
        return [when for when in self.amounts if when]

    @property
    def first(self) -> Cell:
        return next(iter(self.amounts.values())).cells[0]

    @property
    def heading(self) -> Heading:
        return self.first.heading

    def at(self, readings: Sequence[Period]) -> Amount | None:
        """A year's amount is the total of its months."""
        parts = [self.amounts[when] for when in self.periods if any(each.meets(when) for each in readings)]
        return total(parts) if parts else None
