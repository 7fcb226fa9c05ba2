"""The door's side for one graph."""

from collections.abc import Collection, Sequence

from groundplan.core.flow import Marks
from groundplan.policy.source import ScopedSource


class ScopedGraph(ScopedSource):
    def columns(self, query: str) -> Sequence[str] | None:
        raise NotImplementedError

    def marks(self, query: str, columns: Sequence[str], personal: Collection[str]) -> Marks:
        raise NotImplementedError
