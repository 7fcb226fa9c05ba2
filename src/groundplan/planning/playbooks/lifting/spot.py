"""One place where a plan holds a value, with the part that the value plays there."""

from dataclasses import dataclass
from typing import Any, Literal

Role = Literal["limit", "equal", "range", "span", "form", "other"]
"""`span` is an interval's length. `form` shapes a result and tests nothing, as the digits of ROUND do."""
Site = tuple[str, str, int]
"""A step, its field and, in `exclude` or `args`, which rule or value."""


@dataclass(frozen=True)
class Spot:
    site: Site
    span: tuple[int, int]
    value: Any
    role: Role = "other"
    tested: str = ""
    """What it is compared with."""
    column: str | None = None
    """The name of that, if it is a bare column."""
    origin: str | None = None
    """Its `source.table.column`."""
    param: str | None = None
    cast: str | None = None
    """The type that stands before it, as in DATE '2024-01-01'."""

    @property
    def is_number(self) -> bool:
        return isinstance(self.value, int | float) and not isinstance(self.value, bool)
