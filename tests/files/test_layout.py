import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from groundplan.core.errors import SourceError

CLEAN = "name,n,price\nJosé,1,2.5\nAnn,20,4\n"
TYPES = {"name": "VARCHAR", "n": "BIGINT", "price": "DOUBLE"}
ROWS = [("José", 1, 2.5), ("Ann", 20, 4.0)]


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.replace(",", delimiter) for delimiter in (",", ";", "\t", "|", " , ")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", ",\n", "\n\n", "\n,,\n")),
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-be")),
        "sep=~\n" + CLEAN.replace(",", "~"),
        "name,n,price\r\nJosé,1,2.5,\nAnn,20,4,",
        ',name,,n,price\n, "Jose\u0301" ,,"1" ,2.5\n,Ann\xa0,,20,4\n',
        "name;n;price\nJosé;1;2,5\nAnn;20;4\n",
    ],
)
def test_reads_like_the_clean_file(load, content):
    assert load(content) == (TYPES, ROWS, [])


@pytest.mark.parametrize(
    ("content", "notice"),
    [
        (CLEAN.encode("cp1252"), "Read the text as cp1252"),
        ("Sales\n" + CLEAN, "above the header at line 2"),
        ("Sales,,\nExported,2024-01-31,\n,,\n" + CLEAN, "above the header at line 4"),
        ("Sales, by name\nQ1, final\n" + CLEAN.replace(",", ";"), "above the header at line 3"),
        (CLEAN.replace("price\n", "price\n,-,$\n"), "Skipped the units at line 2"),
        (CLEAN + CLEAN.partition("\n")[0], "repeated, first at line 4"),
        (CLEAN.replace("Ann", "Subtotal,1,2.5\nAnn") + "Ann total,20,4\nTotal,21,3\n", "totals at lines 3, 5 and 6."),
        (CLEAN + "Total,21,6.5\nAverage,10.5,3.25\n", "Skipped the totals at lines 4 and 5."),
        (CLEAN + "Total,21,6.5\n", "Skipped the totals row at line 4."),
        (CLEAN + "\nGrand total:,21,3.25\n", "Skipped the totals row at line 5."),
    ],
)
def test_says_what_it_did(load, content, notice):
    types, rows, [said] = load(content)
    assert (types, rows) == (TYPES, ROWS)
    assert notice in said


def test_a_totals_row_needs_proof_or_the_setting(load):
    unproven = load(CLEAN + "Total,22,7\n")
    assert unproven.rows[-1] == ("Total", 22, 7)
    assert "'Total' at line 4" in unproven.notices[0]
    assert load(CLEAN + "Total,22,7\n", totals_row=True).rows == ROWS
    assert len(load(CLEAN + "Total,21,6.5\n", totals_row=False).rows) == 3
    assert "'North Total' at line 4" in load(CLEAN + "North Total,22,7\nBob,1,1\n").notices[0]
    assert len(load(CLEAN + "Bob,21,6.5\n").rows) == 3
    assert len(load("k,n\na,1\nb,2\n,3\n").rows) == 3
    assert len(load("k,n\na,1\nb,2\nc,4\nd,8\n,15\n").rows) == 4
    assert load("id;n\n1;1.000,5\n2;2\nSumme;1.002,5\n").rows == [(1, 1000.5), (2, 2)]


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("a,A,,a_2\n1,2,3,4\n", ["a", "A_3", "column_3", "a_2"]),
        ("c1,c0,line\n1,2,3\n", ["c1", "c0", "line"]),
        (",a\n0,x\n1,y\n", ["column_1", "a"]),
        ("region,2023,2024\nNorth,5,6\n", ["region", "2023", "2024"]),
        ('"Net\nsales",b\n', ["Net sales", "b"]),
        ("full name\nAnn Lee\nBo; Jo\n", ["full name"]),
    ],
)
def test_column_names(load, content, names):
    assert list(load(content).types) == names


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n3\n4,5\n", "line 3 has 1 cell where 2"),
        ('a,b\n"x\ny",2\n3,4,5\n', "line 4 has 3 cells where 2"),
        ("a,b,c\n1,Lee, Ann,\n2,Bo,x\n", "line 2 has 4 cells"),
        ("a,b\n1,2,3\n4,5,6\n", "line 2 has 3 cells"),
        ('a,b\n1,"open\n2,x\n', "line 2 has a quote .*read.quoted"),
        ('a,b\n1,"open\n2,"x"\n', "line 2 has a quote"),
        ("Ann,1\nBob,2\n", "line 1 .* looks like data.*read.header_row"),
        ("a,b\nkg,m\n1,2\n3,4\n", "line 2 .* looks like units"),
        ("Exported,2024-01-31\n\nname,n\na,1\nb,2\n", "line 3 .* second header"),
        ("a,b;c\n1,x;y\n", "both ',' and ';' .*read.delimiter"),
        ("name\nLee, Ann\nRoy, Bo\n", "title or the header"),
        ("amount\n1,5\n2,5\n", "read.delimiter"),
        ("a\nZürich Köln\n".encode() + b"caf\xe9\n", "line 3 is not valid utf-8.*read.encoding"),
        (b"PK\x03\x04", "binary file"),
        (" \n", "empty"),
        pytest.param("a\n" + "x" * 1_000_001, "line 2 is longer than", id="long"),
        pytest.param("a," * 1001, "the limit is 1,000", id="wide"),
    ],
)
def test_refuses_with_the_cause(load, content, message):
    with pytest.raises(SourceError, match=f"^data.csv: .*{message}"):
        load(content)


