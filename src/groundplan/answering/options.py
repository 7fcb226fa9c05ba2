"""A decision's options, as its sentences name, count and cite them."""

from collections.abc import Iterable, Sequence

from groundplan.answering.writer import Cited, Part, Writer, joined
from groundplan.core.plan import DecideStep
from groundplan.core.run import Cite

_MOST_CITED = 1000  # for one count; the decision itself lists every row


class Options:
    """Rows are those of the step's `from`."""

    def __init__(self, writer: Writer, step: DecideStep) -> None:
        decision = writer.evidence(step.id).decision
        assert decision is not None
        self.decision, self.evidence = decision, writer.evidence(step.from_)
        self.option = self.column(step.option)

    def column(self, name: str) -> int:
        return self.evidence.position(name)

    def label(self, column: str) -> str:
        return Writer.label(self.evidence, self.column(column))

    def cell(self, row: int, column: str) -> Cited:
        return Writer.cell(self.evidence, row, self.column(column))

    def cites(self, rows: Iterable[int], columns: Sequence[str]) -> list[Cite]:
        places = dict.fromkeys(map(self.column, columns))
        return [Cite(step=self.evidence.step, row=row, column=column) for row in rows for column in places]

    def name(self, row: int) -> Cited:
        return Writer.cell(self.evidence, row, self.option, exact=True)

    def names(self, rows: Sequence[int], most: int) -> list[Part]:
        """`a, b and 7 more`."""
        parts = joined([*map(self.name, rows[:most]), *([self.count(rows[most:], "others")] if rows[most:] else [])])
        return [*parts, " more"] if rows[most:] else parts

    def count(self, rows: Sequence[int], which: str) -> Cited:
        cites = self.cites(rows[:_MOST_CITED], [self.evidence.columns[self.option]])
        some = ", of which only the first are cited" if len(rows) > _MOST_CITED else ""
        return Cited(f"{len(rows):,}", cites, f"a count of the {which}{some}")

    def counted(self, rows: Sequence[int], which: str) -> list[Part]:
        """`3 options`."""
        return [self.count(rows, f"options {which}"), " option" if len(rows) == 1 else " options"]
