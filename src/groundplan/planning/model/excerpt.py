"""Fills the room for tables: the first of a ranking in full, the next by their columns' names, the rest not at all."""

from collections.abc import Sequence
from itertools import accumulate, takewhile

from groundplan.core.chat import Room
from groundplan.planning.model.entry import Entry
from groundplan.planning.model.graph import in_graph, language_of
from groundplan.planning.model.tables import in_full
from groundplan.planning.model.tokens import tokens
from groundplan.planning.model.wide import IN_BRIEF, IN_FULL, brief_of, narrowed, rest_of
from groundplan.sql.keys import summarise

MOST_IN_FULL = 40  # each must be profiled
PER_COLUMN = {False: 65, True: 35}
"""Characters in a full description, by whether it is for a simple request."""
_FOR_BRIEFS = 0.55
_PER_TOKEN = 3


def full_texts(entries: Sequence[Entry], question: str, simple: bool, cut_by: str | None) -> dict[Entry, str]:
    """Profiles these tables and no others. Wide ones are cut to the columns that `cut_by` points to, if it is given."""
    texts = {}
    for view in dict.fromkeys(each.view for each in entries):
        own = {each.table.name: each for each in entries if each.view is view}
        summary = summarise(view, own, lambda table: table if cut_by is None else narrowed(table, cut_by, IN_FULL))
        for table in summary.tables:
            if profile := summary.profiles.get(table.name):
                texts[own[table.name]] = in_full(view, table, profile, question, simple)
    return texts


class Excerpt:
    """`room.tokens` is set only for a large catalog. A small one has every column of the tables that it shows."""

    def __init__(self, room: Room, question: str, related: str) -> None:
        self._room, self._question, self._about = room, question, f"{question} {related}"
        self._texts: dict[Entry, str] = {}
        self._used = 0.0

    def of(self, ranked: Sequence[Entry]) -> dict[Entry, str]:
        self._add_briefs(ranked, _FOR_BRIEFS)
        cut_by = None if self._room.tokens is None else self._about
        full = full_texts(self._affordable(ranked), self._question, self._room.simple, cut_by)
        placed = set()
        for each in filter(full.__contains__, ranked):
            rests = [""] if cut_by is None else [rest_of(each.table, cut_by, n) for n in (2 * IN_FULL, IN_FULL)]
            if any(self._put(each, full[each] + rest) for rest in rests):
                placed.add(each)
        self._add_briefs(ranked, 1)
        for each in self._texts if cut_by is not None else ():
            self._widen(each, full[each] if each in placed else None)
        if ranked and not self._texts:  # in the least of rooms, the start of one table is better than none
            return {ranked[0]: brief_of(ranked[0].table, self._about, IN_BRIEF)[: self._room.characters]}
        return self._texts

    def _add_briefs(self, ranked: Sequence[Entry], share: float) -> None:
        for each in (each for each in ranked if each not in self._texts):
            most = len(each.table.columns) if self._room.tokens is None else IN_BRIEF
            if not self._put(each, brief_of(each.table, self._about, most), share):
                break

    def _affordable(self, ranked: Sequence[Entry]) -> list[Entry]:
        """Those that should fit in full, as far as can be told without profiling them."""

        def further(each: Entry) -> float:
            columns = len(each.table.columns) if self._room.tokens is None else min(IN_FULL, len(each.table.columns))
            size = PER_COLUMN[self._room.simple] * (columns + 1) - len(self._texts.get(each, ""))
            return self._share(size, size // _PER_TOKEN)

        totals = accumulate(map(further, ranked[:MOST_IN_FULL]))
        return list(ranked[: max(1, len(list(takewhile(lambda total: self._used + total <= 1, totals))))])

    def _widen(self, each: Entry, full: str | None) -> None:
        """Room that no other table needs goes to the names of further columns."""
        table, most = each.table, 2 * IN_FULL if full else IN_BRIEF
        while most < len(table.columns):
            most *= 2
            text = full + rest_of(table, self._about, most) if full else brief_of(table, self._about, most)
            if not self._put(each, text):
                break

    def _put(self, each: Entry, text: str, share: float = 1) -> bool:
        more = self._cost(text) - self._cost(self._texts.get(each, ""))
        if self._room.tokens is not None and all(other.view is not each.view for other in self._texts):
            language = language_of(each.view) if in_graph(each.table) else "PostgreSQL"
            more += self._cost(f"## Source {each.view.name} ({language})\n-- 100 more tables not shown.\n\n")
        if fits := self._used + more <= share:
            self._texts[each], self._used = text, self._used + more
        return fits

    def _cost(self, text: str) -> float:
        return self._share(len(text), tokens(text) + 1) if text else 0

    def _share(self, characters: int, count: int) -> float:
        return max(characters / self._room.characters, count / self._room.tokens if self._room.tokens else 0)
