"""Finds a model's files in a folder, in the cache, or on the Hugging Face hub."""

import logging
import os
import re
import threading
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

from groundplan.core.events import Emit, Progress
from groundplan.models.endpoint import Failure

_REACH_SECONDS = 4
_NEEDED = ["config.json", "generation_config.json", "tokenizer*", "special_tokens_map.json", "chat_template.*"]
_WEIGHTS = ["model*.safetensors", "model.safetensors.index.json"]
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_ENCODER_WEIGHTS = ("onnx/model.onnx", "model.onnx", "model.safetensors")
ENCODER_SETTINGS = ("config.json", "1_Pooling/config.json", "config_sentence_transformers.json")


def reach_hub(name: str, file: str) -> None:
    """Fail fast with no network: a download would first retry for a minute, and a name look-up has no timeout."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    reached: Future[object] = Future()

    def reach() -> None:
        try:
            reached.set_result(get_hf_file_metadata(hf_hub_url(name, file), timeout=_REACH_SECONDS))
        except Exception as error:
            reached.set_exception(error)

    threading.Thread(target=reach, daemon=True).start()
    reached.result(_REACH_SECONDS)


def encoder_files(name: str, base: Path, role: str, emit: Emit) -> tuple[Path, Path]:
    """An encoder's folder, and its weights there. Raises whatever the hub does."""
    folder = base / Path(name).expanduser()
    if not folder.is_dir():
        if not _HUB_NAME.fullmatch(name):
            raise LookupError("it is neither a folder nor a hub name such as owner/model")
        folder = _download_encoder(name, role, emit)
    if found := _encoder_weights(folder):
        return folder, found
    raise LookupError("it needs tokenizer.json, and model.onnx or model.safetensors")


def is_at_hand(name: str, base: Path) -> bool:
    return (base / Path(name).expanduser()).is_dir() or bool(_HUB_NAME.fullmatch(name) and _cached_encoder(name))


def _encoder_weights(folder: Path) -> Path | None:
    present = (folder / file for file in _ENCODER_WEIGHTS if (folder / file).exists())
    return next(present, None) if (folder / "tokenizer.json").exists() else None


def _cached_encoder(name: str) -> Path | None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(name, "tokenizer.json")
    return Path(cached).parent if isinstance(cached, str) and _encoder_weights(Path(cached).parent) else None


def _download_encoder(name: str, role: str, emit: Emit) -> Path:
    if cached := _cached_encoder(name):
        return cached
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    reach_hub(name, "tokenizer.json")
    emit(Progress(message=f"Downloading the {role} {name}, once"))
    folder = Path(hf_hub_download(name, "tokenizer.json")).parent
    for file in (*ENCODER_SETTINGS, *_ENCODER_WEIGHTS):  # weights last, since they say that all is there
        with suppress(EntryNotFoundError):
            if not _encoder_weights(folder):
                hf_hub_download(name, file)
    return folder


def weights(name: str, base: Path, emit: Emit) -> Path:
    """The folder of a chat model. Raises Failure."""
    folder = base / Path(name).expanduser()
    if not folder.exists():
        if not _HUB_NAME.fullmatch(name):
            raise Failure("final", "is neither a folder nor a hub name such as owner/model")
        folder = _download(name, emit)
    if not _is_whole(folder):
        raise Failure("final", "is not a folder with config.json, tokenizer.json and .safetensors weights")
    return folder


def _download(name: str, emit: Emit) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    cached = try_to_load_from_cache(name, "config.json")
    if isinstance(cached, str) and _is_whole(Path(cached).parent):
        return Path(cached).parent
    try:
        reach_hub(name, "config.json")
        emit(Progress(message=f"Downloading {name}, once"))
        return Path(snapshot_download(name, allow_patterns=_NEEDED + _WEIGHTS))
    except Exception as error:  # the hub and its HTTP client share no error class
        raise Failure("final", f"is no folder here, and could not be downloaded ({type(error).__name__})") from None


def _is_whole(folder: Path) -> bool:
    """An interrupted download leaves some of the shards, which are named like model-00001-of-00004."""
    shards = list(folder.glob("*.safetensors"))
    expected = max((int(found[1]) for path in shards if (found := re.search(r"-of-(\d+)", path.stem))), default=1)
    return len(shards) >= expected and all((folder / name).exists() for name in ("config.json", "tokenizer.json"))
