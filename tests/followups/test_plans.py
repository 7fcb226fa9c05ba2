"""Follow-ups to playbooks, supplied plans and look-ups."""

from pathlib import Path

import pytest
from support import plan, rows, sql

VISIT = "Which two outlets should we visit next?"


def test_a_playbook_runs_again_with_other_parameters(talk):
    south = talk(VISIT, "and only the South?")
    assert (south.planner, rows(south)) == ("playbook", [["Abbey"], ["Quay"]])
    one = talk("just 1", "what about the West?", after=south)
    assert rows(one) == [["Ridge"]]
    assert talk(one.read_as).plans[0].arguments == {"n": 1, "region": "West"}
    assert rows(talk("all regions", after=one)) == [["Market"]]


def test_a_playbook_is_followed_up_in_roundabout_words(talk):
    assert rows(talk(VISIT, "thanks, do the South next", "one is enough")) == [["Abbey"]]
    assert {talk(VISIT, each).status for each in ("put the South back", "leave the South out")} == {"unanswered"}


def test_parameters_that_were_given_carry_over(talk):
    run = talk("in the North", after=talk(VISIT, params={"n": 1}))
    assert rows(run) == [["Market"]]
    assert "n = 1" in run.read_as


@pytest.mark.parametrize(
    "question",
    ["except the North", "bottom 3", "by month", "in 2023", "which of those are in the North?", "North and South"],
)
def test_what_no_parameter_takes_is_refused(talk, question):
    run = talk(VISIT, question)
    assert (run.status, run.plans) == ("unanswered", [])
    assert "Its parameters: n and region." in run.reason


def test_a_follow_up_is_held_for_review_as_its_playbook_is(talk):
    run = talk("Whose pay should we raise?", "3")
    assert (len(rows(run)), run.review) == (3, "pending")


def test_a_supplied_plan_keeps_its_own_steps(shop, talk):
    query = "SELECT store_name FROM stores WHERE floor_sqm < 600 ORDER BY floor_sqm LIMIT $n"
    edited = shop.run(plan(sql(query), question="List the stores", params={"n": 1}))
    more = talk("make it 2", after=edited)
    assert (more.planner, rows(more)) == ("supplied", [["Mill"], ["Quay"]])
    assert talk("only the North", after=edited).status == "unanswered"  # the rules would lose the edit


def test_a_failed_run_can_be_followed_up(shop, talk):
    query = "SELECT CASE WHEN $n > 1 THEN 7 ELSE abs(-9223372036854775807 - 1) END FROM stores LIMIT $n"
    failed = shop.run(plan(sql(query), params={"n": 1}))
    assert failed.status == "failed"
    assert rows(talk("2", after=failed)) == [[7], [7]]


def test_a_value_must_play_its_parameters_part(shop, talk):
    query = "SELECT store_name FROM stores WHERE region <> $region AND floor_sqm > $floor ORDER BY 1"
    params = {"region": {"default": "West", "values": "shop.stores.region"}, "floor": 500}
    first = shop.run(plan(sql(query), question="List the stores over 500 sqm, except the West", params=params))
    assert talk("what about the North?", after=first).read_as == "List the stores over 500 sqm, except the North"
    assert rows(talk("over 900", after=first)) == [["Market"]]
    assert {talk(each, after=first).status for each in ("only the North", "under 900", "and 2023?")} == {"unanswered"}


@pytest.mark.parametrize(
    ("question", "whole", "quoted"),
    [
        ("and for contractors?", "How long is parental leave for contractors?", "four weeks"),
        ("what about sick leave?", "How long is sick leave?", "ten days"),
    ],
)
def test_a_look_up_is_made_again_in_other_words(talk, question, whole, quoted):
    run = talk("How long is parental leave?", question)
    assert run.read_as == whole
    assert quoted in run.answer.passages[0].text


def test_a_look_up_keeps_the_words_that_a_frame_would_drop(talk):
    first = talk("How long is parental leave?")
    assert talk("and if I use contractors?", after=first).read_as == "How long is parental leave if I use contractors?"
    assert talk("How does sick leave look?", after=first).read_as is None
    assert talk("forget sick leave", after=first).status == "unanswered"


def test_passages_that_ignore_the_follow_up_are_no_answer(talk):
    run = talk("How long does parental leave last for employees?", "and in Spain?")
    assert run.status == "unanswered"
    assert 'do not mention "Spain"' in run.reason


def test_a_follow_up_is_saved_as_its_whole_question(shop, talk):
    saved = shop.save_playbook(talk("How many products are in Garden?", "and Kitchen?").id, "ranges")
    try:
        run = talk("How many products are in Living?")
        assert (run.planner, rows(run)) == ("playbook", [[3]])
    finally:
        Path(saved.path).unlink()
