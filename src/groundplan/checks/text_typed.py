"""`text_typed`: numbers that compare as text."""

from collections.abc import Iterator

from sqlglot import exp

from groundplan.checks.subject import Issue, Subject
from groundplan.core.words import clipped
from groundplan.sql.parse import parse
from groundplan.sql.tables import tables_used


def mixed_inputs(subject: Subject) -> Iterator[Issue]:
    """SQLite lets one column hold numbers and text. A `compute` step gets all of it as text, where 9 is above 100."""
    query = parse(subject.output.query or "", "duckdb")
    handed_on = (exp.Select, exp.Alias, exp.Cast, exp.Count, exp.Is)
    used = {c.name.lower() for c in query.tree.find_all(exp.Column) if not isinstance(c.parent, handed_on)}
    for step in dict.fromkeys(use.name for use in tables_used(query)):
        result = subject.execution.output(step).result
        for column in (column for column in result.columns if column.lower() in used):
            values = result.values(column)
            texts = [value for value in values if isinstance(value, str)]
            if texts and any(isinstance(value, int | float) for value in values):
                yield Issue(
                    "warning",
                    f"{step}.{column} mixes numbers with text such as {clipped(texts[0], 40)!r} ({len(texts):,} of its "
                    f"{len(values):,} rows), so {subject.step.id} compares all of it as text. Use TRY_CAST.",
                )
