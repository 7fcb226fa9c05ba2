"""Redoes a count: of rows, of the things that a sentence lists, or of those that pass its threshold."""

import re
from collections.abc import Iterator, Sequence

from groundplan.answering.claims.evidence.amounts import Amount
from groundplan.answering.claims.evidence.sheets import Cell, Sheet
from groundplan.answering.claims.language.figures import Figure, Measure
from groundplan.answering.claims.language.mentions import PERIOD
from groundplan.answering.claims.language.sentence import plain_sentence
from groundplan.answering.claims.language.words import Span, cue, stems_of
from groundplan.answering.claims.proof import Proof
from groundplan.answering.claims.reading.pairs import Pairs
from groundplan.answering.claims.reading.subjects import Subjects

_PERIODS = re.compile(r"[ -](?:[a-z]+ )?(?:year|quarter|month|week|day|period)s?\b")
_END_OF_NOUN = re.compile(r"[,.;:\d]|\b(?:in|on|for|at)\b")
_THERE_ARE = re.compile(r"(?i)\b(there (are|were)|number of|count of)\b")
_VERB = re.compile(r" (?:are|were|ha[dv]e?)\b")
_THESE = re.compile(r"(?i)\b(?:the|all|these|top) $")
_OUT_OF = re.compile(r"(?i)\b(?:of|the|all|these|among|across|its) $")
_NO_MORE = re.compile(r"(?i)\b(only|there are|in all|total)\b")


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

    def _results(self, figure: Figure) -> Iterator[tuple[Amount, Sequence[Span]]]:
        """Each count that it may be, with the words that pick what is counted."""
        text, facts = self._sentence.text, self._subjects.facts
        noun = stems_of(" ".join(_END_OF_NOUN.split(text[figure.end :])[0].split()[:4]))
        if _PERIODS.match(text, figure.end):
            yield from ((each, []) for each in self._periods(figure))
        for sheet in (each for each in facts.sheets if each.rows):
            columns = [at for at in sheet.names if sheet.headings[at].stems & noun]
            if not (columns or self._is_of_any_rows(figure, noun) or noun & (facts.context(sheet) - sheet.measured)):
                continue
            for rows, settles in self._rows(figure, sheet):
                for column in columns or sheet.names[:1]:
                    distinct = {str(sheet.rows[row][column]): Cell(sheet, row, column) for row in rows}
                    yield counted(list(distinct.values()), f"values of {sheet.headings[column].text}"), settles
                if not columns:
                    yield counted([Cell(sheet, row, 0) for row in rows]), settles

    def _is_of_any_rows(self, figure: Figure, noun: frozenset[str]) -> bool:
        """As in "there are 5", "5 rows", "5 were late" and "all 5"."""
        text, before = self._sentence.text, self._sentence.text[: figure.start]
        is_vague = cue("things").match(text, figure.end + 1) or _VERB.match(text, figure.end)
        return bool(is_vague or _THESE.search(before) or (not noun and _THERE_ARE.search(before)))

    def _rows(self, figure: Figure, sheet: Sheet) -> Iterator[tuple[Sequence[int], Sequence[Span]]]:
        sentence, every = self._sentence, [row for row in range(len(sheet.rows)) if not sheet.is_total(row)]
        limits = [each for each in sentence.figures if each.is_limit and each.start > figure.start]
        trends = sentence.cues(sentence.clause(figure), "rising", "falling", "more", "less")
        groups: list[list[int]] = []
        for kind in (kind for kind in sentence.kinds if kind in sheet.kinds.values()):
            names = self._subjects.near(figure, kind)
            named = self._subjects.rows(sheet, names, figure) if names else []
            if len(names) > 1:
                own = self._subjects.rows(sheet, sentence.attached(figure, kind), figure)
                yield from ((rows, []) for rows in (*named, *own))
            else:
                groups += named
                yield from ((rows, []) for rows in named if not (limits or trends))
        is_grouped = any(len(rows) > 1 for rows in groups)
        is_narrowed = not self._is_given(limits[0]) if limits else bool(trends or is_grouped)
        is_complete = sheet.is_whole or not _NO_MORE.search(sentence.text)
        if _OUT_OF.search(sentence.text[: figure.start]) or (is_complete and not is_narrowed):
            yield every, []
        for rows in groups if is_grouped else [every, *groups]:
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
        """A threshold that the run was given has picked the rows already."""
        given = (each for text in self._subjects.facts.given for each in plain_sentence(text).figures)
        return any((each.value, each.scale) == (limit.value, limit.scale) for each in given)
