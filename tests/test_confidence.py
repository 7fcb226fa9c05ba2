"""The confidence figure: when there is one, what lowers it, and its reasons."""

from itertools import product

import pytest
from support import DEPOTS, compute, database, plan, sql, write

from groundplan import Workspace
from groundplan.answering.calibration import LOOKUPS, QUERIES, query_signals
from groundplan.answering.confidence import with_confidence
from groundplan.core.run import Replan

LONG = "Could you please tell me what is the total kg of all of the shipments in each region?"


@pytest.fixture(scope="module")
def ops(tmp_path_factory):
    folder = tmp_path_factory.mktemp("confidence")
    with Workspace(database(folder / "ops.sqlite", DEPOTS), home=folder / "home") as workspace:
        yield workspace


def says(run, words):
    return any(words in reason for reason in run.answer.confidence_reasons)


@pytest.mark.parametrize(
    ("question", "risks", "words"),
    [
        ("How many depots are there?", {}, "left no caveat open"),
        ("total kg by region", {"joins": 1}, "several tables"),
        (LONG, {"joins": 1, "length": 1}, "question is long"),
        ("total kg in 2019", {"doubt": 1}, "uncovered_period in result"),
    ],
)
def test_each_risk_of_a_query_lowers_the_figure_and_is_told(ops, question, risks, words):
    run = ops.ask(question)
    assert run.answer.confidence == QUERIES.figure(dict.fromkeys(QUERIES.costs, 0) | risks)
    assert says(run, words) and says(run, "benchmark questions")


@pytest.mark.parametrize("calibration", [QUERIES, LOOKUPS])
def test_no_risk_raises_the_figure(calibration):
    for amounts in product(range(3), repeat=len(calibration.costs)):
        signals = dict(zip(calibration.costs, amounts, strict=True))
        for name in signals:
            assert 0 <= calibration.figure(signals | {name: signals[name] + 1}) <= calibration.figure(signals) < 1


def test_an_unverified_claim_or_a_check_not_run_counts_as_a_warning_does(ops):
    run = ops.ask("How many depots are there?")
    answer, step = run.answer, run.plans[0].steps[0]
    unverified = answer.model_copy(update={"claims": [answer.claims[0].model_copy(update={"verified": False})]})
    unchecked = run.model_copy(update={"checks": [run.checks[0].model_copy(update={"outcome": "not_run"})]})
    cases = (run, answer), (run, unverified), (unchecked, answer)
    assert [query_signals(*each, step, "sqlite")["doubt"] for each in cases] == [0, 1, 1]


def test_an_empty_answer_has_no_figure(ops):
    run = ops.ask("Which shipments have kg above 1000?")
    assert (run.answer.rows, run.answer.confidence) == ([], None)
    assert says(run, "empty answer")


def test_a_supplied_plan_has_reasons_and_no_figure(ops):
    run = ops.run(plan(sql("SELECT name FROM depots", expect={"max_rows": 1})))
    assert run.answer.confidence is None
    assert says(run, "a plan that was supplied") and says(run, "expectation in q")
    assert not says(run, "no caveat")


@pytest.mark.parametrize(
    ("changes", "writer", "why"),
    [
        ({"planner": "playbook"}, "engine", "the playbook"),
        ({"planner": "model"}, "engine", "a model planned this"),
        ({"replans": [Replan(plan=2, step="result", reason="Better.", by="model")]}, "engine", "a model planned this"),
        ({}, "model", "a model worded this"),
    ],
)
def test_what_the_rules_did_not_do_alone_has_no_figure(ops, changes, writer, why):
    run = ops.ask("How many depots are there?").model_copy(update=changes)
    answer = with_confidence(run.answer.model_copy(update={"writer": writer}), run, None, has_default_encoders=True)
    assert answer.confidence is None
    assert why in answer.confidence_reasons[0]


@pytest.mark.parametrize(("second", "is_close"), [(98, True), (50, False)])
def test_a_close_choice_and_missing_values_are_reasons(ops, second, is_close):
    options = compute(f"SELECT * FROM (VALUES ('x', 100), ('y', {second}), ('z', NULL)) t(name, a)")
    choice = {"id": "choice", "kind": "decide", "from": "c", "option": "name", "rank": [{"by": "a"}], "take": 1}
    run = ops.run(plan(options, choice))
    assert says(run, "runner-up is within 5%") == is_close
    assert says(run, "missing for 1 eligible option.")


@pytest.mark.parametrize("settings", [{}, {"reranker": None}])
def test_a_lookup_has_a_figure_only_with_the_default_encoders(configured, tmp_path, encoders, settings):
    pages = {"leave.md": "# Leave\n\nStaff get 25 days of annual leave.", "parking.md": "# Parking\n\nUse the yard."}
    write(tmp_path / "policies", pages)
    workspace = configured(sources={"policies": "policies"}, **{**encoders, **settings})
    run = workspace.ask("How many days of annual leave do staff get?")
    assert run.answer.confidence == (None if settings else LOOKUPS.figure({"doubt": 0, "rivals": 0}))
    assert says(run, "default encoders" if settings else "word for word")
