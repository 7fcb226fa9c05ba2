"""All that a run holds, arranged for checking sentences against it."""

import re
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product

from groundplan.answering.claims.evidence.amounts import Line
from groundplan.answering.claims.evidence.effort import Effort
from groundplan.answering.claims.evidence.names import Names
from groundplan.answering.claims.evidence.queries import query_of
from groundplan.answering.claims.evidence.sheets import Cell, Sheet
from groundplan.answering.claims.language.periods import Period, periods_in
from groundplan.answering.claims.language.words import cue, stems_of
from groundplan.core.decision import Decision
from groundplan.core.plan import DecideStep, ExtractStep, SearchStep
from groundplan.core.run import Cite, Evidence, Passage, PassageCite, Run
from groundplan.core.words import is_identifier
from groundplan.text.sentences import find_quote

_SAMPLE = 1000  # rows whose words count as known
_PUNCTUAL = re.compile(r"(?i)on.?time|uptime")


@dataclass(frozen=True)
class Choice:
    step: DecideStep
    decision: Decision
    options: Sheet
    chosen: Sheet

    def column(self, name: str) -> int:
        return self.options.evidence.position(name)


class Facts:
    def __init__(self, run: Run, rules: tuple[str, ...] = ()) -> None:
        """`rules` are further texts whose figures a sentence may repeat."""
        self.run, self._rules, self.effort = run, rules, Effort()
        self._steps = {step.id: step for plan in run.plans[-1:] for step in plan.steps}
        self._answer = run.plans[-1].answer_step.id if run.plans else None
        self.passages: dict[PassageCite, Passage] = {
            PassageCite(step=each.step, passage=at): passage
            for each in run.latest_evidence
            for at, passage in enumerate(each.passages)
        }
        decisions = [step for step in self._steps.values() if isinstance(step, DecideStep)]
        self.sheets = list(self._sheets(decisions))
        """The answer's first, then from the last step to the first."""
        self.choices = list(self._choices(decisions))
        self.names = Names(self.sheets)
        self.line = lru_cache(maxsize=200)(Line.of)

    def cell(self, cite: Cite) -> Cell | None:
        return next((Cell(each, cite.row, cite.column) for each in self.sheets if each.step == cite.step), None)

    def cells_quoting(self, words: str) -> Iterator[Cite]:
        """The first that has them, if any does."""
        for sheet in self.sheets:
            for row, column in product(range(len(sheet.rows))[:_SAMPLE], sheet.names):
                if find_quote(words, str(sheet.rows[row][column])):
                    yield Cell(sheet, row, column).cite
                    return

    def ranked_way(self, cell: Cell) -> int:
        """1 if a decision puts the highest of its column first, -1 if the lowest, and 0 if none ranks by it."""
        name = cell.sheet.evidence.columns[cell.column].lower()
        criteria = (each for choice in self.choices for each in choice.step.rank if each.by.lower() == name)
        if criterion := next(criteria, None):
            return 1 if criterion.order == "desc" else -1
        return 0

    def polarity(self, cell: Cell) -> int:
        """1 if more of it is better, and -1 if less is."""
        if way := self.ranked_way(cell):
            return way
        label = cell.heading.text if cell.heading.topic else cell.sheet.name_of(cell.row)
        return -1 if cue("unwanted").search(label) and not _PUNCTUAL.search(label) else 1

    @cached_property
    def without_tables(self) -> "Facts":
        bare = copy(self)
        bare.sheets, bare.choices = [], []
        return bare

    @cached_property
    def asked(self) -> frozenset[str]:
        return stems_of(self.run.whole_question or "")

    @cached_property
    def periods(self) -> list[Period]:
        """Those that its queries and headings, or what it was given, speak of."""
        told = {each.message for each in self.run.findings} | {each.reason for each in self.run.replans}
        texts = [*(each for each in self.given if each not in told), *(each.text for each in self.passages.values())]
        for step in self.run.latest_evidence:
            texts += [text.replace("_", " ") for text in (query_of(step), step.step, *step.columns)]
        found = [period for text in texts for each in periods_in(text) for period in each.readings]
        return found + [each.period for sheet in self.sheets for each in sheet.headings if each.period]

    @cached_property
    def given(self) -> list[str]:
        """What the run was told or tells of itself, as opposed to what it found."""
        run = self.run
        texts = [run.whole_question or "", f"as of {run.as_of}", *self._rules, *run.notices]
        texts += [each.message for each in run.findings] + [each.reason for each in run.replans if each.by == "data"]
        for plan in run.plans[-1:]:
            texts += [plan.description or "", *plan.definitions.values(), *(step.goal or "" for step in plan.steps)]
            texts += [f"{name} {value} {name}".replace("_", " ") for name, value in plan.arguments.items()]
        for choice in self.choices:
            texts += [f"{rule.when}. {rule.because or ''}".replace("_", " ") for rule in choice.step.exclude]
        return [text for text in texts if text]

    def context(self, sheet: Sheet) -> frozenset[str]:
        """The words that say what a sheet's rows are of, besides their own."""
        return self._told | self._written[sheet.step]

    @cached_property
    def text(self) -> str:
        """All its words, but for the later rows of large tables."""
        parts = [*self.given, *(f"{each.document} {each.locator} {each.text}" for each in self.passages.values())]
        for each in self.run.latest_evidence:
            cells = {cell for row in each.rows[:_SAMPLE] for cell in row if isinstance(cell, str)}
            parts += [each.step, each.source or "", query_of(each), *each.columns, *cells]
        return "\n".join(parts)

    @cached_property
    def known(self) -> frozenset[str]:
        return stems_of(self.text)

    @cached_property
    def _told(self) -> frozenset[str]:
        return stems_of(" ".join([*self.given, *(each.text for each in self.passages.values())]))

    @cached_property
    def _written(self) -> dict[str, frozenset[str]]:
        queries = " ".join(query_of(each) for each in self.run.latest_evidence)
        return {each.step: stems_of(" ".join([each.step, queries, *each.evidence.columns])) for each in self.sheets}

    def _sheets(self, decisions: Sequence[DecideStep]) -> Iterator[Sheet]:
        options = {name.lower(): step.option for step in decisions for name in (step.id, step.from_)}
        prose = "\n".join(passage.text for passage in self.passages.values())
        latest = reversed(self.run.latest_evidence)
        tables = [each for each in latest if not isinstance(self._steps[each.step], SearchStep | ExtractStep)]
        for table in sorted(tables, key=lambda each: each.step != self._answer):
            named, borrowed = _with_names(table, [each for each in tables if each is not table])
            goal = self._steps[table.step].goal or ""
            yield Sheet(named, goal, options.get(table.step.lower()), prose, borrowed, self.effort)

    def _choices(self, decisions: Sequence[DecideStep]) -> Iterator[Choice]:
        by_step = {sheet.step.lower(): sheet for sheet in self.sheets}
        for step in sorted(decisions, key=lambda step: step.id != self._answer):
            options, chosen = by_step.get(step.from_.lower()), by_step.get(step.id.lower())
            if options and chosen and chosen.evidence.decision:
                yield Choice(step, chosen.evidence.decision, options, chosen)


def _with_names(evidence: Evidence, others: Sequence[Evidence]) -> tuple[Evidence, dict[int, int]]:
    """Rows that have only an id get the name that another step has for it."""
    if any(isinstance(cell, str) and not periods_in(cell) for row in evidence.rows[:1] for cell in row):
        return evidence, {}
    for (at, column), other in product(enumerate(evidence.columns), others):
        if not (is_identifier(column) and column in other.columns and other.rows):
            continue
        name = next((place for place, cell in enumerate(other.rows[0]) if isinstance(cell, str)), None)
        key = other.columns.index(column)
        if name is not None and len(names := {str(row[key]): row[name] for row in other.rows}) == len(other.rows):
            rows = [[*row, names.get(str(row[at]))] for row in evidence.rows]
            columns = [*evidence.columns, other.columns[name]]
            return evidence.model_copy(update={"columns": columns, "rows": rows}), {len(evidence.columns): at}
    return evidence, {}
