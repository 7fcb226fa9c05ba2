"""What became of a stored run when its final plan was run again."""

from typing import Any, Literal

from groundplan.core.model import Model
from groundplan.core.provenance import Provenance
from groundplan.core.review import Seal

Level = Literal["recommendation", "numbers", "data"]
"""What was chosen; what was worked out or answered; what was read from a source."""
State = Literal["same", "changed", "unknown"]


class Difference(Model):
    step: str
    what: str
    before: Any
    after: Any
    """A row that was added has None before, and one that was removed None after."""
    level: Level
    row: str | None = None
    """By its key or its name."""
    column: str | None = None


class Replay(Model):
    run: str
    changed: bool
    data: State
    numbers: State
    recommendation: State | None
    """None for a plan that chooses nothing. Each is unknown if a step that it needs could not be compared in full."""
    differences: list[Difference]
    more: dict[str, int] = {}
    """By step, how many differences are not listed."""
    context: list[str] = []
    """What is otherwise than it was, but is no change in itself."""
    provenance: Provenance
    """Of the replay."""
    seal: Seal | None = None

    @property
    def confirmed(self) -> bool:
        """Whether all of it could be compared, and is the same."""
        return not self.changed and "unknown" not in (self.data, self.numbers, self.recommendation)
