"""Tells a question that leans on the one before from one that stands alone, by its wording."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from groundplan.planning.followups.english import WORDS, length_at, listed
from groundplan.planning.rules.english import is_verb, phrases, read
from groundplan.planning.rules.english.tokens import Token, tokenise
from groundplan.planning.rules.items import Item
from groundplan.planning.rules.linking.grammar import grammar_links

Form = Literal["question", "command", "phrase", "part"]
_ANY_DAY = date(2000, 1, 1)
_NOUNS = {"name", "id", "kind", "takings", "margin", "rate", "verb", "substring", "TEXT"}
"""The tags of grammar that can still be what a question is about."""
_ASIDE = {"in", "from", "by", "per", "each", "except", "SINCE", "versus", "sort", "COMPARE", "between"}
"""Those that begin a phrase which narrows or groups, and so is not what a question is about."""
_MARKS = (",", ".", "?", "!", ":", ";")
_SHORT = 3


@dataclass(frozen=True)
class Fragment:
    alone: str
    """What was said, without an "OK, and" before it."""
    text: str
    """Without any of the words that only tie it to the earlier question."""
    cues: frozenset[str]
    """What those words say: keys of `opening` in english.toml, `them` for a pronoun, and `points` for "that store"."""
    form: Form
    """A `phrase` has no verb, as in "sales by month". A `part` lacks what it is about."""
    leans: bool
    """Whether it cannot be a question by itself."""

    @classmethod
    def of(cls, question: str) -> "Fragment":
        tokens = tokenise(question)
        start, plain, opening = _opening(tokens)
        end, closing = _closing(tokens, start)
        own = tokens[start:end]
        pronouns, form = set(_pronouns(own)), _form(own)
        weak = {"question": {"and", "only", "also", "instead"}, "command": {"and"}}.get(form, set())
        leans = form == "part" or bool(pronouns or closing or opening - weak)
        return cls(
            question[tokens[plain].start :] if 0 < plain < len(tokens) else question,
            question[own[0].start : own[-1].end] if own else "",
            frozenset(opening | closing | pronouns),
            form,
            leans,
        )

    @property
    def is_whole(self) -> bool:
        """Whether nothing suggests that it follows another. A short command might, as "show the North" does."""
        is_short = self.form == "command" and len(self.text.split()) <= 1 + _SHORT
        return not (self.leans or self.cues or is_short) and self.form != "phrase"

    @property
    def asks_for_figures(self) -> bool:
        return any(token.word in listed("figures") for token in tokenise(self.text))


def _opening(tokens: Sequence[Token]) -> tuple[int, int, set[str]]:
    """Where the question proper starts, where it would if it stood alone, and the cues before it."""
    at = plain = 0
    cues: set[str] = set()
    while at < len(tokens):
        is_set_off = any(each.word in _MARKS for each in tokens[at + 1 : at + 2])
        idle = tokens[at].word in _MARKS or (is_set_off and tokens[at].word in listed("remarks"))
        lengths = {cue: length_at(tokens, at, words) for cue, words in WORDS["opening"].items()}
        cue = max(lengths, key=lengths.__getitem__)
        if not (length := lengths[cue] or idle or length_at(tokens, at, WORDS["asides"])):
            break
        cues |= {cue} if lengths[cue] else set()
        at += length
        plain = at if cues <= {"and"} or (is_set_off and lengths[cue]) or (idle and plain == at - 1) else plain
    return at, plain, cues


def _closing(tokens: Sequence[Token], start: int) -> tuple[int, set[str]]:
    end = len(tokens)
    cues: set[str] = set()
    while end > start:
        lengths = {cue: length_at(tokens, end, words, backwards=True) for cue, words in WORDS["closing"].items()}
        cue = max(lengths, key=lengths.__getitem__)
        idle = tokens[end - 1].word in _MARKS or length_at(tokens, end, WORDS["endings"], backwards=True)
        if not (length := lengths[cue] or idle):
            break
        cues |= {cue} if lengths[cue] else set()
        end -= length
    return max(start, end), cues


def _pronouns(tokens: Sequence[Token]) -> Iterator[str]:
    said = ["" if each.quoted or (each.text.isupper() and len(each.text) > 1) else each.word for each in tokens]
    nouns, periods = _nouns(tokens), _covered(tokens, {"PERIOD"})
    for at, word in enumerate(said):
        before, after = said[at - 1] if at else "", said[at + 1] if at + 1 < len(said) else ""
        first = min(nouns, default=at)
        is_joined = first < at and any(each in (*listed("joints"), *_MARKS) for each in said[first + 1 : at])
        if word == "it" and ("to" in said[at + 2 : at + 5] or after in ("take", "cost")):
            continue  # "is it allowed to", "how long does it take"
        if (word in listed("pronouns") and not is_joined) or (
            word in listed("possessives") and not is_joined and (first >= at or before in ("of", "for", "in"))
        ):
            yield "them"
        elif length_at(tokens, at, WORDS["pointers"]) and not (is_joined or "as" in said[at:]):
            yield "points"
        elif word in ("that", "this") and at not in periods and (at - 1 not in nouns or is_verb(before)):
            if word == "this" or not (is_joined or at - 1 in periods or after in listed("auxiliaries")) or not at:
                yield "points" if at + 1 in nouns or after in read("grammar")["values"]["UNIT"] else "them"
        elif word == "there" and not {before, after} & {*listed("auxiliaries"), "been", "be"}:
            yield "points"


def _form(tokens: Sequence[Token]) -> Form:
    said = [token.word for token in tokens]
    nouns, asides = _nouns(tokens), _covered(tokens, _ASIDE, starts=True)
    commands = [each.split()[0] for text in read("grammar")["commands"].values() for each in phrases(text)]
    clause = next((at for at, word in enumerate(said) if word in listed("questions") and at - 1 not in nouns), None)
    clause = said.index(",") + 1 if clause is None and "," in said and 0 in asides else clause or 0
    first, second, third = [*said[clause:], "", "", ""][:3]
    is_asked = first in (*listed("questions"), *listed("auxiliaries"))
    if (first, second) == ("how", "many") and (clause + 2 not in nouns or is_verb(third)) and not _counts(said, nouns):
        return "part"
    verb = next((at for at in range(clause, len(said)) if said[at] in listed("auxiliaries")), len(said))
    is_unnamed = nouns.isdisjoint(range(clause, verb)) and _covered(tokens, {"UNIT"}).isdisjoint(range(clause, verb))
    is_picking = first == "which" or (first == "what" and verb > clause + 1) or (first, second) == ("how", "much")
    is_named_later = (
        verb < len(said) - 1 and said[verb + 1] in ("the", "a", "an", "my", "our") and said[verb][:2] != "ha"
    )
    if (
        is_picking
        and is_unnamed
        and not is_named_later
        and said[verb : verb + 1] not in (["do"], ["does"], ["did"], ["can"])
    ):
        return "part"  # "what share were late", "which have no orders"
    if first in ("what", "who") and second in listed("auxiliaries") and clause + 2 in asides:
        return "question"  # "who is in Sales"
    about, is_aside = [], False
    for at in range(clause, len(said)):
        is_aside = at in asides or (is_aside and said[at] not in (",", *listed("auxiliaries")))
        about += [at] if at in nouns and not is_aside and said[at] != "see" else []
    if not about:
        return "part"
    if is_asked or first in (*commands, "explain", "describe", "compare", "count"):
        return "question" if is_asked else "command"
    # Some scripts put no spaces between words.
    is_long = len(nouns) > 1 or len(said[about[0]].encode()) > 2 * len(said[about[0]]) > 8
    return "phrase" if is_long or (len(said) > 1 and not {*said}.isdisjoint(listed("figures"))) else "part"


def _counts(said: Sequence[str], nouns: set[int]) -> bool:
    """Whether "how many" has a noun after some other word, as in "how many different" and "how many cancelled"."""
    start = said.index("many") + 1
    stops = (*listed("auxiliaries"), *listed("prepositions"), *listed("pronouns"))
    words = next((range(start, at) for at in range(start, len(said)) if said[at] in stops), range(start, len(said)))
    return any(
        (at in nouns and not is_verb(said[at])) or said[at] in ("days", "weeks", "months", "years", "times")
        for at in words
    )


def _nouns(tokens: Sequence[Token]) -> set[int]:
    """The places of the words that could name something."""
    links = (each for each in grammar_links(tokens, _ANY_DAY) if _NOUNS.isdisjoint(map(_tag, each.items)))
    grammar = {at for link in links for at in range(link.start, link.end)}
    small = {*listed("auxiliaries"), *listed("questions"), *listed("pronouns"), "that", "down"}
    return {
        at for at, each in enumerate(tokens) if at not in grammar and each.word not in small and each.word[:1].isalnum()
    }


def _tag(item: Item) -> str:
    """A verb such as "store" may be a noun, whatever its tag."""
    return "verb" if item.value == "verb" else item.tag


def _covered(tokens: Sequence[Token], tags: set[str], *, starts: bool = False) -> set[int]:
    links = (each for each in grammar_links(tokens, _ANY_DAY) if each.items and each.items[0].tag in tags)
    return {at for link in links for at in range(link.start, link.start + 1 if starts else link.end)}
