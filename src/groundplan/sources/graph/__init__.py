"""Graphs: on the embedded engine, ladybug, and on a Neo4j server."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from groundplan.core.protocols import Database
    from groundplan.sources.pool import WorkerPool
    from groundplan.sources.settings import SourceSettings


def open_graph(
    name: str, paths: Sequence[Path], settings: "SourceSettings", home: Path, pool: "WorkerPool"
) -> "Database":
    """A ladybug database as it is, or a copy of scripts or of files of nodes and edges."""
    from groundplan.sources.graph.embedded import GraphFile, LoadedGraph  # a worker imports this package too
    from groundplan.sources.graph.forms import is_ladybug

    if len(paths) == 1 and is_ladybug(paths[0]):
        return GraphFile(paths[0].resolve(), pool)
    return LoadedGraph(name, paths, settings, home, pool)
