"""What a person sees where a program would get an error as JSON."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute

from groundplan.core.errors import GroundplanError
from groundplan.interfaces.http.errors import Refusal, refusal_of
from groundplan.interfaces.http.identity import caller_of
from groundplan.interfaces.web.rendering import page, render

_TITLES = {403: "You may not see this", 404: "Not found", 429: "Too many requests", 500: "Something went wrong"}


class PageRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()

        async def handle(request: Request) -> Response:
            try:
                return await handler(request)
            except Exception as error:
                return await _failure(request, refusal_of(error))

        return handle


async def not_found(request: Request, error: Exception) -> Response:
    if request.url.path.startswith("/v1/") or "text/html" not in request.headers.get("accept", ""):
        return refusal_of(error).response()
    return await _failure(request, Refusal(404, "not_found", "There is no page at this address."))


async def _failure(request: Request, refusal: Refusal) -> Response:
    status, headers = refusal.status, refusal.headers
    if status == 401:
        return render("sign_in.html", status, headers, who=None)
    said = {"title": _TITLES.get(status, "This page cannot be shown"), "message": str(refusal), "code": status}
    if status not in (429, 500, 503):  # the frame would be more work for a server that has too much, or is at fault
        try:
            who = await caller_of(request)
            return await run_in_threadpool(page, "failure.html", who, status=status, headers=headers, **said)
        except GroundplanError:
            pass
    return render("failure.html", status, headers, who=None, **said)
