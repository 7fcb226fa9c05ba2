import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from contextvars import copy_context

import pytest
from serving import until
from support import DEPOTS, compute, database, open_findings, plan, rows, sql

from groundplan.core.threads import CANCEL
from groundplan.sources import pool

NORTH = sql("SELECT depot_id, name AS \"A name\" FROM depots WHERE region = 'North'", id="north")
NOBODY = sql("SELECT depot_id FROM depots WHERE region = 'West'", id="nobody")


@pytest.mark.parametrize(("step", "count"), [(NORTH, "2 values"), (NOBODY, "0 values")])
def test_outside_in_a_reference_is_exactly_one_value(depots, step, count):
    run = depots.run(plan(step, sql(f"SELECT ${step['id']}.depot_id")))
    assert run.status == "failed"
    assert count in run.reason


def test_a_text_parameter_stays_text_even_if_it_looks_like_a_date(calculator):
    written = plan(compute("SELECT substr($p, 1, 4)"), params={"p": {"type": "string", "default": "2024-01-02"}})
    assert rows(calculator.run(written)) == [["2024"]]


def test_a_query_means_what_its_author_wrote(configured, tmp_path):
    workspace = configured(sources={"ops": str(database(tmp_path / "ops.sqlite", DEPOTS))})
    query = "SELECT CAST('7' AS NUMERIC) / 2, COUNT(*) FROM depots WHERE region = \"North\""
    assert rows(workspace.run(plan(sql(query)))) == [[3, 2]]


@pytest.mark.parametrize("form", ["2024-03-01T{}:00:00", "2024-03-01 {}:00", "2024-03-01T{}:00:00.250"])
def test_a_timestamp_goes_back_to_sqlite_as_the_column_spells_it(configured, tmp_path, form):
    cells = ", ".join(f"('{form.format(hour)}')" for hour in ("00", "12", "15"))
    database(tmp_path / "log.sqlite", f"CREATE TABLE e (ts TEXT); INSERT INTO e VALUES {cells}")
    steps = sql("SELECT ts FROM e", id="a"), compute("SELECT MIN(ts) AS first, MAX(ts) AS last FROM a")
    back = sql("SELECT SUM(ts = $c.first), SUM(ts IN ($c.last)), SUM(e.ts < $c.last) FROM e")
    assert rows(configured(sources={"log": "log.sqlite"}).run(plan(*steps, back))) == [[1, 1, 2]]


def test_numbers_mixed_with_text_are_not_compared_as_text(configured, tmp_path):
    database(tmp_path / "m.sqlite", "CREATE TABLE t (v); INSERT INTO t VALUES (9), (100), ('')")
    workspace, values = configured(sources={"m": "m.sqlite"}), sql("SELECT v FROM t")
    as_text = plan(values, compute("SELECT MAX(v) FROM q"))
    assert open_findings(workspace.run(as_text, replan=False)) == ["text_typed"]
    assert rows(workspace.run(as_text)) == [[100]]
    cast = workspace.run(plan(values, compute("SELECT MAX(TRY_CAST(v AS INTEGER)) FROM q")))
    assert (cast.status, rows(cast)) == ("answered", [[100]])


def test_values_keep_their_meaning_through_a_step_and_in_json(calculator):
    first = compute(
        "SELECT 1.50::DECIMAL(9, 2) AS a, 12345678901234567890.12::DECIMAL(38, 2) AS b, 'nan'::DOUBLE AS c, 1 / 0 AS d,"
        " TIMESTAMP '2024-01-02 03:04:05' AS e, [DATE '2024-01-01'] AS f, 'ab'::BLOB AS g, {'k': 1} AS h, 1 AS a,"
        " INTERVAL 1 MONTH AS gap",
        id="first",
    )
    run = calculator.run(
        plan(first, compute("SELECT * EXCLUDE (gap), (DATE '2024-01-31' + gap)::DATE AS i FROM first"))
    )
    expected = [1.5, "12345678901234567890.12", None, None, "2024-01-02T03:04:05", ["2024-01-01"], "6162", {"k": 1}, 1]
    assert json.loads(run.model_dump_json())["answer"]["rows"] == [[*expected, "2024-02-29"]]
    assert run.answer.columns[-2:] == ["a_1", "i"]


def test_independent_steps_start_before_either_ends(depots):
    events = []
    depots.run(plan(NORTH, NOBODY, compute("FROM north, nobody")), on_event=events.append)
    assert [event.event for event in events] == [
        "started",
        *("planned", "step_started", "step_started", "step_ended", "step_ended"),
        *("step_started", "step_ended", "checked", "finished"),
    ]


def test_a_failure_skips_only_what_needs_it(depots):
    broken = compute("SELECT 'x'::INTEGER AS n", id="broken")
    run = depots.run(plan(broken, compute("FROM broken"), compute("FROM c", id="later"), NORTH))
    assert (run.status, run.answer) == ("failed", None)
    assert {s.step: s.status for s in run.steps} == {
        "broken": "failed",
        "c": "skipped",
        "later": "skipped",
        "north": "done",
    }


