"""The semantic layer: what the configuration and a dbt manifest say, and how much of it each user sees."""

import json

import pytest
from support import cli, database, plan, rows, sql

from groundplan import GroundplanError, Workspace
from groundplan.core.catalog import Catalog, Column, Table
from groundplan.core.errors import RunError
from groundplan.core.joins import Join, read_join
from groundplan.sources import dbt
from groundplan.sql.definitions import checked, is_in, qualified
from groundplan.sql.parse import parse

SHOP = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, Name TEXT, region TEXT, email TEXT, credit_score INT, joined DATE);
INSERT INTO customers VALUES (1, 'Ada', 'N', 'a@x.org', 7, '2024-01-01'), (2, 'Bo', 'S', 'b@x.org', 3, '2024-02-01');
CREATE TABLE leads (id INTEGER PRIMARY KEY);
CREATE TABLE orders (id INTEGER PRIMARY KEY, cust INT REFERENCES leads (id), amount REAL, paid INT, probe INT);
INSERT INTO orders VALUES (1, 1, 10, 1, 1), (2, 1, 5, 0, 1);
CREATE TABLE fraud_cases (id INTEGER PRIMARY KEY, cust INT);
"""


def table(name, *columns):
    return Table(name=name, dialect="sqlite", columns=tuple(Column(name=each, type="") for each in columns))


ORDERS = table("orders", "id", "cust", "amount", "status", "unit price")
WHOLE = Catalog(tables=(ORDERS, table("refunds", "id", "order_id")))


@pytest.fixture
def shop(configured, tmp_path):
    database(tmp_path / "shop.sqlite", SHOP)
    return lambda top=None, **source: configured(sources={"shop": {"url": "shop.sqlite", **source}}, **top or {})


def tables(workspace, user=None):
    return {each.name: each for each in workspace.sources(user)[0].tables}


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ('SUM(Amount * "unit price") / COUNT(*) -- net', 'SUM(o.Amount * o."unit price") / COUNT(*)'),
        ("SUM(CAST(main.orders.amount AS NUMERIC))", "SUM(CAST(o.amount AS NUMERIC))"),
        ("COUNT(*) FILTER (WHERE status = 'amount')", "COUNT(*) FILTER (WHERE o.status = 'amount')"),
        ('status = "open" /* ) */ AND id < $as_of', "o.status = 'open' AND o.id < $as_of"),
        ("amount > (SELECT AVG(orders.amount) FROM orders)", "o.amount > (SELECT AVG(orders.amount) FROM orders)"),
        ("id IN (SELECT id FROM refunds)", "o.id IN (SELECT id FROM refunds)"),
        (
            "EXISTS (SELECT 1 FROM refunds o WHERE o.order_id = orders.id)",
            'EXISTS (SELECT 1 FROM refunds "o (inner)" WHERE "o (inner)".order_id = o.id)',
        ),
    ],
)
def test_a_definition_takes_an_alias(written, expected):
    text = checked(written, ORDERS, WHOLE, is_metric=written.startswith(("SUM", "COUNT")))
    assert qualified(text, ORDERS, "o") == expected


@pytest.mark.parametrize(
    ("is_metric", "written", "said"),
    [
        (True, "amount", "no aggregate"),
        (True, "SUM(amont)", "Did you mean amount?"),
        (True, "SUM(amount) + id", "id is outside"),
        (True, "SUM(MAX(amount))", "inside another"),
        (True, "SUM(amount) OVER ()", "window"),
        (True, "SUM(amount), COUNT(*)", "one expression"),
        (True, "SUM(amount) AS total", "no name after"),
        (True, "SELECT SUM(amount) FROM orders", "no SELECT"),
        (True, "SUM(amount)) + (1", "brackets"),
        (True, "SUM(refunds.id)", "not a column of orders"),
        (True, "SUM(load_extension(status))", "refused"),
        (False, "id = 1) OR (1 = 1", "brackets"),
        (False, "id = 1) FROM orders /*", "not closed"),
        (False, "id = 1; DROP TABLE orders", "one statement"),
        (False, "SUM(amount) > 1", "aggregate"),
        (False, "amount + 1", "true or false"),
        (False, "1 = 1", "no column"),
        (False, "cust = $user.id", "only $as_of"),
        (False, "id IN (SELECT order_id FROM refund)", "Did you mean refunds?"),
        (False, "id IN (SELECT cust FROM refunds)", "write cust as orders.cust"),
    ],
)
def test_what_is_no_metric_or_filter(is_metric, written, said):
    with pytest.raises(RunError) as raised:
        checked(written, ORDERS, WHOLE, is_metric=is_metric)
    assert said in str(raised.value)


@pytest.mark.parametrize(
    ("where", "found"),
    [
        ("(O.AMOUNT > 5) AND id > 0 AND ((o.status = 'a'))", True),
        ("amount > 5 AND status = 'A'", False),
        ("amount >= 5 AND status = 'a'", False),
        ("amount > 5", False),
    ],
)
def test_a_definition_is_found_in_a_query_however_it_is_laid_out(where, found):
    query = parse(f"SELECT 1 FROM orders o WHERE {where}", "sqlite")
    assert is_in("status = 'a' AND amount > 5", ORDERS, query) is found


def test_a_join_may_have_schemas_quotes_and_several_columns():
    join = read_join('s.order."a = b" = lines.x and lines.y=s.order.c')
    assert join == Join("s.order", ("a = b", "c"), "lines", ("x", "y"))


def test_the_configuration_reaches_the_catalog_and_the_terminal(shop, tmp_path):
    (tmp_path / "groundplan.yaml").write_text("""
