"""The shape of a question: its kind, its subject, and which way it points."""

import re
from dataclasses import dataclass
from itertools import pairwise

from groundplan.planning.playbooks.english import (
    ADVICE,
    BAD,
    QUALIFIERS,
    UNITS,
    Term,
    is_plural,
    stem,
    synonymous,
    terms,
    words,
)

COUNT = "several"
"""Stands where a question says how many results it wants."""
_YES_OR_NO = {"is", "are", "was", "were", "do", "does", "did", "has", "have", "should", "will"}
_ENDS_PHRASE = _YES_OR_NO | {"to", "for", "that", "in", "at", "by", "with", "we"}
_PICKS_ONE = {"a", "an", "the", "one", "next", "first"}
_ROLLING = re.compile(r"\b(?:the last|past|trailing) (week|month|quarter|year)\b")  # not the calendar's "last month"
_RANKS = ("pole:high", "pole:low", "pole:best", "pole:worst")


@dataclass(frozen=True)
class Wording:
    """A question with its parameters' values taken out."""

    text: str
    terms: tuple[Term, ...]

    @classmethod
    def of(cls, text: str) -> "Wording":
        return cls(text, tuple(terms(text)))

    @property
    def content(self) -> list[Term]:
        return [term for term in self.terms if term.role == "content"]

    def marked(self, role: str) -> set[str]:
        return {term.role.partition(":")[2] for term in self.terms if term.role.startswith(role)}

    @property
    def poles(self) -> set[str]:
        bad = any(term.stem in BAD for term in self.terms)
        plain = {"best": "low", "worst": "high"} if bad else {"best": "high", "worst": "low"}
        return {plain.get(pole, pole) for pole in self.marked("pole")}

    @property
    def says_advice(self) -> bool:
        return not ADVICE.isdisjoint(map(stem, words(self.text)))

    @property
    def implies_advice(self) -> bool:
        """As "the shops to visit" and "the top shops for a visit" do."""
        pairs = {(first.text, second.role) for first, second in pairwise(self.terms)}
        ranked = "high" in self.poles or any(term.stem in BAD or term.text.endswith("iest") for term in self.terms)
        return ("to", "content") in pairs or (ranked and "for" in words(self.text))

    @property
    def present(self) -> set[str]:
        """The units of "this year" and the like, which only a filler tells from "each year"."""
        pairs = pairwise(words(self.text))
        return {unit for word, unit in pairs if word in ("this", "current") and stem(unit) in UNITS}

    @property
    def kinds(self) -> set[str]:
        return self.marked("kind") | ({"yes or no"} if _YES_OR_NO.intersection(words(self.text)[:1]) else set())

    @property
    def subject(self) -> list[Term]:
        """What is to be listed."""
        return self.following("which") or self.following(COUNT)

    @property
    def is_ranked(self) -> bool:
        return any(term.role in _RANKS for term in self.terms)

    @property
    def listed(self) -> Term | None:
        """The noun of what is to be listed: "reps" in "which sales reps sell cars"."""
        run = self.subject or self.following(*_RANKS)
        plural = (one for one, other in pairwise([*run, None]) if one and is_plural(one) and not _is_plural(other))
        return next(plural, run[-1] if run else None)

    @property
    def singled_out(self) -> list[Term]:
        """Nouns that stand for one thing, as in "which branch" and "the top branch", though not in "a branch audit"."""
        found = self.following("which", "what")[:2] if self._asks_which else []
        for before, term, after in zip(self.terms, self.terms[1:], [*self.terms[2:], None], strict=False):
            if (before.text in _PICKS_ONE or before.role in _RANKS) and not (after and after.role == "content"):
                found.append(term)
        return [term for term in found if term.role == "content" and not is_plural(term)]

    @property
    def _asks_which(self) -> bool:
        return any(one.text in ("which", "what") and other.role == "content" for one, other in pairwise(self.terms))

    @property
    def qualifiers(self) -> set[str]:
        text = f" {' '.join(term.text if term.role == 'filler' else '-' for term in self.terms)} "
        rolling = {f"the past {unit}" for unit in _ROLLING.findall(self.text.lower())}
        return {phrase for phrase in QUALIFIERS if f" {phrase} " in text} | rolling

    @property
    def groups(self) -> list[Term]:
        """What it wants a figure for each of. In a ranking, "by" names the measure instead."""
        periods = [term for term in self.content if term.text.endswith("ly") and _is_a_period(term)]
        named = self.following("per", "each", "every", *["by"] * (not self.is_ranked))
        return [term for term in named if term.text != "percent"] + periods

    def directions(self, *poles: str) -> dict[str, str]:
        """For each thing that follows one of the poles, which."""
        moved = [term for term in self.terms if term.role.removeprefix("pole:") in ("content", *poles)]
        return {thing.stem: verb.role for verb, thing in pairwise(moved) if verb.role != "content" == thing.role}

    def following(self, *markers: str) -> list[Term]:
        """The run of content words after each marker, which is a word or a role."""
        found: list[Term] = []
        for at in (at for at, term in enumerate(self.terms) if term.text in markers or term.role in markers):
            run: list[Term] = []
            for term in self.terms[at + 1 :]:
                if term.role == "content":
                    run.append(term)
                elif run or term.text in _ENDS_PHRASE:
                    break
            found += run
        return found


def _is_plural(term: Term | None) -> bool:
    return term is not None and is_plural(term)


def _is_a_period(term: Term) -> bool:
    return any(synonymous(term.stem, unit) for unit in UNITS)
