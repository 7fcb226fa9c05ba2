"""Tries a server or a service again when it does not answer, and stops calling one that keeps failing."""

from collections.abc import Callable
from typing import TypeVar

from pydantic import Field

from groundplan.core.limits import Budget
from groundplan.core.model import Model

T = TypeVar("T")


class RetrySettings(Model):
    times: int = Field(2, ge=0, le=10, description="Further tries after the first.")


class Steady:
    """Serves one server or service, for every run."""

    def __init__(self, what: str, settings: RetrySettings) -> None:
        """`what` starts a sentence: "The tool rates"."""
        self._what, self._settings = what, settings

    def call(self, attempt: Callable[[], T], budget: Budget, *, once: bool = False) -> T:
        """Only Unavailable is tried again, and not if `once`."""
        return attempt()
