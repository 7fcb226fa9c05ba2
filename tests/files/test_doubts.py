"""What a loader could not settle reaches the results that it changes, and no others."""

from datetime import date

import pytest
import xlsxwriter
from support import plan, sql

from groundplan import Workspace

FILES = {
    "pay.csv": "person,wage\nA,100\nB,200\nC,300\nTotal,500\n",
    "rent.csv": "site,rent\nA,1\nB,2\nTotal rent,9\n",
    "stock.csv": "Stock list\n\nitem,units,price\nnut,1,2\nTools,,\nsaw,3,4\n",
    "years.csv": "zone,sold\nN,10\nS,20\nTotal,30\nzone,sold\nS,15\nW,8\nTotal,23\n",
    "twins.csv": "zone,kept\nN,10\nS,20\nzone,kept\nN,8\nS,15\n",
    "pages.csv": "town,size\nA,1\nB,2\nPage 2,\ntown,size\nC,3\ntown,size\nD,4\n",
    "pipes.csv": 'part,width\n"a,1\nb",2\nc,3\n',
    "broken.csv": "ref,paid\n1,03/04/2024\n",
}
SHEETS = {
    "halves": [
        *(["In millions", None, "2023"], [None, "Turnover", "Profit"], ["N", 10, 1], ["S", 20, 2], [], []),
        *(["In millions", None, "2022"], [None, "Turnover", "Profit"], ["N", 8, 1], ["S", 15, 1]),
    ],
    "result": [["entry", "sum"], ["Goods", 5], ["Services", 7], ["Income", ("=SUM(B2:B3)", 12)], ["Tax", -2]],
    "trips": [["trip", "day", "fare"], ["a", date(2024, 4, 3), ("$0", 5)], ["b", "25/03/2024", ("€0", 6)]],
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("doubts")
    for name, content in FILES.items():
        (folder / name).write_text(content)
    for name, rows in SHEETS.items():
        with xlsxwriter.Workbook(folder / f"{name}.xlsx", {"default_date_format": "dd/mm/yyyy"}) as book:
            sheet = book.add_worksheet()
            for line, at, cell in ((n, at, cell) for n, row in enumerate(rows) for at, cell in enumerate(row)):
                if not isinstance(cell, tuple):
                    sheet.write(line, at, cell)
                elif cell[0].startswith("="):
                    sheet.write_formula(line, at, cell[0], None, cell[1])
                else:
                    sheet.write(line, at, cell[1], book.add_format({"num_format": cell[0]}))
    return folder


@pytest.fixture(scope="module")
def workspace(folder, tmp_path_factory):
    with Workspace(folder, home=tmp_path_factory.mktemp("home")) as workspace:
        yield workspace


@pytest.mark.parametrize(
    ("query", "check", "said"),
    [
        ("SELECT SUM(wage) FROM pay", "duplicate_rows", "gives 1100; without it, 600."),
        ("SELECT person FROM pay ORDER BY wage DESC LIMIT 1", "duplicate_rows", "gives Total; without it, C."),
        ("SELECT SUM(rent) FROM rent", "duplicate_rows", "gives 12; without it, 3."),
        ("SELECT SUM(sum) FROM result", "duplicate_rows", "gives 22; without it, 10."),
        ("SELECT COUNT(*) FROM stock", "misread_file", "gives 3; without it, 2."),
        ("SELECT SUM(sold) FROM years", "misread_file", "30 for block 1 and 23 for block 2."),
        ("SELECT SUM(kept) FROM twins", "misread_file", "30 for block 1 and 23 for block 2."),
        ("SELECT SUM(Turnover) FROM halves", "misread_file", "30 for block 1 and 23 for block 2."),
        ("SELECT SUM(width) FROM pipes", "misread_file", "Quotes join lines 2 to 3"),
        ("SELECT MIN(day) FROM trips", "misread_file", "day and month swapped"),
        ("SELECT SUM(fare) FROM trips", "mixed_units", "would mix currencies"),
    ],
)
def test_a_doubt_warns_on_a_result_that_it_changes(workspace, query, check, said):
    run = workspace.run(plan(sql(query)))
    (finding,) = run.findings
    assert (run.status, finding.check, said in finding.message, bool(finding.hint)) == ("qualified", check, True, True)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT MIN(wage) FROM pay",
        "SELECT SUM(wage) FROM pay WHERE person <> 'Total'",
        "SELECT wage FROM pay WHERE person = 'Total'",
        "SELECT * FROM pay",
        "SELECT sum FROM result WHERE entry = 'Income'",
        "SELECT SUM(units) FROM stock",
        "SELECT SUM(sold) FROM years WHERE zone = 'W'",
        "SELECT SUM(size) FROM pages",
        "SELECT COUNT(fare) FROM trips",
    ],
)
def test_and_on_no_other(workspace, query):
    run = workspace.run(plan(sql(query)))
    assert (run.status, [each for each in run.checks if each.outcome == "not_run"]) == ("answered", [])


def test_each_setting_that_is_named_settles_its_doubt(configured, folder):
    settled = {
        "pay": ({"totals_row": True}, "SUM(wage)", 600),
        "rent": ({"totals_row": False}, "SUM(rent)", 12),
        "stock": ({"footnotes": False}, "COUNT(*)", 3),
        "halves": ({"range": "A2:C4"}, "SUM(Turnover)", 30),
        "pipes": ({"quoted": True}, "SUM(width)", 5),
    }
    tables = {table: {"read": read} for table, (read, _, _) in settled.items()}
    workspace = configured(sources={"files": {"url": str(folder), "tables": tables}})
    for table, (_, figure, right) in settled.items():
        run = workspace.run(plan(sql(f"SELECT {figure} FROM {table}")))
        assert (run.status, run.answer.rows) == ("answered", [[right]])


def test_one_who_sees_part_of_a_table_is_warned_without_its_cells(configured, folder):
    grants = {
        "some": {"rows": {"pay": "person = 'A'"}},
        "most": {"rows": {"pay": "person <> 'A'", "years": "zone = 'S'"}},
        "masked": {"mask": ["pay.person"]},
    }
    workspace = configured(
        sources={"files": str(folder)},
        roles={name: {"files": {"tables": ["pay", "years"], **grant}} for name, grant in grants.items()},
        users={name: {"roles": [name]} for name in grants},
    )
    runs = [workspace.run(plan(sql("SELECT SUM(wage) FROM pay")), user=user) for user in grants]
    runs.append(workspace.run(plan(sql("SELECT SUM(sold) FROM years")), user="most"))
    assert [run.status for run in runs] == ["answered", "qualified", "qualified", "qualified"]
    assert not any("Total" in run.model_dump_json() for run in runs)


def test_a_run_carries_the_notices_of_what_it_read_and_names_what_it_could_not(workspace):
    run = workspace.ask("sum of wage")
    unread, own = run.notices
    assert (run.status, own.startswith("pay: Kept the row")) == ("qualified", True)
    assert unread == "The rules did not consider broken, which could not be read. `groundplan sources` says why."
    refused = workspace.ask("average goats per farm")
    assert (refused.status, refused.notices) == ("unanswered", [])
    assert unread in refused.reason and "\n" not in refused.reason
    assert "date_order: " in workspace.ask("how many broken are there").reason
