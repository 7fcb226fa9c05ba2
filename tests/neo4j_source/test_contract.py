"""What a Neo4j source must do. These also run on a real server, if GROUNDPLAN_TEST_NEO4J names one."""

import pytest
from sqlalchemy import make_url
from support import compute, plan, rows

from groundplan.core.errors import Denied, SourceError, Unavailable

NORTHERN = {"tables": ["Depot", "Van", "BASED_AT"], "rows": {"Depot": "region = 'North'"}, "hide": ["Depot.boss"]}


def cypher(query, id="q"):
    return {"id": id, "kind": "cypher", "query": query}


@pytest.fixture
def fleet(configured, url):
    return configured(sources={"fleet": url}, roles={"r": {"fleet": NORTHERN}}, users={"nora": {"roles": ["r"]}})


def test_the_catalog(opened, url):
    _, catalog = opened(url).look()
    assert {table.name: ({c.name: c.type for c in table.columns}, table.ends) for table in catalog.tables} == {
        "Depot": ({"name": "VARCHAR", "region": "VARCHAR", "bays": "BIGINT", "opened": "DATE", "boss": "VARCHAR"}, ()),
        "Van": ({"plate": "VARCHAR"}, ()),
        "BASED_AT": ({"share": "DOUBLE"}, (("Van", "Depot"),)),
    }


def test_the_server_itself_refuses_a_write(opened, url):
    with pytest.raises(Denied):
        opened(url).ask("CREATE (:Van {plate: 'V9'})")


def test_a_long_result_is_cut_off(opened, url):
    result = opened(url).ask("UNWIND range(1, 5000) AS n RETURN n", rows=3)
    assert (result.rows, result.truncated) == ([(1,), (2,), (3,)], True)


def test_a_wrong_password_is_not_an_outage(opened, url):
    with pytest.raises(SourceError) as caught:
        opened(make_url(url).set(password="guess").render_as_string(hide_password=False)).look()
    assert not isinstance(caught.value, Unavailable)


def test_a_plan_binds_values_is_checked_and_hands_nodes_on(fleet, url):
    first = cypher("MATCH (d:Depot {region: 'north'}) WHERE d.opened < $as_of RETURN d.name AS name", "north")
    second = cypher("MATCH (v:Van)-[r:BASED_AT]->(d:Depot) WHERE d.name IN $north.name RETURN d, r.share AS share")
    run = fleet.run(plan(first, second, compute("SELECT d.name, SUM(share) FROM q GROUP BY 1")), as_of="2022-01-01")
    assert (run.status, rows(run), len(run.replans)) == ("answered", [["Aston", 1.5]], 1)
    assert [each for each in run.checks if each.outcome == "not_run"] == []
    assert "s3cret" not in run.model_dump_json()


def test_a_role_sees_only_its_part(fleet):
    run = fleet.run(plan(cypher("MATCH (d:Depot) RETURN d")), user="nora")
    assert sorted(depot["name"] for (depot,) in rows(run)) == ["Aston", "Brigg"]
    assert "SECRET" not in run.model_dump_json()
