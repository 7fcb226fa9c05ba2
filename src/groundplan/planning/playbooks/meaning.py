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
from groundplan.planning.playbooks.english import Term, is_person, is_plural, opposed_by_form, synonymous, words
from groundplan.planning.playbooks.wording import COUNT, Wording

Similarity = Callable[[str, str], float]

# Cosines under the default embedder. At 0.55, "arrival" passes for "departure" and "brands" for "products".
SAME_WORD = 0.65
SAME_ROOT = 0.4
SAME_QUESTION = 0.5
_ROOT_LETTERS = 6
_OPPOSITES = ("high low", "up down", "over under", "before after", "future past", "future recent")
_UNSPOKEN = {"high", "future", "total", "past"}  # what a question may say or leave understood


@dataclass(frozen=True)
class Judge:
    """Compares a question with the examples of one playbook."""

    examples: Sequence[Wording]
    vocabulary: Sequence[Term]
    """The content words of its examples, its name and its parameters' names."""
    optional: set[str]
    """Stems that only name a parameter: "at the Leeds plant" may be said as "at Leeds"."""
    data_words: Sequence[set[str]]
    """The stems that name tables, and those that name columns. Two of a set are never each other's stand-in."""
    exact: set[str]
    """Stems of the values that the plan is fixed to. "South" is near "North" by any embedder, and must not pass."""
    may_guess: bool
    """Whether the embedder may read one word as another that has not the same root."""
    similarity: Similarity | None

    def best(self, question: Wording) -> tuple[float, list[str]]:
        """A score and the words that were read as others, or Unanswered with the nearest example's difference."""
        stems = {term.stem for term in question.terms}
        verdicts, differences = [], []
        for example in sorted(self.examples, key=lambda example: len(stems ^ {term.stem for term in example.terms})):
            try:
                verdicts.append(self._compare(question, example))
            except Unanswered as difference:
                differences.append(difference)
        if not verdicts:
            raise differences[0]
        return max(verdicts)

    def one_of_several(self, question: Wording) -> str | None:
        """The noun, if the question asks for one of the things that every example lists several of."""
        nouns = [noun for each in self.examples if (noun := each.listed)]
        if not (nouns and any(each.is_ranked or each.says_advice for each in self.examples)):
            return None
        is_counted = any(COUNT in words(each.text) for each in self.examples)
        if not (is_counted or all(map(is_plural, nouns))):
            return None
        if any(is_plural(term) and self._counterpart(term, nouns) for term in question.content):
            return None
        return next((term.text for term in question.singled_out if self._counterpart(term, nouns)), None)

    def _compare(self, question: Wording, example: Wording) -> tuple[float, list[str]]:
        if question.kinds != example.kinds:
            raise Unanswered("the question is of another kind")
        _same_way(question, example)
        if not example.says_advice and (differing := example.present ^ question.present):
            raise Unanswered(f'the two differ in "this {min(differing)}"')
        if example.says_advice and not (question.says_advice or question.implies_advice):
            raise Unanswered("it recommends what to do, and the question asks what is so")
        asked = _abbreviated(question.content, self.vocabulary)
        stand_ins = self._stand_ins(asked)
        shortened = self._shortened(example, [*asked, *question.content])
        self._same_subject(question, example)
        if not example.says_advice:
            self._same_fact(question, example)
        score = self.similarity(question.text, example.text) if self.similarity else 1 / (1 + len(stand_ins))
        guessed = shortened or any(not synonymous(own.stem, other.stem) for own, other in stand_ins.items())
        if self.similarity and guessed and score < SAME_QUESTION:
            raise Unanswered("the question is too far from its examples")
        return score - len(shortened), [f'"{a.text}" as "{b.text}"' for a, b in stand_ins.items()] + shortened

    def _stand_ins(self, asked: Sequence[Term]) -> dict[Term, Term]:
        """The playbook's word for each of the question's that it does not have itself."""
        known = {term.stem: term for term in (*self.vocabulary, *_abbreviated(self.vocabulary, asked))}
        # A word that the question uses itself needs no stand-in: in "seafood restaurants", the first word is a filter.
        unused = [term for stem, term in known.items() if all(stem != own.stem for own in asked)]
        found = {
            term: next((other for other in known.values() if synonymous(term.stem, other.stem)), None)
            or self._counterpart(term, unused)
            for term in asked
            if term.stem not in known
        }
        if extra := [term for term, other in found.items() if other is None]:
            raise Unanswered(f"it does not cover {_quoted(extra)}")
        return {term: other for term, other in found.items() if other}

    def _shortened(self, example: Wording, said: Sequence[Term]) -> list[str]:
        """Advice may shorten "the next safety audit" to "the next audit". Of a fact, any word may be a filter."""
        needed = (term for term in _abbreviated(example.content, said) if term.stem not in self.optional)
        if not (lacking := [term for term in needed if not self._counterpart(term, said)]):
            return []
        is_a_detail = lacking[0].text.isalpha() and lacking[0].stem not in self.exact
        if len(lacking) == 1 and len(example.content) > 2 and is_a_detail and example.says_advice:
            for detail, head in pairwise(example.terms):
                if detail == lacking[0] and head.role == "content" and self._counterpart(head, said):
                    return [f'"{head.text}" as "{detail.text} {head.text}"']
        raise Unanswered(f"it is about {_quoted(lacking)}, and the question is not")

    def _same_subject(self, question: Wording, example: Wording) -> None:
        subjects = example.subject or [term for each in self.examples for term in each.subject]
        if "who" in words(question.text)[:1] and subjects and not any(is_person(term) for term in subjects):
            raise Unanswered(f"it lists {_quoted(subjects)}, and the question asks who")
        divisors = question.following("per", "each"), example.following("per", "each")
        for ours, theirs in ((question.subject, subjects), divisors):
            if ours and theirs and not self._same_phrase(ours, theirs):
                raise Unanswered(f"it is about {_quoted(theirs)} where the question has {_quoted(ours)}")
        groups = example.following("by", "per", "each")
        for term in question.following("by", "per", "each"):
            if term.stem in self.optional and not self._counterpart(term, groups):
                raise Unanswered(f'it does not give a result "by {term.text}"')

    def _same_fact(self, question: Wording, example: Wording) -> None:
        """The same words can count, group, negate or join other things."""
        if differing := question.qualifiers ^ example.qualifiers:
            raise Unanswered(f'the two differ in "{min(differing)}"')
        for marker in ("kind:count", "pole:not", COUNT):
            ours, theirs = question.following(marker), example.following(marker)
            if ours and theirs and not self._same_phrase(ours, theirs):
                raise Unanswered(f"it is about {_quoted(theirs)} where the question has {_quoted(ours)}")
        for one, other in ((question, example), (example, question)):
            if one.groups and not any(self._counterpart(term, other.groups or other.subject) for term in one.groups):
                raise Unanswered(f"only one of the two asks for each {_quoted(one.groups)}")
        noun = example.listed
        if noun and example.is_ranked and noun in example.singled_out and COUNT not in words(example.text):
            said = [term for term in question.content if self._counterpart(term, [noun])]
            if said and all(map(is_plural, said)):
                raise Unanswered(f"it gives one {noun.text}, and the question asks for several")

    def _same_phrase(self, ours: Sequence[Term], theirs: Sequence[Term]) -> bool:
        """Not so for "customers owe suppliers" and "suppliers owe customers"."""
        swapped = len(ours) > 2 and self._counterpart(ours[0], theirs[2:]) and self._counterpart(theirs[0], ours[2:])
        same_start = self._counterpart(ours[0], theirs[:1])
        return bool(same_start or (not swapped and any(self._counterpart(term, theirs) for term in ours)))

    def _counterpart(self, term: Term, among: Sequence[Term]) -> Term | None:
        same_first = sorted(among, key=lambda other: other.stem != term.stem)
        return next((other for other in same_first if term.stem == other.stem or self._alike(term, other)), None)

    def _alike(self, one: Term, other: Term) -> bool:
        if any({one.stem, other.stem} <= names for names in self.data_words):
            return False
        if (same := synonymous(one.stem, other.stem)) is not None:
            return same
        if not self.exact.isdisjoint((one.stem, other.stem)):
            return False
        if self.similarity is None or opposed_by_form(one, other) or not (one.text + other.text).isalpha():
            return False
        same_root = one.text[:_ROOT_LETTERS] == other.text[:_ROOT_LETTERS]
        if not (same_root or self.may_guess):
            return False
        return self.similarity(one.text, other.text) >= (SAME_ROOT if same_root else SAME_WORD)


def _same_way(question: Wording, example: Wording) -> None:
    theirs = example.poles
    ours = {"future" if pole == "forecast" and example.says_advice else pole for pole in question.poles}
    opposed = {pole for pair in map(str.split, _OPPOSITES) for pole, other in (pair, pair[::-1]) if other in theirs}
    unspoken = _UNSPOKEN if example.says_advice else _UNSPOKEN - {"high"}  # "the most" is not a plain list
    differing = ((ours ^ theirs) - unspoken) | ((ours - theirs) & opposed)
    # "Raise the level to cut the price" and "cut the level to raise the price" have the same words.
    for pair in (("up", "down"), ("high", "low")):
        if any(example.directions(*pair).get(thing, to) != to for thing, to in question.directions(*pair).items()):
            differing |= set(pair)
    if differing:
        differing |= {"best", "worst"} if differing & {"high", "low"} else set()
        marked = [term for term in (*question.terms, *example.terms) if term.role.removeprefix("pole:") in differing]
        raise Unanswered(f"the two differ in {_quoted(marked)}")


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
