"""A sentence embedder on ONNX Runtime, from a local folder or the Hugging Face hub."""

import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from groundplan.core.events import Emit, Notice, Progress
from groundplan.models.hub import reach_hub

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_FILES = ("tokenizer.json", "onnx/model.onnx")
_MAX_TOKENS = 256


class OnnxEmbedder:
    def __init__(self, name: str, base: Path) -> None:
        self._name, self._folder = name, base / name
        self._model: tuple[Any, Any] | None = None
        self._problem: str | None = None
        self._lock = threading.Lock()

    def load(self, emit: Emit) -> bool:
        with self._lock:
            if self._model is None and self._problem is None:
                try:
                    self._model = _open(*self._files(emit))
                except Exception as error:  # the hub, the tokenizer and the runtime share no error class
                    self._problem = type(error).__name__
        if self._problem:
            emit(
                Notice(
                    message=f"The encoder {self._name} could not be downloaded or loaded ({self._problem}), "
                    "so playbooks are matched by their words alone."
                )
            )
        return self._model is not None

    def embed(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        import numpy as np
        from tokenizers import Padding, Truncation

        assert self._model is not None, "call load first"
        tokenizer, session = self._model
        encodings = tokenizer.encode_batch(list(texts), padding=Padding(), truncation=Truncation(_MAX_TOKENS))
        fields = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}
        arrays = {name: np.array([getattr(e, field) for e in encodings], np.int64) for name, field in fields.items()}
        tokens = session.run(None, {each.name: arrays[each.name] for each in session.get_inputs()})[0]
        vectors = (tokens * arrays["attention_mask"][..., None]).sum(axis=1)
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.float32)

    def _files(self, emit: Emit) -> list[str]:
        if self._folder.is_dir():
            nested = [self._folder / name for name in _FILES]
            return [str(path if path.exists() else self._folder / path.name) for path in nested]
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        cached = [try_to_load_from_cache(self._name, name) for name in _FILES]
        if all(isinstance(path, str) for path in cached):
            return [str(path) for path in cached]
        reach_hub(self._name, _FILES[0])
        emit(Progress(message=f"Downloading the encoder {self._name}, once"))
        return [hf_hub_download(self._name, name) for name in _FILES]


def _open(tokenizer: str, model: str) -> tuple[Any, Any]:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    from tokenizers import Tokenizer

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    return Tokenizer.from_file(tokenizer).compile(), session
