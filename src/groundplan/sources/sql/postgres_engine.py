"""PostgreSQL, inside a worker: a named cursor, which takes only a query, in a read-only transaction with a deadline."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, date, datetime
from typing import TYPE_CHECKING, Any

from groundplan.core.errors import LimitError, QueryError, RunError
from groundplan.core.result import Result
from groundplan.core.words import quote
from groundplan.sources.sql import connections
from groundplan.sources.sql.connections import Server, table_entry
from groundplan.sources.worker import out_of_time

if TYPE_CHECKING:
    import psycopg

_NOT_SYSTEM = r"n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'"
# A partition is read through its parent, whose row rule it would otherwise escape.
_TABLES = f"""
SELECT c.oid, n.nspname, c.relname, c.relkind, CASE WHEN c.relkind IN ('v', 'm') THEN pg_get_viewdef(c.oid) END,
  NOT c.relispartition AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
    AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND {_NOT_SYSTEM} ORDER BY n.nspname, c.relname"""
_COLUMNS = """
SELECT attrelid, attnum, attname, CASE t.typtype WHEN 'e' THEN 'enum'
  WHEN 'd' THEN format_type(t.typbasetype, t.typtypmod) ELSE format_type(t.oid, atttypmod) END
FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
WHERE attrelid = ANY(%s::oid[]) AND attnum > 0 AND NOT attisdropped AND has_column_privilege(attrelid, attnum, 'SELECT')
ORDER BY attrelid, attnum"""
_KEYS = (
    "SELECT conrelid, contype, conkey, confrelid, confkey FROM pg_constraint WHERE contype IN ('p', 'f') ORDER BY oid"
)
# A built-in function is harmless if it is immutable. One with no arguments cannot pass for a column.
_ROUTINES = f"""
SELECT lower(proname), bool_or({_NOT_SYSTEM} AND lanname <> 'c')
FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace JOIN pg_language l ON l.oid = prolang
WHERE n.nspname <> 'pg_catalog' OR proname ~ '^pg_' OR (provolatile <> 'i' AND pronargs > 0) GROUP BY 1"""
_RUNS_SQL = re.compile("_to_xml|^(ts_stat|ts_rewrite|dblink|crosstab|connectby)")
_CAN_WRITE = f"""
SELECT EXISTS (
    SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relkind IN ('r', 'p', 'v', 'f') AND {_NOT_SYSTEM} AND (
      has_table_privilege(c.oid, 'DELETE, TRUNCATE') OR has_any_column_privilege(c.oid, 'INSERT, UPDATE')))
  OR EXISTS (SELECT FROM pg_namespace n WHERE {_NOT_SYSTEM} AND has_schema_privilege(oid, 'CREATE'))
  OR has_database_privilege(current_database(), 'CREATE') OR pg_has_role('pg_write_server_files', 'MEMBER')
  OR pg_has_role('pg_execute_server_program', 'MEMBER')"""
_DECLARED = {
    **dict.fromkeys((20, 21, 23), "BIGINT"),
    **dict.fromkeys((700, 701, 1700), "DOUBLE"),
    16: "BOOLEAN",
    1082: "DATE",
    1114: "TIMESTAMP",
    1184: "TIMESTAMP WITH TIME ZONE",
    1186: "INTERVAL",
}
_RANGES = [f"{of}{many}range" for of in ("int4", "int8", "num", "date", "ts", "tstz") for many in ("", "multi")]
_AS_TEXT = ("json", "jsonb", "interval", "timetz", "inet", "cidr", *_RANGES)
_ENDS = {"date": (date.min, date.max), "timestamp": (datetime.min, datetime.max)}
_ENDS["timestamptz"] = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)


class _Text(str):
    """A parameter that is sent as text. Any other string takes its type from its place, as a literal does."""


def state(server: Server, seconds: float) -> str | None:
    """Every write moves the snapshot on, but not one behind a foreign table."""
    with _transaction(server, seconds) as connection:
        # A standby's snapshot lists no running transactions, so there the end of one may leave it as it was.
        replayed = "CASE WHEN pg_is_in_recovery() THEN '@' || pg_last_wal_replay_lsn() ELSE '' END"
        moment = f"pg_postmaster_start_time() || txid_current_snapshot()::text || {replayed}"
        found = connection.execute(f"SELECT {moment} WHERE NOT EXISTS (SELECT FROM pg_foreign_table)").fetchone()
    return str(found[0]) if found else None


def describe(server: Server, seconds: float, **_: Any) -> dict[str, Any]:
    with _transaction(server, seconds) as connection:
        routines = dict(connection.execute(_ROUTINES).fetchall())
        tables: dict[int, dict[str, Any]] = {}
        for oid, schema, name, kind, sql, is_listed in connection.execute(_TABLES):
            # What a function of the database's own reads cannot be told.
            called = re.findall(r'(\w+)"?\(', (sql or "").lower())
            is_opaque = any(routines.get(word) or _RUNS_SQL.search(word) for word in called)
            facts = {"view": kind in "vm", "definition": None if is_opaque else sql, "unlisted": not is_listed}
            tables[oid] = table_entry(schema, name, server["home"], **facts, columns=[], foreign_keys=[], reads=[])
        names: dict[tuple[int, int], str] = {}
        for oid, number, name, kind in connection.execute(_COLUMNS, [list(tables)]):
            names[oid, number] = name
            tables[oid]["columns"].append({"name": name, "type": kind})
        for oid, kind, own, parent, theirs in connection.execute(_KEYS):
            columns, references = [names.get((oid, n)) for n in own], [names.get((parent, n)) for n in theirs or ()]
            if all(columns) and kind == "p":
                tables[oid]["key"] = columns
            elif all(columns) and all(references):
                key = {"columns": columns, "table": tables[parent]["name"], "references": references}
                tables[oid]["foreign_keys"].append(key)
        for (oid,) in connection.execute("SELECT oid FROM pg_class WHERE relrowsecurity AND row_security_active(oid)"):
            if oid in tables:
                tables[oid]["notices"] = ["The database's own row-level security may keep rows from these credentials."]
                tables[oid]["policed"] = True
        for child, parent in connection.execute("SELECT inhrelid, inhparent FROM pg_inherits"):
            if child in tables and parent in tables:  # each shows rows of the other
                tables[child]["reads"].append(tables[parent]["name"])
                tables[parent]["reads"].append(tables[child]["name"])
        ((can_write,),) = connection.execute(_CAN_WRITE).fetchall()
    return {"tables": list(tables.values()), "routines": list(routines), "can_write": can_write}


def execute(
    server: Server, sql: str, parameters: Mapping[str, Any], rows: int, seconds: float, tag: str, **_: Any
) -> Result:
    import psycopg
    from psycopg.types.numeric import Int4

    def bound(value: Any) -> Any:
        if isinstance(value, list):
            return [_Text(item) if isinstance(item, str) else item for item in value]
        return Int4(value) if type(value) is int and abs(value) < 2**31 else value

    order = list(dict.fromkeys(sql.split("\0")[1::2]))
    numbers, values = {name: at for at, name in enumerate(order, 1)}, [bound(parameters[name]) for name in order]
    text = connections.with_parameters(sql, lambda name: f"${numbers[name]}")
    while True:
        with _transaction(server, seconds) as connection, psycopg.RawServerCursor(connection, tag) as cursor:
            try:
                cursor.execute(text, values)
            except (psycopg.errors.IndeterminateDatatype, psycopg.errors.AmbiguousParameter) as error:
                at = int(number[1]) - 1 if (number := re.search(r"\$(\d+)", str(error))) else None
                if at is None or type(values[at]) is not str:
                    raise
                values[at] = _Text(values[at])
                continue
            found, described = cursor.fetchmany(rows + 1), cursor.description or []
        declared = [_DECLARED.get(column.type_code) for column in described]
        return connections.result_of([column.name for column in described], declared, found, rows)


def stop(server: Server, seconds: float, tag: str) -> None:
    with _transaction(server, seconds) as connection:
        ours = "pid <> pg_backend_pid() AND usename = current_user AND strpos(query, %s) > 0"
        connection.execute(f"SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE {ours}", [tag])


@contextmanager
def _transaction(server: Server, seconds: float) -> Iterator["psycopg.Connection[Any]"]:
    defaults = {"connect_timeout": connections.CONNECT_SECONDS, "application_name": "groundplan"}
    options = {name: value for name, value in defaults.items() if name not in server["url"].query}
    with connections.connected(server, **options, client_encoding="utf8", prepare_threshold=None) as pooled:
        import psycopg

        connection = pooled.connection.driver_connection
        assert isinstance(connection, psycopg.Connection)
        settings = {
            "statement_timeout": str(max(1, round(1000 * seconds))),
            "search_path": f"{quote(server['home'])}, public",
            "standard_conforming_strings": "on",  # as the parser assumes
            "cursor_tuple_fraction": "1",  # plan for the whole result
            "TimeZone": "UTC",
            "DateStyle": "ISO",
            "IntervalStyle": "postgres",
        }
        try:
            if not connection.read_only:
                connection.read_only = True
                _adapt(connection)
            each = ", ".join(f"pg_catalog.set_config('{name}', %s, true)" for name in settings)
            connection.execute(f"SELECT {each}", list(settings.values()))
            yield connection
        except psycopg.Error as error:
            if connection.broken:
                pooled.invalidate()
            raise _explained(server, error, seconds, connection.broken) from None


def _adapt(connection: "psycopg.Connection[Any]") -> None:
    from psycopg import pq
    from psycopg.adapt import Loader
    from psycopg.types.string import StrDumper, TextLoader

    adapters = connection.adapters
    adapters.register_dumper(_Text, StrDumper)
    for name in _AS_TEXT:  # an interval's months would become days
        adapters.register_loader(name, TextLoader)

    def allow_infinity(name: str, ends: tuple[date, date]) -> None:
        usual = adapters.get_loader(oid := adapters.types[name].oid, pq.Format.TEXT)
        assert usual is not None
        load = usual(oid, connection).load

        class Unbounded(Loader):
            def load(self, data: Any) -> Any:
                return ends[bytes(data) == b"infinity"] if bytes(data).endswith(b"infinity") else load(data)

        adapters.register_loader(name, Unbounded)

    for name, ends in _ENDS.items():
        allow_infinity(name, ends)


def _explained(server: Server, error: "psycopg.Error", seconds: float, is_broken: bool) -> RunError:
    code, message = error.sqlstate or "", (error.diag.message_primary or connections.said(server, error))[:600]
    if is_broken or code.startswith(("08", "57P")):
        return connections.unreachable(server, error)
    if code == "57014":
        return out_of_time(seconds)
    if code.startswith(("53", "54")):
        return LimitError(f"The query is past a limit of the server: {message}.")
    if code in ("25006", "42501"):
        return connections.refused()
    return QueryError(f"PostgreSQL says: {message}.")
