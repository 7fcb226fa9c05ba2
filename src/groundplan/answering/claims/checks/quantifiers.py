"""Checks "every", "no" and "only": which rows pass a threshold, move one way or belong to a group."""

import re
from collections.abc import Iterator

from groundplan.answering.claims.checks.counts import Counts
from groundplan.answering.claims.evidence.sheets import Cell, Sheet
from groundplan.answering.claims.language.words import Span
from groundplan.answering.claims.proof import Proof
from groundplan.answering.claims.reading.agreement import rows_named
from groundplan.answering.claims.reading.subjects import Subjects

_QUANTIFIER = re.compile(
    r"(?i)(?:^|(?<=[,;] )|(?<=and )|(?<=but ))(?:(?P<every>every|all|each)|(?P<none>no|none|neither))\b(?! [§#])"
    r"|(?P<only>^only(?= §)|(?<=the )only\b)"
)
_ANOTHER_QUANTIFIER = re.compile(r"(?i)\b(other|every|each)\b")
_IS_IN = re.compile(r"\b(is|are|only)( [a-z]+)? $")


class Quantifiers:
    def __init__(self, subjects: Subjects, counts: Counts, proof: Proof) -> None:
        self._subjects, self._counts, self._proof, self._sentence = subjects, counts, proof, subjects.sentence

    def check(self) -> None:
        for said in _QUANTIFIER.finditer(self._sentence.bare):
            self._check(Span(*said.span()), said.lastgroup)

    def _check(self, word: Span, kind: str | None) -> None:
        sheets = (each for each in self._subjects.facts.sheets if each.is_whole)
        trials = [(sheet, test, rows) for sheet in sheets for test, rows in self._tests(word, sheet)]
        if not trials:
            return
        holding = ((sheet, test, rows) for sheet, test, rows in trials if self._wanted(kind, sheet, test) == set(rows))
        held = next(holding, None)
        sheet, test, rows = held or trials[0]
        tally = f"true of {len(rows):,} of the {len(sheet.rows):,} rows"
        if held:
            self._proof.bind(test, (Cell(sheet, row, 0).cite for row in range(len(sheet.rows))), tally)
        else:
            self._proof.fault(test, f'"{self._sentence.said(word)}" does not hold: it is {tally}')

    def _tests(self, word: Span, sheet: Sheet) -> Iterator[tuple[Span, list[int]]]:
        """What is asked of each row, and the rows of which it is true."""
        sentence, every = self._sentence, range(len(sheet.rows))
        rest = Span(word.end, sentence.clause(word).end)
        is_for_another_check = sentence.has(rest, "joint", "average", "chosen", "excluded", "eligible")
        if is_for_another_check or _ANOTHER_QUANTIFIER.search(sentence.said(rest)):
            return
        groups = [each for each in sentence.mentions if each.is_entity and each.is_whole and rest.holds(each)]
        if limits := [each for each in sentence.figures if each.is_limit and rest.holds(each)]:
            yield from ((limits[0], rows) for rows in self._counts.passing(limits[0], sheet, every))
        elif sheet.names and (trends := sentence.cues(rest, "rising", "falling")):
            yield from ((trends[0], rows) for rows in self._counts.moving(trends[0], sheet, every))
        elif groups and not sentence.figures and _IS_IN.search(sentence.before(groups[-1])):
            members = rows_named(sheet, groups[-1])
            if members:
                yield groups[-1], sorted(members)

    def _wanted(self, kind: str | None, sheet: Sheet, test: Span) -> set[int]:
        """The rows that must pass the test, and no others."""
        if kind == "none":
            return set()
        mentions = self._sentence.mentions
        names = [each for each in mentions if each.is_entity and each.is_whole and each.end <= test.start]
        if kind == "only" and names:
            rows = {row for each in names for row in rows_named(sheet, each) or ()}
        else:
            rows = {row for row in range(len(sheet.rows)) if not sheet.is_total(row)}
        periods = [period for each in mentions for period in each.periods]
        if periods and sheet.periodic and not self._sentence.cues(test, "rising", "falling"):
            return {row for row in rows if (when := sheet.row_period(row)) and any(p.meets(when) for p in periods)}
        return rows
