"""A model's plans from the cache. The model is a scripted mock."""

import json

import pytest
from providers import Fail
from support import database, open_findings, plan, reply, rows, sql, write

QUESTION = "Who ships most?"
BEST = sql("SELECT name, SUM(kg) AS kg FROM depots JOIN shipments USING (depot_id) GROUP BY 1 ORDER BY 2 DESC LIMIT 1")
BROKEN = sql("SELECT weight FROM shipments")
UNMET = sql("SELECT kg FROM shipments", expect={"not_null": ["kg"]})
DOUBTED = sql("SELECT COUNT(*) / 2 AS half, COUNT(*) AS n FROM shipments WHERE kg <> 10")
PEOPLE = {
    "roles": {"all": {"ops": {"tables": ["*"]}, "may_review": True}},
    "users": {"ann": {"roles": ["all"]}, "bo": {"roles": ["all"]}},
}


@pytest.fixture
def asking(serve, configured, ops):
    """A function that asks the question of a model with this script. Its `workspace` is where."""

    def start(*script, settings=(), **fields):
        usual = {"sources": {"ops": str(ops)}, "model": serve(*script, **dict(settings)).entry, "answer_model": "none"}
        workspace = configured(**usual | fields)

        def ask(question=QUESTION, **options):
            return workspace.ask(question, planner="model", **options)

        ask.workspace = workspace
        return ask

    return start


def purposes(run):
    return [call.purpose for call in run.calls]


def test_asking_again_costs_no_planning_call_and_the_answer_is_written_anew(asking):
    texts = ["{{q.0.name}} ships the most.", "The most is shipped by {{q.0.name}}."]
    ask = asking(reply(BROKEN), reply(BEST), *texts, answer_model=None)
    first, again = ask(), ask()
    assert (purposes(first), purposes(again)) == (["plan", "replan", "answer"], ["answer"])
    assert (again.planner, again.plans, again.plan_cached.at) == ("model", first.plans[1:], first.started)
    assert again.checks and again.status == "answered" and again.answer.writer == "model"
    assert again.answer.text.startswith("The most is shipped by Corby.\n\nThe model's plan came from a cache, and was")
    assert all(claim.verified for claim in ask.workspace.verify(again.id, again.answer.text))
    assert again.exchanges[0].turns[0].count("cache") == 0


def test_another_question_date_user_or_way_of_asking_is_planned_by_itself(asking):
    ask = asking(reply(BEST), **PEOPLE)
    ask()
    others = [
        {"question": "Who ships least?"},
        {"as_of": "2024-01-01"},
        {"user": "ann"},
        {"user": "bo"},
        {"meanings": {"ships": "shipments.kg"}},
        {"replan": False},
        {"fresh": True},
    ]
    assert [purposes(ask(**each)) for each in others] == [["plan"]] * len(others)
    assert purposes(ask()) == []


def test_a_follow_up_is_kept_with_its_conversation(asking):
    ask = asking(reply(BEST), reply(BEST), reply(BEST, read_as="Who ships most in the North?"))
    one, other = ask(), ask("Who weighs most?")
    first, again = (ask("and in the North?", follows=one.id) for _ in range(2))
    assert (again.read_as, purposes(again)) == (first.read_as, []) and first.read_as == "Who ships most in the North?"
    assert purposes(ask("and in the North?", follows=other.id)) == ["plan"]


def test_a_change_to_a_document_that_the_plan_does_not_read_is_seen_too(asking, ops, tmp_path):
    docs = write(tmp_path / "docs", {"a.md": "# Depots\n\nThey ship."})
    ask = asking(reply(BEST), sources={"ops": str(ops), "docs": str(docs)})
    assert [purposes(ask()), purposes(again := ask()), list(again.provenance.sources)] == [["plan"], [], ["ops"]]
    write(docs, {"b.md": "# Shipping\n\nCount parcels."})
    assert purposes(ask()) == ["plan"]


def test_a_finding_that_the_model_let_stand_is_found_again_and_not_asked_about_again(asking):
    ask = asking(reply(DOUBTED), reply(keep="One is not weighed yet"))
    first, again = ask(), ask()
    assert (purposes(first), purposes(again), again.status) == (["plan", "replan"], [], "qualified")
    assert again.findings == first.findings


