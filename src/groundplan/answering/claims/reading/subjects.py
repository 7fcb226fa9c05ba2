"""Which rows, measures and periods a part of a sentence is about."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from groundplan.answering.claims.evidence.amounts import Amount, Line, total
from groundplan.answering.claims.evidence.sheets import Cell, Sheet
from groundplan.answering.claims.language.mentions import HEADING, PERIOD, Mention
from groundplan.answering.claims.language.words import Span
from groundplan.answering.claims.reading.cells import Cells, agrees, rows_named, strongest

_MOST_ALIKE = 6  # rows that one name may equally mean


class Subjects:
    """Serves one sentence."""

    def __init__(self, cells: Cells) -> None:
        self.cells, self.facts, self.sentence = cells, cells.facts, cells.sentence

    def near(self, span: Span, kind: int) -> list[Mention]:
        """The mentions in its clause or, failing that, before it, after it or in an earlier sentence."""
        mentions, clause = self.sentence.of_kind(kind), self.sentence.clause(span)
        own = [each for each in mentions if clause.holds(each)]
        before = [each for each in mentions if each.end <= span.start]
        return strongest(own or before or mentions or [each for each in self.sentence.carried if each.kind == kind])

    def named(self, span: Span) -> list[Mention]:
        """The things that it is said of."""
        kinds = (kind for kind in self.sentence.kinds if kind >= 0)
        found = [each for k in kinds for each in strongest(self.sentence.attached(span, k)) or self.near(span, k)]
        return strongest(found)

    def headings(self, span: Span) -> list[Mention]:
        return strongest(self.sentence.attached(span, HEADING)) or self.near(span, HEADING)

    def lines(self, span: Span, names: Sequence[Mention], headings: Sequence[Mention]) -> Iterator[Line]:
        """Names of one kind are added up. With no name, all rows are."""
        for sheet in self.facts.sheets:
            for rows, columns in product(self.rows(sheet, names, span), sheet.series):
                cell = Cell(sheet, rows[0], columns[0])
                is_named = not headings or any(agrees(cell, each) is not False for each in headings)
                if is_named and self.cells.is_about(cell, span, {HEADING: headings, 0: names}):
                    line = self.facts.line(sheet, columns, tuple(rows))
                    yield from [line] if line.amounts else []

    def rows(self, sheet: Sheet, names: Sequence[Mention], span: Span) -> list[list[int]]:
        """Each set of rows that the names may mean."""
        names = [each for each in names if rows_named(sheet, each) is not None]
        if not names:
            return self._all_rows(sheet, span)
        listed = {
            each.kind for each in names if len(self.sentence.listed_with(each)) > 1 or each in self.sentence.carried
        }
        kinds = [each.kind for each in names]
        if unlisted := [kind for kind in kinds if kinds.count(kind) > 1 and kind not in listed]:
            # In "the revenue of services", with a row for each word, either may be the one.
            kind = unlisted[0]
            if not self.sentence.has(self.sentence.clause(span), "joint"):
                rest = [each for each in names if each.kind != kind]
                return [rows for each in names if each.kind == kind for rows in self.rows(sheet, [*rest, each], span)]
        found = []
        for choice in product(*(self._readings(sheet, each) for each in names[:_MOST_ALIKE])):
            by_kind: dict[int, set[int]] = {}
            for mention, rows in zip(names, choice, strict=False):
                by_kind.setdefault(mention.kind, set()).update(rows)
            if (rows := set.intersection(*by_kind.values())) and sorted(rows) not in found:
                found.append(sorted(rows))
            if len(found) >= _MOST_ALIKE**2:
                break
        return found

    def during(self, line: Line, span: Span) -> list[Amount]:
        """The line's amounts in the periods that are named, or in all if none is."""
        named = list({each.periods: each for each in self.near(span, PERIOD)}.values())
        if not named or not line.periods:
            return list(line.amounts.values())
        found = [amount for each in named if (amount := line.at(each.periods))]
        between = self.sentence.bare[named[0].end : named[-1].start]
        is_range = re.fullmatch(r" ?(?:[-–]|to|through|until) ?(?:fiscal )?", between) or self.sentence.follows(
            named[0], "between"
        )
        if len(named) == len(found) == 2 and is_range:
            first, last = sorted(cell.when for each in found for cell in each.cells if cell.when)[
                :: sum(len(e.cells) for e in found) - 1
            ]
            return [line.amounts[when] for when in line.periods if first <= when <= last]
        return found if len(found) == len(named) else []

    def at(self, line: Line, span: Span) -> list[Amount]:
        """Its amount in the period that the span is said of. With none, the latest and the total."""
        own = self.sentence.attached(span, PERIOD) or self.near(span, PERIOD)
        amounts = list(line.amounts.values())
        if not amounts:
            return []
        if not own or not line.periods:
            return [amounts[-1], total(amounts)][: len(amounts)]
        found = [amount for each in own if (amount := line.at(each.periods))]
        return [total(during)] if len(own) > 1 and (during := self.during(line, span)) else found

    def _all_rows(self, sheet: Sheet, span: Span) -> list[list[int]]:
        totals = [row for row in range(len(sheet.rows)) if sheet.is_total(row)] if len(sheet.rows) < 1000 else []
        if totals:
            return [totals] if sheet.periodic else [[row] for row in totals]
        is_all = sheet.is_whole or len(sheet.rows) == 1 or self.is_among(sheet, span)
        return [list(range(len(sheet.rows)))] if sheet.rows and is_all else []

    def is_among(self, sheet: Sheet, span: Span) -> bool:
        """Whether it speaks of just these rows, as in "of the three shown", though there are others."""
        clause = Span(0, self.sentence.clause(span).end)
        counts = [
            each
            for each in self.sentence.figures
            if each.is_count and re.search(r"(?i)\b(the|these|top) $", self.sentence.text[: each.start])
        ]
        if counts:
            return any(each.value == len(sheet.rows) for each in counts)
        return self.sentence.has(clause, "shown") or bool(
            sheet.evidence.decision
            and self.sentence.has(clause, "chosen")
            and self.sentence.has(clause, "among", "whole", "average")
        )

    @staticmethod
    def _readings(sheet: Sheet, mention: Mention) -> list[list[int]]:
        """Rows that share a label are a group, unless nothing else tells them apart."""
        columns = [at for at, kind in sheet.kinds.items() if kind == mention.kind]
        groups = [rows for at in columns for key in sorted(mention.keys) if (rows := sheet.labels[at].get(key))]
        is_repeated = len(sheet.names) == 1 and not sheet.periodic
        singly = [[row] for rows in groups if is_repeated and 1 < len(rows) <= _MOST_ALIKE for row in rows]
        return [*singly, *groups][:_MOST_ALIKE]
