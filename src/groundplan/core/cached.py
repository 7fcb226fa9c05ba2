"""What a run says of a plan or of rows that came from a cache, and how a stage allows that."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pydantic import Field, model_validator

from groundplan.core.model import Model


class Cached(Model):
    at: datetime
    """When they were first made."""
    unchanged: bool = True
    """Whether the source's version shows that nothing has changed since. If not, only a time limit holds them."""


class CacheSettings(Model):
    size_mb: float = Field(256, ge=0, le=1_000_000)
    """With 0, nothing is kept."""

    @model_validator(mode="before")
    @classmethod
    def _as_a_switch(cls, given: object) -> object:
        if given is True or given == "on":
            return {}
        if given is False or given == "off":
            return {"size_mb": 0}
        if not isinstance(given, dict):
            raise ValueError("must be on, off, or a size such as {size_mb: 256}")
        return given


@dataclass
class Reuse:
    purpose: Literal["result", "probe"]
    cached: Cached | None = None
    """Set where kept rows were given."""


REUSE: ContextVar[Reuse | None] = ContextVar("reuse", default=None)


@contextmanager
def reusing(purpose: Literal["result", "probe"]) -> Iterator[Reuse]:
    """Within it, a query or a call may be answered from the cache, where the door has one. No other ever is.

    The cache stands behind the policy, and so sees a query only once the guard and the grants have passed it.
    """
    token = REUSE.set(reuse := Reuse(purpose))
    try:
        yield reuse
    finally:
        REUSE.reset(token)
