"""Builders that the tests share."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import duckdb

FOREVER = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT COUNT(*) FROM r"
SLOW = (
    "WITH d AS (SELECT a.kg FROM shipments a, shipments b, shipments c, shipments e) "
    "SELECT SUM(a.kg * b.kg * c.kg * e.kg) FROM d a, d b, d c, d e"
)
ENGINES = ["sqlite", "duckdb"]

DEPOTS = """
CREATE TABLE depots (depot_id INTEGER PRIMARY KEY, name TEXT, region TEXT);
INSERT INTO depots VALUES (1, 'Aston', 'North'), (2, 'Brigg', 'North'), (3, 'Corby', 'South'), (4, 'Deal', 'South');
CREATE TABLE shipments (
  shipment_id INTEGER PRIMARY KEY, depot_id INTEGER REFERENCES depots (depot_id), day DATE, kg DOUBLE
);
INSERT INTO shipments VALUES
  (1, 1, '2024-01-10', 10), (2, 1, '2024-02-10', 20), (3, 2, '2024-03-10', 5.5),
  (4, 3, '2024-03-31', 40), (5, 4, '2024-04-01', NULL);
CREATE TABLE payroll (person TEXT, salary INTEGER);
INSERT INTO payroll VALUES ('SECRET', 777777);
"""


def database(path, script):
    """Create or change a database; the suffix chooses the engine."""
    if path.suffix == ".duckdb":
        with duckdb.connect(path) as connection:
            connection.execute(script)
    else:
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(f"PRAGMA synchronous = OFF; {script}")
    return path


def sql(query, id="q", **fields):
    return {"id": id, "kind": "sql", "query": query, **fields}


def compute(query, id="c", **fields):
    return {"id": id, "kind": "compute", "query": query, **fields}


def search(query, id="found", **fields):
    return {"id": id, "kind": "search", "query": query, **fields}


def extract(question, type="integer", id="rule", source="found", **fields):
    return {"id": id, "kind": "extract", "from": source, "question": question, "type": type, **fields}


def extraction(question, type="integer", **fields):
    return plan(search(question, k=10, depth="hybrid"), extract(question, type, **fields))


def write(folder, files):
    """Text or bytes, by path."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def plan(*steps, **fields):
    return {"steps": list(steps), **fields}


def rows(run):
    assert run.answer is not None, run.reason
    return run.answer.rows


def open_findings(run):
    return [finding.check for finding in run.findings if finding.is_open]


def command(*arguments):
    return [sys.executable, "-m", "groundplan", *map(str, arguments)]


def cli(*arguments, cwd, **environment):
    done = subprocess.run(
        command(*arguments), cwd=cwd, env={**os.environ, **environment}, capture_output=True, text=True, timeout=120
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def reply(*steps, **fields):
    """What a model would write for this plan."""
    return json.dumps({"steps": list(steps), **fields} if steps else fields)


def warned(run):
    """The checks that found fault with any version of the plan."""
    return {finding.check for finding in run.findings if finding.severity != "note"}


def same_rows(one, other):
    def plain(table):
        return sorted(repr([round(float(c), 6) if isinstance(c, int | float) else c for c in row]) for row in table)

    return plain(one) == plain(other)
