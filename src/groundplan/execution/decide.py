"""The `decide` step: exclude, rank, take, and keep count of everything that an auditor would ask about."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from itertools import groupby
from typing import Any

from sqlglot import exp

from groundplan.core.decision import Decision, Excluded
from groundplan.core.errors import QueryError
from groundplan.core.flow import Output
from groundplan.core.plan import Criterion, DecideStep, Exclusion
from groundplan.core.protocols import Door
from groundplan.core.result import Result, as_dates, to_json
from groundplan.core.words import quote
from groundplan.sql.bind import one_value
from groundplan.sql.parse import parse, references
from groundplan.sql.steps import verdict_sql

_ROW = "row of the option"
_Key = tuple[float, ...]
"""Lower is better; equal keys tie."""


def run_decide(step: DecideStep, tables: Mapping[str, Result], values: Mapping[str, Any], door: Door) -> Output:
    options = tables[step.from_.lower()]
    excluded = [_apply(rule, step, tables, values, door) for rule in step.exclude]
    decision = decide(step, _measured(step, options, door), excluded, _take(step, values))
    chosen = [options.rows[row] for row in decision.ranking[: decision.take]]
    return Output(Result(options.columns, chosen, options.types), values, decision=decision)


def decide(step: DecideStep, options: Result, excluded: list[Excluded], take: int | None) -> Decision:
    everyone = range(len(options.rows))
    out = {row for rule in excluded for row in rule.rows}
    eligible = [row for row in everyone if row not in out]
    weighted = any(criterion.weight is not None for criterion in step.rank)
    keys = _weighted(step.rank, options, eligible) if weighted else _in_order(step.rank, options)
    names = _places(options.values(step.option))
    order = sorted(everyone, key=lambda row: (keys[row], names[row] is None, names[row] or 0))
    ranking = [row for row in order if row not in out]
    ahead = order[: order.index(ranking[take - 1])] if take and take <= len(ranking) else order
    criteria = [options.values(criterion.by) for criterion in step.rank]
    return Decision(
        options=len(everyone),
        take=take,
        ranking=ranking,
        excluded=excluded,
        passed_over=[row for row in ahead if row in out],
        missing=[row for row in ranking if any(column[row] is None for column in criteria)],
        ties=[rows for _, tied in groupby(ranking, keys.__getitem__) if len(rows := list(tied)) > 1],
    )


def _measured(step: DecideStep, options: Result, door: Door) -> Result:
    """With seconds for the intervals that it ranks by. They come as text, in which 9 days follows 10 days."""
    ranked = {criterion.by.lower() for criterion in step.rank}
    typed = zip(options.columns, options.types or (), strict=False)
    if not (intervals := [quote(name) for name, kind in typed if kind == "INTERVAL" and name.lower() in ranked]):
        return options
    cells = ", ".join(f"epoch({name}) AS {name}" for name in intervals)
    return door.compute(f"SELECT * REPLACE ({cells}) FROM options", {"options": options}, {})


def _apply(
    rule: Exclusion, step: DecideStep, tables: Mapping[str, Result], values: Mapping[str, Any], door: Door
) -> Excluded:
    options = tables[step.from_.lower()]
    # Each row carries its number: a window or a subquery in the rule may return the rows in another order.
    numbered = Result(
        (*options.columns, _ROW),
        [(*row, number) for number, row in enumerate(options.rows)],
        options.types and (*options.types, "BIGINT"),
    )
    query = f"SELECT {quote(_ROW)}, {verdict_sql(rule)} FROM {quote(step.from_)}"
    verdicts = door.compute(query, {**tables, step.from_.lower(): numbered}, values)
    if len(verdicts.rows) != len(options.rows) or verdicts.truncated:
        raise QueryError(f"The rule `{rule.when}` must give one verdict for each option.")
    mentioned = {column.name.lower() for column in parse(query, "duckdb").tree.find_all(exp.Column)}
    return Excluded(
        because=rule.because or rule.when,
        columns=[column for column in options.columns if column.lower() in mentioned],
        rows=sorted(number for number, verdict in verdicts.rows if verdict),
        unknown=sum(verdict is None for _, verdict in verdicts.rows),
    )


def _take(step: DecideStep, values: Mapping[str, Any]) -> int | None:
    if not isinstance(step.take, str):
        return step.take
    (reference,) = references(step.take)
    count = one_value(reference, values[reference.key])
    if not str(count).removesuffix(".0").isdecimal() or float(count) < 1:
        raise QueryError(f"take is {reference} = {count}, but must be a whole number of at least 1.")
    return int(float(count))


def _in_order(criteria: Sequence[Criterion], options: Result) -> list[_Key]:
    keys: list[_Key] = [()] * len(options.rows)
    for criterion in criteria:
        sign = 1 if criterion.order == "asc" else -1
        places = _places(_comparable(criterion, options))
        keys = [(*key, place is None, sign * (place or 0)) for key, place in zip(keys, places, strict=True)]
    return keys


def _weighted(criteria: Sequence[Criterion], options: Result, eligible: list[int]) -> list[_Key]:
    """Scaled over the eligible options alone, so that an excluded outlier has no say in the choice."""
    scores, incomplete = [0.0] * len(options.rows), [False] * len(options.rows)
    for criterion in criteria:
        amounts = [_amount(value, criterion) for value in _comparable(criterion, options)]
        known = [amount for row in eligible if (amount := amounts[row]) is not None]
        low, high = min(known, default=0.0), max(known, default=0.0)
        for row, amount in enumerate(amounts):
            if amount is None:
                incomplete[row] |= bool(criterion.weight)
            elif high > low:
                gain = amount - low if criterion.order == "desc" else high - amount
                scores[row] += (criterion.weight or 0) * gain / (high - low)
    total = sum(criterion.weight or 0 for criterion in criteria) or 1
    # Rounded, so that options whose scores are equal on paper do tie.
    return [(lacking, -round(score / total, 12)) for lacking, score in zip(incomplete, scores, strict=True)]


def _comparable(criterion: Criterion, options: Result) -> list[Any]:
    values = as_dates(options.values(criterion.by))
    if len({isinstance(value, str) for value in values if value is not None}) > 1:
        text = next(value for value in values if isinstance(value, str))
        raise QueryError(f"{criterion.by} mixes numbers with text such as {text!r}, so it cannot rank. Cast it first.")
    return values


def _places(values: list[Any]) -> list[int | None]:
    """Each value's place among the distinct values, which unlike text or a date can be negated."""

    def sortable(value: Any) -> tuple[bool, Any]:
        if isinstance(value, float):
            return False, float(f"{value:.14g}")  # 0.1 + 0.2 ties with 0.3
        return (False, value) if isinstance(value, int | Decimal) else (True, str(to_json(value)))

    places = {key: place for place, key in enumerate(sorted({sortable(v) for v in values if v is not None}))}
    return [None if value is None else places[sortable(value)] for value in values]


def _amount(value: Any, criterion: Criterion) -> float | None:
    match value:
        case None:
            return None
        case int() | float() | Decimal():
            return float(value)
        case datetime():
            return (value.replace(tzinfo=None) - datetime.min).total_seconds()
        case date():
            return value.toordinal()
    raise QueryError(f"{criterion.by} holds {value!r}, but a weighted criterion needs numbers or dates.")
