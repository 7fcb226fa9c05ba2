"""The HTTP client of endpoints and of MCP servers: no redirects, no cookies kept, and a limit on a reply's size."""

import ssl
from collections.abc import AsyncIterator, Mapping
from functools import cache
from http import HTTPStatus

import httpx2

from groundplan.core.errors import QueryError, RunError, SourceError, Unavailable
from groundplan.sources.tools.rows import MAX_REPLY_MB, too_large

_PASSING = (408, 429, 502, 503, 504)
_OF_THE_CALL = (400, 404, 409, 422)


def client_for(tool: str, url: str, headers: Mapping[str, str]) -> httpx2.AsyncClient:
    async def limit(response: httpx2.Response) -> None:
        if response.has_redirect_location:  # its headers are meant for this address alone
            raise refusal(tool, response.status_code)
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        response.stream = _Limited(tool, response.stream)

    is_secure = url.lower().startswith("https:")
    return httpx2.AsyncClient(
        headers=headers,
        timeout=None,  # the caller limits the whole call
        trust_env=is_secure,  # a proxy could read plain HTTP
        verify=_certificates() if is_secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
        event_hooks={"response": [limit]},
    )


def refusal(tool: str, status: int, said: str = "") -> RunError:
    """By who acts next: no one, since it may pass; the plan's author; or the operator."""
    phrase = next((each.phrase for each in HTTPStatus if each == status), "")
    text = f"The tool {tool} answered {status} {phrase}".rstrip()
    if 300 <= status < 400:
        return SourceError(f"{text}. No redirect is followed: put the final address in its `url`.")
    kind = Unavailable if status in _PASSING else QueryError if status in _OF_THE_CALL else SourceError
    advice = " Check its `headers`." if status in (401, 403) else ""
    return kind(f"{text}.{advice} It said: {said}" if said.strip() else f"{text}.{advice}")


def failure(tool: str, error: Exception) -> RunError:
    cause: BaseException = error
    while deeper := cause.__cause__ or cause.__context__:
        cause = deeper
    if isinstance(cause, ssl.SSLCertVerificationError):
        return SourceError(f"The certificate of the tool {tool} is not trusted: {cause.verify_message}.")
    if isinstance(error, httpx2.ConnectError):
        return Unavailable(f"The tool {tool} cannot be reached: {str(error).rstrip('.') or 'no connection'}.")
    if isinstance(error, httpx2.NetworkError | httpx2.RemoteProtocolError | httpx2.ProxyError):
        return Unavailable(f"The connection to the tool {tool} was lost before its reply was whole.")
    return SourceError(f"The tool {tool} could not be called: {type(error).__name__}: {error}")


@cache
def _certificates() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


class _Limited(httpx2.AsyncByteStream):
    def __init__(self, tool: str, stream: httpx2.AsyncByteStream) -> None:
        self._tool, self._stream = tool, stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            if (size := size + len(chunk)) > MAX_REPLY_MB << 20:
                raise too_large(self._tool)
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
