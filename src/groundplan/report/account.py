"""The account of a `decide` step: who came in, who was left out, and how firm the choice is."""

from collections.abc import Iterator, Sequence
from typing import Any

from groundplan.core.decision import Decision, Tipping
from groundplan.core.plan import DecideStep
from groundplan.core.result import figure
from groundplan.core.run import Evidence, Run
from groundplan.core.words import counted, listing
from groundplan.report.links import Facts, Line, Links, Span, label, line, position, series
from groundplan.report.tables import is_number

_NAMED = 8


class Account:
    def __init__(self, step: DecideStep, decision: Decision, options: Evidence, links: Links) -> None:
        self.step, self.decision, self.options, self.links = step, decision, options, links
        self.chosen = decision.ranking[: decision.take]
        self.is_weighted = any(criterion.weight is not None for criterion in step.rank)

    def option(self, row: int) -> Span:
        return self.links.cell(self.options, row, position(self.options, self.step.option))

    def facts(self) -> Facts:
        decision = self.decision
        counts = f"{len(decision.ranking):,} eligible, {len(self.chosen):,} chosen."
        ties = [line(self._names(rows), ".") for rows in decision.ties[:_NAMED]]
        if len(decision.ties) > _NAMED:
            ties.append(line(f"And {counted(len(decision.ties) - _NAMED, 'more tie')}."))
        if ties:
            ties.append(line(f"Options that tie are put in the order of {self.step.option}."))
        found = [
            (
                "Options",
                [line(f"{decision.options:,} came in from ", self.links.step(self.options.step), f": {counts}")],
            ),
            ("Excluded", list(self._exclusions()) or [line("None: there is no rule.")]),
            ("Ranking", [line(self._method())]),
            ("Margin", list(self._margin())),
            ("Ties", ties or [line("None.")]),
            ("Missing values", list(self._missing()) or [line("None.")]),
            ("Tipping points", [self._tipping(each) for each in decision.tipping]),
            ("After the re-plan", list(self._shift())),
        ]
        return [(term, lines) for term, lines in found if lines]

    def _names(self, rows: Sequence[int]) -> Line:
        return series(map(self.option, rows[:_NAMED]), len(rows))

    def _value(self, row: int, column: str) -> Span:
        return self.links.cell(self.options, row, position(self.options, column))

    def _exclusions(self) -> Iterator[Line]:
        for rule in self.decision.excluded:
            yield line(f"{len(rule.rows):,} by the rule “{rule.because}”.")
        out = self.decision.options - len(self.decision.ranking)
        if sum(len(rule.rows) for rule in self.decision.excluded) > out:
            yield line(f"{out:,} in all, since some break more than one rule.")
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
        last = line(self.option(margin.chosen), ", the last one chosen, " if self.decision.take else ", the first, ")
        next_ = line("the runner-up, ", self.option(margin.runner_up))
        if margin.by:
            values = line(self._value(margin.chosen, margin.by), " against ", self._value(margin.runner_up, margin.by))
            gap = f" by {_amount(margin.gap, margin.unit)}" if margin.gap else ""
            yield line(last, "leads ", next_, f",{gap} on {label(margin.by)}: ", values, ".")
        elif margin.gap:
            yield line(last, "leads ", next_, f", by {figure(margin.gap)} in score.")
        else:
            yield line(last, "ties with ", next_, f": only the order of {self.step.option} separates them.")

    def _missing(self) -> Iterator[Line]:
        if missing := self.decision.missing:
            yield line("Ranked last, for want of a value: ", self._names(missing), ".")
        for rule in (rule for rule in self.decision.excluded if rule.unknown):
            said = (
                f"The rule “{rule.because}” could not judge {counted(rule.unknown, 'option')}, and so did not exclude"
            )
            yield line(f"{said} ", self._names(rule.unknown_rows) or "any", ".")

    def _tipping(self, point: Tipping) -> Line:
        if point.row is None:
            what = line(f"If the weight of {label(point.by)}, now {figure(point.now)},")
        else:
            now = self._value(point.row, point.by)
            what = line(f"If the {label(point.by)} of ", self.option(point.row), ", now ", now, ",")
        if point.at == point.now:
            move = "rose at all" if point.rises else "fell at all"
        elif point.kind == "weight" and point.at == 0:
            move = "fell to 0"
        else:
            move = f"{'rose above' if point.rises else 'fell below'} {_amount(point.at, point.unit)}"
        swap = line(self.option(point.enters), " would replace ", self.option(point.leaves))
        return line(what, f" {move}, ", swap, "." if self.decision.take else " in first place.")

    def _shift(self) -> Iterator[Line]:
        if not (shift := self.decision.shift):
            return
        column = position(self.options, self.step.option)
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


def _amount(value: Any, unit: str | None) -> str:
    if not (unit and is_number(value)):
        return figure(value)
    return f"{figure(value)} {unit.removesuffix('s') if value == 1 else unit}"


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
