"""Worker processes: started on demand, reused, and killed when a query overruns or is cancelled."""

import queue
import threading
import time
from contextlib import suppress
from typing import Any

from groundplan.core.errors import Cancelled, LimitError, RunError, SourceError
from groundplan.core.limits import Budget
from groundplan.process import Child
from groundplan.sources.worker import out_of_time

_GRACE_SECONDS = 2.0  # to start, and for the engine's own timeout to come first and spare the process
_IDLE_WORKERS = 8


class _Worker(Child):
    def __init__(self, memory_mb: int) -> None:
        ended = LimitError("The query's process ended, most likely for lack of memory (limits.memory_mb).")
        # DuckDB imports numpy, whose threads would otherwise reserve much of the memory limit on a large machine.
        super().__init__("groundplan.sources.worker", str(memory_mb), {"OPENBLAS_NUM_THREADS": "1"}, ended)

    def call(self, request: tuple[str, str, dict[str, Any]], budget: Budget) -> Any:
        self.send(request)
        deadline = time.monotonic() + budget.seconds + _GRACE_SECONDS
        while not budget.cancel.is_set():
            with suppress(queue.Empty):
                return self.receive()
            if time.monotonic() > deadline:
                raise out_of_time(budget.seconds)
        raise Cancelled("The run was cancelled.")


class WorkerPool:
    def __init__(self, memory_mb: int) -> None:
        self.memory_mb = memory_mb
        self._idle: list[tuple[str, _Worker]] = []
        self._lock = threading.Lock()

    def call(self, engine: str, function: str, budget: Budget, **arguments: Any) -> Any:
        """Call one of an engine's functions in a worker, and raise what it raises."""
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
            self._idle = [entry for entry in self._idle if entry[1].alive]
            if entry := next((entry for entry in reversed(self._idle) if entry[0] == engine), None):
                self._idle.remove(entry)
                return entry[1]
        try:
            return _Worker(self.memory_mb)
        except OSError as error:
            raise SourceError(f"A process for the query could not be started: {error.strerror}.") from error
