"""MySQL and MariaDB, inside a worker: one query, which the server agrees is one, in a read-only session."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from itertools import groupby
from typing import TYPE_CHECKING, Any

from groundplan.core.errors import LimitError, QueryError, RunError
from groundplan.core.result import Result, to_json
from groundplan.sources.sql import connections
from groundplan.sources.sql.connections import Server, full_name, table_entry
from groundplan.sources.worker import out_of_time

if TYPE_CHECKING:
    import pymysql

_SYSTEM = ("information_schema", "mysql", "performance_schema", "sys")
_LOG_POSITIONS = ("Innodb_lsn_current", "Innodb_redo_log_current_lsn")  # MariaDB's and MySQL's
_CHANGES = re.compile("Com_(insert|update|delete|replace|load|truncate|alter|create|drop|rename|grant|revoke)")
_WRITING = re.compile(r"\b(ALL|INSERT|UPDATE|DELETE|DROP|ALTER|FILE|SUPER|TRIGGER|CREATE(?! TEMPORARY))\b")
_DECLARED = {
    **dict.fromkeys((1, 2, 3, 8, 9, 13), "BIGINT"),
    **dict.fromkeys((0, 4, 5, 246), "DOUBLE"),
    7: "TIMESTAMP",
    10: "DATE",
    11: "INTERVAL",  # a TIME may be negative, or hundreds of hours
    12: "TIMESTAMP",
}
_TIME, _BIT = 11, 16
_UNKNOWN_COLUMN = 1054
_TIMED_OUT, _TOO_LARGE, _REFUSED = (1205, 1317, 1969, 3024), (1037, 1038, 1041, 1114, 1290), (1142, 1143, 1227, 1792)
_CUT_SHORT = (1139, 1260, 1301, 1931)  # warnings that come with a partial or a NULL result


def state(server: Server, seconds: float) -> str | None:
    with _cursor(server, seconds) as cursor:
        cursor.execute("SHOW GLOBAL STATUS WHERE Variable_name LIKE 'Com%' OR Variable_name LIKE 'Innodb%lsn%'")
        status = {name: value for name, value in cursor.fetchall() if name in _LOG_POSITIONS or _CHANGES.match(name)}
    return hashlib.sha256(repr(status).encode()).hexdigest()[:16] if status.keys() & _LOG_POSITIONS else None


def describe(server: Server, seconds: float, schemas: list[str]) -> dict[str, Any]:
    """The URL's database and those in `schemas`. Where it names none, all but the server's own."""
    home = server["home"]
    with _cursor(server, seconds) as cursor:

        def listed(columns: str, view: str, rest: str = "", schema: str = "table_schema") -> list[Any]:
            among = f"{schema} {'IN' if home else 'NOT IN'} %s"
            query = f"SELECT {schema}, {columns} FROM information_schema.{view} WHERE {among} {rest}"
            cursor.execute(query, [[home, *schemas] if home else _SYSTEM])
            return list(cursor.fetchall())

        tables: dict[tuple[str, str], dict[str, Any]] = {}
        for schema, name, kind in listed("table_name, table_type", "tables", "AND table_type <> 'SEQUENCE'"):
            tables[schema, name] = table_entry(schema, name, home, view=kind == "VIEW", columns=[], foreign_keys=[])
        for schema, name, sql in listed("table_name, view_definition", "views"):
            # It is empty without SHOW VIEW, and what a stored function reads cannot be told.
            tables[schema, name]["definition"] = sql if sql and "`(" not in sql else None
        described = "table_name, column_name, data_type, column_type, collation_name, privileges"
        for schema, name, column, kind, full, collation, may in listed(
            described, "columns", "ORDER BY ordinal_position"
        ):
            if (schema, name) in tables and "select" in may:  # the full type of an enum lists its values
                entry = {"name": column, "type": kind if "'" in full else full, "collation": collation}
                tables[schema, name]["columns"].append(entry)
        described = "table_name, constraint_name, column_name, referenced_table_schema, referenced_table_name, "
        keys = listed(f"{described} referenced_column_name", "key_column_usage", "ORDER BY 1, 2, 3, ordinal_position")
        for (schema, name, constraint), parts in groupby(keys, key=lambda part: part[:3]):
            own, parent_schemas, parents, theirs = zip(*(part[3:] for part in parts), strict=True)
            if (table := tables.get((schema, name))) and constraint == "PRIMARY":
                table["key"] = own
            elif table and parents[0]:
                parent = full_name(parent_schemas[0], parents[0], home)
                table["foreign_keys"].append({"columns": own, "table": parent, "references": theirs})
        routines = [name.lower() for _, name in listed("routine_name", "routines", schema="routine_schema")]
        cursor.execute("SHOW GRANTS")
        can_write = any(_WRITING.search(grant.partition(" ON ")[0]) for (grant,) in cursor.fetchall())
    readable = [table | {"unlisted": not table["columns"]} for _, table in sorted(tables.items())]
    return {"tables": readable, "routines": routines, "can_write": can_write}


def execute(
    server: Server, sql: str, parameters: Mapping[str, Any], rows: int, seconds: float, tag: str, memory_mb: int
) -> Result:
    with _cursor(server, seconds, memory_mb) as cursor:
        text = connections.with_parameters(sql, lambda name: _literal(cursor, parameters[name]))
        _prove_a_query(cursor, text)
        cursor.execute("SET SESSION sql_select_limit = %s", [rows + 1])
        cursor.execute(f"/* {tag} */ {text}")
        found, described = cursor.fetchmany(rows + 1), cursor.description
        if cursor.fetchone() is not None:  # its own LIMIT is higher, and the rest is not worth waiting for
            cursor.connection.close()
        else:
            cursor.execute("SHOW WARNINGS")
            for _, _, message in [warning for warning in cursor.fetchall() if warning[1] in _CUT_SHORT]:
                raise LimitError(f"The query is past a limit of the server: {message}.")
    kinds = [column[1] for column in described]
    cells = [[_cell(value, kind) for value, kind in zip(row, kinds, strict=True)] for row in found]
    return connections.result_of([column[0] for column in described], list(map(_DECLARED.get, kinds)), cells, rows)


def stop(server: Server, seconds: float, tag: str) -> None:
    with _cursor(server, seconds) as cursor:
        cursor.execute("SELECT id FROM information_schema.processlist WHERE locate(%s, info) = 1", [f"/* {tag} */"])
        for (number,) in list(cursor.fetchall()):
            cursor.execute("KILL %s", [number])


@contextmanager
def _cursor(server: Server, seconds: float, memory_mb: int = 1024) -> Iterator["pymysql.cursors.SSCursor"]:
    patience = {} if "connect_timeout" in server["url"].query else {"connect_timeout": connections.CONNECT_SECONDS}
    with connections.connected(server, **patience, charset="utf8mb4", local_infile=False) as pooled:
        import pymysql

        connection = pooled.connection.driver_connection
        assert isinstance(connection, pymysql.Connection)
        limits = _limits(str(connection.get_server_info()), seconds, memory_mb)
        cursor = connection.cursor(pymysql.cursors.SSCursor)
        try:
            cursor.execute("SET SESSION TRANSACTION READ ONLY")
            cursor.execute(
                # Other modes would have the server read quotes and operators as the parser did not.
                "SET SESSION sql_mode = IF(FIND_IN_SET('ONLY_FULL_GROUP_BY', @@sql_mode), 'ONLY_FULL_GROUP_BY', ''), "
                "time_zone = '+00:00', div_precision_increment = 12, group_concat_max_len = 16777216, "
                f"sql_select_limit = DEFAULT, {limits}"
            )
            yield cursor
        except pymysql.Error as error:
            raise _explained(server, error, seconds) from None
        finally:
            if not connection.open:
                pooled.invalidate()


def _prove_a_query(cursor: "pymysql.cursors.SSCursor", text: str) -> None:
    """A read-only session still allows SET, KILL and INTO OUTFILE, none of which can be a subquery."""
    import pymysql

    try:
        cursor.execute("PREPARE proof FROM %s", [f"SELECT EXISTS ({text}\n)"])
    except pymysql.Error as error:
        if error.args[0] != _UNKNOWN_COLUMN:  # it did parse. Within EXISTS, SELECT * has no column 2 to order by.
            raise


def _limits(version: str, seconds: float, memory_mb: int) -> str:
    """The deadline alone ends a long recursion: at its own limit, MariaDB gives part of the result."""
    if "mariadb" not in version.lower():
        return f"max_execution_time = {max(1, round(1000 * seconds))}, cte_max_recursion_depth = 4294967295"
    return (
        f"max_statement_time = {max(0.001, seconds):f}, max_session_mem_used = {memory_mb << 20}, "
        "max_recursive_iterations = 4294967295, max_error_count = 1024"  # which on MySQL only an admin may set
    )


def _literal(cursor: "pymysql.cursors.SSCursor", value: Any) -> str:
    """PyMySQL has no other way to bind a value than to escape it."""
    text = cursor.mogrify("%s", [str(to_json(value)) if isinstance(value, list | dict) else value])
    kind = "TIMESTAMP" if isinstance(value, datetime) else "DATE" if isinstance(value, date) else ""
    return f" {kind} {text} "  # which joins with nothing beside it


def _cell(value: Any, kind: int) -> Any:
    if kind == _TIME and isinstance(value, timedelta):
        minutes, seconds = divmod(abs(value.total_seconds()), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:09.6f}".removesuffix(
            ".000000"
        )
    if _DECLARED.get(kind) in ("DATE", "TIMESTAMP") and str(value).startswith("0000-00-00"):
        return None
    return int.from_bytes(value) if kind == _BIT and isinstance(value, bytes) else value


def _explained(server: Server, error: "pymysql.Error", seconds: float) -> RunError:
    code, message = error.args[0], str(error.args[-1])[:600].rstrip(".")
    if code in _TIMED_OUT:
        return out_of_time(seconds)
    if code in _TOO_LARGE:
        return LimitError(f"The query is past a limit of the server, or limits.memory_mb: {message}.")
    if code in _REFUSED:
        return connections.refused()
    if not isinstance(code, int) or code in (0, 1053, 1927) or 2000 <= code < 3000:
        return connections.unreachable(server, error)
    if code == 1064:  # the excerpt is of the rewritten query
        near = re.search(r"near '(\S{1,30})", message)
        return QueryError(f"MySQL says: syntax error{f', near `{near[1]}`' if near else ''}.")
    return QueryError(f"MySQL says: {message}.")
