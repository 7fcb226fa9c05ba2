"""The `playbook` planner: a reviewed plan, run only for a question that means what its examples mean."""

from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import Any

from groundplan import cypher
from groundplan.core.catalog import GRAPH_DIALECTS
from groundplan.core.choices import source_of
from groundplan.core.errors import Denied, QueryError, RunError, Unanswered
from groundplan.core.events import Emit, Notice
from groundplan.core.flow import Draft, Request
from groundplan.core.params import Param
from groundplan.core.plan import Plan
from groundplan.core.protocols import Door, Embedder, SourceView, graphs_behind, tables_behind
from groundplan.core.words import listing, name_parts
from groundplan.planning.playbooks.english import content_stems, stem, terms
from groundplan.planning.playbooks.matcher import Match, match
from groundplan.planning.playbooks.meaning import Similarity
from groundplan.planning.playbooks.mentions import spelling
from groundplan.planning.playbooks.nearness import is_near
from groundplan.planning.playbooks.twins import standing
from groundplan.sql.dialects import dialect_of, table_sql

_CLEAR_LEAD = 0.03
_WHAT_HELPS = "Write a plan (`groundplan schema` gives its form) and use `groundplan run`, or add a playbook."


class PlaybookPlanner:
    def __init__(self, playbooks: Sequence[Plan], embedder: Embedder | None) -> None:
        self._playbooks, self._embedder = playbooks, embedder

    def plan(self, request: Request, door: Door, emit: Emit) -> Draft:
        """Raises Unanswered, with what would help, unless exactly one playbook fits."""
        if not self._playbooks:
            raise Unanswered(f"Nothing could plan this question: there is no playbook. {_WHAT_HELPS}")
        similarity, data_words = self._similarity(emit), _data_words(door)
        matches: list[Match] = []
        misfits: list[tuple[Plan, RunError]] = []
        for playbook in standing(self._playbooks, door):
            try:
                _check_kinds(playbook, door)
                choices = {n: choices_at(door, param, playbook) for n, param in playbook.params.items() if param.values}
                matches.append(match(playbook, request, choices, data_words, similarity))
            except (Unanswered, QueryError, Denied) as misfit:
                misfits.append((playbook, misfit))
        if not matches:
            raise _no_match(request.question, misfits)
        best, *others = sorted(matches, key=lambda each: -each.score)
        if rivals := [other.playbook.name for other in others if best.score - other.score < _CLEAR_LEAD]:
            names = listing([best.playbook.name, *rivals])
            raise Unanswered(f"The playbooks {names} fit this question equally. Say more, or use `groundplan run`.")
        if best.read_as:
            emit(Notice(message=f"To match the playbook {best.playbook.name}, read {listing(best.read_as)}."))
        return Draft(_filled(best, request), "playbook", best.as_of)

    def nearest_held(self, question: str, emit: Emit) -> Plan | None:
        """A playbook that requires review, and asks much the same."""
        held = [playbook for playbook in self._playbooks if playbook.review]
        if plain := next((playbook for playbook in held if is_near(question, playbook, None)), None):
            return plain
        similarity = self._similarity(emit) if held else None
        return next((playbook for playbook in held if similarity and is_near(question, playbook, similarity)), None)

    def _similarity(self, emit: Emit) -> Similarity | None:
        embedder = self._embedder
        if embedder is None or not embedder.load(emit):
            return None
        vector = cache(lambda text: embedder.embed([text])[0])
        return lambda one, other: float(vector(one) @ vector(other))


def _check_kinds(playbook: Plan, door: Door) -> None:
    """One that is written for another workspace must not stand in the way of those for this one."""
    kinds = {step.kind for step in playbook.steps}
    if "cypher" in kinds and not door.graphs:
        raise Unanswered("it needs a graph, and no source is one")
    if "sql" in kinds and door.graphs and not door.names:
        raise Unanswered("it needs tables, and no source holds any")


def _filled(best: Match, request: Request) -> Plan:
    playbook, given = best.playbook, {**best.arguments, **request.params}
    for name, param in playbook.params.items():
        if (param.required or param.default is None) and name not in given:
            what = f" ({param.description})" if param.description else ""
            among = f", which is one of the values of {param.values}" if param.values else ""
            raise Unanswered(f"The playbook {playbook.name} fits, but the question must give its {name}{what}{among}.")
    return playbook.with_arguments(given).model_copy(update={"question": request.question})


def _no_match(question: str, misfits: list[tuple[Plan, RunError]]) -> RunError:
    asked = content_stems(question)

    def shared(misfit: tuple[Plan, RunError]) -> int:
        return len(asked & {term.stem for ask in misfit[0].asks for term in terms(ask)})

    closest, why = misfit = max(misfits, key=shared)
    if not shared(misfit):
        return Unanswered(f"No playbook is about this question. {_WHAT_HELPS}")
    because = f"{why}." if isinstance(why, Unanswered) else f"it cannot be used here. {why}"
    return Unanswered(
        f'No playbook asks this. The closest is {closest.name} ("{closest.asks[0]}"), but {because} If it is what you '
        "mean, add your wording to its `asks`; if not, write a plan and use `groundplan run`."
    )


def choices_at(door: Door, param: Param, plan: Plan) -> dict[tuple[str, ...], list[Any]]:
    """Those of its `values` that the caller may see."""
    view = source_of(param, plan, door)
    result = view.query(_distinct(view, *param.place[1:]))
    if result.truncated:
        raise QueryError(f"{param.values} has more values than limits.rows allows.")
    choices: dict[tuple[str, ...], list[Any]] = {}
    for (value,) in result.rows:
        if value is not None:
            choices.setdefault(spelling(value), []).append(value)
    return choices


def _distinct(view: SourceView, table: str, column: str) -> str:
    known = view.catalog().find(table)
    column = next((name for name in (known.column_names if known else ()) if name.lower() == column.lower()), column)
    if view.dialect in GRAPH_DIALECTS:
        pattern = cypher.pattern(known, "t") if known else f"(t:{cypher.quote(table)})"
        return f"MATCH {pattern} RETURN DISTINCT t.{cypher.quote(column)}"
    quote = dialect_of(view.dialect).quote
    return f"SELECT DISTINCT t.{quote(column)} FROM {table_sql(known) if known else quote(table)} AS t"


def _data_words(door: Door) -> list[set[str]]:
    """What the caller's tables, and their columns, are called, by the last word of each name."""
    tables = [*tables_behind(door), *chain(*graphs_behind(door).values())]
    groups = ([table.name for table in tables], [name for table in tables for name in table.column_names])
    return [{stem(part) for name in names for part in name_parts(name)[-1:]} for names in groups]
