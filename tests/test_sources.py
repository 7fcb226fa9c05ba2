import sqlite3
from contextlib import closing

import duckdb
import pytest
from support import DEPOTS, compute, database, plan, rows, sql

from groundplan import GroundplanError, Workspace


@pytest.fixture
def opened(tmp_path):
    workspaces = []

    def open_workspace(*sources):
        workspaces.append(Workspace(*sources, home=tmp_path / ".home"))
        return workspaces[-1]

    yield open_workspace
    for workspace in workspaces:
        workspace.close()


def test_one_plan_joins_every_kind_of_source_and_writes_to_none(opened, tmp_path):
    database(tmp_path / "a #1?.sqlite", DEPOTS)
    database(tmp_path / "b.duckdb", "CREATE SCHEMA hr; CREATE TABLE hr.staff AS SELECT 1 AS depot_id, 7 AS heads")
    (tmp_path / "c.sql").write_text(
        'CREATE TABLE `t` (`depot_id` int, `tag` varchar(9)); INSERT INTO t VALUES (1, "x");'
    )
    (tmp_path / "targets.csv").write_text("Depot ID;Target (kg)\n1;2,5\n")
    duckdb.execute(f"COPY (SELECT 1 AS depot_id, 9 AS bays) TO '{tmp_path}/bays.parquet'")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    run = opened(*before).run(
        plan(
            sql("SELECT depot_id, name FROM depots", id="a", source="a #1?"),
            sql("SELECT staff.* FROM hr.staff", id="b", source="b"),
            sql("SELECT * FROM t", id="s", source="c"),
            sql('SELECT bays.*, "Target (kg)" FROM targets JOIN bays ON "Depot ID" = depot_id', id="f", source="files"),
            compute("FROM a NATURAL JOIN b NATURAL JOIN s NATURAL JOIN f"),
        )
    )
    assert rows(run) == [[1, "Aston", 7, "x", 9, 2.5]]
    assert {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()} == before


def test_dates_that_a_script_keeps_as_text_compare_with_bound_dates(opened, tmp_path):
    (tmp_path / "log.sql").write_text(
        """
        CREATE TABLE now (id INTEGER PRIMARY KEY, day TEXT, label TEXT);
        INSERT INTO now VALUES (3, '2024-01-05', 'a'), (4, '2024-04-01', 'b');
        CREATE TABLE old (id INTEGER PRIMARY KEY, day TEXT, label TEXT);
        INSERT INTO old VALUES (1, '2023-02-01', 'c'), (2, '2023-11-01', 'd');
        """
    )
    workspace = opened(tmp_path / "log.sql")
    query = "SELECT substr(day, 1, 7) FROM now n WHERE n.day >= $as_of - INTERVAL 6 MONTH AND day < $as_of ORDER BY 1"
    assert rows(workspace.run(plan(sql(query)), as_of="2024-04-01")) == [["2023-11"], ["2024-01"]]
    assert workspace.run(plan(sql("SELECT 1 FROM now WHERE label < $as_of"))).status == "failed"


def test_a_changed_source_is_read_and_profiled_afresh(opened, tmp_path, engine):
    path, csv = database(tmp_path / f"ops.{engine}", DEPOTS), tmp_path / "n.csv"
    csv.write_text("n\n1\n")
    workspace = opened(path, csv)
    assert [source.profiles[name].rows for source, name in zip(workspace.sync(), ["n", "depots"], strict=True)] == [
        1,
        4,
    ]
    database(path, "INSERT INTO depots VALUES (5, 'Ely', 'East')")  # the reader has let go of its lock
    csv.write_text("n\n1\n2\n")
    assert [source.profiles[name].rows for source, name in zip(workspace.sync(), ["n", "depots"], strict=True)] == [
        2,
        5,
    ]
    assert len(list((tmp_path / ".home").rglob("*.duckdb"))) == 1


def test_loading_and_profiling_happen_once(opened, tmp_path):
    (tmp_path / "n.csv").write_text("n\n1\n")
    first, second = [], []
    opened(tmp_path / "n.csv").sync(on_event=first.append)
    opened(tmp_path / "n.csv").sync(on_event=second.append)
    assert ([event.message for event in first], second) == (["Loading n.csv", "Profiling files.n"], [])


def test_rows_that_are_still_in_the_write_ahead_log_are_seen(opened, tmp_path):
    workspace = opened(database(tmp_path / "ops.sqlite", "PRAGMA journal_mode = WAL;" + DEPOTS))
    assert workspace.sources()[0].profiles["depots"].rows == 4
    with closing(sqlite3.connect(tmp_path / "ops.sqlite", isolation_level=None)) as writer:
        writer.execute("INSERT INTO depots VALUES (5, 'Ely', 'East')")
        assert workspace.sources()[0].profiles["depots"].rows == 5


