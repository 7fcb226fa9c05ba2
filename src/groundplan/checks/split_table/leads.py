"""Which siblings would change a step's result, and what speaks for and against reading each."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from groundplan.checks.contrast import differs
from groundplan.checks.expectations import absent
from groundplan.checks.split_table.period import asked_period
from groundplan.checks.split_table.siblings import Order, Sibling, is_copy, looks_alike, shared_keys, siblings
from groundplan.checks.split_table.union import columns_used, reading_also
from groundplan.checks.subject import Subject
from groundplan.core.errors import QueryError
from groundplan.core.result import Result
from groundplan.core.words import counted, listing
from groundplan.sql.parse import Query, parse
from groundplan.sql.tables import tables_used

_FEW_SHARED_KEYS = 0.05  # an archive that kept a few boundary rows, rather than a backup


@dataclass(frozen=True)
class Lead:
    """A sibling that would change the result."""

    sibling: Sibling
    result: Result
    reason: str | None
    """Why the step seems to need it."""
    doubt: str | None
    """Why it must not be read without a person's word."""


def find_leads(subject: Subject, query: Query) -> list[Lead]:
    return _without_copies(subject, list(_leads(subject, query)))


def _leads(subject: Subject, query: Query) -> Iterator[Lead]:
    catalog = subject.view.catalog()
    read = list({use.name.lower(): catalog[use.name] for use in tables_used(query)}.values())
    seen = {table.name for table in read}
    for table in read:
        read_with_it = [other for other in read if looks_alike(table, other)]
        for sibling in siblings(subject, table, seen | _read_apart(subject, table.name)):
            if _is_backup(sibling) or any(shared_keys(subject, other, sibling.table) for other in read_with_it):
                continue
            seen.add(sibling.table.name)
            if differs(subject.output.result, result := subject.probe(reading_also(query, [sibling]))):
                yield Lead(sibling, result, _reason(subject, query, sibling, result), _doubt(subject, query, sibling))


def _read_apart(subject: Subject, table: str) -> set[str]:
    """What other steps read without this table. A plan that reads the two apart knows of both."""
    catalog, apart = subject.view.catalog(), set()
    for output in subject.execution.outputs.values():
        if output.source == subject.output.source and output.query:
            names = {catalog[use.name].name for use in tables_used(parse(output.query, subject.view.dialect))}
            apart |= set() if table in names else names
    return apart


def _is_backup(sibling: Sibling) -> bool:
    return not sibling.declared and sibling.shared_share > _FEW_SHARED_KEYS


def _reason(subject: Subject, query: Query, sibling: Sibling, result: Result) -> str | None:
    if sibling.declared:
        return "is declared as its archive"
    for column, missing in _uncovered(subject):
        if supplied := len(missing) - len(absent(missing, result.values(column))):
            return f"supplies {supplied:,} of the {len(missing):,} missing {column} values"
    if dates := asked_period(subject, query, sibling):
        return f"holds {dates} values that the query asks for and {sibling.of.name} lacks"
    return None


def _uncovered(subject: Subject) -> Iterator[tuple[str, list[object]]]:
    """What a failed `covers` lacks, on this step or on a later one that carries its column."""
    execution, downstream = subject.execution, {subject.step.id}
    for step in execution.schedule.steps:
        if step.id in execution.outputs and not downstream.isdisjoint([step.id, *execution.schedule.needs[step.id]]):
            downstream.add(step.id)
            for own, earlier, column in step.expect.coverage:
                with suppress(QueryError):  # this step does not carry the column
                    wanted = execution.output(earlier).result.values(column)
                    present = [*execution.output(step.id).result.values(own), *subject.output.result.values(own)]
                    yield own, absent(wanted, present)


def _doubt(subject: Subject, query: Query, sibling: Sibling) -> str | None:
    if sibling.shared_keys:
        return f"it shares {counted(sibling.shared_keys, 'key')} with {sibling.of.name}, which would count twice"
    if lacking := [name for name in columns_used(query, sibling.of) if name not in sibling.columns]:
        return f"it has no {listing(lacking, last='or')}"
    if not sibling.same_kinds:
        return "its columns hold other kinds of values"
    if sibling.declared or sibling.order in (Order.EARLIER, Order.UNDATED):
        return None
    if sibling.order != Order.LATER:
        return "the two cover the same dates, so they may hold different kinds of records"
    if column := asked_period(subject, query, sibling):
        last = subject.profile(sibling.table).columns[sibling.columns[column]].high
        if str(last)[:10] <= subject.execution.schedule.as_of.isoformat():
            return None
    return "its dates are later, so it may hold plans rather than history"


def _without_copies(subject: Subject, leads: list[Lead]) -> list[Lead]:
    """An archive may have a backup or a view of its own. Reading both would count its rows twice."""

    def preference(lead: Lead) -> tuple[int, bool, int]:
        table = lead.sibling.table
        return -subject.profile(table).rows, table.view != lead.sibling.of.view, len(table.name)

    kept: list[Lead] = []
    for lead in sorted(leads, key=preference):
        table = lead.sibling.table
        rivals = (k for k in kept if k.sibling.of == lead.sibling.of and shared_keys(subject, k.sibling.table, table))
        if (rival := next(rivals, None)) is None:
            kept.append(lead)
        elif not is_copy(subject, table, of=rival.sibling.table):
            kept[kept.index(rival)] = replace(rival, doubt=f"{table.name} holds other versions of its rows")
    return kept
