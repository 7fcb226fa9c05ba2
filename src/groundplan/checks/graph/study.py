"""A finished cypher step, as its checks see it. They change its tree, and that becomes edits to its text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from groundplan.checks.contrast import contrast, differs
from groundplan.checks.graph.facts import GraphFacts
from groundplan.checks.graph.lineage import Lineage, all_of
from groundplan.checks.graph.printer import printed
from groundplan.checks.subject import Subject, Trial, spliced
from groundplan.core.cached import reusing
from groundplan.core.errors import QueryError
from groundplan.core.result import Result
from groundplan.core.words import clipped
from groundplan.cypher import tree as t
from groundplan.cypher.parse import parse
from groundplan.sql.parse import Edit

Swap = tuple[t.Part, Callable[[Any], t.Part]]
"""A part of the query, and what to make of it once the parts within it have been swapped."""


class Study:
    def __init__(self, subject: Subject) -> None:
        self.subject, self.parsed = subject, parse(subject.output.query or "")
        self.tree = self.parsed.tree
        self.lineage = Lineage(self.tree, subject.view.catalog())
        self.facts = GraphFacts(subject.view, subject.seconds_left)

    @cached_property
    def result(self) -> Result:
        """What to compare a probe's result with."""
        shown = (part for item in self.lineage.projections[-1].items for part in self.lineage.workings(item))
        if any(part in (t.Call("datetime"), t.Call("localdatetime")) for part in shown):
            raise QueryError("The result depends on the clock, so two runs of the query cannot be compared.")
        return self._ask(self.parsed.text) if self.subject.is_dated else self.subject.output.result

    @property
    def is_ordered(self) -> bool:
        return bool(self.lineage.projections[-1].order)

    def text(self, part: t.Part) -> str:
        return clipped(" ".join(self.parsed.written(part).split()), 80)

    def probe(self, *clauses: t.Clause, then: str = "") -> Result:
        """Run these clauses, and `then` some more. They may use the step's own $references."""
        return self._ask(f"{printed(t.Query((t.Single(clauses),)))} {then}")

    def trial(self, swaps: Iterable[Swap], *, ordered: bool = False) -> Trial | None:
        """Run the step with these changes. None if that makes no difference."""
        if not (edits := self._edits(list(swaps))):
            return None
        return self._compared(spliced(self.parsed.text, edits), edits, ordered)

    def trial_of(self, clause: t.Clause, clauses: Sequence[t.Clause]) -> Trial | None:
        """The same with other `clauses` in place of all in the part of the query that has this one. It is no repair."""
        parts = (t.Single(tuple(clauses)) if each is self.lineage.parent(clause) else each for each in self.tree.parts)
        return self._compared(printed(replace(self.tree, parts=tuple(parts))), (), ordered=False)

    def _compared(self, query: str, edits: Sequence[Edit], ordered: bool) -> Trial | None:
        before, after = self.result, self._ask(query)
        if len(before.columns) != len(after.columns):
            raise QueryError("A probe would add to what * returns. Name the columns.")
        if not differs(before, after, ordered=ordered):
            return None
        return Trial(self.subject.step.id, edits, after, *contrast(labelled(before), labelled(after)))

    def _ask(self, query: str) -> Result:
        subject = self.subject
        if query not in (done := subject.output.probes):
            with reusing("probe"):
                done[query] = subject.view.query(query, subject.output.values, subject.seconds_left())
        return done[query]

    def _edits(self, swaps: list[Swap]) -> list[Edit]:
        """The smallest that give the changed tree, so that a repair leaves the rest as its author wrote it."""
        swaps += self._names_kept([part for part, _ in swaps])
        changed, swapped = rewritten(self.tree, swaps), {id(part): part for part, _ in swaps}
        outermost = [p for p in swapped.values() if not any(id(each) in swapped for each in self.lineage.above(p))]
        for form in ("{}", "({})"):
            edits = [
                (p.start, p.end, (form if isinstance(p, t.Expression) else "{}").format(printed(rewritten(p, swaps))))
                for p in outermost
            ]
            with suppress(QueryError):
                if parse(spliced(self.parsed.text, edits)).tree == changed:
                    return edits
        return [(0, len(self.parsed.text), printed(changed))]

    def _names_kept(self, parts: list[t.Part]) -> Iterator[Swap]:
        """A column with no alias is named after its text."""
        touched = {id(each) for part in parts for each in self.lineage.above(part)}
        for last in (single.clauses[-1] for single in self.tree.parts):
            assert isinstance(last, t.Projection)
            for item, name in zip(last.items[::-1], self.subject.output.result.columns[::-1], strict=False):
                if item.alias is None and id(item) in touched:
                    yield changing(item, alias=name)


def rewritten(part: t.Part, swaps: Sequence[Swap]) -> Any:
    changed = part.mapped(lambda child: rewritten(child, swaps))
    for change in (change for old, change in swaps if old is part):
        changed = change(changed)
    return changed


def becoming(old: t.Part, new: t.Part) -> Swap:
    return old, lambda _: new


def changing(part: t.Part, **fields: Any) -> Swap:
    return part, lambda old: replace(old, **fields)


def name_of(part: t.Node | t.Relationship) -> str:
    return part.variable or f"matched{part.start}"


def narrowed(part: t.Node | t.Relationship, condition: t.Expression, without: t.Entry | None = None) -> Swap:
    """It must also meet a condition on `name_of(part)`, which may take the place of one of its properties."""

    def change(old: t.Node | t.Relationship) -> t.Part:
        entries = tuple(each for each in (old.properties.entries if old.properties else ()) if each != without)
        properties = t.MapOf(entries) if entries else None
        return replace(old, variable=name_of(part), properties=properties, where=all_of([old.where, condition]))

    return part, change


def listed(values: Iterable[Any]) -> t.ListOf:
    return t.ListOf(tuple(map(t.Literal, values)))


def labelled(result: Result) -> Result:
    """For a message, with each node as its name, or else as its first text."""

    def label(cell: Any) -> Any:
        if not isinstance(cell, dict):
            return cell
        texts = {key.lower(): value for key, value in cell.items() if isinstance(value, str)}
        return texts.get("name") or texts.get("title") or next(iter(texts.values()), cell)

    return replace(result, rows=[tuple(map(label, row)) for row in result.rows])
