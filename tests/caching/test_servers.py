"""What a server's version does and does not prove."""

import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pymysql
import pytest
from servers import direct, eventually, server_url, sessions, text_of
from sqlalchemy import make_url
from support import DEPOTS, plan, rows, sql

from groundplan.sql.volatile import is_volatile
from groundplan.workspace.caching import results

TOTAL = plan(sql("SELECT SUM(kg) AS kg FROM shipments"))


def is_hit(run):
    assert run.answer, run.reason
    return run.evidence[0].cached is not None


def warmed(workspace):
    """Any write on the server moves its version on, another test's too."""
    return eventually(lambda: is_hit(workspace.run(TOTAL)))


def test_postgres_commit_is_seen_though_it_began_before_the_rows_were_kept(databases, configured):
    workspace = configured(sources={"ops": {"url": (url := databases.new("postgres", DEPOTS)), "profile_age": "1d"}})
    with psycopg.connect(url) as slow:
        slow.execute("UPDATE shipments SET kg = 1")
        direct(url, "DELETE FROM payroll")  # a later one that ends first
        assert warmed(workspace)
    assert rows(workspace.run(TOTAL)) == [[5]]


def test_postgres_own_privileges_hold_and_what_changes_with_no_write_is_not_kept(databases, configured, monkeypatch):
    role, password = f"r{secrets.token_hex(4)}", secrets.token_hex(8)
    url = databases.new(
        "postgres",
        f"""{DEPOTS}
        CREATE SEQUENCE tickets;
        CREATE VIEW ticket AS SELECT last_value FROM tickets;
        CREATE VIEW busy AS SELECT COUNT(*) AS n FROM pg_stat_activity;
        CREATE FUNCTION lot() RETURNS float LANGUAGE sql AS 'SELECT random()';
        CREATE VIEW drawn AS SELECT lot();
        CREATE VIEW plain AS SELECT upper(name) AS name FROM depots WHERE region = 'North';
        ALTER TABLE payroll ENABLE ROW LEVEL SECURITY;
        CREATE POLICY by_day ON payroll USING (extract(hour FROM now()) < 12);
        CREATE ROLE {role} LOGIN PASSWORD '{password}';
        GRANT SELECT ON ALL TABLES IN SCHEMA public TO {role};""",
    )
    verdicts = []
    monkeypatch.setattr(results, "is_volatile", lambda *given: verdicts.append(is_volatile(*given)) or verdicts[-1])
    try:
        own = text_of(make_url(url).set(username=role, password=password))
        workspace = configured(sources={"ops": own}, limits={"check_seconds": 0})
        for read in ("ticket", "busy", "drawn", "payroll", "CAST('today' AS DATE)", "plain"):
            assert workspace.run(plan(sql(f"SELECT * FROM {read}".replace("* FROM CAST", "CAST")))).answer
        assert verdicts == [True] * 5 + [False]
        assert warmed(workspace)
        direct(url, f"REVOKE SELECT ON shipments FROM {role}")
        assert workspace.run(TOTAL).answer is None
    finally:
        direct(url, f"DROP OWNED BY {role}")
        direct(server_url("postgres"), f"DROP ROLE {role}")


@pytest.mark.parametrize("age", [None, "10m"])
def test_mariadb_counts_a_write_before_it_is_made_so_its_rows_are_never_called_unchanged(databases, configured, age):
    url = databases.new(
        "mysql", "CREATE TABLE shipments (kg INTEGER) ENGINE = MyISAM; INSERT INTO shipments VALUES (1)"
    )
    workspace, name = configured(sources={"ops": {"url": url, "cache_age": age}}), secrets.token_hex(4)
    options = make_url(url).translate_connect_args(username="user")
    with closing(pymysql.connect(**options, ssl_disabled=True)) as gate, ThreadPoolExecutor(1) as beside:
        gate.cursor().execute("SELECT GET_LOCK(%s, 0)", [name])
        writing = beside.submit(direct, url, f"INSERT INTO shipments VALUES (GET_LOCK('{name}', 60))")
        assert eventually(lambda: sessions(url, "state = 'User lock'"))
        before = workspace.run(TOTAL)
        gate.cursor().execute("SELECT RELEASE_LOCK(%s)", [name])
        writing.result()
    after = workspace.run(TOTAL)
    assert (rows(before), rows(after), "may have changed" in after.answer.text) == (
        [[1]],
        [[1 if age else 2]],
        bool(age),
    )
