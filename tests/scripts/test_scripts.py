"""The dumps in `data` are what each database's own tool wrote after running the script beside them."""

import re
import sqlite3
from collections.abc import Callable
from contextlib import closing
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from groundplan.core.catalog import ForeignKey, Table
from groundplan.core.errors import SourceError
from groundplan.sources.scripts import base, dialects, load_script
from groundplan.sources.scripts.base import Dialect

DATA = Path(__file__).parent / "data"
BUYER = ForeignKey(columns=("customer_id",), table="customer", references=("id",))


class Loaded(NamedTuple):
    tables: dict[str, Table]
    connection: duckdb.DuckDBPyConnection

    def rows(self, query: str = "FROM t") -> list[tuple[Any, ...]]:
        return self.connection.execute(f"{query} ORDER BY ALL").fetchall()


Load = Callable[..., Loaded]


@pytest.fixture
def load(tmp_path: Path) -> Load:
    def load(script: str | bytes, dialect: Dialect | None = None) -> Loaded:
        path = tmp_path / "shop.sql"
        path.write_bytes(script.encode() if isinstance(script, str) else script)
        connection = duckdb.connect(config={"enable_external_access": False, "lock_configuration": True})
        return Loaded({table.name: table for table in load_script(path, connection, dialect)}, connection)

    return load


@pytest.mark.parametrize("name", ["postgres", "postgres_dump", "postgres_inserts"])
def test_postgres(load: Load, name: str) -> None:
    shop = load((DATA / f"{name}.sql").read_bytes())
    assert shop.rows("SELECT * EXCLUDE seen FROM customer") == [
        (1, "O'Brien; C:\\new", "ok", True, 100, b"\0\xff'", '{a,"b c"}'),
        (2, "tab\there\nZoë", "ok", True, 110, None, '{x,"y z"}'),
        (3, "it'sX", "happy", False, 143, None, None),
        (4, "", "ok", None, 130, None, None),
        (7, "last", "ok", True, 160, None, None),
    ]
    assert shop.rows("SELECT id FROM customer WHERE seen = '2024-03-01 08:00:00.5+00'") == [(1,)]
    assert shop.rows('SELECT id, quantity, price, rate, weight, total, placed FROM sales."Order"') == [
        (5, 3, Decimal("1.01"), Decimal("0.123456789012345678901"), 0.1, Decimal("3.03"), date(2024, 1, 31)),
        (6, 3, 10, Decimal("13271604819.1125"), 0.001, 30, date(2024, 2, 1)),
    ]
    assert shop.rows('SELECT wait::TEXT, paid FROM sales."Order"')[0] == ("1 month -2 days 03:00:00", 1234.5)
    assert shop.rows("FROM totals") == [(1, Decimal("3.03"), "none"), (2, 30, "none"), (4, 0, "none"), (7, 0, "none")]
    assert shop.rows("FROM halves") == [("O'Brien; C:\\new", 1, Decimal("0.3704"))]
    assert shop.tables["halves"] == Table(name="halves", view=True, reads=("customer", "sales.Order"))
    assert shop.tables["sales.Order"] == Table(
        name="sales.Order", namespace="sales", key=("id",), foreign_keys=(BUYER,)
    )
    assert len(shop.rows("FROM duckdb_tables()")) == len(shop.tables)


@pytest.mark.parametrize("name", ["mysql", "mysql_dump"])
def test_mysql(load: Load, name: str) -> None:
    shop = load((DATA / f"{name}.sql").read_bytes())
    assert shop.rows("FROM customer") == [
        (10, 'O\'Brien; "C:\\new"', "Small", 1, b"\0\xff'\\\n", None, 0),
        (11, "tab\there\nZoë 🙂", "Small", 1, "é".encode(), date(2024, 2, 9), 0),
        (20, "Ann", "Large", 0, None, None, 6),
        (30, "BOB", "Small", 1, None, None, 0),
        (32, "50\\%", "Small", 1, None, None, 0),
    ]
    assert shop.rows('SELECT * EXCLUDE (customer_id, total) FROM "order"') == [
        (2, "none", 2, Decimal("10.75"), -0.001, datetime(2024, 2, 29), timedelta(hours=1)),
        (2**64 - 1, "none", 4, Decimal("1.01"), 0.1, datetime(2024, 1, 31, 10), timedelta(hours=100.5)),
    ]
    assert shop.rows("FROM spend") == [("Ann", Decimal("21.50"))]
    assert shop.rows("FROM spend WHERE name = 'ann'") == []
    assert shop.tables["order"] == Table(name="order", key=("id",), foreign_keys=(BUYER,))
    assert "zero dates" in shop.tables["customer"].notices[0]


