"""Cypher: parsing, the guard, and rewriting a query to the caller's part of a graph. Pure functions.

The parser is slow to import and most plans have no cypher step, so it is loaded when it is first needed.
"""

from collections.abc import Sequence

from groundplan.core.reference import Reference
from groundplan.cypher.spelling import differences, pattern, quote

__all__ = ["columns", "differences", "pattern", "quote", "references"]


def references(query: str) -> list[Reference]:
    from groundplan.cypher import parse

    return parse.references(query)


def columns(query: str) -> Sequence[str] | None:
    from groundplan.cypher import outline

    return outline.columns(query)
