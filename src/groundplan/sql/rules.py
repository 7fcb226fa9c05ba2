"""Conditions that the configuration states, which must mean the same whatever query they are put into."""

from collections.abc import Iterator

from sqlglot import exp
from sqlglot.tokenizer_core import TokenType

from groundplan.core.catalog import Catalog, Table
from groundplan.sql.dialects import table_sql
from groundplan.sql.guard import guard
from groundplan.sql.names import check_names, is_quoted_text
from groundplan.sql.parse import Edit, Query, parse
from groundplan.sql.spans import replaced, span
from groundplan.sql.tables import tables_used

WHERE = "\nWHERE\n"  # parts a rule's condition from the SELECT that lets it be parsed
_CLOCKS = ("now", "today", "current_", "localtime", "curdate", "curtime", "sysdate", "utc_", "age", "unix", "get_cur")


def rule_for(table: Table, condition: str, whole: Catalog) -> Query:
    """Raises RunError, with the reason, if it is no condition on that table."""
    rule = parse(f"SELECT 1 FROM {table_sql(table)}{WHERE}({condition}\n)", table.dialect)
    guard(rule)
    check_names(rule, whole.columns)
    return parse(rule.edited(_with_no_free_words(rule, whole)), "sqlite") if table.dialect == "sqlite" else rule


def reads_clock(rule: Query) -> bool:
    """It errs towards yes."""
    for token, after in zip(rule.tokens, rule.tokens[1:], strict=False):
        word, is_name = token.text.lower(), token.token_type in (TokenType.VAR, TokenType.IDENTIFIER)
        may_be_clock = not is_name or after.token_type == TokenType.L_PAREN
        if may_be_clock and (word.startswith(_CLOCKS) or word.endswith("_timestamp")):
            return True
    return False


def _with_no_free_words(rule: Query, whole: Catalog) -> Iterator[Edit]:
    """SQLite first looks up TRUE, FALSE and "text" as columns, even of the query around, which could define them."""
    known = {name.lower() for use in tables_used(rule) for name in whole[use.name].column_names}
    known |= {alias.alias.lower() for alias in rule.tree.find_all(exp.Alias)}
    for column in rule.tree.find_all(exp.Column):
        if is_quoted_text(column, rule) and column.name.lower() not in known:
            yield replaced(rule, column, rule.dialect.literal(column.name))
    for test in (each for each in rule.tree.find_all(exp.Is) if isinstance(each.expression, exp.Boolean)):
        start, end = span(rule, test.this)
        yield from ((start, start, "(NOT NOT ("), (end, end, "))"))
    for token in rule.tokens:
        if token.token_type in (TokenType.TRUE, TokenType.FALSE):
            yield token.start, token.end + 1, f" {int(token.token_type == TokenType.TRUE)} "