@pytest.mark.parametrize("name", ["sqlite", "sqlite_dump"])
def test_sqlite(load: Load, name: str) -> None:
    shop = load((DATA / f"{name}.sql").read_bytes())
    assert shop.rows("FROM customer") == [(1, "C:\\new\nZoë", True, date(2024, 2, 9), b"\0\xff")]
    assert shop.rows('FROM "order"') == [(2**53 + 1, 1, 1.0625, "12"), (2**53 + 2, 1, 3.0, "n/a")]
    assert shop.rows("FROM log") == [("new; 1",), ("new; 2",)]
    assert shop.rows("FROM spend") == [(1, 4.0625)]
    assert shop.tables["spend"].reads == ("order",)
    assert shop.tables["order"].foreign_keys == (BUYER,)
    assert "code mixes" in shop.tables["order"].notices[0]


# SQLite's quote() ends a string at a NUL, and does not promise every digit of a float.
TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0") | st.sampled_from("';\\\n\r\"`-/*$"))
CELLS = (st.integers(-(2**63), 2**63 - 1), st.integers(-(10**9), 10**9).map(lambda n: n / 64), TEXT, st.binary())


@settings(derandomize=True, max_examples=25, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(*(st.none() | cell for cell in CELLS)), min_size=1, max_size=5))
def test_sqlite_round_trip(load: Load, rows: list[tuple[Any, ...]]) -> None:
    with closing(sqlite3.connect(":memory:")) as source:
        source.execute("CREATE TABLE t (a INTEGER, b REAL, c TEXT, d BLOB)")
        source.executemany("INSERT INTO t VALUES (?, ?, ?, ?)", rows)
        assert load("\n".join(source.iterdump())).connection.execute("FROM t").fetchall() == rows


@pytest.mark.parametrize(
    ("dialect", "column", "statements", "expected"),
    [
        (None, "a VARCHAR(9)", 'INSERT INTO t VALUES ("it\'s; ""x""");', ['it\'s; "x"']),
        (None, "a TEXT", r"INSERT INTO t VALUES ('it\'s');", ["it's"]),
        (None, "a TEXT", "INSERT INTO t VALUES ('auto_increment `x`\\n'::text);", ["auto_increment `x`\\n"]),
        (None, "a INTEGER PRIMARY KEY", "INSERT INTO t VALUES (NULL), (NULL);", [1, 2]),
        (None, "a INT", "INSERT INTO t VALUES (1)\n", [1]),
        (None, "a FLOAT", "INSERT INTO t VALUES (606.7359999999998);", [606.7359999999998]),
        ("mysql", "a DECIMAL", "INSERT INTO t VALUES (1.23456);", [Decimal("1.23456")]),
        ("mysql", "a BOOLEAN", "INSERT INTO t VALUES (TRUE), (0);", [False, True]),
        ("mysql", "a SET('x', 'y')", "INSERT INTO t VALUES ('Y,x');", ["x,y"]),
        ("mysql", "a INT AUTO_INCREMENT", "INSERT INTO t VALUES (5), (0);", [5, 6]),
        ("mysql", "a INT AUTO_INCREMENT", "SET sql_mode='NO_AUTO_VALUE_ON_ZERO'; INSERT INTO t VALUES (0);", [0]),
        ("mysql", "a SERIAL", "INSERT INTO t VALUES (7); TRUNCATE t; INSERT INTO t VALUES ();", [1]),
        ("mysql", "a TEXT COLLATE utf8mb4_bin", "INSERT INTO t VALUES ('a'); DELETE FROM t WHERE a = 'A';", ["a"]),
        ("mysql", "a DOUBLE", "INSERT INTO t VALUES (2.5); UPDATE t SET a = ROUND(a);", [2]),
        ("postgres", "a REAL", "INSERT INTO t VALUES (1.005); UPDATE t SET a = round(a::numeric, 2);", [1.01]),
        ("postgres", "a INT", "INSERT INTO t SELECT g / 2 FROM generate_series(1, 3) g;", [0, 1, 1]),
        ("postgres", "a INT PRIMARY KEY", "INSERT INTO t VALUES (1), (2); UPDATE t SET a = 3 - a;", [1, 2]),
        ("postgres", "a SERIAL", "SELECT setval('t_a_seq', 8); INSERT INTO t DEFAULT VALUES;", [9]),
        ("postgres", "a TEXT", "COPY t FROM stdin;\r\n\r\n\\\\N\r\n\\303\\251\r\n\\.\r\n", ["", "\\N", "é"]),
        (
            "postgres",
            "a INT",
            "CREATE TABLE p (a INT); ALTER TABLE t ATTACH PARTITION p DEFAULT; INSERT INTO p VALUES (1);",
            [1],
        ),
        (
            "postgres",
            "a INT",
            "CREATE PROCEDURE p() BEGIN ATOMIC SELECT 1; INSERT INTO t VALUES (1); END; INSERT INTO t VALUES (2);",
            [2],
        ),
    ],
)
def test_values(load: Load, dialect: Dialect | None, column: str, statements: str, expected: list[Any]) -> None:
    assert [value for (value,) in load(f"CREATE TABLE t ({column});\n{statements}", dialect).rows()] == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(load: Load, encoding: str) -> None:
    assert load("CREATE TABLE t (a TEXT); INSERT INTO t VALUES ('café');".encode(encoding)).rows() == [("café",)]


