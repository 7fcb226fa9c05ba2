"""Joins passages that stand next to each other and match about as well, since an answer often runs on."""

from collections.abc import Sequence
from itertools import takewhile
from typing import get_args

from groundplan.core.run import Match, Passage

_NEARLY = 0.7  # of the better one's score
_MOST = 3


def joined(passages: Sequence[Passage], positions: Sequence[int]) -> list[Passage]:
    """They come best first. `positions` count a document's passages in order."""
    groups: list[dict[int, Passage]] = []
    for at, passage in zip(positions, passages, strict=True):
        group = next((each for each in groups if _adjoins(each, at, passage)), None)
        if group is None:
            groups.append(group := {})
        group[at] = passage
    return [_as_one([group[at] for at in sorted(group)]) for group in groups]


def _adjoins(group: dict[int, Passage], at: int, passage: Passage) -> bool:
    best = next(iter(group.values()))
    is_beside = best.origin == passage.origin and {at - 1, at + 1} & group.keys()
    return bool(is_beside) and len(group) < _MOST and passage.score >= _NEARLY * best.score


def _as_one(parts: Sequence[Passage]) -> Passage:
    levels = zip(*(part.headings for part in parts), strict=False)
    shared = [level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels)]
    texts, above = [" > ".join(shared)], shared
    for part in parts:
        texts += [" > ".join(part.headings[len(shared) :]) if part.headings != above else "", part.body]
        above = part.headings
    changes = {
        "text": "\n\n".join(filter(None, texts)),
        "headings": shared,
        "locator": "; ".join(part.locator for part in parts),
        "match": next((match for match in get_args(Match) if any(part.match == match for part in parts)), None),
    }
    return max(parts, key=lambda part: part.score).model_copy(update=changes)
