"""Describes the caller's part of the catalog within a given room, the tables nearest to the question in most detail."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property

from groundplan.core.chat import Room
from groundplan.core.digest import as_data
from groundplan.core.errors import SourceError
from groundplan.core.protocols import Door
from groundplan.core.words import counted, listing
from groundplan.planning.model.entry import Entry
from groundplan.planning.model.excerpt import MOST_IN_FULL, PER_COLUMN, Excerpt
from groundplan.planning.model.graph import language_of
from groundplan.planning.model.linking import Linker
from groundplan.planning.model.linking.names import stems
from groundplan.planning.model.linking.vectors import TableVectors
from groundplan.planning.model.tokens import tokens
from groundplan.planning.model.toolbox import Toolbox

_SMALL = 20_000  # characters, in full
_MOST_TITLES = 30
_MOST_SOURCES = 12
_AHEAD_OF_RELATED = 10
_MOST_RELATED = 12
_PART = (
    "The catalog has {tables} in {sources}. Only those nearest to the question are shown, and only some columns "
    'of a wide one. If what you need is not here, search the rest with {{"look": ["a few words", "other words"]}} '
    "before you reply `cannot`. A source's name lists its tables, and `source.table` shows one in full."
)


class Shelf:
    """Every table, label, document and tool that the caller has. `in_use` are the sources that a plan reads."""

    def __init__(
        self, door: Door, tools: Toolbox, vectors: TableVectors | None = None, in_use: Collection[str] = ()
    ) -> None:
        self.tools = tools
        self.entries: list[Entry] = []
        self.dead: dict[str, SourceError] = {}
        for name in (*door.names, *door.graphs):
            view = door.view(name)
            try:
                self.entries += [Entry(view, table) for table in view.catalog().tables]
            except SourceError as error:
                self.dead[name] = error
        self.graphs = {each.view.name: each.view.dialect for each in self.entries if each.view.name in door.graphs}
        self.documents: dict[str, list[str]] = {}
        """By source, their titles."""
        for name in door.documents.names:
            try:
                if door.documents.summary(name).passages:
                    self.documents[name] = door.documents.titles(name)
            except SourceError as error:
                self.dead[name] = error
        size = sum(PER_COLUMN[False] * (len(each.table.columns) + 1) for each in self.entries)
        self.is_large = len(self.entries) > MOST_IN_FULL or size > _SMALL
        """Whether it is too much to show in full."""
        self._vectors, self.in_use = vectors if self.is_large else None, in_use
        self.ranked = cache(self._ranked)

    @property
    def failures(self) -> list[SourceError]:
        return [*self.dead.values(), *self.tools.dead.values()]

    @cached_property
    def dialects(self) -> dict[str, str]:
        """By source, for those that have tables or labels."""
        return {each.view.name: language_of(each.view) for each in self.entries}

    @cached_property
    def _linker(self) -> Linker:
        return Linker(self.entries, self._vectors)

    def find(self, name: str) -> list[Entry]:
        wanted = name.replace('"', "").strip().lower()
        return [e for e in self.entries if wanted in (e.table.name.lower(), f"{e.view.name}.{e.table.name}".lower())]

    def matching(self, text: str) -> list[Entry]:
        """The tables that share words with the text, best first."""
        return self._linker.matching(text)

    def describe(self, question: str, related: str, room: Room) -> str:
        """`related` is further text, such as the business rules, that points to tables."""
        if room.tokens == 0:
            return ""
        ranked = self._with_related(self.ranked(question), related)
        if room.tokens is None:
            texts = Excerpt(room, question, related).of(ranked)
            dead = [f"## Source {source}\nIt cannot be read now." for source in self.dead]
            titles = [] if room.simple else self._titles(question, list(self.documents), _MOST_TITLES)
            return "\n\n".join([*self._by_source(texts, self.dialects, room.simple), *dead, *titles])
        sources = list(dict.fromkeys(each.view.name for each in ranked))
        size = {"tables": counted(len(ranked), "table"), "sources": counted(len(sources), "source")}
        opening = [] if room.simple else [_PART.format(**size)]
        closing = [f"These cannot be read now: {listing(list(self.dead), _MOST_SOURCES)}."] if self.dead else []
        closing += [] if room.simple else self._few_titles(question, room.tokens // 5)
        longest = [] if room.simple else _other_sources(sorted(sources, key=tokens, reverse=True))
        left = room.tokens - tokens("\n\n".join([*opening, *longest, *closing, ""]))
        texts = Excerpt(replace(room, tokens=max(1, left)), question, related).of(ranked)
        shown = {each.view.name for each in texts}
        tables = self._by_source(texts, [name for name in sources if name in shown], room.simple)
        others = [] if room.simple else _other_sources([name for name in sources if name not in shown])
        return "\n\n".join([*opening, *tables, *others, *closing])

    def _ranked(self, question: str) -> list[Entry]:
        return self._linker.ranked(question, read_values=self.is_large)

    def _with_related(self, ranked: Sequence[Entry], related: str) -> list[Entry]:
        """The tables that the text names move up, those of the sources in use to the very top."""
        words = set(re.findall(r"\w+", related.lower()))
        named = [each for each in ranked if words.issuperset(re.findall(r"\w+", each.table.bare_name.lower()))]
        used = [each for each in named if each.view.name in self.in_use]
        return list(dict.fromkeys([*used, *ranked[:_AHEAD_OF_RELATED], *named[:_MOST_RELATED], *ranked]))

    def _titles(self, question: str, sources: Sequence[str], most: int) -> Iterator[str]:
        asked = stems(question)
        for source in sources:
            titles = self.documents[source]
            nearest = sorted(titles[:5000], key=lambda title: -len(asked & stems(title)))
            shown = listing([as_data(title) for title in nearest[:most]] + titles[most:], most=most)
            yield f"## Source {source} (documents)\n{shown or 'They have no titles.'}"

    def _few_titles(self, question: str, allowed: int) -> list[str]:
        sources = list(self.documents)
        for most in (_MOST_TITLES, 10, 3):
            if tokens("\n\n".join(parts := list(self._titles(question, sources, most)))) <= allowed:
                return parts
        return [f"Sources of documents: {listing(sources, _MOST_SOURCES)}."]

    def _by_source(self, texts: Mapping[Entry, str], sources: Collection[str], simple: bool) -> Iterator[str]:
        sizes = Counter(each.view.name for each in self.entries)
        shown = [each for each in self.entries if each in texts]
        for source in sources:
            lines = [texts[each] for each in shown if each.view.name == source]
            if not simple and (unseen := sizes[source] - len(lines)):
                how = "" if self.is_large else ", which `look` can find"
                mark, noun = ("//", "more pattern") if source in self.graphs else ("--", "more table")
                lines.append(f"{mark} {counted(unseen, noun)} not shown{how}.")
            if lines and (not simple or len(self.dialects) > 1):
                lines.insert(0, f"## Source {source} ({self.dialects[source]})")
            if lines:
                yield "\n".join(lines)


def _other_sources(names: Sequence[str]) -> list[str]:
    return [f"Sources with no table shown: {listing(names, _MOST_SOURCES)}."] if names else []
