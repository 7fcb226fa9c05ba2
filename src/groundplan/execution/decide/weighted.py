"""Ranking by a weighted sum of min-max scaled values, and how far a weight or a value is from changing the choice."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from math import inf, isfinite

import numpy as np

from groundplan.core.decision import Margin, Tipping
from groundplan.core.errors import QueryError
from groundplan.core.result import to_json
from groundplan.execution.decide.criteria import Column, Key, without_noise
from groundplan.execution.decide.crossing import Contest, Leg, Vector

_LACKING = 2  # taken from a score, it puts an option after all that have every value
_Move = tuple[float, Tipping]
"""With its size, as a part of all the weights or of the column's range."""


class Weighted:
    """`eligible` is in the order that settles ties. They alone set the scales, so an excluded outlier has no say."""

    def __init__(self, columns: Sequence[Column], eligible: list[int]) -> None:
        self._columns, self._rows = columns, eligible
        self._weights = [column.criterion.weight or 0 for column in columns]
        self._total = sum(self._weights) or 1
        amounts = [np.array([*map(column.amount, column.values)], float) for column in columns]
        gains = [_gain(c, _scaled(each, each[eligible], c.name)) for c, each in zip(columns, amounts, strict=True)]
        scores = self._score(gains, self._weights)
        # Rounded, so that options whose scores are equal on paper do tie.
        rounded, lacking = scores.round(12).tolist(), _lacking(amounts, self._weights)
        self.keys: list[Key] = [(lacks, -score) for lacks, score in zip(lacking.tolist(), rounded, strict=True)]
        self.scores: list[float | None] = [None] * len(rounded)
        for row in eligible:
            self.scores[row] = rounded[row]
        self._amounts, self._gains = [each[eligible] for each in amounts], [each[eligible] for each in gains]
        self._standing = (scores - _LACKING * lacking)[eligible]

    def margin(self, chosen: int, runner_up: int) -> Margin:
        (lacks, ahead), (other_lacks, behind) = self.keys[chosen], self.keys[runner_up]
        if lacks != other_lacks:
            by = next(c.name for c in self._columns if c.criterion.weight and c.values[runner_up] is None)
            return Margin(chosen=chosen, runner_up=runner_up, by=by, gap=None)
        gap = round(behind - ahead, 12)
        return Margin(chosen=chosen, runner_up=runner_up, by=None, gap=gap, share=gap)

    def tipping(self, choice: Sequence[int], runner_up: int) -> list[Tipping]:
        contest = Contest(np.isin(self._rows, choice))
        contenders = [self._rows.index(runner_up), self._rows.index(choice[-1])]
        counting = {column.name: at for at, column in enumerate(self._columns) if self._weights[at]}
        weights = [move for at in range(len(self._columns)) for move in self._weight_moves(contest, at)]
        values = [move for at in counting.values() for move in self._value_moves(contest, at, contenders)]
        return [each for moves in (weights, values) for _, each in sorted(moves, key=lambda move: round(move[0], 9))]

    def _score(self, gains: Sequence[Vector], weights: Sequence[float]) -> Vector:
        parts = [weight / self._total * gain for weight, gain in zip(weights, gains, strict=True)]
        return np.asarray(np.sum(parts, axis=0))

    def _weight_moves(self, contest: Contest, at: int) -> Iterator[_Move]:
        now, total = self._weights[at], sum(self._weights)
        without, with_it = ([*self._weights[:at], weight, *self._weights[at + 1 :]] for weight in (0, 1))
        behind = _LACKING * _lacking(self._amounts, with_it)
        start, rest = self._score(self._gains, self._weights) - behind, self._score(self._gains, without)
        ways = {True: [Leg(start, self._gains[at] - behind, lambda part: now + total * part / (1 - part))]}
        if now and any(without):
            dropped = rest - _LACKING * _lacking(self._amounts, without)  # with no weight, a NULL does no harm
            ways[False] = [Leg(start, rest - behind, lambda part: now * (1 - part)), Leg(dropped, dropped, lambda _: 0)]
        for rises, legs in ways.items():
            if (swap := contest.first_swap(legs)) and isfinite(swap.at):
                name, enters, leaves = self._columns[at].name, self._rows[swap.enters], self._rows[swap.leaves]
                point = without_noise(swap.at)
                found = Tipping(kind="weight", by=name, now=now, at=point, rises=rises, enters=enters, leaves=leaves)
                yield abs(point - now) / self._total, found

    def _value_moves(self, contest: Contest, at: int, contenders: list[int]) -> list[_Move]:
        """Those of the two at the cut-off, and of an option at an end of the scale if it has less far to go."""
        amounts = self._amounts[at]
        if not self._columns[at].has_distances or np.count_nonzero(~np.isnan(amounts)) < 2:
            return []
        ends = {int(np.nanargmin(amounts)), int(np.nanargmax(amounts))}.difference(contenders)
        own = [move for option in contenders if (move := self._value_move(contest, at, option))]
        others = (self._value_move(contest, at, option) for option in sorted(ends))
        return [*own, *(move for move in others if move and all(move[0] < size for size, _ in own))]

    def _value_move(self, contest: Contest, at: int, option: int) -> _Move | None:
        """The shorter way, up or down. Either may do, since a value that moves can take the scale with it."""
        column, amounts, row = self._columns[at], self._amounts[at], self._rows[option]
        now, spread = float(amounts[option]), float(np.nanmax(amounts) - np.nanmin(amounts))
        moves = []
        for rises in () if np.isnan(now) else (True, False):
            legs = (Leg(self._with(at, a), self._with(at, b), place) for a, b, place in _way(amounts, option, rises))
            swap = contest.first_swap(legs)
            if swap and isfinite(swap.at) and (point := column.value_at(swap.at, rises)) is not None:
                found = Tipping(
                    kind="value",
                    by=column.name,
                    row=row,
                    now=to_json(column.values[row]),
                    at=to_json(point),
                    rises=rises,
                    unit=column.unit,
                    enters=self._rows[swap.enters],
                    leaves=self._rows[swap.leaves],
                )
                moves.append((abs(swap.at - now) / (spread or 1), found))
        return min(moves, key=lambda move: move[0], default=None)

    def _with(self, at: int, scaled: Vector) -> Vector:
        """The standing, were a column's values scaled thus."""
        standing = self._standing
        for column, weight, gain in zip(self._columns, self._weights, self._gains, strict=True):
            if column.name == self._columns[at].name:
                standing = standing + weight / self._total * (_gain(column, scaled) - gain)
        return standing