@pytest.mark.parametrize(
    ("dialect", "statements", "cause"),
    [
        (None, r"INSERT INTO t VALUES (2, 'C:\new');", "sources.<name>.dialect"),
        (None, "INSERT INTO nowhere VALUES (1);", "read as PostgreSQL"),
        ("mysql", "INSERT INTO t VALUES (2, 'a", "never closed"),
        ("mysql", "INSERT INTO t VALUES (2, 'a')", "no closing `;`"),
        ("mysql", "INSERT INTO t VALUES (2, 'a'),\n", "no closing `;`"),
        ("mysql", "INSERT INTO t VALUES (2, 'a') (3, 'b');", "comma is missing"),
        ("mysql", "INSERT INTO t VALUES (2);", "1 values for 2 columns"),
        ("mysql", "INSERT INTO t VALUES (1, 'b');", "key `1` twice"),
        ("mysql", "INSERT INTO t VALUES (NULL, 'b');", "NOT NULL"),
        ("mysql", "INSERT INTO t VALUES ('x', 'b');", "`x` does not fit column a"),
        ("mysql", "INSERT IGNORE INTO t VALUES (2, 'far too long');", "does not fit column b"),
        ("mysql", "UPDATE t SET a = 2, b = a;", "has just set"),
        ("mysql", "LOAD DATA INFILE 'other.csv' INTO TABLE t;", "data must be in the script"),
        ("mysql", "INSERT INTO t VALUES (2, LOAD_FILE('other.csv'));", "not supported"),
        ("mysql", "CREATE TRIGGER x BEFORE INSERT ON t FOR EACH ROW SET NEW.a = 5; INSERT t VALUES (2, '');", "fire x"),
        ("mysql", "SET sql_mode = 'NO_BACKSLASH_ESCAPES'; INSERT INTO t VALUES (2, '');", "NO_BACKSLASH_ESCAPES"),
        ("mysql", "USE a; USE b;", "two databases"),
        ("mysql", "LOCK TABLES t WRITE\nINSERT INTO t VALUES (2, 'b');", "`;` is missing"),
        ("mysql", "CALL fill();", "not supported"),
        ("postgres", "BEGIN; DELETE FROM t; ROLLBACK;", "`ROLLBACK` is not supported"),
        ("postgres", "BEGIN; DELETE FROM t;", "never committed"),
        ("postgres", "COPY t FROM stdin;\n2\tb\n", "truncated"),
        ("postgres", "COPY t FROM 'other.csv';", "data must be in the script"),
        ("postgres", "COPY t TO 'other.csv';", "not supported"),
        ("postgres", "\\i other.sql", "not supported"),
        ("postgres", "INSERT INTO t SELECT * FROM read_csv('other.csv');", "not supported"),
        ("postgres", 'INSERT INTO t SELECT * FROM "other.csv";', "has not created"),
        ("postgres", "INSTALL httpfs;", "INSTALL"),
        ("postgres", "SELECT fill();", "not supported"),
        ("postgres", "CREATE TABLE u (a DATE); INSERT INTO u VALUES ('01/02/03');", "does not fit"),
        (
            "postgres",
            "CREATE TABLE u (a INT REFERENCES t ON DELETE CASCADE); INSERT INTO u VALUES (1); DELETE FROM t;",
            "cascade to table u",
        ),
        ("sqlite", "ATTACH 'other.db' AS other;", "other files"),
        ("sqlite", "VACUUM INTO 'other.db';", "other files"),
        ("sqlite", ".read other.sql", "other files"),
        ("sqlite", "BEGIN; DELETE FROM t;", "never committed"),
        ("sqlite", "INSERT INTO t VALUES (1, 'b');", "UNIQUE"),
    ],
)
def test_refusals(
    load: Load, tmp_path: Path, monkeypatch: pytest.MonkeyPatch, dialect: Dialect | None, statements: str, cause: str
) -> None:
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SourceError, match=rf"^shop\.sql, line 3: .*{re.escape(cause)}"):
        load(
            f"CREATE TABLE t (a INT PRIMARY KEY, b VARCHAR(9));\nINSERT INTO t VALUES (1, 'a');\n{statements}", dialect
        )
    assert [path.name for path in tmp_path.iterdir()] == ["shop.sql"]


