"""The form of what was said, by English alone: a question, a command, a phrase with no verb, or only a part."""

from collections.abc import Sequence, Set
from datetime import date
from functools import cached_property
from itertools import pairwise
from typing import Literal

from groundplan.planning.followups.english import WORDS, listed
from groundplan.planning.rules.english import is_verb, phrases, read
from groundplan.planning.rules.english.tokens import Token
from groundplan.planning.rules.items import Item
from groundplan.planning.rules.linking.grammar import grammar_links

Form = Literal["question", "command", "phrase", "part"]
_ANY_DAY = date(2000, 1, 1)
_NOUNS = {"name", "id", "kind", "takings", "margin", "rate", "verb", "substring"}
"""The tags of grammar that can still be what a question is about."""
_ASIDES = {"in", "from", "by", "per", "each", "except", "SINCE", "versus", "sort", "COMPARE", "between"}
"""Those that begin a phrase which narrows or groups, and so is not what a question is about."""


class Sentence:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens, self.words = tokens, [token.word for token in tokens]
        self._links = list(grammar_links(tokens, _ANY_DAY))

    @cached_property
    def nouns(self) -> set[int]:
        """The places of the words that could name something."""
        links = (each for each in self._links if _NOUNS.isdisjoint(map(_tag, each.items)))
        grammar = {at for link in links for at in range(link.start, link.end)}
        small = {*listed("auxiliaries"), *listed("questions"), *listed("pronouns"), "that", "down", "see"}
        return {at for at, word in enumerate(self.words) if word not in small and word[:1].isalnum()} - grammar

    def covered(self, *tags: str) -> set[int]:
        links = (each for each in self._links if each.items and each.items[0].tag in tags)
        return {at for link in links for at in range(link.start, link.end)}

    @cached_property
    def form(self) -> Form:
        asides = {each.start for each in self._links if each.items and each.items[0].tag in _ASIDES}
        start = self._clause(asides)
        first, second = [*self.words[start:], "", ""][:2]
        if self._omits_its_noun(start) or self._is_a_condition():
            return "part"
        if first in ("what", "who") and second in listed("auxiliaries") and start + 2 in asides:
            return "question"  # "who is in Sales"
        if not (subjects := self._subjects(start, asides)):
            return "part"
        if first in (*listed("questions"), *listed("auxiliaries")):
            return "question"
        commands = (each.split()[0] for text in read("grammar")["commands"].values() for each in phrases(text))
        if first in (*commands, *listed("commands")):
            return "command"
        subject = self.words[subjects[0]]
        is_unspaced = len(subject.encode()) > 2 * len(subject) > 8  # some scripts put no spaces between words
        has_a_figure = len(self.words) > 1 and any(word in listed("figures") for word in self.words)
        return "phrase" if len(self.nouns) > 1 or is_unspaced or has_a_figure else "part"

    def _clause(self, asides: Set[int]) -> int:
        """Where the main one starts, as after "In 2024,"."""
        asking = (at for at, word in enumerate(self.words) if word in listed("questions") and at - 1 not in self.nouns)
        return next(asking, self.words.index(",") + 1 if "," in self.words and 0 in asides else 0)

    def _subjects(self, start: int, asides: Set[int]) -> list[int]:
        found, is_aside = [], False
        for at in range(start, len(self.words)):
            is_aside = at in asides or (is_aside and self.words[at] not in (",", *listed("auxiliaries")))
            found += [at] if at in self.nouns and not is_aside else []
        return found

    def _is_a_condition(self) -> bool:
        """As "where the channel is web" is, and "where is the office" and "when I travel, can I fly" are not."""
        first, second, *rest = [*self.words, "", ""]
        if first not in ("when", "where", "whenever", "if") or "," in rest:
            return False
        asks = (*listed("auxiliaries"), *listed("prepositions"), "to", "exactly", "else")
        is_inverted = any(a in listed("auxiliaries") and b in ("i", "we", "you", "they") for a, b in pairwise(rest))
        return not (second in asks or is_inverted or {*rest} & {*listed("questions")})

    def _omits_its_noun(self, start: int) -> bool:
        """As in "how many were late", "what share is web", "which have no orders" and "which shop had the most"."""
        words = self.words[start:]
        stops = (*listed("auxiliaries"), *listed("prepositions"), *listed("pronouns"))
        stop = next((at for at, word in enumerate(words) if word in stops), len(words))
        verb, following = [*words[stop:], "", ""][:2]
        names = {at for at in self.nouns if not is_verb(self.words[at])} | self.covered("UNIT", "times")
        is_named = not names.isdisjoint(range(start, start + stop))
        if words[:2] == ["how", "many"]:
            return not is_named
        if len(self.words) - 1 in self.covered("MOST", "MORE") and not {*words[-3:-1]}.isdisjoint(listed("having")):
            return True
        ends = {*WORDS["opposites"], *WORDS["opposites"].values()}
        if words[:1] == ["who"] and stop == 1 and " ".join(words[2:]).removeprefix("the ") in ends:
            return True  # "who is the oldest"
        is_picking = words[:1] == ["which"] or words[:2] == ["how", "much"] or (words[:1] == ["what"] and stop > 1)
        is_named_later = following in ("the", "a", "an", "my", "our") and verb not in listed("having")
        return is_picking and not (is_named or is_named_later or verb in ("do", "does", "did", "can"))


def _tag(item: Item) -> str:
    """A verb such as "store" may be a noun, whatever its tag."""
    return "verb" if item.value == "verb" else item.tag
