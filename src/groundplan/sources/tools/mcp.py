"""One tool of an MCP server. The configuration says which, and whether it has side effects; the server does not."""

import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from mcp import Client
from mcp.types import CallToolResult, TextContent
from mcp.types import Tool as Listed

from groundplan.core.errors import QueryError, RunError, SourceError
from groundplan.core.json_schema import Shape
from groundplan.core.limits import Budget
from groundplan.core.result import Result
from groundplan.core.words import clipped
from groundplan.sources.tools.connection import Connection
from groundplan.sources.tools.kind import Definition, Shared
from groundplan.sources.tools.replies import Reported, parsed, rows_at
from groundplan.sources.tools.rows import as_result, columns_of
from groundplan.sources.tools.secrets import origin
from groundplan.sources.tools.settings import McpSettings

_MOST_PAGES = 50
_LONGEST_DESCRIPTION = 1000
_FRESH_SECONDS = 2  # a step asks several times what its tool is


class ServerTool:
    def __init__(self, name: str, settings: McpSettings, has_side_effects: bool, shared: Shared) -> None:
        self._name, self._settings, self._has_side_effects = name, settings, has_side_effects
        self._theirs = settings.tool or name
        server = settings.model_dump_json(exclude={"tool", "rows"})
        self._server: Connection = shared.connections.setdefault(server, Connection(settings, shared.base))
        self._known: tuple[float, Listed] | None = None

    def define(self, budget: Budget) -> Definition:
        listed, settings = self._listed(budget), self._settings
        shape = Shape.of(listed.output_schema or {})
        for name in filter(None, self._path(listed).split(".")):
            shape = shape.field(name)
        target = origin(settings.url) if settings.url else Path(settings.command[0]).name
        description = clipped(" ".join((listed.description or "").split()), _LONGEST_DESCRIPTION)
        try:
            columns = columns_of(shape)
        except (TypeError, AttributeError):  # it is no schema
            columns = None
        return Definition(f"{self._theirs} at {target}", listed.input_schema, description, columns, self._server.code)

    def checked(self, arguments: Mapping[str, Any], later: Collection[str], budget: Budget) -> dict[str, Any]:
        return dict(arguments)

    def call(self, arguments: Mapping[str, Any], budget: Budget, leaving: Callable[[], None]) -> Result:
        async def send(client: Client) -> Any:
            leaving()
            # The client's own call_tool sends a request again where the server asks it to.
            return await client.session.call_tool(self._theirs, dict(arguments))

        assert self._known
        listed = self._known[1]
        reply: CallToolResult = self._server.use(self._name, send, budget)
        texts = [each.text for each in reply.content if isinstance(each, TextContent)]
        if reply.is_error:
            raise QueryError(f"The tool {self._name} failed. It said: {' '.join(texts) or 'nothing.'}")
        try:
            return self._rows(reply, texts, listed, budget.rows)
        except RunError as error:
            if isinstance(error, Reported) or not self._has_side_effects:
                raise
            return as_result(self._name, [clipped(text, 10_000) for text in texts], budget.rows)

    def close(self) -> None:
        self._server.close()

    def _rows(self, reply: CallToolResult, texts: list[str], listed: Listed, most: int) -> Result:
        if reply.structured_content is not None:
            return rows_at(self._name, reply.structured_content, self._path(listed), most)
        if other := next((each.type for each in reply.content if each.type != "text"), None):
            raise SourceError(f"The tool {self._name} returned content of the type {other}, which makes no rows.")
        values = [_read(text) for text in texts]
        return rows_at(self._name, values[0] if len(values) == 1 else values, self._settings.rows, most)

    def _path(self, listed: Listed) -> str:
        """Servers put what is not an object under `result`."""
        is_wrapped = list((listed.output_schema or {}).get("properties") or ()) == ["result"]
        return self._settings.rows or "result" * is_wrapped

    def _listed(self, budget: Budget) -> Listed:
        async def find(client: Client) -> Listed:
            cursor = None
            for _ in range(_MOST_PAGES):
                page = await client.list_tools(cursor=cursor)
                if found := next((each for each in page.tools if each.name == self._theirs), None):
                    return found
                if not (cursor := page.next_cursor):
                    break
            # Its other tools are not named: the configuration has not exposed them.
            raise SourceError(f"The server has no tool {self._theirs}. Check tools.{self._name}.mcp.tool.")

        if self._has_side_effects or not self._known or time.monotonic() - self._known[0] > _FRESH_SECONDS:
            listed = self._server.use(self._name, find, budget)
            self._known = time.monotonic(), listed
        return self._known[1]


def _read(text: str) -> Any:
    """Older servers give JSON as text."""
    with suppress(ValueError):
        return parsed(text) if text.lstrip().startswith(("{", "[")) else text
    return text
