from datetime import date, datetime

import pytest

from groundplan.core.errors import SourceError

DAY = date(2024, 1, 31)


def column(*cells):
    return "x;key\n" + "".join(f"{cell};k\n" for cell in cells)


@pytest.mark.parametrize(
    ("type_", "values", "notice"),
    [
        ("BIGINT", {"1,234,567": 1234567, "(5)": -5, "7-": -7, "−2": -2, "+3": 3, "12,34,567": 1234567}, None),
        ("DOUBLE", {"1.234,5": 1234.5, "1\xa0234,5": 1234.5, "1.000": 1000}, None),
        ("DOUBLE", {"1'234.50": 1234.5, "1.5e-7": 1.5e-7, ".5": 0.5, "1E+20": 1e20}, None),
        ("DOUBLE", {"$1,200.50": 1200.5, "($3)": -3, "-$4": -4, "$ -5": -5, "6": 6}, "without their $"),
        ("DOUBLE", {"12,50 EUR": 12.5, "-3 EUR": -3}, "without their EUR"),
        ("DOUBLE", {"7%": 0.07, "-12.5 %": -0.125}, "as fractions"),
        ("DOUBLE", {"1.5": 1.5, "NaN": None, "n/a": None, "#DIV/0!": None, "": None}, "3 of the cells"),
        ("BOOLEAN", {"TRUE": True, "false": False, "": None}, None),
        (
            "DATE",
            dict.fromkeys(["2024-01-31", "2024/1/31", "31.01.2024", "31 Jan 2024", "January 31st, 2024"], DAY),
            None,
        ),
        ("DATE", {"1/31/2024": DAY, "3/4/2024": date(2024, 3, 4), "-": None}, "as missing"),
        ("DATE", {"31-Jan-24": DAY, "31/01/24": DAY}, "two-digit years"),
        ("TIMESTAMP", {"1/31/2024 1:05 PM": datetime(2024, 1, 31, 13, 5), "2024-01-31": datetime(2024, 1, 31)}, None),
        ("TIMESTAMP", {"31.01.2024 12:00:01.25": datetime(2024, 1, 31, 12, 0, 1, 250000)}, None),
        ("TIMESTAMP", {"2024-01-31T01:00:00Z": datetime(2024, 1, 31, 1)}, None),
        (
            "TIMESTAMP",
            dict.fromkeys(["2024-01-31T06:30+05:30", "2024-01-30 21:30:00-0330"], datetime(2024, 1, 31, 1)),
            "UTC",
        ),
    ],
)
def test_spellings(load, type_, values, notice):
    types, rows, notices = load(column(*values))
    assert (types["x"], [row[0] for row in rows]) == (type_, list(values.values()))
    assert [notice in said for said in notices] == ([True] if notice else [])


@pytest.mark.parametrize(
    ("cells", "notice"),
    [
        (["007", "12"], None),
        (["12345678901234567890", "1"], None),
        (["+4915112345678"], None),
        (["NA", "EU"], None),
        (["yes", "no"], None),
        (["1.2.3", "1.2.10"], None),
        (["1", "2", "about 3"], "'about 3' at line 4 is not a number"),
        (["1 kg", "2 kg"], "'1 kg' at line 2 is not a number"),
        (["$1", "€2"], "mixes units"),
        (["5%", "0.3"], "mixes units"),
        (["1.5", "2.5", "2,5"], "'2,5' at line 4"),
        (["2024-01-31", "2024-02-30"], "'2024-02-30' at line 3"),
        (["13/01/2024", "01/13/2024"], "'01/13/2024' at line 3"),
        (["2024-01-31 10:00Z", "2024-01-31 10:00"], "time zone"),
    ],
)
def test_stays_text(load, cells, notice):
    _, rows, notices = load(column(*cells))
    assert [row[0] for row in rows] == cells
    assert [notice in said for said in notices] == ([True] if notice else [])


@pytest.mark.parametrize(
    ("cell", "setting", "choice", "value"),
    [
        ("03/04/2024", "date_order", "dmy", date(2024, 4, 3)),
        ("03/04/2024", "date_order", "mdy", date(2024, 3, 4)),
        ("24-01-31", "date_order", "ymd", DAY),
        ("1.234", "decimal", ",", 1234),
        ("1,234", "decimal", ",", 1.234),
        ("1,234", "text_columns", ("x",), "1,234"),
    ],
)
def test_two_readings_need_a_setting(load, cell, setting, choice, value):
    with pytest.raises(SourceError, match=f"'{cell}' at line 2 in column 'x' .*read.{setting}"):
        load(column(cell))
    assert load(column(cell), **{setting: choice}).rows == [(value, "k")]


def test_other_columns_settle_a_doubt(load):
    _, rows, notices = load("a;b;c;d\n1.234;2,5;03/04/2024;31/01/2024\n")
    assert rows == [(1234, 2.5, date(2024, 4, 3), DAY)]
    assert len(notices) == 2


def test_a_comma_file_has_decimal_points(load):
    assert load("a,b\n1.234,x\n")[1:] == ([(1.234, "x")], [])
    assert load('a,b\n"1,234",x\n').rows == [(1234, "x")]


def test_a_misspelt_text_column_is_refused(load):
    with pytest.raises(SourceError, match="'y', but the columns are x, key"):
        load(column("1"), text_columns=("y",))


def test_what_spreadsheets_leave_in_an_export(load):
    _, rows, [notice] = load('zip,name,order date,sales to date\n="01067",Ann\xa0Lee,45322,45322\n="",Bo,,1\n')
    assert rows == [("01067", "Ann Lee", DAY, 45322), (None, "Bo", None, 1)]
    assert "'order date' as a spreadsheet's day numbers" in notice
