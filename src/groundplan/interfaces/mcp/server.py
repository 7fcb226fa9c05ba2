"""Puts the tools on the SDK's server, and makes every refusal say how to mend the call."""

import inspect
from importlib.metadata import version
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError
from mcp.types import CallToolResult, InputRequiredResult, ToolAnnotations
from pydantic import ValidationError

from groundplan.core.words import clipped, did_you_mean
from groundplan.interfaces.mcp.calls import Perform, refusal
from groundplan.interfaces.mcp.teaching import INSTRUCTIONS
from groundplan.interfaces.mcp.tools import Tools
from groundplan.interfaces.mcp.tracing import trace_calls

_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
# These change no source, but each call adds a run to the history, and perhaps to the review queue.
_RECORDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, idempotent_hint=False, open_world_hint=False)


class Server(MCPServer[None]):
    def __init__(self, perform: Perform) -> None:
        super().__init__(
            "groundplan",
            title="Groundplan",
            instructions=INSTRUCTIONS,
            version=version("groundplan"),
            log_level=None,
            subscriptions=False,
        )
        tools, names = Tools(perform), []
        for tool in (
            *(tools.describe_catalog, tools.describe_tables, tools.search_catalog, tools.search_documents),
            *(tools.list_playbooks, tools.run_plan, tools.ask, tools.read_run, tools.verify_draft),
        ):
            title = tool.__name__.replace("_", " ").capitalize()
            hints = _RECORDS if tool in (tools.run_plan, tools.ask) else _READS
            self.add_tool(tool, title=title, description=inspect.getdoc(tool), annotations=hints)
            names.append(tool.__name__)
        trace_calls(self.middleware, names)

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        """The SDK would pass over an unknown argument, and so answer another call than the one that was made."""
        known = {tool.name: tool.input_schema["properties"] for tool in await self.list_tools()}
        if name not in known:
            return refusal(f"There is no tool {clipped(name, 80)}.{did_you_mean(name[:80], known)}")
        for given in (clipped(each, 80) for each in arguments if each not in known[name]):
            return refusal(f"{name} has no argument {given}.{did_you_mean(given, known[name])}")
        try:
            return await super().call_tool(name, arguments, context)
        except ToolError as error:
            if isinstance(error, UnexpectedToolError) or not isinstance(invalid := error.__cause__, ValidationError):
                raise
            problems = (f"{each['loc'][0]}: {each['msg']}" for each in invalid.errors()[:10])
            return refusal(f"The arguments of {name} are not valid. {'; '.join(problems)}.")
