"""The phrases of a question, as passes that each rewrite one kind. Those that bind tightest come first."""

from groundplan.planning.rules.items import Items
from groundplan.planning.rules.phrases import (
    asides,
    dates,
    groups,
    measures,
    nouns,
    numbers,
    order,
    periods,
    ranks,
    rates,
    tests,
    values,
)

_KINDS = (asides, nouns, periods, dates, numbers, values, measures, rates, tests, order, ranks, groups)


def parse(items: Items) -> Items:
    for each in (each for kind in _KINDS for each in kind.passes):
        items = each(items)
    return items
