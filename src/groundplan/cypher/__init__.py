"""Cypher: parsing, the guard, and rewriting a query to the caller's part of a graph. Pure functions."""

from groundplan.core.reference import Reference, references_in_prose


def references(query: str) -> list[Reference]:
    return references_in_prose(query)
