"""Which sources' business rules a model is shown, where a large catalog has more of them than fit."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from groundplan.planning.model.catalog import Shelf
from groundplan.planning.model.definitions import named_rules
from groundplan.planning.model.tokens import tokens

Rules = Mapping[str, Sequence[str]]
"""By source."""
_MOST_TOKENS = 1_000


def rules_for(question: str, rules: Rules, shelf: Shelf, in_use: Collection[str]) -> dict[str, str]:
    """By name. A rule has the same one whichever others are shown, so a re-plan can still refer to it."""
    owners = [source for source, own in rules.items() for _ in own]
    named = list(zip(owners, named_rules([rule for own in rules.values() for rule in own]).items(), strict=True))
    costs: Counter[str] = Counter()
    for source, (name, rule) in named:
        costs[source] += tokens(f"{name}: {rule}\n")
    chosen = _chosen(question, costs, shelf, in_use) if shelf.is_large and costs.total() > _MOST_TOKENS else set(rules)
    return {name: rule for source, (name, rule) in named if source in chosen}


def _chosen(question: str, costs: Counter[str], shelf: Shelf, in_use: Collection[str]) -> set[str]:
    """All of a source's rules or none: those of the sources in use, and of the nearest others while they fit."""
    nearest = list(dict.fromkeys(each.view.name for each in shelf.ranked(question)))
    chosen = set(in_use or nearest[:1])
    left = _MOST_TOKENS - sum(costs[source] for source in chosen)
    for source in (*nearest, *costs):
        if source not in chosen and costs[source] <= left:
            chosen.add(source)
            left -= costs[source]
    return chosen
