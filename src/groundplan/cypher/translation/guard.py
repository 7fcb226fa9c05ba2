"""Whether a query may run at all, on any graph. The parser has refused every clause that does not just read."""

from groundplan.core.errors import QueryError
from groundplan.cypher import tree as t
from groundplan.cypher.outline import last_clause
from groundplan.cypher.translation.functions import allowed

MAX_UNIONS = 50


def guard(tree: t.Part) -> None:
    for call in tree.find_all(t.Call):
        allowed(call.name)
    if isinstance(tree, t.Query):
        if len(tree.parts) > MAX_UNIONS:
            raise QueryError(f"A UNION may have {MAX_UNIONS} parts.")
        for part in tree.parts:
            last_clause(part)
