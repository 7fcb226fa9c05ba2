"""Checks the dates of a sentence against a table's periods, the dates in its rows, and those that the run was given."""

import re
from collections.abc import Iterator, Sequence

from groundplan.answering.claims.evidence.sheets import Cell, Sheet
from groundplan.answering.claims.language.mentions import HEADING, PERIOD, Mention
from groundplan.answering.claims.language.periods import EARLIER, LATER, Period
from groundplan.answering.claims.language.words import Span, listed, stems_of
from groundplan.answering.claims.proof import Proof
from groundplan.answering.claims.reading.cells import agrees, rows_named
from groundplan.answering.claims.reading.subjects import Subjects
from groundplan.core.run import Cite

_MOST_ROWS = 5000
_SEQUENCE = re.compile(r"\b(?:(before|earlier than|prior to)|after|later than|more recently than) (?:the )?(?=[§¤])")


class Dates:
    def __init__(self, subjects: Subjects, proof: Proof) -> None:
        self._subjects, self._proof = subjects, proof
        self._sentence, self._facts = subjects.sentence, subjects.facts

    def check_sequences(self) -> None:
        """ "A opened before 2020", and "A opened after B"."""
        sentence = self._sentence
        for said in _SEQUENCE.finditer(sentence.bare):
            word, way = Span(said.start(), said.end() - 1), -1 if said[1] else 1
            other = next((each for each in sentence.mentions if each.start == said.end()), None)
            names = self._subjects.near(word, other.kind) if other and other.is_entity else self._subjects.named(word)
            cells = list(self._events([each for each in names if each != other], word))
            marks = self._marks(other, word) if other else []
            if not (other and cells and marks):
                continue
            if all(
                _order(cell.sheet.period(cell.row, cell.column), marks[0]) == way for cell in cells
            ) != sentence.is_denied(word):
                self._proof.bind(word, [each.cite for each in cells], "a comparison of dates")
                self._proof.settled.append(other)
            else:
                self._proof.fault(
                    Span(word.start, other.end),
                    f'"{sentence.said(word)}" does not hold: the {cells[0]} is {cells[0].shown}',
                )

    def check(self) -> None:
        proof = self._proof
        for mention in (each for each in self._sentence.of_kind(PERIOD) if not proof.is_settled(each)):
            cites = (cite for each in proof.bindings for cite in each.cites if isinstance(cite, Cite))
            cited = [cell for cite in cites if (cell := self._facts.cell(cite))]
            if cell := next(self._holding(mention, cited), None):
                proof.bind(mention, [cell.cite])
            elif self._is_a_period_of(mention, cited) or self._is_given(mention):
                proof.settled.append(mention)
            else:
                proof.fault(mention, f"the evidence does not give {self._sentence.said(mention)} for this")

    def _events(self, names: Sequence[Mention], span: Span) -> Iterator[Cell]:
        """The dates on which what the sentence tells of befell these rows."""
        for sheet in self._facts.sheets:
            columns = [at for at in sheet.dates if at not in sheet.periodic and self._is_named(sheet, at)]
            rows = [row for each in names if each.is_whole for row in sorted(rows_named(sheet, each) or ())]
            if cells := [Cell(sheet, row, columns[0]) for row in rows if columns and sheet.period(row, columns[0])]:
                yield from cells
                return

    def _marks(self, other: Mention, word: Span) -> list[Period]:
        if other.kind == PERIOD:
            return list(other.periods)
        return [when for cell in self._events([other], word) if (when := cell.sheet.period(cell.row, cell.column))]

    def _holding(self, mention: Mention, cited: Sequence[Cell]) -> Iterator[Cell]:
        """The cells with this date, in the rows that the sentence is about."""
        for sheet in self._facts.sheets:
            columns = self._columns(sheet, mention)
            for row in self._rows(sheet, mention, cited) if columns else ():
                for column in columns:
                    when = sheet.period(row, column)
                    if when and any(
                        each.holds(when) or (when.holds(each) and not (each.day or when.year))
                        for each in mention.periods
                    ):
                        yield Cell(sheet, row, column)

    def _rows(self, sheet: Sheet, mention: Mention, cited: Sequence[Cell]) -> Sequence[int]:
        names = self._subjects.named(mention)
        if own := [each for each in names if rows_named(sheet, each) is not None]:
            return [row for some in self._subjects.rows(sheet, own, mention) for row in some]
        is_of_any = not names and not self._sentence.strangers
        return (
            sorted({cell.row for cell in cited if cell.sheet is sheet})
            or range(len(sheet.rows))[: _MOST_ROWS * is_of_any]
        )

    def _columns(self, sheet: Sheet, mention: Mention) -> list[int]:
        """The year in which a depot opened is not the year of its sales, and opening is not closing."""
        headings = self._sentence.own(mention, HEADING)
        if named := [at for at in sheet.dates if any(sheet.headings[at].key in each.keys for each in headings)]:
            return named
        has_day = any(each.day for each in mention.periods)
        is_plain = not self._sentence.figures and stems_of(self._sentence.bare) <= self._facts.known
        is_filled = self._proof.is_filled and (has_day or not self._sentence.figures)
        return [
            at
            for at in sheet.dates
            if at in sheet.periodic
            or self._is_named(sheet, at)
            or has_day
            or is_plain
            or is_filled
            or sheet.headings[at].stems <= listed("dating")
        ]

    def _is_named(self, sheet: Sheet, column: int) -> bool:
        return not stems_of(self._sentence.text).isdisjoint(sheet.headings[column].stems - listed("dating"))

    def _is_a_period_of(self, mention: Mention, cited: Sequence[Cell]) -> bool:
        """A month's figure is not that of one of its days."""
        has_day = any(each.day for each in mention.periods)
        if has_day and self._has_events(mention):
            return False
        return any(
            agrees(cell, mention) and not (has_day and cell.sheet.periodic and cell.when and not cell.when.day)
            for cell in cited
        )

    def _is_given(self, mention: Mention) -> bool:
        has_day = any(each.day for each in mention.periods)
        if has_day and self._has_events(mention) and not self._sentence.follows(mention, "dating"):
            return False
        if has_day and any(self._sentence.said(mention) in each for each in self._facts.given):
            return True
        given = (EARLIER, LATER, *self._facts.periods)
        return any(each.holds(other) for each in mention.periods for other in given)

    def _has_events(self, mention: Mention) -> bool:
        sheets = (sheet for sheet in self._facts.sheets if set(sheet.dates) - set(sheet.periodic))
        return any(rows_named(sheet, each) for sheet in sheets for each in self._subjects.named(mention))


def _order(when: Period | None, mark: Period) -> int:
    """0 where one lies within the other."""
    return 0 if when is None or when.meets(mark) else 1 if when > (mark | Period(when.year)) else -1
