"""Passes that rewrite a row of items, most of them by a pattern of tags."""

import re
from collections.abc import Callable, Sequence

from groundplan.planning.rules.items import Item, Items

Pass = Callable[[Items], Items]
Handler = Callable[..., Item | Sequence[Item] | None]
_CODES: dict[str, str] = {}
"""A character for each tag, so that a regular expression can find a pattern."""


class Passes(list[Pass]):
    """In the order in which they are defined."""

    def sweep(self, function: Pass) -> Pass:
        """Adds one that looks at the whole question."""
        self.append(function)
        return function

    again = sweep

    def rule(self, pattern: str) -> Callable[[Handler], Pass]:
        """Adds one that replaces each run of items that fits the pattern, unless the function returns None for it.

        A pattern is tags, with `|` between alternatives. `?` makes one optional and `*` repeats it. `^` is the start.
        `>tag` must follow, `!tag` must not, and `<tag` must not come before. The function gets the items whose tags are
        in capitals or marked with `@`, and the others are dropped.
        """
        expression = re.compile("".join(map(_atom, pattern.split())))
        return lambda handler: self.sweep(lambda items: _rewrite(items, expression, handler))


def _atom(atom: str) -> str:
    if atom == "^":
        return atom
    mark, tags, repeat = re.split(r"([\w|]+)", atom)
    one = f"[{''.join(_CODES.setdefault(tag, chr(0x100 + len(_CODES))) for tag in tags.split('|'))}]"
    around = {">": f"(?={one})", "!": f"(?!{one})", "<": f"(?<!{one})"}
    return around.get(mark) or (f"({one}{repeat})" if mark or tags[0].isupper() else f"{one}{repeat}")


def _rewrite(items: Items, expression: re.Pattern[str], handler: Handler) -> Items:
    at = 0
    while found := expression.search("".join([_CODES.get(item.tag, " ") for item in items]), at):
        taken = (items[found.start(n)] if found[n] else None for n in range(1, expression.groups + 1))
        made, at = handler(*taken), found.start() + 1
        if made is not None:
            new = [made] if isinstance(made, Item) else made
            at -= len(new) < len(found[0])  # what is left may fit again
            items = [*items[: found.start()], *new, *items[found.end() :]]
    return items
