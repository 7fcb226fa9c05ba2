"""Runs a MySQL or PostgreSQL script. Each statement is reproduced, known to leave the data alone, or refused."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

import duckdb
from sqlglot import exp

from groundplan.core.catalog import Table
from groundplan.sources.scripts import alterations, commands, definitions, literals, writes
from groundplan.sources.scripts.base import Dialect, Refusal, at_line
from groundplan.sources.scripts.columns import Sequence
from groundplan.sources.scripts.database import Database
from groundplan.sources.scripts.publishing import publish
from groundplan.sources.scripts.statements import Statement
from groundplan.sources.scripts.translation import parse, unsupported

_WRITE = re.compile(r"(insert|replace)\s", re.I)
_VALUES = re.compile(r"([^']*?)((?:\boverriding system value\s+)?)\bvalues?\s*\(", re.I)
_COPY = re.compile(r"copy\s(.*)\sfrom\s+stdin", re.I | re.S)
# What sqlglot cannot parse in a table's definition, and has no bearing on the values. Strings are matched to be kept.
_NOISE = re.compile(
    r"""('(?:[^'\\]|\\.)*'|"[^"]*"|`[^`]*`)|(?<=\bbit) varying|(?<=\bfloat) unsigned|\szerofill\b"""
    r"""|\ssrid \d+|\spartition by\s(?!.*\bselect\b).*""",
    re.I | re.S,
)
_SPATIAL = re.compile(r"(?<=` )((multi)?(point|linestring|polygon)|geom(etry)?collection)\b")


def load(
    statements: Iterable[Statement], session: duckdb.DuckDBPyConnection, dialect: Dialect, encoding: str
) -> list[Table]:
    db = Database(session, dialect, encoding)
    for statement in statements:
        db.line = statement.line
        with at_line(statement.line):
            if _WRITE.match(statement.text):
                _insert(db, statement.text)
            elif copy := _COPY.fullmatch(statement.text):
                _copy(db, _head(f"INSERT INTO {copy[1]}", dialect), statement)
            elif not commands.run(db, statement.text):
                _run(db, statement.text)
    if db.in_transaction:
        raise Refusal("a transaction is never committed, so the script is truncated", db.line)
    return publish(db)


def _copy(db: Database, head: exp.Insert, statement: Statement) -> None:
    def rows() -> Iterator[list[literals.Value]]:
        width = len(head.this.expressions or db.table(head.this).columns)
        for line in statement.data.split("\n")[:-1]:
            db.line += 1
            if len(row := literals.copy_row(line)) != width:
                raise Refusal(f"a row has {len(row)} tab-separated values for {width} columns")
            yield row

    try:
        writes.insert(db, head, rows())
    except Refusal as refusal:
        raise Refusal(str(refusal), db.line) from refusal


def _insert(db: Database, text: str) -> None:
    replacing = text[0] in "rR"
    text = "INSERT" + text[len("replace") :] if replacing else text
    head = _VALUES.match(text)
    if head and (rows := literals.insert_rows(text, head.end(), db.dialect)):
        writes.insert(db, _head(head[1], db.dialect), rows, replacing)
    else:
        text = text[: head.start(2)] + text[head.end(2) :] if head else text
        writes.insert(db, _parse_insert(text, db.dialect), None, replacing)


@lru_cache(maxsize=64)
def _head(text: str, dialect: Dialect) -> exp.Insert:
    return _parse_insert(f"{text} VALUES (NULL)", dialect)


def _parse_insert(text: str, dialect: Dialect) -> exp.Insert:
    tree = parse(text, dialect)
    if not isinstance(tree, exp.Insert) or tree.args.get("alternative") or not tree.this.find(exp.Table):
        raise unsupported(text)
    # sqlglot reads what follows a missing comma as an alias, which would lose a row or a value.
    if isinstance(values := tree.expression, exp.Values) and (
        values.alias_column_names
        or any(isinstance(cell, exp.Alias | exp.Aliases) for row in values.expressions for cell in row.expressions)
    ):
        raise Refusal("a comma is missing between two rows or values")
    return tree


def _run(db: Database, text: str) -> None:
    if re.match(r"(create|alter)\s", text, re.I):
        text = _NOISE.sub(lambda match: match[1] or "", text)
        text = _SPATIAL.sub("geometry", text)
    match tree := parse(text, db.dialect):
        case exp.Create(kind="TABLE"):
            definitions.create(db, tree)
        case exp.Create(kind="INDEX"):
            index, table = tree.this, db.table(tree.this.args["table"])
            if index.args["params"].args.get("where") or table.view is not None:
                table.partial_key = True
            else:
                definitions.add_key(table, index.name, index.args["params"].args["columns"])
        case exp.Alter(kind="TABLE"):
            alterations.alter(db, tree)
        case exp.Drop(kind="TABLE" | "VIEW"):
            for name in tree.args["tables"]:
                if db.key(name) in db.relations or not tree.args.get("exists"):
                    _drop(db, name, tree.kind == "VIEW")
        case exp.Insert():
            writes.insert(db, _parse_insert(text, db.dialect))
        case exp.Update():
            writes.update(db, tree)
        case exp.Delete():
            writes.delete(db, tree)
        case exp.TruncateTable():
            _truncate(db, tree)
        case exp.Query() if not tree.find(exp.Anonymous, exp.Into, exp.DML):
            pass
        case _:
            raise unsupported(text)


def _drop(db: Database, name: exp.Table, view: bool) -> None:
    table = db.table(name)
    if (table.view is not None) == view:
        del db.relations[db.key(name)]
        for other in db.relations.values():
            other.partitions = [each for each in other.partitions if each is not table]


def _truncate(db: Database, tree: exp.TruncateTable) -> None:
    tables = [db.table(name) for name in tree.expressions]
    for table in sorted(tables, key=lambda table: -table.line):
        writes.delete_rows(db, table, list(table.rows), "truncate")
        if db.dialect == "mysql" or tree.args.get("identity") == "RESTART":
            for column in table.columns:
                if isinstance(column.default, Sequence):
                    column.default.next = 1 if db.dialect == "mysql" else column.default.start
