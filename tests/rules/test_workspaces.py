"""The rules with a semantic layer, a policy, documents and many tables."""

import sqlite3
from contextlib import closing

import pytest
from support import database, rows, write

TABLES = {
    "customers": {
        "synonyms": "patron",
        "filters": {"loyal customer": "is_member = 1 OR age > 70"},
        "columns": {"country": {"values": {"UK": "home market"}}},
    },
    "orders": {
        "metrics": {
            "postage per parcel": {"sql": "1.0 * SUM(shipping_fee) / COUNT(*)", "synonyms": "PPP"},
            "postage": "SUM(shipping_fee)",
        }
    },
    "staff": {"date": "hire_date"},
}


@pytest.fixture
def defined(configured, shop_file):
    role = {"tables": ["stores", "staff", "customers"], "rows": {"stores": "region = 'North'"}}
    role |= {"hide": ["staff.salary", "customers.age"], "mask": ["customers.email"]}
    return configured(
        sources={"shop": {"url": str(shop_file), "tables": TABLES}},
        roles={"north": {"shop": role}},
        users={"nora": {"roles": ["north"]}},
    )


@pytest.mark.parametrize(
    ("question", "query", "definitions"),
    [
        ("How many patrons are in the home market?", "SELECT COUNT(*) FROM customers WHERE country = 'UK'", []),
        ("How many staff in 2022?", "SELECT COUNT(*) FROM staff WHERE hire_date LIKE '2022%'", []),
        (
            "How many customers in France are loyal?",
            "SELECT COUNT(*) FROM customers WHERE country = 'France' AND (is_member OR age > 70)",
            ["loyal customer"],
        ),
        (
            "PPP for loyal customers by channel",
            "SELECT channel, AVG(shipping_fee) FROM orders JOIN customers USING (customer_id) "
            "WHERE is_member OR age > 70 GROUP BY 1",
            ["loyal customer", "postage per parcel"],
        ),
        (
            "What share of postage came from the web?",
            "SELECT 100.0 * SUM(shipping_fee * (channel = 'web')) / SUM(shipping_fee) FROM orders",
            [],
        ),
        (
            "postage in Q1 2024 vs Q1 2025 by channel",
            "SELECT channel, SUM(shipping_fee * (order_date < '2024-04-01')), "
            "SUM(shipping_fee * (order_date BETWEEN '2025-01-01' AND '2025-03-31')) FROM orders GROUP BY 1",
            [],
        ),
        ("Which store has the lowest postage?", "SELECT 'Mill', 0", []),
    ],
)
def test_the_semantic_layer_is_used_and_named(defined, shop_file, question, query, definitions):
    run = defined.ask(question)
    with closing(sqlite3.connect(shop_file)) as connection:
        assert rows(run) == [list(row) for row in connection.execute(query)]
    assert [name for name in ("loyal customer", "postage per parcel") if f"{name}: " in run.answer.text] == definitions


def test_a_user_is_answered_from_their_own_rows(defined):
    assert rows(defined.ask("How many stores are there?", user="nora")) == [[2]]


@pytest.mark.parametrize(
    "question",
    [
        "What is the average salary?",
        "How many stores are in the South?",
        "How many orders are there?",
        "How many loyal customers are there?",
        "What is the name of the customer with email c1@example.org?",
        "total remuneration by job title",
    ],
)
def test_a_user_learns_nothing_of_what_is_withheld(defined, question):
    defined.save_synonyms({"remuneration": "staff.salary"})
    run = defined.ask(question, user="nora")
    said = (run.reason + run.unsettled.model_dump_json()).replace(question, "")
    for word in run.unsettled.words:
        said = said.replace(word, "")
    assert run.status == "unanswered"
    assert [secret for secret in ("salary", "South", "orders", "is_member", "Client 1") if secret in said] == []


def test_a_question_goes_to_the_tables_or_to_the_documents(configured, shop_file, tmp_path):
    folder = write(tmp_path / "rules", {"orders.md": "# Orders\n\nAn order may be cancelled within 14 days."})
    workspace = configured(sources={"shop": str(shop_file), "rules": str(folder)})
    assert workspace.ask("revenue by region").plans[0].answer_step.kind == "sql"
    assert "within 14 days" in workspace.ask("When may an order be cancelled?").answer.text


def test_the_same_question_in_two_sources_is_not_answered_from_one(configured, tmp_path):
    script = "CREATE TABLE vans (van_id INTEGER PRIMARY KEY); INSERT INTO vans VALUES (1);"
    workspace = configured(
        sources={name: str(database(tmp_path / f"{name}.sqlite", script)) for name in ("east", "west")}
    )
    assert workspace.ask("How many vans?").unsettled.readings == [
        "in east, number of vans.",
        "in west, number of vans.",
    ]


def test_of_many_tables_only_those_near_the_question_are_profiled(configured, tmp_path):
    script = "".join(f"CREATE TABLE filler_{n} (code TEXT);" for n in range(200))
    script += "CREATE TABLE vans (make TEXT); INSERT INTO vans VALUES ('Ford'), ('Ford'), ('Fiat');"
    workspace, events = configured(sources={"fleet": str(database(tmp_path / "fleet.sqlite", script))}), []
    assert rows(workspace.ask("How many Ford vans?", on_event=events.append)) == [[2]]
    assert [each.message for each in events if "Profiling" in getattr(each, "message", "")] == ["Profiling fleet.vans"]


def test_a_row_rule_that_cannot_be_applied_denies(configured, shop_file):
    workspace = configured(
        sources={"shop": str(shop_file)},
        roles={"regional": {"shop": {"tables": ["stores"], "rows": {"stores": "region = $user.region"}}}},
        users={"rae": {"roles": ["regional"]}},
    )
    assert workspace.ask("How many stores?", user="rae").status == "denied"


def test_an_answer_says_which_source_could_not_be_considered(configured, shop_file, tmp_path):
    write(tmp_path, {"old.sqlite": b"SQLite format 3\0" + b"x" * 200})
    run = configured(sources={"shop": str(shop_file), "old": "old.sqlite"}).ask("How many stores?")
    assert (run.status, rows(run), [each.check for each in run.findings]) == ("qualified", [[6]], ["gap"])
    assert run.answer.text.startswith("Caveat: The plan was made without old, where the answer or a part of it may be.")
