import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DEPOTS, database, plan, rows, sql

from groundplan import GroundplanError, Workspace

IN_REGION = "depot_id IN (SELECT depot_id FROM depots WHERE region = $user.region)"
POLICY = {
    "roles": {
        "regional": {
            "ops": {
                "tables": ["depots", "shipments"],
                "rows": {"depots": "region = $user.region -- own", "shipments": IN_REGION},
            }
        },
        "listed": {"ops": {"tables": ["depots"], "rows": {"depots": "name IN ($user.names)"}}},
        "reader": {"ops": {"tables": "*"}},
    },
    "users": {
        "north": {"roles": ["regional"], "attributes": {"region": "North"}},
        "south": {"roles": ["regional"], "attributes": {"region": "South"}},
        "both": {"roles": ["regional", "listed"], "attributes": {"region": "North", "names": ["Deal"]}},
        "quote": {"roles": ["regional"], "attributes": {"region": "North' OR '1'='1"}},
        "lacking": {"roles": ["regional"]},
        "reader": {"roles": ["reader"]},
        "nobody": {},
    },
}


@pytest.fixture(scope="module")
def guarded(depots_file, tmp_path_factory):
    path = tmp_path_factory.mktemp("policy") / "groundplan.json"
    path.write_text(json.dumps({"sources": {"ops": {"url": str(depots_file)}}, **POLICY}))
    with Workspace.load(path) as workspace:
        yield workspace


@pytest.fixture(scope="module")
def north_only(depots_file, tmp_path_factory):
    """A copy that holds only what the user `north` may see."""
    trim = "DELETE FROM shipments WHERE depot_id > 2; DELETE FROM depots WHERE depot_id > 2; DROP TABLE payroll;"
    path = database(tmp_path_factory.mktemp("copy") / depots_file.name, DEPOTS + trim)
    with Workspace(path, home=path.parent / "home") as workspace:
        yield workspace


def nested(inner):
    shapes = st.sampled_from(
        [
            "SELECT depot_id FROM ({0}) AS x",
            "SELECT depot_id FROM ({0}) AS a UNION ALL SELECT depot_id FROM ({1}) AS b",
            "SELECT a.depot_id FROM ({0}) AS a LEFT JOIN ({1}) AS b ON a.depot_id < b.depot_id",
            "SELECT depot_id FROM shipments WHERE depot_id + 1 IN ({0})",
            "SELECT (SELECT MAX(depot_id) FROM ({0}) AS x) AS depot_id",
            "WITH t AS ({0}) SELECT t.depot_id FROM t, depots",
            "WITH payroll AS ({0}) SELECT payroll.depot_id FROM payroll",
        ]
    )
    return st.builds(str.format, shapes, inner, inner)


LEAVES = [
    "SELECT depot_id FROM depots",
    'SELECT DEPOTS.depot_id FROM main . /* x */ "Depots"',
    "SELECT s.depot_id FROM (shipments s JOIN depots USING (depot_id))",
    "SELECT main.depots.depot_id FROM main.depots",
    "SELECT shipments.depot_id FROM depots AS shipments",
    "WITH depots AS (SELECT 3 AS depot_id, 'North' AS region) SELECT depot_id FROM shipments",
    "WITH depots AS (SELECT * FROM main.depots) SELECT depot_id FROM depots",
    "WITH RECURSIVE depots(depot_id) AS (SELECT 1 UNION SELECT 9 FROM depots) SELECT depot_id FROM depots",
]


@given(st.recursive(st.sampled_from(LEAVES), nested, max_leaves=4))
def test_a_user_gets_what_a_copy_of_their_rows_would_give(guarded, north_only, query):
    written = plan(sql(f"SELECT depot_id FROM ({query}) AS result ORDER BY 1"))
    assert rows(guarded.run(written, user="north")) == rows(north_only.run(written))


@pytest.mark.parametrize(
    ("user", "expected"),
    [(None, "ABCD"), ("reader", "ABCD"), ("north", "AB"), ("south", "CD"), ("both", "ABD"), ("quote", "")],
)
def test_rows_follow_the_users_roles(guarded, user, expected):
    run = guarded.run(plan(sql("SELECT name FROM depots ORDER BY 1")), user=user)
    assert "".join(name[0] for (name,) in rows(run)) == expected


@pytest.mark.parametrize(
    ("user", "source", "reason"),
    [
        ("stranger", "ops", "is not known"),
        ("", "ops", "is not known"),
        ("nobody", "ops", "no grant"),
        ("north", "other", "no grant"),
        ("lacking", "ops", "needs the attribute $user.region"),
    ],
)
def test_denials_are_recorded(guarded, user, source, reason):
    run = guarded.run(plan(sql("SELECT * FROM depots", source=source)), user=user)
    assert (run.status, run.evidence) == ("denied", [])
    assert reason in guarded.get_run(run.id).reason


def test_a_parameter_cannot_stand_in_for_an_attribute(guarded):
    written = plan(sql("SELECT COUNT(*) FROM depots WHERE region = $region"), params={"region": "South"})
    assert rows(guarded.run(written, user="north")) == [[0]]


@pytest.mark.parametrize("query", ["SELECT * FROM payroll", "SELECT * FROM payrol", "SELECT salry FROM depots"])
def test_a_forbidden_table_looks_like_a_missing_one(guarded, north_only, query):
    forbidden, missing = guarded.run(plan(sql(query)), user="north"), north_only.run(plan(sql(query)))
    assert (forbidden.status, forbidden.reason) == ("failed", missing.reason)


