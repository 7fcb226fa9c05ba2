"""Limits on a request's body. Starlette's own limit answers in plain text, and knows nothing of JSON."""

import asyncio
import json
import math
import re
from typing import Any

from starlette.requests import Request
from starlette.types import Message, Receive

from groundplan.core.decoding import without_repeats
from groundplan.core.server import ServerSettings
from groundplan.core.words import clipped
from groundplan.interfaces.http.errors import Refusal

MAX_DEPTH = 40
SILENCE_SECONDS = 30
_JSON = re.compile(r"application/([\w.-]+\+)?json\s*(;.*)?", re.IGNORECASE)


async def guarded(request: Request, settings: ServerSettings) -> Receive:
    """An upload is passed on as it comes. Any other body must be JSON, and is read and checked first."""
    if request.method == "PUT" and request.scope["path"].startswith("/v1/uploads/"):
        return _limited(request, settings.upload_mb, "upload_mb")
    if request.headers.get("content-length", "0") == "0" and "transfer-encoding" not in request.headers:
        return request.receive
    if body := await Request(request.scope, _limited(request, settings.body_mb, "body_mb")).body():
        if not _JSON.fullmatch(request.headers.get("content-type", "")):
            raise Refusal(415, "not_json", "The body must be JSON, and sent with Content-Type: application/json.")
        check_json(body)
    return replaying(body, request.receive)


def replaying(body: bytes, receive: Receive) -> Receive:
    """Gives a body that has been read to the next reader, and then listens as before."""
    waiting: list[Message] = [{"type": "http.request", "body": body, "more_body": False}]

    async def again() -> Message:
        return waiting.pop() if waiting else await receive()

    return again


def check_json(body: bytes) -> None:
    """Python reads more than JSON, and what it adds cannot be stored or sent back."""
    try:
        level = [value := json.loads(body.decode("utf-8-sig"), object_pairs_hook=without_repeats, **_FINITE)]
        for _ in range(MAX_DEPTH + 1):
            if not (nested := [each for each in level if isinstance(each, dict | list)]):
                break
            level = [part for each in nested for part in (each.values() if isinstance(each, dict) else each)]
        else:
            raise RecursionError
        json.dumps(value, ensure_ascii=False).encode()
    except RecursionError:
        problem = f"it is nested more than {MAX_DEPTH} deep"
    except UnicodeDecodeError:
        problem = "it is not UTF-8"
    except UnicodeEncodeError:
        problem = "it holds half of a surrogate pair"
    except ValueError as error:
        problem = clipped(str(error).partition("; use sys.")[0], 200)
    else:
        return
    raise Refusal(400, "invalid_json", f"The body is not JSON that can be used: {problem}.")


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{clipped(text, 30)} is not a finite number")
    return number


_FINITE: dict[str, Any] = {"parse_float": _finite, "parse_constant": _finite}


def _limited(request: Request, megabytes: float, setting: str) -> Receive:
    too_large = Refusal(413, "too_large", f"The body is larger than {megabytes:g} MB, which server.{setting} allows.")
    room, is_whole = int(megabytes * (1 << 20)), False
    if int(request.headers.get("content-length", 0)) > room:
        raise too_large

    async def receive() -> Message:
        nonlocal room, is_whole
        if is_whole:  # the route now listens for the client to go away
            return await request.receive()
        try:
            async with asyncio.timeout(SILENCE_SECONDS):
                message = await request.receive()
        except TimeoutError:
            raise Refusal(408, "too_slow", f"No more of the body came for {SILENCE_SECONDS} seconds.") from None
        if message["type"] == "http.disconnect":
            raise Refusal(400, "cut_short", "The connection closed before the whole body had come.")
        if (room := room - len(message.get("body", b""))) < 0:
            raise too_large
        is_whole = not message.get("more_body")
        return message

    return receive
