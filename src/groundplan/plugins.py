"""For packages that add sources, checks or tools. See docs/plugins.md."""

from groundplan.core.errors import SourceError, Unavailable
from groundplan.core.plugins import FinishedStep, Source

__all__ = ["FinishedStep", "Source", "SourceError", "Unavailable"]
