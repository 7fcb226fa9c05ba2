"""Serves `/mcp`. It keeps no sessions: each request is authenticated by itself, and worked on as its own caller."""

from contextlib import AbstractAsyncContextManager

from mcp.server.transport_security import TransportSecuritySettings
from mcp.types import CallToolResult
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from groundplan.interfaces.http.caller import Caller
from groundplan.interfaces.http.identity import caller_of
from groundplan.interfaces.http.site import Site
from groundplan.interfaces.mcp.calls import Call, Task
from groundplan.interfaces.mcp.server import Server


class Endpoint:
    def __init__(self, site: Site) -> None:
        self._site, server = site, Server(self._perform)
        # The site's own guards check the host, the origin and the size, by what its operator has allowed.
        unguarded = TransportSecuritySettings(enable_dns_rebinding_protection=False)
        server.streamable_http_app(stateless_http=True, transport_security=unguarded)
        self._requests = server.session_manager

    def running(self) -> AbstractAsyncContextManager[None]:
        return self._requests.run()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        request.state.agent_of = await caller_of(request)
        await self._requests.handle_request(scope, receive, send)

    async def _perform(self, call: Call, task: Task) -> CallToolResult:
        request = call.request_context.request
        assert isinstance(request, Request)
        who: Caller = request.state.agent_of
        return await self._site.work.call(who, lambda emit: task(who.workspace, who.user, emit))
