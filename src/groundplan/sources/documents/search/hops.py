"""Multi-hop search with no language model.

Passages are chosen one at a time. Each next one is the best by its own relevance, by the words of the query that those
before it lack, and by how strongly they point to it.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from groundplan.core.events import Notice
from groundplan.core.watch import Watch
from groundplan.sources.documents.search import leads
from groundplan.sources.documents.search.pool import Candidate, Pool, best_first, discounted

_SEEDS = 5
_NEAR = 10  # passages found for the words that are still unmet
_FADING = 0.6  # of a seed's say, with each place
_NAMED, _UNMET, _POINTED_TO, _SHARED_NAME = 0.8, 2.0, 0.9, 0.7


def follow(
    pool: Pool, score: Callable[[Sequence[Candidate]], None], most: int, seconds: float, watch: Watch
) -> list[Candidate]:
    """`score` gives new candidates their own relevance."""
    deadline, scored = time.monotonic() + seconds, set(pool.candidates)
    named, pointed, shared = (defaultdict[Candidate, float](float) for _ in range(3))
    unmet = set(pool.weights)
    chosen: list[Candidate] = []

    def note(strengths: dict[Candidate, float], found: Iterable[leads.Lead], say: float) -> None:
        for each, strength in found:
            strengths[each] = max(strengths[each], say * strength)

    def gain(each: Candidate) -> float:
        if not chosen:
            return each.score + _NAMED / 2 * named[each]
        fresh = sum(share for word, share in each.words.items() if word in unmet)
        links = _POINTED_TO * pointed[each] + _SHARED_NAME * shared[each]
        return each.score + _NAMED * named[each] + _UNMET * fresh + links

    note(named, leads.documents_named(pool, pool.query), 1)
    while len(chosen) < most:
        watch.check()
        score([each for each in pool.candidates if each not in scored])
        scored = set(pool.candidates)
        if not (left := [each for each in best_first(scored) if each not in chosen]):
            break
        seed = max(left, key=lambda each: discounted(gain(each), each.discount))
        say = max(_FADING ** len(chosen), named[seed])
        chosen.append(seed)
        unmet -= seed.words.keys()
        if len(chosen) >= min(most, _SEEDS + 1):
            continue
        if time.monotonic() > deadline:
            watch.emit(Notice(message="The search stopped following leads at limits.hop_seconds."))
            continue
        titled = (
            lead for lead in leads.documents_named(pool, seed.passage.text) if not leads.is_same_document(lead[0], seed)
        )
        note(pointed, (*titled, *leads.references(pool, seed)), say)
        note(shared, leads.sharing_a_name(pool, seed), say)
        pool.by_words(unmet, _NEAR)
    return chosen
