"""Worker processes: started on demand, reused, and killed when a query overruns or is cancelled."""

import os
import pickle
import queue
import subprocess
import sys
import threading
import time
import weakref
from contextlib import suppress
from typing import IO, Any

from groundplan.core.errors import Cancelled, LimitError, RunError, SourceError
from groundplan.core.limits import Budget
from groundplan.sources.sql.worker import out_of_time

_GRACE_SECONDS = 2.0  # to start, and for the engine's own timeout to come first and spare the process
_IDLE_WORKERS = 8


class _Worker:
    def __init__(self, memory_mb: int) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "groundplan.sources.sql.worker", str(memory_mb)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            # DuckDB imports numpy, whose threads would otherwise reserve much of the memory limit on a large machine.
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is for the parent to handle
        )
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.kill = weakref.finalize(self, _kill, self.process)
        threading.Thread(target=_read, args=(self.process.stdout, self._replies), daemon=True).start()

    def call(self, request: tuple[str, str, dict[str, Any]], budget: Budget) -> Any:
        assert self.process.stdin is not None
        with suppress(OSError):  # if it has died, the reader says so
            pickle.dump(request, self.process.stdin)
            self.process.stdin.flush()
        deadline = time.monotonic() + budget.seconds + _GRACE_SECONDS
        while not budget.cancel.is_set():
            with suppress(queue.Empty):
                return self._replies.get(timeout=0.05)
            if time.monotonic() > deadline:
                raise out_of_time(budget.seconds)
        raise Cancelled("The run was cancelled.")


def _read(stream: IO[bytes], replies: queue.SimpleQueue[Any]) -> None:
    with stream, suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            replies.put(pickle.load(stream))
    replies.put(LimitError("The query's process ended, most likely for lack of memory (limits.memory_mb)."))


def _kill(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()
    if process.stdin:
        with suppress(OSError):
            process.stdin.close()


class WorkerPool:
    def __init__(self, memory_mb: int) -> None:
        self.memory_mb = memory_mb
        self._idle: list[tuple[str, _Worker]] = []
        self._lock = threading.Lock()

    def call(self, engine: str, function: str, budget: Budget, **arguments: Any) -> Any:
        """Call a function of `<engine>_engine.py` in a worker, and raise what it raises."""
        worker = self._take(engine)
        try:
            reply = worker.call((engine, function, arguments), budget)
        except BaseException:
            worker.kill()
            raise
        with self._lock:
            if not isinstance(reply, LimitError) and len(self._idle) < _IDLE_WORKERS:
                self._idle.append((engine, worker))
            else:
                worker.kill()
        if isinstance(reply, RunError):
            raise reply
        return reply

    def release_files(self) -> None:
        """Close idle DuckDB connections: even a reader's lock keeps the file's owner from writing."""
        with self._lock:
            for engine, worker in self._idle:
                if engine == "duckdb":
                    try:
                        worker.call((engine, "release", {}), Budget(0, 1, threading.Event()))
                    except RunError:
                        worker.kill()

    def close(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop()[1].kill()

    def _take(self, engine: str) -> _Worker:
        with self._lock:
            self._idle = [entry for entry in self._idle if entry[1].process.poll() is None]
            if entry := next((entry for entry in reversed(self._idle) if entry[0] == engine), None):
                self._idle.remove(entry)
                return entry[1]
        try:
            return _Worker(self.memory_mb)
        except OSError as error:
            raise SourceError(f"A process for the query could not be started: {error.strerror}.") from error
