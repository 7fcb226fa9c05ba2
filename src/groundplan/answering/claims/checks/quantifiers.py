"""Checks "every", "no" and "only": which rows pass a threshold, move one way or belong to a group."""

import re
from collections.abc import Iterator

from groundplan.answering.claims.checks.counts import Counts
from groundplan.answering.claims.evidence.sheets import Cell, Sheet
from groundplan.answering.claims.language.words import Span
from groundplan.answering.claims.proof import Proof
from groundplan.answering.claims.reading.cells import rows_named
from groundplan.answering.claims.reading.subjects import Subjects

_QUANTIFIER = re.compile(
    r"(?i)(?:^|(?<=[,;] )|(?<=and )|(?<=but ))(?:(?P<every>every|all|each)|(?P<none>no|none|neither))\b(?! [§#])"
    r"|(?P<only>^only(?= §)|(?<=the )only\b)"
)


class Quantifiers:
    def __init__(self, subjects: Subjects, counts: Counts, proof: Proof) -> None:
        self._subjects, self._counts, self._proof, self._sentence = subjects, counts, proof, subjects.sentence

    def check(self) -> None:
        for said in _QUANTIFIER.finditer(self._sentence.bare):
            word = Span(*said.span())
            trials = [
                (sheet, *each)
                for sheet in self._subjects.facts.sheets
                if sheet.is_whole
                for each in self._tests(word, sheet)
            ]
            if not trials:
                continue
            held = (each for each in trials if self._wanted(said.lastgroup, word, each[0], each[1]) == set(each[2]))
            sheet, test, rows = next(held, trials[0])
            if self._wanted(said.lastgroup, word, sheet, test) == set(rows):
                cites = (Cell(sheet, row, 0).cite for row in range(len(sheet.rows)))
                self._proof.bind(test, cites, f"true of {len(rows):,} of the {len(sheet.rows):,} rows")
            else:
                self._proof.fault(
                    test, f'"{said[0]}" does not hold: it is true of {len(rows):,} of the {len(sheet.rows):,} rows'
                )

    def _tests(self, word: Span, sheet: Sheet) -> Iterator[tuple[Span, list[int]]]:
        """What is asked of each row, and the rows of which it is true."""
        sentence, every = self._sentence, range(len(sheet.rows))
        rest = Span(word.end, sentence.clause(word).end)
        limits = [each for each in sentence.figures if each.is_limit and rest.holds(each)]
        trends = sentence.cues(rest, "rising", "falling")
        groups = [each for each in sentence.mentions if each.is_entity and each.is_whole and rest.holds(each)]
        if sentence.has(rest, "joint", "average", "chosen", "excluded", "eligible") or re.search(
            r"(?i)\b(other|every|each)\b", sentence.said(rest)
        ):
            return
        if limits:
            yield from ((limits[0], rows) for rows in self._counts.passing(limits[0], sheet, every))
        elif trends and sheet.names:
            yield from ((trends[0], rows) for rows in self._counts.moving(trends[0], sheet, every))
        elif (
            not sentence.figures
            and groups
            and re.search(r"\b(is|are|only)( [a-z]+)? $", sentence.bare[: groups[-1].start])
        ):
            yield from [(groups[-1], sorted(rows))] if (rows := rows_named(sheet, groups[-1])) else []

    def _wanted(self, kind: str | None, word: Span, sheet: Sheet, test: Span) -> set[int]:
        if kind == "none":
            return set()
        names = [
            each for each in self._sentence.mentions if each.is_entity and each.is_whole and each.end <= test.start
        ]
        periods = [each for each in self._sentence.mentions if each.periods]
        if kind == "only" and names:
            rows = set().union(*(rows_named(sheet, each) or () for each in names))
        else:
            rows = {row for row in range(len(sheet.rows)) if not sheet.is_total(row)}
        if periods and sheet.periodic and not self._sentence.cues(test, "rising", "falling"):
            return {
                row
                for row in rows
                if (when := sheet.row_period(row)) and any(p.meets(when) for each in periods for p in each.periods)
            }
        return rows
