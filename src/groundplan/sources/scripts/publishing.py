"""Writes the final state of a MySQL or PostgreSQL script to DuckDB."""

from groundplan.core.catalog import ForeignKey, Table
from groundplan.core.words import quote
from groundplan.sources.scripts import base
from groundplan.sources.scripts.base import Refusal, at_line
from groundplan.sources.scripts.database import Database
from groundplan.sources.scripts.relations import Relation


def publish(db: Database) -> list[Table]:
    return [_publish(db, relation) for relation in db.relations.values() if not relation.temporary]


def _publish(db: Database, relation: Relation) -> Table:
    problem = None
    try:
        with at_line(relation.line):
            _create(db, relation)
    except Refusal as refusal:
        if relation.view is None:
            raise Refusal(f"table {relation.full_name}: {refusal}", relation.line) from refusal
        problem = f"The view cannot be loaded: {refusal}."
    notices = [f"{column.name} {notice}." for column in relation.columns for notice in sorted(column.notices)]
    return Table(
        name=relation.full_name,
        namespace=relation.namespace,
        view=relation.view is not None,
        key=tuple(column.name for column in relation.primary_key),
        foreign_keys=tuple(_foreign_keys(db, relation)),
        reads=tuple(sorted(relation.reads)),
        notices=(*sorted(relation.notices), *notices),
        problem=problem,
    )


def _create(db: Database, relation: Relation) -> None:
    name = quote(relation.name)
    if relation.namespace:
        db.run(f"CREATE SCHEMA IF NOT EXISTS {quote(relation.namespace)}")
        name = f"{quote(relation.namespace)}.{name}"
    sql = db.source(relation, collate=False)
    result = db.session.sql(sql)
    # Declaring the columns leaves behind the collations that stood in for MySQL's.
    columns = (
        f"{quote(column)} {'VARCHAR' if kind.id == 'varchar' else kind}"
        for column, kind in zip(result.columns, result.types, strict=True)
    )
    db.run(f"CREATE TABLE {name} ({', '.join(columns)})")
    try:
        if db.run(f"INSERT INTO {name} SELECT * FROM ({sql}) LIMIT {base.MAX_ROWS + 1}")[0][0] > base.MAX_ROWS:
            raise Refusal(base.TOO_LONG)
    except Exception:
        db.run(f"DROP TABLE {name}")
        raise


def _foreign_keys(db: Database, relation: Relation) -> list[ForeignKey]:
    keys = []
    for link in relation.links:
        if (parent := db.relations.get(link.parent)) and all(map(parent.find, link.references)):
            columns, targets = (tuple(column.name for column in each) for each in (link.columns, link.targets(parent)))
            if len(columns) == len(targets):
                keys.append(ForeignKey(columns=columns, table=parent.full_name, references=targets))
    return keys
