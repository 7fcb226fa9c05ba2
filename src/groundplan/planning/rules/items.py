"""What a stretch of a question stands for. Reading a question rewrites a row of these until only a few kinds remain."""

import re
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from groundplan.planning.rules.english import among, singular
from groundplan.planning.rules.intent import Compare, Condition, Measure, Part, Product
from groundplan.planning.rules.schema.tables import Edge, Entity, Field


@dataclass(frozen=True)
class Item:
    """A tag in lower case is a list of words in grammar.toml, and so is one under `values` there. The others, by value:

    THING: an Entity. FIELD: a Cell. COND: a Condition. MEASURE: a Measure. NUMBER, TEXT and PERIOD: just that.
    BOUND: an operator and its numbers. PAIR: two periods. GROUP: the noun's Item. RANK, SORT and TEST: see below.
    """

    tag: str
    value: Any = None
    words: tuple[str, ...] = ()
    verb: bool = False
    """Whether a verb or an adjective stands for it, as "hired" does for a hire date."""
    where: tuple[Condition, ...] = ()
    """What stood before it to narrow it, as in "2024 web orders"."""
    about: "Item | None" = None
    """Whose figure or name it is, what a measure counts, a condition's column, a number's unit or a unit's date."""
    joint: str = ""
    """The word that made one condition of several, or a group of a noun."""
    edge: Edge | None = None
    """The foreign key whose name it goes by, as an airport does by "origin"."""

    def but(self, **changes: Any) -> "Item":
        return replace(self, **changes)

    @property
    def kind(self) -> str | None:
        """That of a FIELD's column."""
        if isinstance(self.value, Field):
            return self.value.kind
        return "number" if isinstance(self.value, Product) else "part" if isinstance(self.value, Part) else None

    @property
    def senses(self) -> frozenset[str]:
        """Those of its table's or its column's name."""
        return self.value.senses if isinstance(self.value, Field | Entity) else frozenset()

    @property
    def tested(self) -> Field | None:
        """The column that a COND compares."""
        return self.value.cell if isinstance(self.value, Compare) and isinstance(self.value.cell, Field) else None

    @property
    def additive(self) -> bool:
        return isinstance(self.value, Product) or (isinstance(self.value, Field) and self.value.additive)

    @property
    def countable(self) -> bool:
        if self.kind == "text" and isinstance(self.value, Field) and self.value.has_amounts and self.value.strays:
            return False  # "total hours" wants their sum, even where a TBC has made them text
        return isinstance(self.value, Entity) or self.kind in ("text", "key")

    @property
    def plural(self) -> bool:
        return any(re.search(r"[^su]s$|people|men$", word) for word in self.words[-1:])

    @property
    def is_spelt_out(self) -> bool:
        """As a column is in "customer id", though not in "customer"."""
        return self.tag == "FIELD" and self.words[-1:] != ("title",) and self.says("handles")

    def says(self, *lists: str) -> bool:
        """Whether its last word is in one of these lists in columns.toml."""
        return any(among(name, map(singular, self.words[-1:])) for name in lists)


Items = list[Item]
MOST_TAKEN = 10**9


@dataclass(frozen=True)
class Rank:
    by: Item | None
    word: str
    """Its key under MOST in grammar.toml."""
    take: int | None = None
    subject: Item | None = None
    """None where it is whatever the question last spoke of."""

    @property
    def descending(self) -> bool:
        return self.word in ("high", "many", "top", "late")


class Sort(NamedTuple):
    by: Item | None
    direction: str | None
    """Its key under DIRECTION in grammar.toml."""


class Test(NamedTuple):
    figure: Measure | None
    """None for "three times", where the rest of the question says of what."""
    op: str
    than: tuple[Any, ...]


def measure(value: Measure, counted: Item | None = None) -> Item:
    return Item("MEASURE", value, about=counted)


def has(items: Items, *tags: str) -> bool:
    return any(item.tag in tags for item in items)
