"""A Python function as a tool. It runs in a process of its own, which is killed when it overruns."""

import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from groundplan.core.errors import Cancelled, ConfigError, LimitError, RunError, SourceError
from groundplan.core.limits import Budget
from groundplan.core.result import Result
from groundplan.process import Child
from groundplan.sources.plugins import installed
from groundplan.sources.tools.host import digest_of_file
from groundplan.sources.tools.kind import Definition, Shared, timed_out
from groundplan.sources.tools.settings import ToolSettings

_LOADING_SECONDS = 30  # its imports are not held against a short limit for the call
_IDLE_HOSTS = 4


class _Host(Child):
    def __init__(self, name: str, memory_mb: int) -> None:
        self._name = name
        self._files: dict[str, str | None] = {}
        ended = SourceError(f"The process of the tool {name} ended: it crashed, or lacked memory (limits.memory_mb).")
        super().__init__("groundplan.sources.tools.host", str(memory_mb), {"OPENBLAS_NUM_THREADS": "1"}, (ended, {}))
        self.definition: Definition

    @property
    def is_current(self) -> bool:
        return self.alive and all(digest_of_file(path) == digest for path, digest in self._files.items())

    def ask(self, request: tuple[Any, ...], seconds: float, cancel: threading.Event) -> Any:
        """The reply, which may be the function's error. What is raised leaves the process unfit for more."""
        self.send(request)
        deadline = time.monotonic() + seconds
        while not cancel.is_set():
            with suppress(queue.Empty):
                reply, files = self.receive()
                self._files = files | self._files
                return reply
            if time.monotonic() > deadline:
                raise LimitError(timed_out(self._name, seconds))
        raise Cancelled("The run was cancelled.")

    def end(self) -> None:
        """With any process that the function started."""
        if sys.platform != "win32" and self._process.returncode is None:
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self.kill()


class Function:
    def __init__(self, name: str, settings: ToolSettings, shared: Shared) -> None:
        self._name, self._settings, self._shared = name, settings, shared
        self._idle: list[_Host] = []
        self._lock, self._is_closed = threading.Lock(), False

    def define(self, budget: Budget) -> Definition:
        with self._host(budget) as host:
            return host.definition

    def checked(self, arguments: Mapping[str, Any], later: Collection[str], budget: Budget) -> dict[str, Any]:
        if not later and self._settings.has_side_effects:  # no one should approve a call that its validators refuse
            self._ask(("check", dict(arguments)), budget, lambda: None)
        return dict(arguments)

    def call(self, arguments: Mapping[str, Any], budget: Budget, leaving: Callable[[], None]) -> Result:
        result: Result = self._ask(("call", dict(arguments), budget.rows), budget, leaving)
        return result

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            while self._idle:
                self._idle.pop().end()

    def _ask(self, request: tuple[Any, ...], budget: Budget, leaving: Callable[[], None]) -> Any:
        with self._host(budget) as host:
            leaving()
            reply = host.ask(request, budget.seconds, budget.cancel)
        if isinstance(reply, RunError):
            raise reply
        return reply

    @contextmanager
    def _host(self, budget: Budget) -> Iterator[_Host]:
        host = self._take() or self._start(budget)
        try:
            yield host
        except BaseException:
            host.end()
            raise
        with self._lock:
            if self._is_closed or len(self._idle) >= _IDLE_HOSTS:
                host.end()
            else:
                self._idle.append(host)

    def _take(self) -> _Host | None:
        with self._lock:
            while self._idle:
                if (host := self._idle.pop()).is_current:
                    return host
                host.end()
        return None

    def _start(self, budget: Budget) -> _Host:
        try:
            place = self._settings.function or installed("groundplan.tools", self._settings.plugin or "").value
            host = _Host(self._name, self._shared.memory_mb)
        except (ConfigError, OSError) as error:
            raise SourceError(f"The tool {self._name} cannot be loaded. {error}") from None
        try:
            request = ("load", self._name, place, self._shared.base.absolute(), self._settings.plugin is not None)
            if isinstance(reply := host.ask(request, max(budget.seconds, _LOADING_SECONDS), budget.cancel), RunError):
                raise reply
        except BaseException:
            host.end()
            raise
        host.definition = reply
        return host
