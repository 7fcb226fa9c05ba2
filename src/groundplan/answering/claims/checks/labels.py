"""Checks the names, dates and codes of a sentence: that the evidence has them, and has them together."""

import re
from collections.abc import Iterator

from groundplan.answering.claims.checks.dates import Dates
from groundplan.answering.claims.evidence.sheets import Cell
from groundplan.answering.claims.language.mentions import PERIOD, Mention
from groundplan.answering.claims.language.words import Span, blanked, key_of, listed, stems_of, words_of
from groundplan.answering.claims.proof import Proof
from groundplan.answering.claims.reading.cells import agrees, rows_named
from groundplan.answering.claims.reading.subjects import Subjects
from groundplan.core.run import Cite

_FLAGS = {("yes",): True, ("true",): True, ("y",): True, ("no",): False, ("false",): False, ("n",): False}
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
        Dates(self._subjects, self._proof).check()
        self._flags()
        self._causes()
        self._together()
        self._listing()
        self._unknown()
        self._beyond()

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

    def _flags(self) -> None:
        """ "A is certified", of a column of yes and no."""
        sentence = self._sentence
        for word in words_of(sentence.bare):
            names = [each for each in self._subjects.named(word) if each.is_whole]
            for sheet in self._facts.sheets:
                columns = [
                    at
                    for at in sheet.names
                    if sheet.headings[at].stems - {"is", "has"} == {word.stem}
                    and sheet.labels[at].keys() <= _FLAGS.keys()
                ]
                cells = [
                    Cell(sheet, row, at) for at in columns for each in names for row in rows_named(sheet, each) or ()
                ]
                wrong = [each for each in cells if _FLAGS.get(key_of(each.shown)) != (not sentence.is_denied(word))]
                if wrong and not self._proof.is_settled(word):
                    self._proof.fault(word, f"the {wrong[0]} is {wrong[0].shown}")
                elif cells:
                    self._proof.bind(word, [each.cite for each in cells])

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
