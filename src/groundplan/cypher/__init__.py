"""Cypher: parsing, the guard, and rewriting a query to the caller's part of a graph. Pure functions."""

from groundplan.cypher.parse import references
from groundplan.cypher.spelling import pattern, quote


def differences(dialect: str) -> str:
    return "- Write Neo4j 5's Cypher, with MATCH, WITH, UNWIND and RETURN only."


__all__ = ["differences", "pattern", "quote", "references"]
