"""Rows from the cache: when they are given, when they are not, and what the answer says."""

import json
import os
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest
from support import DEPOTS, cli, compute, database, plan, rows, sql

from groundplan import GroundplanError, Workspace
from groundplan.core.events import StepStarted
from groundplan.sources.sql.database import FileDatabase
from groundplan.workspace.caching import ledger

TOTAL = plan(sql("SELECT SUM(kg) AS kg FROM shipments"))
READER = {"ops": {"tables": ["*"]}}


def cached(run):
    assert run.answer, run.reason
    return run.latest_evidence[0].cached


@pytest.fixture
def statements(monkeypatch):
    """Those that reach a database file."""
    seen, execute = [], FileDatabase.execute

    def noting(self, statement, budget):
        seen.append(statement.sql)
        return execute(self, statement, budget)

    monkeypatch.setattr(FileDatabase, "execute", noting)
    return seen


def test_a_second_run_asks_the_source_nothing_and_is_checked_all_the_same(configured, ops, statements):
    doubtful = plan(sql("SELECT SUM(d.depot_id) FROM depots d JOIN shipments s USING (depot_id) WHERE kg <> 10"))
    first = configured(sources={"ops": str(ops)}).run(doubtful)
    assert len(statements) > 1 and first.findings and cached(first) is None and "cache" not in first.answer.text
    statements.clear()
    workspace = configured(sources={"ops": str(ops)})
    again = workspace.run(doubtful)
    assert (statements, again.findings, again.checks, rows(again)) == ([], first.findings, first.checks, rows(first))
    assert cached(again).unchanged and first.started <= cached(again).at < again.started
    said = "The rows of step q came from a cache, and their source has not changed since they were read."
    assert again.answer.text == f"{first.answer.text}\n\n{said}"
    assert [claim.verified for claim in workspace.verify(again.id, said)] == [True]


def test_the_command_line_keeps_rows_between_processes_unless_asked_afresh(tmp_path, ops):
    (tmp_path / "plan.json").write_text(json.dumps(TOTAL))
    with Workspace(ops, home=tmp_path / ".groundplan") as workspace:
        workspace.run(TOTAL)
    assert "came from a cache" in cli("run", "plan.json", ops, cwd=tmp_path).stdout
    assert "cache" not in cli("run", "plan.json", ops, "--fresh", cwd=tmp_path).stdout


def test_a_hit_hands_later_steps_the_types_that_a_miss_does(configured, tmp_path):
    cells = (
        "1.50::DECIMAL(9, 2) a, DATE '2024-02-29' b, TIMESTAMPTZ '2024-01-01 10:00+02' c, '\\xFF'::BLOB d, "
        "[{'x': 1.10::DECIMAL(4, 2)}] e, MAP {1: TIME '10:00'} f, 2::HUGEINT << 100 g, [1, 2]::INT[2] h, "
        "'7c9e6679-7425-40de-944b-e07fc1f90ae7'::UUID i, INTERVAL 1 MONTH j, NULL k, -0.0::DOUBLE l"
    )
    path = database(tmp_path / "all.duckdb", f"CREATE TABLE t AS SELECT {cells}")
    both = plan(sql("SELECT * FROM t"), compute("SELECT typeof(COLUMNS(*)), COLUMNS(*)::VARCHAR FROM q"))
    workspace = configured(sources={"all": str(path)})
    miss, hit = workspace.run(both), workspace.run(both)
    assert cached(hit) and [each.rows for each in hit.evidence] == [each.rows for each in miss.evidence]


def test_values_that_only_look_alike_and_other_row_limits_are_kept_apart(configured, ops):
    workspace = configured(sources={"ops": str(ops)})
    for value, kind in [(1, "integer"), (1.0, "real"), ("1", "text"), (1, "integer")]:
        assert rows(workspace.run(plan(sql("SELECT typeof($v)"), params={"v": value}))) == [[kind]]
    names = plan(sql("SELECT name FROM depots"))
    workspace.run(names)
    narrow = configured(sources={"ops": str(ops)}, limits={"rows": 2})
    miss, hit = narrow.run(names), narrow.run(names)
    assert (len(rows(miss)), cached(miss), hit.evidence[0].truncated, bool(cached(hit))) == (2, None, True, True)


