"""What a model is shown of a conversation. Its replies here are mocks."""

import json

import pytest
from support import database, reply, rows, sql

COUNT = "SELECT COUNT(*) AS shipments FROM shipments"
HEAVY = f"{COUNT} WHERE kg > 15"
WHOLE = "How many of the shipments were heavy?"


def planned(query, **fields):
    """A plan when one is asked for. The writer gets a reply that it cannot use, so the engine writes."""
    return lambda request: reply(sql(query), **fields) if "You plan" in request.text else "{}"


def plannings(provider):
    return [each for each in provider.requests if "You plan" in each.text]


def test_the_model_gets_the_earlier_questions_and_the_last_plan_in_its_one_call(serve, with_model):
    workspace = with_model(provider := serve(planned(HEAVY, read_as=WHOLE)))
    first = workspace.ask("How many shipments are there?")
    north = workspace.ask("in the North", follows=first.id, planner="rules")
    run = workspace.ask("and the heavy ones?", follows=north.id)
    (asked,) = plannings(provider)
    assert f"1. {first.question}\n2. {north.read_as}\n" in asked.text
    assert json.dumps(north.plans[0].steps[0].query) in asked.text
    assert "read_as" in asked.schema["properties"]
    assert not any(each.id in request.text for each in (first, north) for request in provider.requests)
    assert (run.read_as, rows(run)) == (WHOLE, [[2]])
    assert WHOLE in provider.requests[-1].text
    assert "heavy ones" not in provider.requests[-1].text


def test_a_whole_question_is_sent_as_if_it_followed_nothing(serve, with_model):
    workspace = with_model(provider := serve(planned(HEAVY)))
    first = workspace.ask("How many heavy shipments are there?")
    again = workspace.ask(first.question, follows=first.id, fresh=True)
    alone, following = plannings(provider)
    assert alone.body == following.body
    assert "read_as" not in json.dumps(alone.body)
    unsaid = workspace.ask("and the light ones?", follows=again.id)
    assert unsaid.read_as == "How many heavy shipments are there? Then: and the light ones?"


def test_the_answer_to_a_models_question_is_sent_with_that_question(serve, with_model):
    workspace = with_model(provider := serve(reply(ask="By weight or by number?"), planned(COUNT)))
    unclear = workspace.ask("Which depot is doing well?")
    assert workspace.ask("by number", follows=unclear.id).answer
    assert "By weight or by number?" in plannings(provider)[1].text


def test_nothing_of_a_run_on_a_source_that_is_kept_local_is_sent(serve, with_model, ops, tmp_path):
    vault = database(tmp_path / "vault.sqlite", "CREATE TABLE zzbars (grams INT); INSERT INTO zzbars VALUES (5);")
    sources = {"ops": str(ops), "vault": {"url": str(vault), "remote_models": False}}
    workspace = with_model(provider := serve(planned(HEAVY)), sources=sources)
    kept = workspace.ask("How many zzbars are there?")
    assert "No model was asked" in workspace.ask("and the heavy ones?", follows=kept.id).reason
    assert not provider.requests
    workspace.ask("and the heavy ones?", follows=workspace.ask("How many shipments are there?", follows=kept.id).id)
    assert plannings(provider)
    assert not any("zzbars" in each.text for each in provider.requests)


@pytest.mark.parametrize("redact", [False, True])
def test_earlier_turns_are_redacted(serve, with_model, redact):
    address = "kim@example.org"
    workspace = with_model(provider := serve(planned(f"{COUNT} WHERE '{address}' <> ''")), redact=redact)
    first = workspace.ask(f"How many shipments did {address} sign for?")
    workspace.ask("and the heavy ones?", follows=first.id)
    assert plannings(provider)[-1].text.count(address) == (0 if redact else 2)
