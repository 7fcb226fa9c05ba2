"""The embedded engine, and the copy that it reads."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import ladybug
import pytest

from groundplan.core.errors import Cancelled, Denied, LimitError, QueryError, SourceError
from groundplan.core.limits import Budget
from groundplan.core.protocols import Statement
from groundplan.sources.pool import WorkerPool
from groundplan.sources.sql.database import DuckDBCalculator

FILMS = """
CREATE (a:Person {name: 'Ann', born: 1960, seen: datetime('2020-01-01T12:00+02:00')}), (b:Person {name: 'Bob'}),
  (m:Movie {title: 'Up', out: date('2009-05-29')}), (a)-[:LIKES {stars: 4}]->(m), (a)-[:LIKES]->(b)
"""


@pytest.fixture(scope="module")
def films(graph):
    return graph(FILMS)


def test_the_catalog_has_labels_and_types_and_no_key_of_ours(films):
    assert {t.name: ([(c.name, c.type) for c in t.columns], t.ends, t.key) for t in films.catalog.tables} == {
        "Person": ([("name", "VARCHAR"), ("born", "BIGINT"), ("seen", "TIMESTAMP")], (), ()),
        "Movie": ([("title", "VARCHAR"), ("out", "DATE")], (), ()),
        "LIKES": ([("stars", "BIGINT")], (("Person", "Movie"), ("Person", "Person")), ()),
    }
    assert {table.dialect for table in films.catalog.tables} == {"ladybug"}


def test_nodes_relationships_and_paths_are_plain_values(films):
    ann = {"name": "Ann", "born": 1960, "seen": datetime(2020, 1, 1, 10)}
    assert films.rows("MATCH (a)-[r {stars: 4}]->(m) RETURN a, r, m.title") == [[ann, {"stars": 4}, "Up"]]
    assert films.rows("MATCH (m:Movie) OPTIONAL MATCH (m)-[r]->(x) RETURN r, x, m.*") == [
        [None, None, "Up", date(2009, 5, 29)]
    ]
    [[path]] = films.rows("MATCH p = (:Person)-[*1..2]->(:Movie) RETURN p")
    assert [node["name"] or node["title"] for node in path["nodes"]] == ["Ann", "Up"]
    assert "_" not in str(path)


def test_a_later_step_can_take_any_result(films, pool):
    found = films.result(
        "MATCH p = (a)-[r]->(b) RETURN p, r, b, collect(b) AS bs, sum(a.born) AS n, NULL AS x, [] AS e"
    )
    query = "SELECT len(p.nodes), r.stars, b.title, bs[1].name, n + 1, x + 1, len(e) FROM t ORDER BY 2"
    later = DuckDBCalculator(pool).execute(
        Statement(query, {}, frozenset()), {"t": found}, Budget(9, 9, threading.Event())
    )
    assert later.rows == [(2, 4, "Up", None, 1961, None, 0), (2, None, None, "Bob", 1961, None, 0)]


@pytest.mark.parametrize(
    ("expression", "value", "expected"),
    [
        ("$v * $v", 100, 10_000),
        ("-$v", 200, -200),
        ("1-$v", -2, 3),
        ("$v + 1", 2**70, 2**70 + 1),
        ("$v / 2", Decimal("1.50"), 0.75),
        ("$v + 1", None, None),
        ("size($v)", [], 0),
        ("a.name IN $v", [], False),
        ("a.born IN $v", [Decimal(1960), 2.5], True),
        ("a.seen > $v", date(2020, 1, 1), True),
        ("a.seen = $v", datetime(2020, 1, 1, 12, tzinfo=timezone(timedelta(hours=2))), True),
        ("$v", "'; CALL x() \\ $v", "'; CALL x() \\ $v"),
    ],
)
def test_parameters_keep_their_values(films, expression, value, expected):
    assert films.rows(f"MATCH (a:Person {{name: 'Ann'}}) RETURN {expression}", v=value) == [[expected]]


def test_every_value_comes_back_as_it_was_written(graph):
    chance = random.Random(3)
    choices = {
        "from": ["", " ", 'a,b\n"c"', "NULL", "[1]", "é😀", "x" * 300],
        "to": [0, -1, 2**63 - 1, -(2**63)],
        "order": [0.1, -1e300, 5e-324, 2.0],
        "a.b c": [True, False],
        "list": [[], ["", "a"], ["a", None]],
        "deep": [[[1], []], [[2, 3]]],
    }
    given = [{k: chance.choice(v) for k, v in choices.items() if chance.random() < 0.7} | {"i": i} for i in range(2500)]

    def written(value):
        return f"[{', '.join(map(written, value))}]" if isinstance(value, list) else repr(value).replace("None", "null")

    maps = (", ".join(f"`{k}`: {written(v)}" for k, v in each.items()) for each in given)
    items = ", ".join(f"{{{each}}}" for each in maps)
    found = graph(f"UNWIND [{items}] AS m CREATE (n:`MATCH`)-[r:`it's`]->(n) SET n = m, r = m")
    assert found.result("MATCH (n)-[r]->() RETURN n, r ORDER BY n.i", rows=3000).rows == [(m, m) for m in given]


def test_names_that_the_engine_cannot_tell_apart_are_changed_and_told_of(graph):
    found = graph("CREATE (a:Tag {name: 1, Name: 2, _id: 3, _label: 4})-[:TAG]->(:tag), (a)-[:TAG]->(a)")
    assert found.catalog.names == ["Tag", "tag_1", "TAG_2"]
    assert found.rows("MATCH (a:Tag)-[:TAG_2]->(:tag_1) RETURN a") == [
        [{"name": 1, "Name_1": 2, "_id_1": 3, "_label_1": 4}]
    ]
    said = " ".join(found.catalog["Tag"].notices)
    assert all(f"is called {name}," in said for name in ("Name_1", "_id_1", "tag_1", "TAG_2"))


def test_names_that_no_query_could_use_are_changed_and_told_of(graph):
    found = graph("CREATE (a:`rdf.Thing` {`a``b`: 1, `*`: 2})-[:`a\\b`]->(a)")
    assert found.rows("MATCH (a:rdf_Thing)-[:a_b]->() RETURN a") == [[{"a_b": 1, "_": 2}]]
    assert [len(table.notices) for table in found.catalog.tables] == [3, 1]


def test_the_row_limit(films):
    assert [films.result("UNWIND range(1, 3) AS i RETURN i", rows=n).truncated for n in (2, 3)] == [True, False]


def test_time_is_limited(films):
    with pytest.raises(LimitError, match=r"timed out after 0\.2 seconds"):
        films.result("UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b RETURN sum(a * b)", seconds=0.2)


def test_memory_is_limited_but_too_many_rows_are_only_cut(graph):
    small = WorkerPool(64)
    try:
        found = graph("UNWIND range(1, 3000) AS i CREATE (:P {i: i})", pool=small)
        pairs = "MATCH (a:P), (b:P) RETURN {} concat(string(a.i), ' is paired here with ', string(b.i)) AS pair"
        assert found.result(pairs.format(""), rows=10).truncated
        with pytest.raises(LimitError, match="memory"):
            found.result(pairs.format("") + " ORDER BY pair LIMIT 8000000")
        assert found.rows("MATCH (a:P) RETURN count(*)") == [[3000]]
    finally:
        small.close()


@pytest.mark.parametrize(
    "query",
    [
        "COPY (MATCH (n:Person) RETURN n.name) TO '{out}'",
        "EXPORT DATABASE '{out}'",
        "RETURN 1; COPY (RETURN 1) TO '{out}'",
        "WITH 1 AS x LOAD/**/FROM '{own}' (file_format = 'csv') RETURN *",
        "WITH 1 AS x CALL show_tables() RETURN *",
        "CALL timeout = 0",
        "LOAD EXTENSION '{out}'",
        "MATCH (n:Person) SET n.born = 1",
    ],
)
def test_the_engine_only_reads_even_without_the_guard(films, tmp_path, query):
    with pytest.raises(Denied):
        films.result(query.format(out=tmp_path / "out.csv", own=films.path / "g.cypher"))
    assert not list(tmp_path.iterdir())


def test_an_error_is_one_plain_line(films):
    with pytest.raises(
        QueryError, match=r"^ladybug says: .*LOWER did not receive correct arguments: Actual: \(INT64,INT64\)$"
    ):
        films.result("RETURN lower(1, 2)")


def test_several_workers_read_at_once(films):
    with ThreadPoolExecutor(3) as threads:
        counts = threads.map(films.rows, ["MATCH (n) UNWIND range(1, 100000) AS i RETURN count(n)"] * 6)
    assert list(counts) == [[[300_000]]] * 6


def test_the_copy_follows_its_file_and_is_whole_or_absent(graph):
    found, count = graph("CREATE (:P)"), "MATCH (n) RETURN count(*)"
    assert found.rows(count) == [[1]]
    (found.path / "g.cypher").write_text("CREATE (:P), (:P); CREATE (")
    with pytest.raises(SourceError, match="line 1"):
        found.rows(count)
    (found.path / "g.cypher").write_text("CREATE (:P), (:P)")
    (cancel := threading.Event()).set()
    with pytest.raises(Cancelled):
        found.source.catalog(Budget(1, 1, cancel), lambda _: None)
    (found.path / "h.cql").write_text("MATCH (n) CREATE (:P)")
    assert found.rows(count) == [[4]]
    assert sorted(path.name for path in found.home.rglob("*") if path.is_file()) == ["loaded.lbug", "tables.json"]


def test_a_ladybug_file_is_read_in_place_and_not_kept_locked(graph, tmp_path):
    def change(statement):
        with ladybug.Database(path, buffer_pool_size=64 << 20, max_db_size=1 << 28) as held:
            ladybug.Connection(held).execute(statement)

    path = tmp_path / "own.lbug"
    change("CREATE NODE TABLE P (id INT32 PRIMARY KEY, cost DECIMAL(5, 2)); CREATE (:P {id: 1, cost: 1.5})")
    found = graph(path)
    assert (found.catalog["P"].key, found.catalog["P"].column("cost").type) == (("id",), "DECIMAL(5,2)")
    change("CREATE (:P {id: 2})")
    assert found.rows("MATCH (p:P) RETURN p ORDER BY p.id") == [[{"id": 1, "cost": Decimal("1.50")}], [{"id": 2}]]
    path.write_bytes(b"not a database" * 999)
    with pytest.raises(SourceError, match=r"own\.lbug is corrupt"):
        found.rows("RETURN 1")
