"""Stops a query's clock, so that two runs of it can be compared."""

from datetime import datetime

from sqlglot.tokenizer_core import TokenType

from groundplan.sql.parse import Edit, Query


def at_moment(query: Query, moment: datetime) -> str:
    """The query as it would run at that moment, in UTC."""
    text, tokens = f"'{moment:%Y-%m-%d %H:%M:%S}'", query.tokens
    kind = {"duckdb": "TIMESTAMPTZ", "postgres": "TIMESTAMPTZ", "mysql": "DATETIME"}.get(query.dialect.name)
    stamp = f"CAST({text} AS {kind})" if kind else text
    edits: list[Edit] = []
    for at, token in enumerate(tokens):
        is_call = [each.token_type for each in tokens[at + 1 : at + 3]] == [TokenType.L_PAREN, TokenType.R_PAREN]
        end = tokens[at + 2 * is_call].end + 1
        if token.token_type == TokenType.CURRENT_TIMESTAMP or (is_call and token.text.lower() == "now"):
            edits.append((token.start, end, stamp))
        elif token.token_type == TokenType.STRING and token.text.lower() == "now" and _in_date_function(query, at):
            edits.append((token.start, end, text))
    return query.edited(edits)


def _in_date_function(query: Query, at: int) -> bool:
    names = {token.text.lower() for token in query.tokens[max(0, at - 4) : at]}
    return bool(names & {"datetime", "julianday", "strftime", "time", "unixepoch"})
