"""Runs the blocking engine from async code."""

import threading
from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

from groundplan.core.events import Emit, Event

T = TypeVar("T")

SIGNAL_SECONDS = 0.2
"""The longest that the main thread waits at a time. A signal that lands on another thread does not wake it."""
CANCEL: ContextVar[threading.Event | None] = ContextVar("cancel", default=None)
"""Set when the task that waits for this thread's work is cancelled."""


def cancellation() -> threading.Event:
    """That of the work under way or, where nothing waits for it, one that no caller will set."""
    return CANCEL.get() or threading.Event()


async def in_thread(work: Callable[[Emit], T], on_event: Emit | None) -> T:
    import asyncio  # which an async caller has already, and the command line never needs

    loop, cancel = asyncio.get_running_loop(), threading.Event()

    def emit(event: Event) -> None:
        if on_event:
            loop.call_soon_threadsafe(on_event, event)

    def start() -> T:
        CANCEL.set(cancel)
        return work(emit)

    task = asyncio.ensure_future(asyncio.to_thread(start))
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        cancel.set()
        await asyncio.wait([task])  # for the run to store its record
        raise
