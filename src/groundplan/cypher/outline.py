"""What can be told of a query from its text alone: what it returns, and whether it reads the clock."""

import re
from collections import Counter
from collections.abc import Sequence

from groundplan.core.errors import QueryError
from groundplan.core.result import distinct_names
from groundplan.cypher import tree as t
from groundplan.cypher.parse import Parsed, parse

_CLOCKS = ("date", "datetime", "localdatetime")


def columns(query: str) -> Sequence[str] | None:
    """Those that a query returns. None for RETURN *."""
    parsed = parse(query)
    return None if last_clause(part := parsed.tree.parts[0]).star else named_columns(parsed, part, ())


def named_columns(query: Parsed, part: t.Single, variables: Sequence[str]) -> tuple[str, ...]:
    """`n.name` gives `name`, as in SQL, or `n_name` where another column would be called the same."""
    last = last_clause(part)

    def name(item: t.Item, in_full: bool) -> str:
        match item.value:
            case _ if item.alias:
                return item.alias
            case t.Variable(variable):
                return variable
            case t.Property(t.Variable(variable), key):
                return f"{variable}_{key}" if in_full else key
        return re.sub(r"\s+", " ", query.written(item))

    first = [*variables] if last.star else []
    uses = Counter(each.lower() for each in (*first, *(name(item, False) for item in last.items)))
    return distinct_names([*first, *(name(item, uses[name(item, False).lower()] > 1) for item in last.items)])


def reads_clock(tree: t.Part) -> bool:
    """A map can name a time zone in place of a date."""
    calls = (call for call in tree.find_all(t.Call) if call.name in _CLOCKS)
    return any(not call.arguments or isinstance(call.arguments[0], t.MapOf) for call in calls)


def last_clause(part: t.Single) -> t.Projection:
    if not (isinstance(last := part.clauses[-1], t.Projection) and last.keyword == "RETURN"):
        raise QueryError("A query must end with RETURN.")
    return last
