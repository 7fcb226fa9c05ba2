"""Replays of runs with cypher and tool steps, and of those that did without a source."""

from bookings import GRAPH, TOOLS, cypher
from support import compute, database, plan, sql, write

RATE = {"id": "r", "kind": "tool", "tool": "rate"}


def test_neither_a_replay_nor_a_playbook_makes_the_call(own):
    (own.folder / "playbooks").mkdir()
    workspace = own.opened(playbooks="playbooks")
    run = workspace.approve(own.propose(question="Book the first depot").id, "Go.")
    replay = workspace.replay(run.id)
    assert replay.confirmed
    assert "The replay did not make the call of booked to book" in " ".join(replay.context)
    workspace.save_playbook(run.id)
    assert workspace.ask("Book the first depot", follows=run.id).review == "pending"

    database(own.folder / "ops.sqlite", "UPDATE depots SET name = 'Acton' WHERE depot_id = 1")
    first = workspace.replay(run.id).differences[0]
    assert (first.level, first.before, first.after) == ("recommendation", "Aston", "Acton")

    harmless = own.opened(tools={"book": {"function": "tools.py:book", "side_effects": False}})
    assert any("had side effects" in str(each.after) for each in harmless.replay(run.id).differences)
    assert own.made == ["Aston"]


def test_a_tool_that_reads_is_called_again(own):
    run = own.workspace.run(plan(RATE, compute("SELECT rate * 2 AS twice FROM r")))
    assert own.workspace.replay(run.id).confirmed
    write(own.folder, {"rate": "2.5"})
    replay = own.workspace.replay(run.id)
    assert [(each.step, each.before, each.after) for each in replay.differences] == [("c", 3, 5), ("r", 1.5, 2.5)]
    assert replay.context == []
    write(own.folder, {"tools.py": TOOLS.replace("read_text())}", "read_text()) - 1}")})
    replay = own.workspace.replay(run.id)
    assert (replay.changed, replay.context) == (False, ["The definition of the tool rate has changed since."])


def test_a_graph_is_compared_as_tables_are(own):
    longest = "MATCH (d:Depot)-[r:ROUTE]->() RETURN d.name AS depot, sum(r.km) AS km ORDER BY km DESC LIMIT 1"
    run = own.workspace.run(plan(cypher(longest)))
    write(own.folder, {"other.cypher": GRAPH})
    workspace = own.opened(sources={"other": "other.cypher"})
    assert workspace.replay(run.id).confirmed
    write(own.folder, {"net.cypher": GRAPH.replace("km: 10", "km: 11")})
    replay = workspace.replay(run.id)
    assert (replay.recommendation, [each.what for each in replay.differences]) == ("same", ["km of Aston"])
    write(own.folder, {"net.cypher": GRAPH.replace("km: 30", "km: 300")})
    assert workspace.replay(run.id).recommendation == "changed"


def test_a_gap_confirms_nothing(own):
    spare = database(own.folder / "spare.sqlite", "CREATE TABLE extra (n INTEGER); INSERT INTO extra VALUES (7);")
    workspace, whole = own.opened(sources={"spare": "spare.sqlite"}), spare.read_bytes()
    steps = (
        sql("SELECT n FROM extra", id="extra", source="spare", optional=True),
        sql("SELECT depot_id FROM depots", source="ops"),
        compute("SELECT (SELECT COUNT(*) FROM extra) + COUNT(*) AS n FROM q"),
    )
    full = workspace.run(plan(*steps))
    spare.write_bytes(b"no database" * 100)
    partial = workspace.run(plan(*steps))
    assert "Query: not read, and left as a gap" in partial.report("markdown").replace(" of spare", "")
    replay = workspace.replay(full.id)
    assert ([each.what for each in replay.differences], replay.numbers) == (["the step is now a gap"], "unknown")
    replay = workspace.replay(partial.id)
    assert (replay.changed, replay.confirmed) == (False, False)
    spare.write_bytes(whole)
    assert [each.what for each in workspace.replay(partial.id).differences] == ["n", "the step now finishes"]


def test_a_fallback_confirms_nothing(own):
    source = own.folder / "ops.sqlite"
    write(own.folder, {"copy.sqlite": (whole := source.read_bytes())})
    workspace = own.opened(sources={"ops": {"url": "ops.sqlite", "fallback": "copy.sqlite"}})
    source.write_bytes(b"no database" * 100)
    run = workspace.run(plan(sql("SELECT name FROM depots")))
    assert "Read from the fallback" in run.report("markdown")
    replay = workspace.replay(run.id)
    assert (replay.changed, replay.data) == (False, "unknown")
    source.write_bytes(whole)
    replay = workspace.replay(run.id)
    assert (replay.confirmed, "The run read q from the fallback of ops" in replay.context[0]) == (True, True)
