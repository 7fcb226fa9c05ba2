"""CREATE TABLE, and the columns and constraints that it shares with ALTER TABLE."""

from sqlglot import exp

from groundplan.sources.scripts import writes
from groundplan.sources.scripts.base import Refusal
from groundplan.sources.scripts.columns import Column, Sequence
from groundplan.sources.scripts.database import Database
from groundplan.sources.scripts.relations import Key, Link, Relation
from groundplan.sources.scripts.translation import unsupported


def create(db: Database, tree: exp.Create) -> None:
    table = db.named(tree.this.find(exp.Table))
    if table.full_name.lower() in db.relations:
        if tree.args.get("exists"):
            return
        if not tree.args.get("replace"):
            raise Refusal(f"table {table.full_name} is created twice")
    if found := tree.find(exp.InheritsProperty, exp.PartitionedOfProperty, exp.LikeProperty, exp.OnCommitProperty):
        raise unsupported(found.sql(db.dialect))
    table.temporary = bool(tree.find(exp.TemporaryProperty))
    for option in (tree.args.get("properties") or exp.Properties()).expressions:
        set_option(table, option)
    items = tree.this.expressions
    if bool(items) == bool(tree.expression):
        raise Refusal("a table needs either a list of columns or a query")
    if tree.expression:
        result = db.session.sql(db.sql(tree.expression.copy()))
        for name, kind in zip(result.columns, result.types, strict=True):
            names = {
                "decimal": "DECIMAL",
                "hugeint": "DECIMAL",
                "integer": "BIGINT",
                "timestamp": "DATETIME(6)",
                "varchar": "TEXT",
            }
            declared = exp.DataType.build(names.get(kind.id, str(kind)))
            items = [*items, exp.ColumnDef(this=exp.to_identifier(name), kind=declared)]
    for item in sorted(items, key=lambda item: not isinstance(item, exp.ColumnDef)):
        define(db, table, item)
    db.relations[table.full_name.lower()] = table
    if tree.expression and not any(each.args.get("no") for each in tree.find_all(exp.WithDataProperty)):
        writes.insert(db, exp.Insert(this=tree.this, expression=tree.expression))


def rename_column(db: Database, table: Relation, column: Column, name: str) -> None:
    for link in (link for other in db.relations.values() for link in other.links):
        if db.relations.get(link.parent) is table:
            link.references = [name if each.lower() == column.name.lower() else each for each in link.references]
    column.name = name


def drop_constraint(table: Relation, name: str) -> None:
    table.keys = [key for key in table.keys if key.name.lower() != name.lower()]
    table.links = [link for link in table.links if link.name.lower() != name.lower()]


def add_key(table: Relation, name: str, parts: list[exp.Expr], primary: bool = False) -> None:
    parts = [part.this if isinstance(part, exp.Ordered) else part for part in parts]
    whole = all(isinstance(part, exp.Identifier | exp.Column) for part in parts)
    table.partial_key |= not whole
    if whole or primary:
        columns = [table.column(part) for part in parts]
        table.keys.append(Key(name or _default_name(table, columns, "pkey" if primary else "key"), columns, primary))
        table.rebuild()
        for column in columns:
            column.required |= primary


def _default_name(table: Relation, columns: list[Column], suffix: str) -> str:
    return "_".join([table.name, *(column.name for column in columns if suffix != "pkey"), suffix])


def set_option(table: Relation, option: exp.Expr) -> None:
    if isinstance(option, exp.CollateProperty | exp.CharacterSetProperty):
        table.ignores_case = not option.name.lower().endswith(("_bin", "_cs", "binary"))
    elif isinstance(option, exp.AutoIncrementProperty):
        table.first_id = int(option.name)
        for column in table.columns:
            if isinstance(column.default, Sequence):
                column.default.next = max(column.default.next, table.first_id)


