"""What people write on each engine passes the guards, and each engine's own types come through."""

from pathlib import Path

import pytest
import yaml
from servers import SERVERS, direct
from support import ENGINES, compute, plan, rows, sql

IDIOMS = yaml.safe_load(Path(__file__).with_name("idioms.yaml").read_text(encoding="utf-8"))
CASES = [(e, c["query"], c["rows"]) for e in (*ENGINES, *SERVERS) for c in (*IDIOMS["any"], *IDIOMS.get(e, ()))]


@pytest.mark.parametrize(("any_engine", "query", "expected"), CASES, indirect=["any_engine"])
def test_idioms_pass(depots, query, expected):
    run = depots.run(plan(sql(query), params={"n": 2, "half": 0.5, "yes": True, "word": "Zoë 🚚"}), as_of="2024-04-01")
    assert rows(run) == expected


NATIVE = {
    "postgres": [
        ("numeric(12, 2)", "12.50", 12.5),
        ("numeric", "'NaN'", None),
        ("bigint", "9007199254740993", 9007199254740993),
        ("boolean", "true", True),
        ("timestamptz", "'2024-01-02 03:04:05+02'", "2024-01-02T01:04:05+00:00"),
        ("date", "'infinity'", "9999-12-31"),
        ("time", "'03:04:05'", "03:04:05"),
        ("interval", "'1 year 2 days'", "1 year 2 days"),
        ("interval", "'-2 days +02:00'", "-2 days 02:00:00"),
        ("uuid", "'123e4567-e89b-12d3-a456-426614174000'", "123e4567-e89b-12d3-a456-426614174000"),
        ("jsonb", """'{"a": [1]}'""", '{"a": [1]}'),
        ("json", "'[]'", "[]"),
        ("integer[]", "'{1,NULL}'", [1, None]),
        ("text[]", "'{{a},{b}}'", [["a"], ["b"]]),
        ("bytea", "'ab'", "6162"),
        ("mood", "'low'", "low"),
        ("inet", "'192.0.2.1'", "192.0.2.1"),
        ("daterange", "'[2024-01-01,2024-02-01)'", "[2024-01-01,2024-02-01)"),
        ("point", "'(1,2)'", "(1,2)"),
        ("xml", "'<a/>'", "<a/>"),
    ],
    "mysql": [
        ("decimal(12, 2)", "12.50", 12.5),
        ("bigint unsigned", "18446744073709551615", 18446744073709551615),
        ("tinyint(1)", "true", 1),
        ("bit(4)", "b'101'", 5),
        ("year", "2024", 2024),
        ("datetime(3)", "'2024-01-02 03:04:05.250'", "2024-01-02T03:04:05.250000"),
        ("date", "'0000-00-00'", None),
        ("time", "'-100:30:00'", "-100:30:00"),
        ("json", """'{"a": [1]}'""", '{"a": [1]}'),
        ("blob", "'ab'", "6162"),
        ("enum('low', 'high')", "'low'", "low"),
        ("set('a', 'b')", "'a,b'", "a,b"),
        ("varchar(9) CHARACTER SET latin1", "'Zoë'", "Zoë"),
    ],
}


@pytest.mark.parametrize("server", SERVERS)
def test_native_types_are_profiled_and_pass_through_a_later_step(configured, databases, server):
    kinds, literals, expected = zip(*NATIVE[server], strict=True)
    url = databases.new(server, "SELECT 1")
    first = {"postgres": "CREATE TYPE mood AS ENUM ('low', 'high')", "mysql": "SET sql_mode = ''"}[server]
    columns = ", ".join(f"c{n} {kind}" for n, kind in enumerate(kinds))
    direct(url, f"{first}; CREATE TABLE t ({columns}); INSERT INTO t VALUES ({', '.join(literals)})")
    workspace = configured(sources={"ops": url})
    assert len(workspace.sources()[0].profiles["t"].columns) == len(kinds)
    for steps in ([], [compute("SELECT * FROM q")]):
        run = workspace.run(plan(sql("SELECT * FROM t"), *steps))
        assert run.model_dump(mode="json")["answer"]["rows"] == [list(expected)]


@pytest.mark.parametrize(("server", "kind"), [("duckdb", "INTERVAL"), ("postgres", "INTERVAL"), ("mysql", "TIME")])
def test_a_duration_is_ranked_by_its_length(configured, databases, server, kind):
    script = f"CREATE TABLE t (id INTEGER, took {kind});"
    script += "INSERT INTO t VALUES (1, '95:00:00'), (2, '450:00:00'), (3, '-1:00:00')"
    longest = {"id": "d", "kind": "decide", "from": "q", "option": "id", "rank": [{"by": "took"}], "take": 3}
    run = configured(sources={"ops": databases.new(server, script)}).run(plan(sql("SELECT * FROM t"), longest))
    assert [row[0] for row in rows(run)] == [2, 1, 3]
