"""INSERT, UPDATE and DELETE."""

import re
from collections.abc import Iterable
from collections.abc import Sequence as Items

from sqlglot import exp

from groundplan.sources.scripts.base import Refusal
from groundplan.sources.scripts.columns import Column, Sequence
from groundplan.sources.scripts.database import Database
from groundplan.sources.scripts.literals import Value
from groundplan.sources.scripts.relations import ROW_ID, Relation, Row
from groundplan.sources.scripts.translation import unsupported

Cell = Value | exp.Expr


def insert(db: Database, tree: exp.Insert, rows: Iterable[Items[Cell]] | None = None, replace: bool = False) -> None:
    """Run an INSERT, with `rows` in place of its own if they have been read already."""
    listed = tree.this.expressions if isinstance(tree.this, exp.Schema) else []
    table = db.table(tree.this.find(exp.Table))
    columns = [table.column(name) for name in listed] or table.columns
    if len(set(columns)) < len(columns):
        raise Refusal("the INSERT names a column twice")
    _check_writable(db, table, "insert")
    if tree.args.get("ignore") and (table.checked or table.links):
        table.notices.add("INSERT IGNORE skipped only duplicates: rows that break a check or a foreign key are kept.")
    conflict = tree.args.get("conflict")
    keys = table.keys if conflict or replace or tree.args.get("ignore") else []
    if conflict and (named := conflict.args.get("constraint")):
        keys = [key for key in keys if key.name == named.name]
    elif conflict and (named := conflict.args.get("conflict_keys")):
        keys = [key for key in keys if set(key.columns) == set(map(table.column, named))]
    if (conflict and named and not keys) or (table.partial_key and keys is table.keys):
        raise Refusal(f"conflicts on this key of table {table.full_name} are not supported")
    for cells in _rows(db, tree, table) if rows is None else rows:
        # PostgreSQL gives the trailing columns their defaults.
        if cells and len(cells) != len(columns) and (listed or db.dialect == "mysql" or len(cells) > len(columns)):
            raise Refusal(f"a row has {len(cells)} values for {len(columns)} columns of table {table.full_name}")
        given = dict(zip(columns, cells, strict=False))
        row = [store(db, table, column, given.get(column, DEFAULT)) for column in table.columns]
        clashes = table.conflicts(row, keys) if keys else []
        if clashes and not replace:
            _leave_gap(table)
        if not clashes or replace:
            delete_rows(db, table, clashes)
            table.add(row)
        elif conflict and conflict.expressions:
            _upsert(db, table, tree, row, clashes[0])
    if isinstance(tree.expression, exp.Select | exp.SetOperation):
        _leave_gap(table)


def update(db: Database, tree: exp.Expr) -> None:
    table = db.table(tree.this)
    columns: list[Column] = []
    for assignment in tree.expressions:
        target = assignment.this
        if not isinstance(assignment, exp.EQ) or not isinstance(target, exp.Column):
            raise unsupported(assignment.sql(db.dialect))
        if target.table.lower() not in ("", tree.this.alias_or_name.lower()):
            raise Refusal("an UPDATE can change only the first table that it names")
        read = {table.find(column.name) for column in assignment.expression.find_all(exp.Column)}
        if db.dialect == "mysql" and read & set(columns):
            raise Refusal("an UPDATE that reads a column it has just set is not supported. Split it in two")
        columns.append(table.column(target.name))
    values = [each.expression for each in tree.expressions]
    changed: dict[int, Row] = {}
    for row_id, cells in _select(db, tree, table, [exp.null() if _is_default(each) else each for each in values]):
        row = list(table.rows[row_id])
        for column, value, cell in zip(columns, values, cells, strict=True):
            row[table.columns.index(column)] = store(db, table, column, value if _is_default(value) else cell)
        for index, column in enumerate(table.columns):
            if column.on_update and column not in columns and row != table.rows[row_id]:
                row[index] = column.store(db.value(column.on_update, table))
        if changed.setdefault(row_id, row) != row:
            raise Refusal("the UPDATE matches a row twice, with different values")
    _check_writable(db, table, "update")
    _check_links(db, table, "update", list(changed), columns)
    for row_id in changed:
        table.remove(row_id)
    for row_id, row in changed.items():
        table.add(row, row_id)


def delete(db: Database, tree: exp.Delete) -> None:
    if not tree.this:
        raise Refusal("the DELETE has no FROM")
    table = db.table(tree.this)
    delete_rows(db, table, list({row_id for row_id, _ in _select(db, tree, table, [])}))


def delete_rows(db: Database, table: Relation, row_ids: list[int], event: str = "delete") -> None:
    if row_ids or table.partitions:
        _check_writable(db, table, event)
        _check_links(db, table, event, row_ids, table.columns)
    for row_id in row_ids:
        table.remove(row_id)


DEFAULT = exp.var("DEFAULT")