def define(db: Database, table: Relation, item: exp.Expr, old: Column | None = None, name: str = "") -> None:
    """Add a column or a constraint."""
    match item:
        case exp.ColumnDef() if item.kind:
            column = _column(db, table, item, item.kind)
            place(db, table, column, old, item.args.get("position"))
            own: list[exp.Expr] = [item.this]
            for constraint in item.constraints:
                kind = constraint.args.get("kind")
                if isinstance(kind, exp.PrimaryKeyColumnConstraint | exp.UniqueColumnConstraint):
                    add_key(table, constraint.name, own, isinstance(kind, exp.PrimaryKeyColumnConstraint))
                elif isinstance(kind, exp.Reference):
                    define(db, table, exp.ForeignKey(expressions=own, reference=kind), name=constraint.name)
        case exp.Constraint():
            for part in item.expressions:
                define(db, table, part, name=item.name)
        case exp.PrimaryKey():
            add_key(table, name, item.expressions, primary=True)
        case exp.UniqueColumnConstraint() if item.this:
            add_key(table, name or item.this.name, item.this.expressions)
            table.partial_key |= bool(item.args.get("nulls"))
        case exp.ForeignKey():
            reference, columns = item.args["reference"], [table.column(each) for each in item.expressions]
            parent, targets = db.key(reference.find(exp.Table)), [each.name for each in reference.this.expressions]
            name = name or _default_name(table, columns, "fkey")
            table.links.append(Link(name, columns, parent, targets, item.sql().lower()))
        case exp.ExcludeColumnConstraint():
            table.partial_key = True
        case exp.CheckColumnConstraint() | exp.Check():
            table.checked = True
        case exp.IndexColumnConstraint():
            pass
        case _:
            raise Refusal(f"{item.sql(db.dialect)} is neither a column with a type nor a known constraint")


def _column(db: Database, table: Relation, item: exp.ColumnDef, declared: exp.DataType) -> Column:
    if declared.this == exp.DType.USERDEFINED:
        declared = db.types.get(db.key(declared.sql(db.dialect)), declared)
    column = Column(item.name, declared, db.dialect, db.encoding)
    column.ignores_case = table.ignores_case and column.type == "VARCHAR"
    counter = Sequence(table.first_id) if "SERIAL" in column.source_type else None
    for constraint in item.constraints:
        match kind := constraint.args.get("kind"):
            case exp.DefaultColumnConstraint():
                column.default = kind.this
            case exp.ComputedColumnConstraint():
                column.generated = kind.this
            case exp.GeneratedAsIdentityColumnConstraint() if kind.expression:
                column.generated = kind.expression
            case exp.GeneratedAsIdentityColumnConstraint() | exp.AutoIncrementColumnConstraint():
                start, step = (kind.args.get(option) for option in ("start", "increment"))
                counter = Sequence(int(start.sql()) if start else table.first_id, int(step.sql()) if step else 1)
            case exp.OnUpdateColumnConstraint():
                column.on_update = kind.this
            case exp.NotNullColumnConstraint() | exp.PrimaryKeyColumnConstraint():
                column.required = not kind.args.get("allow_null")
            case exp.CheckColumnConstraint():
                table.checked = True
            case exp.BinaryColumnConstraint():
                column.ignores_case = False
            case exp.CollateColumnConstraint() if db.dialect == "mysql":
                column.ignores_case = column.type == "VARCHAR" and kind.this.name.lower().endswith("_ci")
    if counter:
        column.default = db.sequences[f"{table.full_name}_{column.name}_seq".lower()] = counter
    return column


def place(
    db: Database, table: Relation, new: Column | None, old: Column | None, position: exp.Expr | None = None
) -> None:
    """Add, replace or drop a column, in the rows as well."""
    if new and table.find(new.name) not in (None, old):
        raise Refusal(f"table {table.full_name} has two columns named {new.name}")
    table.rebuild()
    index = table.columns.index(old) if old else len(table.columns)
    rows = list(table.rows.values())
    cells: list[writes.Cell] = [writes.DEFAULT] * len(rows)
    if old:
        if new and rows:
            name = exp.table_(table.name, table.namespace or ("public" if db.dialect == "postgres" else None))
            cells = [cell for (cell,) in db.query(exp.select(exp.column(old.name, quoted=True)).from_(name), table)]
        if new:
            rename_column(db, table, old, new.name)
        del table.columns[index]
        for row in rows:
            del row[index]
        constraints: list[Key | Link] = [*table.keys, *table.links]
        for constraint in constraints:
            constraint.columns = [new if new and each is old else each for each in constraint.columns]
        table.keys = [key for key in table.keys if old not in key.columns]
        table.links = [link for link in table.links if old not in link.columns]
    if new:
        if position:
            index = table.columns.index(table.column(position.this)) + 1 if position.this else 0
        table.columns.insert(index, new)
        for row, cell in zip(rows, cells, strict=True):
            row.insert(index, writes.store(db, table, new, cell))
    table.rebuild(rows)
