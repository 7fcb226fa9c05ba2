"""Names and patterns, for those who write queries."""

from groundplan.core.catalog import Table


def quote(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def pattern(table: Table, variable: str) -> str:
    """What matches each node of a label, or each relationship of a type."""
    named = f"{variable}:{quote(table.name)}"
    return f"()-[{named}]->()" if table.ends else f"({named})"
