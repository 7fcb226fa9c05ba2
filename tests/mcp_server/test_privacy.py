"""An agent is a remote model: it gets tokens for personal data, and nothing of a source that must stay here."""

import re

import pytest
import yaml
from agents import configure, over_http, rows_of
from serving import served
from support import compute, database, plan, search, sql, write

from groundplan import Workspace
from groundplan.policy.redaction.veil import TokenMemory

SHOP = """
CREATE TABLE customers (customer_id INTEGER PRIMARY KEY, name TEXT, age INTEGER, contact TEXT, ssn INTEGER, spent REAL);
INSERT INTO customers VALUES
  (1, 'Odile O''Quarrie', 47, 'Write to odile@example.com', 536904399, 120),
  (2, 'Tancred Vosloo', 83, NULL, NULL, 75);
CREATE TABLE staff (ssn TEXT);
INSERT INTO staff VALUES ('536904399');
"""
REAL = r"Odile|odile|Quarrie|Tancred|Vosloo|536904399|536,904,399|\b47\b|\b83\b"
KEPT = r"(?i)wages|payslips|777777|bonus"
TOKEN = re.compile(r"\[[A-Z]+_[0-9a-f]{12}\]")
PAY = {"name": "bill", "asks": ["What is the monthly bill?"], **plan(sql("SELECT * FROM payslips", source="wages"))}
FILES = {
    "notes/calls.md": "# Calls with Tancred Vosloo\n\nHe asked for a refund, from tancred@example.com.",
    "board/refund.md": "# Bonus\n\nA refund lowers the bonus.",
    "playbooks/bill.yaml": yaml.safe_dump(PAY),
}
EVERYONE = plan(sql("SELECT name, age, contact, ssn, spent FROM customers ORDER BY customer_id"))


def configured(folder, **fields):
    sources = {
        "shop": {"url": "shop.sqlite", "personal": ["customers.name", "customers.age"]},
        "notes": "notes",
        "wages": {"url": "wages.sqlite", "remote_models": False, "business_rules": ["A bonus is yearly."]},
        "board": {"url": "board", "remote_models": False},
    }
    roles = {"sales": {"shop": {"tables": "*"}}, "pay": {"wages": {"tables": "*"}}}
    users = {"seller": {"roles": ["sales"]}, "clerk": {"roles": ["pay"]}}
    return configure(folder, sources=sources, roles=roles, users=users, playbooks="playbooks", **fields)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    database((folder := write(tmp_path_factory.mktemp("privacy"), FILES)) / "shop.sqlite", SHOP)
    database(folder / "wages.sqlite", "CREATE TABLE payslips (amount INTEGER); INSERT INTO payslips VALUES (777777);")
    with Workspace.load(configured(folder)) as workspace:
        unmarked = workspace.run(EVERYONE, user="seller").id
    workspace = Workspace.load(configured(folder, redact=True))
    tokens = {user: workspace.create_token(user).secret for user in (None, "seller", "clerk")}
    with served(workspace) as server:
        server.workspace, server.unmarked = workspace, unmarked
        server.agent = lambda user: over_http(f"{server.url}/mcp", {"Authorization": f"Bearer {tokens[user]}"})
        yield server


@pytest.fixture
def agent(shop):
    """The owner's. Whatever a test does with it, no real value may have reached it."""
    with shop.agent(None) as agent:
        yield agent
    assert re.findall(f"{KEPT}|{REAL}", "\n".join(agent.heard)) == []


def test_the_catalog_and_passages_hold_tokens(agent, shop):
    overview = agent("describe_catalog")
    assert [each["source"] for each in overview["sources"]] == ["notes", "shop"] and "left out" in overview["caveats"][
        0
    ]
    assert TOKEN.search(overview["sources"][0]["titles"][0])
    assert "[EMAIL_" in agent("describe_tables", tables=["customers"])["tables"][0]["definition"]
    assert "[EMAIL_" in agent("search_catalog", query="write to")["values"][0]["spellings"][0]
    (passage,) = agent("search_documents", query="refund")["passages"]
    assert len(TOKEN.findall(passage["text"])) == 2
    assert TOKEN.fullmatch(agent("search_catalog", query="5369")["values"][0]["spellings"][0])
    run = agent("run_plan", plan=plan(search("refund")))
    assert TOKEN.search(run["answer"]) and not shop.workspace.replay(run["run_id"]).changed


