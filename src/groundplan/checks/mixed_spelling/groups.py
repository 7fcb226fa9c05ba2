"""Sorts a column's values into groups that are, or may be, one value."""

import re
from collections import Counter
from collections.abc import Mapping

from groundplan.checks.facts import Facts
from groundplan.checks.likeness import is_close, plain, resembles, surely_resembles
from groundplan.sql.dialects import table_sql
from groundplan.sql.lineage import Origin
from groundplan.sql.profiling import is_text

VOCABULARY = 60
"""Distinct values, up to which each is compared with every other."""
Spellings = dict[str, int]
"""Of one value, with their counts, the commonest first."""


def stored_texts(facts: Facts, origin: Origin) -> Counter[str]:
    """The commonest values, and any rarer ones that differ from another only in case or padding."""
    counts, column = facts.counts(origin), facts[origin]
    if not facts.knows_all(origin) and (is_text(origin.declared) or not facts.dialect.on_server):
        name, table = origin.sql, table_sql(origin.table)
        folded = f"lower(trim({facts.dialect.text(name)}))"
        forms = facts.number(facts.dialect.count_distinct.format(columns=folded, table=table))
        if forms < column.distinct + bool(column.nulls):
            several = f"SELECT {folded} FROM {table} GROUP BY 1 HAVING MIN({name}) <> MAX({name})"
            rarer = f"SELECT {name}, COUNT(*) FROM {table} WHERE {folded} IN ({several}) GROUP BY 1"
            counts |= facts.tally(f"{rarer} ORDER BY MIN({folded}), 2 DESC, 1 LIMIT 2000")
    return Counter({text: n for text, n in counts.items() if isinstance(text, str) and re.search(r"[^\W_]", text)})


def certain_groups(counts: Counter[str]) -> list[Spellings]:
    """Those that differ only in case, spacing or punctuation."""
    return [group for group in _by_plain(counts) if len(group) > 1]


def likely_groups(counts: Counter[str]) -> list[Spellings]:
    """Those too, joined by abbreviations and slips."""
    if len(counts) > VOCABULARY or 3 * len(counts) > counts.total():
        return certain_groups(counts)
    groups = sorted(_by_plain(counts), key=lambda group: len(plain(_first(group))))
    pairs = [
        (short, long)
        for at, short in enumerate(groups)
        for long in groups[at + 1 :]
        if _may_be_one(short, long, counts)
    ]
    pairs = [pair for pair in pairs if len(pairs) > 1 or _is_convincing(*pair, groups)]
    for group in groups:
        longer = [long for short, long in pairs if short is group]
        if longer and all(resembles(_first(other), _first(longer[-1])) for other in longer[:-1]):
            longer[-1] |= group
            group.clear()
    return [dict(Counter(group).most_common()) for group in groups if len(group) > 1]


def _by_plain(counts: Counter[str]) -> list[Spellings]:
    groups: dict[str, Spellings] = {}
    for text, count in counts.most_common():
        groups.setdefault(plain(text), {})[text] = count
    return list(groups.values())


def _may_be_one(short: Spellings, long: Spellings, counts: Mapping[str, int]) -> bool:
    """A value that is known to be typed in several ways has more likely been typed in yet another."""
    one, other = _first(short), _first(long)
    return resembles(one, other, counts) or (len(short) + len(long) > 2 and is_close(one, other))


def _is_convincing(short: Spellings, long: Spellings, groups: list[Spellings]) -> bool:
    """On its own, UK beside Ukraine or Book beside Bookcase is no sign of a habit."""
    one, other = _first(short), _first(long)
    if len(short) + len(long) > 2 or surely_resembles(one, other):
        return True
    if len(one) <= 3:  # then a name among codes
        return len(groups) > 3 and all(len(_first(group)) <= 3 for group in groups if group is not long)
    return 2 * sum(short.values()) <= sum(long.values())


def _first(group: Spellings) -> str:
    return next(iter(group))
