"""Which rows, measures and periods a part of a sentence is about."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from groundplan.answering.claims.evidence.amounts import Amount, Line, total
from groundplan.answering.claims.evidence.sheets import Cell, Sheet
from groundplan.answering.claims.language.mentions import HEADING, PERIOD, Mention
from groundplan.answering.claims.language.words import Span
from groundplan.answering.claims.reading.agreement import allows, rows_named, strongest
from groundplan.answering.claims.reading.cells import Cells
from groundplan.answering.claims.reading.relevance import is_about

_MOST_ALIKE = 6  # rows that one name may equally mean
_MANY_ROWS = 1000  # among which no row of totals is looked for
_UNTIL = re.compile(r" ?(?:[-–]|to|through|until) ?(?:fiscal )?")
_THE_CHOSEN = re.compile(r"\b(?:chosen|selected|recommended) [a-z]+s\b")
_THESE = re.compile(r"(?i)\b(the|these|top) $")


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
        return strongest([each for kind in self.sentence.kinds if kind >= 0 for each in self._said_of(span, kind)])

    def headings(self, span: Span) -> list[Mention]:
        return self._said_of(span, HEADING)

    def lines(self, span: Span, names: Sequence[Mention], headings: Sequence[Mention]) -> Iterator[Line]:
        """Names of one kind are added up. With no name, all rows are."""
        said = {HEADING: headings, 0: names}
        for sheet in self.facts.sheets:
            for rows, columns in product(self.rows(sheet, names, span), sheet.series):
                cell = Cell(sheet, rows[0], columns[0])
                is_meant = allows(cell, headings) and is_about(self.facts, self.sentence, cell, span, said)
                if is_meant and (line := self.facts.line(sheet, columns, tuple(rows))).amounts:
                    yield line

    def rows(self, sheet: Sheet, names: Sequence[Mention], span: Span) -> list[list[int]]:
        """Each set of rows that the names may mean."""
        names = [each for each in names if rows_named(sheet, each) is not None]
        if not names:
            return self._all_rows(sheet, span)
        if not (either := self._alternatives(names, span)):
            return _rows_of(sheet, names)
        rest = [each for each in names if each not in either]
        return [rows for each in either for rows in self.rows(sheet, [*rest, each], span)]

    def during(self, line: Line, span: Span) -> list[Amount]:
        """The line's amounts in the periods that are named, or in all if none is."""
        named = list({each.periods: each for each in self.near(span, PERIOD)}.values())
        if not named or not line.periods:
            return list(line.amounts.values())
        found = [amount for each in named if (amount := line.at(each.periods))]
        if len(found) != len(named):
            return []
        if len(named) != 2 or not self._is_a_range(*named):
            return found
        ends = sorted(cell.when for each in found for cell in each.cells if cell.when)
        return [line.amounts[when] for when in line.periods if ends[0] <= when <= ends[-1]]

    def at(self, line: Line, span: Span) -> list[Amount]:
        """Its amount in the period that the span is said of. With none, the latest and the total."""
        own = self.sentence.attached(span, PERIOD) or self.near(span, PERIOD)
        if not own or not line.periods:
            amounts = list(line.amounts.values())
            return [amounts[-1], total(amounts)] if len(amounts) > 1 else amounts
        if len(own) > 1 and (during := self.during(line, span)):
            return [total(during)]
        return [amount for each in own if (amount := line.at(each.periods))]

    def is_among(self, sheet: Sheet, span: Span) -> bool:
        """Whether it speaks of just these rows, as in "of the three shown", though there are others."""
        sentence, so_far = self.sentence, Span(0, self.sentence.clause(span).end)
        if counts := [e.value for e in sentence.figures if e.is_count and _THESE.search(sentence.text[: e.start])]:
            return len(sheet.rows) in counts
        is_of_chosen = sentence.has(so_far, "chosen") and sentence.has(so_far, "among", "whole", "average")
        is_of_chosen = is_of_chosen or bool(_THE_CHOSEN.search(sentence.bare, 0, span.start))
        return sentence.has(so_far, "shown") or bool(sheet.evidence.decision and is_of_chosen)

    def _said_of(self, span: Span, kind: int) -> list[Mention]:
        return strongest(self.sentence.attached(span, kind)) or self.near(span, kind)

    def _alternatives(self, names: Sequence[Mention], span: Span) -> list[Mention]:
        """In "the revenue of services", with a row for each word, either may be the one."""
        sentence = self.sentence
        for kind in dict.fromkeys(each.kind for each in names):
            alike = [each for each in names if each.kind == kind]
            if len(alike) > 1 and not any(len(sentence.listed_with(e)) > 1 or e in sentence.carried for e in alike):
                return [] if sentence.has(sentence.clause(span), "joint") else alike
        return []

    def _is_a_range(self, first: Mention, last: Mention) -> bool:
        is_until = _UNTIL.fullmatch(self.sentence.bare[first.end : last.start])
        return bool(is_until) or self.sentence.follows(first, "between")

    def _all_rows(self, sheet: Sheet, span: Span) -> list[list[int]]:
        rows = range(len(sheet.rows))
        if len(rows) < _MANY_ROWS and (totals := [row for row in rows if sheet.is_total(row)]):
            dated = [row for row in rows if sheet.row_period(row) and row not in totals]
            return [totals] if sheet.periodic else [[row] for row in totals] + ([dated] if dated else [])
        is_all = sheet.is_whole or len(rows) == 1 or self.is_among(sheet, span)
        return [list(rows)] if rows and is_all else []


def _rows_of(sheet: Sheet, names: Sequence[Mention]) -> list[list[int]]:
    """For each way to read the names, the rows that have one of every kind."""
    found: list[list[int]] = []
    for choice in product(*(_readings(sheet, each) for each in names[:_MOST_ALIKE])):
        by_kind: dict[int, set[int]] = {}
        for mention, rows in zip(names, choice, strict=False):
            by_kind.setdefault(mention.kind, set()).update(rows)
        if (shared := sorted(set.intersection(*by_kind.values()))) and shared not in found:
            found.append(shared)
        if len(found) >= _MOST_ALIKE**2:
            break
    return found


def _readings(sheet: Sheet, mention: Mention) -> list[list[int]]:
    """Rows that share a label are a group, unless nothing else tells them apart."""
    columns = [at for at, kind in sheet.kinds.items() if kind == mention.kind]
    groups = [rows for at in columns for key in sorted(mention.keys) if (rows := sheet.labels[at].get(key))]
    is_repeated = len(sheet.names) == 1 and not sheet.periodic
    singly = [[row] for rows in groups if is_repeated and 1 < len(rows) <= _MOST_ALIKE for row in rows]
    return [*singly, *groups][:_MOST_ALIKE]
