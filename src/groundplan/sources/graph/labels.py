"""A node has any number of labels in Neo4j, and ladybug keeps it under one of them: its home."""

from collections.abc import Collection, Iterator

Labels = tuple[str, ...]
UNLABELLED = "Unlabelled"


def homes(combinations: Collection[Labels]) -> Iterator[dict[Labels, str]]:
    """The home of the nodes that have each combination, in groups within which a property must have one type."""
    for family in _families([labels for labels in combinations if labels]):
        firsts = dict.fromkeys(labels[0] for labels in family)
        if all(firsts.keys().isdisjoint(labels[1:]) for labels in family):
            yield from ({labels: first for labels in family if labels[0] == first} for first in firsts)
        else:
            shared = [label for label in family[0] if all(label in labels for labels in family)]
            yield {labels: (shared or labels)[0] for labels in family}
    if () in combinations:
        yield {(): _free(UNLABELLED, {label for labels in combinations for label in labels})}


def _families(combinations: list[Labels]) -> list[list[Labels]]:
    """Those that share a label, directly or through others."""
    kin: dict[str, set[str]] = {}
    for labels in combinations:
        joined = set(labels).union(*(kin.get(label, ()) for label in labels))
        kin |= dict.fromkeys(joined, joined)
    families: dict[str, list[Labels]] = {}
    for labels in combinations:
        families.setdefault(min(kin[labels[0]]), []).append(labels)
    return list(families.values())


def _free(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "_"
    return name
