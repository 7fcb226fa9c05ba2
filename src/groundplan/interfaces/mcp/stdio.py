"""Serves one user over standard input and output."""

import asyncio
import contextvars
import threading
from concurrent.futures import ThreadPoolExecutor

from mcp.types import CallToolResult

from groundplan.core.threads import CANCEL, SIGNAL_SECONDS
from groundplan.interfaces.mcp.calls import Call, Task
from groundplan.interfaces.mcp.server import Server
from groundplan.workspace import Workspace

_AT_ONCE = 8


def serve(workspace: Workspace, user: str | None) -> None:
    """Until the input ends. Meanwhile the SDK sends whatever else is printed, also by a child, to standard error."""
    threads, under_way = ThreadPoolExecutor(_AT_ONCE, "groundplan"), set[threading.Event]()

    async def perform(_: Call, task: Task) -> CallToolResult:
        under_way.add(cancel := threading.Event())
        (context := contextvars.copy_context()).run(CANCEL.set, cancel)
        try:
            return await asyncio.wrap_future(threads.submit(context.run, task, workspace, user, lambda _: None))
        finally:
            cancel.set()
            under_way.discard(cancel)

    # The SDK cannot be stopped while it waits for a line of input, so after a signal it is left behind.
    (serving := threading.Thread(target=Server(perform).run, daemon=True)).start()
    try:
        while serving.is_alive():
            serving.join(SIGNAL_SECONDS)
    finally:
        for cancel in under_way.copy():
            cancel.set()
        threads.shutdown(cancel_futures=True)  # for their runs to be stored
