"""The phrases of a question, as passes that each rewrite one kind. Those that bind tightest come first."""

from groundplan.planning.rules.items import Items
from groundplan.planning.rules.phrases import conditions, dates, measures, nouns, ranks

_PASSES = (*nouns.PASSES, *dates.PASSES, *conditions.PASSES, *measures.PASSES, *ranks.PASSES)


def parse(items: Items) -> Items:
    for each in _PASSES:
        items = each(items)
    return items
