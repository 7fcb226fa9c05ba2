"""The model as the second tier of re-planning. It is a scripted mock."""

import pytest
from providers import Fail
from support import compute, database, open_findings, plan, reply, rows, sql

DEPOTS = sql("SELECT depot_id, name FROM depots", "depots")
WEIGHTS = sql("SELECT depot_id, SUM(kg) AS kg FROM shipments GROUP BY 1", "weights")
BEST = compute("SELECT name, kg FROM depots JOIN weights USING (depot_id) ORDER BY kg DESC LIMIT 1", "best")
BROKEN = compute("SELECT CAST(name AS INTEGER) AS name, kg FROM depots JOIN weights USING (depot_id)", "best")
DOUBTED = WEIGHTS | {"expect": {"not_null": ["kg"]}}
TEXT = "{{best.0.name}} ships the most."


@pytest.fixture
def ask(serve, with_model):
    def run(*script, given=None, replan=True, **fields):
        provider = serve(*script)
        workspace = with_model(provider, **fields)
        done = workspace.run(given, replan=replan) if given else workspace.ask("Who ships most?", replan=replan)
        return done, [request.text for request in provider.requests]

    return run


def reused(run):
    return {record.step for record in run.steps if record.plan == len(run.plans) and record.reused}


@pytest.mark.parametrize("steps", [["depots", "weights", BEST], [DEPOTS, WEIGHTS, BEST]])
def test_a_failed_step_is_mended_and_those_that_worked_are_kept(ask, steps):
    run, prompts = ask(
        reply(DEPOTS, WEIGHTS, BROKEN), reply(*steps, why="Names are not numbers", params={"n": 1}), TEXT
    )
    assert (run.status, rows(run), reused(run)) == ("answered", [["Corby", 40]], {"depots", "weights"})
    assert [(each.step, each.by, each.reason) for each in run.replans] == [("best", "model", "Names are not numbers.")]
    assert "Step best failed" in prompts[1] and '2: 3, "Corby"' in prompts[1]


def test_a_reply_of_only_the_changed_step_does_not_become_the_whole_plan(ask):
    misspelt = WEIGHTS | {"query": WEIGHTS["query"].replace("SUM(kg)", "SUM(kgs)")}
    run, prompts = ask(reply(DEPOTS, misspelt, BEST), reply(WEIGHTS), TEXT)
    assert (rows(run), run.plans[1].ids) == ([["Corby", 40]], ["depots", "weights", "best"])
    assert "Did you mean kg?" in prompts[1]


def test_the_answer_step_stays_the_answer_however_its_name_was_spelt(ask):
    run, _ = ask(
        reply(DEPOTS, WEIGHTS, BROKEN, sql("SELECT 1 FROM depots"), answer="Best"),
        reply(BEST, "q", "depots", "weights"),
        TEXT,
    )
    assert rows(run) == [["Corby", 40]]


def test_a_changed_parameter_runs_the_steps_that_use_it_again(ask):
    north = sql("SELECT depot_id, name FROM depots WHERE region = $region", "depots", expect={"min_rows": 1})
    first = reply(north, WEIGHTS, BEST, params={"region": "north"})
    look, mended = reply(look=["depots.region"]), reply("depots", "weights", "best", params={"region": "North"})
    run, prompts = ask(first, look, mended, TEXT)
    assert (run.status, rows(run), reused(run)) == ("answered", [["Aston", 30]], {"weights"})
    assert "'North' (2), 'South' (2)" in prompts[2] and open_findings(run) == []
    assert "Hint: If that is what is meant, write 'North'." in prompts[1]


@pytest.mark.parametrize(
    "then", [reply(keep="Deal has no weights yet"), reply("depots", WEIGHTS, "best", why="Deal has no weights yet")]
)
def test_a_finding_that_the_model_accepts_or_hides_stays_a_caveat(ask, then):
    run, _ = ask(reply(DEPOTS, DOUBTED, BEST), then, TEXT)
    assert (run.status, len(run.plans), run.usage.model_calls) == ("qualified", 1, 3)
    assert run.answer.text.startswith("Caveat: weights has no kg") and "Deal has no weights yet" in run.notices[0]


