"""Matches a table's columns with another's: by name, and where they were renamed, by what they hold."""

from collections import Counter
from collections.abc import Mapping

from groundplan.checks.facts import Facts, columns_of
from groundplan.checks.likeness import related
from groundplan.core.catalog import Table
from groundplan.core.words import is_identifier
from groundplan.sql.lineage import Origin
from groundplan.sql.reading import same_names

_MOST_CANDIDATES = 6  # each must be profiled
_SAME_SCALE = 5  # times; pence are not pounds


def nearly_all(matched: Mapping[str, str], table: Table, other: Table) -> bool:
    """An archive often lacks a newer column, or adds when it was archived."""
    return len(matched) >= max(2, 0.7 * len(table.columns), 0.6 * len(other.columns))


def same_shape(table: Table, others: list[Table]) -> list[Table]:
    """Those that could be the table under other column names, the likeliest first."""

    def likeness(other: Table) -> int:
        columns = sum(any(related(own, their) for their in other.column_names) for own in table.column_names)
        return columns + 2 * related(table.name, other.name)

    types = Counter(column.type for column in table.columns)
    others = [other for other in others if not _refers(table, other) and not _refers(other, table)]
    near = (other for other in others if not other.problem and -1 <= len(other.columns) - len(table.columns) <= 2)
    scored = [
        (score, other)
        for other in near
        if 2 * (score := likeness(other)) >= len(table.columns) or types <= Counter(c.type for c in other.columns)
    ]
    ranked = [other for _, other in sorted(scored, key=lambda each: -each[0])]
    return ranked[:_MOST_CANDIDATES] if len(table.columns) >= 3 else []


def counterparts(facts: Facts, table: Table, other: Table) -> tuple[dict[str, str], list[str]]:
    """The other's column for each of the table's that has one, and which of the table's were matched on a guess."""
    matched, guessed = same_names(table, other), []
    ours = [each for each in columns_of(table) if each.column not in matched]
    theirs = [each for each in columns_of(other) if each.column not in matched.values()]
    pairs = [(own, their) for own in ours for their in theirs if _holds_the_same(facts, own, their)]
    named = [pair for pair in pairs if related(pair[0].column, pair[1].column)]
    well_known = 2 * (len(matched) + len({own for own, _ in named})) >= len(table.columns)
    for pool in (named, pairs):
        for own, their in sorted(pool, key=lambda pair: _distance(*pair)):
            free = [(a, b) for a, b in pool if a.column not in matched and b.column not in matched.values()]
            if (own, their) in free:
                matched[own.column] = their.column
                has_rivals = sum(a == own or b == their for a, b in free) > 1
                guessed += [own.column] * (has_rivals or not well_known)
    return {name: matched[name] for name in table.column_names if name in matched}, guessed


def _refers(table: Table, other: Table) -> bool:
    return any(key.table.lower() == other.name.lower() for key in table.foreign_keys)


def _distance(own: Origin, their: Origin) -> int:
    return abs(own.table.column_names.index(own.column) - their.table.column_names.index(their.column))


def _holds_the_same(facts: Facts, own: Origin, their: Origin) -> bool:
    ours, theirs = facts[own], facts[their]
    if ours.kind != theirs.kind or not ours.distinct or not theirs.distinct:
        return False
    is_key = [each.table.key == (each.column,) or _is_first_and_unique(facts, each) for each in (own, their)]
    if any(is_key):
        return all(is_key)
    parents = [{key.table for key in each.table.foreign_keys if each.column in key.columns} for each in (own, their)]
    if all(parents) and parents[0] != parents[1]:
        return False
    if ours.kind == "number":
        if is_identifier(own.column) != is_identifier(their.column) and not related(own.column, their.column):
            return False
        small, large = sorted(max(abs(float(each.low or 0)), abs(float(each.high or 0))) for each in (ours, theirs))
        return large <= _SAME_SCALE * small
    if ours.kind == "text" and any(2 * facts[each].distinct <= facts.filled(each) for each in (own, their)):
        return not facts.counts(own).keys().isdisjoint(facts.counts(their))
    return True


def _is_first_and_unique(facts: Facts, origin: Origin) -> bool:
    table = origin.table
    is_first = not table.key and table.column_names[0] == origin.column and facts.kind(origin) != "date"
    return is_first and facts.is_unique(table, [origin.column])
