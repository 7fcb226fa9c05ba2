"""Which of a column's values are not among the keys that it is joined to, and whether another spelling would be."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any

from groundplan.checks.facts import Facts
from groundplan.checks.subject import Subject
from groundplan.core.words import quote
from groundplan.sql.dialects import table_sql
from groundplan.sql.keys import names_other_table
from groundplan.sql.lineage import Origin
from groundplan.sql.parse import Edit
from groundplan.sql.reading import literal, name_in, reading

_CASE = "upper(trim(CAST({0} AS TEXT)))"
_PUNCTUATION = reduce(lambda text, mark: f"replace({text}, '{mark}', '')", " -_/+()", _CASE)
_ZEROS = f"ltrim(replace({_PUNCTUATION} || '.', '.0.', '.'), '0')"  # 7, 007 and 7.0
_PREFIX = re.compile(r"\s*([A-Za-z#]{1,8})[ _/-]?\d+\s*")


@dataclass(frozen=True)
class Fold:
    """A form in which keys that were written differently come out the same."""

    sql: str
    what: str
    rows: int
    example: tuple[Any, Any]
    proven: bool


def is_reference(subject: Subject, origin: Origin, keys: list[Origin]) -> bool:
    """Whether each of its values should be among the keys. A list of some of the things, used as a filter, has none."""
    facts, catalog = subject.facts, subject.tables.catalog()
    declared = {key.table.lower() for key in origin.table.foreign_keys if origin.column in key.columns}
    if any(key.table.name.lower() in declared for key in keys):
        return True
    if not all(
        facts.is_unique(key.table, [key.column]) and not names_other_table(catalog, key.table, key.column)
        for key in keys
    ):
        return False
    return not facts.is_unique(origin.table, [origin.column]) or names_other_table(catalog, origin.table, origin.column)


def unmatched(facts: Facts, origin: Origin, keys: list[Origin]) -> list[Any]:
    """Some of the values that no key equals, the commonest first."""
    name = quote(origin.column)
    strays = f"FROM {table_sql(origin.table)} WHERE {is_absent(facts, name, origin, keys)}"
    return [value for (value,) in facts.ask(f"SELECT {name} {strays} GROUP BY 1 ORDER BY COUNT(*) DESC, 1 LIMIT 100")]


def is_absent(facts: Facts, value: str, origin: Origin, keys: list[Origin], form: str | None = None) -> str:
    """SQL that is true where `value` is not NULL and matches no key."""
    form = form or ("CAST({0} AS TEXT)" if _needs_cast(facts, origin, keys) else "{0}")
    listed = " UNION ALL ".join(
        f"SELECT {form.format(quote(key.column))} FROM {table_sql(key.table)} WHERE {quote(key.column)} IS NOT NULL"
        for key in keys
    )
    return f"{value} IS NOT NULL AND {form.format(value)} NOT IN ({listed})"


def best_fold(facts: Facts, origin: Origin, keys: list[Origin], strays: list[Any]) -> Fold | None:
    """The mildest that matches the most rows, and leaves different keys different."""
    if all(facts[each].kind != "text" for each in (origin, *keys)):
        return None
    name, best = quote(origin.column), None
    missed = f"FROM {table_sql(origin.table)} WHERE {is_absent(facts, name, origin, keys)}"
    missed += f" AND trim(CAST({name} AS TEXT)) <> ''"
    for sql, what, is_prefix in _forms(facts, keys, strays):
        found = f"{missed} AND NOT ({is_absent(facts, name, origin, keys, sql)})"
        ((rows, example),) = facts.ask(f"SELECT COUNT(*), MIN({name}) {found}")
        if rows <= (best.rows if best else 0):
            continue
        folded = _folded_keys(facts, origin, keys, sql, [table_sql(key.table) for key in keys])
        its_key = f"MIN(CASE WHEN _folded = {sql.format(literal(example))} THEN _key END)"
        ((clashes, key),) = facts.ask(f"SELECT COUNT(*) - COUNT(DISTINCT _folded), {its_key} FROM ({folded}) AS k")
        if not clashes:
            # Among serial numbers, any prefixed number finds a match. It must be the one prefix, and match throughout.
            is_lone = len(set(_prefixes(strays)) - {""}) <= 1
            proven = not is_prefix or (is_lone and rows >= 0.9 * facts.number(f"SELECT COUNT(*) {missed}"))
            best = Fold(sql, what, rows, (example, key), proven)
    return best


def matched_by(subject: Subject, origin: Origin, keys: list[Origin], fold: Fold) -> list[Edit]:
    """Edits that read the column as the keys spell it."""
    query, name = subject.query, quote(origin.column)
    folded = _folded_keys(subject.facts, origin, keys, fold.sql, [name_in(query, key.table) for key in keys])
    own = f"CAST({name} AS TEXT)" if _needs_cast(subject.facts, origin, keys) else name
    tail = f"LEFT JOIN ({folded}) AS _keys ON _folded = {fold.sql.format(name)}"
    return reading(query, origin.table, {origin.column: f"COALESCE(_key, {own})"}, tail)


def _folded_keys(facts: Facts, origin: Origin, keys: list[Origin], form: str, tables: list[str]) -> str:
    plain = "CAST({0} AS TEXT)" if _needs_cast(facts, origin, keys) else "{0}"
    return " UNION ".join(
        f"SELECT DISTINCT {plain.format(name)} AS _key, {form.format(name)} AS _folded "
        f"FROM {table} WHERE {name} IS NOT NULL"
        for name, table in zip((quote(key.column) for key in keys), tables, strict=True)
    )


def _needs_cast(facts: Facts, origin: Origin, keys: list[Origin]) -> bool:
    """Only SQLite compares a list of text with numbers or dates."""
    types = {c.type for each in (origin, *keys) for c in each.table.columns if c.name == each.column}
    return facts.dialect.name != "sqlite" and len(types) > 1 and "VARCHAR" in types


def _forms(facts: Facts, keys: list[Origin], strays: list[Any]) -> Iterator[tuple[str, str, bool]]:
    yield _CASE, "case or padding", False
    if any(str(value).strip().startswith("-") for value in strays):
        return  # -1 is not 1
    yield _PUNCTUATION, "punctuation", False
    yield _ZEROS, "leading or trailing zeros", False
    theirs = set(_prefixes([end for key in keys for end in (facts[key].low, facts[key].high)]))
    if len(theirs) == 1 and (prefix := theirs.pop() or next(filter(None, _prefixes(strays)), "")):
        yield f"ltrim({_PUNCTUATION}, '{prefix}0')", f"the prefix {prefix}", True


def _prefixes(values: list[Any]) -> list[str]:
    return [match[1].upper() if (match := _PREFIX.fullmatch(str(value))) else "" for value in values]
