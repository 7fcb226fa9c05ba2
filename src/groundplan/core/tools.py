"""Tools: what a planner is told of one, and what a run keeps of a call."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, Protocol

from groundplan.core.model import Model
from groundplan.core.plan import ToolStep
from groundplan.core.reference import Reference, references_in_prose
from groundplan.core.result import Result

ToolKind = Literal["function", "http", "mcp", "python"]


class ToolSpec(Model):
    name: str
    kind: ToolKind
    description: str = ""
    parameters: dict[str, Any] = {}
    """A JSON Schema of its arguments."""
    columns: tuple[str, ...] | None = None
    """Of its rows, where they are known before a call."""
    side_effects: bool = False


class ToolCall(Model):
    """Where a tool step's rows came from."""

    tool: str
    kind: ToolKind
    arguments: dict[str, Any]
    """As they were sent, with the references filled in."""
    version: str = ""
    """A digest of the tool's definition."""
    side_effects: bool = False
    """If so, the run did not make the call: it waits for approval."""


class Tools(Protocol):
    """The tools that one caller may use."""

    @property
    def names(self) -> list[str]: ...

    def spec(self, name: str) -> ToolSpec:
        """Raises Denied, or for the owner QueryError, if it is not among them."""

    def proposed(self, name: str, arguments: Mapping[str, Any]) -> ToolCall:
        """The call with its arguments checked. It is not made."""

    def call(self, call: ToolCall, *, approved: bool = False) -> tuple[Result, ToolCall]:
        """One with side effects is refused unless it is `approved`, and is then tried only once."""


def references_in_arguments(step: ToolStep) -> list[Reference]:
    return [reference for text in _texts(step.args) for reference in references_in_prose(text)]


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _texts(item)
