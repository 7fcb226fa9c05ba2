"""A tool whose rows are kept for a stated time. It stands behind the grant, and lasts for one run."""

from collections.abc import Collection, Mapping
from datetime import timedelta
from typing import Any

from groundplan.core.cached import REUSE
from groundplan.core.events import Emit, Event, Notice
from groundplan.core.limits import Budget
from groundplan.core.result import Result
from groundplan.core.stages import looked_up
from groundplan.core.tools import Tool, ToolCall, ToolSpec
from groundplan.workspace.caching.ledger import Ledger, Term, now


class CachingTool:
    def __init__(self, tool: Tool, age: timedelta, ledger: Ledger) -> None:
        self._tool, self._term, self._ledger = tool, Term(age=age), ledger
        self.is_remote, self.remote_models = tool.is_remote, tool.remote_models

    def spec(self, budget: Budget) -> ToolSpec:
        return self._tool.spec(budget)

    def proposed(self, arguments: Mapping[str, Any], budget: Budget, later: Collection[str] = ()) -> ToolCall:
        return self._tool.proposed(arguments, budget, later)

    def call(self, call: ToolCall, budget: Budget, emit: Emit) -> tuple[Result, ToolCall]:
        reuse, key = REUSE.get(), self._ledger.key("call", call.tool, call.version, call.arguments, budget.rows)
        if call.side_effects or not (reuse and key):
            return self._tool.call(call, budget, emit)
        found = self._ledger.recall_rows(key, self._term)
        looked_up("result", found is not None)
        if found:
            result, reuse.cached, (at, reply, said) = found
            for message in said:
                emit(Notice(message=message))
            return result, call.model_copy(update={"at": at, "reply": reply})
        notices: list[str] = []

        def hear(event: Event) -> None:
            notices.extend([event.message] if isinstance(event, Notice) else [])
            emit(event)

        began, (result, made) = now(), self._tool.call(call, budget, hear)
        self._ledger.keep_rows(key, self._term, began, result, beside=[made.at, made.reply, notices])
        return result, made

    def close(self) -> None:
        self._tool.close()
