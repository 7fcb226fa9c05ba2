"""Whether a sentence says whose figure it is, and of what and when, closely enough to mean one cell."""

import re
from collections.abc import Iterator

from groundplan.answering.claims.evidence.facts import Facts
from groundplan.answering.claims.evidence.sheets import Cell
from groundplan.answering.claims.language.figures import DAYS, Figure
from groundplan.answering.claims.language.mentions import HEADING, PERIOD
from groundplan.answering.claims.language.sentence import Sentence
from groundplan.answering.claims.language.words import Span
from groundplan.answering.claims.reading.agreement import Said, agrees, cells_for, names_in
from groundplan.answering.claims.reading.relevance import is_about
from groundplan.answering.claims.reading.signs import direction_word, holds
from groundplan.text.quantities import UNITS

_PICKING = ("highest", "lowest", "rising", "falling")  # cues that pick one period out of many
_SHORT_TIMES = (DAYS, UNITS["hour"], UNITS["week"])
_SUMMED = re.compile(r"(?i)\b(total|sum|count)\b")
_PER = re.compile(r"\bper\b")
_EVERY_PERIOD = re.compile(r"\b(both|all|every|each) (?:[a-z]+ )?(year|quarter|month)")


class Identity:
    """Serves one cell, and what is said of one span."""

    def __init__(self, facts: Facts, sentence: Sentence, cell: Cell, span: Span, said: Said) -> None:
        self._facts, self._sentence, self._cell, self._span, self._said = facts, sentence, cell, span, said

    def is_clear(self) -> bool:
        cell, sheet, span, said = self._cell, self._cell.sheet, self._span, self._said
        if not is_about(self._facts, self._sentence, cell, span, said) or not self.is_its_period():
            return False
        if isinstance(span, Figure) and self._is_derived(span):
            return False
        if len(sheet.rows) == 1 or sheet.is_total(cell.row):
            return True
        kinds = {each.kind for each in names_in(said) if agrees(cell, each)}
        if not kinds and self._is_described():
            return True
        if not self._is_one_thing(kinds):
            return False
        return bool(kinds or said.get(PERIOD)) or not sheet.periodic or self._is_period_implied()

    def is_its_period(self) -> bool:
        cell, sheet, sentence = self._cell, self._cell.sheet, self._sentence
        if not (periods := self._said.get(PERIOD)):
            return True
        if cell.when is None and any(sheet.headings[at].period for at in sheet.measures):
            is_named = any(agrees(cell, each) for each in sentence.of_kind(HEADING))
            return is_named or bool(direction_word(sentence, self._span))
        if not sheet.periodic or sentence.cues(sentence.whole, *_PICKING):
            return True
        return len({each.when for each in self._alike() if each.when}) <= len(periods)  # a month is not its year

    def _alike(self) -> Iterator[Cell]:
        """The cells of its column that the same words fit."""
        return cells_for(self._cell.sheet, self._said, [self._cell.column])

    def _is_derived(self, figure: Figure) -> bool:
        """Where it is said to be an average, a rate or the total of several periods, and the cell is not."""
        cell, sentence, near = self._cell, self._sentence, self._surroundings()
        is_summed = _SUMMED.search(cell.heading.text)
        is_mean = sentence.cues(near, "average") and not sentence.cues(near, "more", "less")
        if is_summed and (is_mean or _PER.search(sentence.said(near))) and "per" not in cell.heading.key:
            return True
        if cell.when is None:
            return False
        if figure.per in _SHORT_TIMES and not cell.measure.per and cell.sheet.periodic and not cell.when.day:
            return True
        if self._said.get(PERIOD) or sentence.cues(sentence.clause(figure), *_PICKING):
            return False
        is_total = sentence.cues(near, "whole", "average") and not is_summed
        is_of_all = bool(is_total or _EVERY_PERIOD.search(sentence.said(near)))
        return is_of_all and not all(holds(sentence, each, figure) for each in self._alike())

    def _surroundings(self) -> Span:
        """Its clause, as far as the figures on each side."""
        span, figures, clause = self._span, self._sentence.figures, self._sentence.clause(self._span)
        start = max([clause.start, *(each.end for each in figures if each.end <= span.start)])
        return Span(start, min([clause.end, *(each.start for each in figures if each.start >= span.end)]))

    def _is_described(self) -> bool:
        """A row may go unnamed where its place picks it out. A superlative is checked later."""
        cell, sentence, clause = self._cell, self._sentence, self._sentence.clause(self._span)
        if sentence.has(Span(0, clause.end), "ranging"):
            values = [each.value for each in cell.sheet.cells(None, [cell.column])]
            return cell.sheet.is_whole and cell.value in (min(values), max(values))
        margins = (each.decision.margin for each in self._facts.choices if each.options is cell.sheet)
        if sentence.cues(Span(0, clause.end), "next") and any(each and each.runner_up == cell.row for each in margins):
            return True
        return bool(sentence.cues(clause, "highest", "lowest", "best", "worst"))

    def _is_one_thing(self, kinds: set[int]) -> bool:
        """Whether names of these kinds pick out its row: they are the table's key, or no other name differs."""
        sheet, own = self._cell.sheet, self._cell.sheet.rows[self._cell.row]
        if any(sheet.kinds[at] in kinds and len(sheet.labels[at]) > len(sheet.rows) / 2 for at in sheet.names[:1]):
            return True
        others = [at for at in sheet.names if sheet.kinds[at] not in kinds]
        return all(sheet.rows[each.row][at] == own[at] for each in self._alike() for at in others)

    def _is_period_implied(self) -> bool:
        """As in "Sales rose from 30 to 40", where 40 is the latest."""
        latest = max((each.when for each in self._alike() if each.when), default=None)
        if self._cell.when != latest and not self._sentence.follows(self._span, "origin"):
            return False
        return len(self._cell.sheet.rows) == 2 or bool(direction_word(self._sentence, self._span))
