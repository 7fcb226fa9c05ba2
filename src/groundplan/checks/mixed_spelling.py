"""`mixed_spelling`: one category is stored under several spellings."""

import re
from collections.abc import Iterator
from itertools import chain

from sqlglot import exp

from groundplan.checks.contrast import differs, shown, with_counts
from groundplan.checks.facts import Facts
from groundplan.checks.likeness import case_matters, is_close, plain, resembles
from groundplan.checks.naming import words_in
from groundplan.checks.subject import Issue, Subject, Trial
from groundplan.core.result import Result
from groundplan.core.words import listing, quote
from groundplan.sql.clauses import TIDYING, innermost, outermost
from groundplan.sql.dialects import table_sql
from groundplan.sql.filters import PATTERNS, Filter, filters
from groundplan.sql.lineage import Lineage, Origin
from groundplan.sql.links import links
from groundplan.sql.reading import literal, literals, reading

_VOCABULARY = 60  # distinct values, up to which each is compared with every other
_MOST_SPELLINGS = 200
_ASKS_FOR_SPELLINGS = re.compile(r"\b(spel[lt]|variant|raw\b|as (stored|entered|typed|written|recorded))")

_Spellings = dict[str, int]
"""Of one value, with their counts, the commonest first."""


def check(subject: Subject) -> Iterator[Issue]:
    lineage, facts = subject.lineage, subject.facts
    joins = (link for select in lineage.selects for link in links(lineage, select))
    keys = {origin for link in joins if link.is_join for end in link.ends for origin in end.origins}
    grouped = {origin for key in _keys(lineage) for origin in lineage.origins(key)}
    for origin, columns in lineage.mentions.items():
        tests = [each for column in columns for each in filters(subject.lineage, column)]
        if not (tests or origin in grouped) or facts.kind(origin) != "text" or any(map(_is_taken_apart, columns)):
            continue
        certain = spellings(facts, origin)
        likely = _with_lookalikes(facts, origin, certain)
        if origin not in grouped:
            certain, likely = ([s for s in each if _is_tested(s, tests)] for each in (certain, likely))
        if origin not in keys:  # respelt, a key would no longer match. Keys are for `dropped_rows`.
            yield from _report(subject, origin, tests, certain, likely)


def spellings(facts: Facts, origin: Origin) -> list[_Spellings]:
    """The values that are stored in forms which differ only in case, spacing or punctuation."""
    counts, column = facts.counts(origin), facts[origin]
    if not facts.knows_all(origin):
        name, table = quote(origin.column), table_sql(origin.table)
        folded = f"lower(trim(CAST({name} AS TEXT)))"
        forms = facts.number(facts.dialect.count_distinct.format(columns=folded, table=table))
        if forms < column.distinct + bool(column.nulls):
            several = f"SELECT {folded} FROM {table} GROUP BY 1 HAVING MIN({name}) <> MAX({name})"
            rarer = f"SELECT {name}, COUNT(*) FROM {table} WHERE {folded} IN ({several}) GROUP BY 1"
            counts |= facts.tally(f"{rarer} ORDER BY MIN({folded}), 2 DESC, 1 LIMIT 2000")
    return [each for each in _by_plain(counts) if len(each) > 1]


def _report(
    subject: Subject, origin: Origin, tests: list[Filter], certain: list[_Spellings], likely: list[_Spellings]
) -> Iterator[Issue]:
    if (widest := _respelt(subject, origin, tests, likely)) is None:
        return
    if not differs(_unspelt(subject.result, likely), _unspelt(widest.result, likely)):
        return  # only a label changed
    safest = widest if likely == certain else _respelt(subject, origin, tests, certain)
    proven = safest if safest and not differs(safest.result, widest.result) else None
    groups = certain if proven else sorted(likely, key=lambda group: group in certain)
    cause = f"{origin} {'spells' if proven else 'seems to spell'} one value as "
    cause += "; another as ".join(map(with_counts, groups[:2]))
    cause += f"; and so on for {len(groups) - 2:,} more." if len(groups) > 2 else "."
    hint = f"Treat {listing([shown(text) for text in groups[0]], most=8)} as one value, with CASE or IN."
    is_whole = len(groups) <= _MOST_SPELLINGS and not _is_names(subject.facts, origin)
    if proven and is_whole and not case_matters(chain(*groups)) and not _asks_for_spellings(subject, origin, tests):
        yield proven.repair(cause, "with one spelling", hint, "Now treating them as one.")
    else:
        yield widest.issue(cause, "with one spelling", hint)


