"""Where an expression stands in a query's text, so that it can be edited while the rest stays as written."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, product

from sqlglot import exp
from sqlglot.tokenizer_core import Token, TokenType

from groundplan.core.errors import QueryError
from groundplan.sql.clauses import branches
from groundplan.sql.parse import Edit, Query

# How many tokens an expression may have before its first name or value, and after its last: `CASE WHEN`, `AS REAL)`.
_REACHES = sorted(product(range(12), range(16)), key=sum)


def span(query: Query, node: exp.Expr) -> tuple[int, int]:
    """The parser places only names and values. The span is the least text around them that parses to the same tree."""
    tokens = query.marked
    starts = [token.start for token in tokens]
    places = [bisect_right(starts, part.meta["start"]) - 1 for part in node.walk() if "start" in part.meta]

    def is_it(first: int, last: int) -> bool:
        part = tokens[first : last + 1]
        return first >= 0 and last < len(tokens) and _is_balanced(part) and query.expression(part) == node

    for before, after in _REACHES if places else ():
        if is_it(first := min(places) - before, last := max(places) + after):
            last += next((more for more in (2, 1) if is_it(first, last + more)), 0)  # the () of OVER ()
            return tokens[first].start, tokens[last].end + 1
    raise QueryError("The query is written in a form that this check cannot follow.")


def written(query: Query, node: exp.Expr) -> str:
    start, end = span(query, node)
    return query.text[start:end]


def replaced(query: Query, node: exp.Expr, text: str) -> Edit:
    return *span(query, node), text


def wrapped(query: Query, node: exp.Expr, before: str, after: str = "") -> list[Edit]:
    """Insertions around the node, which leave room for other edits inside it."""
    start, end = span(query, node)
    return [(start, start, before), (end, end, after)]


def names_kept(query: Query, edits: Sequence[Edit], names: Sequence[str]) -> Iterator[Edit]:
    """Aliases for the result's columns that are named after their text, where `edits` would rename them."""
    items = branches(query.tree)[0].expressions
    for item, name in zip(items, names, strict=True) if len(items) == len(names) else ():
        if not isinstance(item, exp.Alias) and not item.is_star:
            with suppress(QueryError):
                start, end = span(query, item)
                yield from [(end, end, f" AS {query.dialect.quote(name)}")] * any(
                    start <= edit[0] <= end for edit in edits
                )


def _is_balanced(tokens: Sequence[Token]) -> bool:
    depths = list(accumulate((t.token_type == TokenType.L_PAREN) - (t.token_type == TokenType.R_PAREN) for t in tokens))
    return min(depths) >= 0 == depths[-1]