def test_settings_settle_a_refusal(load):
    assert load("Ann,1\nBob,2\n", header_row=0).rows == [("Ann", 1), ("Bob", 2)]
    assert load("People\nname,city\nAnn,Rome\n", header_row=2).rows == [("Ann", "Rome")]
    assert load("amount\n1,5\n", delimiter=";").rows == [(1.5,)]
    assert load('a\tb\n1\t"open\n', quoted=False).rows == [(1, '"open')]
    assert load("a\nAyşe\n".encode("cp1254"), encoding="cp1254").rows == [("Ayşe",)]


def test_rows_that_may_be_hidden_are_noticed(load):
    assert "lines 2 to 3" in load('a,b\n1,"\n2,"\n').notices[0]
    assert "the first at line 3" in load("a\n1\n\n2\n").notices[0]


def test_the_whole_file_decides(load):
    types, rows, _ = load(("a,b,c\n" + "1,1,1\n" * 30_000 + "1.5,é,1\n").encode("cp1252"))
    assert list(types.values()) == ["DOUBLE", "VARCHAR", "BIGINT"]
    assert (len(rows), rows[-1]) == (30_001, (1.5, "é", 1))


@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(
    st.lists(
        st.tuples(
            st.text("ab é,;|\t\n\"'\\", max_size=8).map("x{}x".format),
            st.integers(-(10**14), 10**14),
            st.floats(-1e14, 1e14),
            st.dates(),
            st.none() | st.booleans(),
        ),
        min_size=1,
    ),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-16"]),
)
def test_round_trip(load, rows, delimiter, quoting, encoding):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows([list("abcde"), *rows])
    assert load(text.getvalue().encode(encoding), decimal=".").rows == rows


def test_ragged_rows_have_a_setting(load):
    short, long = "a,b,c\n1,x,y\n2,z\n3,v,w\n", "a,b\n1,x\n2,y,z\n3,v\n"
    padded = [(1, "x", "y"), (2, "z", None), (3, "v", "w")]
    assert load(short, ragged_rows="pad")[1:] == (padded, ["Padded 1 ragged row, the first at line 3."])
    assert load(long, ragged_rows="skip").rows == [(1, "x"), (3, "v")]
    with pytest.raises(SourceError, match=r'ragged_rows: "skip"$'):
        load(long, ragged_rows="pad")


def test_notes_below_the_table_are_no_data(load):
    assert load(CLEAN + "Total,21,6.5\nPrices are net\n").rows == load(CLEAN + "Source: ERP,,\n").rows == ROWS
    assert len(load(CLEAN + "Source: ERP,,\n", footnotes=False).rows) == 3
    _, rows, [notice] = load(CLEAN + "Bob,,\n")
    assert (rows[-1], "holds only 'Bob'" in notice) == (("Bob", None, None), True)
    assert load(CLEAN + "Bob,,\n", footnotes=True).rows == ROWS
