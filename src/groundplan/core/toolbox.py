"""The tools that a caller may use, as they are listed for a person."""

from groundplan.core.errors import ConfigError, LimitError, SourceError
from groundplan.core.model import Model
from groundplan.core.tools import Tools, ToolSpec


class ToolSummary(Model):
    name: str
    spec: ToolSpec | None = None
    problem: str | None = None
    """Why there is no `spec`."""


def summaries_of(tools: Tools) -> list[ToolSummary]:
    def summary(name: str) -> ToolSummary:
        try:
            return ToolSummary(name=name, spec=tools.spec(name))
        except (SourceError, LimitError, ConfigError) as error:
            return ToolSummary(name=name, problem=str(error))

    return [summary(name) for name in tools.names]
