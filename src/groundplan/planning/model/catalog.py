"""Describes the caller's part of the catalog within a given room, the tables nearest to the question in most detail."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import log

from groundplan.core.catalog import Table
from groundplan.core.chat import Room
from groundplan.core.digest import as_data
from groundplan.core.errors import SourceError
from groundplan.core.protocols import Door, SourceView
from groundplan.core.words import counted, listing, name_parts
from groundplan.planning.model.tables import in_brief, in_full
from groundplan.planning.playbooks.english import stem, terms
from groundplan.sql.dialects import dialect_of
from groundplan.sql.keys import summarise

_MOST_IN_FULL = 40  # each must be profiled
_MOST_TITLES = 30
_PER_COLUMN = {False: 65, True: 35}  # characters in a full description, by whether it is for a simple request


@dataclass(frozen=True)
class Entry:
    view: SourceView
    table: Table


class Shelf:
    """Every table and document that the caller may see."""

    def __init__(self, door: Door) -> None:
        self.entries: list[Entry] = []
        self.dead: dict[str, SourceError] = {}
        for name in door.names:
            view = door.source(name)
            try:
                self.entries += [Entry(view, table) for table in view.catalog().tables]
            except SourceError as error:
                self.dead[name] = error
        self.documents: dict[str, list[str]] = {}
        """By source, their titles."""
        for name in door.documents.names:
            try:
                if door.documents.summary(name).passages:
                    self.documents[name] = door.documents.titles(name)
            except SourceError as error:
                self.dead[name] = error

    @property
    def dialects(self) -> dict[str, str]:
        """By source, for those that have tables."""
        return {each.view.name: dialect_of(each.view.dialect).title for each in self.entries}

    def find(self, name: str) -> list[Entry]:
        wanted = name.replace('"', "").strip().lower()
        return [e for e in self.entries if wanted in (e.table.name.lower(), f"{e.view.name}.{e.table.name}".lower())]

    def matching(self, text: str) -> list[Entry]:
        """The tables that share words with the text, best first. Rare words count for more, and whole names most."""
        asked = {term.stem for term in terms(" ".join(name_parts(text))) if term.role != "filler"}
        titles = [_stems([each.table.name]) for each in self.entries]
        shared = [(_stems(each.table.column_names) | t) & asked for each, t in zip(self.entries, titles, strict=True)]
        spread = Counter(word for words in shared for word in words)
        scores = [
            sum(log(1 + len(shared) / spread[word]) * (1 + 3 / len(title) if word in title else 1) for word in words)
            for words, title in zip(shared, titles, strict=True)
        ]
        return [self.entries[at] for at in sorted(range(len(scores)), key=lambda at: -scores[at]) if scores[at]]

    def describe(self, question: str, related: str, room: Room) -> str:
        """`related` is further text, such as the business rules, that points to tables."""
        ranked = self._ranked(question, related)
        briefs = [in_brief(each.table) for each in ranked]
        # Tables that are not given in full share what is left, but may claim no more than two fifths of the room.
        full, used = 0, 0
        for each in ranked[:_MOST_IN_FULL]:
            used += _PER_COLUMN[room.simple] * (len(each.table.columns) + 1)
            if full and used + min(sum(map(len, briefs[full + 1 :])), 0.4 * room.characters) > room.characters:
                break
            full += 1
        texts = self.in_full(ranked[:full], question, room.simple)
        while texts and sum(map(len, texts)) > room.characters:
            texts.pop()
        left = room.characters - sum(map(len, texts))
        for brief in briefs[len(texts) :]:
            if (left := left - len(brief)) < 0 and texts:
                break
            texts.append(brief[: room.characters])
        tables = self._by_source(dict(zip(map(id, ranked), texts, strict=False)), room.simple)
        return "\n\n".join(filter(None, [tables, *(() if room.simple else self._titles(question))]))

    def _titles(self, question: str) -> Iterator[str]:
        asked = _stems([question])
        for source, titles in self.documents.items():
            nearest = sorted(titles[:5000], key=lambda title: -len(asked & _stems([title])))
            shown = listing(
                [as_data(title) for title in nearest[:_MOST_TITLES]] + titles[_MOST_TITLES:], most=_MOST_TITLES
            )
            yield f"## Source {source} (documents)\n{shown or 'They have no titles.'}"

    def in_full(self, entries: Sequence[Entry], question: str, simple: bool = False) -> list[str]:
        texts = {}
        for view in {each.view.name: each.view for each in entries}.values():
            summary = summarise(view, [each.table.name for each in entries if each.view is view])
            for table in summary.tables:
                texts[view.name, table.name] = in_full(view, table, summary.profiles.get(table.name), question, simple)
        return [texts.get((each.view.name, each.table.name)) or in_brief(each.table) for each in entries]

    def _ranked(self, question: str, related: str) -> list[Entry]:
        """Those that the question names, each with the tables that it refers to, then the rest."""
        order: list[Entry] = []
        matches = self.matching(question)
        for each in matches[:20]:
            order += [each, *(e for k in each.table.foreign_keys for e in self.find(f"{each.view.name}.{k.table}"))]
        words = set(re.findall(r"\w+", related.lower()))
        order += [each for each in self.entries if each.table.name.lower() in words]
        return list({id(each): each for each in (*order, *matches, *self.entries)}.values())

    def _by_source(self, texts: dict[int, str], simple: bool) -> str:
        parts = []
        for source, dialect in self.dialects.items():
            own = [each for each in self.entries if each.view.name == source]
            lines = [texts[id(each)] for each in own if id(each) in texts]
            if not simple and (unseen := len(own) - len(lines)):
                lines.append(f"-- {counted(unseen, 'more table')} not shown, which `look` can find.")
            if lines and (not simple or len(self.dialects) > 1):
                lines.insert(0, f"## Source {source} ({dialect})")
            parts += ["\n".join(lines)] if lines else []
        parts += [f"## Source {source}\nIt cannot be read now." for source in self.dead]
        return "\n\n".join(parts)


def _stems(names: Iterable[str]) -> set[str]:
    return {stem(part) for name in names for part in name_parts(name)}
