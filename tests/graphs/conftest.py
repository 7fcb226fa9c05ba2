import threading

import pytest
from support import write

from groundplan.core.limits import Budget
from groundplan.core.protocols import Statement
from groundplan.sources.graph import open_graph
from groundplan.sources.pool import WorkerPool
from groundplan.sources.settings import SourceSettings


class Graph:
    """A source with no policy or guard in front of it, so queries are in ladybug's own dialect."""

    def __init__(self, paths, home, pool, **settings):
        self.source = open_graph("g", paths, SourceSettings(url=tuple(map(str, paths)), **settings), home, pool)
        self.events = []

    @property
    def catalog(self):
        return self.source.catalog(Budget(1000, 30, threading.Event()), self.events.append)

    def result(self, query, rows=1000, seconds=30, **values):
        assert self.catalog.tables
        for name in values:
            query = query.replace(f"${name}", f"\0{name}\0")
        return self.source.execute(Statement(query, values, frozenset()), Budget(rows, seconds, threading.Event()))

    def rows(self, query, **values):
        return [list(row) for row in self.result(query, **values).rows]


@pytest.fixture(scope="package")
def pool():
    yield (workers := WorkerPool(1024))
    workers.close()


@pytest.fixture(scope="package")
def graph(tmp_path_factory, pool):
    """Of a script, or of files by name, or of a path."""

    def opened(given, pool=pool, **settings):
        folder = tmp_path_factory.mktemp("graph")
        files = {"g.cypher": given} if isinstance(given, str | bytes) else given
        paths = [write(folder / "data", files)] if isinstance(files, dict) else [given]
        found = Graph(paths, folder / "it's [a] st*te", pool, **settings)
        found.path, found.home = paths[0], folder / "it's [a] st*te"
        return found

    return opened
