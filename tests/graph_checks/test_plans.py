"""The checks that need more than one query: other steps, a configuration, or a role."""

import re
from pathlib import Path

import pytest
from support import compute, open_findings, plan, rows, sql, warned


def cypher(query, id="q", source="firm", **fields):
    return {"id": id, "kind": "cypher", "source": source, "query": query, **fields}


def not_run(run):
    return [(each.check, each.reason) for each in run.checks if each.outcome == "not_run"]


def test_covers_holds_between_sql_and_cypher_in_both_directions(firm):
    table = sql("SELECT name FROM depots", "t", source="ops")
    served = cypher("MATCH (d:Depot)<-[:BASED_AT]-() RETURN DISTINCT d.name")
    run = firm.run(plan(table, served | {"expect": {"covers": {"name": "t.name"}}}))
    assert [each.message for each in run.findings] == ["q has nothing for 1 of the 4 name values in t (Deal)."]
    assert firm.run(plan(served, table | {"expect": {"covers": {"name": "q.name"}}})).status == "answered"


def test_an_expectation_of_whole_nodes(firm):
    run = firm.run(plan(cypher("MATCH (d:Depot)<-[:BASED_AT]-() RETURN d", expect={"unique": ["d"]})))
    assert open_findings(run) == ["expectation"]


def test_truncated(firm):
    run = firm.run(plan(cypher("MATCH (a:Visit), (b:Visit) RETURN a.serial, b.serial")))
    assert (open_findings(run), len(rows(run))) == (["truncated"], 1500)


def test_a_mask_is_reported_and_not_taken_for_a_fault_of_the_data(firm):
    run = firm.run(plan(cypher("MATCH (v:Van {plate: 'V1'}) RETURN count(*)")), user="nora")
    assert open_findings(run) == ["masked_column"]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("MATCH (d:Depot {name: 'corby'}) RETURN count(*)", set()),
        ("MATCH (d:Depot {name: 'aston'}) RETURN count(*)", {"missing_literal"}),
        ("MATCH (d:Depot)<-[:BASED_AT]-(v) RETURN d.name, count(v)", set()),
        ("MATCH (d:Depot)<-[:BASED_AT]-(v) RETURN sum(d.budget)", {"fan_out"}),
        ("MATCH (d:Depot) WHERE d.tier <> 'gold' RETURN count(*)", set()),
    ],
)
def test_probes_see_only_what_the_user_sees(firm, query, found):
    run = firm.run(plan(cypher(query)), user="nora")
    assert (warned(run), not_run(run)) == (found, [])
    assert not re.search("Corby|Deal|Diesel", run.model_dump_json())


@pytest.mark.parametrize(("as_of", "found"), [("2024-02-20", []), ("2024-06-01", ["stale_source"])])
def test_stale_source(firm, as_of, found):
    run = firm.run(plan(cypher("MATCH (p:Person) RETURN count(*)", source="aged")), as_of=as_of)
    assert (open_findings(run), not_run(run)) == (found, [])
    assert all("(Depot.since) is 2024-02-15" in each.message for each in run.findings)


@pytest.mark.parametrize(
    "query",
    [
        "MATCH (d:Depot)-[:BASED_AT]->(:Van) RETURN count(*)",
        "MATCH (d:Depot {open: false}) RETURN count(*)",
        "MATCH (d:Depot) WHERE d.stock > 50 RETURN count(*)",
    ],
)
def test_what_would_silently_match_nothing_needs_no_check(firm, query):
    assert firm.run(plan(cypher(query))).status == "failed"


@pytest.mark.parametrize(("names", "found"), [("'aston', 'Brigg'", ["missing_literal"]), ("'Ely', 'Brigg'", [])])
def test_an_earlier_steps_value_is_reported_only_if_the_graph_spells_it_otherwise(firm, names, found):
    first = compute(f"SELECT unnest([{names}]) AS name")
    run = firm.run(plan(first, cypher("MATCH (d:Depot) WHERE d.name IN $c.name RETURN count(*)")))
    assert ([each.check for each in run.findings], rows(run)) == (found, [[1]])


