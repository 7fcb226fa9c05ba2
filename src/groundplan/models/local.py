"""A model on this device, run by mistral.rs. It has its own process, since loading cannot otherwise be interrupted."""

import json
import queue
import threading
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from groundplan.core.chat import Prompt
from groundplan.core.events import Emit, Progress
from groundplan.core.words import clipped, counted
from groundplan.models.endpoint import Completion, Failure, Hear
from groundplan.models.hub import weights
from groundplan.models.settings import ModelSettings
from groundplan.process import Child

_REPORT_SECONDS = 10
_REPLY_TOKENS = {True: 400, False: 4000}  # by whether requests are simple
# Left free, a small model fills its reply with line breaks.
_TIGHT = {"x-guidance": {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}}


class LocalModel:
    def __init__(self, settings: ModelSettings, base: Path) -> None:
        self.settings, self._base = settings, base
        self._worker: Child | None = None
        self._lock = threading.Lock()

    def complete(self, prompt: Prompt, stream: bool, hear: Hear, emit: Emit) -> Completion:
        while not self._lock.acquire(timeout=0.1):  # one request at a time
            hear("")
        try:
            return self._generate(self._worker or self._load(hear, emit), prompt, hear, emit)
        except BaseException as error:
            if not (isinstance(error, Failure) and error.kind == "overflow"):
                self.close()  # it may still be writing
            raise
        finally:
            self._lock.release()

    def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.kill()

    def _load(self, hear: Hear, emit: Emit) -> Child:
        if find_spec("mistralrs") is None:
            raise Failure("final", "needs the extra `local`: pip install 'groundplan[local]'")
        folder = weights(self.settings.model, self._base, emit)
        ended = {"error": "its process ended, most likely for lack of memory"}
        self._worker = worker = Child("groundplan.models.local_worker", str(folder), {"HF_HUB_OFFLINE": "1"}, ended)
        emit(Progress(message=f"Loading {self.settings.model}"))
        if error := _Watch(worker, hear, emit).next("Still loading").get("error"):
            raise Failure("final", f"could not be loaded ({_first_line(error)})")
        return worker

    def _generate(self, worker: Child, prompt: Prompt, hear: Hear, emit: Emit) -> Completion:
        turns = [{"role": ("user", "assistant")[n % 2], "content": turn} for n, turn in enumerate(prompt.turns)]
        request = dict(
            messages=[{"role": "system", "content": prompt.instructions}, *turns],
            max_tokens=self.settings.max_tokens or _REPLY_TOKENS[self.settings.room.simple],
            temperature=self.settings.temperature or 0,
            **(
                {"grammar": json.dumps({**prompt.schema, **_TIGHT}), "grammar_type": "json_schema"}
                if prompt.schema
                else {}
            ),
        )
        worker.send(request)
        watch = _Watch(worker, hear, emit)
        pieces: list[str] = []
        while True:
            doing = f"Writing, {counted(len(pieces), 'token')} so far" if pieces else "Reading the prompt"
            match watch.next(doing):
                case {"piece": piece}:
                    pieces.append(piece)
                    hear(piece)
                case {"end": reason, "tokens": (read, written)}:
                    return Completion("".join(pieces), reason == "length", read, written)
                case {"error": error} if "sequence length" in error:
                    raise Failure("overflow", "cannot hold the prompt")
                case {"error": error}:
                    raise Failure("rejected", f"failed ({_first_line(error)})")


class _Watch:
    """Waits for the worker's messages about one piece of work, and reports on it while it lasts."""

    def __init__(self, worker: Child, hear: Hear, emit: Emit) -> None:
        self._worker, self._hear, self._emit = worker, hear, emit
        self._began = self._reported = time.monotonic()

    def next(self, doing: str) -> Any:
        while True:
            if (now := time.monotonic()) - self._reported >= _REPORT_SECONDS:
                self._reported = now
                self._emit(Progress(message=f"{doing} ({now - self._began:.0f} s)"))
            with suppress(queue.Empty):
                return self._worker.receive()
            self._hear("")


def _first_line(error: str) -> str:
    return clipped(error.strip().partition("\n")[0], 300)
