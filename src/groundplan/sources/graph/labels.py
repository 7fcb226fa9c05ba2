"""A node has one label in ladybug, and any number in Neo4j. The one is chosen so that it finds all its nodes."""

from collections.abc import Collection

Labels = tuple[str, ...]
UNLABELLED = "Unlabelled"


def homes(combinations: Collection[Labels]) -> dict[Labels, str]:
    """For the labels that nodes have together, the one that they are kept under."""
    taken = {label for labels in combinations for label in labels}
    chosen: dict[Labels, str] = {}
    for family in _families([labels for labels in combinations if labels]):
        firsts = {labels[0] for labels in family}
        if all(firsts.isdisjoint(labels[1:]) for labels in family):
            chosen |= {labels: labels[0] for labels in family}
        elif shared := [label for label in family[0] if all(label in labels for labels in family)]:
            chosen |= dict.fromkeys(family, shared[0])
        else:
            chosen |= dict.fromkeys(family, _free("_or_".join(sorted(firsts)), taken))
    return chosen | {(): _free(UNLABELLED, taken)}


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
    taken.add(name)
    return name
