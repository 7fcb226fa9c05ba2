import zipfile
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

import pytest
import xlsxwriter

from groundplan.core.errors import SourceError
from groundplan.sources.files.xlsx import package

HEADER = ["country", "day", "units", "price"]
DATA = [["DE", date(2024, 4, 3), 2, 1.234], ["FR", date(2024, 3, 4), 5, 20]]
TYPES = {"country": "VARCHAR", "day": "DATE", "units": "BIGINT", "price": "DOUBLE"}
ROWS = list(map(tuple, DATA))
STAFF = [["name", "age"], ["Ann", 30], ["Bo", 41], ["Cy", 52]]
_FORMATS = {date: "dd/mm/yyyy", datetime: "dd/mm/yyyy hh:mm", time: "h:mm", timedelta: "[h]:mm"}


class Formula(NamedTuple):
    text: str
    value: Any = ""
    """By default there is none, as openpyxl leaves it."""


class Shown(NamedTuple):
    value: Any
    format: str


@pytest.fixture
def book(tmp_path):
    """Saves a workbook of these sheets. `change` gets the first before it is filled."""

    def save(*only, change=None, options=None, **sheets):
        with xlsxwriter.Workbook(path := tmp_path / "book.xlsx", options) as workbook:
            for name, rows in (sheets or {"Sheet1": only}).items():
                sheet = workbook.add_worksheet(name)
                if change and sheet.index == 0:
                    change(sheet)
                for line, row in enumerate(rows):
                    for column, cell in enumerate(row):
                        if isinstance(cell, Formula):
                            sheet.write_formula(line, column, cell.text, None, cell.value)
                        elif cell is not None:
                            value, shown = cell if isinstance(cell, Shown) else (cell, _FORMATS.get(type(cell)))
                            sheet.write(line, column, value, shown and workbook.add_format({"num_format": shown}))
        return path

    return save


def merging(*ranges):
    return lambda sheet: [sheet.merge_range(cells, "") for cells in ranges]


def test_reads_like_the_clean_csv(load, book):
    clean = load("country,day,units,price\nDE,2024-04-03,2,1.234\nFR,2024-03-04,5,20\n")
    assert load(book(HEADER, *DATA)) == clean == (TYPES, ROWS, [])
    assert load(book([], *([None, None, *row] for row in (HEADER, DATA[0], [], DATA[1])))) == clean
    assert load(book(HEADER, *DATA, options={"date_1904": True, "constant_memory": True})) == clean


@pytest.mark.parametrize(
    ("rows", "notice"),
    [
        ([["Sales"], ["By", "Ann"], ["On", date(2024, 5, 1)], [], HEADER, *DATA], "above the header at row 5"),
        ([HEADER, *DATA, ["Total", None, 7, 21.234]], "totals row at row 4"),
        ([HEADER, *DATA, ["Total", None, Formula("=SUM(C2:C3)")]], "totals at row 4"),
        ([HEADER, DATA[0], ["DE total", None, Formula("=SUBTOTAL(9,C2:C2)", 2)], DATA[1]], "totals at row 3"),
        ([HEADER, *DATA, ["Average", None, Formula("=AVERAGE(C2:C3)", 3.5)]], "totals at row 4"),
        ([HEADER, *DATA, [], ["All prices are net."]], "below the table from row 5"),
        ([HEADER, DATA[0], [], HEADER, DATA[1]], "repeated, first at row 4"),
    ],
)
def test_says_what_it_left_out(load, book, rows, notice):
    types, found, [said] = load(book(*rows))
    assert (types, found, notice in said) == (TYPES, ROWS, True)


def test_every_sheet_is_a_table(load_all, book):
    notes = [["Figures are in euros."], [], ["Ask Ann."]]
    path = book(Old=STAFF, Sales=[HEADER, *DATA], Blank=[], About=notes, Bad=DATA, change=lambda sheet: sheet.hide())
    tables = load_all(path)
    assert list(tables) == ["book_Old", "book_Sales", "book_About", "book_Bad"]
    assert (tables["book_Sales"].rows, tables["book_About"].rows) == (ROWS, [("Figures are in euros.",), ("Ask Ann.",)])
    assert tables["book_Bad"].startswith("book.xlsx (Bad): row 1 ('DE, 2024-04-03, 2, 1.234') looks like data")


def test_what_is_hidden_is_read_and_noticed(load_all, book):
    def hide(sheet):
        sheet.set_row(2, options={"hidden": True})
        sheet.worksheet_meta.activesheet = 1
        sheet.hide()

    _, rows, [sheet, row] = load_all(book(Old=STAFF, New=STAFF, change=hide))["book_Old"]
    assert (len(rows), "sheet is hidden" in sheet, "Included 1 row" in row) == (3, True, True)


