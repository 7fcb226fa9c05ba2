"""What one run may spend on language models."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from groundplan.core.errors import Cancelled, ModelError
from groundplan.core.events import Emit, ModelCalled
from groundplan.core.limits import Limits
from groundplan.core.run import ModelCall
from groundplan.core.words import counted


def tokens_in(characters: int) -> int:
    """An estimate, for what no provider has counted yet."""
    return -(-characters // 4)


class ModelBudget:
    def __init__(self, limits: Limits, cancel: threading.Event, emit: Emit) -> None:
        self._limits, self._cancel, self._emit = limits, cancel, emit
        self._calls = self._tokens = 0
        self._seconds, self._since = 0.0, time.monotonic()

    @contextmanager
    def running(self) -> Iterator[None]:
        """The clock runs only while the run waits for a model."""
        self._since = time.monotonic()
        try:
            yield
        finally:
            self._seconds += time.monotonic() - self._since

    @property
    def seconds_left(self) -> float:
        return self._limits.model_seconds - self._seconds - (time.monotonic() - self._since)

    def check(self, characters: int) -> None:
        """Raise unless a call that has sent and received this much may go on."""
        limits = self._limits
        if self._cancel.is_set():
            raise Cancelled("The run was cancelled.")
        if self._calls >= limits.model_calls:
            raise ModelError(f"The run may make {counted(limits.model_calls, 'model call')} (limits.model_calls).")
        if self._tokens + tokens_in(characters) > limits.model_tokens:
            raise ModelError(f"The run would use more than {limits.model_tokens:,} tokens (limits.model_tokens).")
        if self.seconds_left <= 0:
            raise ModelError(f"The run has waited {limits.model_seconds:g} s for models (limits.model_seconds).")

    def spend(self, call: ModelCall) -> None:
        self._calls += 1
        self._tokens += call.input_tokens + call.output_tokens
        self._emit(ModelCalled(call=call))

    def wait(self, seconds: float) -> None:
        self._cancel.wait(seconds)
