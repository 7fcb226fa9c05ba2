"""What a script leaves, before any engine is involved."""

import re
import threading

import pytest

from groundplan.core.errors import Cancelled, SourceError
from groundplan.core.watch import Watch
from groundplan.sources.graph import draft
from groundplan.sources.graph.layout import lay_out
from groundplan.sources.graph.script import read_scripts, state

TWO = "CREATE (:P {id: 1}), (:P {id: 2});\n"
APOC = """:begin
CREATE CONSTRAINT UNIQUE_IMPORT_NAME FOR (node:`UNIQUE IMPORT LABEL`) REQUIRE (node.`UNIQUE IMPORT ID`) IS UNIQUE;
CREATE CONSTRAINT pid FOR (node:P) REQUIRE (node.id) IS UNIQUE;
CREATE RANGE INDEX FOR (n:P) ON (n.name);
:commit
CALL db.awaitIndexes(300);
:begin
UNWIND [{id:1, properties:{name:"a"}}] AS row CREATE (n:P{id: row.id}) SET n += row.properties;
:param rows => [{_id:7, properties:{id: 2}}]
UNWIND $rows AS row
CREATE (n:`UNIQUE IMPORT LABEL`{`UNIQUE IMPORT ID`: row._id}) SET n += row.properties SET n:M;
:commit
:begin
UNWIND [{start: {id:1}, end: {_id:7}, properties:{w:3}}] AS row
MATCH (start:P{id: row.start.id})
MATCH (end:`UNIQUE IMPORT LABEL`{`UNIQUE IMPORT ID`: row.end._id})
CREATE (start)-[r:R]->(end) SET r += row.properties;
:commit
:begin
MATCH (n:`UNIQUE IMPORT LABEL`)  WITH n LIMIT 20000 REMOVE n:`UNIQUE IMPORT LABEL` REMOVE n.`UNIQUE IMPORT ID`;
:commit
:begin
DROP CONSTRAINT UNIQUE_IMPORT_NAME;
:commit
"""


@pytest.fixture
def read(tmp_path):
    def run(script, cancel=None):
        (path := tmp_path / "g.cypher").write_bytes(script.encode() if isinstance(script, str) else script)
        return read_scripts([path], Watch(lambda _: None, cancel or threading.Event()))

    return run


@pytest.fixture
def tables(read):
    return lambda script: lay_out(read(script), Watch(lambda _: None, threading.Event())).catalog


def drawn(graph):
    def values(element):
        return "".join(f" {key}={value}" for key, value in element.properties.items())

    nodes = [":".join(node.labels) + values(node) for node in graph.nodes]
    edges = [f"{e.start.properties['id']}-{e.type}{values(e)}->{e.end.properties['id']}" for e in graph.edges]
    return ", ".join([*nodes, *edges])


