"""Ranking by criteria in order: a later one only separates options that are level on those before it."""

from collections.abc import Sequence
from math import isfinite

from groundplan.core.decision import Margin, Tipping
from groundplan.core.result import to_json
from groundplan.execution.decide.criteria import Column, Key, places


class InOrder:
    def __init__(self, columns: Sequence[Column], options: int) -> None:
        self._columns = [each for at, each in enumerate(columns) if all(c.name != each.name for c in columns[:at])]
        self._places = [places(column.values) for column in self._columns]
        self.keys: list[Key] = [()] * options
        self.scores: list[float | None] = []
        for column, own in zip(self._columns, self._places, strict=True):
            sign = -1 if column.prefers_more else 1
            self.keys = [(*key, at is None, sign * (at or 0)) for key, at in zip(self.keys, own, strict=True)]

    def margin(self, chosen: int, runner_up: int) -> Margin:
        if self.keys[chosen] == self.keys[runner_up]:
            return Margin(chosen=chosen, runner_up=runner_up, by=None, gap=0, share=0)
        column = self._consulted(chosen, runner_up)[-1]
        is_measured = column.has_distances and column.values[runner_up] is not None
        if not (is_measured and isfinite(gap := column.distance(chosen, runner_up))):
            return Margin(chosen=chosen, runner_up=runner_up, by=column.name, gap=None)
        pair = column.values[chosen], column.values[runner_up]
        share = None if column.unit == "days" else gap / max(abs(float(each)) for each in pair)
        return Margin(chosen=chosen, runner_up=runner_up, by=column.name, gap=gap, unit=column.unit, share=share)

    def tipping(self, choice: Sequence[int], runner_up: int) -> list[Tipping]:
        """Either of the two at the cut-off may pass the other's value. No other option has less far to go."""
        last = choice[-1]
        return [
            Tipping(
                kind="value",
                by=column.name,
                row=row,
                now=to_json(column.values[row]),
                at=to_json(column.values[other]),
                rises=column.prefers_more == (row == runner_up),
                unit=column.unit,
                enters=runner_up,
                leaves=last,
            )
            for column in self._consulted(last, runner_up)
            if column.has_distances and column.values[runner_up] is not None
            for row, other in ((runner_up, last), (last, runner_up))
        ]

    def _consulted(self, one: int, other: int) -> list[Column]:
        """Up to the first that tells them apart."""
        differing = (at for at, own in enumerate(self._places) if own[one] != own[other])
        return self._columns[: next(differing, len(self._columns)) + 1]
