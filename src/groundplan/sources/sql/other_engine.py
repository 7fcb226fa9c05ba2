"""Any other database that SQLAlchemy has a driver for, inside a worker. All that it adds is a rollback."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from sqlalchemy import Connection, Inspector, inspect, text
from sqlalchemy.exc import SQLAlchemyError

from groundplan.core.errors import QueryError
from groundplan.core.result import Result
from groundplan.sources.sql import connections
from groundplan.sources.sql.connections import Server, full_name


def state(**_: Any) -> None:
    return None


def stop(**_: Any) -> None:
    return None


def describe(server: Server, schemas: list[str], **_: Any) -> dict[str, Any]:
    """The default schema, and those in `schemas`."""
    with _connection(server) as connection:
        inspector = inspect(connection)
        tables = [
            _table(inspector, schema, name, is_view)
            for schema in (None, *schemas)
            for is_view, names in enumerate((inspector.get_table_names(schema), inspector.get_view_names(schema)))
            for name in names
        ]
    return {"tables": tables, "routines": [], "can_write": False}


def execute(server: Server, sql: str, parameters: Mapping[str, Any], rows: int, **_: Any) -> Result:
    query = text(connections.with_parameters(sql, lambda name: f" :{name} ", lambda part: part.replace(":", r"\:")))
    with _connection(server) as connection:
        result = connection.execution_options(stream_results=True).execute(query, dict(parameters))
        names, found = list(result.keys()), result.fetchmany(rows + 1)
        result.close()
    return connections.result_of(names, [None] * len(names), found, rows)


@contextmanager
def _connection(server: Server) -> Iterator[Connection]:
    with connections.connected(server) as connection:
        try:
            yield connection
        except SQLAlchemyError as error:
            cause = getattr(error, "orig", None) or error
            if getattr(error, "connection_invalidated", False):
                raise connections.unreachable(server, cause) from None
            raise QueryError(f"The database says: {connections.said(server, cause)}.") from None


def _table(inspector: Inspector, schema: str | None, name: str, is_view: int) -> dict[str, Any]:
    table: dict[str, Any] = {"name": full_name(schema, name, ""), "namespace": schema, "view": bool(is_view)}
    table["columns"] = [
        {"name": column["name"], "type": column["type"].__visit_name__.upper()}
        for column in inspector.get_columns(name, schema)
    ]
    with suppress(NotImplementedError):
        if is_view:
            table["definition"] = inspector.get_view_definition(name, schema)
        else:
            table["key"] = inspector.get_pk_constraint(name, schema)["constrained_columns"]
            table["foreign_keys"] = [
                {
                    "columns": key["constrained_columns"],
                    "table": full_name(key["referred_schema"], key["referred_table"], ""),
                    "references": key["referred_columns"],
                }
                for key in inspector.get_foreign_keys(name, schema)
            ]
    return table
