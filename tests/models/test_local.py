"""On-device, with a real model that is too small to plan well. These tests prove the path, not the answers."""

import json
import warnings
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file
from support import write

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
def name(runtime, tmp_path_factory):
    """Not every mirror of the hub has a chat model. The runtime is the same with an untrained one."""
    try:
        weights(TINY, Path(), ignore)
        return TINY
    except Failure as failure:
        warnings.warn(f"{TINY} {failure}, so an untrained model takes its place.", stacklevel=1)
        return str(untrained(tmp_path_factory.mktemp("untrained")))


def untrained(folder):
    """A Llama of one layer, with seeded weights and a token for each byte."""
    codes = [*range(33, 127), *range(161, 173), *range(174, 324)]  # how byte-level tokenizers spell the bytes
    letters = {chr(code): number for number, code in enumerate(codes)}
    by_bytes = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False}
    end = {"id": 256, "content": "</s>", "special": True}
    end |= dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    tokenizer = {"model": {"type": "BPE", "vocab": letters, "merges": []}, "added_tokens": [end]}
    write(folder, {"tokenizer.json": json.dumps(tokenizer | {"pre_tokenizer": by_bytes, "decoder": by_bytes})})
    size, words, layer = 256, 257, "model.layers.0"
    squares = [*(f"self_attn.{each}_proj" for each in "qkvo"), *(f"mlp.{each}_proj" for each in ("gate", "up", "down"))]
    shapes = {f"{layer}.{each}": (size, size) for each in squares}
    shapes |= dict.fromkeys(["model.embed_tokens", "lm_head"], (words, size))
    shapes |= dict.fromkeys(["model.norm", f"{layer}.input_layernorm", f"{layer}.post_attention_layernorm"], size)
    chance = np.random.default_rng(1)
    tensors = {f"{key}.weight": chance.normal(0, 0.3, shape).astype("float32") for key, shape in shapes.items()}
    tensors["lm_head.weight"][[n for letter, n in letters.items() if not "a" <= letter <= "z"] + [-1]] = 0
    save_file(tensors, folder / "model.safetensors")
    config = {"architectures": ["LlamaForCausalLM"], "hidden_act": "silu", "rms_norm_eps": 1e-5, "rope_theta": 1e4}
    config |= {"hidden_size": size, "intermediate_size": size, "vocab_size": words, "max_position_embeddings": 8192}
    config |= {"num_hidden_layers": 1, "num_attention_heads": 4, "num_key_value_heads": 4}
    chat = {"eos_token": "</s>", "chat_template": "{% for each in messages %}{{ each.content }}</s>{% endfor %}"}
    return write(folder, {"config.json": json.dumps(config), "tokenizer_config.json": json.dumps(chat)})


@pytest.fixture(scope="module")
def model(name):
    loaded = local.LocalModel(ModelSettings(name=f"local:{weights(name, Path(), ignore)}", max_tokens=20), Path())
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


def test_a_question_shows_progress_and_is_never_plainly_answered(name, configured, ops, monkeypatch):
    monkeypatch.setattr(local, "_REPORT_SECONDS", 0)
    events = []
    workspace = configured(sources={"ops": str(ops)}, model={"name": f"local:{name}", "max_tokens": 60})
    run = workspace.ask("List the names of all depots.", planner="model", replan=False, on_event=events.append)
    assert run.status != "answered" and run.calls[0].output_tokens > 0
    progress = " ".join(event.message for event in events if event.event == "progress")
    assert f"Loading {name}" in progress and "tokens so far" in progress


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
