"""A script that is being run."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from groundplan.core.errors import SourceError
from groundplan.core.watch import Watch
from groundplan.sources.graph.draft import MAX_ELEMENTS, Draft, Place

T = TypeVar("T")
Row = dict[str, Any]
"""The value of each variable."""


class Script:
    def __init__(self, name: str, text: str, draft: Draft, watch: Watch) -> None:
        self.text, self.draft, self.watch = text, draft, watch
        self.parameters: dict[str, Any] = {}
        self.database: str | None = None
        self.constraints: dict[str, tuple[str, tuple[str, ...]]] = {}
        """By name, what each makes unique."""
        self.place, self._position = Place(name, 1), 0

    def move_to(self, position: int) -> None:
        """Counts lines from the last position, since from the start would take long in a long script."""
        passed = self.text.count("\n", self._position, position) - self.text.count("\n", position, self._position)
        self.place, self._position = Place(self.place.file, self.place.number + passed), position

    def refusal(self, problem: str) -> SourceError:
        return SourceError(f"{self.place.file}, line {self.place.number}: {problem}")

    def bounded(self, items: Iterable[T]) -> Iterator[T]:
        for count, item in enumerate(self.watch.over(items, f"Running {self.place}", "row")):
            if count >= MAX_ELEMENTS:
                raise self.refusal(f"the statement works on more than {MAX_ELEMENTS:,} rows. Split it.")
            yield item