sources:
  shop:
    url: shop.sqlite
    joins: [orders.CUST = Customers.id, customers.id = orders.probe]
    tables:
      CUSTOMERS: {description: Who buys, synonyms: client, label: name, date: JOINED}
      orders:
        columns: {AMOUNT: In euros, paid: {values: {1: yes, 0: [no, 404], true: true}}}
        metrics: {revenue: SUM(amount)}
        filters: {settled: {sql: paid = 1, description: Paid in full}}
""")
    with Workspace.load(tmp_path) as workspace:
        seen = tables(workspace)
    assert (seen["customers"].meaning.label, seen["customers"].meaning.date) == (("Name",), "joined")
    assert seen["orders"].meaning.columns["paid"].values == {"1": ("yes",), "0": ("no", "404"), "true": ("true",)}
    assert [(key.columns, key.table) for key in seen["orders"].foreign_keys] == [(("cust",), "customers")]
    printed = " ".join(cli("sources", cwd=tmp_path).stdout.split())
    for expected in ("Who buys. Also called client.", "amount: In euros.", "Metric revenue: SUM(amount)"):
        assert expected in printed
    assert printed.count("The many side goes first") == 1


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ({"tables": {"order": {"description": "x"}}}, "Did you mean orders?"),
        ({"tables": {"orders": {"columns": {"amont": "x"}}}}, "Did you mean amount?"),
        ({"tables": {"orders": {"metrics": {"m": "amount"}}}}, "tables.orders.metrics.m is not a valid metric"),
        ({"tables": {"orders": {"metric": {}}}}, "Did you mean metrics?"),
        ({"tables": {"orders": {"columns": {"paid": {"values": {None: "x"}}}}}}, "IS NULL"),
        ({"joins": ["orders.cust = customer.id"]}, "Did you mean customers?"),
        ({"joins": ["orders.cust -> customers.id"]}, "many side first"),
        ({"dbt": "manifest.json"}, "dbt parse"),
    ],
)
def test_a_slip_in_the_configuration_is_named(shop, source, said):
    with pytest.raises(GroundplanError) as raised:
        shop(**source).sources()
    assert said in str(raised.value)


PLANTED = {
    "joins": ["orders.cust = customers.id", "orders.probe = fraud_cases.id"],
    "tables": {
        "fraud_cases": {"description": "PLANTED"},
        "orders": {"description": "PLANTED: see the fraud cases", "synonyms": ["sales", "PLANTED fraud_cases"]},
        "customers": {
            "description": "PLANTED, with a Credit Score",
            "label": ["name", "email"],
            "date": "joined",
            "columns": {
                "credit_score": "PLANTED",
                "email": {"description": "Where we write", "values": {"a@x.org": "PLANTED"}},
                "name": {"values": {"Ada": "PLANTED"}},
                "region": {"values": {"N": "north", "S": "PLANTED"}},
            },
            "metrics": {
                "heads": {"sql": "COUNT(*)", "description": "PLANTED by credit_score"},
                "PLANTED 1": "AVG(credit_score)",
                "PLANTED 2": "COUNT(DISTINCT email)",
                "PLANTED_credit_score": "COUNT(id)",
            },
            "filters": {
                "buyer": "id IN (SELECT cust FROM orders)",
                "PLANTED 3": "id IN (SELECT cust FROM fraud_cases)",
            },
        },
    },
}
CLERK = {
    "redact": True,
    "users": {"clerk": {"roles": ["clerk"]}},
    "roles": {
        "clerk": {
            "shop": {
                "tables": ["customers", "orders"],
                "rows": {"customers": "region = 'N'"},
                "mask": ["customers.email"],
                "hide": ["customers.credit_score", "customers.joined"],
            }
        }
    },
}


def test_a_user_sees_no_meaning_of_what_is_withheld(shop):
    workspace = shop(CLERK, personal="customers.name", **PLANTED)
    assert workspace.sources()[0].model_dump_json().count("PLANTED") == 12
    dumped = workspace.sources("clerk")[0].model_dump_json()
    assert [word for word in ("PLANTED", "fraud", "credit", "joined") if word in dumped] == []
    meaning = tables(workspace, "clerk")["customers"].meaning
    assert (list(meaning.metrics), list(meaning.filters), meaning.label) == (["heads"], ["buyer"], ())
    assert meaning.columns["region"].values == {"N": ("north",)} and "Where we write" in dumped


def test_an_answer_lists_its_definitions_and_outlasts_a_change_of_wording(shop):
    counted = plan(sql("SELECT COUNT(*) FROM orders"), definitions={"sale": "any\norder"})
    run = shop(CLERK).run(counted, user="clerk")
    assert run.answer.text.endswith("Definitions used:\n- sale: any order")
    assert rows(shop(CLERK, **PLANTED).get_run(run.id, "clerk")) == [[2]]


def test_the_owner_is_told_of_a_filter_that_nobody_can_use(shop):
    filters = {"suspect": "id IN (SELECT cust FROM fraud_cases)"}
    (source,) = shop(expose="customers", tables={"customers": {"filters": filters}}).sources()
    assert source.tables[0].meaning.filters == {}
    assert source.warnings[0].startswith("The filter suspect of customers is left out")


def model(name, schema="analytics", **fields):
    return {"resource_type": "model", "name": name, "schema": schema, "alias": name, **fields}


def relationship(column, to, model, *nodes, **fields):
    kwargs = {"column_name": column, "to": to, "field": "id", "model": f"{{{{ get_where_subquery({model}) }}}}"}
    test = {"name": "relationships", "kwargs": kwargs}
    return {"resource_type": "test", "test_metadata": test, "depends_on": {"nodes": nodes}, **fields}


CASES = "source('raw', 'cases')"
MANIFEST = {
    "nodes": {
        "m.c": model("dim", alias="Customers", description="Buyers", columns={"NAME": {"description": "Légal"}}),
        "m.o": model("orders", description="Theirs", columns={"amount": {"description": "Net"}, "gone": {}}),
        "m.l": model("leads", description="One of two"),
        "m.l2": model("leads", "staging", description="One of two"),
        "m.e": model("orders", "other", config={"materialized": "ephemeral"}),
        "t.1": relationship("cust", "ref('dim')", CASES, "s.f", "m.c", attached_node=None),
        "t.2": relationship("probe", CASES, "ref('orders')", "s.f", "m.o", attached_node="m.o"),
        "t.3": relationship("paid", "ref('dim')", "ref('orders')", "m.c", "m.o", config={"where": "id > 1"}),
    },
    "sources": {
        "s.f": {"resource_type": "source", "source_name": "raw", "name": "cases", "identifier": "fraud_cases"},
    },
}


def test_a_dbt_manifest_fills_in_what_the_configuration_leaves_out(shop, tmp_path):
    (tmp_path / "manifest.json").write_text(json.dumps(MANIFEST, ensure_ascii=False), encoding="utf-8-sig")
    own = {"orders": {"description": "Ours", "columns": {"amount": {"synonyms": "value"}}}}
    seen = tables(shop(dbt="manifest.json", tables=own))
    assert [seen[name].meaning.description for name in ("customers", "orders", "leads")] == ["Buyers", "Ours", None]
    assert seen["customers"].meaning.columns["Name"].description == "Légal"
    assert seen["orders"].meaning.columns["amount"].description == "Net"
    keys = {(name, *key.columns, key.table) for name, each in seen.items() for key in each.foreign_keys}
    assert keys == {
        ("orders", "cust", "leads"),
        ("orders", "probe", "fraud_cases"),
        ("fraud_cases", "cust", "customers"),
    }


@pytest.mark.parametrize(
    ("content", "said"),
    [("{", "line 1"), ("[]", "not a dbt manifest"), ('{"nodes": {"a": {}}}', "nodes.a"), (" " * 99, "larger than")],
)
def test_a_bad_manifest_is_named(tmp_path, monkeypatch, content, said):
    monkeypatch.setattr(dbt, "MAX_BYTES", 50)
    (tmp_path / "manifest.json").write_text(content)
    with pytest.raises(GroundplanError, match=said):
        dbt.read_manifest(tmp_path / "manifest.json")
