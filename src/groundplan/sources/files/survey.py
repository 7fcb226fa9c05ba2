"""One pass over every cell, which boils each column down to the few shapes that its cells take."""

from collections import defaultdict
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from groundplan.sources.files.rows import excerpt
from groundplan.sources.files.spellings import DATE_ORDERS, DECIMALS, KINDS, as_number, as_timestamp, matches


class Shape(NamedTuple):
    """Cells of one kind that differ only in their digits, and the first of them."""

    line: int
    example: str
    cells: int
    kind: str
    fits: list[str]
    """The decimal marks or date orders with which the cells can be read."""
    ambiguous: bool
    """Whether those give different values."""
    unit: str
    recent: bool
    """Whether they are integers that a spreadsheet would show as days from 2000 to 2049."""

    def __str__(self) -> str:
        return f"{excerpt(self.example)} at {self.unit} {self.line}"


def survey(connection: DuckDBPyConnection, cells: str, unit: str) -> dict[str, list[Shape]]:
    """The shapes in each column of the relation `cells`, in the order of their first lines."""
    tests = [f"WHEN {matches('cell', pattern)} THEN '{kind}'" for kind, pattern in KINDS.items()]
    # Most cells are integers or text, and one test for text saves failing all the others in turn.
    tests.insert(1, f"WHEN NOT {matches('cell', '|'.join(f'(?:{each})' for each in KINDS.values()))} THEN 'text'")
    kind = " ".join(tests)
    numbers = ", ".join(as_number("cell", decimal) for decimal in DECIMALS)
    dates = ", ".join(f"epoch({as_timestamp('cell', order)})" for order in DATE_ORDERS)
    found = connection.execute(f"""
        WITH kinds AS (
            SELECT *, CASE {kind} ELSE 'text' END AS kind
            FROM {cells} UNPIVOT (cell FOR name IN (COLUMNS(* EXCLUDE line)))
        ), readings AS (
            SELECT *, CASE kind WHEN 'number' THEN [{numbers}] WHEN 'date' THEN [{dates}] END AS readings FROM kinds
        )
        SELECT name, min(line) AS first, arg_min(cell, line), count(*), kind,
            [readings[1] IS NOT NULL, readings[2] IS NOT NULL, readings[3] IS NOT NULL] AS fits,
            coalesce(readings[1] != readings[2] OR readings[1] != readings[3] OR readings[2] != readings[3], false)
                AS ambiguous,
            bool_and(kind = 'integer' AND strlen(cell) = 5 AND cell BETWEEN '36526' AND '54788')
        FROM readings
        GROUP BY name, kind, fits, ambiguous,
            CASE WHEN readings IS NOT NULL THEN translate(cell, '012345678', '999999999') END
        ORDER BY first
    """).fetchall()
    shapes = defaultdict(list)
    for name, line, example, count, kind, fits, ambiguous, recent in found:
        ways = [way for way, fit in zip(DATE_ORDERS if kind == "date" else DECIMALS, fits, strict=False) if fit]
        ways = list(DECIMALS) if kind == "integer" else ways
        shapes[name].append(Shape(line, example, count, kind, ways, ambiguous, unit, recent))
    return shapes
