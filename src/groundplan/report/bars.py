"""Bar charts. Bars start at zero, and places are percentages of the width."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from groundplan.core.result import figure
from groundplan.core.words import counted, listing
from groundplan.report.account import Account
from groundplan.report.links import Span, label
from groundplan.report.tables import is_number

_CHOSEN, _PASSED_OVER, _NEXT = 10, 5, 3


@dataclass(frozen=True)
class Bar:
    label: Span
    value: Span
    amount: float | None
    standing: str = ""
    """In a decision: `chosen`, `runner-up`, `eligible` or `excluded`."""
    rank: int | None = None
    remark: str = ""


@dataclass(frozen=True)
class Bars:
    form: ClassVar[str] = "bars"
    title: str
    note: str
    bars: Sequence[Bar]

    def place(self, amount: float) -> float:
        halves = [0, *(bar.amount / 2 for bar in self.bars if bar.amount is not None)]  # whose range cannot overflow
        return round((amount / 2 - min(halves)) / (max(halves) - min(halves) or 1) * 100, 2)

    def extent(self, amount: float) -> tuple[float, float]:
        """Where its bar starts, and its width."""
        low, high = sorted((self.place(0), self.place(amount)))
        return low, round(high - low, 2)


def ranking(account: Account) -> Bars | None:
    """The options on either side of the cut, by their score or by the first criterion."""
    step, decision, options, chosen = account.step, account.decision, account.options, account.chosen
    if not (step.rank and chosen) or (account.is_weighted and not decision.scores):
        return None
    first, column = step.rank[0], options.position(step.rank[0].by)
    amounts: list[Any] = decision.scores if account.is_weighted else [row[column] for row in options.rows]
    after = decision.ranking[len(chosen) :][:_NEXT]
    rows = list(dict.fromkeys([*chosen[:_CHOSEN], chosen[-1], *after]))
    passed_over = decision.passed_over[:_PASSED_OVER]
    known = {amounts[row] for row in rows + passed_over if is_number(amounts[row])}
    if len(known) < 2 or any(isinstance(amounts[row], str) for row in rows + passed_over):  # a long decimal is text
        return None
    sign = 1 if account.is_weighted or first.order == "desc" else -1

    def merit(row: int) -> float:
        return -math.inf if amounts[row] is None else float(sign * amounts[row])

    for row in passed_over:
        rows.insert(next((at for at, each in enumerate(rows) if merit(each) < merit(row)), len(rows)), row)
    ranks = {row: rank for rank, row in enumerate(decision.ranking, 1)}

    def bar(row: int) -> Bar:
        rank = ranks.get(row)
        standing = "chosen" if rank and rank <= len(chosen) else "runner-up" if row in after[:1] else "eligible"
        if not account.is_weighted:
            value = account.value(row, first.by)
        else:
            value = Span("not scored") if amounts[row] is None else account.score(row, figure(amounts[row]))
        remark = "lacks a value" if row in decision.missing else ""  # and so may rank below a shorter bar
        return Bar(account.option(row), value, amounts[row], standing if rank else "excluded", rank, remark)

    title = f"{label(first.by)}, {'highest' if sign > 0 else 'lowest'} first"
    if account.is_weighted:
        title = f"Weighted score of {listing([label(each.by) for each in step.rank])}"
    note = f"{len(rows)} of {counted(decision.options, 'option')} are shown." if len(rows) < decision.options else ""
    return Bars(title, note, [bar(row) for row in rows])
