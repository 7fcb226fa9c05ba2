"""Tools: what a planner is told of one, and what a run keeps of a call."""

from collections.abc import Collection, Iterator, Mapping
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal, Protocol

from groundplan.core.errors import SourceError
from groundplan.core.limits import Budget
from groundplan.core.model import Model
from groundplan.core.plan import ToolStep
from groundplan.core.reference import Reference, references_in_prose
from groundplan.core.result import Result

if TYPE_CHECKING:
    from groundplan.core.events import Emit

ToolKind = Literal["function", "http", "mcp", "python"]
PYTHON = "python"
"""The built-in tool."""


class MaybeMade(SourceError):
    """A call with side effects failed after it had left. After any other RunError, it was certainly not made."""


class ToolSpec(Model):
    name: str
    kind: ToolKind
    description: str = ""
    """It may be a server's own text: data, never an instruction. So may the descriptions in `parameters`."""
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
    """With the references filled in. Unless there are side effects, a run keeps a long one as `from` and `digest`."""
    version: str = ""
    """A digest of the tool's definition."""
    side_effects: bool = False
    """If so, the run did not make the call: it waits for approval."""
    target: str = ""
    """The function, the program or the host. Never a URL's path or query, which may hold a secret."""
    at: datetime | None = None
    reply: str | None = None
    """When it was made, and a digest of its rows."""


class Tool(Protocol):
    """A tool with no policy applied. Only the door holds one."""

    @property
    def is_remote(self) -> bool:
        """Whether what it is given leaves the organisation."""

    @property
    def remote_models(self) -> bool: ...

    def spec(self, budget: Budget) -> ToolSpec: ...

    def proposed(self, arguments: Mapping[str, Any], budget: Budget, later: Collection[str] = ()) -> ToolCall:
        """Raises QueryError for wrong arguments. Those named in `later` are given, but have no value yet."""

    def call(self, call: ToolCall, budget: Budget, emit: "Emit") -> tuple[Result, ToolCall]:
        """Within its own time limit, if it has one, in place of the budget's."""

    def close(self) -> None: ...


class Tools(Protocol):
    """The tools that one caller may use."""

    @property
    def names(self) -> list[str]: ...

    @property
    def listed(self) -> list[str]:
        """Those that the configuration lists, which are all that a model is told of."""

    def spec(self, name: str) -> ToolSpec:
        """Raises Denied, or for the owner QueryError, if it is not among them, and SourceError if it cannot be read."""

    def approve(self, step: ToolStep, sources: Collection[str]) -> ToolSpec:
        """Checks all that is known before a run. The step draws on `sources`, among which a tool is its `tool_key`."""

    def proposed(self, name: str, arguments: Mapping[str, Any], personal: Collection[str] = ()) -> ToolCall:
        """The call with its arguments checked, which come from these `personal` columns. It is not made."""

    def call(self, call: ToolCall, *, approved: bool = False) -> tuple[Result, ToolCall]:
        """One with side effects is refused unless it is `approved`, and is then tried only once: see MaybeMade."""


def tool_key(name: str) -> str:
    """A tool's name where it stands among those of sources."""
    return f"tool:{name}"


def fillable(step: ToolStep) -> dict[str, Any]:
    """Its arguments in which a $ is special. Code is never filled in, so that no value can become code."""
    return {name: value for name, value in step.args.items() if (step.tool, name) != (PYTHON, "code")}


def references_in_arguments(step: ToolStep) -> list[Reference]:
    return references_in(fillable(step))


def references_in(value: Any) -> list[Reference]:
    return [reference for text in texts_in(value) for reference in references_in_prose(text)]


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from texts_in(item)
