"""Which labels and types of relationship a Cypher query may have read. Where a pattern leaves one open, it is all."""

from collections.abc import Iterator, Sequence

from groundplan.core.catalog import Catalog, Table
from groundplan.cypher.parse import parse
from groundplan.cypher.tree import Path, Relationship


def graph_tables_read(query: str, graph: Catalog) -> list[Table]:
    labels = {table.name.lower() for table in graph.tables if not table.ends}
    read = {name for path in parse(query).tree.find_all(Path) for name in _on(path, graph, labels)}
    # A node that is found by one of its labels shows what it holds under the others.
    together = [{name.lower() for name in (table.name, *table.also)} for table in graph.tables]
    read = read.union(*(names for names in together if names & read))
    return [table for table in graph.tables if table.name.lower() in read]


def _on(path: Path, graph: Catalog, labels: set[str]) -> Iterator[str]:
    for relationship in path.relationships:
        types = _types(relationship, graph)
        yield from (table.name.lower() for table in types)
        if relationship.hops:  # it passes through nodes that the pattern does not show
            yield from _ends(types)
    for at, node in enumerate(path.nodes):
        named = {name.lower() for choice in node.labels for name in choice}
        yield from named
        if named and named <= labels:  # a label with no table of its own may be on any node
            continue
        beside = path.relationships[max(at - 1, 0) : at + 1]
        yield from labels.intersection(*(_ends(_types(each, graph)) for each in beside if not each.hops))


def _types(relationship: Relationship, graph: Catalog) -> list[Table]:
    named = {name.lower() for name in relationship.types}
    return [table for table in graph.tables if table.ends and (not named or table.name.lower() in named)]


def _ends(types: Sequence[Table]) -> set[str]:
    return {label.lower() for table in types for pair in table.ends for label in pair}
