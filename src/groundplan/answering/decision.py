"""The answer to a `decide` step: the choice, who was left out and why, and what a re-plan changed."""

from groundplan.answering.writer import Cited, Part, Writer, joined
from groundplan.core.plan import DecideStep
from groundplan.core.result import figure
from groundplan.core.run import Cite, Evidence
from groundplan.core.words import counted, is_identifier, listing

_FACTS_PER_OPTION = 6


def write_decision(writer: Writer, step: DecideStep, first: list[object], most: int) -> None:
    """`first` holds the options that the first plan chose. At most `most` options are listed."""
    text = _DecisionText(writer, step, most)
    text.choice()
    dropped = text.dropped_out(first)
    text.exclusions(dropped)


class _DecisionText:
    def __init__(self, writer: Writer, step: DecideStep, most: int) -> None:
        self._writer, self._step, self._most = writer, step, most
        self._chosen, self._options = writer.evidence(step.id), writer.evidence(step.from_)
        assert self._chosen.decision is not None
        self._decision = self._chosen.decision
        self._name = self._column(step.option)
        self._criteria = list(dict.fromkeys(self._column(criterion.by) for criterion in step.rank))

    def choice(self) -> None:
        writer, chosen, decision = self._writer, self._chosen, self._decision
        if not chosen.rows:
            writer.say(
                "No option can be recommended" + (":" if decision.options else ": there are none to choose from.")
            )
            return
        rows = range(min(len(chosen.rows), self._most))
        more = [Cited(f"{len(chosen.rows) - len(rows):,} more", [])] if len(chosen.rows) > len(rows) else []
        names = joined([*(self._option(chosen, row) for row in rows), *more])
        writer.claim("Recommended, best first: " if len(rows) > 1 else "Recommended: ", *names, ".")
        if decision.take and len(chosen.rows) < decision.take:
            writer.say(f"That is every eligible option, and fewer than the {decision.take:,} asked for.")
        others = [index for index, name in enumerate(chosen.columns) if not is_identifier(name)]
        columns = [c for c in dict.fromkeys([*self._criteria, *others]) if c != self._name][:_FACTS_PER_OPTION]
        if columns:
            writer.say("")
            for row in rows:
                writer.claim(
                    self._option(chosen, row), ": ", *writer.facts(chosen, row, columns), ".", lead=f"{row + 1}. "
                )

    def dropped_out(self, first: list[object]) -> list[int]:
        """Name the options that the first plan chose and this one does not, and return their rows."""
        kept = [row[self._name] for row in self._chosen.rows]
        names = [row[self._name] for row in self._options.rows]
        gone = [] if first == kept else [name for name in first if name not in kept]
        if gone:
            self._writer.say("")
            self._writer.say("Chosen by the first plan, and dropped after the re-plan:")
        for name in gone[: self._most]:
            if name in names:
                self._writer.claim(*self._why_not(names.index(name)), lead="- ")
            else:
                self._writer.say(f"- {figure(name, exact=True)}: no longer among the options.")
        return [names.index(name) for name in gone[: self._most] if name in names]

    def exclusions(self, named: list[int]) -> None:
        writer, decision = self._writer, self._decision
        if passed_over := [row for row in decision.passed_over if row not in named][: self._most]:
            writer.say("")
            writer.say("Would rank high enough, but excluded:")
            for row in passed_over:
                writer.claim(*self._why_not(row), lead="- ")
        if decision.options:
            writer.say("")
        for rule in decision.excluded:
            if rule.rows:
                cites = [Cite(step=self._options.step, row=row, column=self._name) for row in rule.rows]
                count = Cited(f"{len(rule.rows):,}", cites)
                writer.claim("Excluded ", count, f" of {counted(decision.options, 'option')}: {rule.because}.")
        if decision.ranking:
            writer.say(f"Ranked {counted(len(decision.ranking), 'option')} by {self._method()}.")
        if decision.take and len(decision.ranking) > decision.take and self._criteria:
            row = decision.ranking[decision.take]
            facts = writer.facts(self._options, row, self._criteria)
            writer.claim("Next in line: ", self._option(self._options, row), ", with ", *facts, ".")

    def _why_not(self, row: int) -> list[Part]:
        rules = [rule for rule in self._decision.excluded if row in rule.rows]
        columns = dict.fromkeys([*(self._column(name) for rule in rules for name in rule.columns), *self._criteria])
        facts = self._writer.facts(self._options, row, (column for column in columns if column != self._name))
        reason = listing([rule.because for rule in rules]) or "others now rank higher"
        return [self._option(self._options, row), f": {reason}", *([" (", *facts, ")"] if facts else []), "."]

    def _method(self) -> str:
        parts = []
        for criterion in self._step.rank:
            weight = "" if criterion.weight is None else f", weight {criterion.weight:g}"
            label = self._writer.label(self._options, self._column(criterion.by))
            parts.append(f"{label} ({'highest' if criterion.order == 'desc' else 'lowest'} first{weight})")
        if self._step.rank and self._step.rank[0].weight is not None:
            return f"a weighted score of {listing(parts)}"
        return ", then ".join(parts) or self._writer.label(self._options, self._name)

    def _option(self, evidence: Evidence, row: int) -> Cited:
        return self._writer.cell(evidence, row, self._name, exact=True)

    def _column(self, name: str) -> int:
        return [column.lower() for column in self._options.columns].index(name.lower())
