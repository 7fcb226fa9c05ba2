"""Conditions that the configuration states, which must mean the same whatever query they are put into."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from sqlglot import exp
from sqlglot.tokenizer_core import TokenType

from groundplan.core.catalog import Catalog, Table
from groundplan.core.errors import QueryError
from groundplan.core.words import listing
from groundplan.sql.dialects import table_sql
from groundplan.sql.guard import guard
from groundplan.sql.lineage import CARRYING, Lineage
from groundplan.sql.names import check_names, is_quoted_text
from groundplan.sql.parse import Edit, Query, parse
from groundplan.sql.profiling import is_text
from groundplan.sql.spans import replaced, span
from groundplan.sql.tables import tables_used

WHERE = "\nWHERE\n"  # parts a rule's condition from the SELECT that lets it be parsed
_KEEPING_TEXT = (*CARRYING, exp.Substring, exp.Left, exp.Right, exp.Replace, exp.SplitPart)
_CLOCKS = ("now", "today", "current_", "localtime", "curdate", "curtime", "sysdate", "utc_", "age", "unix", "get_cur")


def rule_for(table: Table, condition: str, whole: Catalog) -> Query:
    """Raises RunError, with the reason, if it is no condition on that table."""
    rule = parse(f"SELECT 1 FROM {table_sql(table)}{WHERE}({condition}\n)", table.dialect)
    guard(rule)
    check_names(rule, whole.columns)
    if slip := next(_slips(rule, whole), None):
        raise QueryError(slip)
    return parse(rule.edited(_with_no_free_words(rule, whole)), "sqlite") if table.dialect == "sqlite" else rule


def typed_for(rule: Query, whole: Catalog, attributes: Mapping[str, Any]) -> dict[str, Any]:
    """A number is text where it is matched with text. Otherwise an engine may take '007', and even '7b', for 7."""
    lineage, typed = Lineage(rule, whole, {}), dict(attributes)
    for place in rule.tree.find_all(exp.Placeholder):
        test = place.parent
        while isinstance(test, exp.Paren | exp.Coalesce | exp.Tuple | exp.If):
            test = test.parent
        if isinstance(test, exp.EQ | exp.NEQ | exp.In | exp.NullSafeEQ | exp.Between | exp.Case):
            sides = (each for side in test.iter_expressions() for each in (side, *side.expressions))
            if any(is_text(origin.declared) for side in sides for origin in lineage.origins(side, _KEEPING_TEXT)):
                value = typed[place.name]
                typed[place.name] = list(map(_as_text, value)) if isinstance(value, list) else _as_text(value)
    return typed


def reads_clock(rule: Query) -> bool:
    """It errs towards yes."""
    for token, after in zip(rule.tokens, rule.tokens[1:], strict=False):
        word, is_name = token.text.lower(), token.token_type in (TokenType.VAR, TokenType.IDENTIFIER)
        may_be_clock = not is_name or after.token_type == TokenType.L_PAREN
        if may_be_clock and (word.startswith(_CLOCKS) or word.endswith("_timestamp")):
            return True
    return False


def _as_text(value: Any) -> Any:
    return str(value) if type(value) in (int, float) else value


def _slips(rule: Query, whole: Catalog) -> Iterator[str]:
    """Valid SQL that is never what was meant, and could show every row."""
    lineage = Lineage(rule, whole, {})
    if isinstance(rule.tree.args["where"].this, exp.Tuple):
        yield "It is not one condition."
    for reference in (each for each in rule.references if each.name.lower() != "user" or not each.column):
        yield f"Write {reference} as $user.{reference.column or reference.name}."
    names = {name.lower() for table in lineage.tables for name in table.column_names}
    for token in (token for token in rule.tokens if token.token_type == TokenType.STRING):
        if re.match(r"%?\$user\.\w", token.text):
            yield f"Write {token.text.strip('%')} without quotes."
        if rule.text[token.start] == '"' and token.text.lower() in names:
            yield f'"{token.text}" is text there. Write the column as {rule.dialect.quote(token.text)}.'
    for select in (
        select for select in lineage.selects if lineage.sources(select) and not isinstance(select.parent, exp.Exists)
    ):
        for column in (item for item in select.expressions if isinstance(item, exp.Column) and not item.table):
            source = lineage.source_of(column)
            if source and source.select is not select and all(each.table for each in lineage.sources(select)):
                yield f"There is no column {column.name} in {listing(list(map(str, lineage.sources(select))))}."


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
