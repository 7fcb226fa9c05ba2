"""`conflicting_passages` and `weak_match`: a real quote can still be the wrong rule."""

from collections.abc import Iterator, Sequence

from groundplan.checks.subject import Issue, Subject
from groundplan.core.flow import Quoted
from groundplan.core.run import Passage
from groundplan.core.words import clipped, listing
from groundplan.text.asking import asking
from groundplan.text.dates import days_named
from groundplan.text.rivals import best_first, rivals_of
from groundplan.text.statements import statements

_HINT = (
    "If one does not apply, narrow the question or the search's `source`. If one has replaced the other, say so in the "
    "documents (`effective`, `supersedes`), or give one source a higher `priority`."
)


def conflicts(subject: Subject) -> Iterator[Issue]:
    if not (quoted := subject.output.quoted or _stated(subject.output.query or "", subject.output.passages)):
        return
    found, priority, open_rivals = quoted[0], subject.door.documents.priority, []
    for rival in quoted[1:]:
        outranked = priority(rival.passage.source) < priority(found.passage.source)
        if why := rival.passage.lapsed or (outranked and "of a lower priority"):
            yield Issue("note", f"{_says(rival)} It is {why}, and was set aside.")
        else:
            open_rivals.append(rival)
    if open_rivals:
        used = f" Step {subject.step.id} uses the first." if subject.output.quoted else ""
        said = " ".join(dict.fromkeys(map(_says, [found, *open_rivals[:3]])))
        rest = [each.passage.document for each in open_rivals[3:]]
        more = f" So do {listing(rest, most=3)}." if rest else ""
        yield Issue("warning", f"The passages give different values. {said}{more}{used}", _HINT)


def weak_match(subject: Subject) -> Iterator[Issue]:
    output, as_of = subject.output, subject.execution.schedule.as_of
    if output.quoted and (found := output.quoted[0]).doubt:
        yield Issue(
            "warning",
            f"The value of {subject.step.id} may not be the one asked for, since {found.doubt}. {_says(found)}",
            "If it is, word the question as the document does, or accept the finding.",
        )
    used = next((each for each in output.passages if not each.lapsed and each.match != "poor"), None)
    is_to_change = any(each.effective and each.effective > as_of for each in output.passages)
    for day in days_named(output.query or "", as_of)[:1]:
        if used and used.effective and (day < used.effective or (day > as_of and is_to_change)):
            yield Issue(
                "warning",
                f"The question names another time, but {used.document} is the version in force on {as_of}, "
                f"and has been since {used.effective}.",
                f"For the rule at that time, run as of it, as in --as-of {day}.",
            )


def _stated(question: str, passages: Sequence[Passage]) -> list[Quoted]:
    """For a look-up, the amount that its best passage gives, and the amounts that other documents give instead."""
    asked, good = asking(question), [each for each in passages if each.match in ("strong", "weak")]
    found = [
        s for passage in good for s in statements(asked, passage, of_dates=False) if s.quantity and s.quantity.unit
    ]
    first = next((each for each in good if not each.lapsed), None)
    best = next((each for each in best_first(found) if each.passage == first and each.fit >= 0.5), None)
    if best is None:
        return []
    rivals = rivals_of(best, [each for each in found if each.document != best.document])
    return [Quoted(each.value, each.quote, each.passage) for each in (best, *rivals)]


def _says(quoted: Quoted) -> str:
    since = (
        f", in force from {quoted.passage.effective}," if quoted.passage.effective and not quoted.passage.lapsed else ""
    )
    return f'{quoted.passage.place}{since} says "{clipped(" ".join(quoted.quote.split()), 240)}"'
