"""Turns $references into bound parameters. A value never becomes part of a query's text."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Any

from sqlglot.tokenizer_core import TokenType

from groundplan.core.errors import QueryError
from groundplan.core.reference import Reference
from groundplan.core.words import counted
from groundplan.sql.parse import Edit, Query

_LONG_LIST = 500  # past this a list is bound as one value: engines limit the number of parameters
_SUBQUERY = (TokenType.SELECT, TokenType.WITH, TokenType.FROM, TokenType.VALUES)
_OPENING = (TokenType.L_PAREN, TokenType.L_BRACKET, TokenType.L_BRACE)
_CLOSING = (TokenType.R_PAREN, TokenType.R_BRACKET, TokenType.R_BRACE)


def one_value(reference: Reference, value: Any) -> Any:
    if not isinstance(value, list):
        return value
    if len(value) != 1:
        raise QueryError(f"{reference} has {counted(len(value), 'value')}; outside IN (...) it must have exactly one.")
    return value[0]


class Binder:
    """Collects the parameters of one statement, which may be put together from several queries."""

    def __init__(self) -> None:
        self.parameters: dict[str, Any] = {}
        self._names: dict[tuple[str, str], str] = {}

    def sql(self, query: Query, values: Mapping[str, Any], edits: Iterable[Edit] = ()) -> str:
        """The query for its engine, with `edits` made. In `values`, a list is a column of values."""
        return query.edited([*edits, *query.without_comments(), *self._edits(query, values)])

    def _edits(self, query: Query, values: Mapping[str, Any]) -> Iterator[Edit]:
        if unknown := next((reference for reference in query.references if reference.key not in values), None):
            raise QueryError(f"{unknown} has no value.")
        pending = {reference.start: reference for reference in query.references}
        for index, token in enumerate(query.tokens[:-1]):
            if token.token_type == TokenType.IN:
                yield from self._in_list(query, index + 1, values, pending)
        amounts = {after.start for token, after in pairwise(query.tokens) if token.token_type == TokenType.INTERVAL}
        for reference in pending.values():
            name = self._add(reference, *query.dialect.adapt([one_value(reference, values[reference.key])]))
            yield reference.start, reference.end, f"({name})" if reference.start in amounts else name

    def _in_list(
        self, query: Query, first: int, values: Mapping[str, Any], pending: dict[int, Reference]
    ) -> Iterator[Edit]:
        """Expand the references that are whole items of the IN list that starts at token `first`."""
        if bare := pending.pop(query.tokens[first].start, None):
            listed = self._list(query, bare, values, alone=True)
            yield bare.start, bare.end, f"({listed or query.dialect.no_rows})"
            yield from () if listed else [_in_nothing(query, first - 1)]
        if query.tokens[first].token_type != TokenType.L_PAREN or query.tokens[first + 1].token_type in _SUBQUERY:
            return
        items = list(_items(query, first))
        empty_so_far = True
        for comma, start, end in items:
            text = None
            if start in pending and pending[start].end == end:
                text = self._list(query, pending.pop(start), values, alone=len(items) == 1)
                yield start, end, query.dialect.no_rows if not text and empty_so_far and end == items[-1][2] else text
            if comma is not None and (text == "" or empty_so_far):
                yield comma, comma + 1, ""
            empty_so_far &= text == ""
        yield from [_in_nothing(query, first - 1)] if empty_so_far else ()

    def _list(self, query: Query, reference: Reference, values: Mapping[str, Any], alone: bool) -> str:
        # A NULL in the list could match nothing, and would make NOT IN true of nothing either.
        given = value if isinstance(value := values[reference.key], list) else [value]
        items = query.dialect.adapt([item for item in given if item is not None])
        if alone and len(items) > _LONG_LIST and query.dialect.list_query:
            return query.dialect.list_query.format(self._add(reference, query.dialect.pack(items)))
        return ", ".join(self._add(reference, item) for item in items)

    def _add(self, reference: Reference, value: Any) -> str:
        # A reference used twice gets one name, or GROUP BY would not recognise the expression from SELECT.
        name = self._names.setdefault((reference.key, repr(value)), f"p{len(self._names) + 1}")
        self.parameters[name] = value
        return f"\0{name}\0"


def _in_nothing(query: Query, at: int) -> Edit:
    is_negated = query.tokens[at - 1].token_type == TokenType.NOT
    return query.tokens[at - is_negated].start, query.tokens[at].end + 1, query.dialect.in_nothing[is_negated]


def _items(query: Query, opening: int) -> Iterator[tuple[int | None, int, int]]:
    """For each item in the brackets that open at a token: where the comma before it is, and its start and end."""
    tokens, depth, before = query.tokens, 0, opening
    for index in range(opening, len(tokens)):
        kind = tokens[index].token_type
        depth += (kind in _OPENING) - (kind in _CLOSING)
        if depth == 0 or (depth == 1 and kind == TokenType.COMMA):
            yield (
                None if before == opening else tokens[before].start,
                tokens[before + 1].start,
                tokens[index - 1].end + 1,
            )
            before = index
        if depth == 0:
            return
