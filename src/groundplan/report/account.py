"""The account of a `decide` step: who came in, who was left out, and how firm the choice is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from groundplan.core.decision import Decision, Margin, Tipping
from groundplan.core.plan import DecideStep
from groundplan.core.result import as_precise, figure, told_apart
from groundplan.core.run import Cite, Evidence, Run
from groundplan.core.words import clipped, counted, listing
from groundplan.report.grids import Grid
from groundplan.report.links import LONGEST_NAME, Facts, Line, Links, Span, label, line, series

_NAMED = 8
_SCORE = "the sum of each weight times its scaled value, divided by the sum of the weights"


@dataclass(frozen=True)
class Told:
    step: str
    facts: Facts
    tipping: Grid | None


class Account:
    def __init__(self, step: DecideStep, decision: Decision, options: Evidence, links: Links) -> None:
        self.step, self.decision, self.options, self.links = step, decision, options, links
        self.chosen = decision.ranking[: decision.take]
        self.is_weighted = any(criterion.weight is not None for criterion in step.rank)

    def option(self, row: int) -> Span:
        return self.value(row, self.step.option)

    def value(self, row: int, column: str, text: str | None = None) -> Span:
        return self.links.cell(self.options, row, self.options.position(column), text and clipped(text, LONGEST_NAME))

    def score(self, row: int, text: str) -> Span:
        return self.links.worked(text, _SCORE, self._criteria(row), f"The score of {self.option(row).text}")

    def told(self, is_in_answer: bool) -> Told:
        """Without what the answer has said, if it is the engine's own account of this step."""
        found = [
            ("Options", [] if is_in_answer else [self._counts()]),
            ("Excluded", [] if is_in_answer else list(self._exclusions()) or [line("None: there is no rule.")]),
            ("Ranking", [line(self._method())]),
            ("Margin", [] if is_in_answer else list(self._margin())),
            ("Ties", list(self._ties()) or [line("None.")]),
            ("Missing values", list(self._missing()) or [line("None.")]),
            ("After the re-plan", [] if is_in_answer else list(self._shift())),
        ]
        headers = ["if this alone moved", "now", "tipping point", "would come in", "would go out"]
        points = list(map(self._tipping, self.decision.tipping))
        facts = [(term, lines) for term, lines in found if lines]
        return Told(self.step.id, facts, Grid(headers, points, []) if points else None)

    def _criteria(self, *rows: int) -> list[Cite]:
        columns = [self.options.position(criterion.by) for criterion in self.step.rank]
        return [Cite(step=self.options.step, row=row, column=column) for row in rows for column in columns]

    def _names(self, rows: Sequence[int]) -> Line:
        return series(map(self.option, rows[:_NAMED]), len(rows))

    def _count(self, rows: Sequence[int], which: str) -> Span:
        column = self.options.position(self.step.option)
        cites = [Cite(step=self.options.step, row=row, column=column) for row in sorted(rows)]
        return self.links.worked(f"{len(rows):,}", f"a count of the options {which}", cites)

    def _counts(self) -> Line:
        total = replace(self.links.step(self.options.step), text=f"{self.decision.options:,}")
        eligible = self._count(self.decision.ranking, "that no rule excludes")
        chosen = replace(self.links.step(self.step.id), text=f"{len(self.chosen):,}")
        return line(total, f" came in from {self.options.step}: ", eligible, " eligible, ", chosen, " chosen.")

    def _exclusions(self) -> Iterator[Line]:
        rules, out = self.decision.excluded, self.decision.left_out
        for rule in rules:
            yield line(self._count(rule.rows, "that the rule excludes"), f" by the rule “{rule.because}”.")
        if sum(len(rule.rows) for rule in rules) > len(out):
            yield line(self._count(out, "that any rule excludes"), " in all, since some break more than one rule.")
        if self.decision.passed_over:
            yield line("Ranking high enough, but excluded: ", self._names(self.decision.passed_over), ".")

    def _method(self) -> str:
        parts = [
            f"{label(each.by)} ({'highest' if each.order == 'desc' else 'lowest'} first"
            f"{'' if each.weight is None else f', weight {each.weight:g}'})"
            for each in self.step.rank
        ]
        if self.is_weighted:
            return f"By a weighted score of {listing(parts)}, each scaled from 0 to 1 over the eligible options."
        return f"By {', then '.join(parts) or label(self.step.option)}."

    def _margin(self) -> Iterator[Line]:
        if not (margin := self.decision.margin):
            for row in self.decision.ranking[len(self.chosen) :][:1]:
                yield line("The runner-up is ", self.option(row), ".")
            return
        last = line(self.option(margin.chosen), ", the last one chosen," * (len(self.decision.choice) > 1))
        next_ = line("the runner-up, ", self.option(margin.runner_up))
        if margin.by or margin.gap:
            yield line(last, " leads ", next_, ",", self._lead(margin), ".")
        else:
            yield line(last, " ties with ", next_, f": only the order of {self.step.option} separates them.")

    def _lead(self, margin: Margin) -> Line:
        rows = margin.chosen, margin.runner_up
        if margin.by:
            values = [self.options.rows[row][self.options.position(margin.by)] for row in rows]
            ahead, behind = map(self.value, rows, [margin.by] * 2, told_apart(values))
        else:
            ahead, behind = map(self.score, rows, told_apart([self.decision.scores[row] for row in rows]))
        pair = line(f" on {label(margin.by or 'weighted score')}: ", ahead, " against ", behind)
        if not margin.gap:
            return pair
        gap = as_precise(margin.gap, ahead.text, behind.text)
        working = f"the difference between {ahead.text} and {behind.text}"
        return line(" by ", self.links.worked(gap, working, self._criteria(*rows)), _unit(gap, margin.unit), pair)

    def _ties(self) -> Iterator[Line]:
        ties = self.decision.ties
        yield from (line(self._names(rows), ".") for rows in ties[:_NAMED])
        if len(ties) > _NAMED:
            yield line(f"And {counted(len(ties) - _NAMED, 'more tie')}.")
        if ties:
            yield line(f"Options that tie are put in the order of {self.step.option}.")

    def _missing(self) -> Iterator[Line]:
        if missing := self.decision.missing:
            yield line("Ranked last, for want of a value: ", self._names(missing), ".")
        for rule in (rule for rule in self.decision.excluded if rule.unknown):
            said = f"The rule “{rule.because}” could not judge {counted(rule.unknown, 'option')}"
            yield line(f"{said}, and so did not exclude ", self._names(rule.unknown_rows) or "any", ".")

    def _tipping(self, point: Tipping) -> list[Line]:
        before, after = told_apart([point.now, point.at])
        if point.row is None:
            what, now = line(f"the weight of {label(point.by)}"), replace(self.links.step(self.step.id), text=before)
        else:
            what, now = line(f"{label(point.by)} of ", self.option(point.row)), self.value(point.row, point.by, before)
        way = (("below", "above"), ("before", "after"))[point.unit == "days"][point.rises]
        if point.at == point.now:
            at = line(f"anything {way} that")
        else:
            at = line("" if point.kind == "weight" and point.at == 0 else f"{way} ", self._threshold(point, after))
        return [what, line(now), at, line(self.option(point.enters)), line(self.option(point.leaves))]

    def _threshold(self, point: Tipping, text: str) -> Span:
        if not self.is_weighted:  # the other option's own value
            return self.value(point.leaves if point.row == point.enters else point.enters, point.by, text)
        pair = f"{self.option(point.enters).text} and {self.option(point.leaves).text}"
        return self.links.worked(
            text + _unit(text, point.unit) * (point.unit == "seconds"),
            f"the {point.kind} of {label(point.by)} at which {pair} change places",
            self._criteria(point.enters, point.leaves),
        )

    def _shift(self) -> Iterator[Line]:
        if not (shift := self.decision.shift):
            return
        column = self.options.position(self.step.option)
        rows = {repr(row[column]): at for at, row in enumerate(self.options.rows)}

        def named(names: list[Any]) -> Line:
            spans = (
                self.option(rows[repr(n)]) if repr(n) in rows else Span(figure(n, exact=True)) for n in names[:_NAMED]
            )
            return series(spans, len(names))

        if shift.entered:
            yield line("Now chosen: ", named(shift.entered), ".")
        if shift.left:
            yield line("No longer chosen: ", named(shift.left), ".")
        if not (shift.entered or shift.left):
            yield line(f"The same options are chosen, in {'another' if shift.reordered else 'the same'} order.")
        yield line(f"Plan {shift.since} had {counted(shift.options, 'option')}, and excluded {shift.excluded:,}.")


def _unit(amount: str, unit: str | None) -> str:
    return f" {unit.removesuffix('s') if amount == '1' else unit}" if unit else ""


def accounts(run: Run, links: Links) -> list[Account]:
    """One for each `decide` step that finished under the last plan."""
    return [
        Account(step, chosen.decision, options, links)
        for step in (run.plans[-1].steps if run.plans else ())
        if isinstance(step, DecideStep)
        and (chosen := links.evidence(step.id))
        and chosen.decision
        and (options := links.evidence(step.from_))
    ]
