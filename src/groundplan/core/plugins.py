"""What another package's sources and checks are written against."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol


class Source(Protocol):
    """It is made from the source's `url`. With a method `version() -> str`, it is read only when that changes."""

    def tables(self) -> Mapping[str, Iterable[Mapping[str, Any]]]:
        """The rows of each table."""


@dataclass(frozen=True, kw_only=True)
class FinishedStep:
    """A step with its rows, as the caller sees them."""

    id: str
    kind: str
    source: str | None
    query: str | None
    columns: Sequence[str]
    rows: Sequence[Mapping[str, Any]]
    probe: Callable[[str], Sequence[Mapping[str, Any]]]
    """Runs a query where the step's own ran, under the caller's policy and within limits.check_seconds."""


AddedCheck = Callable[[FinishedStep], Iterable[str] | None]
"""Gives a warning for each thing that is wrong with the step."""
