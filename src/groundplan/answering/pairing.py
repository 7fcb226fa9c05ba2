"""Follows the names in a model's text, to find a true figure that it has put on the wrong thing."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import chain

from groundplan.answering.writer import Part
from groundplan.core.plan import DecideStep, Plan
from groundplan.core.run import Cite, Evidence

Name = Hashable
"""A text, or a number with the name of its column."""
_SHORTEST_NAME = 3


class Pairing:
    def __init__(self, plan: Plan, evidence: Sequence[Evidence], shown: Mapping[str, set[int]]) -> None:
        self._evidence = {each.step: each for each in evidence}
        self._labels = {each.step: _label_columns(plan, each) for each in evidence}
        self._names = {
            step: {name for row in rows for name in self.names_of(step, row)} for step, rows in shown.items()
        }
        self._drawn_from = {
            step.id: source.id
            for step in plan.steps
            if isinstance(step, DecideStep) and (source := plan.find(step.from_))
        }
        texts = {name for names in self._names.values() for name in names if isinstance(name, str)}
        known = sorted((text for text in texts if len(text) >= _SHORTEST_NAME), key=len, reverse=True)
        self._typed = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, known)) or '(?!)'})(?!\w)")
        self._sentences: list[list[Name]] = []
        """The names in each sentence so far, typed or referred to."""

    def names_of(self, step: str, row: int) -> set[Name]:
        return {self._name(step, row, column) for column in self._labels[step]}

    def options_named(self, step: str) -> list[Name]:
        """The options of a decision, as the text first names them."""
        return list(dict.fromkeys(self._about(step, list(chain(*self._sentences)))))

    def misplaced(self, sentence: Sequence[Part]) -> list[Cite]:
        """Takes the next sentence, and returns those of its figures that read as another row's."""
        items = list(self._items(sentence))
        names = [item for item in items if not isinstance(item, Cite)]
        wrong, last = [], -1
        places: dict[tuple[str, int], int] = {}
        for at, cite in enumerate(items):
            if not isinstance(cite, Cite):
                continue
            own, before = self.names_of(cite.step, cite.row), self._about(cite.step, items[:at])
            carried = next(filter(None, (self._about(cite.step, each) for each in reversed(self._sentences))), [])
            fresh = self._about(cite.step, items[last + 1 : at])
            # A sentence that opens with a figure, as in "x for A and y for B", may name each row afterwards.
            after = self._about(cite.step, items[at:]) if isinstance(items[0], Cite) or not before else []
            subjects = [*(fresh or before or carried), *after]
            place = next((place for place, name in enumerate(before) if name in own), None)
            # "A and B have x and y" keeps its order. "A has x, against y for B" may look ahead, or back.
            in_order = place is None or place >= places.get((cite.step, cite.column), 0)
            contrasts = last >= 0 and not fresh and not own.isdisjoint(chain(names, *self._sentences))
            if subjects and not (in_order and (contrasts or not own.isdisjoint(subjects))):
                wrong.append(cite)
            last, places[cite.step, cite.column] = at, place or 0
        self._sentences.append(names)
        return wrong

    def _about(self, step: str, items: Sequence[Name]) -> list[Name]:
        """Those of the names that pick out rows of the step, or options that it did not choose."""
        known = self._names[step] | self._names.get(self._drawn_from.get(step, ""), set())
        return [item for item in items if not isinstance(item, Cite) and item in known]

    def _items(self, sentence: Sequence[Part]) -> Iterator[Name | Cite]:
        for part in sentence:
            if isinstance(part, str):
                yield from self._typed.findall(part)
                continue
            for cite in (cite for cite in part.cites if isinstance(cite, Cite)):
                yield self._name(cite.step, cite.row, cite.column) if cite.column in self._labels[cite.step] else cite

    def _name(self, step: str, row: int, column: int) -> Name:
        evidence = self._evidence[step]
        value = evidence.rows[row][column]
        return value if isinstance(value, str) else (evidence.columns[column].lower(), repr(value))


def _label_columns(plan: Plan, evidence: Evidence) -> list[int]:
    """The columns that say what a row is about: a decision's option, else the first of text and a leading id."""
    columns = [name.lower() for name in evidence.columns]
    for step in plan.steps:
        if isinstance(step, DecideStep) and evidence.step.lower() in (step.id.lower(), step.from_.lower()):
            return [columns.index(step.option.lower())]
    first = evidence.rows[0] if len(evidence.rows) > 1 else []
    texts = [column for column, cell in enumerate(first) if isinstance(cell, str)]
    return texts[:1] + [column for column, cell in enumerate(first[:1]) if type(cell) is int]
