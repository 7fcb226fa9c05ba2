"""A sentence that keeps a passage's words but for one: another number, an opposite, a "not", or another name."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import product

from groundplan.answering.claims.language.sentence import Sentence
from groundplan.answering.claims.language.words import LISTS, Key, Span, cue, key_of, listed, stem, stems_of
from groundplan.answering.claims.passages.statements import clauses, has_kin, is_negative
from groundplan.answering.claims.passages.support import Support
from groundplan.text.terms import STOP_WORDS

UP, DOWN = ("rising", "more", "better"), ("falling", "less", "worse")
DEGREES = [UP, DOWN, ("highest", "best", "obliging"), ("lowest", "worst", "obliging")]
"""Each is a kind of cue, and then the kinds that may stand for it."""
_COPIED = 0.85  # how alike the words of a near copy are
_OPPOSED_CUES = [
    (("rising", "more", "highest"), ("falling", "less", "lowest")),
    (("better", "best"), ("worse", "worst")),
]
_SIDES = [[frozenset(map(stem, side.split())) for side in sides] for sides in LISTS["opposites"]]
_OPPOSITES = [pair for one, other in _SIDES for pair in ((one, other), (other, one))]


def miscopied(support: Support, figures_too: bool = True) -> str | None:
    """Of a sentence that is nearly a copy: another number, or a word's opposite, in the same place."""
    ours = key_of(support.sentence.text)
    alike = (
        key_of(each.text) for each in support.statements if 2 * len(each.stems & support.stems) > len(support.stems)
    )
    theirs = max(alike, key=lambda each: _matcher(ours, each).ratio(), default=None)
    if theirs is None or (matcher := _matcher(ours, theirs)).ratio() < _COPIED:
        return None
    for kind, start, end, their_start, their_end in matcher.get_opcodes():
        if kind == "replace" and end - start == their_end - their_start == 1:
            one, other = ours[start], theirs[their_start]
            is_of_same_thing = ours[end : end + 1] == theirs[their_end : their_end + 1]
            if (_is_another_number(one, other) and figures_too and is_of_same_thing) or _are_opposed(one, other):
                return f'its passage has "{other}" where it has "{one}"'
    return None


def turned(support: Support) -> str | None:
    """A "not" gained or lost, or a word for its opposite. The two together cancel out."""
    sentence = support.sentence
    ours, theirs = _words(sentence.text), _words(" ".join(each.text for each in support.nearest))
    for clause, statement, other in _matching_clauses(support):
        gained, lost = _words(sentence.said(clause)), _words(statement.said(other))
        is_swapped = any(new & gained and old & lost and not (new & theirs or old & ours) for new, old in _OPPOSITES)
        is_denied = is_negative(sentence, clause)
        if is_denied == is_negative(statement, other):
            is_turned = is_swapped
        else:
            negative, positive = (sentence, statement) if is_denied else (statement, sentence)
            is_turned = not is_swapped and not _is_reworded(negative, positive)
        if is_turned:
            return "its passage says the opposite"
    return "its passage says the opposite" if _affirms_what_is_denied(support) else None


def _affirms_what_is_denied(support: Support) -> bool:
    """As "may appeal the decision" does, of "the decision is final and not open to appeal"."""
    sentence, statement = support.sentence, support.nearest[0].sentence
    if is_negative(sentence, sentence.whole):
        return False
    denied, affirmed = set[str](), set[str]()
    for clause in clauses(statement):
        (denied if is_negative(statement, clause) else affirmed).update(stems_of(statement.said(clause)))
    return bool(affirmed and support.stems & denied - affirmed) and not _is_reworded(statement, sentence)


def displaced(support: Support, foreign: frozenset[str], there: frozenset[str]) -> str | None:
    """A word in the place of another. The best statement lacks the `foreign` stems. `there` are its passage's."""
    ours, theirs = key_of(support.sentence.text), key_of(" . ".join(each.text for each in support.nearest))
    is_simple = len(clauses(support.sentence)) == 1
    joined = [] if is_simple else support.nearest[1:]
    new = foreign.difference(*(each.stems for each in joined))
    new = frozenset(each for each in new if not has_kin(each, support.nearest[0].stems))
    problem = _another_qualifier(ours, theirs, new, there)
    return problem or (_another_verb(ours, theirs, foreign & there) if is_simple else None)


