"""Fuses the signals into one score, and judges whether a passage is good enough to be called an answer.

The method behind the weights and the thresholds is in docs/figures.md.
"""

from collections.abc import Sequence

from groundplan.core.protocols import Reranker
from groundplan.core.run import Match
from groundplan.core.watch import Watch
from groundplan.sources.documents.search.pool import Candidate, Pool, best_first
from groundplan.text.asking import asking, lacks_amount
from groundplan.text.contrary import displaced
from groundplan.text.quantities import quantities_in
from groundplan.text.sentences import sentences
from groundplan.text.terms import plain, terms_of

_RERANKED = 16
_PER_LOG_ODDS = 0.025
_LOWEST_LOG_ODDS = -12
_HAS_AMOUNT = 0.1
# Where a weak and a strong match begin, by the signals at hand.
_WITH_RERANKER, _WITH_VECTORS, _BY_WORDS = (0.12, 0.35), (0.35, 0.52), (0.3, 0.8)


def fuse(pool: Pool, candidates: Sequence[Candidate], *, understood: bool, to_rerank: bool = False) -> None:
    """Words count for as much as the best passage has of them: a chatty question's stray word should not lead.

    They count for less before the re-ranker, which reads them too, and for most if the encoder does not know them.
    """
    best = max((each.by_words for each in pool.candidates), default=0)
    weight = 3 if not understood else 1.5 * best if to_rerank else min(3 * best, 1)
    for each in candidates:
        each.score = each.similarity + weight * each.by_words if pool.meaning else each.by_words


def rerank(pool: Pool, reranker: Reranker, watch: Watch) -> None:
    """Two more signals for the best candidates. They only add, so the rest cannot pass those that were read."""
    for each in best_first(pool.candidates)[:_RERANKED]:
        watch.check()
        each.log_odds = reranker.score(pool.query, plain(each.passage.text))
        each.score += _PER_LOG_ODDS * max(each.log_odds - _LOWEST_LOG_ODDS, 0)
        each.score += _HAS_AMOUNT * (not lacks_amount(pool.query, plain(each.passage.body)))


def judge(pool: Pool, candidate: Candidate, *, understood: bool) -> Match:
    """The encoders say whether it is on the subject. The wording says whether it has what is asked for."""
    if (match := _by_relevance(pool, candidate, understood)) == "poor":
        return match
    asked, passage = asking(pool.query), candidate.passage
    absent = [word for word, ways in asked.words.items() if ways.isdisjoint(passage.terms)]
    if displaced(asked, absent, passage.terms, heads_too=False) or lacks_amount(pool.query, plain(passage.body)):
        return "weak"
    is_its_heading = asked.words.keys() <= set(terms_of(" ".join(passage.headings[-1:])))
    has_amount = any(each.unit and each.unit.kind in asked.kinds for each in quantities_in(passage.body))
    return "strong" if is_its_heading and has_amount else match


def _by_relevance(pool: Pool, candidate: Candidate, understood: bool) -> Match:
    # By weight alone, a word that no passage has would outweigh all others in a small collection.
    covered = sum(pool.weights[word] + 1 / len(pool.weights) for word in candidate.words) / 2
    if pool.meaning is None or not understood:
        return _level(covered, _BY_WORDS)
    passage = candidate.passage
    body = plain(passage.body)
    heading = "".join(f"{last}: " for last in passage.headings[-1:])
    parts = [heading + body[start:end] for start, end in sentences(body)] or [heading]
    near = (candidate.similarity + pool.meaning.of_best(parts)) / 2
    if candidate.log_odds is None:
        match = _level(near, _WITH_VECTORS)
    else:
        match = _level(near + _PER_LOG_ODDS * candidate.log_odds, _WITH_RERANKER)
    return "weak" if match == "poor" and covered >= _BY_WORDS[1] else match


def _level(value: float, thresholds: tuple[float, float]) -> Match:
    return "strong" if value >= thresholds[1] else "weak" if value >= thresholds[0] else "poor"