def test_in_table_reads_no_table_behind_the_filter(guarded):
    assert guarded.run(plan(sql("SELECT (3, 'Corby', 'South') IN depots")), user="north").answer is None


def test_an_error_cannot_quote_a_hidden_row(guarded):
    query = "SELECT COUNT(*) FROM depots WHERE CAST(CASE WHEN name = 'Corby' THEN name ELSE '1' END AS INTEGER) = 1"
    assert rows(guarded.run(plan(sql(query)), user="north")) == [[2]]


def test_catalogs_and_cached_profiles_are_the_callers_own(guarded):
    assert guarded.sources()[0].profiles["depots"].columns["name"].high == "Deal"
    (seen,) = guarded.sources("north")
    assert (seen.profiles["depots"].rows, seen.profiles["depots"].columns["name"].high) == (2, "Brigg")
    assert not any(hidden in seen.model_dump_json() for hidden in ("payroll", "Deal", "South"))
    assert guarded.sources("south")[0].profiles["depots"].columns["name"].low == "Corby"


def test_expose_binds_the_owner_and_hides_keys_to_other_tables(configured, depots_file):
    workspace = configured(sources={"ops": {"url": str(depots_file), "expose": ["shipments"]}})
    assert workspace.run(plan(sql("SELECT * FROM depots"))).status == "failed"
    assert "depots" not in workspace.sources()[0].model_dump_json()


def test_a_view_over_filtered_rows_needs_its_own_rule(configured, tmp_path, engine):
    views = "CREATE VIEW a AS SELECT * FROM depots; CREATE VIEW b AS SELECT * FROM a; CREATE VIEW c AS SELECT 1 AS n;"
    database(tmp_path / f"ops.{engine}", DEPOTS + views)
    grant = {"tables": "*", "rows": {"depots": "region = 'North'"}}
    workspace = configured(sources={"ops": f"ops.{engine}"}, roles={"r": {"ops": grant}}, users={"u": {"roles": "r"}})
    statuses = [workspace.run(plan(sql(f"SELECT * FROM {view}")), user="u").status for view in "abc"]
    assert statuses == ["denied", "denied", "answered"]
    assert {check.outcome for check in workspace.run(plan(sql("SELECT * FROM depots")), user="u").checks} == {"passed"}


def test_a_view_that_reads_through_macros_needs_its_own_rule_too(configured, tmp_path):
    macros = "CREATE MACRO a() AS (SELECT MAX(name) FROM depots); CREATE MACRO b() AS a(); CREATE VIEW v AS SELECT b();"
    database(tmp_path / "ops.duckdb", DEPOTS + macros)
    grant = {"tables": "*", "rows": {"depots": "region = 'North'"}}
    workspace = configured(sources={"ops": "ops.duckdb"}, roles={"r": {"ops": grant}}, users={"u": {"roles": "r"}})
    assert workspace.run(plan(sql("SELECT * FROM v")), user="u").status == "denied"


def test_rowid_is_refused_rather_than_null_on_filtered_rows(guarded):
    assert "rowid is not available" in guarded.run(plan(sql("SELECT rowid FROM depots")), user="north").reason


def test_a_rule_with_a_misspelt_column_cannot_be_fed_by_the_query(configured, depots_file):
    grant = {"tables": ["depots"], "rows": {"depots": "regoin = 'North'"}}
    workspace = configured(sources={"ops": str(depots_file)}, roles={"r": {"ops": grant}}, users={"u": {"roles": "r"}})
    query = "SELECT (SELECT COUNT(*) FROM depots) FROM (SELECT 'North' AS regoin) AS fed"
    assert workspace.run(plan(sql(query)), user="u").status == "denied"


@pytest.mark.parametrize(
    "grant",
    [
        {"tables": ["depots"], "rows": {"depot": "false"}},
        {"tables": "*", "rows": {"depot": "false"}},
        {"tables": ["depots"], "rows": {"depots": "false", "Depots": "true"}},
        {"tables": ["depots"], "mask": ["name"]},
        {"tables": ["depots"], "mask": ["depots.nmae"]},
        {"tables": ["depots"], "hide": ["depot.name"]},
        {"tables": "*", "hide": ["depot.name"]},
        {"tables": "*", "hide": ["*.nmae"]},
    ],
)
def test_a_restriction_that_would_not_apply_is_an_error(configured, depots_file, grant):
    with pytest.raises(GroundplanError):
        workspace = configured(
            sources={"ops": str(depots_file)}, roles={"r": {"ops": grant}}, users={"u": {"roles": "r"}}
        )
        workspace.run(plan(sql("SELECT * FROM depots")), user="u")


def test_a_stored_run_is_authorised_again_when_read(configured, depots_file):
    workspace = configured(sources={"ops": str(depots_file)}, **POLICY)
    run = workspace.run(plan(sql("SELECT * FROM depots")), user="north")
    assert workspace.get_run(run.id, "north") == run
    assert workspace.runs("south") == []
    moved = configured(
        sources={"ops": str(depots_file)}, roles=POLICY["roles"], users={"north": POLICY["users"]["south"]}
    )
    with pytest.raises(GroundplanError, match="There is no run"):
        moved.get_run(run.id, "north")
