"""Cypher: parsing, the guard, and rewriting a query to the caller's part of a graph. Pure functions."""

from groundplan.cypher.outline import columns
from groundplan.cypher.parse import references
from groundplan.cypher.spelling import differences, pattern, quote

__all__ = ["columns", "differences", "pattern", "quote", "references"]
