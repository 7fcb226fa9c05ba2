"""Binds a figure to a cell: one that holds it, in the row, the column and the period that the sentence gives it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from groundplan.answering.claims.evidence.facts import Facts
from groundplan.answering.claims.evidence.sheets import Cell, Sheet
from groundplan.answering.claims.language.figures import DAYS, TIMES, Bound, Figure
from groundplan.answering.claims.language.mentions import HEADING, PERIOD, Mention
from groundplan.answering.claims.language.sentence import Sentence
from groundplan.answering.claims.language.words import LISTS, Span, cue, listed, stems_of
from groundplan.text.quantities import UNITS

Said = Mapping[int, Sequence[Mention]]
"""By kind, the mentions of which a cell must agree with one."""
_MEASURES = {
    re.compile(rf"(?i)\b(?:{'|'.join(line.split())})s?\b(?! for\b| #)"): stems_of(line) for line in LISTS["measures"]
}
_DENIED: dict[Bound, Bound] = {"over": "at most", "under": "at least", "at least": "under", "at most": "over"}
_FEW = 200
_MOST_CELLS = 20_000  # that are searched for a figure whose row is not named


def rows_named(sheet: Sheet, mention: Mention) -> set[int] | None:
    """None if the sheet has no column of such names."""
    return sheet.rows_named(mention.kind, mention.keys)


def agrees(cell: Cell, mention: Mention) -> bool | None:
    """None where the cell has no label of that kind."""
    sheet = cell.sheet
    if mention.kind == PERIOD:
        return None if (when := cell.when) is None else any(each.meets(when) for each in mention.periods)
    if mention.kind != HEADING:
        return None if (rows := rows_named(sheet, mention)) is None else cell.row in rows
    if cell.heading.key in mention.keys and (cell.heading.stems & mention.stems):
        return True
    if mention.stems <= cell.heading.stems and not any(each.key in mention.keys for each in sheet.headings):
        return True
    if len(sheet.measures) == 1 and mention.stems <= sheet.about | cell.heading.stems:
        return True
    return False if cell.heading.stems - listed("plain") or len(sheet.measures) == 1 else None


def cells_for(sheet: Sheet, said: Said, columns: Sequence[int] | None = None) -> Iterator[Cell]:
    rows: set[int] | None = None
    for mentions in (each for kind, each in said.items() if kind >= 0 and each):
        named = [found for mention in mentions if (found := rows_named(sheet, mention)) is not None]
        if named:
            rows = set().union(*named) if rows is None else rows & set().union(*named)
    rest = [each for kind, each in said.items() if kind < 0 and each]
    cells = islice(sheet.cells(None, columns), _MOST_CELLS) if rows is None else sheet.cells(sorted(rows), columns)
    for cell in cells:
        if all(any(agrees(cell, mention) is not False for mention in each) for each in rest):
            yield cell


def strongest(mentions: Sequence[Mention]) -> list[Mention]:
    """A few words of one label do not count beside all of another's."""
    least = max((len(each.stems) for each in mentions if each.is_whole), default=0)
    return [each for each in mentions if each.is_whole or len(each.stems) > least]


