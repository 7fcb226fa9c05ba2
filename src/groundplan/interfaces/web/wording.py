"""Values as the pages write them."""

from typing import Any

from markupsafe import Markup, escape

from groundplan.core.words import counted


def size(count: int) -> str:
    for unit, worth in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if count >= worth:
            return f"{count / worth:,.1f} {unit}"
    return counted(count, "byte")


def value(given: Any) -> str:
    """A parameter or a bound, as one would type it."""
    if isinstance(given, list):
        return ", ".join(map(value, given))
    if isinstance(given, bool):
        return str(given).lower()
    return "" if given is None else str(given)


def exactly(text: str) -> Markup:
    """For a field whose text is sent back. A page writes out the marks that reorder text, which would alter it."""
    return Markup(str(escape(text)).encode("ascii", "xmlcharrefreplace").decode())
