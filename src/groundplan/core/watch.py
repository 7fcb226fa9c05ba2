"""Long work reports how far it has come, and stops when it is told to."""

import threading
import time
from collections.abc import Iterable, Iterator, Sized
from dataclasses import dataclass
from typing import TypeVar

from groundplan.core.errors import Cancelled
from groundplan.core.events import Emit, Progress
from groundplan.core.words import counted

T = TypeVar("T")
_EVERY_SECONDS = 3


@dataclass(frozen=True)
class Watch:
    emit: Emit
    cancel: threading.Event

    def check(self) -> None:
        if self.cancel.is_set():
            raise Cancelled("The run was cancelled.")

    def over(self, items: Iterable[T], doing: str, noun: str) -> Iterator[T]:
        total = len(items) if isinstance(items, Sized) else None
        due = time.monotonic() + _EVERY_SECONDS
        for done, item in enumerate(items):
            self.check()
            if total and not done:
                self.emit(Progress(message=f"{doing}: {counted(total, noun)}"))
            elif time.monotonic() > due:
                due = time.monotonic() + _EVERY_SECONDS
                so_far = f"{done:,} of {counted(total, noun)}" if total else counted(done, noun)
                self.emit(Progress(message=f"{doing}: {so_far}"))
            yield item
