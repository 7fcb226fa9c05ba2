"""What a user cannot see proves nothing, so no repair rests on it."""

import firm
import pytest
from support import open_findings, plan, rows, sql

opened = firm.opened


def table(name, columns, cells):
    return f"CREATE TABLE {name} ({columns}); INSERT INTO {name} VALUES {', '.join(map(repr, cells))};"


@pytest.fixture
def ran(opened, databases, engine):
    def run(script, grant, query, source=None):
        workspace = opened(databases.new(engine, script), source, **firm.granting({"tables": "*", **grant}))
        done = workspace.run(plan(sql(query)), user="u", as_of="2024-12-31")
        return rows(done)[0][0], open_findings(done)

    return run


def test_copies_with_a_visible_number_get_a_warning(ran):
    invoices = [(f"INV-{n}", 10, f"p{n}") for n in range(40)]
    script = table("invoices", "invoice_no TEXT, amount INTEGER, email TEXT", invoices + invoices[:10])
    assert ran(script, {"mask": "invoices.email"}, "SELECT SUM(amount) FROM invoices") == (500, ["duplicate_rows"])


def test_rows_that_differ_in_a_hidden_column_are_not_merged(ran):
    columns = "id INTEGER PRIMARY KEY, customer TEXT, plan TEXT, fee INTEGER"
    script = "".join(
        table(t, columns, [(n, f"{t}{n}", "basic", 10) for n in range(size)]) for t, size in (("web", 8), ("shop", 3))
    )
    query = "SELECT SUM(fee) FROM (SELECT fee FROM web UNION ALL SELECT fee FROM shop) AS x"
    assert ran(script, {"hide": "*.customer"}, query) == (110, ["duplicate_rows"])


def test_a_hidden_rows_key_is_not_respelt_as_a_visible_one(ran):
    script = table("accounts", "code TEXT PRIMARY KEY, region TEXT", [("1-23", "N"), ("12-3", "S"), ("4-56", "N")])
    script += table(
        "sales", "code TEXT REFERENCES accounts (code), amount INTEGER", [("1-23", 10), ("12-3", 500), ("4-56", 20)]
    )
    query = "SELECT SUM(amount) FROM sales JOIN accounts USING (code)"
    assert ran(script, {"rows": {"accounts": "region = 'N'"}}, query) == (30, ["dropped_rows"])


@pytest.mark.parametrize(
    ("grant", "declared", "expected"),
    [
        ({"hide": "orders_old.deleted"}, {"archive": "orders_old"}, (300, [])),
        ({"mask": "orders_old.deleted"}, {"archive": "orders_old"}, (300, [])),
        ({"hide": "*.deleted"}, {}, (200, ["split_table"])),
    ],
)
def test_an_archives_deleted_rows_stay_out(ran, grant, declared, expected):
    columns = "order_id INTEGER PRIMARY KEY, day DATE, total INTEGER, status TEXT, deleted INTEGER"
    script = table("orders", columns, [(100 + n, f"2024-01-{n:02}", 10, "a", 0) for n in range(1, 21)])
    script += table("orders_old", columns, [(n, f"2023-01-{n:02}", 10, "a", n % 2) for n in range(1, 21)])
    source = {"tables": {"orders": {"live": "deleted = 0", **declared}}}
    assert ran(script, grant, "SELECT SUM(total) FROM orders WHERE day >= '2023-01-01'", source) == expected


def test_a_mask_is_not_a_currency(opened, databases, engine):
    cells = [(n, "NS"[n % 2], 1, "EUR") for n in range(40)]
    grants = {"a": {"mask": "pay.currency"}, "b": {"rows": {"pay": "region = 'N'"}}}
    workspace = opened(
        databases.new(
            engine, table("pay", "id INTEGER PRIMARY KEY, region TEXT, amount INTEGER, currency TEXT", cells)
        ),
        roles={name: {"hr": {"tables": "*", **grant}} for name, grant in grants.items()},
        users={"u": {"roles": list(grants)}},
    )
    assert workspace.run(plan(sql("SELECT SUM(amount) FROM pay")), user="u").status == "answered"
