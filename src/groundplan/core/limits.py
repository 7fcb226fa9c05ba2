"""How much a run may use."""

import threading
from dataclasses import dataclass, replace

from pydantic import Field

from groundplan.core.model import Model


class Limits(Model):
    rows: int = Field(100_000, ge=1, le=100_000_000, description="Rows that one step may return.")
    seconds: float = Field(30, gt=0, le=86_400, description="Time for one step's query.")
    memory_mb: int = Field(1024, ge=64, description="Memory for one step's query.")
    check_seconds: float = Field(10, ge=0, description="Time for the probes that check one step.")
    vector_seconds: float = Field(3, ge=0, description="Time that a search spends on vectors that are not made yet.")
    hop_seconds: float = Field(1, ge=0, description="Time that a multihop search spends following leads.")
    replans: int = Field(3, ge=0, le=20)
    model_calls: int = Field(12, ge=0, description="Replies from language models in one run.")
    model_tokens: int = Field(200_000, ge=0, description="Tokens that they read and write in one run.")
    model_seconds: float = Field(1800, gt=0, description="Time that one run waits for them.")


@dataclass(frozen=True)
class Budget:
    """What one query may use, and the signal that stops it early."""

    rows: int
    seconds: float
    cancel: threading.Event

    def within(self, seconds: float | None) -> "Budget":
        return self if seconds is None else replace(self, seconds=min(seconds, self.seconds))
