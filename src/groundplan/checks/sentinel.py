"""`sentinel`: a placeholder for "unknown" is used as a real value."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sqlglot import exp

from groundplan.checks.contrast import shown, with_counts
from groundplan.checks.facts import Facts, as_day
from groundplan.checks.filters import filters
from groundplan.checks.subject import Issue, Subject
from groundplan.core.words import is_identifier, listing
from groundplan.sql.clauses import RANGES, TIDYING, aggregates, enclosing, outermost
from groundplan.sql.conventions import blanked
from groundplan.sql.lineage import Origin
from groundplan.sql.reading import reading

_NUMBER = re.compile(r"-?(9+[5-9]|8{3,}|7{3,})(\.9+)?|-9|-?(127|128|255|3276[78]|65535|214748364[78])")
_DATE = re.compile(
    r"(0000|0001|1753|1800|190[014]|1970|9999|2[1-9]99|2100|3000)-(00-00|01-01)|(1899|1969|2[0-9]99|9999)-12-3[01]"
)
_MOST = 3  # placeholders at one end, as in 997, 998 and 999


@dataclass(frozen=True)
class Placeholder:
    counts: dict[Any, int]
    nearest: Any
    """The real value that comes closest."""
    is_high: bool

    @property
    def looks_the_part(self) -> bool:
        return all(value == -1 or _looks_the_part(value) for value in self.counts)


def check(subject: Subject) -> Iterator[Issue]:
    for origin, columns in subject.lineage.mentions.items():
        measured = [column for column in columns if _is_measured(subject, column)]
        if not measured or origin.column in origin.table.conventions.sentinels:
            continue
        for found in placeholders(subject.facts, origin):
            if not any(_is_handled(subject, column, found) for column in columns):
                yield from _report(subject, origin, found, measured)


def placeholders(facts: Facts, origin: Origin) -> Iterator[Placeholder]:
    """Values at either end of a column that stand apart from the rest, and recur or look the part."""
    column = facts[origin]
    if column.kind not in ("number", "date") or column.distinct < 3 or is_identifier(origin.column):
        return
    low, high = (facts.edge(origin, high=end) for end in (False, True))
    for edge, other, is_high in ((low, high, False), (high, low, True)):
        far = next((value for value, _ in other[:-1] if not _looks_the_part(value)), other[-1][0])
        sizes = range(min(_MOST, len(edge) - 2), 0, -1)
        if size := next((n for n in sizes if _stand_apart(edge[:n], [v for v, _ in edge[n:]], far, facts, origin)), 0):
            yield Placeholder(dict(map(tuple, edge[:size])), edge[size][0], is_high)


def _stand_apart(outer: list[list[Any]], inner: list[Any], far: Any, facts: Facts, origin: Origin) -> bool:
    values, rows = [value for value, _ in outer], sum(count for _, count in outer)
    if str(values[-1]).startswith("0000") and all(map(_looks_the_part, values)):
        return True
    places = [_place(value) for value in (values[-1], inner[0], inner[-1], far)]
    if None in places or rows > 0.7 * facts.filled(origin):
        return False
    edge, nearest, deeper, furthest = (place or 0 for place in places)
    gap, local, spread = abs(edge - nearest), abs(nearest - deeper), abs(nearest - furthest)
    varied = facts[origin].distinct >= 20
    if all(map(_looks_the_part, values)):
        if edge < 0 <= nearest <= furthest:
            return True
        return (
            (varied and gap > 3 * spread)
            or (rows >= 2 and gap > spread > 0)
            or (rows >= 3 and varied and gap > 3 * local)
        )
    if values == [-1]:  # among counts, but not on a scale such as -1, 0, 1
        return nearest >= 0 and furthest > 2
    recurs = len(values) == 1 and varied and rows >= max(5, 0.005 * facts.filled(origin))
    return recurs and (gap > spread if values == [0] else gap > 3 * spread)


def _looks_the_part(value: Any) -> bool:
    text = str(value).removesuffix(".0")
    return bool(_DATE.match(text) or _NUMBER.fullmatch(text))


def _place(value: Any) -> float | None:
    if isinstance(value, int | float):
        return value
    return day.toordinal() if (day := as_day(value)) else None


def _is_measured(subject: Subject, column: exp.Column) -> bool:
    """Rather than listed, grouped or matched, where a placeholder shows as what it is."""
    user = outermost(column, *TIDYING, exp.Coalesce).parent
    if isinstance(user, exp.Ordered):
        return bool(enclosing(user, exp.Window) or (column.parent_select and column.parent_select.args.get("limit")))
    if isinstance(user, (*RANGES, exp.Add, exp.Sub, exp.Mul, exp.Div)):
        return True
    if isinstance(user, exp.Alias | exp.Select):
        order = column.parent_select and column.parent_select.args.get("order")
        keys = order.expressions if order and column.parent_select and column.parent_select.args.get("limit") else ()
        return any(subject.lineage.stands_for(key.this, column.parent_select or key) is column for key in keys)
    total = enclosing(column, exp.AggFunc)
    in_sum = enclosing(column, exp.Add, exp.Sub, *RANGES) or (total and not isinstance(total, exp.Count))
    return bool(in_sum) and not isinstance(user, exp.EQ | exp.NEQ | exp.In | exp.Is)


def _is_handled(subject: Subject, column: exp.Column, found: Placeholder) -> bool:
    """The query names it, or draws a line so near it that it must have it in mind."""
    for each in filters(subject, column):
        for value in found.counts:
            if str(each.value)[:10].removesuffix(".0") == str(value)[:10].removesuffix(".0"):
                return True
            line, edge, nearest = (_place(v) for v in (each.value, value, found.nearest))
            if line is None or edge is None or nearest is None:
                continue
            if abs(line - edge) <= abs(nearest - edge) / 10 or edge < 0 == line:
                return True
    return False


def _report(subject: Subject, origin: Origin, found: Placeholder, measured: list[exp.Column]) -> Iterator[Issue]:
    is_date, values = subject.facts[origin].kind == "date", tuple(found.counts)
    if is_date and found.is_high and not any(enclosing(c, exp.AggFunc, exp.Sub, exp.Ordered) for c in measured):
        return  # "ends after today" is rightly true of what never ends
    cell = blanked(
        origin.column,
        tuple(v.replace("T", " ") if subject.query.dialect.name != "sqlite" and is_date else v for v in values),
    )
    if not (trial := subject.trial(reading(subject.query, origin.table, {origin.column: cell}))):
        return
    cause = (
        f"{origin} holds {with_counts(found.counts)}, which looks like a placeholder: "
        f"no other value is {'above' if found.is_high else 'below'} {shown(found.nearest)}."
    )
    setting = subject.setting(origin.table, "sentinels", f"{{{origin.column}: [{', '.join(map(shown, values))}]}}")
    hint = f"If {listing([shown(value) for value in values], last='or')} means unknown, read the column as {cell}"
    hint += f", or set `{setting}`; if not, set that to []." if setting else "."
    # A number may be a real 9999, and a far date may mean "never". A date before all records can only be unknown.
    only_summed = all(enclosing(c, exp.Avg, exp.Min, exp.Max) for c in measured)
    counted = any(isinstance(each, exp.Count) for each in aggregates(measured[0].parent_select or measured[0]))
    if is_date and not found.is_high and found.looks_the_part and only_summed and not counted:
        yield trial.repair(cause, "without them", hint, "Now counting it as unknown.", setting)
    else:
        yield trial.issue(cause, "without them", hint)
