"""The two amounts that a comparison, a change or a ratio is between, the one that it is said of first."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice, product
from typing import Literal

from groundplan.answering.claims.evidence.amounts import Amount, Line, total
from groundplan.answering.claims.evidence.sheets import Cell, Sheet
from groundplan.answering.claims.language.figures import Figure
from groundplan.answering.claims.language.mentions import HEADING, PERIOD, Mention
from groundplan.answering.claims.language.words import Span, stems_of
from groundplan.answering.claims.reading.agreement import allows
from groundplan.answering.claims.reading.sides import Columns, rivals
from groundplan.answering.claims.reading.signs import is_comparative
from groundplan.answering.claims.reading.subjects import Subjects
from groundplan.answering.claims.reading.times import changes

Axis = Literal["time", "rows", "columns", "whole", "stated", "rule"]
_MOST_LINES, _MOST_THINGS = 40, 5000
_WIDER_AVERAGE = re.compile(r"(?i)\b(industry|national|market|sector|peer|global|historical|long-\w+) average")


@dataclass(frozen=True)
class Pair:
    one: Amount
    other: Amount
    axis: Axis


class Pairs:
    def __init__(self, subjects: Subjects, stated: Mapping[Figure, list[Amount]]) -> None:
        """`stated` are the sentence's figures that are borne out already."""
        self._subjects, self._sentence, self.figures = subjects, subjects.sentence, stated

    def of(self, span: Span) -> Iterator[Pair]:
        yield from self.stated(span)
        names = self._subjects.named(span)
        sides = list(rivals(self._subjects, span, names))
        for one, other in sides:
            yield from self.between_rows(span, one, other)
        if not sides or self._may_be_of_one(span, names, [each for _, other in sides for each in other]):
            yield from self.within(span, names)

    def within(self, span: Span, names: Sequence[Mention]) -> Iterator[Pair]:
        """Those that set one thing against itself, or against all."""
        lines = self._lines(span, names, self._subjects.headings(span))
        for line in lines:
            yield from self._over_time(line, span)
        for one, other in Columns(self._subjects, span, self._lines(span, names, [])).compared():
            yield from self._at_once(one, other, span, "columns")
        for line in lines:
            yield from self._against_all_periods(line, span, names)
        for line in lines:
            yield from self._against_a_rule(line, span)
        for line in lines:
            yield from self._against_the_rest(line, span) if names else self._extremes(line, span)

    def of_each(self, span: Span, sheet: Sheet) -> Iterator[dict[int, Pair]]:
        """For each way to read it, every row's own change."""
        things: dict[tuple[str, ...], list[int]] = {}
        for row in (row for row in range(len(sheet.rows))[:_MOST_THINGS] if not sheet.is_total(row)):
            things.setdefault(Cell(sheet, row, 0).names, []).append(row)
        headings = self._subjects.near(span, HEADING)
        bases = [each for each in sheet.series if sheet.headings[each[0]].is_base]
        for columns in (each for each in sheet.series if each not in bases):
            if things and any(allows(Cell(sheet, 0, each[0]), headings) for each in (columns, *bases)):
                yield from self._by_row(span, (Line.of(sheet, columns, rows) for rows in things.values()), bases)

    def stated(self, span: Span) -> Iterator[Pair]:
        """Between figures of its own clause or, where that has too few, of the sentence."""
        sentence = self._sentence
        figures = sorted((each for each in self.figures if each != span), key=lambda each: each.start)
        own = [each for each in figures if sentence.clause(span).holds(each)]
        for first, second in combinations(own if len(own) > 1 else figures, 2):
            if own and first not in own and second not in own:
                continue
            is_base = sentence.follows(first, "origin") or sentence.follows(first, "contrast")
            for one, other in product(self.figures[first], self.figures[second]):
                if one.when and other.when and one.when != other.when and not is_comparative(sentence, span):
                    is_turned = one.when < other.when
                else:
                    is_turned = is_base and not sentence.follows(second, "contrast")
                yield Pair(other, one, "stated") if is_turned else Pair(one, other, "stated")

    def between_rows(self, span: Span, one: Sequence[Mention], other: Sequence[Mention]) -> Iterator[Pair]:
        headings = self._subjects.headings(span)
        for ours, theirs in product(self._lines(span, one, headings), self._lines(span, other, headings)):
            is_another_column = ours.sheet is theirs.sheet and ours.columns != theirs.columns
            if ours.heading.stems == theirs.heading.stems and not is_another_column:
                yield from self._at_once(ours, theirs, span, "rows")

    def _may_be_of_one(self, span: Span, names: Sequence[Mention], others: Sequence[Mention]) -> bool:
        """Though the sentence has rivals, as in "A fell, while B rose 5%" and "A and B are 40% of the total"."""
        clause = self._sentence.clause(span)
        if self._sentence.has(clause, "whole", "average", "joint"):
            return True
        is_listed = any(len(self._sentence.listed_with(each)) > 1 for each in names)
        return bool(names) and not is_listed and not any(clause.holds(each) for each in others)

    def _by_row(self, span: Span, lines: Iterable[Line], bases: Sequence[tuple[int, ...]]) -> list[dict[int, Pair]]:
        """Each line's change over time, and its gap to each of the bases."""
        found: dict[int, dict[int, Pair]] = {}
        for line in lines:
            gaps = [self._at_once(line, Line.of(line.sheet, base, line.rows), span, "columns") for base in bases]
            for reading, pairs in enumerate([self._over_time(line, span), *gaps]):
                if pair := next(pairs, None):
                    found.setdefault(reading, {}).update(dict.fromkeys(line.rows, pair))
        return list(found.values())

    def _over_time(self, line: Line, span: Span) -> Iterator[Pair]:
        return (Pair(one, other, "time") for one, other in changes(self._subjects, line, span))

    def _against_all_periods(self, line: Line, span: Span, names: Sequence[Mention]) -> Iterator[Pair]:
        """As in "March had 30% of sales"."""
        subjects = self._subjects
        is_of_all_rows = not line.sheet.names or (not names and subjects.near(span, HEADING))
        if len(line.periods) > 1 and is_of_all_rows and subjects.near(span, PERIOD):
            for amount in subjects.at(line, span):
                yield Pair(amount, total(list(line.amounts.values())), "whole")

    def _against_the_rest(self, line: Line, span: Span) -> Iterator[Pair]:
        """Against the total, the average or the next in order."""
        clause = self._sentence.clause(span)
        for whole in (each for each in self._lines(span, [], []) if _is_part_of(line, each)):
            for pair in self._at_once(line, whole, span, "whole"):
                if not self._sentence.has(clause, "average"):
                    yield pair
                elif not self._is_another_average(clause):
                    count = len(pair.other.cells)
                    yield Pair(pair.one, pair.other.divided(count) if count > 1 else pair.other, "rows")
        if self._sentence.has(clause, "next", "others") and len(line.rows) == 1:
            for one in self._subjects.at(line, span):
                yield from _against_other_rows(line, one)

    def _against_a_rule(self, line: Line, span: Span) -> Iterator[Pair]:
        """A threshold from a passage or from the plan, put in the line's own terms."""
        own = (amounts for figure, amounts in self.figures.items() if self._sentence.clause(span).holds(figure))
        rules = [each for amounts in own for each in amounts if not each.cells]
        for rule, one in product(rules, self._subjects.at(line, span)):
            ours, its = one.measure, rule.measure
            is_another_unit = ours.unit and its.unit and ours.unit != its.unit
            if bool(ours.to_percent) == bool(its.to_percent) and not is_another_unit:
                factor = its.to_percent[0] / ours.to_percent[0] if its.to_percent else its.scales[0] / ours.scales[0]
                yield Pair(one, replace(rule, value=rule.value * factor, measure=ours), "rule")

    def _extremes(self, line: Line, span: Span) -> Iterator[Pair]:
        """As in "The gap between the highest and the lowest is 30"."""
        if self._sentence.has(self._sentence.clause(span), "apart", "lowest", "worst"):
            for amount in (each for each in self._subjects.at(line, span) if len(each.cells) > 1):
                parts = sorted(amount.cells, key=lambda each: each.value)
                yield Pair(Amount.of(parts[-1]), Amount.of(parts[0]), "rows")

    def _at_once(self, one: Line, other: Line, span: Span, axis: Axis) -> Iterator[Pair]:
        for ours, theirs in zip(self._subjects.at(one, span), self._subjects.at(other, span), strict=False):
            if ours.when == theirs.when or not (ours.when and theirs.when):
                yield Pair(ours, theirs, axis)

    def _lines(self, span: Span, names: Sequence[Mention], headings: Sequence[Mention]) -> list[Line]:
        return list(islice(self._subjects.lines(span, names, headings), _MOST_LINES))

    def _is_another_average(self, clause: Span) -> bool:
        """The rows do not give "the industry average"."""
        said = _WIDER_AVERAGE.search(self._sentence.said(clause))
        return said is not None and not stems_of(said[1]) <= self._subjects.facts.known


def _is_part_of(line: Line, whole: Line) -> bool:
    """The whole is more rows of its column, or another step's one row for such a measure."""
    if whole.sheet is line.sheet:
        return whole.columns == line.columns and whole.rows != line.rows
    return len(whole.sheet.rows) == 1 and bool(line.heading.stems & whole.heading.stems)


def _against_other_rows(line: Line, one: Amount) -> Iterator[Pair]:
    """The next below it, the next above it, and all the others together."""
    cells = line.sheet.cells(None, [one.cells[0].column])
    rest = [Amount.of(cell) for cell in cells if cell.when == one.when and cell.row not in line.rows]
    for side in ([e for e in rest if e.value <= one.value], [e for e in rest if e.value > one.value]):
        if side:
            yield Pair(one, min(side, key=lambda each: abs(each.value - one.value)), "rows")
    if rest:
        yield Pair(one, total(rest), "rows")