def test_a_rewrite_of_the_same_size_with_its_time_restored_is_seen(configured, tmp_path):
    (file := tmp_path / "t.csv").write_text("n\n1\n")
    workspace, query, then = configured(sources={"files": str(file)}), plan(sql("SELECT n FROM t")), file.stat()
    workspace.run(query)
    assert cached(workspace.run(query))
    file.write_text("n\n2\n")
    os.utime(file, ns=(then.st_atime_ns, then.st_mtime_ns))
    assert rows(workspace.run(query)) == [[2]]


def test_a_file_that_is_read_in_another_way_is_read_again(configured, tmp_path):
    (file := tmp_path / "t.csv").write_text("day\n01/02/2024\n")
    for order, day in [("dmy", "2024-02-01"), ("mdy", "2024-01-02")]:
        source = {"url": str(file), "tables": {"t": {"read": {"date_order": order}}}}
        assert rows(configured(sources={"files": source}).run(plan(sql("SELECT day FROM t")))) == [[day]]


def test_a_change_after_the_run_began_is_neither_missed_nor_kept_under_the_older_version(configured, ops):
    workspace = configured(sources={"ops": str(ops)})

    def change(event):
        if isinstance(event, StepStarted):
            database(ops, "UPDATE shipments SET kg = 1")

    workspace.run(TOTAL)
    assert rows(during := workspace.run(TOTAL, on_event=change)) == [[5]] and cached(during) is None


def test_a_folder_that_returns_to_an_earlier_state_gets_no_rows_from_the_time_between(configured, tmp_path):
    (folder := tmp_path / "data").mkdir()
    (folder / "t.csv").write_text("n\n1\n")
    workspace, query = configured(sources={"files": str(folder)}), plan(sql("SELECT n FROM t"))

    def add(event):
        if isinstance(event, StepStarted):
            (folder / "u.csv").write_text("n\n2\n")

    workspace.run(query, on_event=add)
    (folder / "u.csv").unlink()
    assert cached(workspace.run(query)) is None


def test_a_file_stamped_in_whole_seconds_is_trusted_only_once_that_second_is_well_over(configured, ops, monkeypatch):
    os.utime(ops, (second := int(ops.stat().st_mtime), second))
    workspace = configured(sources={"ops": str(ops)})
    for seconds, is_kept in [(1, False), (3, True)]:
        monkeypatch.setattr(ledger, "time", SimpleNamespace(time=lambda at=second + seconds: at))
        workspace.run(TOTAL)
        assert bool(cached(workspace.run(TOTAL))) == is_kept


VOLATILE = {
    "sqlite": ["datetime('now')", "date()", "strftime('%s')", "CURRENT_DATE", "random()", "date($when)", "unixepoch()"],
    "duckdb": ["now()", "today()", "current_timestamp", "uuid()", "ago(INTERVAL 1 DAY)", "age(TIMESTAMP '2020-01-01')"],
}


