"""Line charts of values in time. Places are percentages of the plot, from its top left."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby, pairwise
from typing import Any, ClassVar

from groundplan.core.result import figure

_PERIOD = re.compile(r"([12]\d{3})(?:[-/](0[1-9]|1[0-2])|[- ]?Q([1-4]))?", re.ASCII)
_YEAR = 365.2425 * 86_400
_MOST_DOTS = 40
_SLICES = 500
_Place = tuple[float, float]


@dataclass(frozen=True)
class Point:
    time: float
    label: str
    amount: float | None


@dataclass(frozen=True)
class Series:
    name: str
    path: str
    dots: list[_Place]


@dataclass(frozen=True)
class Lines:
    form: ClassVar[str] = "lines"
    title: str
    note: str
    summary: str
    """For a reader who cannot see it."""
    series: list[Series]
    levels: list[tuple[float, str]]
    times: list[tuple[float, str]]


def time_of(value: Any) -> float | None:
    """In years, for a year, a quarter, a month, or an ISO date or time."""
    if period := _PERIOD.fullmatch(str(value)):
        return int(period[1]) + (int(period[2] or 1) - 1) / 12 + (int(period[3] or 1) - 1) / 4
    if not re.match(r"\d{4}-\d\d-\d\d", str(value)):
        return None
    try:
        when = datetime.fromisoformat(str(value))
    except ValueError:
        return None
    return 1970 + when.replace(tzinfo=when.tzinfo or UTC).timestamp() / _YEAR


def lines(title: str, named: Mapping[str, Sequence[Point]], remarks: Sequence[str]) -> Lines | None:
    """Each series is in order of time, and together they have at least two times."""
    points = sorted((point for each in named.values() for point in each), key=lambda point: point.time)
    amounts = [point.amount for point in points if point.amount is not None]
    if not amounts or not (levels := _levels(min(amounts), max(amounts))):
        return None
    start, span = points[0].time, points[-1].time - points[0].time

    def x(point: Point) -> float:
        return round((point.time - start) / span * 100, 2)

    def y(amount: float) -> float:
        return round((levels[-1] - amount) / (levels[-1] - levels[0]) * 100, 2)

    widest, series, is_broken = max(_widest_step(points), span / _SLICES), [], False
    for name, own in named.items():
        runs = [[(x(point), y(point.amount or 0)) for point in run] for run in _unbroken(own, widest)]
        path = " ".join("M" + " L".join(f"{a:g},{b:g}" for a, b in _thinned(run)) for run in runs if len(run) > 1)
        dots = [place for run in runs for place in run if len(run) == 1 or len(own) <= _MOST_DOTS]
        series.append(Series(name, path, list({(round(a, 1), round(b)): (a, b) for a, b in dots}.values())))
        is_broken |= len(runs) > 1
    notes = [
        *remarks,
        *(["The axis does not start at zero."] if not levels[0] <= 0 <= levels[-1] else []),
        *(["A line breaks where a value is missing."] if is_broken else []),
    ]
    middle = min(points, key=lambda point: abs(x(point) - 50))
    marked = [points[0], *([middle] if 40 <= x(middle) <= 60 else []), points[-1]]
    summary = (
        f"Line chart of {title}, from {points[0].label} to {points[-1].label}. "
        f"The lowest value is {figure(min(amounts))} and the highest {figure(max(amounts))}."
    )
    ticks = [(y(level), _short(level)) for level in levels]
    return Lines(title, " ".join(notes), summary, series, ticks, [(x(point), point.label) for point in marked])


def _levels(low: float, high: float) -> list[float]:
    """Round values that span the data, and zero too unless that would flatten the line."""
    if low == high or high - low > max(abs(low), abs(high)) / 5:
        low, high = min(low, 0), max(high, 0)
    if not max(1e-300, abs(high) * 1e-6) < high - low < 1e300:
        return []
    unit = 10.0 ** math.floor(math.log10((high - low) / 5))
    step = next(unit * times for times in (1, 2, 5, 10, 20) if unit * times * 5 >= high - low)
    return [step * at for at in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _short(level: float) -> str:
    for size, letter in ((1e12, "T"), (1e9, "B"), (1e6, "M")):
        if size <= abs(level) < 1000 * size:
            return f"{level / size:.8g}{letter}"
    return f"{level:,.8g}"


def _widest_step(points: Sequence[Point]) -> float:
    """Where values come at regular times, a longer step means that one is missing."""
    steps = sorted(later.time - point.time for point, later in pairwise(points) if later.time > point.time)
    is_regular = steps[(len(steps) - 1) // 2] <= 1.15 * steps[0]  # months differ by a tenth
    return 1.5 * steps[0] if is_regular else math.inf


def _unbroken(points: Sequence[Point], widest: float) -> list[list[Point]]:
    runs: list[list[Point]] = []
    for before, point in zip([None, *points], points, strict=False):
        if point.amount is None:
            continue
        if before is None or before.amount is None or point.time - before.time > widest:
            runs.append([])
        runs[-1].append(point)
    return runs


def _thinned(places: list[_Place]) -> list[_Place]:
    """The highest and lowest in each narrow slice, so that a long series loses no spike."""
    kept = []
    for _, group in groupby(places, lambda place: int(place[0] * _SLICES / 100)):
        by_height = sorted(group, key=lambda place: place[1])
        kept += sorted({by_height[0], by_height[-1]})
    return kept
