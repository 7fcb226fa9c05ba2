"""What only a server has: credentials, connections, and types and idioms of its own."""

import logging
import re
import secrets
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from servers import SERVERS, direct, server_url, sessions, text_of
from sqlalchemy import make_url
from support import DEPOTS, cli, database, plan, rows, sql

from groundplan import GroundplanError

PASSWORD = "ZZp@ss/w:rd#?%41"
COUNT = plan(sql("SELECT COUNT(*) FROM depots"))


@pytest.fixture(params=SERVERS)
def server(request):
    return request.param


@pytest.fixture
def url(databases, server):
    return databases.new(server, DEPOTS)


@pytest.fixture
def reader(url, server, monkeypatch):
    """The URL of the role that the manual says to create, with its password in the environment."""
    manual = (Path(__file__).parents[2] / "docs" / "databases.md").read_text()
    script = dict(zip(SERVERS, re.findall(r"```sql\n(.*?)```", manual, re.DOTALL), strict=True))[server]
    address, name = make_url(url), f"r{secrets.token_hex(4)}"
    direct(url, script.replace("groundplan", name).replace("ops", address.database).replace("choose-one", PASSWORD))
    monkeypatch.setenv("OPS_PASSWORD", PASSWORD)
    yield text_of(address.set(username=name, password="HERE")).replace("HERE", "${OPS_PASSWORD}")
    direct(url, f"DROP OWNED BY {name}; " * (server == "postgres") + f"DROP USER {name}")


def test_the_manuals_role_reads_and_only_others_get_a_warning(configured, url, reader):
    workspace = configured(sources={"owned": url, "read": reader})
    assert [any("could write" in each for each in s.warnings) for s in workspace.sources()] == [True, False]
    assert rows(workspace.run(plan(sql("SELECT COUNT(*) FROM depots", source="read")))) == [[4]]
    direct(url, f"GRANT UPDATE (name) ON depots TO {make_url(reader).username}")
    assert "could write" in workspace.sources()[1].warnings[0]


def test_the_catalog_lists_only_what_the_role_may_read(configured, url, reader, server):
    name, everything = make_url(reader).username, {"postgres": "ALL TABLES IN SCHEMA public", "mysql": "*"}[server]
    direct(url, f"REVOKE ALL ON {everything} FROM {name}; GRANT SELECT (name) ON depots TO {name}")
    (source,) = configured(sources={"ops": reader}).sources()
    assert [(table.name, list(table.column_names)) for table in source.tables] == [("depots", ["name"])]


@pytest.mark.parametrize("fault", ["none", "password", "database", "port", "option"])
def test_the_password_is_in_no_output_log_or_stored_file(configured, reader, fault, monkeypatch, tmp_path, caplog):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = {"database": f"{reader}x", "option": f"{reader}?nonsense=1"}.get(fault, reader)
        if fault == "port":
            address = re.sub(r":\d+/", f":{closed.getsockname()[1]}/", reader)
        monkeypatch.setenv("OPS_PASSWORD", PASSWORD + "x" * (fault == "password"))
        caplog.set_level(logging.DEBUG)
        workspace, events = configured(sources={"ops": address}), []
        run = workspace.run(COUNT, on_event=events.append)
        shown = cli("sources", cwd=tmp_path)
        outputs = [
            run.model_dump_json(),
            repr(events),
            repr(workspace.sources()),
            shown.stdout,
            shown.stderr,
            caplog.text,
        ]
    assert rows(run) == [[4]] if fault == "none" else "ops cannot be reached" in run.reason
    outputs += [path.read_text("latin-1") for path in tmp_path.rglob("*") if path.is_file()]
    assert not [output for output in outputs if "ZZp" in output]


def test_init_writes_a_variable_for_the_password(url, tmp_path):
    done, address = cli("init", url, cwd=tmp_path), make_url(url)
    written = (tmp_path / "groundplan.yaml").read_text()
    assert address.password not in written + done.stdout + done.stderr
    variable = {f"{address.database.upper()}_PASSWORD": address.password}
    assert "Rows in shipments: 5" in cli("run", "playbooks/example.yaml", cwd=tmp_path, **variable).stdout


def test_init_keeps_the_variables_that_it_is_given(url, tmp_path):
    address = make_url(url)
    given = url.replace(f"{address.username}:{address.password}", "${WHO}:${WORD}")
    cli("init", given, cwd=tmp_path, WHO=address.username, WORD=address.password)
    assert given in (tmp_path / "groundplan.yaml").read_text()
    assert (tmp_path / "playbooks" / "example.yaml").exists()


