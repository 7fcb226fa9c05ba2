"""Ties a job to its request: a client that goes away cancels it."""

import asyncio
from collections.abc import AsyncIterator, Callable
from typing import Any, TypeVar

from fastapi import Request
from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.types import Receive, Scope, Send

from groundplan.core.events import Emit
from groundplan.interfaces.http.caller import Caller
from groundplan.interfaces.http.work import Job

T = TypeVar("T")


def start(request: Request, who: Caller, task: Callable[[Emit], T]) -> Job[T]:
    job: Job[T] = request.app.state.site.work.start(who, task)
    return job


async def perform(request: Request, who: Caller, task: Callable[[Emit], T]) -> T:
    """For a reply that is sent whole. Call it once the request's body has been read."""
    job = start(request, who, task)

    async def watch() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        job.cancel()

    watching = asyncio.create_task(watch())
    try:
        return await job.result()
    finally:
        watching.cancel()


class Stream(EventSourceResponse):
    """Server-sent events about a job, with a comment now and then so that proxies keep the line open."""

    def __init__(self, job: Job[Any], messages: AsyncIterator[ServerSentEvent]) -> None:
        # When the server stops it cancels the job, and the stream is given time to say so.
        super().__init__(messages, sep="\n", send_timeout=60, shutdown_grace_period=2)
        self._job = job

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            self._job.cancel()
