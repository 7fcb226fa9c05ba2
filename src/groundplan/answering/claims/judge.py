"""Puts one sentence through every check."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from groundplan.answering.claims.checks.arithmetic import Arithmetic
from groundplan.answering.claims.checks.counts import Counts
from groundplan.answering.claims.checks.dates import Dates
from groundplan.answering.claims.checks.decisions import Decisions
from groundplan.answering.claims.checks.labels import Labels
from groundplan.answering.claims.checks.order import Order
from groundplan.answering.claims.checks.quantifiers import Quantifiers
from groundplan.answering.claims.checks.trends import Trends
from groundplan.answering.claims.evidence.amounts import Amount, mean, total
from groundplan.answering.claims.evidence.facts import Facts
from groundplan.answering.claims.evidence.sheets import Cell
from groundplan.answering.claims.language.figures import Figure
from groundplan.answering.claims.language.mentions import HEADING, PERIOD
from groundplan.answering.claims.language.sentence import Sentence, plain_sentence
from groundplan.answering.claims.language.words import Span, cue, stems_of
from groundplan.answering.claims.passages.support import Statement, Support
from groundplan.answering.claims.proof import Proof
from groundplan.answering.claims.reading.cells import Cells
from groundplan.answering.claims.reading.pairs import Pair, Pairs
from groundplan.answering.claims.reading.subjects import Subjects
from groundplan.core.run import Binding, Cite


def against_tables(
    facts: Facts, sentence: Sentence, statements: Sequence[Statement], proof: Proof, filled: Sequence[Binding]
) -> None:
    """A figure may also come from a passage, or be one that the run was given."""
    subjects = Subjects(Cells(facts, sentence))
    figures = _Figures(subjects, Support(sentence, statements, facts.asked), proof)
    for each in filled:
        cell = facts.cell(each.cites[0]) if each.cites and isinstance(each.cites[0], Cite) else None
        if cell is None or cell.column in cell.sheet.names or cell.sheet.number(cell.row, cell.column) is None:
            proof.settled.append(Span(each.start, each.end))
    proof.is_filled = bool(filled)
    Quantifiers(subjects, Counts(subjects, figures.pairs, proof), proof).check()
    Dates(subjects, proof).check_sequences()
    figures.bind(filled)
    for choice in facts.choices[:1]:
        Decisions(subjects, choice, proof).check()
    Order(subjects, figures.pairs, proof).check()
    Trends(subjects, figures.pairs, proof).check()
    for mention in sentence.of_kind(PERIOD):
        if figures.rests_on_passages and (cite := figures.support.has_date(mention)):
            proof.bind(mention, [cite])
    Labels(subjects, proof).check()
    if statements and (
        objection := figures.support.miscopied(figures_too=figures.rests_on_passages or not subjects.cells.bound)
    ):
        proof.problems.append(objection)


def against_passages(facts: Facts, text: str, statements: Sequence[Statement], proof: Proof) -> None:
    sentence, quoted = plain_sentence(text, all(each.decimal_comma for each in statements)), list(proof.settled)
    support = Support(sentence, statements, facts.asked)
    figures = _Figures(Subjects(Cells(facts.without_tables, sentence)), support, proof)
    figures.bind([], may_be_given=False)
    for mention in (each for each in sentence.of_kind(PERIOD) if not proof.is_settled(each)):
        if cite := support.has_date(mention):
            proof.bind(mention, [cite])
        else:
            proof.fault(mention, f"its passage does not give {sentence.said(mention)} for this")
    known = " ".join(f"{each.above} {each.text}" for each in statements).lower()
    for code in re.finditer(r"[^\W_]*\d[\w:/.-]*(?<![.:/-])", sentence.bare):
        if not proof.is_settled(Span(*code.span())) and not re.search(
            rf"(?<![\w:]){re.escape(code[0].lower())}(?![\w]|:\d)", known
        ):
            proof.fault(Span(*code.span()), f"its passage does not have {code[0]}")
    if objection := support.objection(quoted, figures.computed):
        proof.problems.append(objection)
    proof.supports = [each.cite for each in support.nearest]


class _Figures:
    def __init__(self, subjects: Subjects, support: Support, proof: Proof) -> None:
        self._subjects, self._sentence, self._cells, self._proof = subjects, subjects.sentence, subjects.cells, proof
        self._stated: dict[Figure, list[Amount]] = {}
        self.support, self.pairs = support, Pairs(subjects, self._stated)
        self.computed: list[Span] = []
        """The words of the computations that were redone."""
        self._arithmetic = Arithmetic(subjects, self.pairs)

    @property
    def rests_on_passages(self) -> bool:
        return any(amount.passages for each in self._stated.values() for amount in each)

    def bind(self, filled: Sequence[Binding], may_be_given: bool = True) -> None:
        """Cells first, since a computation may rest on them and a later figure on both."""
        left = [each for each in self._sentence.figures if not self._proof.is_settled(each)]
        pinned = self._pinned(left, filled)
        for _ in range(2):
            left = [each for each in left if not self._to_a_cell(each, pinned.get(each))]
        for find in (self._count, self._computed, self._quoted, *[self._given] * may_be_given, self._computed):
            for figure in (each for each in left if each not in pinned and not self._proof.is_settled(each)):
                if amount := find(figure):
                    self._stated |= {} if find == self._given and self._is_a_size(figure) else {figure: [amount]}
                    if find == self._given:
                        self._proof.settled.append(figure)
                    else:
                        self._proof.bind(figure, amount.cites, None if find == self._quoted else amount.shown)
        for figure in (each for each in left if not self._proof.is_settled(each)):
            self._proof.fault(figure, self._problem(figure, pinned.get(figure)))

    def _pinned(self, figures: Sequence[Figure], filled: Sequence[Binding]) -> Mapping[Figure, Cell]:
        cites = ((Span(each.start, each.end), cite) for each in filled for cite in each.cites if isinstance(cite, Cite))
        cells = [(span, cell) for span, cite in cites if (cell := self._subjects.facts.cell(cite))]
        return {
            figure: cell
            for figure in figures
            for span, cell in cells
            if span.overlaps(figure) and cell.column in cell.sheet.measures
        }

    def _to_a_cell(self, figure: Figure, pinned: Cell | None) -> bool:
        cells = self._cells.bind(figure, pinned)
        if cells and not pinned and (self._is_said_to_be_computed(figure, cells) or self._is_the_rules(figure, cells)):
            del self._cells.bound[figure]
            return False
        if cells:
            self._stated[figure] = [Amount.of(each) for each in cells]
            self._proof.bind(figure, [cells[0].cite])
            if self._cells.is_a_change(cells[0]) and (word := self._cells.direction_word(figure)):
                self._proof.settled.append(word)
        return bool(cells)

    def _is_the_rules(self, figure: Figure, cells: Sequence[Cell]) -> bool:
        """A threshold of 99.9 is not a cell of 99.85, rounded."""
        is_column = any(cue("ruling").search(each.heading.text) or each.value == figure.value for each in cells)
        return (
            self._is_a_rule(figure)
            and not (is_column or figure.is_limit)
            and bool(self._quoted(figure) or self._given(figure))
        )

    def _is_said_to_be_computed(self, figure: Figure, cells: Sequence[Cell]) -> bool:
        """ "Rose by 40" is not borne out by a cell of 40, unless that is a change."""
        sentence = self._sentence
        is_change = re.search(
            r"\b(?:by|increased|decreased|rose|fell|grew|declined|up|down) (?:an? )?#*$", sentence.bare[: figure.start]
        ) or re.match(r"(?: [^\W\d]+| ¶+)? (?:more|less|fewer|higher|lower)\b", sentence.bare[figure.end :])
        words = (stems_of(f"{cell.heading.text} {cell.sheet.name_of(cell.row)}") for cell in cells)
        return bool(is_change and self._cells.direction_word(figure, "better", "worse")) and not any(
            each & self._cells.CHANGES for each in words
        )

    def _count(self, figure: Figure) -> Amount | None:
        subjects = self._subjects
        decided = (Decisions(subjects, each, self._proof).redo(figure) for each in subjects.facts.choices)
        is_decided = subjects.facts.choices and self._sentence.has(self._sentence.clause(figure), "excluded", "chosen")
        return next(filter(None, decided), None) or (
            None if is_decided else Counts(subjects, self.pairs, self._proof).redo(figure)
        )

    def _computed(self, figure: Figure) -> Amount | None:
        if self._sentence.negates(figure):
            return None
        amount = self._arithmetic.redo(figure, list(self._from_passages(figure))) or self._of_stated(figure)
        if (
            amount
            and (word := self._cells.direction_word(figure, "better", "worse"))
            and re.search(" [−÷] ", amount.shown)
        ):
            if " − " in amount.shown or figure.unit and figure.unit.kind == "times":
                self._proof.settled.append(word)
                self.computed.append(word)
        if amount:
            self.computed += self._sentence.cues(
                self._sentence.clause(figure), "apart", "change", "ratio", "sum", "average"
            )
        return amount

    def _of_stated(self, figure: Figure) -> Amount | None:
        clause = self._sentence.clause(figure)
        groups = [
            [each[0] for each in self._stated.values()],
            *([amount for _, amount in each] for each in self.support.amounts()),
        ]
        for parts in groups:
            parts = [each for each in parts if bool(each.measure.to_percent) == figure.is_share or each.cells]
            named = [p for m in self._sentence.of_kind(PERIOD) for p in m.periods]
            dated = [each for each in parts if each.when and any(p.meets(each.when) for p in named)]
            for some in (each for each in (parts, dated) if len(each) > 1):
                results = [total(some)] * self._sentence.has(clause, "whole", "joint") + [
                    mean(some)
                ] * self._sentence.has(clause, "average")
                if found := next((each for each in results if figure.states(each.value, each.measure)), None):
                    return found
        return None

    def _from_passages(self, figure: Figure) -> Iterator[Pair]:
        named = [p for m in self._sentence.of_kind(PERIOD) for p in m.periods]
        for figures in self.support.amounts():
            for (_, one), (_, other) in combinations(figures[:8], 2):
                if one.when and other.when and one.when != other.when and one.measure.unit == other.measure.unit:
                    late, early = (one, other) if one.when > other.when else (other, one)
                    is_named = [any(p.meets(each) for p in named) for each in (late.when, early.when) if each]
                    yield from [Pair(late, early, "time")] if sum(is_named) >= min(2, len(named)) else []

    def _quoted(self, figure: Figure) -> Amount | None:
        """A passage's figure is not taken for that of a row, unless the passage speaks of that row."""
        is_rule = figure.is_limit or self._is_a_rule(figure)
        amount = self.support.amount(figure, is_rule and bool(self._subjects.facts.sheets))
        if amount is None or not self._subjects.facts.sheets:
            return amount
        own = [each for each in self._subjects.named(figure) if each.is_whole]
        said = frozenset().union(*(each.stems for each in self.support.nearest if each.cite in amount.passages))
        return (
            amount if (is_rule and not self._is_of_a_row(figure)) or all(each.stems <= said for each in own) else None
        )

    def _is_a_rule(self, figure: Figure) -> bool:
        """As in "the 5% limit" and "a limit of 5%"."""
        before, after = (
            self._sentence.text[: figure.start].split()[-4:],
            re.split(r"[,;(]", self._sentence.text[figure.end :])[0].split()[:3],
        )
        return bool(cue("ruling").search(" ".join([*before, "#", *after])))

    def _is_of_a_row(self, figure: Figure) -> bool:
        """ "A's rate is over 5" is for A's cell to bear out, whatever rule has a 5."""
        said = self._cells.said_of(figure)
        is_named = any(each.is_whole and each.is_entity for some in said.values() for each in some)
        return figure.is_limit and is_named and bool(said.get(HEADING)) and not self._is_a_rule(figure)

    def _given(self, figure: Figure) -> Amount | None:
        is_given = not self._is_of_a_row(figure) and self._is_given(figure)
        return Amount(figure.value, figure.measure, self._sentence.said(figure)) if is_given else None

    def _is_given(self, figure: Figure) -> bool:
        """It repeats the question or the plan: the same number, beside one of the same words."""
        ours = _beside(self._sentence, figure)
        for text in self._subjects.facts.given:
            given = plain_sentence(text)
            for other in given.figures:
                is_same = other.value * other.scale == figure.value * figure.scale or (
                    figure.is_share and figure.value == 100 * other.value
                )
                if is_same and (
                    ours & _beside(given, other)
                    or (figure.unit and figure.unit == other.unit)
                    or figure.is_limit
                    or (self._is_a_rule(figure) and text != self._subjects.facts.run.question)
                ):
                    return True
        return self._is_a_size(figure)

    def _is_a_size(self, figure: Figure) -> bool:
        """The 3 of "the top 3", or the 1,000 of "per 1,000"."""
        before, after = self._sentence.text[: figure.start], self._sentence.text[figure.end :]
        is_top = re.search(r"(?i)\b(top|bottom|first|last)[ -]$", before) or re.match(r" (\w+est|most|least)\b", after)
        is_computed = any(" × " in (each.working or "") for each in self._proof.bindings)
        is_top = (
            is_top and figure.is_count and any(len(each.rows) >= figure.value for each in self._subjects.facts.sheets)
        )
        return bool(is_top or (before.endswith(("per ", "every ")) and (is_computed or self._is_written(figure))))

    def _is_written(self, figure: Figure) -> bool:
        value = figure.value * figure.scale
        forms = {f"{value:.0f}", f"{value / 1000:g}k", *["thousand"] * (value == 1000)}
        return bool(forms & set(re.findall(r"[a-z]+|\d+k?", self._subjects.facts.text.lower().replace(",", ""))))

    def _problem(self, figure: Figure, pinned: Cell | None) -> str:
        said = self._sentence.said(figure).strip()
        if self._sentence.negates(figure):
            return f"the evidence does not bear out the denial of {said}"
        if cell := pinned or (None if figure.is_limit else next(self._cells.holding(figure), None)):
            return f"{said} is the {cell}"
        is_level = not (figure.is_limit or self._cells.direction_word(figure))
        if is_level and (cell := self._cells.meant(figure)) and figure.is_share == bool(cell.measure.to_percent):
            return f"the {cell} is {cell.shown}, not {said}"
        return f"no cell, passage or computation gives {said} for this"


def _beside(sentence: Sentence, figure: Figure) -> frozenset[str]:
    before, after = sentence.text[: figure.start].split()[-1:], sentence.text[figure.end :].split()[:2]
    return stems_of(" ".join([*before, *after])) | {"per"} & set(before)
