"""The `extract` step: one typed value from passages, with the words that state it. It fails rather than guesses."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from fractions import Fraction
from typing import Any

from groundplan.core.chat import Chat
from groundplan.core.errors import ModelError, Unanswered
from groundplan.core.events import Emit, Notice
from groundplan.core.flow import Output, Quoted
from groundplan.core.params import Kind, Param, TypeName
from groundplan.core.plan import EXTRACT_COLUMNS
from groundplan.core.result import Result
from groundplan.core.run import Passage
from groundplan.core.words import clipped
from groundplan.execution.extract import model
from groundplan.execution.extract.local import LocalReader
from groundplan.text.asking import Asking, asking
from groundplan.text.rivals import best_first, differing, rivals_of
from groundplan.text.statements import Statement

_Readings = tuple[list[Quoted], list[Quoted]]
"""Those that may be used, the likeliest first, and those that can only be rivals."""
_TYPES = {"integer": "BIGINT", "number": "DOUBLE", "string": "VARCHAR", "date": "DATE", "boolean": "BOOLEAN"}


class Extractor:
    """Serves one run."""

    def __init__(self, chat: Chat | None, local: LocalReader, priority: Callable[[str], int], emit: Emit) -> None:
        self._chat, self._local, self._priority, self._emit = chat, local, priority, emit
        self._lock = threading.Lock()  # the model's budget and fallbacks serve one request at a time

    def run(self, question: str, type_name: TypeName, passages: Sequence[Passage], values: Mapping[str, Any]) -> Output:
        if not passages:
            raise Unanswered("The search found no passage to read.")
        asked, kind = asking(question), Param(type=type_name).kind or "string"
        readings, rivals = self._by_model(asked, kind, passages) or self._by_wording(asked, kind, passages)
        top = max(map(self._authority, readings))
        equals = [each for each in readings if self._authority(each) == top]
        found = max(equals, key=lambda each: (each.passage.effective or date.min) if equals[0].passage.effective else 0)
        if lapsed := found.passage.lapsed:
            raise Unanswered(f"No document in force states it. {found.passage.document} does, but is {lapsed}.")
        found = replace(found, value=_typed(found, kind))
        quoted = (found, *(each for each in (*readings, *rivals) if each.value != found.value))
        result = Result(EXTRACT_COLUMNS, [(found.value, found.quote)], (_TYPES[kind], "VARCHAR"))
        return Output(result, values, query=question, passages=tuple(each.passage for each in quoted), quoted=quoted)

    def _authority(self, reading: Quoted) -> tuple[bool, int]:
        passage = reading.passage
        return not passage.lapsed, self._priority(passage.source)

    def _by_model(self, asked: Asking, kind: Kind, passages: Sequence[Passage]) -> _Readings | None:
        """The wording still looks for rivals, since a model may settle a conflict without a word."""
        if self._chat is None or self._chat.simple:
            return None
        try:
            with self._lock:
                readings = model.read(self._chat, asked, kind, passages)
        except ModelError as error:
            self._emit(Notice(message=f"A value was read without the model. {error}"))
            return None
        if kind in ("string", "boolean"):
            return readings, []
        found, first = self._local.statements(asked, kind, passages), readings[0]
        own = [each for each in found if each.passage == first.passage and _plain(each.value) == first.value]
        others = [
            each
            for each in (rivals_of(own[0], found) if own else [])
            if not each.missing and each.passage != first.passage
        ]
        return readings, [_quoted(each) for each in others if all(each.passage != r.passage for r in readings)]

    def _by_wording(self, asked: Asking, kind: Kind, passages: Sequence[Passage]) -> _Readings:
        found = self._local.statements(asked, kind, passages)
        candidates = self._local.candidates(asked, found, passages)
        answers = [each for each in candidates if self._local.is_answer(asked, each, passages)]
        if best := next((each for each in answers if not each.passage.lapsed), next(iter(answers), None)):
            rivals = rivals_of(best, [each for each in found if each.document == best.document])
            if not (best.missing and rivals):
                others = [each for each in differing(best, candidates) if each.document != best.document]
                usable = [best, *(each for each in others if each in answers)]
                rest = (each for each in (*rivals, *others) if each not in usable)
                return [_quoted(each, self._local.doubt(asked, each)) for each in usable], list(map(_quoted, rest))
        closest = "".join(f" The closest is {_where(_quoted(each))}" for each in best_first(found)[:1] if each.fit)
        raise Unanswered(
            f'No passage plainly answers "{asked.question}"{closest} Word the question as the document does, '
            "or name a language model with --model."
        )


def _quoted(statement: Statement, doubt: str | None = None) -> Quoted:
    return Quoted(_plain(statement.value), statement.quote, statement.passage, doubt)


def _plain(value: object) -> object:
    return (int(value) if value.denominator == 1 else float(value)) if isinstance(value, Fraction) else value


def _typed(found: Quoted, kind: Kind) -> object:
    if found.value is None:
        problem = "has no single reading as a date" if kind == "date" else "cannot be put exactly in the unit asked for"
        raise Unanswered(f"The value {problem}: {_where(found)}")
    if kind == "integer" and not (found.value == int(found.value) and abs(found.value) < 2**63):
        raise Unanswered(f"The value is {found.value:g}, so it needs `type: number`: {_where(found)}")
    return int(found.value) if kind == "integer" else float(found.value) if kind == "number" else found.value


def _where(found: Quoted) -> str:
    return f'"{clipped(" ".join(found.quote.split()), 300)}" in {found.passage.place}.'
