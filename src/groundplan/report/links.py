"""Text that leads to evidence. Each link is recorded, so that what it leads to is never cut from the report."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from groundplan.core.result import figure
from groundplan.core.run import Binding, Cite, Evidence, PassageCite, Run
from groundplan.core.words import clipped, is_identifier, listing, name_parts

MOST_OPERANDS = 100
LONGEST_NAME = 80


@dataclass(frozen=True)
class Span:
    text: str
    target: str | None = None
    """The id of the element that it leads to."""
    title: str | None = None
    kind: Literal["", "doubted", "problem", "reference", "footnote"] = ""
    """A `footnote` is a reference that only paper needs, since the figures before it are links."""
    column: str | None = None
    """That of the cell that it leads to."""


Line = list[Span]
Facts = list[tuple[str, list[Line]]]
"""Terms, each with what there is to say about it."""


@dataclass(frozen=True)
class Working:
    id: str
    figure: str
    context: str
    arithmetic: str | None
    operands: Line


def line(*parts: str | Span | Line) -> Line:
    nested = ([Span(part)] if isinstance(part, str) else [part] if isinstance(part, Span) else part for part in parts)
    return [span for spans in nested for span in spans if span.text]


def facts(*pairs: tuple[str, str | list[str] | None]) -> Facts:
    """Those that have something to say."""
    return [
        (term, [line(each) for each in ([said] if isinstance(said, str) else said)]) for term, said in pairs if said
    ]


def series(spans: Iterable[Span], total: int) -> Line:
    """`a, b and c`, or `a, b and 7 more` where they are only some of the `total`."""
    items = list(spans)
    if total > len(items):
        items.append(Span(f"{total - len(items):,} more"))
    return line(*(line(" and " if at == len(items) - 1 else ", ", item) for at, item in enumerate(items)))[1:]


def label(column: str) -> str:
    """A column's name as the answer writes it."""
    return " ".join(name_parts(column)) or column if column.isidentifier() else column


def shown(evidence: Evidence, row: int, column: int) -> str:
    """A cell as the answer writes it, but for NULL, which is told apart from the word none."""
    value = evidence.rows[row][column]
    exact = isinstance(value, int) and is_identifier(evidence.columns[column])
    return "NULL" if value is None else figure(value, exact=exact)


def _rows(numbers: list[int]) -> str:
    if len(numbers) > 2 and numbers == list(range(numbers[0], numbers[0] + len(numbers))):
        return f"rows {numbers[0]} to {numbers[-1]}"
    return f"row{'s' * (len(numbers) > 1)} {listing(numbers, most=5)}"


class Links:
    def __init__(self, run: Run, prefix: str = "gp") -> None:
        self._prefix = f"{prefix}-{run.id}"
        self._evidence = {each.step.lower(): each for each in run.latest_evidence}
        self.cells: defaultdict[str, set[tuple[int, int]]] = defaultdict(set)
        self.passages: defaultdict[str, set[int]] = defaultdict(set)
        self.workings: list[Working] = []

    def id(self, *parts: object) -> str:
        """Unique among runs, which may share a page."""
        return "-".join(map(str, (self._prefix, *parts)))

    def evidence(self, step: str) -> Evidence | None:
        return self._evidence.get(step.lower())

    def step(self, step: str) -> Span:
        return Span(step, self.id("step", step.lower()))

    def cell(self, evidence: Evidence, row: int, column: int, text: str | None = None) -> Span:
        self.cells[evidence.step].add((row, column))
        target = self.id("cell", evidence.step, row, column)
        text = text or clipped(shown(evidence, row, column), LONGEST_NAME) or "(empty)"
        name = evidence.columns[column]
        return Span(text, target, f"{evidence.step}, row {row}, {name}", column=name)

    def held(self, cites: Iterable[Cite | PassageCite]) -> list[Cite | PassageCite]:
        """Those that the run's evidence has, each once."""
        return [cite for cite in dict.fromkeys(cites) if self._holds(cite)]

    def cite(self, cite: Cite | PassageCite, text: str | None = None) -> Span:
        evidence = self._evidence[cite.step.lower()]
        if isinstance(cite, Cite):
            return self.cell(evidence, cite.row, cite.column, text)
        self.passages[evidence.step].add(cite.passage)
        place = evidence.passages[cite.passage].place
        return Span(text or place, self.id("passage", evidence.step, cite.passage), place)

    def figure(self, sentence: str, binding: Binding) -> Span:
        """It leads to its cell or passage or, where it rests on several, to its working."""
        text, cites = sentence[binding.start : binding.end], self.held(binding.cites)
        if not binding.working and len(cites) < 2:
            return self.cite(cites[0], text) if cites else Span(text)
        return self.worked(text, binding.working, cites, sentence)

    def worked(self, text: str, arithmetic: str | None, cites: Sequence[Cite | PassageCite], context: str = "") -> Span:
        """A figure that leads to its working, which is given once however often the figure is."""
        operands = series((self.cite(each) for each in cites[:MOST_OPERANDS]), len(cites))
        given = (each for each in self.workings if (each.figure, each.arithmetic) == (text, arithmetic))
        if not (working := next((each for each in given if not operands or each.operands == operands), None)):
            working = Working(self.id("working", len(self.workings)), text, context, arithmetic, operands)
            self.workings.append(working)
        return Span(text, working.id, arithmetic or "What this rests on")

    def references(self, cites: Sequence[Cite | PassageCite]) -> list[Span]:
        """`choice rows 0 and 2` for each step, and each passage's place."""
        rows: dict[str, dict[int, Cite]] = {}
        for cite in cites:
            if isinstance(cite, Cite):
                rows.setdefault(cite.step, {}).setdefault(cite.row, cite)
        cells = [self.cite(next(iter(at.values())), f"{step} {_rows(list(at))}") for step, at in rows.items()]
        return cells + [self.cite(cite) for cite in cites if isinstance(cite, PassageCite)]

    def _holds(self, cite: Cite | PassageCite) -> bool:
        if (evidence := self.evidence(cite.step)) is None:
            return False
        if isinstance(cite, PassageCite):
            return 0 <= cite.passage < len(evidence.passages)
        return 0 <= cite.row < len(evidence.rows) and 0 <= cite.column < len(evidence.columns)
