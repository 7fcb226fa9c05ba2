"""`masked_column`: the step computed with a column whose values the caller cannot see."""

from collections.abc import Iterator

from groundplan.checks.subject import Issue, Subject
from groundplan.core.words import listing


def check(subject: Subject) -> Iterator[Issue]:
    if columns := subject.output.marks.misused:
        yield Issue(
            "warning",
            f"Step {subject.step.id} filters, joins, sorts or computes on {listing(columns)}, which this user sees "
            "only masked. It met the mask and not the values, so its result may be wrong.",
            "A masked column can only be shown. Use another column, or say that this user cannot have the answer.",
        )