@pytest.mark.parametrize(
    ("script", "left"),
    [
        (
            "CREATE (a:P {id: 1})\nCREATE (b:P {id: 2})\n"
            "CREATE (a)-[:R {w: 1}]->(b)<-[:S]-(:M {id: 3}), (b)-[:R]->(b)\n"
            "WITH a MATCH (a)-[*1..3]-(x) RETURN x LIMIT 5",
            "P id=1, P id=2, M id=3, 1-R w=1->2, 3-S->2, 2-R->2",
        ),
        (TWO + "MATCH (a:P), (b:P) WHERE a.id = 2.0 AND 1 = b.id CREATE (a)-[:R]->(b)", "P id=1, P id=2, 2-R->1"),
        (TWO + "MATCH (a:P), (b:P) WHERE a.id < b.id OR a.x = 1 CREATE (a)<-[:R]-(b)", "P id=1, P id=2, 2-R->1"),
        (TWO + "MATCH (a:P) WHERE NOT a.x = 1 OR NOT a.id IN [5, null] SET a.y = 1", "P id=1, P id=2"),
        (TWO + "MATCH (a {id: true}) SET a.y = 1", "P id=1, P id=2"),
        (TWO + "MATCH (a:P) CREATE (:P {id: a.id + 2})", "P id=1, P id=2, P id=3, P id=4"),
        (
            TWO + "MATCH (a {id: 1}) SET a.id = 5; MATCH (a {id: 5}) SET a:Q; MERGE (:P {id: 1})",
            "P:Q id=5, P id=2, P id=1",
        ),
        (
            "UNWIND [1, 2, 1, 1] AS i MERGE (a:P {id: i}) ON CREATE SET a.n = 1 ON MATCH SET a.n = a.n + 1",
            "P id=1 n=3, P id=2 n=1",
        ),
        (
            TWO + "MATCH (a {id: 1}), (b {id: 2}) MERGE (a)-[:R]->(b) MERGE (b)-[:R]-(a) MERGE (b)-[:R {w: 1}]->(a)",
            "P id=1, P id=2, 1-R->2, 2-R w=1->1",
        ),
        (TWO + "MERGE (:P {id: 1})-[:R]->(:P {id: 2})", "P id=1, P id=2, P id=1, P id=2, 1-R->2"),  # all or nothing
        (TWO + "MATCH (n) DETACH DELETE n; CREATE (:P {id: 3}); MATCH (n {id: 1}) SET n.x = 1", "P id=3"),
        ("CREATE (:P {id: 1})-[:R]->(:P {id: 2}), (:P {id: 3}); MATCH (a)-[r]-() DELETE a, r", "P id=3"),
        ("CREATE (:P {id: 1})-[:R]->(:P {id: 2}); MATCH (a)--()--(c) SET c.x = 1", "P id=1, P id=2, 1-R->2"),
        ("CREATE (a:P:Q {id: 1, x: 1, y: null}) SET a = {id: 2, z: 1} SET a += {z: null} REMOVE a:Q", "P id=2"),
        (TWO + "OPTIONAL MATCH (a:Q) SET a.x = 1 CREATE (:M {id: a IS NULL})", "P id=1, P id=2, M id=True"),
        (TWO + "MATCH (a) WITH a ORDER BY a.id DESC LIMIT 1 DELETE a", "P id=1"),
        (
            TWO + "MATCH (a) WITH count(*) AS n, collect(a.id) AS ids CREATE (:M {n: n, ids: ids})",
            "P id=1, P id=2, M n=2 ids=[1, 2]",
        ),
        (
            "CREATE (:P {a: -7 / 2, b: -7 % 2, c: 7 / 2.0, d: 'x' + 1, e: toInteger('2.9')})",
            "P a=-3 b=-1 c=3.5 d=x1 e=2",
        ),
        ("CREATE (:P {a: [x IN range(1, 3) WHERE x > 1 | x * 2][-1], b: CASE 1 WHEN 1 THEN 'y' END})", "P a=6 b=y"),
        ("CREATE (:P {a: date({year: 2020, month: 2}), b: date('2020-W02-1')})", "P a=2020-02-01 b=2020-01-06"),
        ("// a; b\nCREATE (:P {a: 'x; // y\\'', b: \"/* z\"}) /* ; */ ;;", "P a=x; // y' b=/* z"),
        ("BEGIN\nCREATE (:P {id: 1});\nCOMMIT\nSCHEMA AWAIT\n", "P id=1"),
        (APOC, "P id=1 name=a, M id=2, 1-R w=3->2"),
    ],
)
def test_a_script_means_what_it_does_in_neo4j(read, script, left):
    assert drawn(read(script)) == left


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_it_reads_the_same_however_it_was_saved(read, encoding, end):
    script = APOC.replace('"a"', '"Café\nZürich"') + "// done\n"
    assert drawn(read(script.replace("\n", end).encode(encoding))) == drawn(read(script))


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("CREATE (:P {id: 3)", "Syntax error on line 2"),
        ("LOAD CSV FROM 'file:///a.csv' AS r CREATE (:P)", "line 2: LOAD is not run in a script. A script reads no"),
        ("CALL apoc.create.node(['P'], {})", "line 2: CALL is not run"),
        (":rollback", "line 2: :rollback is not run"),
        (":use a\n:use b", "line 3: the script fills more than one database"),
        ("CREATE INDEX FOR (n:P) ON (n.id)\nCREATE (:P {id: 3})", "line 2: a semicolon is missing"),
        ("CREATE (a:P)\nMATCH (a {id: 1}) SET a.x = 1", "line 3: a semicolon, or WITH, is missing"),
        ("MATCH (a {id: 1});\nCREATE (a)-[:R]->(a)", "line 2: the statement ends before it writes"),
        ("CREATE (a:P)\nCREATE (a:P)", "line 3: a is already defined"),
        ("CREATE (:P {x: a.id})", "line 2: a is not defined"),
        ("CREATE (:P {x: $x})", "line 2: $x has no value"),
        ("CREATE (:P)-[:R]-(:P)", "line 2: a new relationship needs one type and a direction"),
        ("MERGE (:P {id: null})", "line 2: MERGE cannot look for"),
        ("CREATE (a:P)-[:R]->(:P) DELETE a", "line 2: a node that still has relationships"),
        ("CREATE (:P {x: date('2020-02-30')})", "line 2: a value cannot be worked out: day is out of range"),
        ("CREATE (:P {x: 1 / 0})", "line 2: a value cannot be worked out"),
        ("CREATE (:P {x: rand()})", "line 2: rand() is not worked out"),
        ("CREATE (:P {x: " + "[" * 99 + "]" * 99 + "})", "line 2: The query is nested too deeply"),
        ("UNWIND range(1, 9999999999) AS i CREATE (:P)", "longer than 3,000,000"),
        ("MATCH (n) DELETE n", "There is no graph in g.cypher"),
        (
            "CREATE CONSTRAINT ON (p:P) ASSERT p.id IS UNIQUE;\nCREATE (:P {id: 1})",
            "(lines 1 and 3 of g.cypher), which line 2",
        ),
    ],
)
def test_what_cannot_be_run_is_an_error_with_its_line(tables, line, said):
    with pytest.raises(SourceError, match=re.escape(said)):
        tables(TWO + line)


