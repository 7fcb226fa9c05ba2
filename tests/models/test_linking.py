"""Which tables of a large catalog reach the model, and how large the request gets. The model is a scripted mock."""

import json
import re
from types import SimpleNamespace

import numpy as np
import pytest
from support import database, reply, rows, sql

from groundplan.core.catalog import Column, ForeignKey, Table
from groundplan.core.meaning import ColumnMeaning, Definition, Meaning
from groundplan.planning.model.entry import Entry
from groundplan.planning.model.linking import Linker
from groundplan.planning.model.linking.vectors import TableVectors
from groundplan.planning.model.tokens import tokens

DECLINE = reply(cannot="no")
COUNT = reply(sql("SELECT COUNT(*) AS n FROM depots", source="ops"))


def table(name, *columns, refers=(), **fields):
    keys = [ForeignKey(columns=columns[:1], table=parent, references=("id",)) for parent in refers]
    return Table(name=name, columns=[Column(name=each, type="TEXT") for each in columns], foreign_keys=keys, **fields)


def ranked(question, vectors=None, **sources):
    """Each source's tables come after sixty others, so that none wins by its place."""
    sources["main"] = [*(table(f"ledger_{n}", "id", "memo") for n in range(60)), *sources.get("main", ())]
    views = {name: SimpleNamespace(name=name) for name in sorted(sources, key=lambda name: name != "main")}
    entries = [Entry(view, each) for name, view in views.items() for each in sources[name]]
    order = Linker(entries, vectors).ranked(question, read_values=False)
    return [f"{each.view.name}.{each.table.name}".removeprefix("main.") for each in order]


def ledgers(count):
    columns = "entry_id INTEGER, posted_on DATE, memo TEXT, amt_gbp REAL"
    return f"BEGIN; {''.join(f'CREATE TABLE ledger_{n} ({columns});' for n in range(count))} COMMIT;"


def size(request):
    return tokens(request.text) + tokens(json.dumps(request.schema, separators=(",", ":")))


@pytest.fixture
def ask(serve, with_model):
    def run(*script, question="How many depots?", context=None, **fields):
        provider = serve(*script, context_tokens=context)
        return with_model(provider, answer_model="none", **fields).ask(question, planner="model"), provider.requests

    return run


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("How many deliveries?", table("tblDelivery", "id")),
        ("Count the time sheets", table("timesheet", "id")),
        ("Which languages are spoken?", table("countrylanguage", "id")),
        ("List the departments", table("DEPT", "id")),
        ("Who are our vendors?", table("suppliers", "id")),
        ("Wie viele Bäume?", table("baume", "id")),
        ("How many debtors?", table("kna1", "id", meaning=Meaning(synonyms=["debtor"]))),
        ("How many parcels?", table("t17", "id", meaning=Meaning(description="One row for each parcel"))),
        ("What is the churn?", table("t18", "id", meaning=Meaning(metrics={"churn": Definition(sql="AVG(id)")}))),
        ("Any lapsed?", table("t19", "s", meaning=Meaning(columns={"s": ColumnMeaning(values={"L": ["lapsed"]})}))),
    ],
)
def test_a_table_is_found_however_it_is_named(question, wanted):
    assert ranked(question, main=[wanted])[0] == wanted.name


@pytest.mark.parametrize(
    "bridge", [table("x1", "a", "b", refers=["authors", "papers"]), table("x1", "seq", "author_id", "paperid")]
)
def test_a_bridge_that_the_question_never_mentions_comes_along(bridge):
    tables = [table("authors", "id"), table("papers", "id"), bridge]
    assert set(ranked("Which authors have the most papers?", main=tables)[:3]) == {"authors", "papers", "x1"}


def test_of_two_tables_with_one_name_the_one_whose_neighbours_fit_is_first():
    sources = {
        name: [table("customers", "id"), table(other, "owner", refers=["customers"])]
        for name, other in (("shop", "carts"), ("bank", "loans"))
    }
    assert set(ranked("Customers with loans", **sources)[:2]) == {"bank.customers", "bank.loans"}


def test_the_embedder_finds_what_no_word_does_and_embeds_each_table_once():
    embedded, kept = [], {}

    def embed(texts, passages=False):
        embedded.extend(texts if passages else ())
        return np.array([[1, 0] if re.search("dog|kennel", text) else [0, 1] for text in texts], np.float32)

    embedder = SimpleNamespace(identity="mock", load=lambda _: True, knows=lambda _: True, embed=embed)
    cache = SimpleNamespace(get=lambda key, _: kept.get(key), put=lambda key, _, value: kept.update({key: value}))
    vectors, kennels = TableVectors(embedder, cache, None, lambda _: None), table("kennels", "id")
    assert ranked("How many dogs?", main=[kennels])[0] == "ledger_0"
    assert ranked("How many dogs?", vectors, main=[kennels])[0] == "kennels"
    ranked("How many dogs?", vectors, main=[kennels, table("vets", "id")])
    assert embedded[60:] == ["kennels: id", "vets: id"]


