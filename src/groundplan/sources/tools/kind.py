"""What each kind of tool must do. `configured` does all that they have in common."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from groundplan.core.limits import Budget
from groundplan.core.result import Result


@dataclass(frozen=True)
class Shared:
    """Among the tools of one workspace."""

    base: Path
    memory_mb: int
    connections: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Definition:
    """What a tool is now, beyond its settings."""

    target: str
    parameters: dict[str, Any]
    description: str = ""
    columns: tuple[str, ...] | None = None
    code: str = ""
    """A digest of it, where it can be read."""


class Kind(Protocol):
    def define(self, budget: Budget) -> Definition: ...

    def checked(self, arguments: Mapping[str, Any], later: Collection[str], budget: Budget) -> dict[str, Any]:
        """Arguments that fit the schema, as they will be sent. Raises QueryError for what no schema can say."""

    def call(self, arguments: Mapping[str, Any], budget: Budget, leaving: Callable[[], None]) -> Result:
        """Calls `leaving` at the last moment at which nothing can have happened."""

    def close(self) -> None: ...


def timed_out(name: str, seconds: float) -> str:
    return f"The tool {name} timed out after {seconds:.3g} seconds. If it needs longer, raise tools.{name}.seconds."
