"""The sentences of passages, and what is compared between one of them and a sentence that is checked."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from groundplan.answering.claims.language.figures import Figure, unit_of
from groundplan.answering.claims.language.mentions import PERIOD
from groundplan.answering.claims.language.sentence import Sentence, plain_sentence
from groundplan.answering.claims.language.words import Span, blanked, key_of, listed, stems_of
from groundplan.core.run import Passage, PassageCite
from groundplan.text.sentences import sentences
from groundplan.text.terms import is_english

_MARKUP = re.compile(r"[*_`]{1,3}(?=\S)|(?<=\S)[*_`]{1,3}|^[-*•] ")
_CLAUSE_BREAK = re.compile(
    r"[;:]|,? \b(?:but|while|whereas|unless|except|otherwise|although|though|however|provided|if|and)\b|, (?!\d)"
)
_NO_DENIAL = re.compile(r" (?:be )?(?:later|earlier|more|less|fewer|only|exceed)\b|[,.]")
_BOUND_IN_TIME = re.compile(r"(?i)\b(?:(?P<upper>within|before|until)|after|beyond) (?:the )?$")


@dataclass(frozen=True)
class Statement:
    """One sentence of a passage."""

    cite: PassageCite
    text: str
    above: str
    """Its document's name and date, its headings, and what leads into its list or table."""
    decimal_comma: bool

    @cached_property
    def stems(self) -> frozenset[str]:
        return stems_of(self.text)

    @cached_property
    def context(self) -> frozenset[str]:
        """Its own stems and those above it."""
        return self.stems | stems_of(self.above)

    @cached_property
    def sentence(self) -> Sentence:
        return plain_sentence(self.text, self.decimal_comma)


def statements_of(passages: Mapping[PassageCite, Passage]) -> list[Statement]:
    found = []
    for cite, passage in passages.items():
        above = " ".join([passage.document, str(passage.effective or ""), *passage.headings])
        lead_in, decimal_comma = "", not is_english(passage.text)
        for start, end in sentences(passage.body):
            text = " ".join(_MARKUP.sub("", passage.body[start:end]).split())
            found.append(Statement(cite, text, f"{above} {lead_in}", decimal_comma))
            is_header_row = " | " in text and " | " not in lead_in
            if text.endswith(":") or is_header_row:
                lead_in = text
    return found


def content(sentence: Sentence, span: Span) -> frozenset[str]:
    """The stems that say what it is about: not its figures, units or dates, nor "the policy says"."""
    text = blanked(sentence.text, (*sentence.figures, *sentence.of_kind(PERIOD)))[span.start : span.end]
    return stems_of(" ".join(word for word in key_of(text) if not unit_of(word))) - listed("reporting")


def clauses(sentence: Sentence) -> list[Span]:
    """Finer than `Sentence.clause`, since each condition of a rule has its own figure and its own "not"."""
    edges = [0, *(edge for each in _CLAUSE_BREAK.finditer(sentence.bare) for edge in each.span()), len(sentence.text)]
    return [Span(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True)]


def clause_of(sentence: Sentence, span: Span) -> Span:
    return next((each for each in clauses(sentence) if each.overlaps(span)), span)


def is_negative(sentence: Sentence, clause: Span) -> bool:
    """Nothing is denied by "no later than" or "not only"."""
    words = sentence.cues(clause, "denial", "forbidding")
    return any(sentence.cues(each, "forbidding") or not _NO_DENIAL.match(sentence.text, each.end) for each in words)


def side(sentence: Sentence, span: Span) -> int:
    """1 where it is a lower bound, as in "at least" and "after", -1 where an upper one, and otherwise 0."""
    if isinstance(span, Figure) and span.bound not in ("exactly", "about"):
        return 1 if span.bound in ("over", "at least", "just over") else -1
    if said := _BOUND_IN_TIME.search(sentence.text[: span.start]):
        return -1 if said["upper"] else 1
    return 0


def has_kin(word: str, others: frozenset[str]) -> bool:
    """Such as "approv" and "approval", which a stemmer may keep apart."""
    alike = (each for each in others if each.startswith(word[:5]))
    return len(word) > 4 and any(each in word or word in each or each[:6] == word[:6] for each in alike)
