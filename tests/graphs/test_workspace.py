"""Graphs among a workspace's sources."""

import io

import pytest
import yaml
from support import compute, plan, rows, write

from groundplan import GroundplanError, Workspace
from groundplan.config import name_sources
from groundplan.interfaces.terminal.catalog import print_sources
from groundplan.starter import write_starter

SCRIPT = """CREATE CONSTRAINT FOR (p:Person) REQUIRE p.name IS UNIQUE;
CREATE (:Person {name: 'Ann'})-[:LIKES {stars: 4}]->(:Movie {title: 'Up'})<-[:LIKES {stars: 2}]-(:Person {name: 'Bob'});
MATCH (a:Person {name: 'Cy'}), (m:Movie) CREATE (a)-[:LIKES]->(m)
"""
IMPORT = {"people.csv": "id:ID,:LABEL\n1,Person\n2,Person\n", "knows.csv": ":START_ID,:END_ID,:TYPE\n1,2,KNOWS\n"}
PLAIN = {"nodes.csv": "id,label\n1,Person\n2,Person\n", "edges.csv": "source,target,type\n1,2,KNOWS\n"}


def cypher(query, **fields):
    return {"id": "g", "kind": "cypher", "query": query, **fields}


PEOPLE = plan(cypher("MATCH (p:Person) RETURN count(*) AS n"))


def test_a_script_answers_with_its_notices_and_is_replayed_by_the_runs_id(tmp_path):
    path = write(tmp_path, {"films.cypher": SCRIPT}) / "films.cypher"
    steps = (
        cypher("MATCH (p:Person)-[r:LIKES]->() RETURN p, r.stars AS stars"),
        compute("SELECT p.name FROM g WHERE stars > 3"),
    )
    with Workspace(path, home=tmp_path / "state") as workspace:
        run = workspace.run(plan(*steps))
    assert rows(run) == [["Ann"]]
    assert "LIKES: MATCH found nothing (line 3 of films.cypher)" in run.model_dump_json()
    path.write_text(SCRIPT.replace("Ann", "Amy"))
    with Workspace(home=tmp_path / "state") as workspace:
        assert workspace.replay(run.id).changed


@pytest.mark.parametrize(
    ("files", "named", "sources"),
    [
        ({"a.CQL": ""}, ["d/a.CQL"], {"a": "graph"}),
        (IMPORT, ["d"], {"d": "graph"}),
        ({**IMPORT, "notes.md": "Text."}, ["d"], {"d": "graph", "d_1": "documents"}),
        (
            {**IMPORT, "sales.csv": "a\n1\n"},
            ["d/people.csv", "d/knows.csv", "d/sales.csv"],
            {"files": "files", "graph": "graph"},
        ),
        ({**IMPORT, "sales.csv": "a\n1\n"}, ["d"], {"files": "files"}),
        (IMPORT, ["d/people.csv"], {"files": "files"}),
        (PLAIN, ["d"], {"files": "files"}),
    ],
)
def test_only_what_is_proved_to_be_a_graph_is_taken_for_one(tmp_path, files, named, sources):
    write(tmp_path / "d", files)
    assert {name: each.kind for name, each in name_sources(tmp_path / each for each in named).items()} == sources


@pytest.mark.parametrize(
    "source", [{"url": ["people.csv", "knows.csv"]}, {"url": ["nodes.csv", "edges.csv"], "kind": "graph"}]
)
def test_lists_are_a_source_in_a_configuration(configured, tmp_path, source):
    write(tmp_path, IMPORT | PLAIN)
    assert rows(configured(sources={"g": source}).run(PEOPLE)) == [[2]]


def test_sources_lists_labels_and_types_and_a_script_is_no_document(configured, tmp_path, capsys):
    write(tmp_path / "all", {"films.cypher": SCRIPT, "notes.md": "Ann likes tea."})
    graph, documents = configured(sources={"films": "all/films.cypher", "notes": "all"}).sync()
    assert documents.documents.names == ("notes.md",)
    assert {name: profile.rows for name, profile in graph.profiles.items()} == {"Person": 2, "Movie": 1, "LIKES": 2}
    print_sources([graph])
    printed = capsys.readouterr().out
    for line in ("2 labels, 1 type of relationship", "Person (label, 2 nodes)", "(Person)-[LIKES]->(Movie)", "2 .. 4"):
        assert line in printed


def test_init_finds_graphs_and_writes_a_playbook_that_runs(tmp_path):
    write(tmp_path, {"films.cypher": SCRIPT} | {f"net/{name}": text for name, text in IMPORT.items()})
    write_starter(config := tmp_path / "groundplan.yaml", [], None)
    assert yaml.safe_load(config.read_text())["sources"] == {"films": {"url": "films.cypher"}, "net": {"url": "net"}}
    with Workspace.load(config) as workspace:
        assert rows(workspace.run(tmp_path / "playbooks" / "example.yaml")) == [[2]]


def test_an_added_script_is_a_source_and_a_broken_one_does_not_replace_it(configured):
    workspace = configured()
    assert workspace.upload("films.cypher", io.BytesIO(SCRIPT.encode())).source == "films"
    with pytest.raises(GroundplanError, match=r"was not added\. films\.cypher: Syntax error on line 1"):
        workspace.upload("films.cypher", io.BytesIO(b"CREATE (:Person"), replace=True)
    assert rows(workspace.run(plan({**PEOPLE["steps"][0], "source": "films"}))) == [[2]]
