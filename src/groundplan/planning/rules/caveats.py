"""Ways in which a query that says just what was asked may still mislead, going by the dates that the data spans."""

from collections.abc import Iterator
from datetime import date

from groundplan.planning.rules.intent import During, Intent, parts_of

_SLACK = 0.15
"""The share of a period that may be missing, since the first row seldom falls on its first day."""


def caveats(intent: Intent) -> tuple[str, ...]:
    found = [text for each in parts_of(intent) if isinstance(each, During) for text in _outside(each)]
    periods = [each for total in intent.totals for each in total.where if isinstance(each, During)]
    if not found and len({each.period for each in periods}) > 1:
        found += _unlike(periods)
    return tuple(dict.fromkeys(found))


def _outside(during: During) -> Iterator[str]:
    column, period = during.field, during.period
    if column and column.span and period.start and period.end:
        first, last = column.span
        if period.end <= first or period.start > last:
            yield f"The data has nothing {period}: {column.name} runs from {first} to {last}."


def _unlike(periods: list[During]) -> Iterator[str]:
    lengths = {}
    for column, period in ((each.field, each.period) for each in periods):
        if column and column.span and period.start and period.end:
            lengths[str(period)] = days = (period.end - period.start).days
            first: date = column.span[0]
            if (first - period.start).days > _SLACK * days:
                yield f"The data has only part of the time {period}: {column.name} starts on {first}."
    if lengths and min(lengths.values()) < (1 - _SLACK) * max(lengths.values()):
        yield f"The periods differ in length: {' and '.join(f'{n} days {name}' for name, n in lengths.items())}."
