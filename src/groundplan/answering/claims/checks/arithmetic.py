"""Redoes the computation that a sentence describes: a difference, a change, a ratio, a share, a total or an average."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from groundplan.answering.claims.evidence.amounts import Amount, Line, mean, total, total_of
from groundplan.answering.claims.language.figures import DAYS, PERCENT, TIMES, Figure, Measure
from groundplan.answering.claims.language.mentions import HEADING, PERIOD
from groundplan.answering.claims.language.words import Span
from groundplan.answering.claims.reading.pairs import Pair, Pairs
from groundplan.answering.claims.reading.subjects import Subjects

_OF_RANK = re.compile(r"(?i)lead|led|trail")
_RATIO = re.compile(r"(?i)\bratios?\b")
_FRACTION = Measure(to_percent=(100,))
_CHANGING = ("apart", "change", "rising", "falling")
_MAY_LEAD_TO_A_TOTAL = ("added", "up", "met", "led", "leads")
_LEVEL = re.compile(r"\b(?:to|from|reach(?:ed|ing)?|at|than|against) (?:an? |the )?#*$")  # "rose to 40" is no change
_LEVEL_OF_A_RATE = re.compile(r"\b(?:to|from|reach(?:ed|ing)?) (?:an? |the )?#*$")  # "grew at 4%" is a rise of 4%
_SHARE_OF = re.compile(r" (?:share )?of\b")
_PER = re.compile(r"\b(?:per|every) (\d[\d,]*|hundred|thousand|million)\b")
_MOST_ROUNDING = 0.15
_SIZES = {"hundred": 100, "thousand": 1000, "million": 10**6}


def way_of(subjects: Subjects, word: Span, of: Amount | None = None) -> int:
    """1 for more and -1 for less. What is better depends on what is measured."""
    way = 1 if subjects.sentence.cues(word, "rising", "more", "better") else -1
    if of and of.cells and subjects.sentence.cues(word, "better", "worse"):
        is_of_rank = _OF_RANK.match(subjects.sentence.said(word))
        facts, cell = subjects.facts, of.cells[0]
        return way * ((facts.ranked_way(cell) or 1) if is_of_rank else facts.polarity(cell))
    return way


class Arithmetic:
    def __init__(self, subjects: Subjects, pairs: Pairs) -> None:
        self._subjects, self._pairs = subjects, pairs

    def redo(self, figure: Figure, also: Sequence[Pair] = ()) -> Amount | None:
        """`also` are pairs from outside the tables."""
        if figure.is_limit and not (self._subjects.named(figure) or self._subjects.headings(figure)):
            return None
        results = _Computations(self._subjects, figure).results(self._pairs, also)
        if figure.is_count and figure.bound == "exactly" and not figure.in_words:
            # "0" and "1" are counts, and would otherwise be what any part over its whole rounds to.
            figure = replace(figure, step=min(1, _MOST_ROUNDING * 2 * figure.value))
        return next((each for each in results if figure.states(each.value, each.measure)), None)


class _Computations:
    """Only those that one figure's words call for, since among all computations some would match any figure."""

    def __init__(self, subjects: Subjects, figure: Figure) -> None:
        self._subjects, self._sentence, self._figure = subjects, subjects.sentence, figure
        self._clause = self._sentence.clause(figure)
        self._direction = subjects.cells.direction_word(figure, "better", "worse")
        self._is_a_level = bool(_LEVEL.search(self._sentence.before(figure)))

    def results(self, pairs: Pairs, also: Sequence[Pair]) -> Iterator[Amount]:
        word = self._direction
        if self._is_a_level or not word or self._sentence.said(word).lower() in _MAY_LEAD_TO_A_TOTAL:
            yield from self._totals()
        for pair in (*pairs.of(self._figure), *also):
            way = way_of(self._subjects, word, pair.one) if word else 0
            if self._may_be_a_difference(pair):
                yield from self._signed(way, pair.one, pair.other)
            if pair.other.value and self._may_be_a_ratio(pair):
                yield from self._ratios(way, pair)

    def _says(self, *cues: str) -> bool:
        return self._sentence.has(self._clause, *cues)

    def _is_of_a_change(self, pair: Pair) -> bool:
        return bool(self._direction) or self._says(*_CHANGING) or pair.axis == "rule"

    def _may_be_a_difference(self, pair: Pair) -> bool:
        figure, units = self._figure, {pair.one.measure.unit, pair.other.measure.unit} - {None}
        if len(units) > 1 or pair.axis == "whole" or figure.unit == TIMES or not self._is_of_a_change(pair):
            return False
        is_a_rate = figure.is_share and not pair.one.measure.to_percent
        return not (_LEVEL_OF_A_RATE.search(self._sentence.before(figure)) if is_a_rate else self._is_a_level)

    def _may_be_a_ratio(self, pair: Pair) -> bool:
        sentence, figure = self._sentence, self._figure
        if figure.in_points:
            return False
        if figure.unit == TIMES:
            return pair.axis != "whole"
        is_share_of = _SHARE_OF.match(sentence.after(figure))
        spans_periods = (is_share_of and len(sentence.of_kind(PERIOD)) > 1) or _RATIO.search(sentence.text)
        if pair.axis == "time" and not spans_periods:
            return False
        if self._direction and not (is_share_of or self._is_a_level):  # "rose 5%"
            return False
        is_a_bare_change = not self._direction and self._is_of_a_change(pair)  # "a change of 5%"
        return self._says("ratio") or (figure.is_share and len(sentence.figures) > 1 and not is_a_bare_change)

    def _ratios(self, way: int, pair: Pair) -> Iterator[Amount]:
        figure, one, other = self._figure, pair.one, pair.other
        ratio, shown = one.value / other.value, f"{one.operand} ÷ {other.operand}"
        is_a_multiple, is_plain = figure.unit == TIMES, figure.unit is None and not figure.is_limit
        if is_plain or figure.is_share or (is_a_multiple and way * (ratio - 1) >= 0):
            yield one.combined(other, ratio, _FRACTION, shown)
        if ratio < 0:
            yield one.combined(other, -ratio, _FRACTION, f"|{shown}|")
        if is_a_multiple and way < 0 < ratio < 1:  # "3 times lower"
            yield one.combined(other, 1 / ratio, _FRACTION, f"{other.operand} ÷ {one.operand}")
        if pair.axis in ("columns", "stated") and not (figure.is_share or figure.is_limit):
            yield self._rate(one, other)

    def _rate(self, one: Amount, other: Amount) -> Amount:
        """As in "$40 per order" and "3 per 1,000 orders"."""
        scales = tuple(a / b for a in one.measure.scales for b in other.measure.scales)
        per = _PER.search(self._sentence.text[self._figure.end :][:60])
        size = (_SIZES.get(per[1]) or int(per[1].replace(",", ""))) if per else 1
        shown = f"{one.operand} ÷ {other.operand}" + ("" if size == 1 else f" × {size:,}")
        measure = replace(one.measure, scales=scales, to_percent=())
        return one.combined(other, one.value / other.value * size, measure, shown)

    def _signed(self, way: int, one: Amount, other: Amount) -> Iterator[Amount]:
        """A word of direction must agree with the difference, and without one the figure's own sign must."""
        results = self._differences(one, other)
        if one.value <= 0 and other.value < 0 and (not way or self._sentence.is_of_outgoings):
            results += [_negated(each) for each in results]  # a loss grows as it goes down
        for each in results:
            if not way:
                yield each
                if self._figure.bracketed or self._says("apart"):
                    yield _negated(each)
            elif each.value * way > 0:
                yield each if self._figure.value < 0 else replace(each, value=abs(each.value))

    def _differences(self, one: Amount, other: Amount) -> list[Amount]:
        if one.cells and one.cells[0].is_date:
            day, since = one.cells[0].day, other.cells[0].day
            return [one.combined(other, (day - since).days, Measure(DAYS), f"{day} − {since}")] if day and since else []
        gap, shown = one.value - other.value, f"{one.operand} − {other.operand}"
        results = [one.combined(other, gap, one.measure, shown)]
        if self._figure.is_share and not self._figure.in_points and other.value:
            base = other.operand.replace("(-", "(")
            results.append(one.combined(other, gap / abs(other.value), _FRACTION, f"({shown}) ÷ {base}"))
        return results

    def _totals(self) -> Iterator[Amount]:
        subjects, sentence, figure = self._subjects, self._sentence, self._figure
        earlier = (each.end for each in sentence.figures if each.end <= figure.start and not each.is_count)
        words = Span(max(earlier, default=0), self._clause.end)
        is_sum, is_mean = self._may_be_a_sum(words), bool(sentence.cues(words, "average"))
        lines = list(subjects.lines(figure, subjects.named(figure), subjects.headings(figure)))
        for line in lines:
            yield from self._along(subjects.during(line, figure), is_sum, is_mean)
            if len(sentence.own(figure, PERIOD)) == 1:
                yield from self._along(subjects.at(line, figure), is_sum, is_mean)
        if is_mean or self._says("whole", "joint"):
            yield from self._across_columns(lines, is_sum, is_mean)
        if is_mean and self._says(*_CHANGING):
            yield from (each for line in lines for each in self._change_of_means(line))

    def _may_be_a_sum(self, words: Span) -> bool:
        """Not where the words call for something else, nor in "A and B each had 40"."""
        sentence, figure, names = self._sentence, self._figure, self._subjects.named(self._figure)
        is_another = (
            sentence.cues(words, "average") or sentence.cues(words, "apart", "change") or _RATIO.search(sentence.text)
        )
        if is_another and not sentence.has(words, "whole", "joint"):
            return False
        is_listed = len(names) > len({each.kind for each in names}) or len(self._subjects.near(figure, PERIOD)) > 1
        return self._says("whole", "joint") or not (is_listed and (self._says("each") or figure.is_limit))

    def _along(self, parts: Sequence[Amount], is_sum: bool, is_mean: bool) -> Iterator[Amount]:
        """Of one measure. An average may be for each cell, for each period or for each thing."""
        cells = [cell for each in parts for cell in each.cells]
        if len(cells) < 2:
            return
        if is_sum and (cells[0].measure.unit != PERCENT or self._says("whole", "joint")):
            yield from self._either_sign(total_of(cells))
        if is_mean:
            yield from self._either_sign(total_of(cells).divided(len(cells)))
            things = {cell.names for cell in cells}
            yield from (total(parts).divided(count) for count in (len(parts), len(things)) if count > 1)

    def _either_sign(self, amount: Amount) -> list[Amount]:
        return [amount, _negated(amount)] if amount.value < 0 and self._sentence.is_of_outgoings else [amount]

    def _across_columns(self, lines: Sequence[Line], is_sum: bool, is_mean: bool) -> Iterator[Amount]:
        subjects, figure = self._subjects, self._figure
        if headings := subjects.near(figure, HEADING):
            lines = list(subjects.lines(figure, subjects.named(figure), headings))
        for place in dict.fromkeys((line.sheet, line.rows) for line in lines):
            parts = [
                each for line in lines if (line.sheet, line.rows) == place for each in subjects.during(line, figure)
            ]
            if is_sum and len(parts) > 1:
                yield total(parts)
            if is_mean and len(parts) > 1:
                yield mean(parts)

    def _change_of_means(self, line: Line) -> Iterator[Amount]:
        """In accounts, a year's average is that of its opening and closing balances."""
        means = {later.when: mean([later, earlier]) for earlier, later in pairwise(line.amounts.values())}
        named = [each for mention in self._subjects.near(self._figure, PERIOD) for each in mention.periods]
        meant = [amount for when, amount in means.items() if when and any(each.meets(when) for each in named)]
        if len(meant) == 2:
            way = way_of(self._subjects, self._direction) if self._direction else 0
            yield from self._signed(way, meant[1], meant[0])


def _negated(amount: Amount) -> Amount:
    return replace(amount, value=-amount.value)
