"""What a question shows, groups by, ranks by and requires."""

from dataclasses import dataclass, field

from groundplan.planning.rules.intent import Condition
from groundplan.planning.rules.items import Item, Items, Rank, Test
from groundplan.planning.rules.schema.tables import Entity


@dataclass
class Clause:
    """What some subject must have, or with `negation` must not."""

    subject: Item | None = None
    negation: Item | None = None
    test: Test | None = None
    things: Items = field(default_factory=list)
    conditions: Items = field(default_factory=list)
    has_verb: bool = False
    is_apart: bool = False
    """Whether "and" or "but" sets it off from what came before."""

    @property
    def where(self) -> list[Condition]:
        return [*(each.value for each in self.conditions), *(each for thing in self.things for each in thing.where)]

    @property
    def tables(self) -> list[Entity]:
        return [thing.value for thing in self.things if thing.tag == "THING"]

    @property
    def excludes(self) -> bool:
        return self.negation is not None and self.negation.tag == "except"

    @property
    def is_waiting(self) -> bool:
        """Whether it is a negation of nothing so far."""
        return self.negation is not None and not (self.things or self.conditions or self.test)


@dataclass
class Outline:
    shown: Items = field(default_factory=list)
    groups: Items = field(default_factory=list)
    nouns: Items = field(default_factory=list)
    """All that a later clause could be about, in order."""
    main: Clause = field(default_factory=Clause)
    clauses: list[Clause] = field(default_factory=list)
    marks: dict[str, Item] = field(default_factory=dict)
    """By tag, the words that bear on the question as a whole."""
    rank: Rank | None = None
    predicate: Items = field(default_factory=list)
    """The conditions that come after "are" or a verb, or before "share": those that a share is the share of."""
    is_a_sentence: bool = False
    """Unlike "orders by month", it says something of its first noun before it groups."""

    @property
    def ranked(self) -> Items:
        return [self.rank.subject] if self.rank and self.rank.subject else []
