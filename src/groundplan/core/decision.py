"""How a `decide` step chose, and how firmly. Rows are positions in the evidence of its `from` step."""

from typing import Any, Literal

from groundplan.core.model import Model


class Excluded(Model):
    because: str
    columns: list[str]
    """The columns that the rule looks at."""
    rows: list[int]
    unknown: int
    """Options for which the rule was NULL, and which it therefore kept."""


class Margin(Model):
    """What separates the last option chosen from the first that was not."""

    chosen: int
    runner_up: int
    by: str | None
    """The first criterion on which they differ. None for a weighted score, or where they tie."""
    gap: float | None
    """In that criterion's unit (days for dates), or in score. 0 is a tie, and None a criterion with no distance."""


class Tipping(Model):
    """The nearest that one weight, or one option's value, can move before the choice changes, all else as it is."""

    kind: Literal["weight", "value"]
    by: str
    row: int | None = None
    """The option whose value moves."""
    now: Any
    at: Any
    enters: int
    leaves: int


class Shift(Model):
    """How the choice differs from that of the plan version before. Options are by name."""

    since: int
    entered: list[Any]
    left: list[Any]
    reordered: bool
    options: int
    excluded: int
    """Both as they were then."""


class Decision(Model):
    options: int
    take: int | None
    ranking: list[int]
    """The options that no rule excluded, best first."""
    excluded: list[Excluded]
    passed_over: list[int]
    """Excluded options that rank above the last one chosen."""
    missing: list[int]
    """Options ranked last because a criterion was NULL."""
    ties: list[list[int]]
    scores: list[float | None] = []
    """With weights, each option's score from 0 to 1."""
    margin: Margin | None = None
    tipping: list[Tipping] = []
    shift: Shift | None = None
