"""An HTTP endpoint as a tool. The configuration fixes where a request goes; a plan gives only values."""

import json
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import quote, unquote, urlencode

import httpx2

from groundplan.core.decoding import decode
from groundplan.core.errors import LimitError, QueryError, RunError, SourceError
from groundplan.core.limits import Budget
from groundplan.core.result import Result
from groundplan.sources.tools.kind import Definition
from groundplan.sources.tools.replies import Reported, parsed, rows_at
from groundplan.sources.tools.rows import MAX_REPLY_MB, as_result, too_large
from groundplan.sources.tools.secrets import origin
from groundplan.sources.tools.settings import PLACEHOLDER, HttpSettings, Parameter
from groundplan.sources.tools.transport import client_for, failure, refusal
from groundplan.sources.tools.waiting import finished

MAX_URL = 8000
_LEAVES_ITS_PLACE = re.compile(r"[/\\?#;\x00-\x1f\x7f]|\.\.|^[.\s]*$")
_SCHEMAS = {"date": {"type": "string", "format": "date"}, "list": {"type": "array"}}
_LONGEST_TEXT = 10_000


class Endpoint:
    def __init__(self, name: str, settings: HttpSettings, has_side_effects: bool) -> None:
        self._name, self._settings, self._has_side_effects = name, settings, has_side_effects
        self._path, _, self._query = settings.url.partition("?")

    def define(self, budget: Budget) -> Definition:
        stated = self._settings.parameters
        schema = {
            "type": "object",
            "properties": {name: _schema(each) for name, each in stated.items()},
            "required": [name for name, each in stated.items() if each.required and each.default is None],
            "additionalProperties": False,
        }
        return Definition(f"{self._settings.method} {origin(self._settings.url)}", schema)

    def checked(self, arguments: Mapping[str, Any], later: Collection[str], budget: Budget) -> dict[str, Any]:
        stated = self._settings.parameters
        given = {name: each.default for name, each in stated.items() if each.default is not None} | dict(arguments)
        given |= {name: int(value) for name, value in arguments.items() if stated[name].type == "integer"}
        placed = {*PLACEHOLDER.findall(self._path)}
        for name, value in given.items():
            # Some servers decode twice.
            if name in placed and _LEAVES_ITS_PLACE.search(unquote(unquote(_text(value)))):
                raise QueryError(
                    f"The argument {name} of the tool {self._name} is a part of a path, so it cannot be empty or "
                    "hold .. / \\ ? # ; or a line break."
                )
            if isinstance(value, list) and not self._settings.has_body and not _fits_a_query(value):
                raise QueryError(
                    f"The argument {name} of the tool {self._name} must list at least one value, and only plain ones. "
                    "A URL cannot tell an empty list from no filter."
                )
        if not later and len(self._url(given)) > MAX_URL:
            raise LimitError(f"The URL for the tool {self._name} would be longer than {MAX_URL:,} characters.")
        return given

    def call(self, arguments: Mapping[str, Any], budget: Budget, leaving: Callable[[], None]) -> Result:
        arguments = self.checked(arguments, (), budget)
        response, body = finished(self._name, self._send(arguments, leaving), budget)
        text = decode(body)
        if not response.is_success:
            is_page = "html" in response.headers.get("content-type", "")
            raise refusal(self._name, response.status_code, "" if is_page else text[:_LONGEST_TEXT])
        try:
            result = self._rows(response, text, budget.rows)
        except RunError as error:
            if isinstance(error, Reported) or not self._has_side_effects:
                raise
            result = as_result(self._name, {"status": response.status_code, "text": text[:_LONGEST_TEXT]}, 1)
        has_next = any("next" in each.get("rel", "").lower().split() for each in response.links.values())
        return replace(result, truncated=result.truncated or has_next or response.status_code == 206)

    def close(self) -> None:
        """Each call has its own connection: one that was kept may be dead, and a second try could repeat a call."""

    def _rows(self, response: httpx2.Response, text: str, most: int) -> Result:
        if response.status_code == 204 and not self._has_side_effects:
            return as_result(self._name, None, most)
        try:
            reply = parsed(text)
        except ValueError as error:
            kind = response.headers.get("content-type", "no content type")
            raise SourceError(f"The reply of the tool {self._name} ({kind}) is not JSON: {error}.") from None
        return rows_at(self._name, reply, self._settings.rows, most)

    def _unplaced(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in arguments.items() if f"{{{name}}}" not in self._settings.url}

    def _url(self, arguments: Mapping[str, Any]) -> str:
        def fill(found: re.Match[str]) -> str:
            return quote(_text(arguments[found[1]]), safe="", errors="replace")

        rest = {} if self._settings.has_body else self._unplaced(arguments)
        pairs = [(name, _text(item)) for name, value in rest.items() for item in _items(value)]
        parts = [PLACEHOLDER.sub(fill, self._query), urlencode(pairs, quote_via=quote, errors="replace")]
        return "?".join(filter(None, [PLACEHOLDER.sub(fill, self._path), "&".join(filter(None, parts))]))

    async def _send(self, arguments: Mapping[str, Any], leaving: Callable[[], None]) -> tuple[httpx2.Response, bytes]:
        async def trace(event: str, facts: object) -> None:
            if "send_request" in event:
                leaving()

        settings, body = self._settings, bytearray()
        headers = {"accept": "application/json"} | {name.lower(): value for name, value in settings.headers.items()}
        sent = self._unplaced(arguments) if settings.has_body else None
        try:
            async with (
                client_for(self._name, settings.url, headers) as client,
                client.stream(settings.method, self._url(arguments), json=sent, extensions={"trace": trace}) as reply,
            ):
                async for chunk in reply.aiter_bytes():
                    body += chunk
                    if len(body) > MAX_REPLY_MB << 20:  # it may have come compressed
                        raise too_large(self._name)
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError, UnicodeError) as error:
            raise failure(self._name, error) from None
        return reply, bytes(body)


def _schema(parameter: Parameter) -> dict[str, Any]:
    stated = parameter.model_dump(include={"description", "default"}, exclude_defaults=True)
    return _SCHEMAS.get(parameter.type, {"type": parameter.type}) | stated


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _fits_a_query(items: list[Any]) -> bool:
    return bool(items) and all(isinstance(item, str | int | float) for item in items)


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
