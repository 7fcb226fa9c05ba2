"""Graphs and tools over MCP."""

import pytest
from agents import over_http, rows_of
from serving import served
from support import plan, sql, write

MAGNETS = {
    "id": "g",
    "kind": "cypher",
    "query": "MATCH (s:Supplier)-[:SUPPLIES]->(:Part {name: 'Magnet'}) RETURN s.id AS id",
}


@pytest.fixture(scope="module")
def agent(firm):
    tools = firm.config["tools"] | {"resupply_days": firm.config["tools"]["resupply_days"] | {"remote_models": False}}
    write(firm.folder, {"broken.sqlite": "SQLite format 3\0 and nothing more"})
    sources = firm.config["sources"] | {"broken": "broken.sqlite"}
    with served(firm.written(tools=tools, sources=sources)) as server, over_http(f"{server.url}/mcp") as agent:
        yield agent


def test_the_catalog_has_graphs_and_tools_but_none_that_stays_here(agent):
    overview = agent("describe_catalog")
    network = next(each for each in overview["sources"] if each["source"] == "network")
    assert "(:Supplier)-[:SUPPLIES {unit_cost}]->(:Part)" in network["tables"] and network["dialect_notes"]
    assert any('"hold_supplier", "side_effects": true' in line for line in overview["tools"])
    assert [line.partition(":")[0] for line in overview["playbooks"]] == ["supplier-outage"]
    assert "resupply" not in str(overview)

    (supplier,) = agent("describe_tables", tables=["network.Supplier"])["tables"]
    assert "'Lotus Wire'" in supplier["definition"] and supplier["joins"] == ["(:Supplier)-[:SUPPLIES]->(:Part)"]
    (found,) = agent("search_catalog", query="kestrel")["values"]
    assert (found["table"], found["spellings"]) == ("Supplier", ["Kestrel Cells"])
    assert "hold_supplier" in agent("search_catalog", query="put on hold")["tools"][0]


def test_an_agent_is_told_that_its_call_is_only_proposed(agent, firm):
    hold = {"id": "h", "kind": "tool", "tool": "hold_supplier", "args": {"supplier_id": "$g.id", "reason": "Late"}}
    run = agent("run_plan", plan=plan(MAGNETS, hold, answer="g"))
    assert (rows_of(run), run["review"]) == ([["S2"]], "pending")
    assert run["effects"] == [{"step": "h", "tool": "hold_supplier", "state": "proposed"}]
    assert any(each.startswith("Not done: the call of hold_supplier") for each in run["caveats"])
    assert not (firm.folder / "holds.csv").exists()


def test_an_agent_is_told_of_a_cache_and_of_a_gap(agent):
    agent("run_plan", plan=plan(MAGNETS))
    run = agent("run_plan", plan=plan(sql("SELECT id FROM extras", source="broken", optional=True), MAGNETS))
    assert (run["status"], [each["check"] for each in run["findings"]]) == ("qualified", ["gap"])
    assert "from a cache" in run["evidence"][0]["caveats"][0]
