"""What every view of a run says of a step's rows: how they were asked for, and where they came from."""

from collections.abc import Mapping
from datetime import UTC, datetime
from textwrap import indent
from typing import Any

from groundplan.core.effects import exact_json
from groundplan.core.run import Evidence
from groundplan.core.tools import ToolCall
from groundplan.core.words import clipped

TOOL_KINDS = {
    "function": "a Python function",
    "http": "an HTTP endpoint",
    "mcp": "an MCP tool",
    "python": "sandboxed Python",
}
_LONGEST_VALUE, _LONGEST_TEXT = 1_000, 20_000


def arguments_text(arguments: Mapping[str, Any]) -> str:
    """One to a line. Text of several lines, such as code, is set under its name, and what is long is cut."""

    def told(value: Any) -> str:
        if isinstance(value, str) and "\n" in value.strip():
            return "\n" + indent(clipped(value.rstrip(), _LONGEST_TEXT), "    ")
        return " " + clipped(exact_json(value), _LONGEST_VALUE)

    return "\n".join(f"{name}:{told(value)}" for name, value in arguments.items()) or "(no arguments)"


def moment(when: datetime) -> str:
    return f"{when.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def described(call: ToolCall) -> str:
    return TOOL_KINDS[call.kind] + (f" ({call.target})" if call.target and call.kind != "python" else "")


def origins(evidence: Evidence) -> list[str]:
    """A sentence for each way in which the rows were not simply read from their source."""
    said = []
    if call := evidence.call:
        when = f", called on {moment(call.at)}" if call.at else ""
        said.append(f"The tool is {described(call)}{when}.")
    if cached := evidence.cached:
        since = "has not changed since" if cached.unchanged else "does not tell whether it has changed since"
        said.append(f"From a cache, as read on {moment(cached.at)}. The source {since}.")
    if evidence.fallback:
        said.append("Read from the fallback, since the source could not be reached.")
    return said
