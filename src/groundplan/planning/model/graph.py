"""A label or a type of relationship as a model is shown it: the patterns that match it."""

import re

from groundplan import cypher
from groundplan.core.catalog import GRAPH_DIALECTS, Column, Table
from groundplan.core.protocols import SourceView
from groundplan.sql.dialects import dialect_of

_MOST_ENDS = 12
_TYPES = {"VARCHAR": "STRING", "BIGINT": "INTEGER", "DOUBLE": "FLOAT"}


def in_graph(table: Table) -> bool:
    return table.dialect in GRAPH_DIALECTS


def language_of(view: SourceView) -> str:
    return f"graph, {view.dialect} Cypher" if view.dialect in GRAPH_DIALECTS else dialect_of(view.dialect).title


def remark(table: Table) -> str:
    """What begins a comment beside it."""
    return "//" if in_graph(table) else "--"


def spelt(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z_]\w*", name) else cypher.quote(" ".join(name.splitlines()))


def patterns(table: Table, properties: str = "") -> str:
    """A type has one for each pair of labels that it joins. The first shows its properties."""
    name, inner = spelt(table.name), f" {{{properties}}}" if properties else ""
    if not table.ends:
        return f"(:{name}{inner})"
    shown = [
        f"(:{spelt(start)})-[:{name}{'' if at else inner}]->(:{spelt(end)})"
        for at, (start, end) in enumerate(table.ends[:_MOST_ENDS])
    ]
    return ", ".join([*shown, *[f"and {len(table.ends) - len(shown):,} more"] * (len(table.ends) > len(shown))])


def typed(column: Column) -> str:
    kind = " ".join(column.type.split())[:60]
    return f"{spelt(column.name)}: {re.sub('[A-Z]+', lambda word: _TYPES.get(word[0], word[0]), kind)}"
