"""The time that checks add to queries on a large DuckDB table, once `sync` has gathered its facts.

Usage: python benchmarks/check_speed.py [--rows N]
"""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median

import duckdb

from groundplan import Event, Workspace

TABLES = """
CREATE TABLE shops AS SELECT i AS shop_id, 'Shop ' || i AS name, 'Region ' || i % 8 AS region FROM range(500) AS t(i);
CREATE TABLE sales AS SELECT
  i AS sale_id,
  CAST(hash(i, 1) % 500 AS INTEGER) AS shop_id,
  CAST(hash(i, 2) % 1000000 AS INTEGER) AS customer_id,
  DATE '2023-01-01' + CAST(hash(i, 3) % 731 AS INTEGER) AS sold_on,
  ['web', 'store', 'phone'][CAST(hash(i, 4) % 3 AS INTEGER) + 1] AS channel,
  CAST(hash(i, 5) % 9 AS INTEGER) + 1 AS quantity,
  hash(i, 6) % 50000 / 100 AS amount,
  CASE WHEN hash(i, 7) % 50 = 0 THEN 9999 ELSE CAST(hash(i, 8) % 60 AS INTEGER) END AS wait
FROM range({rows}) AS t(i)
"""
QUERIES = {
    "Filtered total": "SELECT SUM(amount) FROM sales WHERE channel = 'web' AND sold_on >= '2024-01-01'",
    "By category": "SELECT channel, SUM(amount), AVG(quantity) FROM sales GROUP BY 1",
    "By month": "SELECT date_trunc('month', sold_on), SUM(amount) FROM sales GROUP BY 1",
    "Join": "SELECT region, SUM(amount) FROM sales JOIN shops USING (shop_id) GROUP BY 1",
    "Top ten": "SELECT customer_id, SUM(amount) AS spent FROM sales GROUP BY 1 ORDER BY spent DESC LIMIT 10",
    "Mean with a sentinel": "SELECT channel, AVG(wait) FROM sales GROUP BY 1",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "large.duckdb")
        with duckdb.connect(path) as connection:
            connection.execute(TABLES.format(rows=rows))
        with Workspace(path, home=folder) as workspace:
            began = time.monotonic()
            workspace.sync()
            print(f"sync: {time.monotonic() - began:.1f} s")
            for name, query in QUERIES.items():
                times = [timed(workspace, query) for _ in range(5)]
                own, checks = (median(each) for each in zip(*times, strict=True))
                first = times[0][1] / times[0][0]
                print(f"{name}: query {own:.3f} s, checks {checks:.3f} s, {checks / own:.2f}x ({first:.2f}x at first)")


def timed(workspace: Workspace, query: str) -> tuple[float, float]:
    """The seconds that the step took, and those that its checks did."""
    heard: dict[str, float] = {}

    def note(event: Event) -> None:
        heard.setdefault(event.event, time.monotonic())

    run = workspace.run({"steps": [{"id": "q", "kind": "sql", "query": query}]}, fresh=True, on_event=note)
    assert run.answer and all(check.outcome != "not_run" for check in run.checks), run.checks
    return heard["step_ended"] - heard["step_started"], heard["checked"] - heard["step_ended"]


if __name__ == "__main__":
    main()
