"""Does a question ask what an example asks?

An embedder alone cannot say: "most" and "least", or "customers" and "suppliers", barely move a sentence's vector. So a
close vector is needed but is not enough. The two must also be the same kind of question, point the same way, and
account for each other's content words.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from groundplan.core.errors import Unanswered
from groundplan.core.words import listing
from groundplan.planning.playbooks.english import ADVICE, BAD, Term, stem, synonymous, terms, words

Similarity = Callable[[str, str], float]

SAME_WORD = 0.65
SAME_ROOT = 0.4
_ROOT = 6  # letters
SAME_QUESTION = 0.5
_OPPOSITES = ("high low", "up down", "over under", "before after", "future past", "future recent")
_UNSPOKEN = {"high", "future", "total", "past"}  # what a question may say or leave understood
_PREFIXES = ("un", "in", "im", "ir", "il", "non", "dis", "de", "re", "ex", "out", "up", "down", "over", "under", "fe")
_YES_OR_NO = {"is", "are", "was", "were", "do", "does", "did", "has", "have", "should", "will"}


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
    def kinds(self) -> set[str]:
        return self.marked("kind") | ({"yes or no"} if _YES_OR_NO.intersection(words(self.text)[:1]) else set())

    def following(self, marker: str) -> list[Term]:
        """The run of content words after the marker: what is chosen, or what it is divided by."""
        run: list[Term] = []
        started = False
        for term in self.terms:
            if started and term.role == "content":
                run.append(term)
            elif run or (started and term.text in _YES_OR_NO):
                break
            started |= term.text == marker
        return run


@dataclass(frozen=True)
class Judge:
    """Compares questions with the examples of one playbook."""

    vocabulary: Sequence[Term]
    """The content words of all its examples, and of its name."""
    optional: set[str]
    """Stems that only name a parameter: "at the Leeds plant" may be said as "at Leeds"."""
    data_words: Sequence[set[str]]
    """The stems that name tables, and those that name columns. Two of a set are never each other's stand-in."""
    similarity: Similarity | None

    def compare(self, question: Wording, example: Wording) -> tuple[float, list[str]]:
        """A score and the words that were read as others. Raises Unanswered with the difference, if there is one."""
        if question.kinds != example.kinds:
            raise Unanswered("the question is of another kind")
        self._same_way(question, example)
        if example.says_advice and not (question.says_advice or question.implies_advice):
            raise Unanswered("it recommends what to do, and the question asks what is so")
        asked = _abbreviated(question.content, self.vocabulary)
        known = _abbreviated(self.vocabulary, question.content)
        # A word that the question uses itself needs no stand-in: in "seafood restaurants", the first word is a filter.
        unused = [term for term in known if term.stem not in {each.stem for each in asked}]
        if extra := [
            t for t in asked if not self._counterpart(t, unused) and not _is_among(t, (*known, *self.vocabulary))
        ]:
            raise Unanswered(f"it does not cover {_quoted(extra)}")
        said = [*asked, *question.content]
        lacking = [
            term
            for term in _abbreviated(example.content, asked)
            if term.stem not in self.optional and not self._counterpart(term, said)
        ]
        if len(lacking) > 1 or (lacking and not self._is_detail(lacking[0], example, said)):
            raise Unanswered(f"it is about {_quoted(lacking)}, and the question is not")
        for markers in (("which",), ("per", "each")):
            ours, theirs = ([t for m in markers for t in side.following(m)] for side in (question, example))
            if ours and theirs and not any(self._counterpart(term, theirs) for term in ours):
                raise Unanswered(f"it is about {_quoted(theirs)} where the question has {_quoted(ours)}")
        stems = {term.stem for term in known}
        read_as = {t.text: other.text for t in asked if t.stem not in stems and (other := self._counterpart(t, known))}
        score = self.similarity(question.text, example.text) if self.similarity else 1 / (1 + len(read_as))
        if self.similarity and (lacking or read_as) and score < SAME_QUESTION:
            raise Unanswered("the question is too far from its examples")
        return score - len(lacking), [f'"{word}" as "{other}"' for word, other in read_as.items()]

    def _same_way(self, question: Wording, example: Wording) -> None:
        ours, theirs = question.poles, example.poles
        opposed = {pole for pair in map(str.split, _OPPOSITES) for pole, other in (pair, pair[::-1]) if other in theirs}
        ours = {"future" if pole == "forecast" and example.says_advice else pole for pole in ours}
        differing = ((ours ^ theirs) - _UNSPOKEN) | ((ours - theirs) & opposed)
        # "Raise the level to cut the price" and "cut the level to raise the price" have the same words.
        directions = [_directions(wording) for wording in (question, example)]
        if any(directions[1].get(thing, pole) != pole for thing, pole in directions[0].items()):
            differing |= {"up", "down"}
        if differing:
            differing |= {"best", "worst"} if differing & {"high", "low"} else set()
            marked = [t for t in (*question.terms, *example.terms) if t.role.removeprefix("pole:") in differing]
            raise Unanswered(f"the two differ in {_quoted(marked)}")

    def _counterpart(self, term: Term, among: Sequence[Term]) -> Term | None:
        for other in sorted(among, key=lambda other: other.stem != term.stem):
            if term.stem == other.stem or self._stands_in(term, other):
                return other
        return None

    def _stands_in(self, one: Term, other: Term) -> bool:
        if any({one.stem, other.stem} <= names for names in self.data_words):
            return False
        if (same := synonymous(one.stem, other.stem)) is not None:
            return same
        if self.similarity is None or _opposed_by_form(one.text, other.text):
            return False
        same_root = one.text[:_ROOT] == other.text[:_ROOT]
        return self.similarity(one.text, other.text) >= (SAME_ROOT if same_root else SAME_WORD)

    def _is_detail(self, term: Term, example: Wording, said: Sequence[Term]) -> bool:
        """A question may shorten "the next safety audit" to "the next audit"."""
        after = [second for first, second in pairwise(example.terms) if first == term and second.role == "content"]
        return len(example.content) > 2 and any(self._counterpart(head, said) for head in after)


def _directions(wording: Wording) -> dict[str, str]:
    """For each thing that is to go up or down, which."""
    moved = [term for term in wording.terms if term.role in ("content", "pole:up", "pole:down")]
    return {thing.stem: verb.role for verb, thing in pairwise(moved) if verb.role != "content" == thing.role}


def _is_among(term: Term, others: Sequence[Term]) -> bool:
    return any(synonymous(term.stem, other.stem) for other in others)


def _opposed_by_form(one: str, other: str) -> bool:
    """Active and inactive, inbound and outbound, upgrade and downgrade: the same ending after another prefix."""
    roots = [{word} | {word.removeprefix(prefix) for prefix in _PREFIXES} for word in (one, other)]
    return not {stem(root) for root in roots[0]}.isdisjoint(stem(root) for root in roots[1])


def _abbreviated(content: Sequence[Term], others: Sequence[Term]) -> list[Term]:
    """With each run of words whose initials the other side uses, such as VAT, replaced by that."""
    shortened = list(content)
    for short in others:
        for at in range(len(shortened) if 2 < len(short.text) < 6 else 0):
            if "".join(term.text[0] for term in shortened[at : at + len(short.text)]) == short.text:
                shortened[at : at + len(short.text)] = [short]
    return shortened


def _quoted(found: Sequence[Term]) -> str:
    return listing([f'"{text}"' for text in dict.fromkeys(term.text for term in found)], most=4)
