"""On-device, with a real model that is too small to plan well. These tests prove the path, not the answers."""

import json
from importlib.util import find_spec
from pathlib import Path

import pytest

from groundplan.core.chat import Prompt
from groundplan.models import local
from groundplan.models.endpoint import Failure
from groundplan.models.hub import weights
from groundplan.models.settings import ModelSettings

TINY = "HuggingFaceTB/SmolLM2-135M-Instruct"


def ignore(_):
    pass


@pytest.fixture(scope="module")
def runtime():
    if find_spec("mistralrs") is None:
        pytest.skip("The extra `local` is not installed: make install-local")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAYON_NUM_THREADS", "1")  # its threads spin while they wait for a core that other tests hold
        yield


@pytest.fixture(scope="module")
def folder(runtime):
    try:
        return weights(TINY, Path(), ignore)
    except Failure as failure:
        pytest.skip(f"{TINY} {failure}")


@pytest.fixture(scope="module")
def model(folder):
    loaded = local.LocalModel(ModelSettings(name=f"local:{folder}", max_tokens=20), Path())
    yield loaded
    loaded.close()


def test_output_is_held_to_the_schema_and_streamed(model):
    fields = {"zq": {"enum": ["xylem", "quoin"]}}
    schema = {"type": "object", "properties": fields, "required": ["zq"], "additionalProperties": False}
    pieces = []
    done = model.complete(Prompt("Be helpful.", ("Write a poem.",), schema), True, pieces.append, ignore)
    assert json.loads(done.text)["zq"] in ("xylem", "quoin") and "".join(pieces) == done.text
    assert not done.cut_short and done.input_tokens > 5 and done.output_tokens > 3


def test_a_long_reply_is_cut_short_and_a_long_prompt_overflows(model):
    assert model.complete(Prompt("Be helpful.", ("Write a long story.",)), True, ignore, ignore).cut_short
    with pytest.raises(Failure) as raised:
        model.complete(Prompt("Be helpful.", ("a b " * 9000,)), True, ignore, ignore)
    assert raised.value.kind == "overflow"


def test_an_interrupted_model_stops_and_leaves_nothing_for_the_next_request(model):
    def interrupt(piece):
        if piece:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        model.complete(Prompt("Be helpful.", ("Write a long story.",)), True, interrupt, ignore)
    assert model.complete(Prompt("Agree.", ("Yes?",), {"const": "aye"}), True, ignore, ignore).text.strip() == '"aye"'


def test_a_question_by_hub_name_shows_progress_and_is_never_plainly_answered(folder, configured, ops, monkeypatch):
    monkeypatch.setattr(local, "_REPORT_SECONDS", 0)
    events = []
    workspace = configured(sources={"ops": str(ops)}, model={"name": f"local:{TINY}", "max_tokens": 60})
    run = workspace.ask("List the names of all depots.", planner="model", replan=False, on_event=events.append)
    assert run.status != "answered" and run.calls[0].output_tokens > 0
    progress = " ".join(event.message for event in events if event.event == "progress")
    assert f"Loading {TINY}" in progress and "tokens so far" in progress


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (None, "neither a folder nor a hub name"),
        (["config.json", "tokenizer.json", "model-00001-of-00002.safetensors"], "not a folder with"),
        (["config.json", "tokenizer.json", "model.safetensors"], "could not be loaded"),
    ],
)
def test_a_folder_that_holds_no_model(runtime, configured, ops, tmp_path, files, cause):
    for name in files or ():
        (tmp_path / "mine").mkdir(exist_ok=True)
        (tmp_path / "mine" / name).write_text("{}")
    assert cause in configured(sources={"ops": str(ops)}, model="local:mine").ask("How many?").reason


def test_without_the_extra_the_reason_says_how_to_get_it(configured, ops, monkeypatch):
    monkeypatch.setattr(local, "find_spec", lambda _: None)
    assert "groundplan[local]" in configured(sources={"ops": str(ops)}, model=f"local:{TINY}").ask("How many?").reason
