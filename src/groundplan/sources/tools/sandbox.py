"""The built-in tool: Python over earlier steps' rows, in an interpreter that can reach nothing else."""

import keyword
import os
import re
import signal
import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import pydantic_monty as monty

from groundplan.core.errors import Cancelled, LimitError, QueryError, RunError, SourceError
from groundplan.core.limits import Budget
from groundplan.core.result import Result
from groundplan.core.tools import PYTHON
from groundplan.core.words import clipped
from groundplan.sources.tools.kind import Definition, timed_out
from groundplan.sources.tools.rows import as_result

MAX_CHARACTERS = 100_000
MAX_RECURSION = 200
_GRACE_SECONDS = 2  # for the interpreter's own timeout to come first, since that tells the line
# The interpreter hands over what it cannot convert as the text that would be printed for it.
_PRINTED = re.compile(r"(range|deque|dict_(keys|values|items))\(.*\)|<(function|[\w.]+ object)\b.*>", re.DOTALL)
_DEFINITION = Definition(
    target="sandbox",
    description=(
        "Runs Python over earlier steps' rows, for a simulation that SQL cannot express. Each argument other than "
        "`code` is a variable, and $step gives a list of dicts. The last expression is the result: a list of dicts, "
        "a dict or one value. There are no files, network, clock, numpy or pandas."
    ),
    parameters={
        "type": "object",
        "properties": {"code": {"type": "string", "description": "Python. No $reference in it is filled in."}},
        "required": ["code"],
        "additionalProperties": True,
    },
)
# With no handler on our side, asking the time is an error. So the same rows always give the same result.
_POLICY: monty.OSPolicy = {"datetime": "call_host", "sleep": "zero", "random_start": {"seed": 0}}


class Sandbox:
    def __init__(self, memory_mb: int) -> None:
        self._memory_mb = memory_mb

    def define(self, budget: Budget) -> Definition:
        return _DEFINITION

    def checked(self, arguments: Mapping[str, Any], later: Collection[str], budget: Budget) -> dict[str, Any]:
        if len(code := arguments["code"]) > MAX_CHARACTERS:
            raise LimitError(f"The code is longer than {MAX_CHARACTERS:,} characters.")
        for name in (name for name in (*arguments, *later) if not name.isidentifier() or keyword.iskeyword(name)):
            raise QueryError(f"The argument {name!r} cannot be the name of a Python variable.")
        # All of it is parsed before any of it runs, and the first line stops it.
        with self._session(budget, code, skipped=1) as session, suppress(monty.MontyRuntimeError):
            session.feed_run(f"raise SystemExit\n{code.replace('from __future__ ', 'from future ')}")
        return dict(arguments)

    def call(self, arguments: Mapping[str, Any], budget: Budget, leaving: Callable[[], None]) -> Result:
        variables = dict(arguments)
        with self._session(budget, code := variables.pop("code")) as session:
            returned = session.feed_run(code, inputs=variables, print_callback=lambda stream, text: None)
        if returned is None:
            raise QueryError(
                "The code gave no result. End it with an expression, such as a list of dicts, not print()."
            )
        if isinstance(returned, str) and _PRINTED.fullmatch(returned):
            raise QueryError(
                f"The code gave {clipped(returned, 40)}, which makes no rows. End it with a list or a dict."
            )
        return as_result(PYTHON, returned, budget.rows)

    def close(self) -> None:
        """No process outlasts its call."""

    @contextmanager
    def _session(self, budget: Budget, code: str, skipped: int = 0) -> Iterator[monty.MontySession]:
        limits: monty.ResourceLimits = {
            "max_feed_duration_secs": budget.seconds,
            "max_memory": self._memory_mb << 20,
            "max_recursion_depth": MAX_RECURSION,
        }
        try:
            with (
                monty.Monty(min_processes=0, max_processes=1, request_timeout=budget.seconds + _GRACE_SECONDS) as pool,
                pool.checkout(limits=limits, os_policy=_POLICY) as session,
                _stopped_by(budget.cancel, session.worker_pid),
            ):
                yield session
        except monty.MontyError as error:
            raise self._explained(error, budget, code, skipped) from None
        except (OSError, RuntimeError) as error:
            raise SourceError(f"The sandbox could not be run: {error}") from None

    def _explained(self, error: monty.MontyError, budget: Budget, code: str, skipped: int) -> RunError:
        if budget.cancel.is_set():
            return Cancelled("The run was cancelled.")
        is_crash, inner = isinstance(error, monty.MontyCrashedError), error.exception()
        if getattr(error, "timed_out", False) or isinstance(inner, TimeoutError):
            return LimitError(timed_out(PYTHON, budget.seconds))
        if is_crash or isinstance(inner, MemoryError):
            return LimitError(
                f"The code needed more memory than it may have ({self._memory_mb:,} MB: limits.memory_mb)."
            )
        if not isinstance(error, monty.MontySyntaxError | monty.MontyRuntimeError):
            return QueryError(f"The code could not be run: {error}")
        lines = [frame.line - skipped for frame in error.traceback() if not frame.filename.startswith("<string")]
        text = code.split("\n")[lines[-1] - 1 : lines[-1]] if lines else []
        place = f" on line {lines[-1]} (`{text[0].strip()[:120]}`)" if text else ""
        hint = " Give a $reference as an argument, and use its name." if skipped and "$" in "".join(text) else ""
        return QueryError(f"The code failed{place}: {error.display('type-msg').rstrip('.')}.{hint}")


@contextmanager
def _stopped_by(cancel: threading.Event, pid: int | None) -> Iterator[None]:
    done = threading.Event()

    def watch() -> None:
        while pid and not done.wait(0.05):
            if cancel.is_set():
                with suppress(OSError):
                    os.kill(pid, signal.SIGTERM)
                return

    (watcher := threading.Thread(target=watch, daemon=True)).start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