def test_truncation_qualifies_an_answer_and_fails_what_depends_on_it(configured, depots_file):
    workspace = configured(sources={"ops": str(depots_file)}, limits={"rows": 4})
    assert workspace.run(plan(sql("SELECT * FROM depots"))).status == "answered"
    cut = workspace.run(plan(sql("SELECT * FROM shipments")))
    assert (cut.status, open_findings(cut), len(rows(cut)), cut.evidence[0].truncated) == (
        "qualified",
        ["truncated"],
        4,
        True,
    )
    for dependant in (compute("SELECT SUM(kg) FROM q"), sql("SELECT 1 WHERE 1 IN ($q.kg)", id="r")):
        run = workspace.run(plan(sql("SELECT * FROM shipments"), dependant))
        assert run.status == "failed"
        assert "truncated at 4 rows" in run.reason


@pytest.mark.parametrize(
    ("expect", "message"),
    [
        ({"min_rows": 5, "max_rows": 5, "unique": ["depot_id", "day"], "not_null": ["day"]}, None),
        ({"between": {"kg": [5.5, 40], "day": ["2024-01-10", None]}, "covers": {"depot_id": "north.depot_id"}}, None),
        ({"min_rows": 6}, "returned 5 rows, where the plan expects at least 6"),
        ({"max_rows": 4}, "at most 4"),
        ({"unique": ["depot_id"]}, "repeats 1 value of depot_id"),
        ({"not_null": ["kg"]}, "has no kg in 1 of its 5 rows"),
        ({"between": {"kg": [6, 39]}}, "has 2 rows with kg below 6 or above 39"),
        ({"between": {"day": [None, "2024-03-31"]}}, "has 1 row with day above 2024-03-31 (2024-04-01)"),
        ({"covers": {"kg": "north.depot_id"}}, "has nothing for 2 of the 2 depot_id values in north (1 and 2)"),
    ],
)
def test_expectations(depots, expect, message):
    run = depots.run(plan(NORTH, sql("SELECT * FROM shipments", expect=expect)))
    assert (run.status, open_findings(run)) == (("qualified", ["expectation"]) if message else ("answered", []))
    assert not message or message in run.findings[0].message


def test_blocking_calls_work_in_threads_and_in_a_running_loop(depots):
    def count(n):
        return rows(depots.run(plan(sql("SELECT COUNT(*) + $n FROM depots"), params={"n": n})))

    async def notebook():
        return count(1)

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(count, range(8))) == [[[4 + n]] for n in range(8)]
    assert asyncio.run(notebook()) == [[5]]


def test_unordered_rows_come_in_the_same_order_each_time(calculator):
    walk = compute(
        "WITH RECURSIVE r(k, n) AS (SELECT i, 0 FROM generate_series(0, 59) t(i) "
        "UNION ALL SELECT (k * 7 + n) % 61, n + 1 FROM r WHERE n < 20) "
        "SELECT k, COUNT(*) FROM (FROM r UNION ALL SELECT k + 100, n FROM r) GROUP BY 1"
    )
    assert len({str(rows(calculator.run(plan(walk)))) for _ in range(30)}) == 1


def test_workers_that_a_burst_needed_are_reused_and_then_let_go(monkeypatch):
    monkeypatch.setattr(pool, "_IDLE_WORKERS", 1)
    monkeypatch.setattr(pool, "_SPARE_SECONDS", 0.5)
    with closing(pool.WorkerPool(64)) as workers:
        burst = [workers._take("sqlite") for _ in range(3)]
        for worker in burst:
            workers._put_back(worker)
        assert all(worker.alive for worker in burst)
        assert workers._take("sqlite") is burst[2]
        until(lambda: not burst[0].alive)
        assert burst[1].alive


def test_a_run_that_is_cancelled_during_a_re_plan_does_not_fall_back_on_the_first_plan(depots):
    cancel, misspelt = threading.Event(), plan(sql("SELECT COUNT(*) FROM depots WHERE region = 'north'"))

    def run():
        CANCEL.set(cancel)
        return depots.run(misspelt, on_event=lambda event: event.event == "replanned" and cancel.set())

    stopped = copy_context().run(run)
    assert (stopped.status, stopped.answer) == ("failed", None) and "cancelled" in stopped.reason


def test_checks_that_ran_out_of_time_are_named_above_the_answer(configured, tmp_path):
    sources = {"ops": str(database(tmp_path / "ops.sqlite", DEPOTS))}
    joined = plan(sql("SELECT SUM(d.depot_id) FROM depots d JOIN shipments USING (depot_id)"))
    hurried, calm = (configured(sources=sources, limits={"check_seconds": n}).run(joined) for n in (0, 60))
    assert ["Not fully checked" in run.report("markdown") for run in (hurried, calm)] == [True, False]
