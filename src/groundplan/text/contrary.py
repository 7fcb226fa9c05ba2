"""Signs that a text, though it has a question's words, speaks of something else."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

from groundplan.text.asking import Asking, bound_of, is_light, listed, synonyms
from groundplan.text.terms import STOP_WORDS, plain, terms_of

_HEDGE = re.compile(
    r"\b(no longer|previous(ly)?|former(ly)?|used to|was|were|propos(ed|al)|rejected|will be|extended to|instead of"
    r"|for example|e\.g|if approved|(is|are) not(?= \W?\d))\b",
    re.IGNORECASE,
)
_DENIAL = re.compile(r"\b(not|never|no|cannot)\b|n['’]t\b", re.IGNORECASE)


def displaced(asked: Asking, words: Collection[str], terms: Sequence[str], *, heads_too: bool = True) -> set[str]:
    """Those of the words in whose place the text has another: "car loan" for the question's "personal loan"."""
    foreign = {term for term in terms if _is_foreign(asked, term)}
    qualified = {second for first, second in pairwise(terms) if first in foreign}
    qualifying = {first for first, second in pairwise(terms) if second in foreign and heads_too}
    pairs = [(first, second) for first, second in pairwise(asked.terms) if {first, second} <= asked.words.keys()]
    others = {a for a, b in pairs if b in qualified} | {b for a, b in pairs if a in qualifying and b not in terms}
    return others.intersection(words)


def is_contrary(asked: Asking, clause: Sequence[str], passage: str) -> bool:
    """The opposite bound, another period, "outside London" for London, or a deputy director beside a director."""
    bound = bound_of(set(clause))
    ours, theirs = ({synonyms(t) for t in terms if t in listed("periods")} for terms in (asked.words, _rates(clause)))
    if (asked.bound and bound and asked.bound != bound) or (ours and theirs and ours.isdisjoint(theirs)):
        return True
    for word in asked.words.keys() & set(clause):
        for turning in (listed("negating"), listed("timing")):
            said, wanted = _before(word, clause) & turning, _before(word, asked.terms) & turning
            if said != wanted and (turning == listed("negating") or (said and wanted)):
                return True
    labels = (re.match(r"[-*•\s]*(.{1,60}?)(?: \| |: )", line) for line in plain(passage).splitlines())
    bare = {terms[0] for label in labels if label and len(terms := terms_of(label[1], asked.language)) == 1}
    return any(
        second in bare and second in asked.words and _is_foreign(asked, first) for first, second in pairwise(clause[1:])
    )


def hedge(asked: Asking, sentence: str, *, of_text: bool) -> str | None:
    """The words by which a sentence may give something other than the present rule."""
    found = (each[0] for pattern in (_HEDGE, _DENIAL)[: 1 + of_text] for each in pattern.finditer(sentence))
    return next((words for words in found if words.lower() not in asked.question.lower()), None)


def _rates(clause: Sequence[str]) -> list[str]:
    """The periods of "per month" and "monthly", but not that of "30 days"."""
    per = [second for first, second in pairwise(clause) if first in ("per", "a", "each", "everi")]
    return per + [term for term in clause if term in ("annual", "daili")]


def _before(word: str, terms: Sequence[str]) -> set[str]:
    """The term that leads to it, wherever it stands."""
    kept = [term for term in terms if term not in STOP_WORDS or term in listed("timing")]
    return {first for first, second in pairwise(kept) if second == word}


def _is_foreign(asked: Asking, term: str) -> bool:
    return term not in asked.terms and term.isalpha() and not is_light(term)
