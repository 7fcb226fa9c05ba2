"""`split_table`: part of a table's history is in another table.

The same columns, separate keys and earlier dates describe an archive, but also cancelled orders or former staff. So a
sibling is read only if it is declared, supplies what a failed `covers` lacks, or holds dates that the query asks for
and the table lacks. Any other sibling that would change the result is reported with both results.
"""

from collections.abc import Iterator

from groundplan.checks.contrast import contrast
from groundplan.checks.split_table.leads import Lead, find_leads
from groundplan.checks.split_table.siblings import Order, Sibling
from groundplan.checks.split_table.union import reading_also
from groundplan.checks.subject import Issue, Subject
from groundplan.core.flow import Repair
from groundplan.core.run import Replan
from groundplan.core.words import counted
from groundplan.sql.parse import Query, parse


def check(subject: Subject) -> Iterator[Issue]:
    query = parse(subject.output.query or "", subject.view.dialect)
    proven = []
    for lead in find_leads(subject, query):
        if lead.reason and not lead.doubt:
            proven.append(lead)
        elif issue := _report(subject, lead):
            yield issue
    if proven:
        yield _repair(subject, query, proven)


def _report(subject: Subject, lead: Lead) -> Issue | None:
    sibling = lead.sibling
    likely = bool(lead.reason) or sibling.order >= Order.PARTLY_EARLIER
    if not likely and sibling.order != Order.INTERLEAVED:
        return None
    before, after = contrast(subject.output.result, lead.result)
    if sibling.is_backup:
        return Issue("warning", f"{_introduce(lead)} It was not read, because {lead.doubt}. The result is {before}.")
    return Issue(
        "warning" if likely else "note",
        f"{_introduce(lead)} It was not read, because {lead.doubt or 'it may hold records of another kind'}. "
        f"Without it {subject.step.id} gives {before}; with it, {after}. If it continues {sibling.of.name}, set "
        f"`{_setting(subject, [sibling])}`; if not, set that to [].",
    )


def _repair(subject: Subject, query: Query, leads: list[Lead]) -> Issue:
    added = [lead.sibling for lead in leads]
    repaired = reading_also(query, added)
    before, after = contrast(subject.output.result, leads[0].result if len(leads) == 1 else subject.probe(repaired))
    message = " ".join(_introduce(lead) for lead in leads)
    change = Replan(
        plan=subject.execution.schedule.version + 1,
        step=subject.step.id,
        reason=message,
        before=before,
        after=after,
        setting=_setting(subject, [sibling for sibling in added if not sibling.declared]) or None,
    )
    message += f" Without it {subject.step.id} gives {before}; with it, {after}."
    return Issue("warning", message, Repair(subject.step.model_copy(update={"query": repaired}), change))


def _introduce(lead: Lead) -> str:
    sibling = lead.sibling
    span = " from {} to {}".format(*sibling.span) if sibling.span else ""
    text = f"{sibling.table.name} has the columns of {sibling.of.name} and {counted(sibling.profile.rows, 'row')}{span}"
    return f"{text}, and {lead.reason}." if lead.reason else f"{text}."


def _setting(subject: Subject, added: list[Sibling]) -> str:
    archives: dict[str, list[str]] = {}
    for sibling in added:
        archives.setdefault(sibling.of.name, []).append(sibling.table.name)
    return "; ".join(
        f"sources.{subject.view.name}.tables.{table}.archive: [{', '.join(names)}]" for table, names in archives.items()
    )
