"""Finds the totals that stand among the rows of data, and the summary below a grand total."""

import re
from typing import Any

from duckdb import DuckDBPyConnection

from groundplan.sources.files.spellings import DECIMALS, KINDS, STATISTIC, TOTAL, as_number, kind_of, matches
from groundplan.sources.files.totals import adds_up

_MOST = 5000
_GROUPS = 60  # that a total of subtotals may span, unless it spans them all
_SUMMARY_ROWS = 6


def proven_totals(connection: DuckDBPyConnection, cells: str, labels: set[str]) -> list[int]:
    """The lines with a total's label in one of the columns `labels`, if the rows above add up to each.

    It is all or none, since `Total` may be a category, which must not lose some of its rows.
    """
    is_labelled = " OR ".join(matches(column, KINDS["total"]) for column in sorted(labels))
    rows = connection.execute(f"FROM {cells} WHERE {is_labelled} ORDER BY line LIMIT {_MOST}").fetchall()
    figures = sorted({at for row in rows for at, text in enumerate(row[1:]) if text and kind_of(text) == "number"})
    if not figures or len(rows) == _MOST:
        return []
    lines = [row[0] for row in rows]
    if not any(_are_proven(connection, cells, lines, figures, mark) for mark in DECIMALS):
        return []
    is_grand = any(re.fullmatch(f"(?i)(?!sub){TOTAL}:?", text or "") for text in rows[-1][1:])
    return lines + (_summary(connection, cells, lines[-1]) if is_grand else [])


def _are_proven(connection: DuckDBPyConnection, cells: str, lines: list[int], figures: list[int], mark: str) -> bool:
    numbers = ", ".join(f"{as_number(f'c{at}', mark)} AS c{at}" for at in figures)
    above = "FILTER (line < label)"
    measures = ", ".join(
        f"[max(c{at}) FILTER (line = label), coalesce(fsum(c{at}) {above}, 0), count(c{at}) {above}, "
        f"min(c{at}) {above}, max(c{at}) {above}]"
        for at in figures
    )
    groups = connection.execute(f"""
        SELECT {measures} FROM (SELECT line, {numbers} FROM {cells})
        ASOF JOIN (SELECT unnest({lines}) AS label) ON line <= label GROUP BY label ORDER BY label
    """).fetchall()
    for at in range(len(lines)):
        firsts = [*range(at, max(0, at - _GROUPS), -1), 0]
        if not any(_is_total_of(groups[first : at + 1]) for first in firsts):
            return False
    return True


def _is_total_of(groups: list[Any]) -> bool:
    """Whether the last group's figures are the sums of all. Beside its sums, a row may hold averages and rates."""
    proof = False
    for column in zip(*groups, strict=True):
        if (figure := column[-1][0]) is None:
            continue
        _, sums, counts, lows, highs = zip(*column, strict=True)
        if adds_up(figure, sum(sums), sum(counts)):
            proof = proof or figure != 0
        elif not (ends := [end for end in lows + highs if end is not None]) or not min(ends) <= figure <= max(ends):
            return False
    return proof


def _summary(connection: DuckDBPyConnection, cells: str, total: int) -> list[int]:
    """The last few lines, if each is a statistic or a mere label and value, such as who approved the table."""
    rows = connection.execute(f"FROM {cells} WHERE line > {total} ORDER BY line LIMIT {_SUMMARY_ROWS + 1}").fetchall()
    for _, *row in rows:
        filled = list(filter(None, row))
        if len(rows) > _SUMMARY_ROWS or not (len(filled) <= min(2, len(row) / 2) or re.fullmatch(STATISTIC, filled[0])):
            return []
    return [row[0] for row in rows]
