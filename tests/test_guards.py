import pytest
from support import FOREVER, compute, plan, rows, sql


@pytest.mark.parametrize("table", ["sqlite_master", "duckdb_tables", "information_schema.tables", "'notes.csv'"])
def test_system_tables_and_files_are_not_tables(depots, table):
    assert "There is no table" in depots.run(plan(sql(f"SELECT * FROM {table}"))).reason


@pytest.mark.parametrize("source", ["(SUMMARIZE q)", "glob('*')"])
def test_duckdbs_own_side_doors_are_refused(calculator, source):
    assert calculator.run(plan(compute("SELECT 1", id="q"), compute(f"SELECT * FROM {source}"))).status == "denied"


def test_a_rule_cannot_break_out_of_its_condition(depots):
    for when in ("(SELECT COUNT(*) FROM read_text('notes.txt')) > 0", "true) AS BOOLEAN) FROM q; SELECT CAST((1"):
        choice = {"id": "d", "kind": "decide", "from": "q", "option": "name", "exclude": [{"when": when}]}
        assert depots.run(plan(sql("SELECT name FROM depots"), choice)).status == "denied"


@pytest.mark.parametrize(
    "query",
    [
        "SELECT 'DELETE FROM depots; --' AS \"drop\"",
        "WITH depots AS (SELECT 1 AS n) SELECT n FROM depots",
        "WITH t(a) AS (VALUES (1), (2)) SELECT COUNT(*) FROM t",
        "SELECT name AS n FROM main.depots WHERE n = 'Aston'",
        "SELECT RANK() OVER w FROM depots WINDOW w AS (ORDER BY name) LIMIT 1",
        "SELECT replace(printf('%d', 7), '7', '8'), instr('ab', 'b'), typeof(1)",
        "SELECT value FROM json_each('[1]')",
        "SELECT x.name FROM (SELECT d.* FROM depots d JOIN shipments USING (depot_id)) x LIMIT 1",
        "SELECT 1 UNION SELECT 1 EXCEPT SELECT 2",
    ],
)
def test_ordinary_queries_pass(depots, query):
    assert len(rows(depots.run(plan(sql(query))))) == 1


@pytest.mark.parametrize(
    "query",
    [
        "FROM q SELECT list(name).list_sort()[1], list_transform([1], lambda x: x + 1), [y for y in [1]]",
        "SELECT s.a, q FROM (SELECT {'a': 1} AS s), q LIMIT 1",
        "SELECT max(COLUMNS('na.*')) FROM q",
        "SELECT North FROM (SELECT region FROM q) PIVOT (COUNT(*) FOR region IN ('North'))",
        "SELECT * FROM (PIVOT q ON region USING COUNT(*)) LIMIT 1",
        "PIVOT (SELECT region FROM q) ON region",
        "SELECT sum(range), sum(u) FROM range(3), unnest([1, 2]) AS t(u)",
        "SELECT name FROM q QUALIFY row_number() OVER (ORDER BY name) = 1",
        "SELECT depot_id + $n, COUNT(*) FROM q GROUP BY depot_id + $n LIMIT $n",
        "SELECT CASE WHEN $n > 0 THEN $n END, $n::VARCHAR, {'k': $n}, [1, 2][$n:$n], current_date",
    ],
)
def test_duckdb_idioms_pass(depots, query):
    assert len(rows(depots.run(plan(sql("SELECT * FROM depots"), compute(query), params={"n": 1})))) == 1


@pytest.mark.parametrize(
    "step",
    [
        compute("SELECT length(repeat('x', 2000000000))"),
        compute("SELECT len(range(400000000))"),
        compute("SELECT COUNT(DISTINCT range::VARCHAR) FROM range(400000000)"),
        sql(FOREVER.replace("1 UNION ALL SELECT n + 1", "'xx' UNION ALL SELECT n || n")),
    ],
)
def test_a_greedy_query_meets_the_memory_limit(configured, depots_file, step):
    workspace = configured(sources={"ops": str(depots_file)}, limits={"memory_mb": 128})
    run = workspace.run(plan(step))
    assert run.status == "failed"
    assert "memory" in run.reason or "MB" in run.reason
