"""The door's side for tools."""

from collections.abc import Mapping
from typing import Any

from groundplan.core.events import Emit
from groundplan.core.limits import Budget
from groundplan.core.result import Result
from groundplan.core.tools import ToolCall, ToolSpec
from groundplan.policy.access import Rights
from groundplan.policy.estate import Estate


class ScopedTools:
    def __init__(self, estate: Estate, rights: Rights, budget: Budget, emit: Emit) -> None:
        self.names: list[str] = []

    def spec(self, name: str) -> ToolSpec:
        raise NotImplementedError

    def proposed(self, name: str, arguments: Mapping[str, Any]) -> ToolCall:
        raise NotImplementedError

    def call(self, call: ToolCall, *, approved: bool = False) -> tuple[Result, ToolCall]:
        raise NotImplementedError
