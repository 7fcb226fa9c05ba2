"""The first guard layer: a query may read tables and call harmless functions, and nothing else.

The second layer is the engine's own (see `sources/sql`). Each lets through something that the other stops.
"""

from sqlglot import exp

from groundplan.core.errors import Denied, QueryError
from groundplan.core.words import did_you_mean
from groundplan.sql.parse import Query

_NOT_READING = (
    exp.DML, exp.DDL, exp.Drop, exp.Alter, exp.Command, exp.Into, exp.Lock, exp.Set, exp.Pragma,
    exp.Describe, exp.Show, exp.Summarize,
)  # fmt: skip
# Functions that sqlglot knows by name, but which read files, change state or describe the installation.
_NOT_HARMLESS = (
    exp.ReadCSV, exp.ReadParquet, exp.NextValueFor, exp.CurrentUser, exp.SessionUser, exp.CurrentRole,
    exp.CurrentDatabase, exp.CurrentCatalog, exp.CurrentSchema, exp.CurrentSchemas,
)  # fmt: skip
_TABLE_FUNCTIONS = ("json_each", "json_tree")


def guard(query: Query) -> None:
    """Raise Denied unless the query only reads. Which tables it may read is for `tables` and the policy."""
    if not isinstance(query.tree, exp.Query | exp.Values | exp.Pivot):
        raise Denied(f"{query.tree.key.upper()} is refused: a step may only read, with a SELECT query.")
    keys = {reference.key for reference in query.references}
    for node in query.tree.walk():
        match node:
            case _ if isinstance(node, _NOT_READING):
                raise Denied(f"{node.key.upper()} is refused: a step may only read, with a SELECT query.")
            case exp.Table() | exp.Lateral() if not _is_row_source(node.this):
                raise Denied(f"{_name(node.this)} is refused in FROM: a query may read only the source's tables.")
            case exp.Table() if node.args.get("indexed") is not None:
                raise Denied("Index hints are refused.")
            case exp.In() if query.dialect.name == "sqlite" and not isinstance(
                node.args.get("field"), exp.Placeholder | None
            ):
                raise Denied("`IN table` is refused: write IN (SELECT ... FROM table).")
            case exp.Func() if isinstance(node, _NOT_HARMLESS):
                raise Denied(f"The function {_name(node)} is refused.")
            case exp.Anonymous() if node.name.lower() not in query.dialect.functions:
                hint = did_you_mean(node.name, query.dialect.functions, or_list=False)
                raise Denied(f"The function {node.name} is unknown or refused.{hint}")
            case exp.Placeholder() | exp.Parameter() if node.name not in keys:
                raise QueryError("Write a parameter as $name.")


def _is_row_source(node: exp.Expr | None) -> bool:
    if isinstance(node, exp.Anonymous):
        return node.name.lower() in _TABLE_FUNCTIONS
    return isinstance(node, exp.Identifier | exp.Query | exp.Unnest | exp.Explode | exp.GenerateSeries)


def _name(node: exp.Expr | None) -> str:
    if isinstance(node, exp.Func):
        return (node.name if isinstance(node, exp.Anonymous) else node.sql_name()).lower()
    return "A computed table name"
