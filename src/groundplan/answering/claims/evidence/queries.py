"""What a query's text tells of its result."""

import re
from collections.abc import Sequence

from groundplan.core.run import Evidence

_ORDER_BY = re.compile(
    r"(?is)\border\s+by\s+((?:[^,()]|\([^()]*\))+?)(?:\s+(asc|desc))?(?:\s+nulls \w+)?\s*(?=,|\blimit\b|;|$)"
)
_LIMIT = re.compile(r"(?i)\blimit\s+(\d+|\$\S+)\s*;?\s*$")
_NEXT_ITEM = re.compile(r"(?i)\b(?:select|return)\b|(?<=[\w\"]),(?![^()]*\))")
_TIMES_100 = re.compile(r"\b100(\.0*)?\s*\*|\*\s*100\b")


def query_of(evidence: Evidence) -> str:
    """For a tool, its call, written so that an argument reads as a filter does."""
    if evidence.call is None:
        return evidence.query or ""
    given = (f"{name} = {value!r}" for name, value in evidence.call.arguments.items() if name != "code")
    return f"{evidence.call.tool.replace('_', ' ')} ({', '.join(given)})"


def order_of(query: str, columns: Sequence[str]) -> tuple[int | None, int] | None:
    """The column that it sorts by, if that is one of its own, and 1 for the highest first."""
    if not (found := _ORDER_BY.findall(query)):
        return None
    term, way = found[-1]
    by, names = term.strip().rpartition(".")[2].strip('"`[]').lower(), [each.lower() for each in columns]
    column = int(by) - 1 if by.isdecimal() else names.index(by) if by in names else None
    return column, 1 if way.lower() == "desc" else -1


def may_be_cut(query: str, rows: int) -> bool:
    limit = _LIMIT.search(query)
    return limit is not None and not (limit[1].isdecimal() and int(limit[1]) > rows)


def is_times_100(query: str, column: str) -> bool:
    """Whether it makes this column a percentage."""
    named = re.compile(rf"(?i)\b{re.escape(column)}\W*(?:\b(?:from|order\s+by|limit)\b|$)")
    return any(named.search(item) and _TIMES_100.search(item) for item in _NEXT_ITEM.split(query))


def names_a_thing(query: str) -> bool:
    """As in `WHERE depot = 'Corby'`."""
    return any(literal[:1].isupper() for literal in query.split("'")[1::2])