def test_keys_are_inferred_from_names_and_data(opened, tmp_path):
    (tmp_path / "shops.csv").write_text("id,town\n1,Ayr\n2,Ely\n")
    (tmp_path / "visits.csv").write_text("shop_id,visit_no\n1,7\n2,8\n")
    (tmp_path / "rivals.csv").write_text("shop_id,size\n8,1\n9,1\n")
    tables = {table.name: table for table in opened(tmp_path).sources()[0].tables}
    assert {name: table.key for name, table in tables.items()} == {
        "shops": ("id",),
        "visits": ("visit_no",),
        "rivals": (),
    }
    assert [(key.table, key.references, key.inferred) for key in tables["visits"].foreign_keys] == [
        ("shops", ("id",), True)
    ]
    assert tables["rivals"].foreign_keys == ()


def test_files_in_folders_get_names_that_do_not_collide(opened, tmp_path):
    for name in (
        "2023/sales.csv",
        "2024/sales.csv",
        "2024/costs.csv",
        "plan.csv",
        "plan.tsv",
        ".git/x.csv",
        "notes.md",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("n\n1\n")
    names = [table.name for table in opened(tmp_path).sources()[0].tables]
    assert names == [
        "costs" if name == "c" else name for name in ("2023_sales", "c", "2024_sales", "plan_csv", "plan_tsv")
    ]


def test_one_unreadable_file_fails_only_its_queries_and_its_setting_settles_it(configured, tmp_path):
    (tmp_path / "good.csv").write_text("n\n1\n")
    (tmp_path / "days.csv").write_text("day\n03/04/2024\n")
    workspace = configured(sources={"mine": "."})
    assert rows(workspace.run(plan(sql("FROM good")))) == [[1]]
    assert "sources.mine.tables.days" in workspace.run(plan(sql("FROM days"))).reason
    settled = configured(sources={"mine": {"url": ".", "tables": {"days": {"read": {"date_order": "dmy"}}}}})
    assert rows(settled.run(plan(sql("FROM days")))) == [["2024-04-03"]]


def test_a_step_must_name_its_source_only_where_several_hold_tables(opened, tmp_path, depots_file):
    (tmp_path / "policies").mkdir()
    assert rows(opened(depots_file, tmp_path / "policies").run(plan(sql("SELECT COUNT(*) FROM depots")))) == [[4]]
    (tmp_path / "n.csv").write_text("n\n1\n")
    with pytest.raises(GroundplanError, match="Say which: files or ops"):
        opened(depots_file, tmp_path / "n.csv").run(plan(sql("SELECT 1")))


@pytest.mark.parametrize("damage", [lambda data: b"not a database" * 99, lambda data: data[: len(data) // 3]])
def test_a_corrupt_database_fails_the_run(opened, tmp_path, depots_file, damage):
    (tmp_path / depots_file.name).write_bytes(damage(depots_file.read_bytes()))
    run = opened(tmp_path / depots_file.name).run(plan(sql("SELECT * FROM shipments")))
    assert run.status == "failed"
    assert f"{depots_file.name} is corrupt" in run.reason


def test_a_database_that_is_being_written_or_has_gone_fails_the_run(opened, tmp_path):
    path = database(tmp_path / "ops.duckdb", DEPOTS)
    workspace = opened(f"duckdb:///{path}")
    with duckdb.connect(path):
        assert "open for writing in another program" in workspace.run(plan(sql("FROM depots"))).reason
    path.unlink()
    assert "ops.duckdb cannot be read" in workspace.run(plan(sql("FROM depots"))).reason


def test_a_missing_source_raises_and_is_not_created(opened, tmp_path):
    (tmp_path / "sales.sqlite").touch()
    with pytest.raises(GroundplanError, match=r"does not exist\. Did you mean sales\.sqlite"):
        opened(tmp_path / "sale.sqlite")
    assert [path.name for path in tmp_path.iterdir()] == ["sales.sqlite"]


def test_the_configuration_takes_values_from_the_environment(configured, depots_file, monkeypatch):
    with pytest.raises(GroundplanError, match=r"\$\{OPS_FILE\}, which is not set"):
        configured(sources={"ops": "${OPS_FILE}"})
    monkeypatch.setenv("OPS_FILE", str(depots_file))
    assert len(configured(sources={"ops": "${OPS_FILE}"}).sources()[0].tables) == 3
