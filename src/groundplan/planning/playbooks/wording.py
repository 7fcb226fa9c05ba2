"""The shape of a question: its kind, its subject, and which way it points."""

from dataclasses import dataclass
from itertools import pairwise

from groundplan.planning.playbooks.english import ADVICE, BAD, UNITS, Term, stem, terms, words

COUNT = "several"
"""Stands where a question says how many results it wants."""
_YES_OR_NO = {"is", "are", "was", "were", "do", "does", "did", "has", "have", "should", "will"}
_ENDS_PHRASE = _YES_OR_NO | {"to", "for", "that", "in", "at", "by", "with", "we"}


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
    def directions(self) -> dict[str, str]:
        """For each thing that is to go up or down, which."""
        moved = [term for term in self.terms if term.role in ("content", "pole:up", "pole:down")]
        return {thing.stem: verb.role for verb, thing in pairwise(moved) if verb.role != "content" == thing.role}

    def following(self, *markers: str) -> list[Term]:
        """The run of content words after each marker."""
        found: list[Term] = []
        for at in (at for at, term in enumerate(self.terms) if term.text in markers):
            run: list[Term] = []
            for term in self.terms[at + 1 :]:
                if term.role == "content":
                    run.append(term)
                elif run or term.text in _ENDS_PHRASE:
                    break
            found += run
        return found
