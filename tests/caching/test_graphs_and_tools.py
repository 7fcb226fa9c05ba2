"""The cache before a graph, and before a tool."""

import pytest
from support import plan, rows, write

from groundplan import GroundplanError
from groundplan.core.catalog import Catalog
from groundplan.core.protocols import Statement
from groundplan.sql.volatile import is_volatile

COUNTER = """
from pathlib import Path

def count(what: str) -> dict:
    with Path(__file__).with_name("calls").open("a") as calls:
        calls.write(".")
        return {"what": what, "calls": calls.tell()}
"""


def counted(workspace, what="vans", **options):
    return workspace.run(plan({"id": "t", "kind": "tool", "tool": "count", "args": {"what": what}}), **options)


def test_a_graphs_rows_are_kept_until_its_script_changes(configured, tmp_path):
    script = write(tmp_path, {"fleet.cypher": "CREATE (:Van {plate: 'V1', kg: 1.5});"}) / "fleet.cypher"
    workspace = configured(sources={"fleet": str(script)})
    vans = plan({"id": "g", "kind": "cypher", "query": "MATCH (v:Van) RETURN v"})
    miss, hit = workspace.run(vans), workspace.run(vans)
    assert rows(hit) == rows(miss) == [[{"plate": "V1", "kg": 1.5}]] and hit.evidence[0].cached.unchanged
    script.write_text("CREATE (:Van {plate: 'V2', kg: 1.5});")
    assert rows(workspace.run(vans)) == [[{"plate": "V2", "kg": 1.5}]]


def test_cypher_that_reads_the_clock_is_told_from_cypher_that_reads_a_date():
    clocks = ["date()", "timestamp( )", "datetime({timezone: 'UTC'})", "date.realtime()", "date.truncate('week')"]
    others = ["date('2024-01-01')", "v.date", "v.age", "v.current_balance", "v.brand"]
    texts = [*clocks, "rand()", "randomUUID()", "current_date()", *others]
    assert [
        t for t in texts if not is_volatile(Statement(f"RETURN {t}", {}, frozenset()), Catalog(), "neo4j")
    ] == others


def test_a_tool_is_called_each_time_unless_it_has_a_time_limit(configured, tmp_path, later):
    write(tmp_path, {"counter.py": COUNTER})
    usual = configured(tools={"count": {"function": "counter.py:count"}})
    assert [rows(counted(usual)), rows(counted(usual))] == [[["vans", 1]], [["vans", 2]]]
    workspace = configured(tools={"count": {"function": "counter.py:count", "cache_age": "5m"}})
    miss, hit = counted(workspace), counted(workspace)
    assert rows(hit) == [["vans", 3]] and hit.evidence[0].call == miss.evidence[0].call
    assert "and may have changed" in hit.answer.text
    assert [rows(counted(workspace, "depots")), rows(counted(workspace, fresh=True))] == [
        [["depots", 4]],
        [["vans", 5]],
    ]
    later(minutes=6)
    assert rows(counted(workspace)) == [["vans", 6]]


def test_a_tool_with_side_effects_cannot_have_one(configured):
    with pytest.raises(GroundplanError, match="cache_age"):
        configured(tools={"count": {"function": "counter.py:count", "cache_age": "5m", "side_effects": True}})
