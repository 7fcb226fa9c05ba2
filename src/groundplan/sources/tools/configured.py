"""All that tools of every kind have in common: checked arguments, limits, retries, secrets and provenance."""

import hashlib
import json
import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from groundplan.core.catalog import MASK
from groundplan.core.errors import Cancelled, RunError, SourceError
from groundplan.core.events import Emit, Notice
from groundplan.core.limits import Budget
from groundplan.core.provenance import digest_of
from groundplan.core.result import Result
from groundplan.core.tools import MaybeMade, ToolCall, ToolSpec
from groundplan.core.words import clipped, whole_characters
from groundplan.sources.steady import Steady
from groundplan.sources.tools.arguments import check_arguments, sendable
from groundplan.sources.tools.kind import Definition, Kind
from groundplan.sources.tools.rows import only_columns, with_columns
from groundplan.sources.tools.secrets import Secrets
from groundplan.sources.tools.settings import ToolSettings

_LONGEST_ERROR = 700
_LONG_LIST = 1000
_ROUNDS = 50_000


class ConfiguredTool:
    def __init__(
        self, name: str, settings: ToolSettings, open_kind: Callable[[], Kind], variables: Collection[str]
    ) -> None:
        self._name, self._settings, self._open = name, settings, open_kind
        self._secrets = Secrets(settings, variables)
        # A server that still lists its tools may hang on every call, so the two have a breaker each.
        self._calling, self._defining = (Steady(f"The tool {name}", settings.retry) for _ in range(2))
        self._opened: Kind | None = None
        self._lock = threading.Lock()
        self.is_remote = settings.kind in ("http", "mcp") if settings.remote is None else settings.remote
        self.remote_models = settings.remote_models

    def spec(self, budget: Budget) -> ToolSpec:
        settings = self._settings
        with self._discreet():
            found = self._define(self._own(budget))
        return ToolSpec(
            name=self._name,
            kind=settings.kind,
            description=settings.description or self._secrets.hide(found.description),
            parameters=self._secrets.hide(found.parameters),
            columns=None if settings.has_side_effects else settings.columns or found.columns,
            side_effects=settings.has_side_effects,
        )

    def proposed(self, arguments: Mapping[str, Any], budget: Budget, later: Collection[str] = ()) -> ToolCall:
        settings, budget = self._settings, self._own(budget)
        with self._discreet():
            found = self._define(budget)
            given = sendable(self._name, arguments, settings)
            # A function's own check follows in any case, and is far quicker on many rows.
            long = [name for name, each in given.items() if settings.kind == "function" and _is_long(each)]
            short = {name: each for name, each in given.items() if name not in long}
            check_arguments(self._name, found.parameters, short, [*later, *long])
            return ToolCall(
                tool=self._name,
                kind=settings.kind,
                arguments=self._kind.checked(given, later, budget),
                version=self._version(found),
                side_effects=settings.has_side_effects,
                target=found.target,
            )

    def call(self, call: ToolCall, budget: Budget, emit: Emit) -> tuple[Result, ToolCall]:
        budget, once, left = self._own(budget), self._settings.has_side_effects, threading.Event()

        def attempt() -> Result:
            if budget.cancel.is_set():
                raise Cancelled("The run was cancelled.")
            return self._kind.call(call.arguments, budget, left.set)

        with self._discreet():
            found = self._define(budget)
            if (call.version, call.side_effects) != (self._version(found), once):
                raise SourceError(f"The tool {self._name} has changed since the call was proposed. Run the plan again.")
            at = datetime.now(UTC)
            try:
                result = self._calling.call(attempt, budget, once=once)
            except RunError as error:
                raise MaybeMade(str(error)) if once and left.is_set() else error from None
            if self._settings.columns and not once:  # a call that was made must not fail for its reply's shape
                result = only_columns(self._name, result, self._settings.columns)
            else:
                result = with_columns(result, found.columns)
        if result.truncated and len(result.rows) < budget.rows:
            emit(Notice(message=f"The tool {self._name} says that it has more pages. Only the first was read."))
        if (shown := self._secrets.hide_in(result)) != result:
            emit(
                Notice(
                    message=f"The reply of the tool {self._name} quotes one of its secrets, which is shown as {MASK}."
                )
            )
        reply = digest_of(json.dumps([shown.columns, shown.rows], default=str))
        return shown, call.model_copy(update={"at": at, "reply": reply})

    def close(self) -> None:
        with self._lock:
            opened, self._opened = self._opened, None
        if opened:
            opened.close()

    @property
    def _kind(self) -> Kind:
        with self._lock:
            self._opened = self._opened or self._open()
            return self._opened

    def _own(self, budget: Budget) -> Budget:
        return replace(budget, seconds=self._settings.seconds or budget.seconds)

    def _define(self, budget: Budget) -> Definition:
        return self._defining.call(lambda: self._kind.define(budget), budget)

    def _version(self, found: Definition) -> str:
        """Of all that decides what a call does, and for whose account."""
        return digest_of(json.dumps([self._stated, found.parameters, found.code], sort_keys=True))

    @cached_property
    def _stated(self) -> str:
        """Its settings may hold a password, so their digest is slow to guess from."""
        stated = self._settings.model_dump(
            include={"function", "plugin", "http", "mcp", "columns"}, exclude_defaults=True
        )
        rounds = _ROUNDS if self._settings.kind in ("http", "mcp") else 1
        return hashlib.pbkdf2_hmac(
            "sha256", json.dumps(stated, sort_keys=True).encode(), self._name.encode(), rounds
        ).hex()

    @contextmanager
    def _discreet(self) -> Iterator[None]:
        """An error may quote a service, which may quote the request. It is cut only then, so no secret is halved."""
        try:
            yield
        except RunError as error:
            text = " ".join(whole_characters(self._secrets.hide_in_error(str(error))).split())
            raise type(error)(clipped(text, _LONGEST_ERROR)) from None


def _is_long(value: Any) -> bool:
    return isinstance(value, list) and len(value) > _LONG_LIST
