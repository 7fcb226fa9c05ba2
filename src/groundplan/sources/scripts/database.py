"""The state that a MySQL or PostgreSQL script builds up, and the evaluation of its expressions against that state."""

import re
from decimal import Decimal
from threading import Timer
from typing import Any

import duckdb
from sqlglot import exp

from groundplan.core.words import quote
from groundplan.sources.scripts import base
from groundplan.sources.scripts.base import Dialect, Refusal
from groundplan.sources.scripts.columns import Column, Sequence
from groundplan.sources.scripts.literals import Value, truth
from groundplan.sources.scripts.relations import ROW_ID, Relation
from groundplan.sources.scripts.translation import CLOCK, RANDOM, parse, translate, unsupported


class Database:
    def __init__(self, session: duckdb.DuckDBPyConnection, dialect: Dialect, encoding: str) -> None:
        self.session, self.dialect, self.encoding = session, dialect, encoding
        self.relations: dict[str, Relation] = {}
        self.sequences: dict[str, Sequence] = {}
        self.types: dict[str, exp.DataType] = {}
        self.search_path = ["public"]
        self.name = ""
        self.sql_mode = ""
        self.saved_modes: dict[str, str] = {}
        self.in_transaction = False
        self.line = 0
        self.ignores_case = dialect == "mysql"

    def use(self, name: str) -> None:
        if self.relations and self.name not in ("", name):
            raise Refusal(f"the script uses two databases, {self.name} and {name}. Dump each to a script of its own")
        self.name = name

    def named(self, table: exp.Table | str) -> Relation:
        """A new, empty relation with the name and schema that the script means."""
        if isinstance(table, str):
            table = exp.to_table(table, dialect=self.dialect)
        if self.dialect == "mysql" and table.db:
            self.use(table.db)
        schema = table.db or self.search_path[0]
        namespace = None if self.dialect == "mysql" or schema.lower() == "public" else schema
        return Relation(table.name, namespace, self.line, ignores_case=self.ignores_case)

    def key(self, table: exp.Table | str) -> str:
        """Where `relations` has a table, or would have it."""
        if isinstance(table, str):
            table = exp.to_table(table, dialect=self.dialect)
        path = [] if table.db else [f"{schema}.{table.name}".lower() for schema in self.search_path]
        known = (key for each in path if (key := each.removeprefix("public.")) in self.relations)
        return next(known, self.named(table).full_name.lower())

    def table(self, table: exp.Table | str) -> Relation:
        if not (relation := self.relations.get(key := self.key(table))):
            raise Refusal(f"the script has not created a table named {key}")
        return relation

    def sequence(self, name: str) -> Sequence:
        if not (sequence := self.sequences.get(self.key(name))):
            raise Refusal(f"the script has not created a sequence named {name}")
        return sequence

    def value(self, node: exp.Expr | Sequence | None, into: Relation) -> Value:
        match node:
            case None | exp.Null():
                return None
            case Sequence():
                return node.take()
            case exp.Literal():
                return node.name if node.is_string else Decimal(node.name)
            case exp.Boolean():
                return truth(node.this, self.dialect)
            case exp.HexString() if self.dialect == "mysql":
                return bytes.fromhex("0" * (len(node.name) % 2) + node.name)
            case exp.BitString():
                return Decimal(int(node.name or "0", 2)) if self.dialect == "mysql" else node.name
            case exp.Introducer() if node.name.lower() == "_binary":
                return self.value(node.expression, into)
            case exp.Cast() if node.this.is_string and node.to.is_type("varbinary"):
                return str(node.this.name)
            case exp.Anonymous() if node.name.lower() == "nextval" and (name := node.find(exp.Literal)):
                return self.sequence(name.name).take()
        rows = self.query(exp.select(node.copy()), into)
        return rows[0][0]

    def query(self, tree: exp.Expr, into: Relation | None = None) -> list[list[Value]]:
        if into and tree.find(*CLOCK, *RANDOM):
            into.notices.add(base.VOLATILE)
        sql = self.sql(tree)
        types = [str(kind) for kind in self.session.sql(sql).types]
        # As text, since Python's own types lose the months of an interval and cannot hold infinite dates.
        casts = ("BLOB" if kind == "BLOB" else "VARCHAR[]" if kind.endswith("]") else "VARCHAR" for kind in types)
        cells = (f"CAST(#{position} AS {cast})" for position, cast in enumerate(casts, 1))
        rows = self.run(f"SELECT {', '.join(cells)} FROM ({sql}) LIMIT {base.MAX_ROWS + 1}")
        if len(rows) > base.MAX_ROWS:
            raise Refusal(base.TOO_LONG)
        return [[self._value(cell, kind) for cell, kind in zip(row, types, strict=True)] for row in rows]

    def run(self, sql: str) -> list[tuple[Any, ...]]:
        timer = Timer(base.MAX_STATEMENT_SECONDS, self.session.interrupt)
        timer.start()
        try:
            return self.session.execute(sql).fetchall()
        except duckdb.InterruptException as error:
            raise Refusal(base.TOO_SLOW) from error
        finally:
            timer.cancel()

    def sql(self, tree: exp.Expr, reads: set[str] | None = None) -> str:
        """DuckDB's SQL for a query, with each table that it names replaced by that table's rows."""
        local = {cte.alias.lower() for cte in tree.find_all(exp.CTE)}
        columns: list[Column] = []
        for table in list(tree.find_all(exp.Table)):
            if not isinstance(table.this, exp.Identifier):
                if table.alias and not table.args["alias"].columns:  # PostgreSQL names the column after the alias
                    table.args["alias"].set("columns", [exp.to_identifier(table.alias)])
            elif table.db or table.name.lower() not in local:
                relation = self.table(table)
                columns += relation.columns
                table.set("alias", table.args.get("alias") or exp.TableAlias(this=table.this))
                table.set("this", exp.var(f"({self.source(relation, ids=ROW_ID in table.meta)})"))
                if reads is not None:
                    reads |= {relation.full_name, *relation.reads, *(each.full_name for each in relation.partitions)}
                for part in ("db", "catalog", "only"):
                    table.set(part, None)
            elif self.key(table) in self.relations:
                raise Refusal(f"a WITH query has the name of table {table.name}. Rename it")
        return translate(tree, self.dialect, columns)

    def source(self, relation: Relation, *, ids: bool = False, collate: bool = True) -> str:
        """A query for a relation's rows. With `collate`, MySQL's text compares without regard to case."""
        if relation.view is not None:
            tree = parse(relation.view, self.dialect)
            if not isinstance(tree, exp.Query):
                raise unsupported(relation.view)
            if tree.find(*CLOCK, *RANDOM):
                raise Refusal(base.VOLATILE_VIEW)
            names = f"({', '.join(map(quote, relation.view_columns))})" if relation.view_columns else ""
            current, self.search_path = self.search_path, relation.search_path
            try:
                return f"SELECT * FROM ({self.sql(tree, relation.reads)}) AS v{names}"
            finally:
                self.search_path = current
        cells = [quote(ROW_ID)] if ids else []
        for column in relation.columns:
            cell = quote(column.name)
            if column.generated:
                try:
                    cell = f"({translate(column.generated.copy(), self.dialect, relation.columns)})"
                except Refusal as refusal:
                    column.notices.add(f"is a generated column that is left out, because {refusal}")
                    continue
                cell += f"::{column.type}" if column.kind != "decimal" or column.sizes else ""
            cells.append(
                f"{cell}{' COLLATE NOCASE.NOACCENT' * (collate and column.ignores_case)} AS {quote(column.name)}"
            )
        own = f"SELECT {', '.join(cells)} FROM ({relation.mirror(self.session)} ORDER BY id)"
        return " UNION ALL BY NAME ".join([own, *map(self.source, relation.partitions)])

    def _value(self, cell: Any, kind: str) -> Value:
        if cell is None or isinstance(cell, bytes):
            return cell
        if isinstance(cell, list):
            return "{" + ",".join(map(_array_item, cell)) + "}"
        if kind == "BOOLEAN":
            return truth(cell == "true", self.dialect)
        if kind in ("DOUBLE", "FLOAT"):
            return float(cell)
        return Decimal(cell) if re.match(r"DECIMAL|\w*INT(EGER)?$", kind) else str(cell)


def _array_item(item: str | None) -> str:
    if item is not None and re.search(r'^$|^null$|[\s{},"\\]', item, re.I):
        return '"' + re.sub(r'(["\\])', r"\\\1", item) + '"'
    return "NULL" if item is None else item