def _another_qualifier(ours: Key, theirs: Key, new: frozenset[str], there: frozenset[str]) -> str | None:
    """As "the finance director" for "the sales director"."""
    kept = listed("reporting").union(map(stem, ours))
    for (before, word, after), (its_before, other, its_after) in product(_triples(ours), _triples(theirs)):
        is_same_place = before == its_before and stem(after) == stem(its_after) and after not in STOP_WORDS
        is_new = stem(word) in new and (before in ("the", "a", "an") or stem(word) in there)
        is_lost = other not in STOP_WORDS and stem(other) not in kept and not other[0].isdecimal()
        if is_same_place and is_new and is_lost and not _are_synonyms(word, other):
            return f'its passage has "{other} {after}", not "{word} {after}"'
    return None


def _another_verb(ours: Key, theirs: Key, borrowed: frozenset[str]) -> str | None:
    """As "approved" for "deferred", where the passage says "approved" of something else."""
    verbs, kept = [each for each in ours if each.endswith("ed")], set(map(stem, ours))
    new = [each for each in verbs if stem(each) in borrowed]
    lost = [each for each in theirs if each.endswith("ed") and stem(each) not in kept]
    if new and lost and not any(each in theirs for each in verbs):
        return f'its passage has "{lost[0]}", not "{new[0]}"'
    return None


def _matching_clauses(support: Support) -> Iterator[tuple[Span, Sentence, Span]]:
    """Each clause of the sentence, with the statement and its clause that has most of the same words."""
    theirs = [(each.sentence, clause) for each in support.nearest for clause in clauses(each.sentence)]
    for clause in clauses(support.sentence):
        stems = stems_of(support.sentence.said(clause)) - listed("reporting")
        shared = [len(stems & stems_of(statement.said(other))) for statement, other in theirs]
        if stems and max(shared) >= min(2, len(stems)):
            yield clause, *theirs[shared.index(max(shared))]


def _is_reworded(negative: Sentence, positive: Sentence) -> bool:
    """The "not" is in another clause, or in other words: "only staff may", or "must have" for "not without"."""
    if is_negative(negative, negative.whole) and is_negative(positive, positive.whole):
        return True
    is_obliged = bool(cue("obliging").search(positive.text)) and _adds(negative, "conditional", positive)
    return is_obliged or _adds(positive, "restricting", negative)


def _adds(sentence: Sentence, kind: str, other: Sentence) -> bool:
    """Whether it has a cue of this kind that the other lacks."""
    return any(each.lower() not in other.text.lower() for each in cue(kind).findall(sentence.text))


def _is_another_number(one: str, other: str) -> bool:
    """A shorter one may be the other, rounded."""
    return one[0].isdecimal() and other[0].isdecimal() and len(one) >= len(other) and float(one) != float(other)


def _are_opposed(one: str, other: str) -> bool:
    for up, down in _OPPOSED_CUES:
        if any(cue(*up).fullmatch(high) and cue(*down).fullmatch(low) for high, low in ((one, other), (other, one))):
            return True
    return any(stem(one) in ours and stem(other) in theirs for ours, theirs in _OPPOSITES)


def _are_synonyms(one: str, other: str) -> bool:
    return any(cue(*kinds).fullmatch(one) and cue(*kinds).fullmatch(other) for kinds in DEGREES)


def _matcher(ours: Key, theirs: Key) -> SequenceMatcher[str]:
    return SequenceMatcher(None, ours, theirs, autojunk=False)


def _triples(words: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    return zip(["", *words], words, words[1:], strict=False)


def _words(text: str) -> frozenset[str]:
    """Unlike `stems_of`, with the small ones, such as "before" and "all"."""
    return frozenset(map(stem, key_of(text)))