def test_a_damaged_byte_is_not_loaded_as_a_letter(read):
    with pytest.raises(SourceError, match="line 2: the text is not valid"):
        read("CREATE (:P {a: 'ééé'});\nCREATE (:P {a: '".encode() + b"\xff'})")


def test_sizes_are_bounded(read, monkeypatch):
    monkeypatch.setattr(draft, "MAX_ELEMENTS", 50)
    monkeypatch.setattr(state, "MAX_ELEMENTS", 80)
    with pytest.raises(SourceError, match="more than 50 nodes and relationships"):
        read("UNWIND range(1, 60) AS i CREATE (:P)")
    with pytest.raises(SourceError, match="more than 80 rows"):
        read("UNWIND range(1, 10) AS i CREATE (:P); MATCH (a), (b) SET a.x = 1")


def test_a_load_can_be_cancelled(read):
    (cancel := threading.Event()).set()
    with pytest.raises(Cancelled):
        read(TWO, cancel)


def test_a_match_that_makes_no_relationship_is_told_of(tables):
    link = "MATCH (a:P {{id: {}}}), (b:P {{id: 1}}) CREATE (a)-[:{}]->(b);\n".format
    found = tables(
        TWO + link(2, "R") + link(3, "R") + link(4, "R") + link(5, "S") + f"UNWIND [1, 9] AS i {link('i', 'T')}"
    )
    assert found["R"].notices == (
        "MATCH found nothing (lines 3 and 4 of g.cypher), so what follows it was not written.",
    )
    assert "line 5" in found.notices[0]  # there is no S to hold it
    assert "for some rows (line 6" in found["T"].notices[0]
    quiet = tables("MATCH (n) DETACH DELETE n;" + APOC)
    assert not quiet.notices
    assert not any(table.notices for table in quiet.tables)


def test_a_constraint_gives_the_key_if_every_node_has_it(tables):
    unique = "CREATE CONSTRAINT c IF NOT EXISTS FOR (n:P) REQUIRE {};".format
    assert tables(APOC)["P"].key == ("id",)
    assert tables(unique("(n.a, n.b) IS NODE KEY") + "CREATE (:P {a: 1, b: 1}), (:P {a: 1, b: 2})")["P"].key == (
        "a",
        "b",
    )
    assert tables(unique("n.id IS UNIQUE") + TWO + "CREATE (:P)")["P"].key == ()
    assert tables(unique("n.id IS NOT NULL") + TWO)["P"].key == ()
    assert tables(unique("n.id IS UNIQUE") + "DROP CONSTRAINT c;" + TWO + TWO)["P"].key == ()


@pytest.mark.parametrize(
    ("values", "kind", "notice"),
    [
        ("1, 2.5, null", "DOUBLE", None),
        ("[], [1], [2.5, null]", "DOUBLE[]", None),
        ("date('2020-01-01'), datetime('2020-01-01T10:00Z')", "TIMESTAMP", None),
        ("datetime('2020-07-01T10:00[Europe/Oslo]')", "TIMESTAMP", "is in UTC"),
        ("1, 'a'", "VARCHAR", "holds numbers and text, so it is kept as text"),
        ("1, true", "VARCHAR", "holds booleans and numbers"),
        ("'a', ['a']", "VARCHAR", "holds lists and text"),
        ("9007199254740993, 0.5", "VARCHAR", "more digits"),
        ("point({x: 1, y: 2})", "VARCHAR", "holds maps"),
    ],
)
def test_a_property_gets_a_type_that_holds_all_its_values(tables, values, kind, notice):
    table = tables(f"UNWIND [{values}] AS v CREATE (:P {{v: v}})")["P"]
    assert table.column("v").type == kind
    assert notice in table.notices[0] if notice else not table.notices


@pytest.mark.parametrize(
    ("nodes", "kept"),
    [
        ("(:Person:Actor), (:Person)", {"Person": (), "Actor": ("Person",)}),
        ("(:Actor:Person), (:Person)", {"Person": (), "Actor": ("Person",)}),
        ("(:Person:Thing), (:Firm:Thing)", {"Person": (), "Firm": (), "Thing": ("Person", "Firm")}),
        ("(:A), (:A:B), (:B)", {"A": (), "B": ("A", "B")}),
        ("()", {"Unlabelled": ()}),
    ],
)
def test_each_label_says_under_which_its_nodes_are_kept(tables, nodes, kept):
    assert {table.name: table.reads for table in tables(f"CREATE {nodes}").tables} == kept
