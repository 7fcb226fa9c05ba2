"""How firm a decision is: its margin, what would change it, and what ties and missing values settled."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from groundplan.answering.options import Options
from groundplan.answering.writer import Cited, Part, Writer
from groundplan.core.decision import Margin, Tipping
from groundplan.core.plan import DecideStep
from groundplan.core.result import as_precise, told_apart

_MOST_NAMED, _MOST_WEIGHTS, _MOST_VALUES = 5, 3, 2
_Sentence = list[Part]


def write_firmness(writer: Writer, step: DecideStep) -> None:
    """Writes nothing where there is nothing to tell."""
    text = _Firmness(Options(writer, step), step)
    if sentences := [*text.margin(), *text.weights(), *text.values(), *text.ties(), *text.missing()]:
        writer.say("")
        writer.say("How firm the choice is:")
    for parts in sentences:
        writer.claim(*parts, lead="- ")


class _Firmness:
    def __init__(self, options: Options, step: DecideStep) -> None:
        self._options, self._decision, self._step = options, options.decision, step
        self._criteria = [criterion.by for criterion in step.rank if criterion.weight != 0]

    def margin(self) -> Iterator[_Sentence]:
        if (margin := self._decision.margin) is None or not self._step.rank:
            return
        options = self._options
        chosen, other = options.name(margin.chosen), options.name(margin.runner_up)
        opening: _Sentence = [chosen, ", the last one chosen," if len(self._decision.choice) > 1 else ""]
        if margin.gap == 0:
            settled = f". Only the order of {options.label(self._step.option)} puts it ahead."
            yield [*opening, " ties with the runner-up, ", other, settled]
        else:
            yield [*opening, " leads the runner-up, ", other, *self._lead(margin), "."]

    def _lead(self, margin: Margin) -> _Sentence:
        options, rows = self._options, (margin.chosen, margin.runner_up)
        if margin.by is None:
            scores = told_apart([self._decision.scores[row] for row in rows])
            working = "the sum of each weight times its scaled value, divided by the sum of the weights"
            ahead, behind = (
                Cited(score, options.cites([row], self._criteria), working)
                for row, score in zip(rows, scores, strict=True)
            )
            measure, is_rising = "weighted score", False
        elif options.evidence.rows[margin.runner_up][options.column(margin.by)] is None:
            label, cites = options.label(margin.by), options.cites([margin.runner_up], [margin.by])
            return [", which has ", Cited("no value", cites), f" for {label}"]
        else:
            (ahead, behind), measure = self._cells(rows, margin.by), options.label(margin.by)
            is_rising = next(each.order for each in self._step.rank if each.by.lower() == margin.by.lower()) == "asc"
        pair: _Sentence = [f"{measure} (", ahead, " against ", behind, ")"]
        if margin.gap is None or margin.unit == "seconds":  # two intervals say it better than a count of seconds
            return [", on ", *pair]
        working = f"{behind.text} − {ahead.text}" if is_rising else f"{ahead.text} − {behind.text}"
        gap = Cited(as_precise(margin.gap, ahead.text, behind.text), [*ahead.cites, *behind.cites], working)
        unit = "" if not margin.unit else " day" if gap.text == "1" else " days"
        return [", by ", gap, f"{unit} on ", *pair]

    def weights(self) -> Iterator[_Sentence]:
        nearest = _nearest(self._decision.tipping, "weight")
        for each in nearest[:_MOST_WEIGHTS]:
            cites = self._options.cites([each.enters, each.leaves], [criterion.by for criterion in self._step.rank])
            now, at = told_apart([each.now, each.at])
            point = Cited(at, cites, "the weight at which the two change places")
            move: _Sentence = [" rose" if each.rises else " fell", " from ", Cited(now, [], "the weight in the plan")]
            if each.at == each.now:
                move += [" by any amount"]
            else:
                move += [" to above " if each.rises else " to below " if each.at else " to ", point]
            yield [*self._swap(each), f"the weight of {self._options.label(each.by)}", *move, "."]
        if not nearest and self._decision.scores and self._decision.margin and len(self._step.rank) > 1:
            yield ["No change to any one weight would alter the choice."]

    def values(self) -> Iterator[_Sentence]:
        for each in _nearest(self._decision.tipping, "value")[:_MOST_VALUES]:
            assert each.row is not None
            owner = "its" if each.row == each.enters else "the"
            whose: _Sentence = [] if each.row == each.enters else [" of ", self._options.name(each.row)]
            scale = "" if each.row in (each.enters, each.leaves) else ", which would move the scale"
            label = self._options.label(each.by)
            yield [*self._swap(each), f"{owner} {label}", *whose, *self._move(each, each.row), scale, "."]

    def _move(self, tipping: Tipping, row: int) -> _Sentence:
        options, is_date = self._options, tipping.unit == "days"
        if tipping.at == tipping.now:
            way = ("earlier", "later") if is_date else ("lower", "higher")
            return [f" were any {way[tipping.rises]} than ", options.cell(row, tipping.by)]
        if self._decision.scores:
            own, text = told_apart([tipping.now, tipping.at])
            now = options.cell(row, tipping.by)
            now = now if tipping.unit else replace(now, text=own)
            cites = options.cites([tipping.enters, tipping.leaves], self._criteria)
            at = Cited(text + " seconds" * (tipping.unit == "seconds"), cites, "the value at which their scores meet")
        else:
            now, at = self._cells((row, tipping.leaves if row == tipping.enters else tipping.enters), tipping.by)
        verb, way = (
            (" moved", ("before", "after")) if is_date else ((" fell", " rose")[tipping.rises], ("below", "above"))
        )
        return [f"{verb} from ", now, f" to {way[tipping.rises]} ", at]

    def _swap(self, tipping: Tipping) -> _Sentence:
        return [self._options.name(tipping.enters), " would replace ", self._options.name(tipping.leaves), " if "]

    def _cells(self, rows: Sequence[int], by: str) -> list[Cited]:
        options = self._options
        cells = [options.cell(row, by) for row in rows]
        values = [options.evidence.rows[row][options.column(by)] for row in rows]
        if any(isinstance(value, float) for value in values):
            return [replace(cell, text=text) for cell, text in zip(cells, told_apart(values), strict=True)]
        return cells

    def ties(self) -> Iterator[_Sentence]:
        """Those that bear on the rows of the answer. A pair across the cut-off has been told with the margin."""
        decision, options = self._decision, self._options
        listed, margin = set(decision.ranking[: decision.take]), decision.margin
        told = [margin.chosen, margin.runner_up] if margin else []
        ties = [tie for tie in decision.ties if tie[0] in listed and tie != told] if self._step.rank else []
        order = f"are in the order of {options.label(self._step.option)}: "
        if rows := [row for tie in ties for row in tie]:
            how = " tie" if len(ties) == 1 else " each tie with another"
            yield [*options.counted(rows, "that tie"), f"{how}, and {order}", *options.names(rows, _MOST_NAMED), "."]

    def missing(self) -> Iterator[_Sentence]:
        options, decision = self._options, self._decision
        for name in dict.fromkeys(by.lower() for by in self._criteria):
            column = options.column(name)
            if rows := [row for row in decision.missing if options.evidence.rows[row][column] is None]:
                lacks = f" with no value for {options.label(name)} ranked last{'' if decision.scores else ' on it'}: "
                yield [*options.counted(rows, "that lack it"), lacks, *options.names(rows, _MOST_NAMED), "."]
        eligible = set(decision.ranking)
        for rule in decision.excluded:
            if rows := [row for row in rule.unknown_rows if row in eligible]:
                yield [
                    *options.counted(rows, "for which the rule is NULL"),
                    f" stayed in because a missing value left a rule untested ({rule.because}): ",
                    *options.names(rows, _MOST_NAMED),
                    ".",
                ]


def _nearest(tipping: Sequence[Tipping], kind: str) -> list[Tipping]:
    """One for each criterion."""
    found: dict[str, Tipping] = {}
    for each in (each for each in tipping if each.kind == kind):
        found.setdefault(each.by, each)
    return list(found.values())