@pytest.mark.parametrize(("text", "least"), [("2024-01-10", 10), ("xqz_fltr_cd", 7), ("顧客番号", 8), ("a b c", 3)])
def test_digits_codes_and_other_scripts_count_for_more_than_their_length(text, least):
    assert least <= tokens(text) <= 1.5 * least


def test_with_a_thousand_tables_every_request_is_small_and_the_replanner_can_search(serve, with_model, ops):
    database(ops, ledgers(1000) + "CREATE TABLE zz_fleet (van TEXT); INSERT INTO zz_fleet VALUES ('V1'), ('V2');")
    wrong, right = (reply(sql(f"SELECT COUNT(*) AS n FROM {name}")) for name in ("lorries", "zz_fleet"))
    provider, events = serve(wrong, reply(look=["memo", "vans", "ops"]), right), []
    run = with_model(provider, answer_model="none").ask("How many depots?", planner="model", on_event=events.append)
    texts = [request.text for request in provider.requests]
    assert rows(run) == [[2]] and [call.purpose for call in run.calls] == ["plan", "replan", "replan"]
    assert all(6_000 < size(request) <= 7_600 for request in provider.requests)
    assert all("1,004 tables in 1 source" in text and "CREATE TABLE depots ( --" in text for text in texts)
    assert ["zz_fleet (van)" in text for text in texts] == [False, False, True]
    assert 'It has 1,004 tables: "depots", "shipments"' in texts[2]
    assert sum(getattr(event, "message", "").startswith("Profiling") for event in events) < 40


def test_among_many_sources_a_value_picks_the_table_and_no_plan_misses_its_rules(ask, ops, tmp_path):
    sources = {}
    for n in range(45):
        script = f"CREATE TABLE sites (town TEXT); INSERT INTO sites VALUES ('{'Ely' if n == 20 else 'Hull'}');"
        rule = f"Rule {n}: a site counts only once it has been open for a whole year and has passed its first audit. "
        sources[f"s{n}"] = {"url": str(database(tmp_path / f"s{n}.sqlite", script)), "business_rules": rule * 2}
    last = reply(sql("SELECT COUNT(*) AS n FROM sites", source="s44"))
    run, (first, second) = ask(last, question="How many sites are in Ely?", sources=sources, context=1000)
    assert rows(run) == [[1]]
    assert re.search(r"## Source (\w+)", first.text)[1] == "s20" and "Rule 20:" in first.text
    assert "Rule 44:" not in first.text and "Rule 44:" in second.text


def test_a_very_wide_table_shows_the_columns_that_matter_and_the_rest_can_be_found(ask, ops):
    columns = ", ".join(f"reading_number_{n} REAL" for n in range(900))
    database(ops, f"CREATE TABLE probes ({columns}, salinity REAL, turbidity REAL, probe_id INTEGER PRIMARY KEY)")
    run, (first, second) = ask(reply(look=["turbidity"]), DECLINE, question="What is the mean salinity?")
    assert "  salinity REAL," in first.text and "  probe_id INTEGER PRIMARY KEY," in first.text
    assert re.search(r"-- and \d+ more columns", first.text) and max(size(first), size(second)) <= 7_600
    assert "turbidity" not in first.text and "turbidity, probe_id);" in second.text
    assert "only part of a large catalog" in run.reason


def test_a_large_catalog_gives_away_nothing_hidden_and_the_same_prompt_each_time(serve, with_model, ops):
    database(ops, ledgers(50))
    grant = {"tables": ["depots", *(f"ledger_{n}" for n in range(50))], "rows": {"depots": "region = 'North'"}}
    fields = {"roles": {"clerk": {"ops": grant}}, "users": {"kim": {"roles": ["clerk"]}}, "as_of": "2024-05-01"}
    script = reply(look=["ops", "salary", "pay", "depots"]), DECLINE
    provider = serve(*script * 3, context_tokens=1500)
    workspace = with_model(provider, **fields)
    for user in (None, "kim", "kim"):  # the owner first, to fill the caches
        workspace.ask("What are wages at each depot?", user=user, planner="model")
    owner, first, again = (request.text for request in provider.requests[1::2])
    assert first == again and "has 51 tables in 1 source" in first
    assert all(hidden in owner and hidden not in first for hidden in ("payroll", "SECRET", "Corby"))


def test_a_small_catalog_is_shown_whole_with_no_word_of_searching(ask):
    _, (request,) = ask(COUNT)
    assert "# Sources\n## Source ops (SQLite)\nCREATE TABLE depots ( --" in request.text
    assert request.text.count("( -- ") == 3 and "not shown" not in request.text