def _is_default(node: exp.Expr) -> bool:
    return isinstance(node, exp.Var | exp.Column) and node.sql().upper() == "DEFAULT"


def _rows(db: Database, tree: exp.Insert, table: Relation) -> Iterable[Items[Cell]]:
    if tree.args.get("default"):
        return [[]]
    if isinstance(tree.expression, exp.Values) and not tree.args.get("with_"):
        return [row.expressions for row in tree.expression.expressions]
    if not isinstance(tree.expression, exp.Query):
        raise unsupported(tree.sql(db.dialect))
    query = exp.select("*").from_(tree.expression.subquery("q"))
    query.set("with_", tree.args.get("with_"))
    return db.query(query, table)


def store(db: Database, table: Relation, column: Column, cell: Cell) -> str | None:
    if column.generated:
        return None
    counter = column.default if db.dialect == "mysql" and isinstance(column.default, Sequence) else None
    if isinstance(cell, exp.Expr):
        if cell is DEFAULT or _is_default(cell):
            cell = None if counter else db.value(column.default, table)
        else:
            cell = db.value(cell, table)
    if counter:
        if cell is None or (cell in (0, "0") and "NO_AUTO_VALUE_ON_ZERO" not in db.sql_mode):
            cell = counter.take()
            if counter.gap:
                column.notices.add(
                    "is numbered after a skipped row or an INSERT ... SELECT, where MySQL may leave gaps"
                )
        counter.next = max(counter.next, int(column.store(cell) or 0) + 1)
    return column.store(cell)


def _leave_gap(table: Relation) -> None:
    for column in table.columns:
        if isinstance(column.default, Sequence):
            column.default.gap = True


def _select(db: Database, tree: exp.Expr, table: Relation, values: list[exp.Expr]) -> list[tuple[int, list[Value]]]:
    """The rows that an UPDATE or DELETE matches, each with its new values."""
    if tree.args.get("tables") or table.view is not None:
        raise unsupported(tree.sql(db.dialect))
    target = tree.this.copy()
    target.meta[ROW_ID] = True
    query = exp.select(exp.column(ROW_ID, quoted=True), *values).from_(target)
    joined = [tree.args["from_"].this] if tree.args.get("from_") else tree.args.get("using") or []
    query.set("joins", [exp.Join(this=other) for other in joined])
    for clause in ("with_", "where", "order", "limit"):
        query.set(clause, tree.args.get(clause))
    return [(int(str(row_id)), cells) for row_id, *cells in db.query(query, table)]


def _upsert(db: Database, table: Relation, tree: exp.Insert, row: Row, row_id: int) -> None:
    conflict = tree.args["conflict"].copy()
    proposed = ("excluded", tree.expression.alias.lower() or "excluded")
    for node in list(conflict.find_all(exp.Column, exp.Anonymous)):
        if node.table.lower() in proposed if isinstance(node, exp.Column) else node.name.lower() == "values":
            column = table.column(node)
            (cell,) = table.cells(row, [column])
            literal = exp.null() if cell is None else exp.Literal.string(cell)
            typed = f"unhex({literal})" if column.kind == "blob" else f"{literal.sql('duckdb')}::{column.type}"
            node.replace(exp.var(typed))
    where = conflict.args.get("where")
    condition = exp.and_(exp.column(ROW_ID, quoted=True).eq(row_id), where and where.this)
    update(
        db,
        exp.Update(this=tree.this.find(exp.Table), expressions=conflict.expressions, where=exp.Where(this=condition)),
    )


def _check_writable(db: Database, table: Relation, event: str) -> None:
    if table.view is not None or table.partitions:
        raise Refusal(f"{table.full_name} is a view or has partitions, and cannot be written to")
    if mode := re.search("NO_BACKSLASH_ESCAPES|ANSI|PIPES_AS_CONCAT|ORACLE|EMPTY_STRING_IS_NULL", db.sql_mode):
        raise Refusal(f"sql_mode {mode[0]} is not supported")
    for name, events in table.triggers.items():
        if event in events:
            raise Refusal(
                f"this {event} would fire {name}, and triggers are not run. Load a dump of the result instead"
            )


def _check_links(db: Database, table: Relation, event: str, row_ids: list[int], columns: list[Column]) -> None:
    """Refuse a change that a foreign key would carry over to other rows."""
    for child in db.relations.values():
        for link in child.links:
            acts = (event == "truncate" and db.dialect == "postgres") or re.search(
                f"on {event} (cascade|set)", link.actions
            )
            if acts and db.relations.get(link.parent) is table and set(keys := link.targets(table)) & set(columns):
                gone = {tuple(table.cells(table.rows[row_id], keys)) for row_id in row_ids}
                if any(tuple(child.cells(row, link.columns)) in gone for row in child.rows.values()):
                    raise Refusal(f"this {event} would cascade to table {child.full_name}, which is not supported")
