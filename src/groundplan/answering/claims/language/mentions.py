"""Where a sentence names a row, a column or a period."""

from dataclasses import dataclass

from groundplan.answering.claims.language.periods import Period
from groundplan.answering.claims.language.words import Key, Span

HEADING, PERIOD = -1, -2
"""The kinds of mention that are not of a row's name."""


@dataclass(frozen=True)
class Mention(Span):
    kind: int
    keys: frozenset[Key] = frozenset()
    """The labels that it may stand for."""
    is_whole: bool = True
    """Whether it has all of such a label's words."""
    stems: frozenset[str] = frozenset()
    periods: tuple[Period, ...] = ()

    @property
    def is_entity(self) -> bool:
        return self.kind >= 0
