"""`duplicate_rows`: the same records were loaded twice, or are in both halves of a union."""

import re
from collections.abc import Iterator
from itertools import combinations

from sqlglot import exp

from groundplan.checks.duplicate_rows.copies import Copies, copies_in
from groundplan.checks.split_table.siblings import looks_alike, shared_keys, shared_rows
from groundplan.checks.subject import Issue, Subject
from groundplan.core.catalog import Table
from groundplan.core.words import counted, listing, quote
from groundplan.sql.clauses import aggregates, branches, enclosing
from groundplan.sql.keys import key_of
from groundplan.sql.lineage import Origin
from groundplan.sql.reading import name_in, reading, same_names

_ABOUT_COPIES = re.compile(r"duplicat|twice|re-?load|repeated|\braw\b")


def check(subject: Subject) -> Iterator[Issue]:
    for table in subject.lineage.tables:
        if copies := copies_in(subject.facts, subject.tables.catalog(), table):
            yield from _within(subject, table, copies)
    for union in subject.query.tree.find_all(exp.Union):
        if not union.args.get("distinct") and not isinstance(union.parent, exp.Union):
            alone = (sources for each in branches(union) if len(sources := subject.lineage.sources(each)) == 1)
            for pair in combinations([source.table for (source,) in alone if source.table], 2):
                yield from _across(subject, *pair) if looks_alike(*pair) else ()


def _within(subject: Subject, table: Table, copies: Copies) -> Iterator[Issue]:
    uses = subject.lineage.uses
    if any(uses(Origin.of(table, name)) for name in copies.loading):
        return  # the query tells the loads apart
    compared = ", ".join(map(quote, copies.compared))
    first = {name: f"MIN({quote(name)})" for name in table.column_names if name not in copies.compared}
    if (trial := subject.trial(reading(subject.query, table, first, f"GROUP BY {compared}"))) is None:
        return
    apart = f", apart from {listing(list(first))}" if first else ""
    cause = f"{table.name} has {counted(copies.surplus, 'row')} identical to another{apart}."
    said = cause, "with each once", f"If they are copies, read SELECT DISTINCT {compared} FROM {table.name}."
    # Which of two ids is the real one matters to whatever refers to them.
    uses_ids = any(not enclosing(column, exp.Count) for name in first for column in uses(Origin.of(table, name)))
    if copies.proven and not uses_ids and not _looks_for_them(subject, table, copies):
        yield trial.repair(*said, "Now reading each once.")
    else:
        yield trial.issue(*said)


def _looks_for_them(subject: Subject, table: Table, copies: Copies) -> bool:
    lineage = subject.lineage
    counting = [select for select in lineage.selects if any(isinstance(a, exp.Count) for a in aggregates(select))]
    keys = [key for select in counting for key in lineage.group_keys(select)]
    keys += [key for each in subject.query.tree.find_all(exp.Distinct) for key in each.expressions]
    by_reference = any(
        each == Origin.of(table, copies.reference or "") for key in keys for each in lineage.origins(key)
    )
    return by_reference or any(s.args.get("having") for s in counting) or bool(_ABOUT_COPIES.search(subject.purpose))


def _across(subject: Subject, table: Table, other: Table) -> Iterator[Issue]:
    """Two tables may number their rows separately, so keys alone show nothing unless one is declared the archive."""
    names = same_names(table, other)
    key = key_of(subject.tables.catalog(), table, subject.facts.profile(table))
    if len(key) != 1 or key[0] not in names or not (keys := shared_keys(subject, table, other, names)):
        return
    rows = shared_rows(subject, table, other, names)
    if not rows and other.name.lower() not in map(str.lower, table.conventions.archive or ()):
        return
    own = f"SELECT {quote(key[0])} FROM {name_in(subject.query, table)} WHERE {quote(key[0])} IS NOT NULL"
    their = quote(names[key[0]])
    if trial := subject.trial(reading(subject.query, other, tail=f"WHERE {their} IS NULL OR {their} NOT IN ({own})")):
        what = counted(rows, "row") if rows == keys else f"{counted(keys, 'value')} of {key[0]}"
        cause = f"{table.name} and {other.name} have {what} in common, which UNION ALL takes twice."
        said = cause, "with each once", f"Leave out of {other.name} the rows whose {key[0]} is in {table.name}."
        is_whole = not any(each.args.get("where") for each in subject.lineage.selects if _reads(subject, each, table))
        yield trial.repair(*said, "Now reading each once.") if rows == keys and is_whole else trial.issue(*said)


def _reads(subject: Subject, select: exp.Select, table: Table) -> bool:
    return any(source.table is table for source in subject.lineage.sources(select))
