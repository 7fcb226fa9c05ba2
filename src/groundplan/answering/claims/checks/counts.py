"""Redoes a count: of rows, of the things that a sentence lists, or of those that pass its threshold."""

import re
from collections.abc import Iterator, Sequence

from groundplan.answering.claims.evidence.amounts import Amount
from groundplan.answering.claims.evidence.sheets import Cell, Sheet
from groundplan.answering.claims.language.figures import Figure, Measure
from groundplan.answering.claims.language.mentions import PERIOD
from groundplan.answering.claims.language.words import Span, cue, stems_of
from groundplan.answering.claims.proof import Proof
from groundplan.answering.claims.reading.pairs import Pairs
from groundplan.answering.claims.reading.subjects import Subjects

_PERIODS = re.compile(r"[ -](?:[a-z]+ )?(?:year|quarter|month|week|day|period)s?\b")


def counted(cells: Sequence[Cell], what: str = "rows") -> Amount:
    return Amount(len(cells), Measure(), f"a count of the {what}", tuple(cells), is_tally=True)


class Counts:
    def __init__(self, subjects: Subjects, pairs: Pairs, proof: Proof) -> None:
        self._subjects, self._pairs, self._proof, self._sentence = subjects, pairs, proof, subjects.sentence

    def redo(self, figure: Figure) -> Amount | None:
        if not figure.is_count or figure.is_limit:
            return None
        for amount, settles in self._results(figure):
            if figure.states(amount.value, amount.measure):
                for span in settles:
                    self._proof.bind(span, amount.cites, "what the count is of")
                return amount
        return None

    def _results(self, figure: Figure) -> Iterator[tuple[Amount, list[Span]]]:
        sentence = self._sentence
        noun = stems_of(
            " ".join(re.split(r"[,.;:\d]|\b(?:in|on|for|at)\b", sentence.text[figure.end :])[0].split()[:4])
        )
        if _PERIODS.match(sentence.text, figure.end):
            yield from ((each, []) for each in self._periods(figure))
        for sheet in self._subjects.facts.sheets:
            columns = [at for at in sheet.names if sheet.headings[at].stems & noun]
            is_vague = (
                re.search(r"(?i)\b(there (are|were)|number of|count of)\b", sentence.text[: figure.start])
                and not noun
                or cue("things").match(sentence.text, figure.end + 1)
                or re.match(r" (?:are|were|ha[dv]e?)\b", sentence.text[figure.end :])
            )
            is_of_rows = is_vague or noun & (self._subjects.facts.context(sheet) - sheet.measured)
            is_of_rows = is_of_rows or re.search(r"\b(?:the|all|these|top) $", sentence.text[: figure.start], re.I)
            if not (columns or is_of_rows) or not sheet.rows:
                continue
            for rows, settles in self._rows(figure, sheet):
                for column in columns or sheet.names[:1]:
                    distinct = {str(sheet.rows[row][column]): Cell(sheet, row, column) for row in rows}
                    yield counted(list(distinct.values()), f"values of {sheet.headings[column].text}"), settles
                if not columns:
                    yield counted([Cell(sheet, row, 0) for row in rows]), settles

    def _rows(self, figure: Figure, sheet: Sheet) -> Iterator[tuple[Sequence[int], list[Span]]]:
        """Each set of rows that it may count, with the words that pick them."""
        sentence, subjects = self._sentence, self._subjects
        clause, every = sentence.clause(figure), [row for row in range(len(sheet.rows)) if not sheet.is_total(row)]
        is_whole = bool(re.search(r"\b(?:of|the|all|these|among|across|its) $", sentence.text[: figure.start], re.I))
        limits = [each for each in sentence.figures if each.is_limit and each.start > figure.start]
        trends = sentence.cues(clause, "rising", "falling", "more", "less")
        groups = [every]
        for kind in (kind for kind in sentence.kinds if kind in sheet.kinds.values()):
            names = subjects.near(figure, kind)
            listed = subjects.rows(sheet, names, figure) if names else []
            yield from ((rows, []) for rows in listed if len(names) > 1 or not (limits or trends))
            own = subjects.rows(sheet, sentence.attached(figure, kind), figure) if len(names) > 1 else []
            yield from ((rows, []) for rows in own)
            groups += [rows for rows in listed if len(names) == 1]
        is_filtered = any(len(rows) > 1 for rows in groups[1:])
        is_all = not (limits or trends or is_filtered) or limits and self._is_given(limits[0])
        if is_whole or (
            is_all and (sheet.is_whole or not re.search(r"(?i)\b(only|there are|in all|total)\b", sentence.text))
        ):
            yield every, []
        for rows in groups[is_filtered:]:
            for limit in limits:
                yield from ((each, [limit]) for each in self.passing(limit, sheet, rows))
            for word in trends:
                yield from ((each, [word]) for each in self.moving(word, sheet, rows))

    def passing(self, limit: Figure, sheet: Sheet, rows: Sequence[int]) -> Iterator[list[int]]:
        for line in self._subjects.lines(limit, [], self._subjects.headings(limit)):
            if line.sheet is sheet:
                cells = (cell for each in self._subjects.during(line, limit) for cell in each.cells)
                yield sorted({cell.row for cell in cells if limit.states(cell.value, cell.measure)} & set(rows))

    def moving(self, word: Span, sheet: Sheet, rows: Sequence[int]) -> Iterator[list[int]]:
        way = 1 if self._sentence.cues(word, "rising", "more") else -1
        for gaps in self._pairs.of_each(word, sheet):
            yield [row for row in rows if row in gaps and (gaps[row].one.value - gaps[row].other.value) * way > 0]

    def _periods(self, figure: Figure) -> Iterator[Amount]:
        for line in self._subjects.lines(figure, self._subjects.named(figure), []):
            for parts in (self._subjects.during(line, figure), list(line.amounts.values())):
                if line.periods:
                    yield counted([each.cells[0] for each in parts], "periods")
                    if len(self._subjects.near(figure, PERIOD)) != 1:  # three year-ends are two years apart
                        yield counted([each.cells[0] for each in parts[1:]], "periods")

    def _is_given(self, limit: Figure) -> bool:
        return any(f"{limit.value:g}" in each.replace(",", "") for each in self._subjects.facts.given)
