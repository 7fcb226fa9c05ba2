"""The answer to a `decide` step: the choice, what a re-plan changed, who was left out and why, and how firm it is."""

from collections import Counter

from groundplan.answering.firmness import write_firmness
from groundplan.answering.options import Options
from groundplan.answering.writer import Cited, Part, Writer, joined
from groundplan.core.plan import DecideStep
from groundplan.core.result import figure
from groundplan.core.words import is_identifier, listing

_FACTS_PER_OPTION = 6


def write_decision(writer: Writer, step: DecideStep, first: list[object], most: int) -> None:
    """`first` holds the options that the first plan chose. At most `most` options are listed."""
    text = _DecisionText(writer, step, most)
    text.choice()
    dropped = text.dropped_out(first)
    text.shift()
    text.passed_over(dropped)
    text.counts()
    write_firmness(writer, step)


class _DecisionText:
    def __init__(self, writer: Writer, step: DecideStep, most: int) -> None:
        self._writer, self._step, self._most = writer, step, most
        self._chosen, self._options = writer.evidence(step.id), Options(writer, step)
        self._decision, self._name = self._options.decision, self._options.option
        self._criteria = list(dict.fromkeys(self._options.column(criterion.by) for criterion in step.rank))

    def choice(self) -> None:
        writer, chosen, decision = self._writer, self._chosen, self._decision
        if not chosen.rows:
            writer.say(
                "No option can be recommended" + (":" if decision.options else ": there are none to choose from.")
            )
            return
        names = [writer.cell(chosen, row, self._name, exact=True) for row in range(min(len(chosen.rows), self._most))]
        rest = decision.ranking[len(names) : len(chosen.rows)]
        more: list[Part] = [" more"] if rest else []
        listed = joined([*names, *([self._options.count(rest, "other options chosen")] if rest else [])])
        writer.claim("Recommended, best first: " if len(names) > 1 else "Recommended: ", *listed, *more, ".")
        if decision.take and len(chosen.rows) < decision.take:
            writer.say(f"That is every eligible option, and fewer than the {decision.take:,} asked for.")
        others = [index for index, name in enumerate(chosen.columns) if not is_identifier(name)]
        columns = [c for c in dict.fromkeys([*self._criteria, *others]) if c != self._name][:_FACTS_PER_OPTION]
        if columns:
            writer.say("")
            for row, name in enumerate(names):
                writer.claim(name, ": ", *writer.facts(chosen, row, columns), ".", lead=f"{row + 1}. ")

    def dropped_out(self, first: list[object]) -> list[int]:
        """Name the options that the first plan chose and this one does not, and return their rows."""
        kept = {str(row[self._name]) for row in self._chosen.rows}
        if not (gone := [name for name in first if str(name) not in kept][: self._most]):
            return []
        names = [row[self._name] for row in self._options.evidence.rows]
        self._writer.say("")
        self._writer.say("Chosen by the first plan, and dropped after the re-plan:")
        for name in gone:
            if name in names:
                self._writer.claim(*self._why_not(names.index(name)), lead="- ")
            else:
                self._writer.say(f"- {figure(name, exact=True)}: no longer among the options.")
        return [names.index(name) for name in gone if name in names]

    def shift(self) -> None:
        options, decision = self._options, self._decision
        if (shift := decision.shift) is None:
            return
        entered, before = set(map(str, shift.entered)), "the first plan" if shift.since == 1 else "the plan before"
        opening: list[Part] = [f"Compared with {before}, "]
        if (shift.options, shift.excluded) != (decision.options, len(decision.left_out)):
            excluded, total = (Cited(f"{n:,}", [], f"a count in {before}") for n in (shift.excluded, shift.options))
            opening += ["which excluded ", excluded, " of ", total, " options, "]
        if rows := [row for row in decision.choice if str(options.evidence.rows[row][self._name]) in entered]:
            what, end = "brought in " if decision.take else "put at the top ", "."
        else:
            rows, what, end = decision.choice, "keeps ", f"{', in another order' * shift.reordered}."
        if rows:
            self._writer.say("")
            self._writer.claim(*opening, f"this one {what}", *options.names(rows, self._most), end)

    def passed_over(self, named: list[int]) -> None:
        if rows := [row for row in self._decision.passed_over if row not in named][: self._most]:
            self._writer.say("")
            self._writer.say("Would rank high enough, but excluded:")
        for row in rows:
            self._writer.claim(*self._why_not(row), lead="- ")

    def counts(self) -> None:
        writer, options, decision = self._writer, self._options, self._decision
        if not decision.options:
            return
        writer.say("")
        total, noun = options.counted(range(decision.options), "that came in")
        assert isinstance(total, Cited)
        if decision.excluded:
            writer.claim("Considered ", total, noun, ".")
        total = Cited(total.text, [], total.working)  # so that each rule's line points only to what it excluded
        for rule in decision.excluded:
            count = options.count(rule.rows, "options that the rule excludes")
            writer.claim("Excluded ", count, " of ", total, noun, f": {rule.because}.")
        times = Counter(row for rule in decision.excluded for row in rule.rows)
        if overlap := sorted(row for row in times if times[row] > 1):
            in_all = options.count(decision.left_out, "options that any rule excludes")
            several = options.count(overlap, "options that several rules exclude")
            writer.claim("Excluded ", in_all, " in all, with ", several, " under more than one rule.")
        if decision.ranking:
            ranked = options.counted(sorted(decision.ranking), "that no rule excludes")
            writer.claim("Ranked ", *ranked, " by ", *self._method(), ".")
        if decision.take and len(decision.ranking) > decision.take and self._criteria:
            row = decision.ranking[decision.take]
            facts = writer.facts(options.evidence, row, self._criteria)
            writer.claim("Next in line: ", options.name(row), ", with ", *facts, ".")

    def _why_not(self, row: int) -> list[Part]:
        options, rules = self._options, [rule for rule in self._decision.excluded if row in rule.rows]
        columns = dict.fromkeys([*(options.column(name) for rule in rules for name in rule.columns), *self._criteria])
        facts = self._writer.facts(options.evidence, row, (column for column in columns if column != self._name))
        reason = listing([rule.because for rule in rules]) or "others now rank higher"
        return [options.name(row), f": {reason}", *([" (", *facts, ")"] if facts else []), "."]

    def _method(self) -> list[Part]:
        rank, parts = self._step.rank, list[Part]()
        for place, criterion in enumerate(rank):
            order = "highest" if criterion.order == "desc" else "lowest"
            joint = ", then " if criterion.weight is None else " and " if place == len(rank) - 1 else ", "
            parts += [joint if place else "", f"{self._options.label(criterion.by)} ({order} first"]
            if criterion.weight is not None:
                parts += [", weight ", Cited(f"{criterion.weight:g}", [], "the weight in the plan")]
            parts.append(")")
        if rank and rank[0].weight is not None:
            return ["a weighted score of ", *parts]
        return parts or [self._options.label(self._step.option)]
