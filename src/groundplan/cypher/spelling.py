"""Names, patterns and advice, for those who write queries."""

from groundplan.core.catalog import Table

_EVERYWHERE = """\
- Write Neo4j 5's Cypher, with MATCH, OPTIONAL MATCH, WITH, UNWIND, RETURN and UNION. No CALL, no apoc, no writes.
- Name each column with AS. Labels, types and properties are case-sensitive, and arrows must point as listed.
- Integers divide to an integer: use toFloat(). Do not compare text with a number or a boolean.
"""
_ON_LADYBUG = """\
- Give each node a label, and a path of varying length its most hops, at most 30, as in *1..5.
- No pattern comprehension or COLLECT { }: use OPTIONAL MATCH and collect(). EXISTS { } and COUNT { } take one MATCH.
- [x IN list ...], any() and all() take up to 64 items: past that, UNWIND. reduce() only adds or multiplies.
- No toString() of a float. Between dates there is only duration.inDays(a, b).days.
"""


def quote(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def pattern(table: Table, variable: str) -> str:
    """What matches each node of a label, or each relationship of a type."""
    named = f"{variable}:{quote(table.name)}"
    return f"()-[{named}]->()" if table.ends else f"({named})"


def differences(dialect: str) -> str:
    """What a model that knows Neo4j's Cypher must be told."""
    return _EVERYWHERE + _ON_LADYBUG * (dialect == "ladybug")
