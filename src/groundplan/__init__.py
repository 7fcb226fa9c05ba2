"""Groundplan: answers and decisions from your data, planned first, checked, and cited to the cell."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from groundplan.core.errors import GroundplanError

if TYPE_CHECKING:
    from groundplan.core.events import Event
    from groundplan.core.plan import Plan
    from groundplan.core.run import Run
    from groundplan.workspace import Workspace

__all__ = ["Event", "GroundplanError", "Plan", "Run", "Workspace"]

# Loaded on first use, so that `--help` and the query workers start at once.
_MODULES = {"Event": "core.events", "Plan": "core.plan", "Run": "core.run", "Workspace": "workspace"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'groundplan' has no attribute {name!r}")
    return getattr(import_module(f"groundplan.{_MODULES[name]}"), name)
