import duckdb
import pytest
import xlsxwriter
from support import plan, rows, sql, write

from groundplan import GroundplanError, Workspace
from groundplan.sources.locate import kinds_of, table_files
from groundplan.sql import profiling

CORPUS = '{"id": 1, "text": "Refunds take a week."}'


def test_a_folder_gives_its_tables_and_passes_over_the_rest(tmp_path):
    others = {"~$shop.xlsx": "lock", "package.json": '{"a": [{}]}', "theme.json": '{"dark": true}', "c.jsonl": CORPUS}
    folder = write(tmp_path / "data", {"shop_rates.json": '[{"k": "a", "rate": 2}]', "log.jsonl": '{"n": 1}', **others})
    with xlsxwriter.Workbook(folder / "shop.xlsx") as book:
        for sheet in map(book.add_worksheet, ("Q1 sales", "rates")):
            sheet.write_row(0, 0, ["k", "n"])
            sheet.write_row(1, 0, ["a", 21])
    with Workspace(folder, home=tmp_path / "home") as workspace:
        run = workspace.run(plan(sql('SELECT n * rate FROM "shop_Q1 sales" JOIN shop_rates USING (k)')))
        names = [table.name for table in workspace.sources()[0].tables]
    assert (rows(run), names) == ([[42]], ["log", "shop_Q1 sales", "shop_rates_xlsx", "shop_rates"])


def test_json_lines_are_a_corpus_or_a_table(configured, tmp_path):
    write(tmp_path, {"a/wiki.jsonl": CORPUS, "b/log.jsonl": '{"id": 1}', "old.xls": ""})
    kinds = [kinds_of(tmp_path / name) for name in ("a", "a/wiki.jsonl", "b", "b/log.jsonl")]
    assert (kinds, table_files([tmp_path / "a"], tmp_path / "state")) == (
        [{"documents"}, {"documents"}, {"files"}, {"files"}],
        {},
    )
    workspace = configured(sources={"wiki": {"url": "a/wiki.jsonl", "kind": "files"}})
    assert rows(workspace.run(plan(sql("SELECT * FROM wiki")))) == [[1, "Refunds take a week."]]
    with pytest.raises(GroundplanError, match="Save it as XLSX"):
        kinds_of(tmp_path / "old.xls")


def test_the_lines_in_a_refusal_settle_it(tmp_path):
    write(tmp_path, {"2024.csv": "day,n\n03/04/2024,1\n05/04/2024\n06/04/2024,3\n"})
    query, config = plan(sql('SELECT * FROM "2024"')), tmp_path / "groundplan.yaml"
    for cause in ("line 3 has 1 cell", "'03/04/2024' at line 2"):
        with Workspace.load(config) if config.exists() else Workspace(tmp_path / "2024.csv", home=tmp_path) as opened:
            reason = opened.run(query).reason
        assert cause in reason
        config.write_text(reason[reason.index("sources:") :])
    with Workspace.load(config) as workspace:
        assert rows(workspace.run(query))[:2] == [["2024-04-03", 1], ["2024-04-05", None]]


def test_a_large_copy_may_group_more_than_fits_in_memory(configured, tmp_path):
    with duckdb.connect() as connection:
        texts = "SELECT sha256(n::TEXT) || sha256((-n)::TEXT) AS text FROM range(700000) AS numbers(n)"
        connection.execute(f"COPY ({texts}) TO ? (COMPRESSION uncompressed)", [str(tmp_path / "long.parquet")])
    workspace = configured(sources={"long": "long.parquet"}, limits={"memory_mb": 128, "check_seconds": 0})
    assert rows(workspace.run(plan(sql("SELECT COUNT(DISTINCT text) FROM long")))) == [[700_000]]


def test_a_long_table_is_profiled_in_parts(configured, tmp_path, monkeypatch):
    monkeypatch.setattr(profiling, "_CELLS_PER_QUERY", 8)
    write(tmp_path, {"t.csv": "a,b,c\n1,x,\n2,x,\n3,y,5\n"})
    profile = configured(sources={"t": "t.csv"}).sources()[0].profiles["t"]
    assert [(each.distinct, each.nulls, each.high) for each in profile.columns.values()] == [
        (3, 0, 3),
        (2, 0, "y"),
        (1, 2, 5),
    ]
