"""The words in a column's name, by which the checks know where to look."""

import re

from groundplan.core.words import name_parts

_RUN_TOGETHER = re.compile(
    r"(is|load|etl|total|unit|amt)?(\w{3,}?)"
    r"(unit|uom|status|sts|stat|state|flag|flg|fl|ind|currency|ccy|amount|amt|price|rate|fee|date|dt|ts|at|on|id)?"
)


def words_in(name: str) -> set[str]:
    """Also those of a name with no separators, such as `isdeleted` or `volunit`."""
    parts = name_parts(name)
    match = _RUN_TOGETHER.fullmatch(parts[0]) if len(parts) == 1 else None
    return {*parts, *filter(None, match.groups() if match else ())}


def vocabulary(words: str) -> frozenset[str]:
    return frozenset(words.split())
