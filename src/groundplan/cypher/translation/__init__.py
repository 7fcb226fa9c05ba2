"""Writes a query anew for its engine, with Neo4j's meaning and within the caller's part of the graph.

The engine never gets the text that was asked, only what is written here from the tree. So it cannot read a quote or a
comment in some other way, and nothing runs that has not been understood.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from groundplan.core.errors import QueryError
from groundplan.core.protocols import Statement
from groundplan.cypher import tree as t
from groundplan.cypher.cursor import too_deep
from groundplan.cypher.outline import named_columns
from groundplan.cypher.outlook import Outlook
from groundplan.cypher.parse import Parsed
from groundplan.cypher.translation.guard import guard
from groundplan.cypher.translation.translator import Translator
from groundplan.cypher.translation.values import ANY, Origin, Type, Value


@dataclass(frozen=True)
class Translation:
    statements: tuple[Statement, ...]
    """One for each part of a UNION. ladybug's own mixes up the columns where one part repeats a value."""
    distinct: bool
    """Whether rows that repeat are to be dropped."""
    trials: tuple[tuple[Statement, str], ...]
    """If one finds a row, the statements would be wrong, and the text says why."""
    columns: tuple[str, ...]
    types: tuple[Type, ...]
    """Of each column, where the parts agree."""
    held: tuple[frozenset[Origin], ...]
    tables: tuple[str, ...]
    misused: tuple[str, ...]


def translate(query: Parsed, outlook: Outlook, values: Mapping[str, Any] | None, longest: int = 1) -> Translation:
    """With no `values` the query is only checked, and its statements must not be run.

    On ladybug they fail with TOO_LONG if they loop over a list of more than `longest` items.
    """
    guard(query.tree)
    w, texts, returned, names = Translator(outlook, values, longest), [], [], []
    for part in query.tree.parts:
        w.scope = {}
        try:
            text, items = w.single(part, is_result=True)
        except RecursionError:
            raise too_deep() from None
        texts.append(text)
        returned.append(items)
        names.append(named_columns(query, part, sorted(w.scope)))
    if any(each != names[0] for each in names):
        raise QueryError("Each part of a UNION must return the same columns, in the same order. Name them with AS.")
    columns, distinct = list(zip(*returned, strict=True)), len(texts) > 1 and not query.tree.all
    for value in (value for column in columns for value in column if distinct):
        if w.used(value).type.holds_entities:
            raise QueryError("UNION cannot tell whole nodes apart. Return their properties, or use UNION ALL.")

    def statement(text: str) -> Statement:
        parameters = {name: w.parameters[name] for name in re.findall("\0(.*?)\0", text)}
        return Statement(text, parameters, frozenset(w.read))

    return Translation(
        statements=tuple(map(statement, texts)),
        distinct=distinct,
        trials=tuple((statement(f"{text} RETURN 1 LIMIT 1"), why) for text, why in w.trials.items()),
        columns=names[0],
        types=tuple(first.type if all(each.kind == first.kind for each in rest) else ANY for first, *rest in columns),
        held=tuple(frozenset[Origin]().union(*(each.held for each in column)) for column in columns),
        tables=tuple(w.read),
        misused=tuple(w.misused),
    )


def check_rule(rule: t.Expression, table: str, outlook: Outlook) -> None:
    """Raises RunError, with the reason, if it is no condition on the properties of that label or type."""
    guard(rule)
    w = Translator(outlook, None)
    w.subject = Value("it", Type("relationship" if outlook.stored[table].ends else "node", tables=frozenset([table])))
    w.condition(rule)