def _scaled(amounts: Vector, among: Vector, name: str) -> Vector:
    """0 for the least of `among` and 1 for the greatest. NaN for a NULL, and for all if none differ."""
    known = among[~np.isnan(among)]
    low, high = (float(known.min()), float(known.max())) if known.size else (0, 0)
    if not isfinite(high - low):
        raise QueryError(f"The values of {name} are too far apart to be scaled. Divide them first.")
    return (amounts - low) / (high - low) if high > low else np.full_like(amounts, np.nan)


def _gain(column: Column, scaled: Vector) -> Vector:
    return np.where(np.isnan(scaled), 0, scaled if column.prefers_more else 1 - scaled)


def _lacking(amounts: Sequence[Vector], weights: Sequence[float]) -> Vector:
    counting = [np.isnan(each) & bool(weight) for each, weight in zip(amounts, weights, strict=True)]
    return np.asarray(np.any(counting, axis=0), float)


def _way(amounts: Vector, option: int, rises: bool) -> Iterator[Leg]:
    """A column's scaled values as one option's value rises or falls without end.

    Between the others' extremes only its own moves. Beyond them it is an end of the scale and squeezes the others
    towards the far end, evenly in the reciprocal of the range.
    """
    others = np.delete(amounts, option)
    now, low, high = float(amounts[option]), float(np.nanmin(others)), float(np.nanmax(others))
    ahead = sorted({stop for stop in (low, high) if (stop > now if rises else stop < now)}, reverse=not rises)
    for begin, end in pairwise([now, *ahead, inf if rises else -inf]):
        if low <= min(begin, end) and max(begin, end) <= high:
            first, last = ((amounts - low) / (high - low) for _ in range(2))
            first[option], last[option] = (begin - low) / (high - low), (end - low) / (high - low)
            yield Leg(first, last, partial(_between, begin, end))
        else:
            is_top = max(begin, end) > high
            far = low if is_top else high
            squeeze = [1 / abs(each - far) if high > low else 0 for each in (begin, end)]
            first, last = ((amounts - far) * each + (not is_top) for each in squeeze)
            first[option] = last[option] = is_top
            yield Leg(first, last, partial(_beyond, begin, end, far))


def _between(begin: float, end: float, part: float) -> float:
    return begin + part * (end - begin)


def _beyond(begin: float, end: float, far: float, part: float) -> float:
    return far + 1 / _between(1 / (begin - far), 1 / (end - far), part) if part else begin
