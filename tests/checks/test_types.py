"""Whatever a server's column holds, it can be profiled, and every check runs on it."""

import pytest
from servers import SERVERS
from support import plan, sql

# For each type, two values and the kind that its profile should give.
TYPES = {
    "postgres": [
        *((each, "1", "2", "number") for each in ("smallint", "numeric(30, 15)", "real")),
        ("numeric", "'NaN'", "2", "number"),
        ("double precision", "'-Infinity'", "'Infinity'", "number"),
        ("bit(1)", "'0'", "'1'", "number"),
        ("boolean", "true", "false", "boolean"),
        *((each, "'2024-01-01'", "'infinity'", "date") for each in ("date", "timestamp(0)", "timestamptz")),
        ("char(12)", "'2024-01-01'", "'2024-01-02'", "date"),
        *((each, "'a'", "'b'", "text") for each in ("char(3)", "varchar", "text COLLATE NOCASE")),
        *((each, "'10:00'", "'11:00'", "text") for each in ("time", "timetz")),
        ("uuid", "md5('a')::uuid", "md5('b')::uuid", "text"),
        *((each, "'1'", "'2'", "other") for each in ("json", "jsonb", "xml", "money", "interval", "bytea", "tsvector")),
        *((each, "'{1}'", "'{2}'", "other") for each in ("int[]", "text[]", "json[]", "numeric(5, 1)[]")),
        *((each, "'(1,5)'", "'(2,7)'", "other") for each in ("point", "int4range")),
        ("varbit", "'10'", "'11'", "other"),
        ("inet", "'192.0.2.1'", "'192.0.2.2'", "other"),
        ("circle", "'<(0,0),1>'", "'<(5,5),1>'", "other"),
    ],
    "mysql": [
        *((each, "0", "1", "number") for each in ("tinyint(1)", "bigint unsigned", "decimal(65, 30)", "bit(1)")),
        ("year", "2023", "2024", "number"),
        *((each, "0", "'2024-01-01'", "date") for each in ("date", "datetime(6)", "timestamp NULL")),
        *((each, "'a'", "'b'", "text") for each in ("char(3)", "longtext", "enum('b', 'a')", "set('a', 'b')")),
        *((f"text CHARACTER SET {each}", "'a'", "'b'", "text") for each in ("latin1", "ascii", "utf16")),
        ("time", "'-10:00'", "'800:00'", "text"),
        *((each, "x'fe'", "x'ff'", "other") for each in ("binary(1)", "varbinary(9)", "blob", "bit(8)")),
        *((each, "POINT(0, 0)", "POINT(0, 1)", "other") for each in ("point", "geometry")),
        ("linestring", *(f"LINESTRING(POINT(0, 0), POINT(0, {n}))" for n in (1, 2)), "other"),
    ],
}


@pytest.mark.parametrize("server", SERVERS)
def test_every_type_is_profiled_and_checked(holding, server):
    types, ones, others, kinds = zip(*TYPES[server], strict=True)
    columns = ", ".join(f"c{n} {each}" for n, each in enumerate(types))
    values = ", ".join(f"({', '.join(row)})" for row in (ones, ones, others, ["NULL"] * len(types)))
    script = f"CREATE TABLE t ({columns}); INSERT INTO t VALUES {values}; CREATE TABLE u AS SELECT * FROM t LIMIT 1;"
    workspace = holding(script, server, {"tables": {"t": {"archive": "u"}}})
    (source,) = workspace.sources()
    found = [(each.kind, each.distinct, each.nulls) for each in source.profiles["t"].columns.values()]
    assert dict(zip(types, found, strict=True)) == {t: (kind, 2, 1) for t, kind in zip(types, kinds, strict=True)}
    run = workspace.run(plan(sql("SELECT * FROM t")))
    assert (len(run.answer.rows), [check for check in run.checks if check.reason]) == (5, [])
