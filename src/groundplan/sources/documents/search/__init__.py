"""Searches every source of documents that a caller may see, as one."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date

from groundplan.core.catalog import DocumentsSummary
from groundplan.core.errors import SourceError
from groundplan.core.events import Notice
from groundplan.core.limits import Limits
from groundplan.core.protocols import Embedder, Reranker, Search, Selection
from groundplan.core.run import Passage
from groundplan.core.watch import Watch
from groundplan.core.words import counted, listing
from groundplan.sources.documents.collection import Collection
from groundplan.sources.documents.edition import View
from groundplan.sources.documents.search import hops, ranking
from groundplan.sources.documents.search.force import Force
from groundplan.sources.documents.search.neighbours import joined
from groundplan.sources.documents.search.pool import Candidate, Pool, best_first, discounted

_FROM_EACH = 50  # candidates by words, and as many by meaning
_JUDGED = 5
_LAPSED, _LOWER_PRIORITY, _OLDER = 0.5, 0.7, 0.85


@dataclass(frozen=True)
class Searcher:
    collections: Mapping[str, Collection]
    priorities: Mapping[str, int]
    embedder: Embedder | None
    reranker: Reranker | None
    limits: Limits
    _forces: dict[tuple[View, ...], Force] = field(default_factory=dict)

    def summary(self, source: str, selection: Selection, watch: Watch) -> DocumentsSummary:
        summary = (collection := self.collections[source]).current(watch).view(selection).summary
        return summary.model_copy(update={"modified": collection.modified}) if selection is None else summary

    def titles(self, source: str, selection: Selection, watch: Watch) -> list[str]:
        view = self.collections[source].current(watch).view(selection)
        found = view.shelf.rows("SELECT id, title FROM documents WHERE title != '' ORDER BY name")
        return list(dict.fromkeys(title for number, title in found if view.shows(number)))

    def version(self, source: str, selection: Selection, watch: Watch) -> str:
        return self.collections[source].current(watch).view(selection).version

    def holds(self, passage: Passage, selection: Selection, watch: Watch) -> bool:
        view = self.collections[passage.source].current(watch, recent_will_do=True).view(selection)
        text = view.text_of(passage.document)
        return all(line in text for line in passage.text.splitlines())  # it may be several passages joined

    def sync(self, watch: Watch) -> None:
        """All sources can be searched by their words before any waits for its vectors."""
        editions = []
        for collection in self.collections.values():
            with suppress(SourceError):  # its summary says why
                editions.append(collection.current(watch, retry=True))
        for edition in (each for each in editions if each.view(None).passages):
            if self.embedder:
                edition.complete_vectors(self.embedder, watch)

    def close(self) -> None:
        self._forces.clear()
        for collection in self.collections.values():
            collection.close()

    def search(
        self, request: Search, scope: Mapping[str, Selection], watch: Watch, versions: dict[str, str]
    ) -> list[Passage]:
        editions = {name: self.collections[name].current(watch, recent_will_do=not request.for_run) for name in scope}
        views = [edition.view(scope[name]) for name, edition in editions.items()]
        versions |= {view.source: view.version for view in views if request.for_run}
        for view in views:
            if unread := view.unread:
                what = f"{counted(len(unread), 'file')} in {view.source} could not be read, and so not searched"
                watch.emit(Notice(message=f"{what}: {listing(unread, most=5)}. `groundplan sources` says why."))
        if not (views := [view for view in views if view.passages]):
            return []
        force, day = self._force(views), request.as_of
        pool = self._gather(request, views, watch)
        understood = bool(pool.meaning and self.embedder and self.embedder.knows(request.query))
        wanted = self.reranker if request.depth in ("rerank", "multihop") else None
        reranker = wanted if wanted and wanted.load(watch.emit) and wanted.knows(request.query) else None

        def score(candidates: Sequence[Candidate]) -> None:
            ranking.fuse(pool, candidates, understood=understood, to_rerank=reranker is not None)
            for each in candidates:
                each.discount = self._discount(each, force, day, views)

        score(pool.candidates)
        if reranker:
            ranking.rerank(pool, reranker, watch)
        if request.depth == "multihop":
            found = hops.follow(pool, score, request.k, self.limits.hop_seconds, watch)
        else:
            found = best_first(pool.candidates)[: request.k]
        passages: list[Passage] = []
        for each in found:
            is_judged = request.for_run and len(passages) < _JUDGED
            stored, value = each.passage, round(discounted(each.score, each.discount), 4)
            passages.append(
                Passage(
                    source=each.view.source,
                    document=stored.name,
                    version=stored.version,
                    locator=stored.locator,
                    text=stored.text,
                    score=min(value, passages[-1].score) if passages else value,  # a hop may come before a nearer one
                    headings=stored.headings,
                    effective=force.effective(each.document),
                    lapsed=force.of(each.document, day).lapsed,
                    match=ranking.judge(pool, each, understood=understood) if is_judged else None,
                )
            )
        return joined(passages, [each.passage.id for each in found]) if request.join else passages

    def _gather(self, request: Search, views: Sequence[View], watch: Watch) -> Pool:
        if request.depth == "keyword" or not (self.embedder and self.embedder.load(watch.emit)):
            pool = Pool(request.query, views, None)
            pool.by_words(pool.weights, request.k + (15 if request.depth == "keyword" else _FROM_EACH))
            return pool
        from groundplan.sources.documents.search.meaning import Meaning

        meaning, most = Meaning(request.query, views, self.embedder), max(request.k, _FROM_EACH)
        if any(meaning.missing(view) for view in views):
            by_words = Pool(request.query, views, None)
            first = best_first(by_words.by_words(by_words.weights, most))
            meaning.fill([(each.view, each.passage.id) for each in first], self.limits.vector_seconds, watch)
        pool = Pool(request.query, views, meaning)
        pool.by_words(pool.weights, most)
        for view in views:
            pool.take(view, meaning.nearest(view, most))
        return pool

    def _discount(self, candidate: Candidate, force: Force, day: date, views: Sequence[View]) -> float:
        standing, own = force.of(candidate.document, day), self.priorities[candidate.view.source]
        above = {self.priorities[view.source] for view in views if self.priorities[view.source] > own}
        return _LOWER_PRIORITY ** len(above) * (_LAPSED if standing.lapsed else _OLDER if standing.older else 1)

    def _force(self, views: Sequence[View]) -> Force:
        if (force := self._forces.get(key := tuple(views))) is None:
            self._forces.clear()  # which lets go of old editions
            force = self._forces[key] = Force(views)
        return force
