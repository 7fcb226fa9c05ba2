import threading
from contextlib import closing

import pytest
from bolt import REAL, BoltServer, on_real_server

from groundplan.core.limits import Budget, Limits
from groundplan.core.protocols import Statement
from groundplan.sources.address import Address
from groundplan.sources.graph.neo4j import open_neo4j
from groundplan.sources.pool import WorkerPool
from groundplan.sources.settings import SourceSettings

TABLES = """
CREATE NODE TABLE Depot (_key SERIAL PRIMARY KEY, name STRING, region STRING, bays INT64, opened DATE, boss STRING);
CREATE NODE TABLE Van (_key SERIAL PRIMARY KEY, plate STRING);
CREATE REL TABLE BASED_AT (FROM Van TO Depot, share DOUBLE);
"""
FLEET = """
CREATE (a:Depot {name: 'Aston', region: 'North', bays: 4, opened: date('2020-03-01'), boss: 'SECRET'}),
  (b:Depot {name: 'Brigg', region: 'North', bays: 2, opened: date('2023-06-01'), boss: 'SECRET'}),
  (c:Depot {name: 'Corby', region: 'South', bays: 7, opened: date('2024-01-15'), boss: 'SECRET'}),
  (:Van {plate: 'V1'})-[:BASED_AT {share: 1.0}]->(a), (:Van {plate: 'V2'})-[:BASED_AT {share: 0.5}]->(a),
  (:Van {plate: 'V3'})-[:BASED_AT {share: 1.0}]->(b), (:Van {plate: 'V4'})-[:BASED_AT {share: 1.0}]->(c)
"""


@pytest.fixture
def server():
    yield (started := BoltServer(TABLES + FLEET))
    started.stop()


@pytest.fixture(params=["stand-in", *["real"] * bool(REAL)])
def url(request):
    """Of a server that holds the fleet."""
    if request.param == "real":
        with on_real_server(FLEET) as real:
            yield real
    else:
        yield request.getfixturevalue("server").url("neo4j")


@pytest.fixture(scope="session")
def pool():
    with closing(WorkerPool(Limits().memory_mb)) as workers:
        yield workers


class Opened:
    """The source with no door before it, so that the driver's own guards can be seen."""

    def __init__(self, url, pool, **settings):
        self.database = open_neo4j("fleet", Address(url), SourceSettings(url=url, **settings), pool)

    def ask(self, query="RETURN 1", rows=100, seconds=10, **parameters):
        statement = Statement(query, parameters, frozenset())
        return self.database.execute(statement, Budget(rows, seconds, threading.Event()))

    def look(self):
        budget = Budget(100, 10, threading.Event())
        return self.database.version(budget), self.database.catalog(budget, lambda event: None)


@pytest.fixture
def opened(pool):
    return lambda url, **settings: Opened(url, pool, **settings)
