"""A plan's queries mean the same on every engine."""

import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st
from servers import eventually, running
from support import SLOW, compute, plan, rows, sql

NORTH = sql("SELECT depot_id, name AS \"A name\" FROM depots WHERE region = 'North'", id="north")
NOBODY = sql("SELECT depot_id FROM depots WHERE region = 'West'", id="nobody")


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("depot_id IN ($north.depot_id)", [1, 2]),
        ("depot_id IN $north.depot_id", [1, 2]),
        ('name IN ($north."A name")', [1, 2]),
        ("depot_id NOT IN ($NORTH.Depot_Id)", [3, 4]),
        ("depot_id IN ($nobody.depot_id)", []),
        ("depot_id NOT IN ($nobody.depot_id)", [1, 2, 3, 4]),
        ("depot_id IN (4, $nobody.depot_id, $north.depot_id)", [1, 2, 4]),
        ("depot_id IN ($nobody.depot_id, 3, $nobody.depot_id)", [3]),
        ("depot_id NOT IN ($nobody.depot_id, $nobody.depot_id)", [1, 2, 3, 4]),
        ("depot_id IN ($n + 1, $ids)", [1, 3, 4]),
        ("depot_id IN (SELECT $n)", [2]),
        ("depot_id = $n AND length('$n') = 2 -- $unknown", [2]),
        ("/* $unknown */ depot_id = $n+$n", [4]),
    ],
)
def test_references(depots, condition, expected):
    query = sql(f"SELECT depot_id FROM depots WHERE {condition}\nORDER BY 1;")
    run = depots.run(plan(query, NORTH, NOBODY, answer="q", params={"n": 2, "ids": [1, 4]}))
    assert rows(run) == [[value] for value in expected]


def test_a_list_may_be_longer_than_an_engine_has_parameters_and_may_hold_nulls(depots):
    many = compute("SELECT NULLIF(range + 3, 9) AS n FROM range(70000)")
    assert rows(depots.run(plan(many, sql("SELECT depot_id FROM depots WHERE depot_id NOT IN ($c.n)")))) == [[1], [2]]


@given(
    st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0")) | st.just("x'; DROP TABLE depots; --")
)
def test_a_value_is_bound_and_never_read_as_sql(depots, text):
    assert rows(depots.run(plan(sql("SELECT $p"), params={"p": {"type": "string"}}), {"p": text})) == [[text]]


def test_dates_pass_between_engines_with_their_boundaries(depots):
    run = depots.run(
        plan(
            sql("SELECT MAX(day) AS day FROM shipments WHERE day < $as_of", id="last"),
            compute("SELECT day - INTERVAL $days DAY AS since FROM last"),
            sql("SELECT shipment_id, day FROM shipments WHERE day >= $c.since AND day <= $last.day ORDER BY 1"),
            params={"days": 21},
        ),
        as_of="2024-04-01",
    )
    assert rows(run) == [[3, "2024-03-10"], [4, "2024-03-31"]]


def test_a_whole_decimal_does_not_become_an_integer_divisor(depots):
    assert rows(depots.run(plan(compute("SELECT 2.0 AS x"), sql("SELECT 5 / $c.x")))) == [[2.5]]


def test_empty_and_all_null_columns_fit_wherever_they_are_used(depots):
    none = sql("SELECT depot_id, day, kg FROM shipments WHERE kg < 0", id="none")
    joined = compute(
        "SELECT COUNT(*), SUM(kg), MAX(day) >= $as_of, MAX(year(day)) FROM north LEFT JOIN none USING (depot_id)"
    )
    assert rows(depots.run(plan(NORTH, none, joined))) == [[2, None, None, None]]


def test_cancelling_the_async_call_stops_the_query_and_keeps_the_record(depots, depots_url):
    async def cancel_once_started():
        started = asyncio.Event()
        call = depots.run_async(
            plan(sql(SLOW, id="slow"), compute("FROM slow")),
            on_event=lambda event: event.event == "step_started" and started.set(),
        )
        task = asyncio.create_task(call)
        await started.wait()
        assert "://" not in depots_url or await asyncio.to_thread(eventually, lambda: running(depots_url))
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(cancel_once_started())
    run = depots.get_run(depots.runs()[0].id)
    assert (run.status, [step.status for step in run.steps]) == ("failed", ["failed", "skipped"])
    assert "cancelled" in run.reason
    assert "://" not in depots_url or eventually(lambda: not running(depots_url))


def test_columns_of_one_name_are_told_apart(depots):
    run = depots.run(plan(sql("SELECT a.name, b.name FROM depots a JOIN depots b ON a.depot_id + 3 = b.depot_id")))
    assert (run.answer.columns, rows(run)) == (["name", "name_1"], [["Aston", "Deal"]])


def test_a_wrong_name_gets_a_suggestion_and_a_wrong_query_the_engines_word(depots):
    assert "Did you mean region?" in depots.run(plan(sql("SELECT regoin FROM depots"))).reason
    assert " says: " in depots.run(plan(sql("SELECT name FROM depots WHERE COUNT(*) > 1"))).reason


@pytest.mark.parametrize("ending", ["", "LIMIT 4"])
def test_truncation_qualifies_an_answer_and_fails_what_depends_on_it(configured, depots_url, ending):
    workspace = configured(sources={"ops": depots_url}, limits={"rows": 2})
    listed = sql(f"SELECT shipment_id FROM shipments ORDER BY 1 {ending}")
    run = workspace.run(plan(listed))
    assert (run.status, rows(run), run.evidence[0].truncated) == ("qualified", [[1], [2]], True)
    assert workspace.run(plan(listed, compute("SELECT COUNT(*) FROM q"))).status == "failed"
    assert workspace.run(plan(sql("SELECT COUNT(*) FROM (SELECT * FROM shipments) AS s"))).answer.rows == [[5]]