def test_a_repair_that_the_data_proves_comes_first_and_costs_no_call(ask, ops):
    database(
        ops,
        """CREATE TABLE shipments_old AS SELECT 9 AS shipment_id, 4 AS depot_id, '2020-01-01' AS day, 99.0 AS kg;
        DELETE FROM shipments WHERE depot_id = 4""",
    )
    covering = WEIGHTS | {"expect": {"covers": {"depot_id": "depots.depot_id"}}}
    run, _ = ask(reply(DEPOTS, covering, BEST), TEXT)
    assert (run.answer.text, run.usage.model_calls, run.replans[0].by) == ("Deal ships the most.", 2, "data")


def test_replanning_is_bounded(ask):
    attempts = [reply(sql(f"SELECT missing_{number} FROM depots")) for number in range(9)]
    run, prompts = ask(*attempts, limits={"replans": 2})
    assert (run.status, len(run.plans), len(prompts)) == ("failed", 3, 3)
    run, prompts = ask(*attempts, replan=False)
    assert (run.status, len(run.plans), len(prompts)) == ("failed", 1, 1)


def test_replanning_stops_when_it_goes_in_circles(ask):
    one, other = reply(sql("SELECT a FROM depots")), reply(sql("SELECT b FROM depots"))
    run, _ = ask(one, other, one)
    assert (run.status, len(run.plans)) == ("failed", 2) and "had been tried" in run.notices[0]


def test_a_replan_that_fails_loses_nothing(ask):
    run, _ = ask(reply(DEPOTS, DOUBTED, BEST), reply("depots", WEIGHTS, BROKEN), Fail("quota"))
    assert (run.status, rows(run), open_findings(run)) == ("qualified", [["Corby", 40]], ["expectation"])
    assert (run.plans[2], run.replans[-1].by, len(reused(run))) == (run.plans[0], "engine", 3)


def test_the_replanner_may_find_that_there_is_no_answer(ask):
    run, _ = ask(reply(sql("SELECT cost FROM depots")), reply(cannot="Costs are not recorded."))
    assert run.status == "unanswered" and "Costs are not recorded." in run.reason


def test_a_write_is_refused_on_the_record(ask, ops):
    before = ops.read_bytes()
    run, _ = ask(reply(sql("DELETE FROM depots")))
    assert (run.status, run.steps[0].status, ops.read_bytes()) == ("denied", "failed", before)


def test_the_writer_can_ask_for_a_replan(ask):
    counts = sql("SELECT depot_id, COUNT(*) AS kg FROM shipments GROUP BY 1", "weights")
    run, prompts = ask(
        reply(DEPOTS, counts, BEST), "REPLAN: it counts, not weighs", reply("depots", WEIGHTS, "best"), TEXT
    )
    assert (run.status, run.answer.text) == ("answered", "Corby ships the most.")
    assert [call.purpose for call in run.calls] == ["plan", "answer", "replan", "answer"]
    assert "it counts, not weighs" in prompts[2]
    assert [(finding.check, finding.resolved) for finding in run.findings] == [("model_doubt", True)]


@pytest.mark.parametrize(
    ("then", "replan"),
    [
        ([], False),
        ([reply(keep=True)], True),
        ([reply("depots", "weights", BROKEN), Fail("quota")], True),
        ([reply("depots", WEIGHTS | {"query": WEIGHTS["query"] + " ;"}, "best"), TEXT], True),
        ([reply("depots", WEIGHTS | {"query": WEIGHTS["query"] + " ORDER BY 1"}, "best"), Fail("quota")], True),
    ],
    ids=["no re-plan allowed", "plan kept", "re-plan failed", "same plan", "new results unread"],
)
def test_a_writers_doubt_that_is_not_mended_leads_the_answer(ask, then, replan):
    run, _ = ask(reply(DEPOTS, WEIGHTS, BEST), "**REPLAN:** returns are left out", *then, replan=replan)
    assert (run.status, run.answer.writer, open_findings(run)) == ("qualified", "engine", ["model_doubt"])
    assert run.answer.text.split("\n")[0].endswith("returns are left out.")


