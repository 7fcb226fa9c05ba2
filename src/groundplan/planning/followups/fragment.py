"""Tells a question that leans on the one before from one that stands alone, by its wording."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

from groundplan.planning.followups.english import STEPS, SWAP, WORDS, length_at, listed
from groundplan.planning.followups.forms import Form, Sentence
from groundplan.planning.followups.frames import plainer
from groundplan.planning.rules.english import is_verb, read
from groundplan.planning.rules.english.tokens import Token, tokenise

_MARKS = (",", ".", "?", "!", ":", ";", "…")
_SMILE = re.compile(r"(?: [:;]-?[)D]| ?[🙂😊😀😅🙏👍])+\s*$")
_SHORT, _MOST_FRAMES = 3, 4


@dataclass(frozen=True)
class Fragment:
    said: str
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
    literal: "Fragment | None" = None
    """How it reads without the frame that it fits. "How does onboarding look?" may be a question by itself."""

    @classmethod
    def of(cls, question: str) -> "Fragment":
        literal = plain = cls._literal(_SMILE.sub("", question))
        for _ in range(_MOST_FRAMES):
            if not (simpler := plain._simpler()):
                break
            plain = simpler
        if plain is literal or plain.is_whole:
            return literal
        return replace(plain, said=literal.said, alone=literal.alone, literal=literal)

    def _simpler(self) -> "Fragment | None":
        """With a frame said plainly. One may begin with a cue, as "add it back" does, or come after some."""
        tokens = tokenise(self.said)
        start, end = _opening(tokens)[0], _closing(tokens, 0)[0]
        for first, last in product(range(start + 1), (end, end + 1)):
            if first < last <= len(tokens) and _opening(tokens[:first])[0] == first:
                head, tail = self.said[: tokens[first].start], self.said[tokens[last - 1].end :]
                words = self.said[tokens[first].start : tokens[last - 1].end]
                if (plain := plainer(words)) != words:
                    return self._literal(f"{head}{plain}{tail}")
        return None

    @classmethod
    def _literal(cls, question: str) -> "Fragment":
        tokens = tokenise(question)
        start, plain, opening = _opening(tokens)
        end, closing = _closing(tokens, start)
        own = tokens[start:end]
        text, sentence = question[own[0].start : own[-1].end] if own else "", Sentence(own)
        pronouns, form = set(_references(sentence)), sentence.form
        if any(step.search(text) for step in STEPS.values()) and not sentence.covered("versus", "than", "CHANGE"):
            opening.add("and")  # "the previous year" may be the one before the earlier question's
        swap = SWAP.fullmatch(text) if form != "question" else None
        if length_at(own, 0, WORDS["reworkings"]) or (swap and swap["not"] and " not the " in text):
            opening.add("same")
        if swap and not swap["not"]:
            opening.add("instead")
        weak = {"question": {"and", "only", "also", "instead"}, "command": {"and"}}.get(form, set())
        leans = form == "part" or bool(pronouns or closing or opening - weak)
        return cls(
            question,
            question[tokens[plain].start :] if 0 < plain < len(tokens) else question,
            text,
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
    def builds_on(self) -> bool:
        """Whether it adds to the very last turn, as "same thing" and "and in May" do, and "May instead" does not."""
        return bool(self.cues - {"instead", "about"})

    def passes_over(self, start: int, end: int) -> bool:
        """Whether a stretch of what was said is missing from `text`."""
        words, kept = ([each.word for each in tokenise(text)] for text in (self.said[start:end], self.text))
        return not any(kept[at : at + len(words)] == words for at in range(len(kept)))

    @property
    def is_a_scrap(self) -> bool:
        """A few words such as "web orders" more likely narrow the earlier question than ask for a list."""
        return self.form == "phrase" and len(self.text.split()) <= 1 + _SHORT and not self.asks_for_figures

    @property
    def asks_for_figures(self) -> bool:
        return any(token.word in listed("figures") for token in tokenise(self.text))


def _opening(tokens: Sequence[Token]) -> tuple[int, int, set[str]]:
    """Where the question proper starts, where it would if it stood alone, and the cues before it."""
    at = plain = 0
    cues: set[str] = set()
    while at < len(tokens):
        is_set_off = any(each.word in _MARKS for each in tokens[at + 1 : at + 2])
        idle = tokens[at].word in _MARKS or _remark(tokens, at) or length_at(tokens, at, WORDS["asides"])
        lengths = {cue: length_at(tokens, at, words) for cue, words in WORDS["opening"].items()}
        cue = max(lengths, key=lengths.__getitem__)
        if not (length := max(lengths[cue], idle)):
            break
        cues |= set() if length == idle else {cue}
        at += length
        plain = at if cues <= {"and"} or (is_set_off and lengths[cue]) or (idle and plain == at - length) else plain
    return at, plain, cues


def _remark(tokens: Sequence[Token], at: int) -> int:
    """Its length, or 0 if none starts here."""
    end = at + length_at(tokens, at, WORDS["remarks"])
    if end in (at, len(tokens)):
        return 0
    openings = (
        WORDS["asides"],
        WORDS["remarks"],
        *(WORDS["opening"][cue] for cue in ("and", "about", "same", "instead", "only")),
    )
    is_set_off = tokens[end].word in _MARKS or tokens[end].start > tokens[end - 1].end + 2  # a dash is no token
    return (end - at) * (is_set_off or any(length_at(tokens, end, each) for each in openings))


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


def _references(sentence: Sentence) -> Iterator[str]:
    """The cue of each word that stands for something outside the sentence."""
    said = ["" if e.quoted or (e.text.isupper() and len(e.text) > 1) else e.word for e in sentence.tokens]  # not "IT"
    nouns, periods = sentence.nouns, sentence.covered("PERIOD")
    for at, (before, word, after) in enumerate(zip(["", *said], said, [*said[1:], ""], strict=False)):
        first = min(nouns, default=at)
        is_joined = any(each in (*listed("joints"), *_MARKS) for each in said[first + 1 : at])
        is_idle = word == "it" and ("to" in said[at + 2 : at + 5] or after in ("take", "cost"))  # "is it safe to"
        is_anothers = word in listed("possessives") and (first >= at or before in ("of", "for", "in"))
        if (word in listed("pronouns") or is_anothers) and not (is_joined or is_idle):
            yield "them"
        elif length_at(sentence.tokens, at, WORDS["pointers"]) and not (is_joined or "as" in said[at:]):
            yield "points"
        elif word in ("that", "this") and at not in periods and (at - 1 not in nouns or is_verb(before)):
            if word == "this" or not at or not (is_joined or at - 1 in periods or after in listed("auxiliaries")):
                yield "points" if at + 1 in nouns or after in read("grammar")["values"]["UNIT"] else "them"
        elif word == "there" and not {before, after} & {*listed("auxiliaries"), "been", "be"}:
            yield "points"