@pytest.mark.parametrize(
    ("cells", "type_", "values", "notice"),
    [
        ([Shown(1067, "00000"), Shown(80331, "00000"), "00123"], "VARCHAR", ["01067", "80331", "00123"], None),
        ([Shown(7, '"INV-"000'), Shown(12345, "00\\-00")], "VARCHAR", ["INV-007", "123-45"], None),
        ([Shown(0.125, "0%"), Shown(1234.567, "#,##0"), 1e20], "DOUBLE", [0.125, 1234.567, 1e20], None),
        ([1.234, "1.234,5"], "DOUBLE", [1.234, 1234.5], None),
        ([1.5, 2.5, "soon"], "VARCHAR", ["1.5", "2.5", "soon"], "'soon' at row 4 is not a number"),
        ([Formula("=1+1", 2), Formula("=1-1", 0), Formula("=1/0", "#DIV/0!")], "BIGINT", [2, 0, None], "#DIV/0!"),
        ([Shown(1, "[$€-407]0"), Shown(2, '"$"0')], "BIGINT", [1, 2], "formatted as $ and €"),
        ([datetime(2024, 1, 2, 13, 5)], "TIMESTAMP", [datetime(2024, 1, 2, 13, 5)], None),
        ([date(2024, 1, 20), "31.01.2024"], "DATE", [date(2024, 1, 20), date(2024, 1, 31)], "swapped"),
        ([time(9, 30), timedelta(hours=36)], "VARCHAR", ["09:30:00", "36:00:00"], None),
        ([True, False], "BOOLEAN", [True, False], None),
    ],
)
def test_cells(load, book, cells, type_, values, notice):
    types, rows, notices = load(book(["x", "key"], *([cell, "k"] for cell in cells)))
    assert (types["x"], [row[0] for row in rows]) == (type_, values)
    assert [notice in said for said in notices] == ([True] if notice else [])


def test_a_decimal_mark_is_for_text_alone(load, book):
    path = book(["stored", "typed"], [1.234, "1.234"])
    with pytest.raises(SourceError, match=r"'1\.234' at row 2 in column 'typed'"):
        load(path)
    assert load(path, decimal=",").rows == [(1.234, 1234)]


@pytest.mark.parametrize("value", ["", 0], ids=["none", "the writer's zero"])
def test_a_formula_with_no_value_is_refused(load, book, value):
    path = book(["n", "twice"], [1, Formula("=A2*2", value)], [2, Formula("=A3*2", value)])
    with pytest.raises(SourceError, match="cell B2 in column 'twice' is a formula with no saved value"):
        load(path)
    assert load(path, text_columns=["twice"]).rows == [(1, "#UNCALCULATED"), (2, "#UNCALCULATED")]


def test_a_merged_label_is_repeated_and_a_merged_amount_is_not(load, book):
    rows = [["region", "year", "item", "freight"], ["N", 2024, "a", 10], [None, None, "b"], ["S", 2023, "c", 5]]
    _, found, notices = load(book(*rows, change=merging("A2:A3", "B2:B3", "D2:D3")))
    assert found == [("N", 2024, "a", 10), ("N", 2024, "b", None), ("S", 2023, "c", 5)]
    assert "'freight' in its first row only" in notices[2]


def test_a_merged_header_names_the_columns_below(load, book):
    rows = [["Report"], ["Region", "Q1", None, "Q2"], [None, "Units", "Sales", "Units", "Sales"], ["N", 1, 2, 3, 4]]
    types, found, _ = load(book(*rows, change=merging("A1:E1", "A2:A3", "B2:C2", "D2:E2")))
    assert (list(types), found) == (["Region", "Q1 Units", "Q1 Sales", "Q2 Units", "Q2 Sales"], [("N", 1, 2, 3, 4)])


@pytest.mark.parametrize(
    ("rows", "area"),
    [
        ([HEADER, *DATA, [], ["Staff"], *STAFF], "A1:D3"),
        ([*STAFF, [], [], HEADER, *DATA], "A7:D9"),
        ([[*left, None, *right] for left, right in zip(STAFF, [HEADER, *DATA, []], strict=True)], "D1:G3"),
    ],
)
def test_two_tables_on_a_sheet(load_all, book, rows, area):
    tables = load_all(path := book(*rows))
    assert (tables["book"].rows, tables["book_2"].rows) == ([("Ann", 30), ("Bo", 41), ("Cy", 52)], ROWS)
    assert f"2 tables, and this is the one in {area}" in tables["book_2"].notices[0]
    assert load_all(path, range=area) == {"book": (TYPES, ROWS, [])}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"a,b\n1,2\n", "rename it to .csv"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "password-protected"),
        (b"PK\x03\x04 cut short", "damaged or incomplete"),
        (b"PK\x05\x06" + bytes(18), "not an XLSX workbook"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_workbook_says_what_it_is(load, content, message):
    with pytest.raises(SourceError, match=f"^a.xlsx: .*{message}"):
        load(content, "a.xlsx")


def test_limits(load, book, monkeypatch):
    with pytest.raises(SourceError, match="the workbook is empty"):
        load(book())
    with pytest.raises(SourceError, match="reaches to XFD1048576"):
        load(book(HEADER, change=lambda sheet: sheet.write("XFD1048576", 1)))
    monkeypatch.setattr(package, "MAX_UNPACKED_MB", 1)
    with zipfile.ZipFile(path := book(HEADER), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(2 << 20))
        archive.getinfo("xl/padding.xml").file_size = 1
    with pytest.raises(SourceError, match="unpacks to more than 1 MB"):
        load(path)