def test_what_reads_the_clock_or_draws_lots_is_never_kept_however_it_does(configured, tmp_path, engine):
    script = f"""{DEPOTS}
        CREATE VIEW due AS SELECT name FROM depots WHERE CURRENT_DATE > '2000-01-01';
        CREATE VIEW over_due AS SELECT * FROM due;
        CREATE VIEW plain AS SELECT upper(name) AS name FROM depots;"""
    queries = [*(f"SELECT {each}" for each in VOLATILE[engine]), "SELECT * FROM over_due", "SELECT * FROM payroll"]
    if engine == "duckdb":
        script += """
            CREATE TABLE lots (n INTEGER, lot DOUBLE AS (random()));
            CREATE MACRO coin() AS random();
            CREATE VIEW tossed AS SELECT coin() AS side;"""
        queries += ["SELECT * FROM lots", "SELECT * FROM tossed", "SELECT * FROM depots USING SAMPLE 2"]
    source = {
        "url": str(database(tmp_path / f"ops.{engine}", script)),
        "cache_age": "1h",
        "tables": {"payroll": {"live": "person <> CAST(CURRENT_DATE AS TEXT)"}},
    }
    role = {"ops": {"tables": ["shipments"], "rows": {"shipments": "day < CURRENT_DATE"}}}
    workspace = configured(
        sources={"ops": source}, roles={"r": role}, users={"ann": {"roles": ["r"]}}, limits={"check_seconds": 0}
    )

    def is_kept(query, user=None):
        asked = plan(sql(query), params={"when": "now"} if "$when" in query else {})
        workspace.run(asked, user=user)
        return bool(cached(workspace.run(asked, user=user)))

    assert list(filter(is_kept, queries)) == []
    assert is_kept("SELECT * FROM plain") and is_kept("SELECT * FROM shipments")
    assert not is_kept("SELECT * FROM shipments", "ann")


def test_an_error_is_not_kept_and_a_grant_that_is_gone_is_not_got_round(configured, ops):
    def opened(role):
        return configured(sources={"ops": str(ops)}, roles={"r": role}, users={"ann": {"roles": ["r"]}})

    workspace = opened(READER)
    assert workspace.run(plan(sql("SELECT json('{')")), user="ann").status == "failed"
    assert not (ops.parent / ".groundplan" / "cache.sqlite").exists()
    workspace.run(TOTAL, user="ann")
    assert cached(workspace.run(TOTAL, user="ann"))
    assert opened({"ops": {"tables": ["depots"]}}).run(TOTAL, user="ann").status == "failed"


def test_users_with_equal_grants_and_tenants_on_one_file_learn_nothing_of_each_other(configured, ops, tmp_path):
    own = {"sources": {"ops": str(ops)}, "roles": {"r": READER}, "users": {n: {"roles": ["r"]} for n in ("ann", "bo")}}
    path = tmp_path / "tenants.yaml"
    path.write_text(json.dumps({"embedder": None, "tenants": {"a": own, "b": own}}))
    with Workspace.load(path, tenant="a") as one, Workspace.load(path, tenant="b") as other:
        asked = [(one, "ann"), (one, "bo"), (one, None), (other, "ann"), (one, "ann")]
        assert [bool(cached(each.run(TOTAL, user=user))) for each, user in asked] == [False] * 4 + [True]


def test_a_replay_reads_the_source_and_so_does_every_run_where_the_cache_is_off(configured, ops, statements):
    workspace = configured(sources={"ops": str(ops)})
    run = workspace.run(TOTAL)
    for again in (
        lambda: workspace.replay(run.id),
        lambda: configured(sources={"ops": str(ops)}, cache="off").run(TOTAL),
    ):
        statements.clear()
        again()
        assert TOTAL["steps"][0]["query"] in statements
    with pytest.raises(GroundplanError, match="cache: must be on, off, or a size"):
        configured(cache="sometimes")


def test_a_fallback_is_neither_kept_nor_answered_for(configured, ops, tmp_path):
    copy = database(tmp_path / "copy.sqlite", f"{DEPOTS} UPDATE shipments SET kg = 1")
    workspace = configured(sources={"ops": {"url": str(ops), "fallback": str(copy), "cache_age": "1h"}})
    workspace.run(TOTAL)
    ops.rename(away := tmp_path / "away")
    assert [(rows(run), cached(run)) for run in (workspace.run(TOTAL), workspace.run(TOTAL))] == [([[5]], None)] * 2
    away.rename(ops)
    assert rows(workspace.run(TOTAL)) == [[75.5]]