def test_a_bad_row_in_a_copy_block_has_its_own_line(load: Load) -> None:
    with pytest.raises(SourceError, match="line 4: a row has 1 tab-separated values"):
        load("CREATE TABLE t (a INT, b INT);\nCOPY t FROM stdin;\n1\t2\n3\n\\.\n")


def test_a_damaged_byte_in_text_is_refused(load: Load) -> None:
    with pytest.raises(SourceError, match="does not fit column a"):
        load("CREATE TABLE t (a TEXT); INSERT INTO t VALUES ('ééé?');".encode().replace(b"?", b"\xff"))


@pytest.mark.parametrize("name", ["mysql_dump", "postgres_dump", "sqlite_dump"])
def test_a_dump_cut_between_statements_is_refused(load: Load, name: str) -> None:
    dump = (DATA / f"{name}.sql").read_bytes()
    with pytest.raises(SourceError, match="truncated"):
        load(dump[: dump.index(b";\n", len(dump) // 2) + 2])


@pytest.mark.parametrize("dialect", dialects.NAMES)
@pytest.mark.parametrize("query", ["SELECT mystery(a) FROM t", "SELECT CURRENT_DATE", "SELECT * FROM v"])
def test_a_view_that_cannot_be_computed_has_a_problem(load: Load, dialect: Dialect, query: str) -> None:
    loaded = load(f"CREATE TABLE t (a INT); CREATE VIEW v AS {query};", dialect)
    assert loaded.tables["v"].problem
    assert loaded.rows("SELECT table_name FROM duckdb_tables()") == [("t",)]


@pytest.mark.parametrize(
    ("script", "notice"),
    [
        ("CREATE TABLE t (a SERIAL, b TIMESTAMP DEFAULT now()); INSERT INTO t (a) VALUES (1);", "clock"),
        ("CREATE TABLE t (a INT); INSERT INTO t VALUES (7 / 2);", "read as PostgreSQL"),
        ("CREATE TABLE t (a NUMERIC); INSERT INTO t VALUES (1e30), (1e-30);", "floating point"),
        ("CREATE TABLE t (a TEXT, b tsvector GENERATED ALWAYS AS (to_tsvector(a)) STORED);", "left out"),
        ("CREATE TABLE t (a INT AUTO_INCREMENT); INSERT INTO t SELECT 1; INSERT INTO t VALUES (NULL);", "gaps"),
    ],
)
def test_notices(load: Load, script: str, notice: str) -> None:
    assert notice in load(script).tables["t"].notices[0]


@pytest.mark.parametrize("dialect", ["postgres", "sqlite"])
def test_an_endless_statement_is_stopped(load: Load, monkeypatch: pytest.MonkeyPatch, dialect: Dialect) -> None:
    monkeypatch.setattr(base, "MAX_STATEMENT_SECONDS", 0.1)
    endless = "WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT count(*) FROM r"
    with pytest.raises(SourceError, match="ran for more than"):
        load(f"CREATE TABLE t (a INT); INSERT INTO t {endless};", dialect)


def test_a_file_past_the_size_limit_is_refused(tmp_path: Path) -> None:
    with (tmp_path / "big.sql").open("wb") as file:
        file.truncate(base.MAX_BYTES + 1)
    with pytest.raises(SourceError, match="64 MB at most"):
        load_script(tmp_path / "big.sql", duckdb.connect())