def test_a_null_in_an_earlier_steps_list_does_not_empty_the_result(firm):
    first = compute("SELECT unnest(['Aston', NULL]) AS name")
    run = firm.run(plan(first, cypher("MATCH (d:Depot) WHERE NOT d.name IN $c.name RETURN count(*)")))
    assert (run.status, rows(run)) == ("answered", [[3]])


def test_repairs_keep_the_rest_of_the_text_and_the_names_of_the_columns(firm):
    step = cypher("MATCH (d:Depot) WHERE d.name IN ['Aston',  'brigg']  // up there\nRETURN sum(d.budget)/sum(d.bays)")
    run, unrepaired = firm.run(plan(step)), firm.run(plan(step), replan=False)
    assert "['Aston',  'Brigg']  // up there\nRETURN 1.0 * sum(" in run.plans[-1].steps[0].query
    assert (rows(run), run.answer.columns) == ([[150 / 11]], unrepaired.answer.columns)


def test_a_spelling_that_a_later_step_names_is_not_replaced(firm):
    later = compute("SELECT n FROM q WHERE fuel = 'diesel '")
    run = firm.run(plan(cypher("MATCH (v:Van) RETURN v.fuel AS fuel, count(*) AS n"), later))
    assert [change for change in run.replans if change.step == "q"] == [] and "mixed_spelling" in open_findings(run)


def test_missing_zeros_matter_to_a_decision_for_the_fewest(firm):
    step = cypher("MATCH (d:Depot)<-[:BASED_AT]-(v:Van {colour: 'Red'}) RETURN d.name, count(v) AS n")
    choice = {"id": "pick", "kind": "decide", "from": "q", "option": "name"}
    runs = [firm.run(plan(step, choice | {"rank": [{"by": "n", "order": order}]})) for order in ("asc", "desc")]
    assert list(map(open_findings, runs)) == [["dropped_rows"], []]


def test_a_finding_can_be_accepted(firm):
    step = cypher("MATCH (r:Review) RETURN avg(r.stars)", accept={"soft_delete": "All were read."})
    assert firm.run(plan(step)).status == "answered"


@pytest.mark.parametrize(
    ("query", "check"),
    [
        ("SELECT COUNT(*) FROM q WHERE colour = 'red'", "missing_literal"),
        ("SELECT AVG(km) FROM q", "sentinel"),
        ("SELECT plate FROM q ORDER BY km DESC LIMIT 1", "tie_at_cutoff"),
        ("SELECT v.plate, depots[1].name, len(names), nothing FROM q WHERE v.load > 7 ORDER BY v.load LIMIT 1", None),
        ("SELECT names, COUNT(*), SUM(v.load) FROM q JOIN (SELECT DISTINCT v FROM q) USING (v) GROUP BY 1", None),
    ],
)
def test_the_sql_checks_read_a_cypher_steps_rows(firm, query, check):
    vans = "MATCH (v:Van) OPTIONAL MATCH (v)-[:BASED_AT]->(d) RETURN v, v.plate, v.colour, v.km, null AS nothing, "
    run = firm.run(plan(cypher(f"{vans} collect(d) AS depots, collect(d.name) AS names"), compute(query)))
    assert run.answer and not_run(run) == []
    assert check in warned(run) if check else not warned(run)


def test_the_sql_checks_read_a_tools_rows(firm):
    code = "[{'side': side, 'n': n, 'more': {'of': [n]}, 'none': None} for side, n in zip('NNn', ['9', '124', '30'])]"
    made = {"id": "t", "kind": "tool", "tool": "python", "args": {"code": code}}
    run = firm.run(plan(made, compute("SELECT MAX(n), COUNT(more), COUNT(none) FROM t WHERE side = 'N'")))
    assert (warned(run), not_run(run), rows(run)) == ({"mixed_spelling", "text_typed"}, [], [[124, 3, 0]])


def test_the_manuals_example(firm):
    section = (Path(__file__).parents[2] / "docs/checks.md").read_text().partition("## On graphs")[2]
    query, quoted = re.search(r"```cypher\n(.*?)```\n\n(.*?)\n\n", section, re.DOTALL).groups()
    (finding,) = firm.run(plan(cypher(query))).findings
    assert quoted.replace("\n> ", " ") == f"> {finding.message}"
