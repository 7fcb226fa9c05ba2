"""What a stretch of a question stands for. Reading a question rewrites a row of these until only a few kinds remain."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from groundplan.planning.rules.intent import Condition, Part, Product
from groundplan.planning.rules.schema import Edge, Entity, Field
from groundplan.planning.rules.vocabulary import among, singular


@dataclass(frozen=True)
class Item:
    tag: str
    """In lower case for a word that only gives shape. THING is a table, FIELD a column and COND a condition."""
    value: Any = None
    words: tuple[str, ...] = ()
    verb: bool = False
    """Whether a verb or an adjective stands for it, as "hired" does for a hire date."""
    where: tuple[Condition, ...] = ()
    """What stood before it to narrow it, as in "2024 web orders"."""
    per: "Item | None" = None
    """Whose figure it is, as in "order value"."""
    edge: Edge | None = None

    def but(self, **changes: Any) -> "Item":
        return replace(self, **changes)

    @property
    def kind(self) -> str | None:
        """That of a FIELD's column."""
        if isinstance(self.value, Field):
            return self.value.kind
        return "number" if isinstance(self.value, Product) else "part" if isinstance(self.value, Part) else None

    @property
    def additive(self) -> bool:
        return isinstance(self.value, Product) or (isinstance(self.value, Field) and self.value.additive)

    @property
    def countable(self) -> bool:
        return isinstance(self.value, Entity) or self.kind in ("text", "key")

    @property
    def is_spelt_out(self) -> bool:
        """As a column is in "customer id", though not in "customer"."""
        return self.tag == "FIELD" and among("handles", {*map(singular, self.words[-1:])} - {"title"})

    @property
    def plural(self) -> bool:
        return any(re.search(r"[^su]s$|people|men$", word) for word in self.words[-1:])


@dataclass(frozen=True)
class Rank:
    by: Item | None
    descending: bool
    take: int | None = None
    subject: Item | None = None
    """None where it is whatever the question last spoke of."""
    word: str = ""
    """Its key under MOST in grammar.toml."""


Items = list[Item]
Pass = Callable[[Items], Items]
Handler = Callable[..., Item | Sequence[Item] | None]
_GLUE = "be|of|have|in|that"
_CODES: dict[str, str] = {}


def _code(tag: str) -> str:
    return _CODES.setdefault(tag, chr(0x100 + len(_CODES)))


def rule(pattern: str) -> Callable[[Handler], Pass]:
    """Makes a pass that replaces each run of items that fits the pattern, unless the function returns None for it.

    A pattern is tags, with `|` between alternatives. `?` makes one optional, `*` repeats it, and `~` is any glue such
    as "of" or "is". `^` is the start. `>tag` must follow, `!tag` must not, and `<tag` must not come before. The
    function gets the items whose tags are in capitals or marked with `@`.
    """
    parts = []
    for atom in pattern.replace("~", f"{_GLUE}*").split():
        mark, tags, repeat = re.split(r"([\w|]+)", atom) if atom != "^" else ("^", "", "")
        one = f"[{''.join(map(_code, tags.split('|')))}]"
        around = {"^": "^", ">": f"(?={one})", "!": f"(?!{one})", "<": f"(?<!{one})"}
        parts.append(around.get(mark) or (f"({one}{repeat})" if mark or tags[0].isupper() else f"{one}{repeat}"))
    expression = re.compile("".join(parts))

    def decorate(handler: Handler) -> Pass:
        def rewrite(items: Items) -> Items:
            at = 0
            while found := expression.search("".join([_CODES.get(item.tag, " ") for item in items]), at):
                taken = (items[found.start(n)] if found[n] else None for n in range(1, expression.groups + 1))
                made, at = handler(*taken), found.start() + 1
                if made is not None:
                    new = [made] if isinstance(made, Item) else made
                    at -= len(new) < len(found[0])  # what is left may fit again
                    items = [*items[: found.start()], *new, *items[found.end() :]]
            return items

        return rewrite

    return decorate


def has(items: Items, *tags: str) -> bool:
    return any(item.tag in tags for item in items)
