"""How a `decide` step chose, and how firmly. Rows are positions in the evidence of its `from` step."""

from typing import Any, Literal

from groundplan.core.model import Model

Unit = Literal["days", "seconds"]
"""Of the distance between two dates or timestamps, and of an interval."""


class Excluded(Model):
    because: str
    columns: list[str]
    """The columns that the rule looks at."""
    rows: list[int]
    unknown: int
    """Options for which the rule was NULL, and which it therefore kept."""
    unknown_rows: list[int] = []


class Margin(Model):
    """What separates the last option chosen from the first that was not."""

    chosen: int
    runner_up: int
    by: str | None
    """The first criterion on which they differ. None where they tie, or with weights unless the runner-up lacks it."""
    gap: float | None
    """In that criterion's unit (days for dates), or in score. 0 is a tie, and None a criterion with no distance."""
    unit: Unit | None = None
    share: float | None = None
    """The gap as a part of the larger of the two numbers, or of a full score."""


class Tipping(Model):
    """The nearest that one weight, or one option's value, can move before the choice changes, all else as it is."""

    kind: Literal["weight", "value"]
    by: str
    row: int | None = None
    """The option whose value moves."""
    now: Any
    at: Any
    """The choice changes past this. A weight that must fall to 0 changes it there."""
    rises: bool = True
    unit: Unit | None = None
    enters: int
    leaves: int


class Shift(Model):
    """How the choice differs from that of the plan version before. Options are by name."""

    since: int
    entered: list[Any]
    left: list[Any]
    reordered: bool
    """Whether the options that both versions list are in another order."""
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
    """With weights, each row's score from 0 to 1, or None if it is excluded. A missing value adds nothing to it."""
    margin: Margin | None = None
    """None where no eligible option was left out."""
    tipping: list[Tipping] = []
    """Weights and then values, each with the smallest move first."""
    shift: Shift | None = None

    @property
    def choice(self) -> list[int]:
        """The options taken or, where all are ranked, the first."""
        return self.ranking[: self.take or 1]

    @property
    def left_out(self) -> list[int]:
        """The options that any rule excluded."""
        return sorted({row for rule in self.excluded for row in rule.rows})