def test_a_sound_plan_of_ones_own_never_reaches_the_model(ask):
    run, prompts = ask("unused", given=plan(DEPOTS, WEIGHTS, BEST))
    assert (run.status, prompts) == ("answered", [])


def test_a_refused_plan_of_ones_own_stays_refused(ask):
    run, prompts = ask(reply(DEPOTS), given=plan(sql("DROP TABLE depots")))
    assert (run.status, prompts) == ("denied", [])


def test_a_plan_of_ones_own_is_mended_openly(ask):
    run, _ = ask(reply("depots", "weights", BEST), given=plan(DEPOTS, WEIGHTS, BROKEN, review="required"))
    assert (run.planner, run.review, rows(run)) == ("supplied", "pending", [["Corby", 40]])
    assert (run.status, run.usage.model_calls) == ("qualified", 1)
    assert run.answer.text.startswith("Caveat: A model changed this plan")


def test_a_model_cannot_drop_an_authors_exclusion(ask):
    choice = {"id": "choice", "kind": "decide", "from": "depots", "option": "name", "expect": {"min_rows": 4}}
    run, _ = ask(reply("depots", choice), given=plan(DEPOTS, choice | {"exclude": [{"when": "name = 'Aston'"}]}))
    assert [name for _, name in rows(run)] == ["Brigg", "Corby", "Deal"]


def test_a_model_cannot_withdraw_an_authors_expectation(ask):
    run, prompts = ask(reply("depots", WEIGHTS, "best"), given=plan(DEPOTS, DOUBTED, BEST))
    assert (run.status, len(run.plans)) == ("qualified", 1) and "as the plan's author wrote them" in prompts[1]


@pytest.mark.parametrize(("order", "status", "calls"), [("desc", "answered", 2), ("asc", "qualified", 3)])
def test_a_second_reading_is_a_caveat_only_if_it_changes_the_choice(ask, order, status, calls):
    def decide(id, order, **fields):
        rank = [{"by": "kg", "order": order}]
        return {"id": id, "kind": "decide", "from": "weights", "option": "depot_id", "rank": rank, "take": 1, **fields}

    other = decide("other", order, goal="if less is better")
    choice = decide("choice", "desc", expect={"covers": {"depot_id": "other.depot_id"}})
    kept = [reply(keep="Both are fair.")] * (calls - 2)
    run, _ = ask(reply(WEIGHTS, other, choice), *kept, "Depot {{choice.0.depot_id}}.")
    assert (run.status, run.usage.model_calls, run.answer.writer) == (status, calls, "model")
    caveat = "Caveat: choice does not choose 2, unlike other (if less is better)."
    assert run.answer.text.startswith(caveat) == (status == "qualified")


RATE = "SELECT SUM(depot_id) / COUNT(*) FROM shipments"


def test_a_model_cannot_accept_a_finding(ask):
    run, _ = ask(reply(sql(RATE, accept={"integer_division": "It is fine."})), TEXT, TEXT)
    assert (rows(run), run.plans[0].steps[0].accept) == ([[2.2]], {})


def test_a_repair_that_a_model_undoes_is_not_made_again(ask):
    doubted = {"expect": {"min_rows": 2}}
    undone = reply(sql(f"{RATE} WHERE 1 = 1", **doubted), why="Another way")
    run, _ = ask(reply(sql(RATE, **doubted)), undone, reply(keep="No more to try"), TEXT, TEXT)
    assert [change.by for change in run.replans] == ["data", "model"]
    assert "integer_division" in open_findings(run)