@pytest.fixture
def writer(ops):
    """Keeps the database open with a write-ahead log, so that it has no version."""
    with closing(sqlite3.connect(ops, isolation_level=None)) as connection:
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; DELETE FROM payroll")
        yield connection


def test_with_no_version_rows_are_kept_only_for_a_stated_time_and_say_how_old_they_are(configured, ops, writer, later):
    usual = configured(sources={"ops": str(ops)})
    assert [cached(usual.run(TOTAL)), cached(usual.run(TOTAL))] == [None, None]
    workspace = configured(sources={"ops": {"url": str(ops), "cache_age": "10m"}})
    workspace.run(TOTAL)
    writer.execute("UPDATE shipments SET kg = 1")
    later(minutes=9)
    old = workspace.run(TOTAL)
    assert rows(old) == [[75.5]] and not cached(old).unchanged
    assert f"they were read at {cached(old).at:%Y-%m-%d %H:%M} UTC, and may have changed." in old.answer.text
    assert rows(configured(sources={"ops": {"url": str(ops), "cache_age": "5m"}}).run(TOTAL)) == [[5]]
    for minutes, kg in [(20, 2), (-60, 3)]:  # a clock that was set back proves no age
        writer.execute("UPDATE shipments SET kg = ?", [kg])
        later(minutes=minutes)
        assert rows(workspace.run(TOTAL)) == [[5 * kg]]


def test_asking_afresh_takes_the_place_of_what_was_kept(configured, ops, writer):
    workspace = configured(sources={"ops": {"url": str(ops), "cache_age": "10m"}})
    workspace.run(TOTAL)
    writer.execute("UPDATE shipments SET kg = 1")
    fresh, after = workspace.run(TOTAL, fresh=True), workspace.run(TOTAL)
    assert (rows(fresh), cached(fresh), rows(after), bool(cached(after))) == ([[5]], None, [[5]], True)


def test_a_check_does_not_take_a_change_of_the_data_for_the_effect_of_its_edit(configured, ops, writer):
    workspace = configured(sources={"ops": {"url": str(ops), "cache_age": "10m"}})
    halves = plan(sql("SELECT SUM(salary) / 2 AS half FROM payroll"))
    writer.execute("INSERT INTO payroll VALUES ('a', 10)")
    assert workspace.run(halves).findings == []
    writer.execute("INSERT INTO payroll VALUES ('b', 10)")
    old = workspace.run(halves)
    assert (rows(old), old.findings) == ([[5]], [])


def test_erasing_a_run_leaves_none_of_its_cells_in_the_state_folder(configured, ops, tmp_path):
    run = configured(sources={"ops": str(ops)}).run(plan(sql("SELECT person FROM payroll")))

    def holders():
        return [path.name for path in (tmp_path / ".groundplan").rglob("*.*") if b"SECRET" in path.read_bytes()]

    assert "cache.sqlite" in holders()
    configured(sources={"ops": str(ops)}, cache="off").erase(run.id)
    assert holders() == []


@pytest.mark.parametrize("harm", ["junk", "cell", "folder", "locked"])
def test_a_cache_that_is_damaged_or_cannot_be_written_changes_no_answer(configured, ops, tmp_path, monkeypatch, harm):
    monkeypatch.setattr("groundplan.store.caches._WAIT_SECONDS", 0)
    workspace, path = configured(sources={"ops": str(ops)}), tmp_path / ".groundplan" / "cache.sqlite"
    workspace.run(TOTAL)
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        if harm == "locked":
            other.execute("BEGIN EXCLUSIVE")
        elif harm == "folder":
            path.unlink()
            path.mkdir()
        else:
            path.write_bytes(path.read_bytes().replace(b"75.5", b"99.9") if harm == "cell" else b"junk" * 2000)
        first, second = workspace.run(TOTAL), workspace.run(TOTAL)
    assert (rows(first), rows(second), cached(first)) == ([[75.5]], [[75.5]], None)
    assert bool(cached(second)) == (harm in ("junk", "cell"))
