"""The connection to one MCP server, which its tools share. After a failure, the next call makes a new one."""

import asyncio
import atexit
import os
import shutil
import sys
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, wait
from contextlib import AsyncExitStack
from dataclasses import replace
from pathlib import Path
from typing import TextIO, TypeVar

import anyio
import httpx2
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import CONNECTION_CLOSED, INVALID_PARAMS

from groundplan.core.errors import QueryError, RunError, SourceError, Unavailable
from groundplan.core.limits import Budget
from groundplan.sources.tools import warden
from groundplan.sources.tools.host import digest_of_file
from groundplan.sources.tools.rows import MAX_REPLY_MB
from groundplan.sources.tools.settings import McpSettings
from groundplan.sources.tools.transport import client_for, failure, refusal
from groundplan.sources.tools.waiting import finished, loop

T = TypeVar("T")
_SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb")
_STARTING_SECONDS = 30  # a program's start is not held against a short limit for the call
_ENDING_SECONDS = 10


class _Session:
    """Lives in one task, as the client requires. On its way out, the client ends the server's processes."""

    def __init__(self, tool: str, settings: McpSettings, base: Path) -> None:
        self._tool, self._settings, self._base = tool, settings, base
        self._client: Client | None = None
        self._error: BaseException | None = None
        self._scope: anyio.CancelScope | None = None
        self._settled, self._is_ending = asyncio.Event(), False
        self.users, self.is_spoilt = 0, False
        self.life: Future[None] = asyncio.run_coroutine_threadsafe(self._live(), loop())

    @property
    def is_open(self) -> bool:
        return self._client is not None

    async def client(self) -> Client:
        await self._settled.wait()
        if self._client is None:
            raise self._error or ConnectionError()
        return self._client

    async def use(self, tool: str, work: Callable[[Client], Awaitable[T]]) -> T:
        try:
            return await work(await self.client())
        except Exception as error:
            if is_lost := isinstance(error, MCPError) and error.code == CONNECTION_CLOSED:
                await asyncio.sleep(0.05)  # for the transport to say why
            raise _explained(tool, (is_lost and self._error) or error, self._settings) from None

    def end(self) -> None:
        def cancel() -> None:
            self._is_ending = True
            if self._scope:
                self._scope.cancel()

        loop().call_soon_threadsafe(cancel)

    async def _live(self) -> None:
        try:
            with anyio.CancelScope() as self._scope:
                async with AsyncExitStack() as stack:
                    if not self._is_ending:
                        self._client = await self._connect(stack)
                        self._settled.set()
                        await anyio.sleep_forever()
        except Exception as error:
            self._error = self._error or error
        finally:
            self._client, self.is_spoilt = None, True
            self._settled.set()

    async def _connect(self, stack: AsyncExitStack) -> Client:
        settings = self._settings
        if settings.url:
            http = await stack.enter_async_context(client_for(self._tool, settings.url, settings.headers))
            http.event_hooks["response"].append(self._check_status)
            transport = streamable_http_client(settings.url, http_client=http, max_sse_event_size=MAX_REPLY_MB << 20)
        else:
            program, *rest = self._command()
            server = StdioServerParameters(command=program, args=rest, env=settings.env, cwd=self._base)
            transport = stdio_client(server, stack.enter_context(_nowhere()))
        return await stack.enter_async_context(Client(transport, cache=None))

    def _command(self) -> list[str]:
        program, *rest = self._settings.command
        if sys.platform == "win32":  # where the client's job object does a warden's work
            return [program, *rest]
        is_path = os.sep in program
        program = str(self._base.absolute() / Path(program).expanduser()) if is_path else program
        if not shutil.which(program, path=self._settings.env.get("PATH")):
            raise SourceError(f"The tool {self._tool} cannot start {Path(program).name}: there is no such program.")
        return [sys.executable, "-I", "-S", warden.__file__, str(os.getpid()), program, *rest]

    async def _check_status(self, response: httpx2.Response) -> None:
        """The client would give all of these as one error, and only some are worth another try."""
        is_forgotten = response.status_code == 404 and "mcp-session-id" in response.request.headers
        if response.request.method == "POST" and is_forgotten:
            raise Unavailable(f"The server of the tool {self._tool} has started again.")
        if response.request.method == "POST" and response.status_code in (401, 403, 408, 429, 502, 503, 504):
            raise refusal(self._tool, response.status_code)


class Connection:
    def __init__(self, settings: McpSettings, base: Path) -> None:
        self._settings, self._base, self._lock = settings, base, threading.Lock()
        self._sessions: list[_Session] = []
        self._code_in_use = ""

    @property
    def code(self) -> str:
        """Digests of the scripts that its command names."""
        scripts = (self._base / word for word in self._settings.command if word.endswith(_SCRIPTS))
        return " ".join(digest_of_file(str(script)) or "" for script in scripts)

    def use(self, tool: str, work: Callable[[Client], Awaitable[T]], budget: Budget) -> T:
        session = self._join(tool)
        try:
            if self._settings.command and not session.is_open:
                starting = replace(budget, seconds=max(budget.seconds, _STARTING_SECONDS))
                finished(tool, session.use(tool, lambda _: asyncio.sleep(0)), starting)
            return finished(tool, session.use(tool, work), budget)
        except Unavailable:
            session.is_spoilt = True
            raise
        finally:
            with self._lock:
                session.users -= 1
                if session.is_spoilt and not session.users:  # another step's call may still be going well
                    session.end()

    def close(self) -> None:
        with self._lock:
            sessions, self._sessions = self._sessions, []
            atexit.unregister(self.close)
        for session in sessions:
            session.end()
        wait([session.life for session in sessions], _ENDING_SECONDS)

    def _join(self, tool: str) -> _Session:
        with self._lock:
            if not self._sessions:
                atexit.register(self.close)
            was, self._code_in_use = self._code_in_use, self.code
            if self._sessions and was != self._code_in_use:
                self._sessions[-1].is_spoilt = True
                if not self._sessions[-1].users:
                    self._sessions[-1].end()
            if not self._sessions or self._sessions[-1].is_spoilt:
                ending = (each for each in self._sessions if not each.life.done())
                self._sessions = [*ending, _Session(tool, self._settings, self._base)]
            self._sessions[-1].users += 1
            return self._sessions[-1]


def _nowhere() -> TextIO:
    """What a server prints may hold its secrets."""
    return Path(os.devnull).open("w")


def _explained(tool: str, error: BaseException, settings: McpSettings) -> RunError:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, RunError):
        return error
    if isinstance(error, httpx2.HTTPError):
        return failure(tool, error)
    is_lost = isinstance(error, ConnectionError | anyio.ClosedResourceError | anyio.BrokenResourceError)
    if is_lost or (isinstance(error, MCPError) and error.code == CONNECTION_CLOSED):
        advice = " Run its command by hand to see why." if settings.command else ""
        return Unavailable(f"The server of the tool {tool} ended before it answered.{advice}")
    if isinstance(error, OSError) and settings.command:
        return SourceError(f"The tool {tool} cannot start {Path(settings.command[0]).name}: {error.strerror}.")
    kind = QueryError if isinstance(error, MCPError) and error.code == INVALID_PARAMS else SourceError
    return kind(f"The server of the tool {tool} failed: {error}")
