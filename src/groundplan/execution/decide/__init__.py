"""The `decide` step: exclude, rank, take, and keep count of everything that an auditor would ask about."""

from collections.abc import Collection, Mapping
from itertools import groupby
from typing import Any

from sqlglot import exp

from groundplan.core.decision import Decision, Excluded
from groundplan.core.errors import QueryError
from groundplan.core.flow import Output
from groundplan.core.plan import DecideStep, Exclusion
from groundplan.core.protocols import Door
from groundplan.core.result import Result
from groundplan.core.words import quote
from groundplan.execution.decide.criteria import Column, Method, places
from groundplan.execution.decide.ordered import InOrder
from groundplan.sql.bind import one_value
from groundplan.sql.parse import parse, references
from groundplan.sql.steps import verdict_sql

_ROW = "row of the option"


def run_decide(step: DecideStep, tables: Mapping[str, Result], values: Mapping[str, Any], door: Door) -> Output:
    options = tables[step.from_.lower()]
    excluded = [_apply(rule, step, tables, values, door) for rule in step.exclude]
    ranked = {criterion.by.lower() for criterion in step.rank}
    typed = zip(options.columns, options.types or (), strict=False)
    intervals = [name for name, kind in typed if kind == "INTERVAL" and name.lower() in ranked]
    decision = decide(step, _in_seconds(options, intervals, door), excluded, _take(step, values), intervals)
    chosen = [options.rows[row] for row in decision.ranking[: decision.take]]
    return Output(Result(options.columns, chosen, options.types), values, decision=decision)


def decide(
    step: DecideStep, options: Result, excluded: list[Excluded], take: int | None, intervals: Collection[str] = ()
) -> Decision:
    """The columns named in `intervals` hold seconds."""
    everyone = range(len(options.rows))
    out = {row for rule in excluded for row in rule.rows}
    names = places(options.values(step.option))
    by_name = sorted(everyone, key=lambda row: (names[row] is None, names[row] or 0))
    columns = [Column.of(criterion, options, intervals) for criterion in step.rank]
    method = _method(columns, len(everyone), [row for row in by_name if row not in out])
    order = sorted(by_name, key=method.keys.__getitem__)
    ranking = [row for row in order if row not in out]
    ahead = order[: order.index(ranking[take - 1])] if take and take <= len(ranking) else order
    counting = [column.values for column in columns if column.criterion.weight != 0]
    choice, others = ranking[: take or 1], ranking[take or 1 :]
    return Decision(
        options=len(everyone),
        take=take,
        ranking=ranking,
        excluded=excluded,
        passed_over=[row for row in ahead if row in out],
        missing=[row for row in ranking if any(values[row] is None for values in counting)],
        ties=[rows for _, tied in groupby(ranking, method.keys.__getitem__) if len(rows := list(tied)) > 1],
        scores=method.scores,
        margin=method.margin(choice[-1], others[0]) if others else None,
        tipping=method.tipping(choice, others[0]) if others else [],
    )


def _method(columns: list[Column], options: int, eligible: list[int]) -> Method:
    if all(column.criterion.weight is None for column in columns):
        return InOrder(columns, options)
    from groundplan.execution.decide.weighted import Weighted  # NumPy is slow to import

    return Weighted(columns, eligible)


def _in_seconds(options: Result, intervals: list[str], door: Door) -> Result:
    """Intervals come as text, in which 9 days follows 10 days."""
    if not intervals:
        return options
    cells = ", ".join(f"epoch({name}) AS {name}" for name in map(quote, intervals))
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
    unknown = sorted(number for number, verdict in verdicts.rows if verdict is None)
    return Excluded(
        because=rule.because or rule.when,
        columns=[column for column in options.columns if column.lower() in mentioned],
        rows=sorted(number for number, verdict in verdicts.rows if verdict),
        unknown=len(unknown),
        unknown_rows=unknown,
    )


def _take(step: DecideStep, values: Mapping[str, Any]) -> int | None:
    if not isinstance(step.take, str):
        return step.take
    (reference,) = references(step.take)
    count = one_value(reference, values[reference.key])
    if not str(count).removesuffix(".0").isdecimal() or float(count) < 1:
        raise QueryError(f"take is {reference} = {count}, but must be a whole number of at least 1.")
    return int(float(count))
