"""Which siblings would change a step's result, and what speaks for and against reading each."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from groundplan.checks.contrast import differs
from groundplan.checks.expectations import absent
from groundplan.checks.likeness import related
from groundplan.checks.naming import vocabulary, words_in
from groundplan.checks.split_table.period import asked_period
from groundplan.checks.split_table.siblings import (
    Order,
    Sibling,
    is_copy,
    keys_come_first,
    looks_alike,
    shared_keys,
    siblings,
)
from groundplan.checks.subject import Subject
from groundplan.core.errors import QueryError
from groundplan.core.plan import SqlStep
from groundplan.core.result import Result
from groundplan.core.words import counted, listing
from groundplan.sql.parse import Edit
from groundplan.sql.reading import columns_used, reading_also
from groundplan.sql.steps import read_apart

_OTHER_KINDS = vocabulary(
    "forecast forecasts budget budgets plan planned target targets refund refunds cancelled canceled void voided "
    "deleted rejected failed draft drafts test"
)


@dataclass(frozen=True)
class Lead:
    """A sibling that would change the result."""

    sibling: Sibling
    result: Result
    reason: str | None
    """Why the step seems to need it."""
    doubt: str | None
    """Why it must not be read without a person's word."""


def find_leads(subject: Subject) -> list[Lead]:
    leads = list(_leads(subject))
    separate = _without_rivals(subject, [lead for lead in leads if not lead.sibling.is_backup])
    # What looks like a backup is worth a word only if nothing else holds the dates that the query asks for.
    explained = [lead.sibling.of for lead in separate if lead.reason]
    return separate + [lead for lead in leads if lead.sibling.is_backup and lead.sibling.of not in explained]


def _leads(subject: Subject) -> Iterator[Lead]:
    assert isinstance(subject.step, SqlStep)
    catalog, read = subject.view.catalog(), subject.lineage.tables
    apart = read_apart(subject.step, subject.execution.schedule, subject.door)
    seen = {table.name for table in read}
    for table in read:
        known = {other.name for other in read}.union(*(names for names in apart if table.name not in names))
        parts = [catalog[name] for name in known if looks_alike(table, catalog[name])]
        for sibling in siblings(subject, table, seen | known):
            if sibling.is_backup and not asked_period(subject, sibling):
                continue
            if any(shared_keys(subject, part, sibling.table) for part in parts):
                continue
            seen.add(sibling.table.name)
            result = subject.probe(subject.query.edited(reading_with(subject, [sibling])))
            # Where a declared archive lacks a column, NULLs in its place prove nothing.
            if differs(subject.result, result) or (sibling.declared and _lacking(subject, sibling)):
                yield Lead(sibling, result, _reason(subject, sibling, result), _doubt(subject, sibling))


def reading_with(subject: Subject, added: list[Sibling]) -> list[Edit]:
    return [
        edit
        for table in {sibling.of.name: sibling.of for sibling in added}.values()
        for edit in reading_also(
            subject.query, table, [(each.table, each.columns) for each in added if each.of is table]
        )
    ]


def _reason(subject: Subject, sibling: Sibling, result: Result) -> str | None:
    if sibling.declared:
        return "is declared as its archive"
    for column, missing in _uncovered(subject):
        if supplied := len(missing) - len(absent(missing, result.values(column))):
            return f"supplies {supplied:,} of the {len(missing):,} missing {column} values"
    if dates := asked_period(subject, sibling):
        return f"holds {dates} values that the query asks for and {sibling.of.name} lacks"
    return None


def _uncovered(subject: Subject) -> Iterator[tuple[str, list[object]]]:
    """What a failed `covers` lacks, on this step or on a later one that carries its column."""
    execution = subject.execution
    finished = execution.schedule.downstream(subject.step.id) & execution.outputs.keys()
    for step in (step for step in execution.schedule.steps if step.id in finished):
        for own, earlier, column in step.expect.coverage:
            with suppress(QueryError):  # this step does not carry the column
                present = [*execution.output(step.id).result.values(own), *subject.result.values(own)]
                yield own, absent(execution.output(earlier).result.values(column), present)


def _lacking(subject: Subject, sibling: Sibling) -> list[str]:
    return [name for name in columns_used(subject.query, sibling.of) if name not in sibling.columns]


def _doubt(subject: Subject, sibling: Sibling) -> str | None:
    if sibling.shared_keys:
        why = "as a backup would" if sibling.order != Order.EARLIER or sibling.is_backup else "perhaps for other rows"
        return f"it shares {counted(sibling.shared_keys, 'key')} with {sibling.of.name}, {why}"
    if sibling.of.filtered and not sibling.table.filtered:
        return f"it lacks the row rule that {sibling.of.name} has"
    is_narrowed = sibling.of.narrowed or sibling.table.narrowed
    if is_narrowed and sibling.of.conventions.live and not sibling.table.conventions.live:
        return "this user cannot tell which of its rows count"
    if lacking := _lacking(subject, sibling):
        return f"it has no {listing(lacking, last='or')}"
    if unsure := [name for name in columns_used(subject.query, sibling.of) if name in sibling.guessed]:
        return f"that its {sibling.columns[unsure[0]]} stands for {unsure[0]} is only a guess"
    if not sibling.same_kinds:
        return "its columns hold other kinds of values"
    if sibling.declared:
        return None
    if kinds := sorted(_OTHER_KINDS & (words_in(sibling.table.name) ^ words_in(sibling.of.name))):
        return f"only one of the two is named {kinds[0]}"
    if sibling.order == Order.EARLIER:
        return None
    if sibling.order == Order.UNDATED:
        return None if keys_come_first(subject, sibling) else "neither dates nor keys show that it came first"
    if sibling.order != Order.LATER:
        return "the two cover the same dates, so they may hold different kinds of records"
    if related(sibling.of.name, sibling.table.name) and (column := asked_period(subject, sibling)):
        last = sibling.profile.columns[sibling.columns[column]].high
        if str(last)[:10] <= subject.execution.schedule.as_of.isoformat():
            return None
    return "its dates are later, so it may hold plans rather than history"


def _without_rivals(subject: Subject, leads: list[Lead]) -> list[Lead]:
    """Drop an archive's own backups and views, and doubt siblings that cannot all be parts of one history."""

    def preference(lead: Lead) -> tuple[int, bool, int]:
        table = lead.sibling.table
        return -lead.sibling.profile.rows, table.view != lead.sibling.of.view, len(table.name)

    kept: list[Lead] = []
    for lead in sorted(leads, key=preference):
        table = lead.sibling.table
        for index, rival in enumerate(kept):
            if rival.sibling.of != lead.sibling.of:
                continue
            if shared_keys(subject, rival.sibling.table, table):
                if not is_copy(subject, table, of=rival.sibling.table):
                    kept[index] = replace(rival, doubt=f"{table.name} holds other versions of its rows")
                break
            if not (lead.doubt or rival.doubt or lead.sibling.declared) and lead.sibling.overlaps(rival.sibling):
                kept[index] = replace(rival, doubt=f"{table.name} covers some of the same dates")
                lead = replace(lead, doubt=f"{rival.sibling.table.name} covers some of the same dates")
        else:
            kept.append(lead)
    return kept
