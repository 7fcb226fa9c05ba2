"""Notices that may change a result. They reach the catalog as doubts too, which the checks try on each query."""

from collections.abc import Iterator, Sequence
from typing import Self

from groundplan.core.catalog import Doubt, DoubtKind
from groundplan.sources.files.part import Target

Span = tuple[int, int]
"""A first and a last line."""
END = 1 << 62
MOST_SPANS = 500


class Doubtful(str):
    """A notice, and what a check needs to know of it."""

    __slots__ = ("doubt", "spans")
    doubt: Doubt
    spans: Sequence[Span]

    @classmethod
    def of(
        cls,
        kind: DoubtKind,
        cause: str,
        hint: str,
        *,
        column: str | None = None,
        where: str | None = None,
        spans: Sequence[Span] = (),
    ) -> Self:
        """Its rows are those `where` a condition on `column` holds, or those from these `spans` of the file."""
        notice = cls(f"{cause} {hint}")
        notice.doubt = Doubt(kind=kind, cause=cause, hint=hint, column=column, rows=(where,) if where else ())
        notice.spans = spans[:MOST_SPANS]
        return notice


def doubts_in(notices: Sequence[str], target: Target) -> Iterator[Doubt]:
    for notice in notices:
        if isinstance(notice, Doubtful) and not notice.spans:
            yield notice.doubt
        elif isinstance(notice, Doubtful) and (rows := _stored(notice.spans, target)):
            yield notice.doubt.model_copy(update={"rows": rows})


def _stored(spans: Sequence[Span], target: Target) -> tuple[str, ...]:
    """A condition for each span that left rows in the table, which keeps the file's order."""
    firsts, lasts = map(list, zip(*spans, strict=True))
    found = target.connection.execute(f"""
        SELECT min(place), max(place)
        FROM (SELECT line, row_number() OVER (ORDER BY line) - 1 AS place FROM {target.kept})
        JOIN (SELECT unnest({firsts}) AS low, unnest({lasts}) AS high) ON line BETWEEN low AND high
        GROUP BY low ORDER BY low
    """).fetchall()
    return tuple(f"rowid BETWEEN {first} AND {last}" for first, last in found)