class Cells:
    """Serves one sentence."""

    CHANGES = listed("changes") | stems_of("decrease gap margin excess lead shortfall over under")

    def __init__(self, facts: Facts, sentence: Sentence) -> None:
        self.facts, self.sentence = facts, sentence
        self.bound: dict[Figure, list[Cell]] = {}
        """For each figure that a cell holds, the cells that may be meant."""

    def said_of(self, span: Span, own: bool = False) -> dict[int, list[Mention]]:
        sentence = self.sentence
        said = {kind: (sentence.own if own else sentence.attached)(span, kind) for kind in sentence.kinds}
        return {kind: strongest(each) for kind, each in said.items() if each}

    def bind(self, figure: Figure, pinned: Cell | None = None) -> list[Cell]:
        """`pinned` is the cell that it was filled in from."""
        said = self.said_of(figure)
        found = self._matching(figure, said, pinned)
        found = [cell for cell in found if self.is_identified(cell, figure, said, is_pinned=bool(pinned))]
        is_set_against = self.sentence.follows(figure, "contrast") and not self.sentence.has(
            Span(0, figure.start), "ranging"
        )
        if not found and is_set_against and (partners := self._partners(figure)):
            own = self.said_of(figure, own=True)
            found = [
                cell
                for cell in self._matching(figure, own, pinned)
                if any(self._compares(cell, each, own) for each in partners)
            ]
        if found:
            self.bound[figure] = found
        return found

    def meant(self, figure: Figure) -> Cell | None:
        """The one cell that the sentence describes, whatever that holds."""
        said = self.said_of(figure)
        found = (cell for sheet in self.facts.sheets for cell in islice(cells_for(sheet, said), 2))
        cells = {(str(cell), cell.value): cell for cell in found if self.is_about(cell, figure, said)}
        return next(iter(cells.values())) if len(cells) == 1 else None

    def holding(self, figure: Figure) -> Iterator[Cell]:
        """Whatever the sentence says it is of. In a long table, some cell would by chance."""
        return (
            c for sheet in self.facts.sheets if len(sheet.rows) <= _FEW for c in sheet.cells() if self.holds(c, figure)
        )

    def holds(self, cell: Cell, figure: Figure) -> bool:
        value, measure, sentence = cell.value, cell.measure, self.sentence
        if sentence.negates(figure):
            return figure.is_limit and replace(figure, bound=_DENIED[figure.bound]).states(value, measure)
        if not any(figure.states(each, measure) for each in (value, -value)):
            return False
        way = self.direction(figure) if self.is_a_change(cell) else 0
        if way:
            return value * way >= 0 and figure.states(value if figure.value < 0 else abs(value), measure)
        may_be_unsigned = figure.bracketed or (not figure.is_limit and sentence.is_of_outgoings)
        return figure.states(value, measure) or (value < 0 and may_be_unsigned and figure.states(-value, measure))

    @staticmethod
    def is_a_change(cell: Cell) -> bool:
        return bool(cell.heading.stems & listed("changes"))

    def direction(self, figure: Span) -> int:
        """1 where the figure is said to be a rise or an excess, and -1 a fall or a shortfall."""
        word = self.direction_word(figure)
        return 0 if word is None else 1 if self.sentence.cues(word, "rising", "more") else -1

    def direction_word(self, figure: Span, *others: str) -> Span | None:
        sentence = self.sentence
        clause = sentence.clause(figure)
        words = sentence.cues(clause, "rising", "falling", "more", "less", *others)
        words = [
            w
            for w in words
            if not any(
                o != w and not sentence.bare[min(w.end, o.end) : max(w.start, o.start)].strip(" /()or") for o in words
            )
        ]
        after = [
            each for each in words if each.start >= figure.end and "#" not in sentence.bare[figure.end : each.start]
        ]
        if (
            after
            and len(sentence.bare[figure.end : after[0].start].split()) <= 2
            and "," not in sentence.bare[figure.end : after[0].start]
        ):
            return after[0]
        before = [each for each in words if each.end <= figure.start]
        return before[-1] if before else after[0] if after else None

    def is_identified(self, cell: Cell, span: Span, said: Said, is_pinned: bool = False) -> bool:
        """Whether the sentence says whose figure it is, and of what, closely enough to mean this cell."""
        sheet, sentence = cell.sheet, self.sentence
        own = [each for kind, some in said.items() if kind >= 0 for each in some if agrees(cell, each)]
        if not (is_pinned or self.is_about(cell, span, said)) or not self._is_its_period(cell, span, said):
            return False
        if not is_pinned and isinstance(span, Figure) and self._is_not_a_cell(cell, span, said):
            return False
        if len(sheet.rows) == 1 or sheet.is_total(cell.row):
            return True
        if is_pinned or (not own and self._is_described(cell, span)):
            return True
        kinds = {each.kind for each in own}
        others = [at for at in sheet.names if sheet.kinds[at] not in kinds]
        alike = (sheet.rows[each.row] for each in cells_for(sheet, said, [cell.column]))
        is_one = all(row[at] == sheet.rows[cell.row][at] for row in alike for at in others)
        is_first = (
            bool(sheet.names)
            and sheet.kinds[sheet.names[0]] in kinds
            and len(sheet.labels[sheet.names[0]]) > len(sheet.rows) / 2
        )
        if not (is_one or is_first):
            return False
        is_now = cell.when == max(
            (each.when for each in cells_for(sheet, said, [cell.column]) if each.when), default=None
        )
        is_implied = (is_now or sentence.follows(span, "origin")) and (
            not sheet.periodic or len(sheet.rows) == 2 or bool(self.direction_word(span))
        )
        return bool(own or said.get(PERIOD) or not sheet.periodic or is_implied)

    def _is_not_a_cell(self, cell: Cell, figure: Figure, said: Said) -> bool:
        """Where it is said to be an average, a rate or the total of several periods, and the cell is not."""
        sentence, sheet = self.sentence, cell.sheet
        earlier = (each.end for each in sentence.figures if each.end <= figure.start)
        later = (each.start for each in sentence.figures if each.start >= figure.end)
        clause = sentence.clause(figure)
        near = Span(max(clause.start, *earlier, 0), min(clause.end, *later, len(sentence.text)))
        is_summed = re.search(r"(?i)\b(total|sum|count)\b", cell.heading.text)
        is_mean = sentence.cues(near, "average") and not sentence.cues(near, "more", "less")
        if is_summed and (is_mean or re.search(r"\bper\b", sentence.said(near))) and "per" not in cell.heading.key:
            return True
        if (
            figure.per in (DAYS, UNITS["hour"], UNITS["week"])
            and not cell.measure.per
            and sheet.periodic
            and cell.when
            and not cell.when.day
        ):
            return True
        is_of_all = re.search(r"\b(both|all|every|each) (?:[a-z]+ )?(year|quarter|month)", sentence.said(near))
        if (
            cell.when
            and not said.get(PERIOD)
            and (is_of_all or (sentence.cues(near, "whole", "average") and not is_summed))
        ):
            is_picked = sentence.cues(clause, "highest", "lowest", "rising", "falling")
            return not is_picked and not all(self.holds(each, figure) for each in cells_for(sheet, said, [cell.column]))
        return False

    def _is_described(self, cell: Cell, span: Span) -> bool:
        """A row may go unnamed where its place picks it out. A superlative is checked later."""
        sentence, clause = self.sentence, Span(0, self.sentence.clause(span).end)
        if sentence.has(clause, "ranging"):
            values = [each.value for each in cell.sheet.cells(None, [cell.column])]
            return cell.sheet.is_whole and cell.value in (min(values), max(values))
        margins = (each.decision.margin for each in self.facts.choices if each.options is cell.sheet)
        is_next = sentence.cues(clause, "next") and any(each and each.runner_up == cell.row for each in margins)
        return bool(is_next or sentence.cues(sentence.clause(span), "highest", "lowest", "best", "worst"))

    def is_about(self, cell: Cell, span: Span, said: Said) -> bool:
        """False where the sentence speaks of a thing, or a measure, that the cell's table knows nothing of."""
        names = [each for kind, some in said.items() if kind >= 0 for each in some if each.is_whole]
        if not self._is_its_measure(cell, span, said):
            return False
        if any(agrees(cell, each) for each in names):
            return True
        context = self.facts.context(cell.sheet)
        is_foreign = any(agrees(cell, each) is None and not each.stems <= context for each in names)
        return not is_foreign and not self._has_stranger(span, cell.sheet)

    def _matching(self, figure: Figure, said: dict[int, list[Mention]], pinned: Cell | None) -> list[Cell]:
        if figure.unit == TIMES and re.match(r" (?:its|their|the) ¶", self.sentence.bare[figure.end :]):
            said = said | {HEADING: []}
        if figure.is_share:  # "53% of revenue" names what it is a share of
            shares = {
                h.key
                for s in self.facts.sheets
                for at, h in enumerate(s.headings)
                if s.rows and s.units.of(0, at).to_percent
            }
            said = said | {HEADING: [each for each in said.get(HEADING, ()) if each.keys & shares]}
        dates = {sheet.headings[at].key for sheet in self.facts.sheets for at in sheet.dates}
        said = said | {HEADING: [each for each in said.get(HEADING, ()) if not each.keys <= dates]}
        if pinned and not self._misnames(pinned, said[HEADING]):
            said[HEADING] = []
        found = []
        for sheet in [pinned.sheet] if pinned else self.facts.sheets:
            for cell in [pinned] if pinned else cells_for(sheet, said):
                is_its = not pinned or all(
                    any(agrees(cell, e) is not False for e in some) for some in said.values() if some
                )
                is_held = is_its and (self._is_as_filled(cell, figure) if pinned else self.holds(cell, figure))
                if (
                    is_held
                    and self._is_true_of_each(cell, figure, said)
                    and not (figure.is_limit and self._is_vague(cell, figure, said))
                ):
                    found.append(cell)
        return found

    def _is_as_filled(self, cell: Cell, figure: Figure) -> bool:
        """Its digits are the cell's own, but not the scale, unit or direction that was typed beside them."""
        is_turned = self.is_a_change(cell) and self.direction(figure) * cell.value < 0
        as_printed = replace(figure, value=cell.value, bound="exactly")
        return not is_turned and (figure.is_share or as_printed.states(cell.value, cell.measure))

    def _misnames(self, pinned: Cell, headings: Sequence[Mention]) -> bool:
        """Its writer saw which column it was, so only another column's whole name counts against it."""
        is_named = not stems_of(self.sentence.text).isdisjoint(pinned.heading.stems - listed("plain"))
        headings = [each for each in headings if each not in self.sentence.carried]
        is_shared = any(each.stems <= pinned.heading.stems for each in headings)
        return (
            any(each.is_whole for each in headings)
            and not is_shared
            and (not is_named or len(self.sentence.of_kind(HEADING)) == len(self.sentence.figures) > 1)
        )

    def _is_true_of_each(self, cell: Cell, figure: Figure, said: Said) -> bool:
        """ "A and B have 40" is not borne out by A's cell alone."""
        for kind, mentions in said.items():
            together = [each for each in mentions if each.is_whole and len(self.sentence.listed_with(each)) > 1]
            if kind == HEADING or len(together) < 2 or (kind == PERIOD and self.direction_word(figure)):
                continue
            for mention in (each for each in together if agrees(cell, each) is False):
                others = cells_for(cell.sheet, {**said, kind: [mention]}, None if kind == PERIOD else [cell.column])
                if not any(self.holds(each, figure) for each in others):
                    return False
        return True

    @staticmethod
    def _is_vague(cell: Cell, figure: Figure, said: Said) -> bool:
        """Some cell is over 5 in any table, so a limit must say which."""
        return (
            not any(said.values())
            and len(cell.sheet.measures) > 1
            or len({each.column for each in cells_for(cell.sheet, said)}) > 1
            and not (figure.is_share or (figure.unit and cell.measure.unit))
        )

    def _is_its_period(self, cell: Cell, span: Span, said: Said) -> bool:
        sheet, periods = cell.sheet, said.get(PERIOD, ())
        if periods and cell.when is None and any(sheet.headings[at].period for at in sheet.measures):
            return any(agrees(cell, each) for each in self.sentence.of_kind(HEADING)) or bool(self.direction_word(span))
        if periods and sheet.periodic:  # a month's figure is not its year's
            alike = {each.when for each in cells_for(sheet, said, [cell.column]) if each.when}
            is_picked = self.sentence.cues(Span(0, len(self.sentence.text)), "highest", "lowest", "rising", "falling")
            return bool(is_picked) or len(alike) <= len(periods)
        return True

    def _is_its_measure(self, cell: Cell, span: Span, said: Said) -> bool:
        if (
            cue("planned").search(cell.heading.text)
            and isinstance(span, Figure)
            and said.get(HEADING)
            and not self.sentence.has(Span(0, len(self.sentence.text)), "planned")
        ):
            return False
        if named := [each for each in said.get(HEADING, ()) if agrees(cell, each)]:
            # "375 closed accounts" are not its active accounts.
            between = self.sentence.bare[span.end : named[0].start]
            is_displaced = re.fullmatch(r" [a-z]+ed ", between) and not stems_of(between) <= self.facts.context(
                cell.sheet
            )
            return named[0].is_whole or not is_displaced
        clause = self.sentence.clause(span)
        about = self.facts.context(cell.sheet) | stems_of(" ".join(str(each) for each in cell.sheet.rows[cell.row]))
        meant = [
            stems for words, stems in _MEASURES.items() if words.search(self.sentence.bare, clause.start, clause.end)
        ]
        if meant:
            return any(each & about for each in meant)
        noun = re.match(
            r"(?: (?!(?:in|on|at|for|of|and|or|to|from|by|per|an?|the|than|last|this|each)\b)[a-z]+)* [a-z]{3,}s\b",
            self.sentence.bare[span.end :],
        )
        words = (
            stems_of(noun[0])
            if noun and isinstance(span, Figure) and not span.unit and not span.in_points
            else frozenset()
        )
        is_titled = bool(cell.heading.stems - listed("plain")) and not self.sentence.of_kind(HEADING)
        return not (words and is_titled) or bool(words & (about | listed("things")))

    def _has_stranger(self, span: Span, sheet: Sheet) -> bool:
        """A word that only opens the sentence is taken for a name where the figure could be one thing's."""
        is_of_one = bool(sheet.names) or any(
            word[0].isupper() for word in (sheet.evidence.query or "").split("'")[1::2] if word
        )
        return any(
            self.sentence.clause(span).holds(each) and (each.start or is_of_one) for each in self.sentence.strangers
        )

    def _partners(self, figure: Figure) -> list[Cell]:
        """Those of the figure that it is set against."""
        return [cell for other, cells in self.bound.items() if other != figure for cell in cells]

    def _compares(self, cell: Cell, partner: Cell, own: Said) -> bool:
        """Whether it is the same thing at another time, or the same measure of another thing."""
        if cell == partner or cell.heading.stems != partner.heading.stems:
            is_variant = cell.heading.stems & partner.heading.stems or cell.heading.stems & stems_of(
                "budget target previous prior last before"
            )
            return (
                cell != partner
                and cell.sheet is partner.sheet
                and cell.row == partner.row
                and bool(is_variant or own.get(HEADING))
            )
        if cell.names == partner.names:
            return cell.when != partner.when
        is_named = any(
            agrees(cell, each) for each in (*self.sentence.mentions, *self.sentence.carried) if each.is_entity
        )
        return cell.when == partner.when and (is_named or not (cell.when or self.sentence.strangers))
