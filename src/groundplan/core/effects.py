"""The calls with side effects that a run proposes, and what became of each."""

import json
from datetime import datetime
from typing import Any, Literal

from groundplan.core.model import Model
from groundplan.core.tools import ToolCall

_STATES = {
    "proposed": "proposed, and not made",
    "not_made": "not made",
    "made": "made",
    "unknown": "unknown: check before asking again",
}


class Effect(Model):
    step: str
    call: ToolCall
    state: Literal["proposed", "not_made", "made", "unknown"] = "proposed"
    """`unknown` has left, and has failed or not ended. It may have taken effect."""
    reason: str | None = None
    """Why it is `not_made` or `unknown`."""
    at: datetime | None = None
    """When it was begun."""
    columns: list[str] = []
    rows: list[list[Any]] = []
    truncated: bool = False

    @property
    def standing(self) -> str:
        return _STATES[self.state]


def exact_json(value: Any, indent: int | None = None) -> str:
    """For someone who is to approve it: a character that does not show is written as its escape."""
    text = json.dumps(value, ensure_ascii=False, indent=indent, default=str)
    return "".join(each if each.isprintable() or each == "\n" else json.dumps(each)[1:-1] for each in text)
