"""Tells a totals row from a last row of data."""

import math
import re

from duckdb import DuckDBPyConnection

from groundplan.sources.files.rows import Row
from groundplan.sources.files.spellings import DECIMALS, KINDS, TOTAL, as_number, kind_of


def is_total(connection: DuckDBPyConnection, cells: str, last: Row) -> bool:
    """Whether the last row holds nothing but a label and figures, and the rows above add up to those."""
    figures = [index for index, text in last.filled.items() if kind_of(text) == "number"]
    words = [text for text in last.filled.values() if kind_of(text) not in ("number", "missing")]
    labelled = len(words) == 1 and re.search(rf"(?i)\b{TOTAL}\b", words[0]) is not None
    if not figures or not (labelled or (not words and 0 not in last.filled)):
        return False
    for decimal in DECIMALS:
        numbers = ", ".join(f"{as_number(f'c{index}', decimal)} AS c{index}" for index in figures)
        above = f"FILTER (line < {last.line})"
        columns = ", ".join(
            f"[max(c{i}) FILTER (line = {last.line}), fsum(c{i}) {above}, count(c{i}) {above}, "
            f"min(c{i}) {above}, max(c{i}) {above}]"
            for i in figures
        )
        [found] = connection.execute(f"SELECT {columns} FROM (SELECT line, {numbers} FROM {cells})").fetchall()
        if any(None in column for column in found):
            continue
        sums = [adds_up(figure, total, count) for figure, total, count, _, _ in found]
        proofs = [count for (figure, _, count, _, _), holds in zip(found, sums, strict=True) if holds and figure]
        if labelled:
            # Beside its sums, a totals row may hold averages and rates.
            within = [low <= figure <= high for figure, _, _, low, high in found]
            if proofs and all(map(max, sums, within)):
                return True
        elif all(sums) and sum(count - 1 for count in proofs) >= 3:  # With no label, 1, 2, 3 is a coincidence.
            return True
    return False


def loose_label(last: Row) -> str | None:
    """Such as `Total wages`, if the last row holds only that and figures. Higher up, it would pass for a name."""
    kinds = {text: kind_of(text) for text in last.filled.values()}
    words = [text for text, kind in kinds.items() if kind not in ("number", "missing")]
    if len(words) != 1 or "number" not in kinds.values() or re.fullmatch(KINDS["total"], words[0]):
        return None
    return words[0] if re.match(rf"(?i){TOTAL}\b", words[0]) else None


def adds_up(figure: float, total: float, count: float) -> bool:
    """Fractions may each have been rounded to cents after they were added."""
    rounding = 0 if figure.is_integer() and total.is_integer() else min(0.005 * (count + 1), abs(total) / 1000)
    return math.isclose(figure, total, rel_tol=1e-12, abs_tol=rounding)
