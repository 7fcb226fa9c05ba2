"""Parses the script's SQL, and rewrites the part of it that can be made to mean the same in DuckDB."""

import logging
import re
from datetime import UTC, datetime

import sqlglot
from sqlglot import exp

from groundplan.sources.scripts.base import Dialect, Refusal, excerpt
from groundplan.sources.scripts.columns import Column

CLOCK = (exp.CurrentTimestamp, exp.CurrentDate, exp.Localtimestamp)
RANDOM = (exp.Rand, exp.Uuid)

# A list of what is allowed, so that no function can reach a file and none is trusted to translate unseen.
_FUNCTIONS = re.compile(
    "abs|and|array|avg|case|cast|ceil|coalesce|concat|concatws|count|date|dateadd|datediff|datesub|day|denserank|exists"
    "|explodinggenerateseries|extract|floor|greatest|groupconcat|if|lag|lead|least|left|length|lower|max|md5|min|month"
    "|nullif|or|pad|pow|rand|rank|repeat|replace|right|round|rownumber|sign|sqrt|substring|sum|timestamptrunc|trim"
    "|tsordstodate|upper|uuid|year"
)
_REFUSED = (exp.Bracket, exp.Parameter, exp.SessionParameter, exp.Placeholder, exp.PropertyEQ, exp.HexString)
_REFUSED_TOO = (exp.DML, exp.Into, exp.Command, exp.Dot, exp.TableSample, exp.BitwiseXor, exp.BitwiseNot, exp.BitString)
_ORDERING = (exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between, exp.Min, exp.Max, exp.Ordered)


def parse(text: str, dialect: Dialect) -> exp.Expr:
    def silence(_: logging.LogRecord) -> bool:
        return False  # sqlglot would print the statement that we are about to refuse

    logging.getLogger("sqlglot").addFilter(silence)
    try:
        tree = sqlglot.parse_one(text, read=dialect)
    except sqlglot.ParseError as error:
        near = "".join(str(each["highlight"]) + str(each["end_context"]) for each in error.errors[:1])
        raise Refusal(f"cannot parse {excerpt(text)} near {excerpt(near)}") from error
    finally:
        logging.getLogger("sqlglot").removeFilter(silence)
    if isinstance(tree, exp.Command):
        raise unsupported(text)
    for call in list(tree.find_all(exp.Anonymous)):
        if known := {"now": exp.CurrentTimestamp, "uuid_generate_v4": exp.Uuid}.get(call.name.lower()):
            (call.parent if isinstance(call.parent, exp.Dot) else call).replace(known())
    return tree


def unsupported(what: object) -> Refusal:
    return Refusal(f"{excerpt(what)} is not supported")


def translate(tree: exp.Expr, dialect: Dialect, columns: list[Column]) -> str:
    """DuckDB's SQL for a tree, which is changed in place. `columns` are those of the tables that it reads."""
    holder = exp.Paren(this=tree)
    for node in tree.walk():
        if not _faithful(node, columns):
            raise unsupported(node.sql(dialect))
    for node in reversed(list(tree.walk())):
        if (rewritten := _rewrite(node, dialect, columns)) is not node:
            node.replace(rewritten)
    return str(holder.this.sql("duckdb", identify=True, unsupported_level=sqlglot.ErrorLevel.RAISE))


def _faithful(node: exp.Expr, columns: list[Column]) -> bool:
    match node:
        case exp.Column():
            named = [column for column in columns if column.name.lower() == node.name.lower()]
            # Enums sort by position, arrays are kept as text, and PostgreSQL's sum of bigints divides as a decimal.
            if isinstance(node.parent, _ORDERING) and any(column.kind == "enum" for column in named):
                return False
            if isinstance(node.parent, exp.DPipe) and any(c.source_type in ("ARRAY", "JSONB") for c in named):
                return False
            division = (total := node.find_ancestor(exp.Sum)) and total.find_ancestor(exp.Div)
            return not (division and division.args.get("typed") and any(c.source_type == "BIGINT" for c in named))
        case exp.Like() | exp.ILike():
            return "\\" not in node.expression.sql()
        case exp.Extract():
            return node.name.lower() in ("year", "quarter", "month", "day", "hour", "minute")
        case exp.Substring() | exp.Left() | exp.Right():
            return not node.find(exp.Neg) and (node.args.get("start") or node).name != "0"
        case exp.Func():
            return isinstance(node, CLOCK) or bool(_FUNCTIONS.fullmatch(node.key))
    return not isinstance(node, _REFUSED + _REFUSED_TOO)


def _rewrite(node: exp.Expr, dialect: Dialect, columns: list[Column]) -> exp.Expr:
    match node:
        case exp.Div() if node.args.get("typed"):
            return exp.IntDiv(this=node.this, expression=node.expression)  # truncates integers only, as PostgreSQL does
        case exp.IntDiv():
            return exp.cast(exp.Anonymous(this="trunc", expressions=[node.copy()]), "BIGINT")
        case exp.Round() if _is_floating(node.this, columns):  # both servers round a floating-point tie to even
            scale = exp.Pow(this=exp.Literal.number(10), expression=node.args.get("decimals") or exp.Literal.number(0))
            even = exp.Anonymous(this="round_even", expressions=[node.this * scale.copy(), exp.Literal.number(0)])
            return exp.Paren(this=even / scale)
        case exp.Length() if node.args.get("binary"):
            return exp.Anonymous(this="strlen", expressions=[node.this])
        case exp.National() | exp.RawString() | exp.ByteString():
            return exp.Literal.string(node.name)
        case exp.Introducer() if node.name.lower().startswith("_utf8"):
            return exp.Paren(this=node.expression)
        case exp.Column():
            node.set("db", None)
        case exp.Cast():
            return _cast(node, Column("in a cast", node.to, dialect), columns)
        case exp.CurrentDate():
            return exp.cast(exp.Literal.string(datetime.now(UTC).date()), "DATE")
        case exp.CurrentTimestamp() | exp.Localtimestamp():
            return exp.cast(exp.Literal.string(f"{datetime.now(UTC):%F %T}"), "TIMESTAMP")
    return node


def _is_floating(node: exp.Expr, columns: list[Column]) -> bool:
    names = {column.name.lower() for column in columns if column.kind == "double"}
    parts = node.walk(prune=lambda part: isinstance(part, exp.Cast) and part.is_type("decimal"))
    return any(isinstance(part, exp.Column) and part.name.lower() in names for part in parts)


def _cast(node: exp.Cast, target: Column, columns: list[Column]) -> exp.Expr:
    value: exp.Expr = node.this
    if target.kind in ("blob", "bits") or (target.kind == "text" and target.sizes):
        raise unsupported(node.sql(target.dialect))
    if value.is_string and (stored := target.store(value.name)) is not None:
        value = exp.Literal.string(stored)
    elif target.kind == "decimal" and not target.sizes and target.dialect == "postgres":
        # DuckDB's bare DECIMAL would round to three places. PostgreSQL keeps 15 digits of a float, and all of the rest.
        if _is_floating(value, columns):
            digits = exp.Anonymous(this="printf", expressions=[exp.Literal.string("%.15g"), value])
            return exp.cast(digits, "DECIMAL(38, 20)")
        return exp.Paren(this=exp.Paren(this=value) * exp.Literal.number("1.0"))
    if isinstance(value.unnest(), exp.Array):
        return value.unnest()
    return exp.Cast(this=value, to=exp.DataType.build(target.type, dialect="duckdb"))
