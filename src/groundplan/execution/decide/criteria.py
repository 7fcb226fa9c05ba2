"""The columns that a decision ranks by, as values that can be compared and measured."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import cached_property
from math import ceil, floor
from typing import Any, Protocol

from groundplan.core.decision import Margin, Tipping, Unit
from groundplan.core.errors import QueryError
from groundplan.core.plan import Criterion
from groundplan.core.result import Result, as_dates, to_json

Key = tuple[float, ...]
"""Lower is better; equal keys tie."""


class Method(Protocol):
    """A way to rank. Its lists have an item for each row."""

    keys: list[Key]
    scores: list[float | None]

    def margin(self, chosen: int, runner_up: int) -> Margin: ...

    def tipping(self, choice: Sequence[int], runner_up: int) -> list[Tipping]: ...


@dataclass(frozen=True)
class Column:
    criterion: Criterion
    name: str
    values: list[Any]
    is_interval: bool

    @classmethod
    def of(cls, criterion: Criterion, options: Result, intervals: Collection[str]) -> "Column":
        values = as_dates(options.values(criterion.by))
        if len({isinstance(value, str) for value in values if value is not None}) > 1:
            text = next(value for value in values if isinstance(value, str))
            raise QueryError(
                f"{criterion.by} mixes numbers with text such as {text!r}, so it cannot rank. Cast it first."
            )
        name = options.columns[options.position(criterion.by)]
        return cls(criterion, name, values, name in intervals)

    @property
    def prefers_more(self) -> bool:
        return self.criterion.order == "desc"

    @property
    def has_distances(self) -> bool:
        """Text, and yes or no, can only be put in order."""
        return isinstance(self._sample, int | float | Decimal | date) and not isinstance(self._sample, bool)

    @property
    def unit(self) -> Unit | None:
        return "seconds" if self.is_interval else "days" if isinstance(self._sample, date) else None

    @cached_property
    def _sample(self) -> Any:
        return next((value for value in self.values if value is not None), None)

    def distance(self, one: int, other: int) -> float:
        a, b = self.values[one], self.values[other]
        return abs((a - b) / timedelta(days=1) if isinstance(a, date) else float(Decimal(str(a)) - Decimal(str(b))))

    def amount(self, value: Any) -> float | None:
        match value:
            case None:
                return None
            case int() | float() | Decimal():
                return float(value)
            case datetime():
                origin: datetime = self._sample
                return (value.replace(tzinfo=None) - origin.replace(tzinfo=None)).total_seconds()
            case date():
                return value.toordinal()
        raise QueryError(f"{self.criterion.by} holds {value!r}, but a weighted criterion needs numbers or dates.")

    def value_at(self, amount: float, rises: bool) -> Any:
        """The inverse of `amount`. Between two days it is the one that comes first, and beyond the calendar None."""
        try:
            if isinstance(self._sample, datetime):
                return self._sample + timedelta(seconds=amount)
            if isinstance(self._sample, date):
                return date.fromordinal((floor if rises else ceil)(round(amount, 6)))
        except (OverflowError, ValueError):
            return None
        return without_noise(amount)


def without_noise(number: float) -> float:
    """0.1 + 0.2 is 0.3."""
    return float(f"{number:.14g}")


def places(values: list[Any]) -> list[int | None]:
    """Each value's place among the distinct values, which unlike text or a date can be negated."""

    def sortable(value: Any) -> tuple[bool, Any]:
        if isinstance(value, float):
            return False, without_noise(value)
        return (False, value) if isinstance(value, int | Decimal) else (True, str(to_json(value)))

    keys = [None if value is None else sortable(value) for value in values]
    found = {key: place for place, key in enumerate(sorted({key for key in keys if key is not None}))}
    return [None if key is None else found[key] for key in keys]
