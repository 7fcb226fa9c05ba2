"""The definitions that a model's plan rests on. Its word is taken only for a rule in prose."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from groundplan.core.catalog import Table
from groundplan.core.errors import RunError
from groundplan.core.meaning import Definition
from groundplan.core.plan import Plan, SqlStep
from groundplan.core.protocols import Door
from groundplan.core.words import name_parts
from groundplan.planning.playbooks.english import stem
from groundplan.sql.definitions import is_in
from groundplan.sql.parse import Query, parse
from groundplan.sql.tables import tables_used


@dataclass(frozen=True)
class _Use:
    """A metric or filter of a table that the plan reads."""

    name: str
    place: str
    definition: Definition
    is_held: bool


def named_rules(rules: Sequence[str]) -> dict[str, str]:
    return {f"business rule {number}": rule for number, rule in enumerate(rules, 1)}


def is_asked(name: str, definition: Definition, question: str) -> bool:
    """Whether the question has every word of its name or of a synonym."""
    asked = _stems(question)
    return any(wanted and wanted <= asked for wanted in map(_stems, (name, *definition.synonyms)))


def with_definitions(plan: Plan, claimed: Iterable[str], rules: Sequence[str], door: Door) -> Plan:
    """`claimed` are the names that the model gave. A query may hold COUNT(*) without meaning a metric by it."""
    names, uses = set(map(_key, claimed)), _uses(plan, door)

    def is_claimed(use: _Use) -> bool:
        return not names.isdisjoint(map(_key, (use.name, f"{use.name} ({use.place})", *use.definition.synonyms)))

    held = [u for u in uses if u.is_held and (is_claimed(u) or is_asked(u.name, u.definition, plan.question or ""))]
    listed = held + [use for use in uses if is_claimed(use) and all(use.name != other.name for other in held)]
    definitions = {}
    for use in listed:
        is_shared = sum(use.name == other.name for other in listed) > 1
        text = use.definition.in_words if use.is_held else f"Not in the plan as written: {use.definition.in_words}"
        definitions[f"{use.name} ({use.place})" if is_shared else use.name] = text
    definitions |= {name: rule for name, rule in named_rules(rules).items() if _key(name) in names}
    return plan.model_copy(update={"definitions": definitions})


def _uses(plan: Plan, door: Door) -> list[_Use]:
    uses: dict[tuple[str, str], _Use] = {}
    for source, table, query in _reads(plan, door):
        place = f"{source}.{table.name}"
        for name, each in (table.meaning.metrics | table.meaning.filters).items():
            if (name, place) not in uses or not uses[name, place].is_held:
                uses[name, place] = _Use(name, place, each, is_in(each.sql, table, query))
    return list(uses.values())


def _reads(plan: Plan, door: Door) -> Iterator[tuple[str, Table, Query]]:
    for step in (step for step in plan.steps if isinstance(step, SqlStep)):
        with suppress(RunError):  # a bad query is for approval to report
            view = door.source(step.source)
            query = parse(step.query, view.dialect)
            tables = (view.catalog().find(use.name) for use in tables_used(query))
            yield from ((view.name, table, query) for table in tables if table)


def _key(name: str) -> tuple[str, ...]:
    return tuple(name_parts(name))


def _stems(text: str) -> set[str]:
    return set(map(stem, name_parts(text)))
