import pytest
import yaml
from support import write

from groundplan import Workspace

PEOPLE = """
CREATE (a:Person {name: 'Ann', age: 41, score: 2.5, born: date('1985-03-02'), joined: '2020-01-15', tags: ['x', 'y']}),
  (b:Person {name: 'Bob', age: 30, joined: '2021-06-01T09:30:00', active: true}),
  (c:Person {name: 'Cy', score: 0.5, active: false}), (d:Person {name: "O'Neil", age: 0}),
  (f:Firm {name: 'Fab', age: 'old', code: '007'}), (g:Firm {name: 'Gig', code: '12'}), (t:Town {name: 'Tring'}),
  (a)-[:KNOWS {years: 1}]->(b), (b)-[:KNOWS {years: 2}]->(c), (c)-[:KNOWS {years: 3}]->(a),
  (a)-[:WORKS_AT {role: 'boss'}]->(f), (b)-[:WORKS_AT]->(f), (f)-[:OWNS]->(g), (g)-[:IN]->(t)
"""


@pytest.fixture(scope="package")
def opened(tmp_path_factory):
    """A workspace of scripts by name, with any settings."""
    workspaces = []

    def make(scripts, **settings):
        folder = write(tmp_path_factory.mktemp("cypher"), {f"{name}.cypher": text for name, text in scripts.items()})
        sources = {name: {"url": f"{name}.cypher", **settings.pop(name, {})} for name in scripts}
        config = {"sources": sources, "embedder": None, "reranker": None, "reader": None, **settings}
        workspaces.append(Workspace.load(write(folder, {"groundplan.yaml": yaml.safe_dump(config)})))
        return workspaces[-1]

    yield make
    for workspace in workspaces:
        workspace.close()


@pytest.fixture(scope="package")
def people(opened):
    return opened({"people": PEOPLE})


@pytest.fixture(scope="package")
def graph(people):
    with people._door(None, None) as door:
        yield door.graph(None)
