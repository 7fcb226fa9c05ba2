"""Finds where a choice first changes, as every option's score moves along a straight line."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]
_LEVEL = 1e-12  # scores that are nearer than this tie


class Leg(NamedTuple):
    """A stretch of a weight's or a value's way, over which the scores go evenly from `start` towards `end`."""

    start: Vector
    end: Vector
    place: Callable[[float], float]
    """The weight or the value, when the scores have gone that part of the way."""


class Swap(NamedTuple):
    at: float
    enters: int
    leaves: int


class Contest:
    """Options are positions in the vectors, and of two that tie the earlier wins."""

    def __init__(self, is_chosen: NDArray[np.bool_]) -> None:
        self._chosen, self._others = np.flatnonzero(is_chosen), np.flatnonzero(~is_chosen)

    def first_swap(self, legs: Iterable[Leg]) -> Swap | None:
        for start, end, place in legs:
            slope = end - start
            if pair := self._overtaking(start, slope):  # a tie, or a jump from the leg before
                return Swap(place(0), *pair)
            part = self._meeting(start, slope)
            if part is not None and (pair := self._overtaking(start + part * slope, slope)):
                return Swap(place(part), *pair)
        return None

    def _meeting(self, start: Vector, slope: Vector) -> float | None:
        """Where the best of the others draws level with the worst of the chosen, if that is before the end.

        The lead is concave, so Newton's method from the far end reaches its root exactly, in a few passes.
        """
        part = 1.0
        while True:
            scores = start + part * slope
            best, worst = self._others[scores[self._others].argmax()], self._chosen[scores[self._chosen].argmin()]
            if not (scores[best] - scores[worst] > _LEVEL and slope[best] > slope[worst]):
                break
            earlier = max(float((start[worst] - start[best]) / (slope[best] - slope[worst])), 0)
            if earlier >= part:
                break
            part = earlier
        return part if part < 1 else None

    def _overtaking(self, scores: Vector, slope: Vector) -> tuple[int, int] | None:
        """Who enters and who leaves just past these scores, if anyone does."""
        best = _leaders(self._others, scores, slope)[0]
        worst = _leaders(self._chosen, -scores, -slope)[-1]
        is_passed = _leaders(np.sort([best, worst]), scores, slope)[0] == best
        return (int(best), int(worst)) if is_passed else None


def _leaders(options: NDArray[np.intp], *measures: Vector) -> NDArray[np.intp]:
    for measure in measures:
        own = measure[options]
        options = options[own >= own.max() - _LEVEL]
    return options
