"""Fills in a model's answer from the cells that it refers to, and finds what is wrong with it."""

import re
from collections.abc import Mapping

from groundplan.answering.figures import figures_in
from groundplan.answering.pairing import Pairing
from groundplan.answering.writer import Cited, Part, Writer
from groundplan.core.plan import DecideStep
from groundplan.core.result import figure
from groundplan.core.run import Cite, Run
from groundplan.core.words import clipped, did_you_mean, listing

_REFERENCE = re.compile(r"\{\{([^{}\n]*)\}\}")
_CELL = re.compile(r"\s*(\w+)\.(?:rows|(\d{1,9})\.(.+?))\s*(?:\|\s*([%0-6])\s*)?")
_LEAD = re.compile(r"\s*(?:[-*•]\s+|(\d{1,2})[.)]\s+)")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?![a-z\d])(?![^{}]*\}\})")
_MOST_ROUNDING = 0.01
_OPTIONS_TO_NAME = 10


class Filling:
    """`faults` is empty if the text so far can stand."""

    def __init__(self, run: Run, shown: Mapping[str, set[int]], given: set[str], writer: Writer) -> None:
        """`shown` are the rows that the model saw, and `given` the figures that need no cell."""
        self._plan, self._shown, self._given, self.writer = run.plans[-1], shown, given, writer
        self._evidence = {each.step.lower(): each for each in run.latest_evidence}
        self._pairing = Pairing(self._plan, run.latest_evidence, shown)
        self._makes_percentages = any(re.search(r"\b100\b", each.query or "") for each in run.latest_evidence)
        self._used: set[str] = set()
        self.faults: list[str] = []

    def fill(self, template: str) -> None:
        for line in template.replace("**", "").splitlines():
            lead = _LEAD.match(line)
            sentences = _SENTENCE_END.split(line[lead.end() if lead else 0 :].strip())
            marker = "" if lead is None else f"{lead[1]}. " if lead[1] else "- "
            self.writer.paragraph([self._sentence(each) for each in sentences], marker)

    def finish(self) -> None:
        """The whole text must state what the plan found, and not something else that the results hold."""
        step = self._plan.answer_step
        if step.id not in self._used:
            self.faults.append(f"It must refer to at least one cell of {step.id}.")
        if isinstance(step, DecideStep):
            rows = range(min(len(self.writer.evidence(step.id).rows), _OPTIONS_TO_NAME if step.take else 1))
            chosen = list(dict.fromkeys(name for row in rows for name in self._pairing.names_of(step.id, row)))
            if self._pairing.options_named(step.id)[: len(chosen)] != chosen:
                references = listing([f"{{{{{step.id}.{row}.{step.option}}}}}" for row in rows])
                self.faults.append(f"It must name the chosen {references}, in that order, before any other option.")

    def _sentence(self, template: str) -> list[Part]:
        pieces = _REFERENCE.split(template)
        parts: list[Part] = list(pieces)
        for at in range(1, len(pieces), 2):
            parts[at] = cell = self._cell(pieces[at], pieces[at + 1])
            if isinstance(cell, Cited) and cell.text.endswith(("%", ".")):  # which the model may have typed too
                parts[at + 1] = pieces[at + 1].removeprefix(cell.text[-1])
        prose, quoted = " … ".join(pieces[::2]), f'"{clipped(template, 120)}"'
        if "{" in prose or "}" in prose:
            self.faults.append(f"{quoted} has a reference that is not written as {{{{step.row.column}}}}.")
        elif typed := sorted(figures_in(prose) - self._given):
            self.faults.append(f"{quoted} has {listing(typed)} typed in. Refer to a cell, or leave it out.")
        for cite in self._pairing.misplaced(parts):
            self.faults.append(
                f"{quoted} has a figure from row {cite.row} of {cite.step} after the name of another row. "
                "Name its own row just before it."
            )
        return parts

    def _cell(self, reference: str, following: str) -> Part:
        found = _CELL.fullmatch(reference)
        if found is None or (evidence := self._evidence.get(found[1].lower())) is None:
            steps = listing([each.step for each in self._evidence.values()], last="or")
            return self._fault(reference, f"is not step.row.column, with one of the steps {steps}.")
        self._used.add(evidence.step)
        if found[2] is None:
            return Cited(f"{len(evidence.rows):,}", [])
        row, name, names = int(found[2]), found[3].strip('"'), [column.lower() for column in evidence.columns]
        if row not in self._shown[evidence.step]:
            return self._fault(reference, "is not in a row that you were shown.")
        if name.lower() not in names:
            return self._fault(reference, f"names no column.{did_you_mean(name, evidence.columns)}")
        cite = Cite(step=evidence.step, row=row, column=names.index(name.lower()))
        cell = self.writer.cell(evidence, row, cite.column)
        if problem := self._wrong_scale(cite, found[4] == "%", following):
            return self._fault(reference, problem)
        value = evidence.rows[row][cite.column]
        return Cited(_styled(value, found[4]) or cell.text, cell.cites)

    def _wrong_scale(self, cite: Cite, as_percentage: bool, following: str) -> str | None:
        """A slip between fractions and percentages is a factor of 100. The values and the queries tell which it is."""
        if not (as_percentage or re.match(r"\s*(%|per ?cent)", following)):
            return None
        cells = (row[cite.column] for row in self.writer.evidence(cite.step).rows)
        largest = max((abs(cell) for cell in cells if type(cell) in (int, float)), default=0)
        if as_percentage and largest > (1 if self._makes_percentages else 10):
            return "looks like a percentage already. Type the % after it instead."
        if not as_percentage and 0 < largest <= 1 and not self._makes_percentages:
            return "looks like a fraction. Write it with |% instead of typing the %."
        return None

    def _fault(self, reference: str, problem: str) -> str:
        self.faults.append(f"{{{{{clipped(reference, 80)}}}}} {problem}")
        return "…"


def _styled(value: object, style: str | None) -> str | None:
    """A number as the model asked for it, unless that would misstate it."""
    if style is None or isinstance(value, bool) or not isinstance(value, int | float):
        return None
    if style == "%":
        return f"{figure(value * 100)}%"
    is_fair = abs(round(value, int(style)) - value) <= _MOST_ROUNDING * abs(value)
    return f"{value:{',' * (abs(value) >= 10_000)}.{style}f}" if is_fair else None
