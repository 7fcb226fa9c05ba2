"""Waits for async clients from a step's thread, which may have a running loop of its own."""

import asyncio
import logging
import threading
import time
from collections.abc import Coroutine
from concurrent.futures import wait
from typing import Any, TypeVar

from groundplan.core.errors import Cancelled, Unavailable
from groundplan.core.limits import Budget
from groundplan.sources.tools.kind import timed_out

T = TypeVar("T")
_THREAD = "groundplan-tools"
_LOGGERS = (
    "httpx2",
    "client",
    "mcp.client.client",
    "mcp.client.stdio",
    "mcp.client.streamable_http",
    "mcp.shared.jsonrpc_dispatcher",
)
_loops: list[asyncio.AbstractEventLoop] = []
_lock = threading.Lock()


def loop() -> asyncio.AbstractEventLoop:
    """One for the whole process, since connections outlast the calls that open them."""
    with _lock:
        if not _loops:
            for name in _LOGGERS:  # they log whole URLs and replies, secrets included
                logging.getLogger(name).addFilter(lambda record: record.threadName != _THREAD)
            _loops.append(asyncio.new_event_loop())
            threading.Thread(target=_loops[0].run_forever, name=_THREAD, daemon=True).start()
        return _loops[0]


def finished(tool: str, work: Coroutine[Any, Any, T], budget: Budget) -> T:
    """The limit is on the whole of it, so a reply that comes a byte at a time does not escape."""
    deadline, stop = time.monotonic() + budget.seconds, threading.Event()

    async def stoppable() -> T:
        task = asyncio.ensure_future(work)
        while not (task.done() or stop.is_set()):
            await asyncio.wait([task], timeout=0.05)
        task.cancel()
        return await task

    future = asyncio.run_coroutine_threadsafe(stoppable(), loop())
    try:
        while not wait([future], timeout=0.05).done:
            if budget.cancel.is_set():
                raise Cancelled("The run was cancelled.")
            if time.monotonic() > deadline:
                raise Unavailable(timed_out(tool, budget.seconds))
        return future.result()
    finally:
        stop.set()
        # Until it has stopped, a request that had not left might still leave.
        stopped = threading.Event()
        future.add_done_callback(lambda _: stopped.set())
        stopped.wait(5)