def _unspelt(result: Result, groups: list[_Spellings]) -> Result:
    same = {text: next(iter(group)) for group in groups for text in group}
    rows = [tuple(same.get(cell, cell) if isinstance(cell, str) else cell for cell in row) for row in result.rows]
    return Result(result.columns, rows)


def _respelt(subject: Subject, origin: Origin, tests: list[Filter], groups: list[_Spellings]) -> Trial | None:
    name, merges = quote(origin.column), [_merge(each, tests) for each in groups[:_MOST_SPELLINGS]]
    cases = " ".join(f"WHEN {name} IN ({literals(others)}) THEN {literal(kept)}" for kept, others in merges if others)
    cells = {origin.column: f"CASE {cases} ELSE {name} END"}
    return subject.trial(reading(subject.query, origin.table, cells)) if cases else None


def _merge(group: _Spellings, tests: list[Filter]) -> tuple[str, list[str]]:
    """The spelling to keep, and those to replace by it. One that the query names stays, so that it still matches."""
    exact = [text for text in group if any(text == each.value for each in tests)]
    named = exact or [text for text in group if any(each.names(text) for each in tests)]
    kept = (named or sorted(group, key=lambda text: text != text.strip()))[0]
    return kept, [text for text in group if text != kept and text not in exact]


def _by_plain(counts: dict[object, int]) -> list[_Spellings]:
    groups: dict[str, _Spellings] = {}
    for value, count in sorted(counts.items(), key=lambda item: -item[1]):
        if isinstance(value, str) and re.search(r"[^\W_]", value):
            groups.setdefault(plain(value), {})[value] = count
    return list(groups.values())


def _with_lookalikes(facts: Facts, origin: Origin, certain: list[_Spellings]) -> list[_Spellings]:
    if facts[origin].distinct > _VOCABULARY or 3 * facts[origin].distinct > facts.filled(origin):
        return certain
    counts = facts.counts(origin)
    groups = sorted(_by_plain(counts), key=lambda group: len(plain(next(iter(group)))))
    texts = [text for group in groups for text in group]
    for at, group in enumerate(groups):
        longer = [other for other in groups[at + 1 :] if _may_be_one(group, other, texts)]
        if len(longer) == 1 or (longer and all(resembles(next(iter(o)), next(iter(longer[-1]))) for o in longer[:-1])):
            longer[-1] |= group
            group.clear()
    merged = [dict(sorted(group.items(), key=lambda item: -item[1])) for group in groups if len(group) > 1]
    return certain if all(group in certain for group in merged) else merged


def _may_be_one(group: _Spellings, other: _Spellings, texts: list[str]) -> bool:
    """A value that is known to be typed in several ways has more likely been typed in yet another."""
    one, two = next(iter(group)), next(iter(other))
    return resembles(one, two, texts) or (len(group) + len(other) > 2 and is_close(one, two))


def _is_names(facts: Facts, origin: Origin) -> bool:
    """Where most values occur once, two that look alike may well be two things."""
    may_be = facts[origin].distinct > _VOCABULARY or "name" in words_in(origin.column)
    return may_be and 2 * facts[origin].distinct > facts.filled(origin)


def _asks_for_spellings(subject: Subject, origin: Origin, tests: list[Filter]) -> bool:
    """In words, by a search for punctuation, or by telling the values apart both as they are stored and tidied."""
    if any(isinstance(each.test, PATTERNS) and re.search(r"[^\w% ]|^[%_ ]+$", str(each.value)) for each in tests):
        return True
    keys = [innermost(key) for key in _keys(subject.lineage) if origin in subject.lineage.origins(key)]
    both_ways = len({isinstance(key, exp.Lower | exp.Upper | exp.Trim) for key in keys}) > 1
    return both_ways or bool(_ASKS_FOR_SPELLINGS.search(subject.purpose))


def _keys(lineage: Lineage) -> list[exp.Expr]:
    """What the query tells rows apart by."""
    keys = [key for select in lineage.selects for key in lineage.group_keys(select)]
    keys += [item for select in lineage.selects if select.args.get("distinct") for item in select.expressions]
    keys += [key for each in lineage.query.tree.find_all(exp.Distinct) for key in each.expressions]
    keys += [key for each in lineage.query.tree.find_all(exp.Window) for key in each.args.get("partition_by") or ()]
    return keys


def _is_tested(group: _Spellings, tests: list[Filter]) -> bool:
    return any(each.names(text) for each in tests for text in group)


def _is_taken_apart(column: exp.Column) -> bool:
    """With substr or replace, the query has its own idea of the spelling."""
    user = outermost(column, *TIDYING).parent
    return isinstance(user, exp.Substring | exp.Replace | exp.RegexpReplace | exp.Length | exp.StrPosition | exp.Left)
