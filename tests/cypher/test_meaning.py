"""On the real embedded engine, a query means what it means on Neo4j, or is refused."""

import json
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pytest
from support import compute, plan, rows

from groundplan import cypher
from groundplan.core.errors import QueryError
from groundplan.core.result import to_json

LINES = [line for line in Path(__file__).with_name("meanings.txt").read_text().splitlines() if line[:1] not in "#"]


@pytest.mark.parametrize(("query", "expected"), list(zip(LINES[::2], (line[3:] for line in LINES[1::2]), strict=True)))
def test_a_query(graph, query, expected):
    if not expected.startswith("[["):
        with pytest.raises(QueryError) as refusal:
            graph.query(query)
        assert expected in str(refusal.value)
        return
    graph.approve(query)
    found, wanted = (
        [json.dumps(row, sort_keys=True) for row in each]
        for each in (to_json(graph.query(query).rows), json.loads(expected))
    )
    assert found == wanted if "ORDER BY" in query.rpartition("RETURN")[2] else sorted(found) == sorted(wanted)


@pytest.mark.parametrize(
    ("test", "value", "names"),
    [
        ("n.name = $s.c", ["O'Neil"], ["O'Neil"]),
        ("n.name = $s.c", ["' OR true //"], []),
        ("n.name = '$s.c' // $other", [], []),
        ("n.name IN $s.c", ["Ann", "Cy", None], ["Ann", "Cy"]),
        ("n.name IN ($s.c)", "Ann", ["Ann"]),
        ("n.name IN [$s.c, 'Bob']", ["Ann", "Cy"], ["Ann", "Bob", "Cy"]),
        ("n.name IN $s.c", [["Ann", "Cy"]], ["Ann", "Cy"]),
        ("n.name IN $s.c", [], []),
        ("NOT n.age IN $s.c", [], ["Ann", "Bob", "Cy", "O'Neil"]),
        ("NOT n.age IN $s.c", [41, None], ["Bob", "O'Neil"]),
        ("n.age IN $s.c", [Decimal("41"), 30.0, 1.5], ["Ann", "Bob"]),
        ("n.age = $s.c", ["41"], ["Ann"]),
        ("n.age * $s.c * $s.c > 400000", 100, ["Ann"]),
        ("n.age = $s.c", [None], []),
        ("any(x IN $s.c WHERE n.name STARTS WITH x)", ["A", "C"], ["Ann", "Cy"]),
        ("any(x IN $s.c WHERE n.name STARTS WITH x)", [], []),
        ("n.joined = $s.c", [date(2020, 1, 15)], ["Ann"]),
        ("n.joined IN $s.c", [date(2020, 1, 15)], ["Ann"]),
        ("n.joined > $s.c", [datetime(2021, 6, 1, 9)], ["Bob"]),
        ("n.joined >= $s.c - duration({days: 1})", date(2021, 6, 2), ["Bob"]),
        ("n.born = $s.c", "1985-03-02", ["Ann"]),
        ("n.born IN $s.c", [datetime(1985, 3, 2), datetime(1999, 1, 1, 12)], ["Ann"]),
        ("n.born < $s.c", [datetime(1985, 3, 2, 1)], ["Ann"]),
    ],
)
def test_references_are_bound(graph, test, value, names):
    graph.approve(query := f"MATCH (n:Person) WHERE {test}\nRETURN n.name ORDER BY n.name")
    assert graph.query(query, {"s.c": value}).values("name") == names


def test_references_stand_in_maps_limits_and_unwind(graph):
    query = 'UNWIND $s."A column" AS code MATCH (f:Firm {code: code, name: $name}) RETURN f.name LIMIT $most'
    assert [str(each) for each in cypher.references(query)] == ["$s.A column", "$name", "$most"]
    values = {"s.a column": ["007", "12"], "name": "Gig", "most": [5.0]}
    assert graph.query(query, values).rows == [("Gig",)]
    assert graph.query(query, values | {"s.a column": []}).rows == []
    with pytest.raises(QueryError, match=r"\$name has 2 values"):
        graph.query(query, values | {"name": ["a", "b"]})
    with pytest.raises(QueryError, match="LIMIT takes a whole number"):
        graph.query(query, values | {"most": "1; DROP"})


def test_columns_are_named_for_later_steps(graph, people):
    query = "MATCH (p:Person)-->(f:Firm) RETURN p.name, f.name, f.code, f, count( * ), 1 AS `A b`"
    names = ("p_name", "f_name", "code", "f", "count( * )", "A b")
    assert graph.query(query).columns == graph.columns(query) == cypher.columns(query) == names
    assert graph.columns("MATCH (b)-[:OWNS]->(a) RETURN *") == ("a", "b")
    assert cypher.columns("MATCH (a) RETURN *") is None
    steps = {"id": "g", "kind": "cypher", "query": query}, compute("SELECT p_name, f.code FROM g ORDER BY 1")
    assert rows(people.run(plan(*steps))) == [["Ann", "007"], ["Bob", "007"]]


def test_what_only_some_data_would_get_wrong_is_refused_on_that_data(opened):
    chain = "-[:NEXT]->".join(f"(:Stop {{n: {n}}})" for n in range(33))
    with opened({"line": f"CREATE {chain}, (a:Stop {{n: 99}})-[:NEXT]->(a)"})._door(None, None) as door:
        ask = door.graph(None).query
        assert ask("MATCH (:Stop {n: 10})-[*]->(b) RETURN count(b)").rows == [(22,)]
        assert ask("MATCH (a)-[*]->(b) WHERE b.n = 3 RETURN count(a)").rows == [(3,)]
        assert ask("MATCH (:Stop {n: 10})--(b) RETURN count(b)").rows == [(2,)]
        for query in ("(:Stop {n: 0})-[*]->(b {n: 32})", "shortestPath((:Stop {n: 0})-[*]->(b {n: 32}))"):
            with pytest.raises(QueryError, match="paths of 30 hops"):
                ask(f"MATCH {query} RETURN b")
        with pytest.raises(QueryError, match="joins a node to itself"):
            ask("MATCH (:Stop {n: 99})--(b) RETURN count(b)")
        for counted in ("WITH b LIMIT 2 RETURN DISTINCT b.n", "RETURN DISTINCT count(*)", "RETURN b.n"):
            with pytest.raises(QueryError, match="joins a node to itself"):
                ask(f"MATCH (:Stop {{n: 99}})--(b) {counted}")
        assert ask("MATCH (:Stop {n: 99})-[*1..2]-(b) RETURN DISTINCT b.n").rows == [(99,)]
        assert ask("MATCH (:Stop {n: 99})--(b) RETURN count(DISTINCT b), max(b.n)").rows == [(1, 99)]
        assert ask("MATCH (a:Stop) WHERE NOT (a)--() RETURN count(a)").rows == [(0,)]


def test_a_profile_and_common_values(graph):
    person = graph.catalog()["Person"]
    profile = graph.profile(person)
    assert profile.rows == 4
    assert {name: (each.kind, each.nulls, each.low) for name, each in profile.columns.items()} == {
        "name": ("text", 0, "Ann"),
        "age": ("number", 1, 0),
        "score": ("number", 2, 0.5),
        "born": ("date", 3, "1985-03-02"),
        "joined": ("date", 2, "2020-01-15"),
        "tags": ("other", 3, None),
        "active": ("boolean", 2, False),
    }
    assert graph.profile(graph.catalog()["OWNS"]).rows == 1
    assert graph.common_values(person, "age") == [0, 30, 41]
    assert graph.common_values(person, "tags") == [["x", "y"]]
