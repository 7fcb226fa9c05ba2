"""'2024-03-31 09:00' is not <= '2024-03-31', so a range that ends on a day loses that day's timestamps."""

import re
from collections.abc import Iterator

from sqlglot import exp

from groundplan.checks.contrast import shown
from groundplan.checks.subject import Issue, Subject
from groundplan.sql.clauses import RANGES, innermost, outermost
from groundplan.sql.filters import Filter, constants, filters
from groundplan.sql.parse import Edit
from groundplan.sql.spans import replaced, wrapped, written

_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def last_day(subject: Subject) -> Iterator[Issue]:
    for origin, columns in subject.lineage.mentions.items():
        tests = (each for column in columns for each in filters(subject.lineage, column) if each.operand is column)
        days = (each for each in tests if _DAY.fullmatch(str(each.value)) and each.is_authored)
        if not (ends := [each for each in days if _takes_in_the_day(each) and each.node.name != "as_of"]):
            continue
        if subject.facts.kind(origin) != "date" or _DAY.fullmatch(str(subject.facts[origin].high)):
            continue
        edits = [edit for each in {id(each.test): each for each in ends}.values() for edit in _whole_day(subject, each)]
        if not (trial := subject.trial(edits)):
            continue
        cause = f"{origin} has times of day, so {shown(ends[0].value)} means midnight and misses the rest of that day."
        said = cause, "with that day", "End the range with < the next day, or compare dates alone."
        if all(str(each.value).endswith("-01") and not each.is_equality for each in ends):
            yield trial.issue(*said, "note")  # up to the first of a month is meant to stop at that midnight
        elif any(_starts_another_range(subject, each) for each in ends):
            yield trial.issue(*said)
        else:
            yield trial.repair(*said, "Now including it.")


def _whole_day(subject: Subject, end: Filter) -> list[Edit]:
    query = subject.query
    day = query.dialect.date_of.format(written(query, end.operand))
    low = end.test.args.get("low")
    if low is None or any(_DAY.fullmatch(str(value)) for value in constants(subject.lineage, low)):
        return [replaced(query, end.operand, day)]
    # The range may start at a time of day, which must stay.
    whole, last = outermost(end.test, exp.Not), f"{day} = {written(query, end.node)}"
    return wrapped(query, whole, "(", f" AND NOT {last})" if isinstance(whole, exp.Not) else f" OR {last})")


def _starts_another_range(subject: Subject, end: Filter) -> bool:
    """In any step. The two would then overlap."""
    same = innermost(end.node, exp.Cast)
    for test in (each for tree in (subject.query.tree, *subject.other_queries) for each in tree.find_all(*RANGES)):
        lower = test.args.get("low") or (test.expression if isinstance(test, exp.GT | exp.GTE) else test.this)
        is_own_day = isinstance(test, exp.GTE) and isinstance(test.parent, exp.And) and test.parent is end.test.parent
        if test is not end.test and not is_own_day and innermost(lower, exp.Cast) == same:
            return True
    return False


def _takes_in_the_day(each: Filter) -> bool:
    at_most = exp.LTE if each.operand.arg_key == "this" else exp.GTE
    return each.node.arg_key == "high" or isinstance(each.test, (at_most, exp.EQ, exp.In))
