"""`expectation` and `truncated`: is the result what the plan said it would be, and is it whole?"""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from groundplan.checks.subject import Issue, Subject
from groundplan.core.errors import QueryError
from groundplan.core.plan import Bound, DecideStep, Expect
from groundplan.core.result import Result, as_dates, figure, to_json
from groundplan.core.words import clipped, counted, listing


def truncated(subject: Subject) -> Iterator[Issue]:
    result = subject.output.result
    if result.truncated:
        advice = (
            "Ask the tool for less or for larger pages" if subject.step.kind == "tool" else "Aggregate or filter it"
        )
        yield Issue(
            "warning",
            f"The result of {subject.step.id} was cut off at {counted(len(result.rows), 'row')}, and there are more. "
            f"{advice}, or raise limits.rows.",
        )


def unmet(subject: Subject) -> Iterator[Issue]:
    stated, masked = subject.step.expect, {name.lower() for name in subject.output.marks.masked}
    named = (*stated.unique, *stated.not_null, *stated.covers, *stated.between)
    if untested := [name for name in dict.fromkeys(named) if name.lower() in masked]:
        yield Issue("note", f"What the plan expects of {listing(untested)} was not tested, since it is masked.")
    expect = stated.model_copy(
        update={
            "unique": () if set(untested) & set(stated.unique) else stated.unique,
            "not_null": tuple(name for name in stated.not_null if name not in untested),
            "covers": {name: other for name, other in stated.covers.items() if name not in untested},
            "between": {name: bounds for name, bounds in stated.between.items() if name not in untested},
        }
    )
    try:
        for problem in _problems(subject, expect):
            yield Issue("error", f"{subject.step.id} {problem}.")
    except QueryError as error:  # an expectation that cannot be tested is not met
        yield Issue("error", f"An expectation of {subject.step.id} cannot be tested. {error}")


def absent(wanted: Iterable[Any], present: Iterable[Any]) -> list[Any]:
    """The distinct values of `wanted`, other than NULL, that `present` lacks."""
    have = {_identity(value) for value in present}
    return list(
        {key: value for value in wanted if value is not None and (key := _identity(value)) not in have}.values()
    )


def _problems(subject: Subject, expect: Expect) -> Iterator[str]:
    result = subject.output.result
    rows = counted(len(result.rows), "row")
    if expect.min_rows is not None and len(result.rows) < expect.min_rows:
        yield f"returned {rows}, where the plan expects at least {expect.min_rows:,}"
    if expect.max_rows is not None and len(result.rows) + result.truncated > expect.max_rows:
        yield f"returned {'over ' * result.truncated}{rows}, where the plan expects at most {expect.max_rows:,}"
    if repeated := _repeated(result, expect.unique):
        values = f"{counted(len(repeated), 'value')} of {listing(expect.unique)}"
        yield f"repeats {values}, which should be unique ({_some(repeated)})"
    for column in expect.not_null:
        if nulls := result.values(column).count(None):
            yield f"has no {column} in {nulls:,} of its {rows}"
    for own, step, column in expect.coverage:
        wanted = absent(subject.execution.output(step).result.values(column), ())
        missing = absent(wanted, result.values(own))
        other = subject.execution.schedule.plan.find(step)
        if missing and isinstance(subject.step, DecideStep):
            yield f"does not choose {_some(missing)}, unlike {step}{f' ({other.goal})' if other and other.goal else ''}"
        elif missing:
            share = f"{len(missing):,} of the {len(wanted):,}"
            yield f"has nothing for {share} {column} values in {step} ({_some(missing)})"
    for column, (low, high) in expect.between.items():
        cells = [value for value in as_dates(result.values(column)) if value is not None]
        if outside := [value for value in cells if not _within(value, low, high)]:
            bounds = listing(
                [f"{word} {bound}" for word, bound in (("below", low), ("above", high)) if bound is not None], last="or"
            )
            yield f"has {counted(len(outside), 'row')} with {column} {bounds} ({_some(outside)})"


def _repeated(result: Result, columns: tuple[str, ...]) -> list[str]:
    keys = Counter(zip(*(map(_identity, result.values(column)) for column in columns), strict=True))
    return [" / ".join(figure(part, exact=True) for part in key) for key, count in keys.items() if count > 1]


def _identity(value: Any) -> Any:
    """Equal for the same value from different engines: a date and its ISO text, 7 and 7.0."""
    if isinstance(value, datetime):
        value = value.isoformat(" ")
    plain = to_json(value)
    if isinstance(plain, str):
        return plain.removesuffix(" 00:00:00")
    return repr(plain) if isinstance(plain, list | dict) else plain


def _within(value: Any, low: Bound, high: Bound) -> bool:
    first, last = (as_dates([bound])[0] if isinstance(value, date) else bound for bound in (low, high))
    if isinstance(value, datetime) and not isinstance(first or last, datetime):
        value = value.date()
    if isinstance(value, Decimal):
        value = float(value)
    try:
        return (first is None or first <= value) and (last is None or value <= last)
    except TypeError:  # text among numbers
        return False


def _some(values: list[Any]) -> str:
    return listing([clipped(figure(value, exact=not isinstance(value, float)), 40) for value in values], most=3)
