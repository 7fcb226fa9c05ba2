"""The playbooks in examples/, against values worked out apart from them."""

import random
from pathlib import Path

import pytest
from support import open_findings, rows, write

DQA = str(Path(__file__).parents[2] / "examples" / "dqa")


@pytest.fixture(scope="module")
def example(firm):
    return firm.open()


def test_one_plan_reads_tables_a_graph_a_document_and_a_tool(example):
    run = example.ask("Which 6 parts should we find a second supplier for first?")
    assert {step.kind for step in run.plans[-1].steps} >= {"sql", "cypher", "search", "extract", "tool", "decide"}
    city, cargo, trail = 100 * 1500 + 80 * 1450 + 60 * 1500, 25 * 4200 + 45 * 4000, (40 + 35) * 3100
    assert rows(run) == [  # dispatch + transit + New Year + margin. Chips and boxes last long enough.
        ["Battery cell", "Kestrel Cells", 10000 / 200, 7 + 41 + 3 + 14, city + cargo + trail],
        ["Hydraulic brake", "Saale Brakes", 60 / 4, 7 + 2 + 14, cargo + trail],
        ["Torque sensor", "Orla Circuits", 70 / 2, 7 + 36 + 7 + 14, cargo + trail],
        ["Magnet", "Tamar Magnetics", 3300 / 60, 7 + 38 + 14 + 14, city],
    ]
    run = example.ask("Which part should we find a second supplier for first?")
    assert (run.status, open_findings(run), rows(run)[0][0]) == ("answered", [], "Battery cell")
    assert any("A tool gave the rows of resupply" in reason for reason in run.answer.confidence_reasons)


def test_a_what_if_and_its_follow_ups(example):
    """Cells last 50 days. Orders are due on days 53 (City) and 56 (Cargo), and magnets last 55."""
    run = example.ask("Which product loses the most revenue if Kestrel Cells stops for 60 days?")
    assert (run.status, rows(run)) == ("answered", [["Cargo", 50, 45 * 4000]])
    shorter = example.ask("And for 55 days?", follows=run.id)
    assert rows(shorter) == [["City", 50, 80 * 1450]]
    other = example.ask("What about Saale Brakes?", follows=shorter.id)
    assert (rows(other), other.plans[0].arguments) == (
        [["Trail", 15, 40 * 3100]],
        {"supplier": "Saale Brakes", "days": 55},
    )


def economy(seed):
    """Both scenarios' data, as rows."""
    draw = random.Random(seed)
    goods = [(name, code, 30, draw.randint(40, 90)) for code, name in enumerate(["wood", "tools", "paper", "silk"])]
    buildings = [(number, f"mill_{number}", draw.randint(1, 6)) for number in range(10, 19)]
    supply = [(number % 3, number, draw.randint(20, 40), draw.randint(5, 20)) for number, _, _ in buildings]
    demand = [(good, n, draw.randint(1, 30)) for n, _, _ in buildings[1:] for good in draw.sample(range(3), 2)]
    names = ["ash", "birch", "cedar", "elm", "fir", "oak"]
    nodes = [(name, draw.randint(5, 20), draw.random() < 0.3, draw.randint(50, 400), 2, 1) for name in names]
    flows = [(a, b, draw.randint(1, 8) / 4) for at, a in enumerate(names) for b in names[at + 1 : at + 3]]
    powers = [(name, country, draw.randint(1, 40)) for country in ("SWE", "DAN") for name in draw.sample(names, 3)]
    return goods, buildings, supply, demand, nodes, flows, powers, [("SWE", 120), ("DAN", 240)]


TABLES = """goods(goods_name TEXT, code INT, base_price DOUBLE, pop_demand DOUBLE)
building(id INT, name TEXT, level INT)
supply(goods_id INT, building_id INT, max_supply DOUBLE, current_output DOUBLE)
demand(goods_id INT, building_id INT, max_demand DOUBLE)
trade_node(trade_node TEXT, local_value DOUBLE, is_inland BOOLEAN, total_power DOUBLE, outgoing DOUBLE, ingoing DOUBLE)
flow(source TEXT, dest TEXT, flow DOUBLE)
node_country(trade_node TEXT, country_name TEXT, calculated_trading_power DOUBLE)
country(country_name TEXT, development DOUBLE)"""
ELEMENTS = """CREATE (:Goods {name: %r, code: %r, base_price: %r, pop_demand: %r})
CREATE (:Building {id: %r, name: %r, level: %r})
MATCH (g:Goods {code: %r}), (b:Building {id: %r}) CREATE (b)-[:Supply {max_supply: %r, current_output: %r}]->(g)
MATCH (g:Goods {code: %r}), (b:Building {id: %r}) CREATE (g)-[:Demand {max_demand: %r}]->(b)
CREATE (:Trade_node {name: %r, local_value: %r, is_inland: %r, total_power: %r, outgoing: %r, ingoing: %r})
MATCH (a:Trade_node {name: %r}), (b:Trade_node {name: %r}) CREATE (a)-[:source {flow: %r}]->(b)
MATCH (t:Trade_node {name: %r}), (c:Country {name: %r}) CREATE (c)-[:NodeCountry {calculated_trading_power: %r}]->(t)
CREATE (:Country {name: %r, development: %r})"""


def test_the_graph_playbooks_choose_as_the_sql_ones_do(configured, tmp_path):
    data = economy(1)
    tables = [
        f"CREATE TABLE {table}; INSERT INTO {table.partition('(')[0]} VALUES {', '.join(map(repr, own))};"
        for table, own in zip(TABLES.splitlines(), data, strict=True)
    ]
    elements = [f"{form % row};" for form, own in zip(ELEMENTS.splitlines(), data, strict=True) for row in own]
    script = "\n".join(sorted(elements, key=lambda line: line.startswith("MATCH")))
    write(tmp_path, {"t.sql": "\n".join(tables), "g.cypher": script, "other.csv": "a\n1\n"})
    by_sql = configured(sources={"t": "t.sql", "g": "g.cypher"}, playbooks=DQA)
    by_cypher = configured(sources={"g": "g.cypher", "files": "other.csv"}, playbooks=DQA)
    questions = [
        "Which building should we expand to lower the price of tools the most?",
        "Where should DAN place its merchant to steer trade to oak?",
    ]
    for question in questions:
        one, other = by_sql.ask(question), by_cypher.ask(question)
        assert other.plans[0].name == f"{one.plans[0].name}-graph"
        assert rows(other)[0] == pytest.approx(rows(one)[0])
        options = (next(e.rows for e in run.latest_evidence if e.step in ("prices", "gains")) for run in (one, other))
        assert all(a == pytest.approx(b) for a, b in zip(*options, strict=True))
    alone = configured(sources={"g": "g.cypher"}, playbooks=DQA)
    assert alone.plan(questions[0]).name == "building-to-expand-graph"
