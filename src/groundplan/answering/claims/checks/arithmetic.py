"""Redoes the computation that a sentence describes: a difference, a change, a ratio, a share, a total or an average."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from groundplan.answering.claims.evidence.amounts import Amount, Line, mean, total, total_of
from groundplan.answering.claims.language.figures import DAYS, PERCENT, TIMES, Figure, Measure
from groundplan.answering.claims.language.mentions import HEADING, PERIOD
from groundplan.answering.claims.language.words import Span
from groundplan.answering.claims.reading.pairs import Pair, Pairs
from groundplan.answering.claims.reading.subjects import Subjects

_FRACTION = Measure(to_percent=(100,))


class Arithmetic:
    def __init__(self, subjects: Subjects, pairs: Pairs) -> None:
        self._subjects, self._pairs, self._sentence = subjects, pairs, subjects.sentence

    def redo(self, figure: Figure, also: Sequence[Pair] = ()) -> Amount | None:
        """`also` are pairs from outside the tables."""
        return next((each for each in self.results(figure, also) if figure.states(each.value, each.measure)), None)

    def results(self, figure: Figure, also: Sequence[Pair] = ()) -> Iterator[Amount]:
        """Only what the words call for, since among all computations some would match any figure."""
        if figure.is_limit and not (self._subjects.named(figure) or self._subjects.headings(figure)):
            return
        word = self._subjects.cells.direction_word(figure, "better", "worse")
        if (
            self._is_a_level(figure)
            or not word
            or self._sentence.said(word).lower() in ("lost", "added", "up", "met", "led", "leads")
        ):
            yield from self._totals(figure)
        for pair in (*self._pairs.of(figure), *also):
            yield from self._between(figure, pair)

    def way(self, span: Span, of: Amount | None = None) -> int:
        """1 for more and -1 for less. What is better depends on what is measured."""
        word = self._subjects.cells.direction_word(span, "better", "worse")
        return self.way_of(self._subjects, word, of) if word else 0

    @staticmethod
    def way_of(subjects: Subjects, word: Span, of: Amount | None) -> int:
        way = 1 if subjects.sentence.cues(word, "rising", "more", "better") else -1
        if of and of.cells and subjects.sentence.cues(word, "better", "worse"):
            return way * subjects.facts.polarity(of.cells[0])
        return way

    def _is_a_level(self, figure: Figure, is_rate: bool = False) -> bool:
        """As in "rose to 40", which is no rise of 40. Of an amount, "grew at 4%" is one."""
        words = "to|from|reach(?:ed|ing)?" + "|at|than|against" * (not is_rate)
        return bool(re.search(rf"\b(?:{words}) (?:an? |the )?#*$", self._sentence.bare[: figure.start]))

    def _between(self, figure: Figure, pair: Pair) -> Iterator[Amount]:
        sentence, one, other = self._sentence, pair.one, pair.other
        clause, way = sentence.clause(figure), self.way(figure, one)
        is_alike = one.measure.unit == other.measure.unit or None in (one.measure.unit, other.measure.unit)
        is_change = way or sentence.has(clause, "apart", "change", "rising", "falling") or pair.axis == "rule"
        if (
            is_change
            and is_alike
            and pair.axis != "whole"
            and figure.unit != TIMES
            and not self._is_a_level(figure, bool(figure.is_share and not one.measure.to_percent))
        ):
            yield from self._signed(figure, way, one, other)
        is_ratio = (
            sentence.has(clause, "ratio") or (figure.is_share and len(sentence.figures) > 1) or figure.unit == TIMES
        )
        is_share_of = bool(re.match(r" (?:share )?of\b", sentence.bare[figure.end :]))
        if not other.value or figure.in_points or not is_ratio or (pair.axis == "whole" and figure.unit == TIMES):
            return
        is_level = not way or is_share_of or self._is_a_level(figure) or figure.unit == TIMES
        is_timed = pair.axis == "time" and not (
            figure.unit == TIMES or (is_share_of and len(sentence.of_kind(PERIOD)) > 1) or "ratio" in sentence.text
        )
        if (
            is_level
            and not is_timed
            and not (figure.is_share and is_change and not way and not sentence.has(clause, "ratio"))
        ):
            ratio = one.value / other.value
            if (
                (figure.unit is None and not figure.is_limit)
                or figure.is_share
                or (figure.unit == TIMES and way * (ratio - 1) >= 0)
            ):
                yield one.combined(other, ratio, _FRACTION, f"{one.operand} ÷ {other.operand}")
            if ratio < 0:
                yield one.combined(other, -ratio, _FRACTION, f"|{one.operand} ÷ {other.operand}|")
            if figure.unit == TIMES and way < 0 < ratio < 1:
                yield one.combined(other, 1 / ratio, _FRACTION, f"{other.operand} ÷ {one.operand}")
            if pair.axis in ("columns", "stated") and not (figure.is_share or figure.is_limit):
                yield from self._rates(figure, one, other)

    def _rates(self, figure: Figure, one: Amount, other: Amount) -> Iterator[Amount]:
        """As in "$40 per order" and "3 per 1,000 orders"."""
        scales = tuple(a / b for a in one.measure.scales for b in other.measure.scales)
        per = re.search(
            r"\b(?:per|every) (\d[\d,]*|hundred|thousand|million)\b", self._sentence.text[figure.end :][:60]
        )
        size = 1 if per is None else {"h": 100, "t": 1000, "m": 10**6}.get(per[1][0]) or int(per[1].replace(",", ""))
        shown = f"{one.operand} ÷ {other.operand}" + f" × {size:,}" * (size != 1)
        yield one.combined(
            other, one.value / other.value * size, replace(one.measure, scales=scales, to_percent=()), shown
        )

    def _signed(self, figure: Figure, way: int, one: Amount, other: Amount) -> Iterator[Amount]:
        """A word of direction must agree with the result, and without one the figure's own sign must."""
        sentence, gap = self._sentence, one.value - other.value
        shown = f"{one.operand} − {other.operand}"
        results = [one.combined(other, gap, one.measure, shown)]
        if one.cells and one.cells[0].is_date:
            results = list(_days_between(one, other))
        elif figure.is_share and not figure.in_points and other.value:
            results.append(
                one.combined(
                    other, gap / abs(other.value), _FRACTION, f"({shown}) ÷ {other.operand.replace('(-', '(')}"
                )
            )
        if one.value <= 0 and other.value < 0 and (not way or sentence.is_of_outgoings):
            results += [replace(each, value=-each.value) for each in results]  # a loss grows as it goes down
        is_unsigned = figure.bracketed or sentence.has(sentence.clause(figure), "apart")
        for each in results:
            if way:
                yield from (
                    [replace(each, value=each.value if figure.value < 0 else abs(each.value))]
                    if each.value * way > 0
                    else []
                )
            else:
                yield from [each, replace(each, value=-each.value)] if is_unsigned else [each]

    def _totals(self, figure: Figure) -> Iterator[Amount]:
        subjects, sentence = self._subjects, self._sentence
        clause, names, headings = sentence.clause(figure), subjects.named(figure), subjects.headings(figure)
        lead = Span(
            max((e.end for e in sentence.figures if e.end <= figure.start and not e.is_count), default=0), clause.end
        )
        is_mean = bool(sentence.cues(lead, "average"))
        is_sum = sentence.has(lead, "whole", "joint") or not (
            is_mean or sentence.cues(lead, "apart", "change") or "ratio" in sentence.text
        )
        is_listed = len(names) > len({each.kind for each in names}) or len(subjects.near(figure, PERIOD)) > 1
        is_sum = is_sum and (
            sentence.has(clause, "whole", "joint")
            or not is_listed
            or not (sentence.has(clause, "each") or figure.is_limit)
        )
        lines = list(subjects.lines(figure, names, headings))
        for line in lines:
            parts = subjects.during(line, figure)
            own = sentence.own(figure, PERIOD)
            for some in filter(None, [parts, subjects.at(line, figure) if len(own) == 1 else []]):
                cells = [cell for each in some for cell in each.cells]
                if (
                    len(cells) > 1
                    and is_sum
                    and (cells[0].measure.unit != PERCENT or sentence.has(clause, "whole", "joint"))
                ):
                    yield from _either_sign(total_of(cells), sentence.is_of_outgoings)
                if len(cells) > 1 and is_mean:
                    yield from _either_sign(total_of(cells).divided(len(cells)), sentence.is_of_outgoings)
                    yield from _means(some)
        yield from self._across_columns(figure, lines, is_sum, is_mean)
        if is_mean and sentence.has(clause, "apart", "change", "rising", "falling"):
            yield from (each for line in lines for each in self._change_of_means(figure, line))

    def _across_columns(self, figure: Figure, lines: Sequence[Line], is_sum: bool, is_mean: bool) -> Iterator[Amount]:
        if not (is_mean or self._sentence.has(self._sentence.clause(figure), "whole", "joint")):
            return
        headings = self._subjects.near(figure, HEADING)
        named = list(self._subjects.lines(figure, self._subjects.named(figure), headings)) if headings else lines
        for place in dict.fromkeys((line.sheet, line.rows) for line in named):
            parts = [
                each
                for line in named
                if (line.sheet, line.rows) == place
                for each in self._subjects.during(line, figure)
            ]
            if len(parts) > 1:
                yield from [total(parts)] * is_sum + [mean(parts)] * is_mean

    def _change_of_means(self, figure: Figure, line: Line) -> Iterator[Amount]:
        """In accounts, a year's average is that of its opening and closing balances."""
        amounts = list(line.amounts.values())
        means = {later.when: mean([later, earlier]) for earlier, later in zip(amounts, amounts[1:], strict=False)}
        named = [each for mention in self._subjects.near(figure, PERIOD) for each in mention.periods]
        meant = [amount for when, amount in means.items() if when and any(each.meets(when) for each in named)]
        if len(meant) == 2:
            yield from self._signed(figure, self.way(figure), meant[1], meant[0])


def _means(parts: Sequence[Amount]) -> list[Amount]:
    """For each period, and for each thing."""
    things = {cell.names for each in parts for cell in each.cells}
    return [total(parts).divided(count) for count in (len(parts), len(things)) if count > 1]


def _either_sign(amount: Amount, is_outgoing: bool) -> list[Amount]:
    return [amount, replace(amount, value=-amount.value)] if is_outgoing and amount.value < 0 else [amount]


def _days_between(one: Amount, other: Amount) -> Iterator[Amount]:
    first, second = (each.cells[0].day for each in (one, other))
    if first and second:
        yield one.combined(other, (first - second).days, Measure(DAYS), f"{first} − {second}")
