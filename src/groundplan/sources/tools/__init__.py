"""Opens each kind of tool. Nothing is imported, started or contacted until a run needs it."""

from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from groundplan.core.limits import Limits
from groundplan.sources.tools.kind import Kind, Shared

if TYPE_CHECKING:  # each function's process imports this package, and should start quickly
    from groundplan.core.tools import Tool
    from groundplan.sources.tools.settings import ToolSettings


def open_tools(
    settings: Mapping[str, "ToolSettings"], base: Path, limits: Limits, variables: Collection[str]
) -> Mapping[str, "Tool"]:
    """With the built-in one, whether or not it is listed."""
    from groundplan.core.tools import PYTHON
    from groundplan.sources.tools.configured import ConfiguredTool
    from groundplan.sources.tools.settings import ToolSettings

    shared = Shared(base, limits.memory_mb)
    entries = {**settings, PYTHON: settings.get(PYTHON, ToolSettings())}
    return {
        name: ConfiguredTool(name, each, partial(_kind, name, each, shared), variables)
        for name, each in entries.items()
    }


def _kind(name: str, settings: "ToolSettings", shared: Shared) -> Kind:
    if settings.http:
        from groundplan.sources.tools.http import Endpoint

        return Endpoint(name, settings.http, settings.has_side_effects)
    if settings.mcp:
        from groundplan.sources.tools.mcp import ServerTool

        return ServerTool(name, settings.mcp, settings.has_side_effects, shared)
    if settings.kind == "function":
        from groundplan.sources.tools.function import Function

        return Function(name, settings, shared)
    from groundplan.sources.tools.sandbox import Sandbox

    return Sandbox(shared.memory_mb)
