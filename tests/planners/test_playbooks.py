"""Playbooks with cypher and tool steps, and what the rules leave alone."""

import pytest
import yaml
from support import plan, rows, sql, write

OUTAGE = "Which product loses the most revenue if Kestrel Cells stops for 60 days?"


def cypher(query, id="g"):
    return {"id": id, "kind": "cypher", "query": query}


@pytest.fixture(scope="module")
def bare(firm):
    return firm.open(playbooks=None)


@pytest.mark.parametrize(
    ("question", "needs"),
    [
        ("Which parts are used in the Cargo?", "the graph network"),
        ("Who supplies magnets?", "the graph network"),
        ("How many suppliers are there in each country?", "the graph network"),
        ("How many suppliers are there?", "the graph network"),
        ("Who is the cheapest supplier of copper wire?", "the graph network"),
        ("Which single-sourced parts hold less stock than the sourcing policy requires?", "the graph network"),
        ("Put it on hold.", "the tool hold_supplier"),
        ("How many resupply days from DE?", "the tool resupply_days"),
    ],
)
def test_the_rules_leave_what_is_about_a_graph_or_a_tool(bare, question, needs):
    run = bare.ask(question)
    assert run.status == "unanswered" and needs in run.reason and "--model" in run.reason


def test_the_rules_keep_the_tables_and_the_documents(bare):
    assert rows(bare.ask("How many orders are there?")) == [[11]]
    assert "12 months" in bare.ask("How often must each supplier be audited?").answer.text
    assert "14 days" in bare.ask("What is the safety margin for a single-sourced part?").answer.text


def test_with_only_a_graph_the_refusal_says_what_helps(firm):
    run = firm.open(playbooks=None, sources={"network": "network.cypher"}, tools={}).ask("Hello there")
    assert run.status == "unanswered" and "the graph network" in run.reason and "cypher" in run.reason


def test_a_playbook_is_offered_only_with_all_its_grants(firm):
    whole = {"erp": {"tables": ["*"]}, "network": {"tables": ["*"]}, "tools": ["python"]}
    roles = {
        "whole": whole,
        "no_tool": whole | {"tools": []},
        "no_graph": {"erp": whole["erp"], "tools": ["python"]},
        "no_label": whole | {"network": {"tables": ["Supplier", "Part", "SUPPLIES"]}},
        "no_property": whole | {"network": {"tables": ["*"], "hide": ["Product.name"]}},
    }
    workspace = firm.open(roles=roles, users={name: {"roles": [name]} for name in roles})
    assert rows(workspace.ask(OUTAGE, user="whole"))[0][0] == "Cargo"
    for user in roles.keys() - {"whole"}:
        run = workspace.ask(OUTAGE, user=user, planner="playbook")
        assert run.status == "unanswered" and "outage" not in run.model_dump_json(), user


def test_a_version_that_gives_way_still_requires_its_review(firm):
    asks = {"asks": ["How many suppliers do we have?"]}
    books = {
        "twins/a.yaml": plan(sql("SELECT COUNT(*) FROM vendors"), name="a", review="required", **asks),
        "twins/b.yaml": plan(cypher("MATCH (s:Supplier) RETURN count(s) AS n"), name="b", **asks),
    }
    write(firm.folder, {name: yaml.safe_dump(book) for name, book in books.items()})
    workspace = firm.open(playbooks="twins", roles={"r": {"network": {"tables": ["*"]}}}, users={"u": {"roles": ["r"]}})
    for user in (None, "u"):  # who is not offered the other
        run = workspace.ask(asks["asks"][0], user=user)
        assert (rows(run), run.review) == ([[7]], "pending")


def test_a_saved_run_lifts_values_from_cypher_and_from_arguments(firm):
    (firm.folder / "saved").mkdir()
    workspace = firm.open(playbooks="saved")

    def saved(question, *steps):
        return yaml.safe_load(workspace.save_playbook(workspace.run(plan(*steps, question=question)).id).text)

    query = (
        'MATCH (:Supplier {name: "Orla Circuits"})-[r:SUPPLIES]->(p:Part) WHERE r.unit_cost > 5 '
        "RETURN p.name AS part ORDER BY r.unit_cost DESC LIMIT 2"
    )
    book = saved("Top 2 parts of Orla Circuits that cost over 5", cypher(query))
    assert book["params"]["name"]["values"] == "network.Supplier.name"
    assert rows(workspace.ask("Top 1 parts of Douro Metalworks that cost over 6")) == [["Cargo box"]]
    assert rows(workspace.ask("Top 4 parts of Vistula Tubing that cost over 5")) == [["Aluminium tube"]]

    call = {
        "id": "t",
        "kind": "tool",
        "tool": "resupply_days",
        "args": {"countries": ["TW"], "ordered_on": "2025-06-01"},
    }
    saved('What is the wait from "TW" for an order on 2025-06-01?', call)
    assert rows(workspace.ask('What is the wait from "CN" for an order on 2025-02-01?')) == [["CN", 59]]

    near = "MATCH (:Part {name: 'Magnet'})-[:USED_IN*1..3]->(x) RETURN x.name AS name ORDER BY name LIMIT 3"
    assert saved("What is within 3 steps of Magnet?", cypher(near))["asks"] == ["What is within 3 steps of {name}?"]
