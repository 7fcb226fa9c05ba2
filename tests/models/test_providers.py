"""Each habit of real providers, through the real clients, against a mock that speaks their wire formats."""

import asyncio
import json
import os

import pytest
from providers import Broken, CutShort, Fail, Provider, Refused, Say, Silent
from support import cli, database, reply, rows, sql

from groundplan import GroundplanError, Workspace

QUESTION = "How many depots does the firm run?"  # in words that the rules leave to a model
COUNT = "SELECT COUNT(*) AS n FROM depots"
PLAN = reply(sql(COUNT))
WRONG = reply(sql("SELECT COUNT(*) AS n FROM shipments"))
TEXT = "There are {{q.0.n}} depots in all."


@pytest.fixture(params=["openai", "anthropic", "google"])
def wire(request):
    return request.param


@pytest.fixture
def ask(serve, with_model, wire):
    def run(*script, limits=None, on_event=None, **settings):
        provider = serve(*script, wire=wire, **settings)
        return with_model(provider, limits=limits or {}).ask(QUESTION, on_event=on_event), provider.requests

    return run


def test_a_question_costs_two_calls(ask):
    run, requests = ask(PLAN, TEXT)
    assert (run.status, run.planner, run.answer.text) == ("answered", "model", "There are 4 depots in all.")
    assert [call.purpose for call in run.calls] == ["plan", "answer"]
    assert run.usage.input_tokens == sum(len(request.text) // 4 for request in requests)
    assert run.usage.output_tokens == len(PLAN) // 4 + len(TEXT) // 4
    assert [(request.key, request.streamed) for request in requests] == [(os.environ["TEST_KEY"], True)] * 2


def test_a_plans_schema_goes_only_where_open_objects_can_be_enforced(ask, wire):
    _, requests = ask(PLAN, TEXT)
    assert [request.schema is not None for request in requests] == [wire != "anthropic", False]


@pytest.mark.parametrize("simple", [True, False])
def test_no_json_schema_support(ask, wire, simple):
    first = json.dumps({"query": COUNT}) if simple else PLAN
    run, requests = ask(lambda request: Fail("no_schema") if request.schema else first, simple=simple)
    assert rows(run) == [[4]]
    asked = [request.schema is not None for request in requests]
    assert asked.count(True) == (simple or wire != "anthropic")


@pytest.mark.parametrize("wire", ["openai"])
def test_a_server_that_fails_on_a_schema_is_asked_without(ask):
    assert rows(ask(lambda request: Fail("overloaded") if request.schema else PLAN)[0]) == [[4]]


@pytest.mark.parametrize(
    "said",
    [
        f"Here is the plan:\n```json\n{PLAN}\n```\nIt counts {{all}} depots.",
        f"<think>Perhaps {WRONG}. No.</think>\n{PLAN}",
        f"Perhaps {WRONG}. No.\n</think>\n\n```\n{PLAN}\n```",
        f"<think>Perhaps {WRONG}. No, this: {PLAN}",
        Say(PLAN, thinking=f"Perhaps {WRONG}"),
    ],
    ids=["fenced", "reasoning", "never opened", "never closed", "native reasoning"],
)
def test_the_plan_is_found_in_what_the_model_wrote(ask, said):
    run, requests = ask(said, TEXT)
    assert (rows(run), len(requests)) == ([[4]], 2)


@pytest.mark.parametrize("said", [f"<think>Say 77.</think>{TEXT}", f"Say 77. </think> {TEXT}"])
def test_reasoning_stays_out_of_the_answer(ask, said):
    events = []
    run, _ = ask(PLAN, said, on_event=events.append)
    assert run.answer.text == "There are 4 depots in all."
    assert not any("77" in event.text for event in events if event.event == "writing")


def test_reasoning_that_never_closes_is_no_answer(ask):
    run, _ = ask(PLAN, f"<think>I might say: {TEXT}")
    assert (run.answer.writer, run.answer.text) == ("engine", "N: 4.")


def test_output_cut_short_is_never_used_even_if_it_parses(ask):
    run, requests = ask(CutShort(WRONG), PLAN, CutShort("There are not {{q.0.n}}"), TEXT)
    assert (rows(run), run.answer.text, run.usage.model_calls) == ([[4]], "There are 4 depots in all.", 4)
    assert "cut off" in requests[1].text


def test_output_that_is_always_cut_short_names_the_setting(ask):
    run, requests = ask(CutShort(PLAN[:20]), max_tokens=50)
    assert (run.status, [request.max_tokens for request in requests]) == ("unanswered", [50, 50])
    assert "max_tokens" in run.reason


@pytest.mark.parametrize(
    ("wire", "kind"),
    [
        *((wire, "overflow") for wire in ("openai", "anthropic", "google")),
        *(("openai", f"{server}_overflow") for server in ("vllm", "llamacpp", "lmstudio")),
    ],
)
def test_after_a_context_overflow_the_model_is_shown_less(ask, ops, kind):
    columns = ", ".join(f"measure_{number} INTEGER" for number in range(12))
    database(ops, "".join(f"CREATE TABLE log_{number} ({columns});" for number in range(80)))

    def model(request):
        return Fail(kind) if len(request.text) > 9000 else TEXT if "# Results" in request.text else PLAN

    run, requests = ask(model)
    sizes = [len(request.text) for request in requests[:-1]]
    assert (rows(run), sizes) == ([[4]], sorted(set(sizes), reverse=True))
    assert len(sizes) > 1 and "CREATE TABLE depots" in requests[-2].text and "not shown" in requests[-2].text
    assert "shown less" in run.notices[0]


@pytest.mark.parametrize("wire", ["openai"])
def test_a_reply_to_a_prompt_that_the_server_silently_clipped_is_not_used(ask, ops):
    database(ops, "".join(f"CREATE TABLE log_{number} (entry_id INTEGER, memo TEXT);" for number in range(200)))
    run, _ = ask(lambda request: Say(WRONG if len(request.text) // 4 > 2048 else PLAN, context=2048))
    assert rows(run) == [[4]] and "shown less" in run.notices[0]


def test_a_context_too_small_for_a_plan_gets_a_simple_request(ask):
    run, _ = ask(lambda request: Fail("overflow") if len(request.text) > 2000 else json.dumps({"query": COUNT}))
    assert (rows(run), run.status) == ([[4]], "qualified")


def test_a_context_too_small_for_anything_ends_the_attempts(ask):
    run, requests = ask(Fail("overflow"))
    assert run.status == "unanswered" and "cannot hold the prompt" in run.reason
    assert len(requests) <= 4


def test_retry_after_is_honoured(ask):
    run, requests = ask(Fail("rate_limit", retry_after=1), PLAN, TEXT)
    assert (rows(run), run.usage.model_calls) == ([[4]], 2)
    assert requests[1].at - requests[0].at >= 1


def test_a_long_retry_after_is_not_waited_for(ask):
    run, requests = ask(Fail("rate_limit", retry_after=3600))
    assert (run.status, len(requests)) == ("unanswered", 1)
    assert "rate-limited" in run.reason and "3600 s" in run.reason


@pytest.mark.parametrize(
    ("failure", "attempts", "cause"),
    [
        (Fail("overloaded"), 3, "not available"),
        (Fail("quota"), 1, "out of quota"),
        (Fail("no_model"), 1, "not found"),
        (Refused(), 1, "refused"),
    ],
)
def test_only_what_may_pass_is_retried(ask, failure, attempts, cause):
    run, requests = ask(failure)
    assert (run.status, len(requests)) == ("unanswered", attempts)
    assert cause in run.reason


@pytest.mark.parametrize("how", ["dropped", "ended", "error"])
def test_a_broken_stream_is_started_again(ask, how):
    run, _ = ask(Broken(WRONG, how), PLAN, Broken("There are not {{q.0.n}} depots. ", how), TEXT)
    assert (rows(run), run.answer.text) == ([[4]], "There are 4 depots in all.")


def test_an_answer_that_always_breaks_is_written_by_the_engine(ask):
    events = []
    run, _ = ask(PLAN, Broken("There are {{q.0.n}} depots. That is ", "dropped"), on_event=events.append)
    assert (run.status, run.answer.writer, run.answer.text) == ("answered", "engine", "N: 4.")
    assert "broke off" in run.notices[-1]
    assert [event.text for event in events if event.event == "writing"][-1] == ""


@pytest.mark.parametrize("wire", ["openai"])
@pytest.mark.parametrize("streamed", [Fail("no_stream"), Broken(PLAN, "ended")])
def test_a_server_that_cannot_stream_is_asked_without(ask, streamed):
    whole = iter([PLAN, TEXT])
    run, _ = ask(lambda request: streamed if request.streamed else next(whole))
    assert run.answer.text == "There are 4 depots in all."


def test_a_wrong_key_is_named_but_never_shown(ask, tmp_path):
    run, requests = ask(Fail("wrong_key"))
    assert (run.status, len(requests)) == ("unanswered", 1)
    assert "did not accept the key in TEST_KEY" in run.reason
    stored = b"".join(path.read_bytes() for path in tmp_path.glob(".groundplan/store*"))
    assert run.id.encode() in stored and os.environ["TEST_KEY"].encode() not in stored


@pytest.mark.parametrize(("key", "cause"), [("", "has no key: set TEST_KEY"), ("sk-\u200bx", "no key has")])
def test_nothing_is_sent_without_a_usable_key(ask, monkeypatch, key, cause):
    monkeypatch.setenv("TEST_KEY", key)
    run, requests = ask(PLAN)
    assert cause in run.reason and not requests


def test_a_providers_key_is_not_sent_to_another_address(ask, monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "GOOGLE_API_KEY"):
        monkeypatch.setenv(name, "sk-secret")
    run, requests = ask(PLAN, TEXT, api_key_env=None)
    assert rows(run) == [[4]] and "sk-secret" not in str([request.headers for request in requests])


def test_a_silent_server_times_out(ask):
    run, _ = ask(Silent(60), timeout=0.3)
    assert "was silent for 0.3 s" in run.reason


@pytest.mark.parametrize("wire", ["openai"])
@pytest.mark.parametrize(
    ("limits", "script", "sent"),
    [
        ({"model_calls": 2}, "no plan", 2),
        ({"model_tokens": 500}, PLAN, 0),
        ({"model_tokens": 3000}, "and on " * 1000, 1),
        ({"model_seconds": 5}, Silent(60), 1),
    ],
    ids=["calls", "tokens to read", "tokens written", "seconds"],
)
def test_budgets(ask, limits, script, sent):
    run, requests = ask(script, limits=limits)
    assert (run.status, len(requests)) == ("unanswered", sent)
    assert f"limits.{next(iter(limits))}" in run.reason


def test_a_budget_spent_on_the_plan_still_gives_an_answer(ask):
    run, _ = ask(PLAN, limits={"model_calls": 1})
    assert (run.status, rows(run), run.answer.writer) == ("answered", [[4]], "engine")


def test_fallbacks_are_tried_in_order_and_a_dead_one_only_once(serve, with_model):
    dead, useless = serve(Fail("wrong_key")), serve("I like depots.", wire="google")
    good = serve(PLAN, TEXT, wire="anthropic")
    run = with_model(dead, useless, good, answer_model=[dead.entry, good.entry]).ask(QUESTION)
    assert (run.answer.writer, [len(each.requests) for each in (dead, useless, good)]) == ("model", [1, 3, 2])
    assert [notice.rpartition("to ")[2] for notice in run.notices] == [f"{p.entry['name']}." for p in (useless, good)]


def test_a_server_that_is_down_is_named(serve, with_model):
    with Provider("openai", PLAN) as stopped:
        stopped.entry = {"name": "llama3:8b", "base_url": stopped.url}
    run = with_model(stopped).ask(QUESTION, planner="model")
    assert (run.status, run.reason) == ("failed", f"The model llama3:8b cannot be reached at {stopped.url}.")


def test_separate_models_plan_and_answer(serve, with_model):
    planner, writer = serve(PLAN), serve(TEXT, wire="anthropic")
    run = with_model(planner, answer_model=writer.entry).ask(QUESTION)
    assert [(call.purpose, call.model) for call in run.calls] == [
        ("plan", planner.entry["name"]),
        ("answer", writer.entry["name"]),
    ]
    assert with_model(planner, answer_model="none").ask(QUESTION).usage.model_calls == 1


def test_cancelling_stops_the_wait_and_leaves_a_record(serve, with_model):
    provider = serve(Silent(60))
    workspace = with_model(provider)

    async def cancel():
        task = asyncio.ensure_future(workspace.ask_async(QUESTION))
        while not provider.requests:
            await asyncio.sleep(0.02)
        task.cancel()
        await asyncio.wait([task])

    asyncio.run(cancel())
    assert workspace.get_run(workspace.runs()[0].id).reason == "The run was cancelled."


def test_the_blocking_call_works_inside_a_running_loop(serve, ops, tmp_path):
    async def notebook():
        with Workspace(ops, model=serve(PLAN, TEXT).entry, home=tmp_path) as workspace:
            return workspace.ask(QUESTION)

    assert rows(asyncio.run(notebook())) == [[4]]


@pytest.mark.parametrize(
    ("model", "variable"), [("openai:any", "OPENAI_BASE_URL"), ("ollama:any:8b", "OLLAMA_BASE_URL")]
)
def test_the_command_line(serve, ops, model, variable):
    provider = serve(PLAN, TEXT)
    done = cli("ask", QUESTION, ops, "--model", model, cwd=ops.parent, **{variable: provider.url})
    assert done.returncode == 0 and "There are 4 depots in all. [q row 0]" in done.stdout
    assert f"2 calls to {model}" in done.stdout and provider.requests[0].model == model.partition(":")[2]


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("gpt-4o", "as provider:name"),
        ("antropic:x", "Did you mean anthropic"),
        ("openai:", "lacks the name"),
        ({"name": "x", "base_url": "localhost:8000"}, "http://"),
        ({"name": "x", "base_url": "http://me:secret@127.0.0.1/v1"}, "no user name"),
        ({"name": "openai:x", "api_key_env": "sk-secret"}, "not the key itself"),
        ({"name": "openai:x", "api_key": "sk-secret"}, "Did you mean api_key_env"),
        (7, "must be a list"),
    ],
)
def test_a_malformed_model_is_refused_without_repeating_secrets(tmp_path, model, message):
    with pytest.raises(GroundplanError, match=message) as raised:
        Workspace(model=model, home=tmp_path)
    assert "secret" not in str(raised.value)
