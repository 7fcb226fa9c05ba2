"""A model on this device, run by mistral.rs. It has its own process, since loading cannot otherwise be interrupted."""

import json
import os
import queue
import subprocess
import sys
import threading
import time
import weakref
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any

from groundplan.core.chat import Prompt
from groundplan.core.events import Emit, Progress
from groundplan.core.words import clipped, counted
from groundplan.models.endpoint import Completion, Failure, Hear
from groundplan.models.hub import weights
from groundplan.models.settings import ModelSettings

_REPORT_SECONDS = 10
_REPLY_TOKENS = {True: 400, False: 4000}  # by whether requests are simple
# Left free, a small model fills its reply with line breaks.
_TIGHT = {"x-guidance": {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}}


class LocalModel:
    def __init__(self, settings: ModelSettings, base: Path) -> None:
        self.settings, self._base = settings, base
        self._worker: _Worker | None = None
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

    def _load(self, hear: Hear, emit: Emit) -> "_Worker":
        if find_spec("mistralrs") is None:
            raise Failure("final", "needs the extra `local`: pip install 'groundplan[local]'")
        self._worker = worker = _Worker(weights(self.settings.model, self._base, emit))
        emit(Progress(message=f"Loading {self.settings.model}"))
        worker.begin()
        if error := worker.receive(hear, emit, "Still loading").get("error"):
            raise Failure("final", f"could not be loaded ({_first_line(error)})")
        return worker

    def _generate(self, worker: "_Worker", prompt: Prompt, hear: Hear, emit: Emit) -> Completion:
        turns = [{"role": ("user", "assistant")[n % 2], "content": turn} for n, turn in enumerate(prompt.turns)]
        worker.send(
            messages=[{"role": "system", "content": prompt.instructions}, *turns],
            max_tokens=self.settings.max_tokens or _REPLY_TOKENS[self.settings.room.simple],
            temperature=self.settings.temperature or 0,
            **(
                {"grammar": json.dumps({**prompt.schema, **_TIGHT}), "grammar_type": "json_schema"}
                if prompt.schema
                else {}
            ),
        )
        pieces: list[str] = []
        while True:
            doing = f"Writing, {counted(len(pieces), 'token')} so far" if pieces else "Reading the prompt"
            match worker.receive(hear, emit, doing):
                case {"piece": piece}:
                    pieces.append(piece)
                    hear(piece)
                case {"end": reason, "tokens": (read, written)}:
                    return Completion("".join(pieces), reason == "length", read, written)
                case {"error": error} if "sequence length" in error:
                    raise Failure("overflow", "cannot hold the prompt")
                case {"error": error}:
                    raise Failure("rejected", f"failed ({_first_line(error)})")


class _Worker:
    def __init__(self, folder: Path) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "groundplan.models.local_worker", str(folder)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "HF_HUB_OFFLINE": "1"},
            start_new_session=True,  # Ctrl-C is for the parent to handle
        )
        self._messages: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
        self.kill = weakref.finalize(self, _kill, self._process)
        threading.Thread(target=_read, args=(self._process.stdout, self._messages), daemon=True).start()

    def begin(self) -> None:
        self._began = self._reported = time.monotonic()

    def send(self, **request: object) -> None:
        assert self._process.stdin is not None
        self.begin()
        with suppress(OSError):  # if it has died, the reader says so
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            self._process.stdin.flush()

    def receive(self, hear: Hear, emit: Emit, doing: str) -> dict[str, Any]:
        while True:
            if (now := time.monotonic()) - self._reported >= _REPORT_SECONDS:
                self._reported = now
                emit(Progress(message=f"{doing} ({now - self._began:.0f} s)"))
            with suppress(queue.Empty):
                return self._messages.get(timeout=0.1)
            hear("")


def _read(stream: IO[bytes], messages: queue.SimpleQueue[dict[str, Any]]) -> None:
    with stream, suppress(OSError, ValueError):
        for line in stream:
            messages.put(json.loads(line))
    messages.put({"error": "its process ended, most likely for lack of memory"})


def _kill(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()
    if process.stdin:
        with suppress(OSError):
            process.stdin.close()


def _first_line(error: str) -> str:
    return clipped(error.strip().partition("\n")[0], 300)
