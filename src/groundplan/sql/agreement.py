"""The guard and the policy judge the parser's tree, but the engine runs the text. They must be the same query."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from sqlglot.tokenizer_core import Token, TokenType

from groundplan.core.errors import Denied, QueryError
from groundplan.sql.parse import Query

_NUMBER = re.compile(r"(?:0x[\da-f]+|0b[01]+|\d[\d_]*+(?:\.[\d_]*+)?+(?:e[-+]?\d+)?+)(?![\w$])", re.IGNORECASE)
_NAMES = (TokenType.VAR, TokenType.IDENTIFIER)
_BEFORE_TABLE = {
    TokenType.FROM, TokenType.TABLE, TokenType.PIVOT, TokenType.UNPIVOT,
    TokenType.SUMMARIZE, TokenType.DESCRIBE, TokenType.DESC, TokenType.SHOW,
}  # fmt: skip


def check_agreement(query: Query) -> None:
    _agree_on_words(query)
    _agree_on_quotes(query)
    _nothing_dropped(query)


def _agree_on_words(query: Query) -> None:
    """To the parser `1e0FROM` is one name, as is a word with a zero-width space in it. To an engine each can be two."""
    for token in query.marked:
        if _is_quoted(token, query) or "\0" in token.text:
            continue
        if not token.text.isprintable():
            raise QueryError(f"Syntax error: {token.text[:40]!a} holds an invisible character.")
        if query.text[token.start] in "0123456789" and not _NUMBER.match(query.text, token.start):
            word = query.text[token.start : token.start + 40].split()[0]
            raise QueryError(f"Syntax error near `{word}`: put a space after the number, or the name in quotes.")


def _agree_on_quotes(query: Query) -> None:
    if (quoting := query.dialect.quoting) is None:
        return
    blanks = ((start, end, " " * (end - start)) for start, end, _ in query.without_comments())
    ours = [token for token in query.tokens if _is_quoted(token, query)]
    theirs = list(quoting.finditer(query.edited(blanks)))
    is_whole = (
        t.end + 1 == m.end() and query.text[t.start : m.start()].lower() in ("", "n", "x", "b") and len(m[0]) > 1
        for t, m in zip(ours, theirs, strict=True)
    )
    if len(ours) != len(theirs) or not all(is_whole):
        raise Denied("The query's quotes or comments are written in a form that cannot be checked.")


def _is_quoted(token: Token, query: Query) -> bool:
    return token.token_type.name.endswith(("STRING", "IDENTIFIER")) and query.text[token.end] in "'\"`$"


def _nothing_dropped(query: Query) -> None:
    """The parser discards arguments that it does not expect. A subquery or a call among them would go unchecked."""
    tokens, kept = query.marked, sorted(node.meta["start"] for node in query.tree.walk() if "start" in node.meta)

    def is_kept(first: int, last: int) -> bool:
        return bisect_left(kept, tokens[first].start) < bisect_left(kept, tokens[last].end + 1)

    has_own_syntax = query.dialect.sqlglot.parser_class.FUNCTION_PARSERS  # such as CAST, and kept with no position
    for opening, closing, inside in _brackets(tokens):
        name = tokens[opening - 1]
        is_call = opening > 0 and name.token_type in _NAMES and name.text.lower() not in query.dialect.functions
        is_query = not inside.isdisjoint(_BEFORE_TABLE)
        is_lost = (is_query and not is_kept(opening, closing)) or (is_call and not is_kept(opening - 1, closing))
        if is_lost and name.text.upper() not in has_own_syntax:
            part = query.text[tokens[opening - is_call].start : tokens[closing].end + 1]
            raise Denied(f"`{part[:60]}` stands where it cannot be checked. Check the function's arguments.")


def _brackets(tokens: list[Token]) -> Iterator[tuple[int, int, set[TokenType]]]:
    """Where each pair opens and closes, and the kinds of token that stand directly in it."""
    unclosed: list[tuple[int, set[TokenType]]] = []
    for at, token in enumerate(tokens):
        if token.token_type == TokenType.L_PAREN:
            unclosed.append((at, set()))
        elif unclosed and token.token_type == TokenType.R_PAREN:
            opening, inside = unclosed.pop()
            yield opening, at, inside
        elif unclosed:
            unclosed[-1][1].add(token.token_type)
