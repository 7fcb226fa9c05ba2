"""How near each passage is to a query, by their vectors."""

import time
from collections.abc import Iterable, Sequence

import numpy as np

from groundplan.core.events import Notice
from groundplan.core.protocols import Embedder
from groundplan.core.watch import Watch
from groundplan.sources.documents.edition import View

_MOST_SENTENCES = 16


class Meaning:
    def __init__(self, query: str, views: Sequence[View], embedder: Embedder) -> None:
        self._embedder, self._views = embedder, views
        self._query = embedder.embed([query])[0]
        self._vectors = {view.source: view.edition.vectors(embedder) for view in views}
        self._similarities: dict[str, np.typing.NDArray[np.float32]] = {}

    def missing(self, view: View) -> list[int]:
        vectors = self._vectors[view.source]
        return list(vectors.ids[~vectors.known & vectors.among(view.documents)].tolist())

    def fill(self, first: Iterable[tuple[View, int]], seconds: float, watch: Watch) -> None:
        """Make the vectors that are missing, starting with the `first`, for as long as a question can wait."""
        for view in self._views:
            self._vectors[view.source].refresh()
        missing = dict.fromkeys((view, passage) for view in self._views for passage in self.missing(view))
        queue = dict.fromkeys(each for each in first if each in missing) | missing
        deadline = time.monotonic() + seconds
        for view, passage in watch.over(queue, "Making vectors", "passage"):
            if time.monotonic() >= deadline:
                break
            self._vectors[view.source].make(passage)
        for view in self._views:
            if left := len(self.missing(view)):
                share = f"{left:,} of the {view.passages:,} passages in {view.source} have no vector yet"
                message = f"{share}, so only their words can find them. `groundplan sync` finishes them."
                watch.emit(Notice(message=message))

    def nearest(self, view: View, most: int) -> list[int]:
        vectors = self._vectors[view.source]
        scores = np.where(vectors.known & vectors.among(view.documents), self._all(view), -np.inf)
        at = np.argpartition(-scores, most)[:most] if len(scores) > most else np.arange(len(scores))
        return list(vectors.ids[at[np.isfinite(scores[at])]].tolist())

    def of(self, view: View, passage: int) -> float:
        at = self._vectors[view.source].position(passage)
        return 0 if at is None else self._scaled(float(self._all(view)[at]))

    def of_best(self, sentences: Sequence[str]) -> float:
        vectors = self._embedder.embed(sentences[:_MOST_SENTENCES], passages=True)
        return self._scaled(float((vectors @ self._query).max()))

    def _all(self, view: View) -> "np.typing.NDArray[np.float32]":
        if view.source not in self._similarities:
            self._similarities[view.source] = self._vectors[view.source].matrix @ self._query
        return self._similarities[view.source]

    def _scaled(self, cosine: float) -> float:
        return max(0, (cosine - self._embedder.floor) / (1 - self._embedder.floor))
