"""ALTER TABLE."""

from dataclasses import replace

from sqlglot import exp

from groundplan.sources.scripts.base import Refusal
from groundplan.sources.scripts.database import Database
from groundplan.sources.scripts.definitions import define, drop_constraint, place, rename_column, set_option
from groundplan.sources.scripts.relations import Relation
from groundplan.sources.scripts.translation import unsupported


def alter(db: Database, tree: exp.Alter) -> None:
    if tree.args.get("exists") and db.key(tree.this) not in db.relations:
        return
    table = db.table(tree.this)
    for action in tree.args.get("actions") or []:
        match action:
            case exp.AddConstraint():
                for item in action.expressions:
                    define(db, table, item)
            case exp.ColumnDef():
                if not (action.args.get("exists") and table.find(action.name)):
                    define(db, table, action)
            case exp.ModifyColumn():
                define(db, table, action.this, table.column(action.args.get("rename_from") or action.this.name))
            case exp.AlterColumn() if (
                action.args.get("default") or action.args.get("drop") or "allow_null" in action.args
            ):
                column = table.column(action.name)
                if action.args.get("allow_null") is None:
                    column.default = action.args.get("default")
                else:
                    column.required = not action.args["allow_null"]
            case exp.AlterColumn() if action.args.get("dtype") and not action.args.get("using"):
                old = table.column(action.name)
                place(db, table, replace(old, declared=action.args["dtype"]), old)
            case exp.RenameColumn():
                rename_column(db, table, table.column(action.this), action.args["to"].name)
            case exp.AlterRename():
                rename(db, table, action.this.name)
            case exp.Drop() if action.kind == "COLUMN":
                for name in action.args["tables"]:
                    if table.find(name.name) or not action.args.get("exists"):
                        place(db, table, None, table.column(name.name))
            case exp.Drop() if action.kind in ("CONSTRAINT", "FOREIGN KEY", "INDEX"):
                drop_constraint(table, action.args["tables"][0].name)
            case _:
                raise unsupported(action.sql(db.dialect))
    for option in tree.args.get("options") or []:
        set_option(table, option)


def rename(db: Database, table: Relation, name: str) -> None:
    old, table.name = table.full_name.lower(), name
    new = table.full_name.lower()
    del db.relations[old]
    if db.relations.setdefault(new, table) is not table:
        raise Refusal(f"table {table.full_name} exists already")
    for other in db.relations.values():
        other.links = [replace(link, parent=new) if link.parent == old else link for link in other.links]
        if db.dialect == "postgres" and other.view and old.split(".")[-1] in other.view.lower():
            raise Refusal(f"renaming a table that view {other.full_name} reads is not supported")
