"""One way to read some neighbouring words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from groundplan.planning.rules.english import cues, is_verb, read
from groundplan.planning.rules.items import Item
from groundplan.planning.rules.schema.tables import Entity

SEGMENT = 0.3
"""What each name or value costs, so that one long name beats two short ones."""


@dataclass(frozen=True)
class Link:
    start: int
    end: int
    items: tuple[Item, ...]
    cost: float
    entity: Entity | None = None
    is_a_synonym: bool = False
    """Whether someone has said that these words mean this table or column."""

    @property
    def doubt(self) -> float:
        """How far the words are from the name or the value that they are taken for."""
        return self.cost - SEGMENT if self.entity or self.cost > 2 * SEGMENT else 0

    def dearer(self, cost: float) -> "Link":
        return replace(self, cost=self.cost + cost)


class Words(list[str]):
    """A question's."""

    @cached_property
    def pairs(self) -> list[tuple[str, tuple[int, int]]]:
        """Each word, and each two, with its span."""
        spans = ((at, at + length) for length in (1, 2) for at in range(len(self) - length + 1))
        return [(" ".join(self[start:end]), (start, end)) for start, end in spans]

    def link(self, start: int, end: int, items: Sequence[Item], cost: float) -> Link:
        words, acts = tuple(self[start:end]), self[start + 1 : end] in ([], ["up"], ["out"]) and self._is_a_verb(start)
        return Link(start, end, tuple(each.but(words=words, verb=each.verb or acts) for each in items), SEGMENT + cost)

    def _is_a_verb(self, at: int) -> bool:
        """As "ordered" always is, and "order" is in "did we order"."""
        word, before = self[at], self[at - 1] if at else ""
        if word.endswith("ing"):
            return before in cues("before_a_participle")
        if is_verb(word) or word not in read("forms")["verbs"]:
            return is_verb(word)
        is_last = all(not each.isalpha() or each in cues("after_a_verb") for each in self[at + 1 : at + 2])
        is_asked = is_last and not {"did", "does"}.isdisjoint(self[:at]) and before not in cues("before_a_noun")
        is_measured = before.endswith("s") and any(each in cues("before_a_number") for each in self[at + 1 : at + 2])
        return is_asked or is_measured or before in cues("before_a_verb")
