"""A transformer encoder on ONNX Runtime, loaded when first needed."""

import json
import os
import re
import threading
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar

from groundplan.core.events import Emit, Notice
from groundplan.core.words import clipped
from groundplan.models.hub import ENCODER_SETTINGS, encoder_files, is_at_hand
from groundplan.text.terms import is_english

_WORD = re.compile(r"[^\W_\u3400-\u9fff]+|\S")
_MOST_CHARACTERS = 20_000
_NOT_ENGLISH = "Die Mitarbeiter haben Anspruch auf bezahlten Urlaub."  # which only a model for more languages knows


class Network:
    """It takes one text at a time. On a CPU a batch is no faster, and would make a result depend on its neighbours."""

    def __init__(self, folder: Path, weights: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer

        self._settings = {
            name: json.loads((folder / name).read_bytes()) for name in ENCODER_SETTINGS if (folder / name).exists()
        }
        options = onnxruntime.SessionOptions()
        model: Path | bytes = weights
        if weights.suffix != ".onnx":
            from groundplan.models.encoders.bert import graph

            model, matrices = graph(self.settings("config.json"), weights)
            self._values = [onnxruntime.OrtValue.ortvalue_from_numpy(matrix) for matrix in matrices.values()]
            options.add_external_initializers(list(matrices), self._values)  # they must outlive the session
        options.log_severity_level = 3
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # idle threads slow the other models
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()

    def settings(self, file: str) -> dict[str, Any]:
        return dict(self._settings.get(file, {}))

    def run(self, text: str | tuple[str, str], most_tokens: int) -> list[Any]:
        import numpy as np
        from tokenizers import Truncation

        text = text[:_MOST_CHARACTERS] if isinstance(text, str) else text
        tokens = self._tokenizer.encode(text, padding=None, truncation=Truncation(most_tokens))
        given = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        inputs = {each.name: np.array([given[each.name]], np.int64) for each in self._session.get_inputs()}
        return [output[0] for output in self._session.run(None, inputs)]

    def knows(self, text: str) -> bool:
        """Another language, or a code, falls apart into many tokens or into the one for the unknown."""
        tokens = self._tokenizer.tokenize(text, add_special_tokens=False, padding=None, truncation=None)
        unknown = sum(token in ("[UNK]", "<unk>") for token in tokens)
        return len(tokens) <= 2 * len(_WORD.findall(text)) + 1 and unknown <= 0.15 * len(tokens)

    def words_of_tokens(self, text: str) -> list[tuple[int, int]]:
        """For each token, where its word stands in the text. The tokenizer itself gives no offsets."""
        words = list(_WORD.finditer(text))
        options = {"add_special_tokens": False, "padding": None, "truncation": None}
        encoded = self._tokenizer.encode_batch([word[0] for word in words], **options)  # type: ignore[arg-type]
        return [word.span() for word, tokens in zip(words, encoded, strict=True) for _ in tokens.ids]


@lru_cache(maxsize=4)
def _shared(folder: Path, weights: Path, _identity: str) -> Network:
    """Workspaces in one process share it."""
    return Network(folder, weights)


class Encoder:
    role: ClassVar[str]
    without: ClassVar[str]
    """What follows if it cannot be had."""
    network: Network

    def __init__(self, name: str, base: Path) -> None:
        self.name, self._base = name, base
        self.identity = ""
        self._files: tuple[Path, Path] | None = None
        self._problem: str | None = None
        self._lock = threading.Lock()

    def load(self, emit: Emit, *, only_files: bool = False) -> bool:
        with self._lock:
            try:
                if not (self._files or self._problem):
                    _, weights = self._files = encoder_files(self.name, self._base, self.role, emit)
                    self.identity = f"{weights.resolve()}:{weights.stat().st_size}:{weights.stat().st_mtime_ns}"
                if self._files and not (only_files or self._problem or hasattr(self, "network")):
                    self.network = _shared(*self._files, self.identity)
            except Exception as error:  # the hub, the tokenizer and the runtime share no error class
                self._problem = clipped(str(error), 100) if type(error) is LookupError else type(error).__name__
        if self._problem:
            cause = f"could not be downloaded or loaded ({self._problem})"
            emit(Notice(message=f"The {self.role} {self.name} {cause}, so {self.without}."))
        return not self._problem

    def at_hand(self) -> bool:
        return self._files is not None or is_at_hand(self.name, self._base)

    def knows(self, text: str) -> bool:
        return self.network.knows(text) and (is_english(text) or self.network.knows(_NOT_ENGLISH))
