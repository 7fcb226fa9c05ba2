"""Whole runs on the stand-in, as it changes and fails."""

import bolt
from support import compute, plan, rows

COUNT = plan({"id": "q", "kind": "cypher", "query": "MATCH (d:Depot {name: 'Deal'}) RETURN count(*)"})


def test_nothing_kept_is_taken_as_current(configured, server):
    workspace = configured(sources={"fleet": server.url()})
    before = workspace.run(COUNT)
    server.execute("CREATE (:Depot {name: 'Deal'})")
    after = workspace.run(COUNT)
    assert (rows(before), len(before.findings), rows(after), after.findings) == ([[0]], 1, [[1]], [])


def test_a_run_outlasts_a_lost_connection_and_names_a_dead_server(configured, server):
    def lose_once(query):
        if "count(*)" in query:
            server.on_query = lambda query: None
            server.stop()
            server.start()

    workspace, server.on_query = configured(sources={"fleet": server.url()}), lose_once
    assert rows(workspace.run(COUNT)) == [[0]]
    server.stop()
    run = workspace.run(COUNT)
    assert run.status == "failed" and "fleet cannot be reached: Connection refused" in run.reason
    assert "s3cret" not in run.model_dump_json()


def test_a_later_step_computes_with_times_and_places(configured, server):
    moment, took, place = bolt.Structure("I", [3600, 0, 7200]), bolt.Structure("E", [1, 2, 0, 0]), [4326, -1.5, 52.0]
    cells = [moment, took, bolt.Structure("X", place), bolt.node(1, ["Depot"], seen=moment)]
    server.on_query = lambda query: (["a", "b", "c", "d"], [cells]) if "UNWIND" in query else None
    step = {"id": "q", "kind": "cypher", "query": "UNWIND [1] AS n RETURN n AS began, n AS took, n AS place, n AS d"}
    later = compute("SELECT epoch(began), DATE '2024-01-01' + took, place.latitude, epoch(d.seen) FROM q")
    run = configured(sources={"fleet": server.url()}).run(plan(step, later))
    assert rows(run) == [[3600, "2024-02-03T00:00:00", 52, 3600]]
