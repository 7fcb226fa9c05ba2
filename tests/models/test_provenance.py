"""What a run records of its models, and how it is replayed without them. The provider is a mock."""

import json

import pytest
from providers import Fail
from support import extraction, reply, rows, sql, write

QUOTE = "A depot's audits must be at least one year apart."
READ = json.dumps({"found": [{"passage": 1, "quote": QUOTE, "value": 12}]})
GAP = "What is the gap between a depot's audits, in months?"


def test_a_run_holds_each_request_and_reply_but_no_key(serve, with_model):
    planned = reply(sql("SELECT COUNT(*) AS depots FROM depots"))
    refusing, provider = serve(Fail("wrong_key")), serve(planned, "There are 4 depots.")
    workspace = with_model(refusing, provider)
    run = workspace.ask("How many depots are there?", planner="model")
    failed, *answered = run.exchanges
    assert (failed.reply, bool(failed.failure), answered[0].reply) == (None, True, planned)
    for exchange, request in zip(answered, provider.requests, strict=True):
        assert all(part in request.text for part in (exchange.instructions, *exchange.turns))
    assert provider.requests[0].key not in workspace.get_run(run.id).model_dump_json()

    assert workspace.replay(run.id).confirmed
    assert len(provider.requests) == len(answered)


@pytest.mark.parametrize(
    ("files", "state"),
    [
        ({"menu.md": "Soup is served at noon."}, "same"),
        ({"audits.md": "Depots are looked at whenever the board sees fit; audits follow."}, "unknown"),
        ({"memo.md": "The gap between a depot's audits is 9 months."}, "changed"),
    ],
)
def test_a_value_that_a_model_read_stands_only_while_the_documents_bear_it_out(library, serve, tmp_path, files, state):
    provider = serve(READ)
    workspace = library({"audits.md": QUOTE}, model=provider.entry)
    run = workspace.run(extraction(GAP))
    write(tmp_path / "docs", files)
    replay = workspace.replay(run.id)
    assert (rows(run)[0][0], replay.numbers, replay.changed, len(provider.requests)) == (12, state, state != "same", 1)
    assert any("was kept" in line for line in replay.context) == (state == "same")
    if state == "unknown":
        assert "cannot be confirmed without one" in replay.differences[0].after


def test_a_models_plan_becomes_a_playbook_that_needs_no_model(serve, with_model, tmp_path):
    (tmp_path / "playbooks").mkdir()
    provider = serve(reply(sql("SELECT MIN(name) AS depot FROM depots WHERE region = 'North'")), "It is Aston.")
    workspace = with_model(provider, playbooks="playbooks")
    workspace.save_playbook(workspace.ask("Which depot heads the North?", planner="model").id, force=True)
    run = workspace.ask("Which depot heads the South?")
    assert (run.planner, rows(run), run.exchanges) == ("playbook", [["Corby"]], [])
