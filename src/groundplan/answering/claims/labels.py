"""Checks the names, dates and codes of a sentence: that the evidence has them, and has them together."""

import re
from collections.abc import Iterator

from groundplan.answering.claims.cells import agrees, rows_named
from groundplan.answering.claims.names import HEADING, PERIOD, Mention
from groundplan.answering.claims.periods import EARLIER, LATER
from groundplan.answering.claims.proof import Proof
from groundplan.answering.claims.sheets import Cell
from groundplan.answering.claims.subjects import Subjects
from groundplan.answering.claims.words import Span, blanked, listed, stems_of
from groundplan.core.run import Cite

_MOST_ROWS = 5000
_NO_VALUE = re.compile(
    r"(?i)\bno (?:[\w¶¤]+ ){0,3}(?:figure|value|data|record|reading)|\bnot (?:available|recorded|known|reported)"
)


class Labels:
    def __init__(self, subjects: Subjects, proof: Proof) -> None:
        self._subjects, self._proof = subjects, proof
        self._sentence, self._facts = subjects.sentence, subjects.facts
        self._no_value = _NO_VALUE.search(self._sentence.bare)

    def check(self) -> None:
        self._missing()
        for mention in self._sentence.of_kind(PERIOD):
            if not self._proof.is_settled(mention):
                self._date(mention)
        self._causes()
        self._together()
        self._listing()
        self._unknown()
        self._beyond()

    def _date(self, mention: Mention) -> None:
        """It is the period of a cell that is cited, a date in a row that is named, or one that the run was given."""
        sentence, proof = self._sentence, self._proof
        cited = [self._facts.cell(cite) for each in proof.bindings for cite in each.cites if isinstance(cite, Cite)]
        is_exact = any(each.day for each in mention.periods)
        if cells := list(self._dated(mention, cited)):
            proof.bind(mention, [cells[0].cite])
        elif any(cell and agrees(cell, mention) for cell in cited) and not (
            is_exact and self._has_other_dates(mention)
        ):
            proof.settled.append(mention)
        elif self._is_given(mention) and not (
            is_exact and self._has_other_dates(mention) and not sentence.follows(mention, "dating")
        ):
            proof.settled.append(mention)
        else:
            proof.fault(mention, f"the evidence does not give {sentence.said(mention)} for this")

    def _dated(self, mention: Mention, cited: list[Cell | None]) -> Iterator[Cell]:
        subjects = self._subjects
        names, headings = subjects.named(mention), self._sentence.own(mention, HEADING)
        for sheet in self._facts.sheets:
            own = [each for each in names if rows_named(sheet, each) is not None]
            rows = [row for some in subjects.rows(sheet, own, mention) for row in some] if own else []
            rows = (
                rows
                if own
                else sorted({cell.row for cell in cited if cell and cell.sheet is sheet})
                or range(len(sheet.rows))[: _MOST_ROWS * (not names and not self._sentence.strangers)]
            )
            named = [at for at in sheet.dates if any(sheet.headings[at].key in each.keys for each in headings)]
            for row in rows:
                for column in named or sheet.dates:
                    when = sheet.period(row, column)
                    if when and any(
                        each.meets(when) and (each.holds(when) or when.holds(each) and not each.day)
                        for each in mention.periods
                    ):
                        yield Cell(sheet, row, column)

    def _has_other_dates(self, mention: Mention) -> bool:
        names = self._subjects.named(mention)
        sheets = (sheet for sheet in self._facts.sheets if set(sheet.dates) - set(sheet.periodic))
        return any(rows_named(sheet, each) for sheet in sheets for each in names)

    def _is_given(self, mention: Mention) -> bool:
        return mention.periods[0] in (EARLIER, LATER) or any(
            each.holds(other)
            or (
                each.meets(other)
                and each.year == other.year
                and not each.day
                and each.month in (0, other.month)
                and each.quarter in (0, other.quarter)
            )
            for each in mention.periods
            for other in self._facts.periods
        )

    def _missing(self) -> None:
        """ "A has no figure for 2024" needs an empty cell."""
        sentence = self._sentence
        no_value = self._no_value
        for word in [Span(*no_value.span())] if no_value else sentence.cues(Span(0, len(sentence.text)), "lacking"):
            said = {kind: self._subjects.near(word, kind) for kind in sentence.kinds}
            names = [each for kind, some in said.items() if kind >= 0 for each in some]
            for mention in names:
                cells = (
                    Cell(s, row, at)
                    for s in self._facts.sheets
                    for row in rows_named(s, mention) or ()
                    for at in range(len(s.headings))
                )
                empty = (each for each in cells if each.sheet.rows[each.row][each.column] in (None, ""))
                if cell := next(
                    (
                        c
                        for c in empty
                        if all(any(agrees(c, m) is not False for m in said[k]) for k in said if k < 0 and said[k])
                    ),
                    None,
                ):
                    self._proof.bind(word, [cell.cite])
                    self._proof.settled += said.get(PERIOD, [])
                elif mention.is_whole and len(names) == 1:
                    self._proof.fault(word, f"no such value of {sentence.said(mention)} is missing")

    def _causes(self) -> None:
        """Rows show what happened, and seldom why."""
        sentence = self._sentence
        for word in sentence.cues(Span(0, len(sentence.text)), "causal"):
            cause = re.split(r"[,;.]", sentence.bare[word.end :])[0]
            words = stems_of(cause) - listed("reporting") - listed("common")
            if not re.search("[#§¶]", cause) and 2 * len(words & self._facts.known) < len(words):
                self._proof.fault(word, "the evidence does not give that cause")

    def _together(self) -> None:
        """ "A is in the North" needs a row with both."""
        sentence = self._sentence
        names = [each for each in sentence.mentions if each.is_entity and each.is_whole]
        for mention in names:
            for kind in {each.kind for each in (*names, *sentence.carried) if each.is_entity} - {mention.kind}:
                others = [
                    each for each in self._subjects.near(mention, kind) if each.is_whole and not each.overlaps(mention)
                ]
                shared = [cell for other in others for cell in self._shared(mention, other)]
                is_comparable = any(
                    rows_named(s, mention) is not None and rows_named(s, o) is not None
                    for s in self._facts.sheets
                    for o in others
                )
                is_wanted = (
                    not sentence.is_denied(max(mention, *others, key=lambda each: each.start)) if others else True
                )
                is_own = [
                    each for each in others if sentence.clause(mention).holds(each) and each not in sentence.carried
                ]
                if shared and is_wanted:
                    self._proof.bind(mention, [shared[0].cite])
                elif is_comparable and is_own and bool(shared) != is_wanted and not self._is_compared(mention, is_own):
                    self._proof.fault(
                        mention,
                        f"{'no' if is_wanted else 'a'} row has both {sentence.said(mention)} and {sentence.said(is_own[0])}",
                    )
                    return

    def _is_compared(self, mention: Mention, others: list[Mention]) -> bool:
        return any(
            self._sentence.follows(each, "rival") and not self._sentence.follows(each, "owner")
            for each in (mention, *others)
        )

    def _shared(self, one: Mention, other: Mention) -> Iterator[Cell]:
        for sheet in self._facts.sheets:
            for row in sorted((rows_named(sheet, one) or set()) & (rows_named(sheet, other) or set()))[:1]:
                yield Cell(sheet, row, next(at for at, kind in sheet.kinds.items() if kind == one.kind))

    def _listing(self) -> None:
        """Names are linked to their cells. They prove a sentence only if it says no more than that the result has them."""
        sentence, facts = self._sentence, self._facts
        said = stems_of(sentence.bare) - listed("reporting") - listed("common")
        is_plain = (
            bool(facts.sheets) and len(said - facts.context(facts.sheets[0])) <= len(said) // 3 and not facts.choices
        )
        is_plain = is_plain and not sentence.cues(Span(0, len(sentence.text)), "denial")
        if not (is_plain or self._proof.rests_on_cells):
            return
        cited = {
            (cite.step, cite.row) for each in self._proof.bindings for cite in each.cites if isinstance(cite, Cite)
        }
        for mention in (
            each for each in sentence.mentions if each.is_entity and (each.is_whole or len(each.keys) == 1)
        ):
            cells = [
                Cell(sheet, row, next(at for at, kind in sheet.kinds.items() if kind == mention.kind))
                for sheet in facts.sheets[: None if cited else 1]
                for row in sorted(rows_named(sheet, mention) or ())
            ]
            own = [each for each in cells if (each.sheet.step, each.row) in cited] or cells * mention.is_whole
            if own:
                self._proof.bind(mention, [own[0].cite])
            elif not cited and mention.is_whole and not self._proof.is_settled(mention):
                self._proof.fault(mention, f"{sentence.said(mention)} is not in the result")

    def _beyond(self) -> None:
        """A name and a date do not bear out whatever else is said of them."""
        sentence, proof = self._sentence, self._proof
        if (
            proof.is_filled
            or self._no_value
            or not proof.rests_on_cells
            or sentence.figures
            or any(each.working for each in proof.bindings)
        ):
            return
        bare = blanked(sentence.bare, tuple(proof.settled))
        unknown = stems_of(bare) - self._facts.known - listed("reporting") - listed("common")
        is_decided = self._facts.choices and sentence.cues(Span(0, len(bare)), "chosen", "excluded", "next")
        if len(unknown) > 1 and not is_decided:
            proof.problems.append("the evidence has its names, but does not say this of them")

    def _unknown(self) -> None:
        sentence = self._sentence
        for each in re.finditer(r"[^\W_]*\d[\w:/.-]*(?<![.:/-])|[A-Za-z]+-\d+\w*", sentence.bare):
            code = Span(*each.span())
            is_known = re.search(rf"(?i)(?<!\w){re.escape(sentence.said(code))}(?!\w)", self._facts.text)
            if not (self._proof.is_settled(code) or is_known):
                self._proof.fault(code, f"the evidence does not have {sentence.said(code)}")
        for name in sentence.strangers:
            is_listed = re.search(r"§(?:,|,? and|,? or) $", sentence.bare[: name.start]) or re.match(
                r"(?: [A-Z]\w+)*(?:,| and| or) §", sentence.bare[name.end :]
            )
            is_decided = self._facts.choices and sentence.cues(sentence.clause(name), "chosen", "excluded", "next")
            is_alone = not any(each.is_entity and sentence.clause(name).holds(each) for each in sentence.mentions)
            if not self._proof.is_settled(name) and (
                (is_listed and (name.start or not sentence.text[name.end :].startswith(",")))
                or (name.start and is_alone and is_decided)
            ):
                self._proof.fault(name, f"the evidence does not have {sentence.said(name)}")
