"""For packages that add sources, checks or tools. See docs/plugins.md."""

from groundplan.core.errors import SourceError, Unavailable
from groundplan.core.plugins import FinishedStep

__all__ = ["FinishedStep", "SourceError", "Unavailable"]
