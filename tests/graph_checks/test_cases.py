"""Each check on the forms that its fault takes in Cypher, beside queries that only look like them."""

from pathlib import Path

import pytest
import yaml
from support import plan, rows, same_rows, warned

from groundplan.checks.graph.printer import printed
from groundplan.cypher.parse import parse

CASES = [
    pytest.param(check, case, id=f"{check}-{case['query'][:110]}")
    for check, cases in yaml.safe_load(Path(__file__).with_name("cases.yaml").read_text()).items()
    for case in cases
]


@pytest.mark.parametrize(("check", "case"), CASES)
def test_case(firm, check, case):
    step = {"id": "q", "kind": "cypher", "source": "firm", "query": case["query"], "goal": case.get("goal")}
    run = firm.run(plan(step, params=case.get("params", {})), as_of="2024-12-31")
    assert [each for each in run.checks if each.outcome == "not_run"] == []
    assert warned(run) == ({check} if "says" in case else set()), run.reason or run.findings
    said = [finding.message for finding in run.findings if finding.check == check]
    wanted = case.get("says") or case.get("notes")
    assert any(wanted in message for message in said) if wanted else said == [], said
    if "gives" in case:
        assert run.status == "answered" and same_rows(rows(run), case["gives"]), run.reason or run.answer.text
    else:
        assert (run.status, run.replans) == ("qualified" if "says" in case else "answered", []), run.reason


ODD = [
    r"""MATCH p = shortestPath((`a b`:A:`B``` {`null`: 'it\'s \\ \n'})<-[r:R|S*2.. WHERE r.x > -1]-(:A|B)) RETURN *""",
    "OPTIONAL MATCH (a)-[*0..3]-()-->(b) WHERE NOT (a:A OR a.x IS NULL) XOR (1 < a.x < 3) = true RETURN a SKIP 1",
    "RETURN 1 - (2 - 3), -(-1), (-2) ^ 2, -(a + 1) * 2 / (3 % 4), (NOT a) IS NULL, (a + b)[1..].c, 1e21, 1.0",
    'UNWIND $a."b c" AS x WITH DISTINCT x ORDER BY x DESC LIMIT $n WHERE x IN [(x IN $l), null] RETURN count(*)',
    "RETURN [x IN l WHERE x > 1 | x * 2], any(x IN l WHERE x), reduce(s = 0, x IN l | s + x), [(a)-->(b) | b {.*, .c}]",
    "RETURN CASE a WHEN 1, 2 THEN {k: cast(a AS STRING)} END, size((a)-->()) UNION ALL RETURN COLLECT { RETURN 1 }, 2",
]


def test_what_is_printed_reads_as_the_same_tree():
    for query in (*ODD, *(case.values[1]["query"] for case in CASES)):
        assert parse(printed(parse(query).tree)).tree == parse(query).tree, query