def test_rows_hold_tokens_and_the_stored_run_the_values(agent, shop):
    run = agent("run_plan", plan=EVERYONE)
    name, age, contact, ssn, spent = rows_of(run)[0]
    assert all(map(TOKEN.fullmatch, (name, age, ssn))) and contact.startswith("Write to [EMAIL_") and spent == 120
    assert name in run["answer"] and age in run["answer"]
    assert shop.workspace.get_run(run["run_id"]).answer.rows[0][:2] == ["Odile O'Quarrie", 47]


def test_a_token_stands_for_its_value_in_later_calls(agent):
    run = agent("run_plan", plan=EVERYONE)
    name, age, *_ = rows_of(run)[0]
    for given in (
        {"plan": plan(sql(f"SELECT spent FROM customers WHERE name = '{name}' AND age = {age}"))},
        {"plan": f"steps:\n- id: a\n  kind: sql\n  query: SELECT spent FROM customers WHERE name = '{name}'"},
        {"plan": plan(sql("SELECT spent FROM customers WHERE name = $n"), params={"n": "x"}), "params": {"n": name}},
    ):
        assert rows_of(again := agent("run_plan", **given)) == [[120]]
        assert name in agent("read_run", run_id=again["run_id"])["plan"]
    draft = f"{name} spent 120. {name} spent 75. {name} has an age of 30."
    claims = agent("verify_draft", run_id=run["run_id"], text=draft)["claims"]
    assert [claim["text"] for claim in claims if claim["verified"]] == [f"{name} spent 120."]


def test_parts_of_values_findings_and_errors_hold_tokens(agent):
    part = sql("SELECT substr(name, 1, instr(name, ' ') - 1) AS first, age FROM customers")
    run = agent("run_plan", plan=plan(part | {"expect": {"between": {"age": [0, 50]}}}))
    assert TOKEN.search(run["findings"][0]["message"]) and rows_of(run)[0][0] in run["answer"]
    assert TOKEN.search(agent.refused("run_plan", plan=plan(part, compute("SELECT CAST(first AS INTEGER) FROM q"))))
    cut = agent("run_plan", plan=plan(sql("SELECT printf('%595s', '') || contact FROM customers WHERE contact > ''")))
    assert "cut at 600" in cut["evidence"][0]["shown"]


def test_a_token_works_only_for_whoever_was_given_it(agent, shop):
    (token,) = re.findall(r"\[EMAIL_\w+\]", agent("search_documents", query="refund")["passages"][0]["text"])
    with shop.agent("seller") as seller:
        assert "was not given to you" in seller.refused("run_plan", plan=plan(compute(f"SELECT '{token}'")))


def test_a_run_from_before_redaction_is_withheld(agent, shop):
    assert "may not see" in agent.refused("read_run", run_id=shop.unmarked)


def test_a_source_that_stays_here_does_not_exist(agent, shop):
    assert agent("list_playbooks") == {"playbooks": []}
    assert agent("ask", question="What is the monthly bill?")["status"] == "unanswered"
    assert agent("search_catalog", query="amount")["tables"] == []
    elsewhere = shop.workspace.run(PAY).id
    assert "may not see" in agent.refused("read_run", run_id=elsewhere)
    assert "may not see" in agent.refused("ask", question="and in 2023?", follows=elsewhere)
    with shop.agent(None) as guessing, shop.agent("clerk") as clerk:
        assert "There is no source wages" in guessing.refused("run_plan", plan=PAY)
        assert "remote_models" in clerk.refused("describe_catalog")


def test_nothing_is_shown_if_the_personal_values_cannot_be_read(agent, monkeypatch):
    monkeypatch.setattr("groundplan.policy.view.MAX_PERSONAL_VALUES", 1)
    assert "Nothing can be shown" in agent.refused("search_documents", query="refund")


def test_the_oldest_tokens_are_forgotten():
    memory = TokenMemory(characters=3000)
    for number in "abca":
        memory.keep("reader", {number: "x" * 1000})
    assert [bool(memory.recall("reader", number)) for number in "abc"] == [True, False, True]
