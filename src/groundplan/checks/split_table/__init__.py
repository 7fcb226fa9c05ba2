"""`split_table`: part of a table's history is in another table.

The same columns, separate keys and earlier dates describe an archive, but also cancelled orders or former staff. So a
sibling is read only if it is declared, supplies what a failed `covers` lacks, or holds dates that the query asks for
and the table lacks. Any other sibling that would change the result is reported with both results.
"""

from collections.abc import Iterator

from groundplan.checks.contrast import contrast
from groundplan.checks.split_table.leads import Lead, find_leads, reading_with
from groundplan.checks.split_table.siblings import Order, Sibling
from groundplan.checks.subject import Fix, Issue, Subject
from groundplan.core.words import counted, listing


def check(subject: Subject) -> Iterator[Issue]:
    proven = []
    for lead in find_leads(subject):
        if lead.reason and not lead.doubt:
            proven.append(lead)
        elif issue := _report(subject, lead):
            yield issue
    if proven:
        yield _repair(subject, proven)


def _report(subject: Subject, lead: Lead) -> Issue | None:
    sibling = lead.sibling
    likely = bool(lead.reason) or sibling.order >= Order.PARTLY_EARLIER
    if not likely and sibling.order != Order.INTERLEAVED:
        return None
    before, after = contrast(subject.result, lead.result)
    if sibling.is_backup:
        message = f"{_introduce(lead)} It was not read, because {lead.doubt}. The result is {before}."
        return Issue("warning", message, f"Add those of its rows that {sibling.of.name} lacks, if they are history.")
    message = f"{_introduce(lead)} It was not read, because {lead.doubt or 'it may hold records of another kind'}. "
    message += f"Without it, step {subject.step.id} gives {before}" + (
        f"; with it, {after}." if after != before else "."
    )
    if not sibling.declared:
        message += f" If it continues {sibling.of.name}, set `{_setting(subject, [sibling])}`; if not, set that to []."
    hint = f"If {sibling.table.name} continues {sibling.of.name}, read the two together with UNION ALL."
    return Issue("warning" if likely else "note", message, hint)


def _repair(subject: Subject, leads: list[Lead]) -> Issue:
    added = [lead.sibling for lead in leads]
    edits = reading_with(subject, added)
    before, after = contrast(subject.result, subject.probe(subject.query.edited(edits)))
    cause = " ".join(_introduce(lead) for lead in leads)
    setting = _setting(subject, [sibling for sibling in added if not sibling.declared]) or None
    return Issue(
        "warning",
        f"{cause} Without it, step {subject.step.id} gives {before}; with it, {after}.",
        "Read them together with UNION ALL.",
        Fix(edits, f"{cause} Now reading both.", before, after, setting),
    )


def _introduce(lead: Lead) -> str:
    sibling = lead.sibling
    span = " from {} to {}".format(*sibling.span) if sibling.span else ""
    renamed = f" ({listing(sibling.renamed, most=3)})" if sibling.renamed else ""
    text = f"{sibling.table.name} has the columns of {sibling.of.name}{renamed}"
    text += f" and {counted(sibling.profile.rows, 'row')}{span}"
    return f"{text}, and {lead.reason}." if lead.reason else f"{text}."


def _setting(subject: Subject, added: list[Sibling]) -> str:
    archives: dict[str, list[str]] = {}
    for sibling in added:
        archives.setdefault(sibling.of.name, []).append(sibling.table.name)
    return "; ".join(
        f"sources.{subject.view.name}.tables.{table}.archive: [{', '.join(names)}]" for table, names in archives.items()
    )