def test_a_repair_is_made_and_shown_each_time(asking, ops):
    database(ops, "INSERT INTO depots VALUES (5, 'Ely', 'north'), (6, 'Frome', 'North ')")
    ask = asking(reply(sql("SELECT COUNT(*) AS depots FROM depots WHERE region = 'North'")))
    first, again = ask(), ask()
    assert again.plan_cached and again.replans == first.replans != [] and rows(again) == [[4]]


def test_a_small_models_plan_keeps_its_doubt(asking):
    ask = asking(BEST["query"], settings={"simple": True})
    first, again = ask(), ask()
    assert again.plan_cached and again.findings == first.findings and open_findings(again) == ["model_doubt"]


def test_a_plan_that_failed_or_that_the_writer_doubted_is_not_kept(asking):
    for step in (BROKEN, UNMET):
        failing = asking(reply(step))
        assert [run.plan_cached for run in (failing(), failing())] == [None, None]
    doubted = asking(reply(BEST), "REPLAN: it should count parcels", reply(keep="No"), reply(BEST), answer_model=None)
    assert open_findings(doubted()) == ["model_doubt"] and doubted().plan_cached is None


def test_a_fallback_models_plan_is_not_taken_for_the_first_choices(asking, serve):
    models = [serve(Fail("wrong_key"), reply(BEST)).entry, serve(reply(BEST)).entry | {"name": "openai:other"}]
    ask = asking(model=models)
    assert [[call.model for call in ask().calls] for _ in range(3)] == [["openai:other"], ["openai:gpt-4o"], []]


def test_a_kept_plan_is_held_for_review_again_and_is_dropped_once_a_run_of_it_is_rejected(asking, tmp_path):
    playbook = json.dumps(plan(BEST, name="best", asks=["Which depot is best?"], review="required"))
    ask = asking(reply(playbook="best"), playbooks=str(write(tmp_path / "books", {"best.yaml": playbook})), **PEOPLE)
    ask.workspace.approve(ask(user="ann").id, "Fine.", "bo")
    again = ask(user="ann")
    assert again.plan_cached and again.review == "pending" and again.provenance.playbook.name == "best"
    ask.workspace.reject(again.id, "Wrong depots.", "bo")
    assert purposes(ask(user="ann")) == ["plan"]


@pytest.mark.parametrize("which", [0, 1])
def test_a_bad_rating_of_any_run_of_it_drops_it_and_so_does_erasing_one(asking, which):
    ask = asking(reply(BEST))
    runs = [ask(), ask()]
    ask.workspace.give_feedback(runs[which].id, "good")
    assert purposes(ask()) == []
    ask.workspace.give_feedback(runs[which].id, "bad")
    assert purposes(ask()) == ["plan"]
    ask.workspace.erase(runs[which].id)
    assert purposes(ask()) == ["plan"]


def test_a_plan_on_a_source_with_no_version_lasts_only_for_its_time_limit(asking, ops, later, monkeypatch):
    monkeypatch.setattr("groundplan.workspace.caching.versions._has_a_log", lambda _: True)
    usual = asking(reply(BEST))
    assert [purposes(usual()), purposes(usual())] == [["plan"], ["plan"]]
    ask = asking(reply(BEST), sources={"ops": {"url": str(ops), "cache_age": "10m"}})
    assert ask().plan_cached is None and ask().plan_cached.unchanged is False
    later(minutes=11)
    assert purposes(ask()) == ["plan"]


def test_nothing_is_kept_or_recalled_while_a_source_is_down(asking, ops, tmp_path):
    other = database(tmp_path / "other.sqlite", "CREATE TABLE t (n INTEGER)")
    ask = asking(reply(BEST | {"source": "ops"}), sources={"ops": str(ops), "other": str(other)})
    assert [purposes(ask()), purposes(ask())] == [["plan"], []]
    other.unlink()
    assert [purposes(ask()), purposes(ask())] == [["plan"], ["plan"]]