@pytest.mark.parametrize("address", ["u:ZZp@ss@127.0.0.1:1/ops", "u:ZZp@127.0.0.1:1/ops?application_name=a@127.0.0.1"])
def test_a_url_whose_host_is_in_doubt_is_refused(configured, address):
    with pytest.raises(GroundplanError, match="write @ as %40") as raised:
        configured(sources={"ops": f"postgresql://{address}"})
    assert "ZZp" not in str(raised.value)


def test_connections_are_reused_and_replaced_once_dropped(configured, url, server):
    workspace = configured(sources={"ops": url})
    workspace.run(COUNT)
    first = sessions(url)
    assert rows(workspace.run(COUNT)) == [[4]]
    assert first and first & sessions(url)
    for number in sessions(url):
        direct(url, {"postgres": "SELECT pg_terminate_backend({}, 5000)", "mysql": "KILL {}"}[server].format(number))
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(lambda _: rows(workspace.run(COUNT)), range(6))) == [[[4]]] * 6


def test_an_idle_connection_holds_no_lock(configured, url, server):
    assert rows(configured(sources={"ops": url}).run(COUNT)) == [[4]]
    impatient = {"postgres": "SET lock_timeout = '2s'", "mysql": "SET lock_wait_timeout = 2"}[server]
    direct(url, f"{impatient}; ALTER TABLE depots ADD opened DATE")
    assert direct(url, "SELECT COUNT(opened) FROM depots") == [(0,)]


def test_profile_age_keeps_profiles_but_never_results(configured, databases, url):
    workspace = configured(sources={"ops": {"url": url, "profile_age": "5000w"}})
    workspace.sources()
    databases.change(url, "INSERT INTO depots VALUES (5, 'Ely', 'East')")
    assert (workspace.sources()[0].profiles["depots"].rows, rows(workspace.run(COUNT))) == (4, [[5]])


def test_postgres_partitions_and_search_path(configured, databases):
    script = """CREATE SCHEMA sales; CREATE TABLE sales.orders (n INTEGER) PARTITION BY RANGE (n);
    CREATE TABLE sales.low PARTITION OF sales.orders DEFAULT; INSERT INTO sales.orders VALUES (1), (2);
    CREATE MATERIALIZED VIEW total AS SELECT SUM(n) FROM sales.orders"""
    workspace = configured(sources={"ops": databases.new("postgres", script) + "?options=-csearch_path=sales"})
    assert [table.name for table in workspace.sources()[0].tables] == ["public.total", "orders"]
    assert rows(workspace.run(plan(sql("SELECT MAX(n), MAX(sum) FROM orders, public.total")))) == [[2, 3]]


@pytest.mark.parametrize("server", ["postgres"])
def test_postgres_own_row_security_gets_a_notice(configured, url, reader):
    direct(url, "ALTER TABLE depots ENABLE ROW LEVEL SECURITY")
    run = configured(sources={"ops": reader}).run(COUNT)
    assert (rows(run), "row-level security" in run.notices[0]) == ([[0]], True)


def test_mysql_with_no_database_in_the_url(configured, databases):
    name = make_url(databases.new("mysql", DEPOTS)).database
    workspace = configured(sources={"ops": {"url": text_of(server_url("mysql")), "expose": [f"{name}.depots"]}})
    assert rows(workspace.run(plan(sql(f"SELECT COUNT(*) FROM {name}.depots")))) == [[4]]


def test_any_other_engine_gets_the_parsers_guard_and_a_notice(configured, tmp_path):
    roles = {"r": {"ops": {"tables": ["depots"], "rows": {"depots": "region = 'South'"}}}}
    url = f"sqlite+pysqlite:///{database(tmp_path / 'other.sqlite', DEPOTS)}"
    workspace = configured(sources={"ops": url}, roles=roles, users={"u": {"roles": "r"}})
    run = workspace.run(plan(sql("SELECT name, ':a' FROM depots WHERE depot_id > $n"), params={"n": 1}), user="u")
    assert rows(run) == [["Corby", ":a"], ["Deal", ":a"]]
    assert "Only the parser guards ops" in " ".join(run.notices)
    assert workspace.run(plan(sql("DELETE FROM depots"))).status == "denied"


def test_a_missing_driver_is_named(configured):
    assert "a SQLAlchemy driver for nosuch" in configured(sources={"ops": "nosuch:///ops"}).run(COUNT).reason
