"""'2024-03-31 09:00' is not <= '2024-03-31', so a range that ends on a day loses that day's timestamps."""

import re
from collections.abc import Iterator

from sqlglot import exp

from groundplan.checks.contrast import shown
from groundplan.checks.subject import Issue, Subject
from groundplan.sql.filters import Filter, filters
from groundplan.sql.spans import replaced, written

_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def last_day(subject: Subject) -> Iterator[Issue]:
    query = subject.query
    day_of = "date({})" if query.dialect.name == "sqlite" else "CAST({} AS DATE)"
    for origin, columns in subject.lineage.mentions.items():
        tests = [each for column in columns for each in filters(subject.lineage, column) if each.operand is column]
        days = [
            each for each in tests if _DAY.fullmatch(str(each.value)) and each.is_authored and each.node.name != "as_of"
        ]
        if not (ends := list(filter(_takes_in_the_day, days))):
            continue
        if subject.facts.kind(origin) != "date" or _DAY.fullmatch(str(subject.facts[origin].high)):
            continue
        operands = {id(each.operand): each.operand for each in ends}.values()
        if not (
            trial := subject.trial([replaced(query, each, day_of.format(written(query, each))) for each in operands])
        ):
            continue
        cause = f"{origin} has times of day, so {shown(ends[0].value)} means midnight and misses the rest of that day."
        said = cause, "with that day", "End the range with < the next day, or compare dates alone."
        if all(str(each.value).endswith("-01") and not each.is_equality for each in ends):
            yield trial.issue(*said, "note")  # up to the first of a month is meant to stop at that midnight
        elif any(
            end.value == each.value and each not in ends and each.test is not end.test for end in ends for each in days
        ):
            yield trial.issue(*said)  # another range starts there, and would overlap
        else:
            yield trial.repair(*said, "Now including it.")


def _takes_in_the_day(each: Filter) -> bool:
    at_most = exp.LTE if each.operand.arg_key == "this" else exp.GTE
    return each.node.arg_key == "high" or isinstance(each.test, (at_most, exp.EQ, exp.In))
