"""Tries a server or a service again when it does not answer, and stops calling one that keeps failing."""

import math
import random
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import TypeVar

from pydantic import Field

from groundplan.core.catalog import Catalog
from groundplan.core.errors import Cancelled, Unavailable
from groundplan.core.events import Emit
from groundplan.core.limits import Budget
from groundplan.core.model import Model
from groundplan.core.protocols import Database, Statement
from groundplan.core.result import Result
from groundplan.core.words import counted

T = TypeVar("T")


class RetrySettings(Model):
    times: int = Field(2, ge=0, le=10, description="Further tries after the first.")
    wait_seconds: float = Field(0.25, ge=0, le=60, description="Before the second try. It doubles for each one after.")
    pause_after: int = Field(3, ge=1, description="Calls that fail in a row before no more are made for a while.")
    pause_seconds: float = Field(5, ge=0, le=3600, description="That while. One call then sees whether it is back.")


class Paused(Unavailable):
    """The call was not made at all."""


class Steady:
    """Serves one server or service, for every run."""

    def __init__(self, what: str, settings: RetrySettings) -> None:
        """`what` starts a sentence: "The tool rates"."""
        self._what, self._settings, self._lock = what, settings, threading.Lock()
        self._failures, self._failed_at, self._cause, self._is_on_trial = 0, -math.inf, "", False

    def call(self, attempt: Callable[[], T], budget: Budget, *, once: bool = False) -> T:
        """Only Unavailable is tried again, and not if `once`. No try begins after the budget's time."""
        began, tries = time.monotonic(), 1
        with self._admitted() as is_trial:
            while True:
                try:
                    return attempt()
                except Unavailable as error:
                    wait = self._settings.wait_seconds * 2 ** (tries - 1) * random.uniform(1, 1.25)
                    is_late = time.monotonic() + wait - began > budget.seconds
                    if once or is_trial or is_late or tries > self._settings.times:
                        error.args = (f"{error} It was tried {tries} times." if tries > 1 else str(error),)
                        raise
                if budget.cancel.wait(wait):
                    raise Cancelled("The run was cancelled.")
                tries += 1

    @contextmanager
    def _admitted(self) -> Iterator[bool]:
        """The circuit breaker. Gives whether this is the one call that sees if a paused service is back."""
        with self._lock:
            began, is_trial = time.monotonic(), self._failures >= self._settings.pause_after
            left = self._failed_at + self._settings.pause_seconds - began
            if is_trial and (left > 0 or self._is_on_trial):
                raise Paused(
                    f"{self._what} keeps failing, so it is left alone for "
                    f"{counted(max(1, math.ceil(left)), 'more second')}. The last failure: {self._cause}"
                )
            self._is_on_trial |= is_trial
        failure: BaseException | None = None
        try:
            yield is_trial
        except BaseException as error:
            failure = error
            raise
        finally:
            self._note(failure, began, is_trial)

    def _note(self, failure: BaseException | None, began: float, was_trial: bool) -> None:
        with self._lock:
            self._is_on_trial &= not was_trial
            if began < self._failed_at:  # calls that were under way together met one outage
                return
            if isinstance(failure, Unavailable):
                self._failures, self._failed_at, self._cause = self._failures + 1, time.monotonic(), str(failure)
            elif not isinstance(failure, Cancelled | KeyboardInterrupt):  # even an error is an answer
                self._failures = 0


class SteadyDatabase:
    """Its queries only read, so each can be tried again."""

    def __init__(self, database: Database, steady: Steady) -> None:
        self._database, self._steady, self.dialect = database, steady, database.dialect

    def version(self, budget: Budget) -> str:
        return self._steady.call(lambda: self._database.version(budget), budget)

    def data_version(self) -> str | None:
        return self._database.data_version()

    def modified(self) -> datetime | None:
        return self._database.modified()

    def catalog(self, budget: Budget, emit: Emit) -> Catalog:
        return self._steady.call(lambda: self._database.catalog(budget, emit), budget)

    def execute(self, statement: Statement, budget: Budget) -> Result:
        return self._steady.call(lambda: self._database.execute(statement, budget), budget)
