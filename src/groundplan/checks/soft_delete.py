"""`soft_delete`: rows that are marked as deleted, void or test data are counted.

Whether they should be is a matter of meaning, so this is repaired only by the configuration's `live`.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from groundplan.checks.contrast import shown
from groundplan.checks.facts import Facts, columns_of
from groundplan.checks.filters import filters
from groundplan.checks.grain import finest, leads_to
from groundplan.checks.subject import Issue, Subject
from groundplan.core.catalog import Table
from groundplan.core.words import counted, listing, name_parts, quote
from groundplan.sql.clauses import aggregates, is_negated
from groundplan.sql.conventions import live_columns
from groundplan.sql.dialects import table_sql
from groundplan.sql.lineage import Origin
from groundplan.sql.reading import literals, reading

_GONE = re.compile(
    r"(soft)?del(eted?|etion)?|dlt|dltd|void(ed)?|removed|purged|erased|discarded|trashed|tombstoned?|retracted|"
    r"test|dummy|duplicate|invalid|reversed|superseded"
)
_ENDED = re.compile(r"cancell?(ed|ation)?|canc|archived|inactive|disabled|obsolete|hidden|spam")
_LIVE = re.compile(r"active|actv|act|live|valid|current|enabled")
_FILLER = {
    "is",
    "was",
    "flag",
    "flg",
    "fl",
    "ind",
    "indicator",
    "yn",
    "bit",
    "marked",
    "as",
    "for",
    "row",
    "record",
    "rec",
    "data",
}
_WHEN = {"at", "on", "date", "dt", "ts", "time", "timestamp", "utc", "by", "reason", "when", "dttm"}
_STATE = {"status", "state", "stat", "sts", "st", "lifecycle", "disposition", "flag", "flg"}
_YES, _NO = {"1", "y", "yes", "t", "true", "x", "d", "-1"}, {"0", "n", "no", "f", "false", "", "i"}


@dataclass(frozen=True)
class Marker:
    origins: list[Origin]
    live: str
    """True of the rows that count."""
    what: str
    certain: bool
    """Deleted or void, rather than cancelled, which is something that happened."""


def check(subject: Subject) -> Iterator[Issue]:
    for table in subject.lineage.tables:
        for marker in _markers(subject, table):
            if not _is_dealt_with(subject, marker):
                yield from _report(subject, table, marker)


def _report(subject: Subject, table: Table, marker: Marker) -> Iterator[Issue]:
    live = subject.facts.number(f"SELECT COUNT(*) FROM {table_sql(table)} WHERE {marker.live}")
    if not 0 < live < (rows := subject.facts.rows(table)):
        return
    if (trial := subject.trial(reading(subject.query, table, tail=f"WHERE {marker.live}"))) is None:
        return
    cause = (
        f"The query includes rows of {table.name} where {marker.what} ({rows - live:,} of its {counted(rows, 'row')})."
    )
    hint = f"If they do not count, add `{marker.live}`"
    if not table.conventions.live:
        hint += f" or set `{subject.setting(table, 'live', json.dumps(marker.live))}`; if they do, set that to true"
    matters = marker.certain and _is_counted(subject, table)
    yield trial.issue(cause, "without them", f"{hint}.", "warning" if matters else "note")


def _markers(subject: Subject, table: Table) -> Iterator[Marker]:
    if isinstance(live := table.conventions.live, str):
        yield Marker(live_columns(table, subject.query.dialect.name), live, f"the configured `{live}` fails", True)
    elif live is None:
        yield from filter(None, (_marker(subject.facts, origin) for origin in columns_of(table)))


def _marker(facts: Facts, origin: Origin) -> Marker | None:
    parts, name = name_parts(origin.column), quote(origin.column)
    parts = re.findall(r"^is(?=del|void|test|activ|canc)|.+", parts[0]) if len(parts) == 1 else parts
    words = [part for part in parts if part not in _FILLER]
    gone, ended = (any(map(pattern.fullmatch, words)) for pattern in (_GONE, _ENDED))
    alive = bool(words and _LIVE.fullmatch(words[-1])) and len(words) <= 2
    if not (gone or ended or alive or _STATE & set(parts)) or not facts[origin].distinct:
        return None
    counts = facts.counts(origin) if facts[origin].distinct <= 30 else {}
    texts = {value: str(value).strip().lower().removesuffix(".0") for value in counts}
    if (gone or ended or alive) and texts and set(texts.values()) <= _YES | _NO:
        dead = [value for value, text in texts.items() if text in (_NO if alive else _YES)]
        is_minority = 2 * sum(counts[value] for value in dead) < facts.rows(origin.table)
        return _of_values(origin, dead, gone or (alive and is_minority))
    # `test_date` and `del_date` are ordinary columns. `deleted_at` is a verb, and is mostly empty.
    is_verb = any(word.endswith(("ed", "void", "deletion", "delete")) for word in words)
    if (gone or ended) and _WHEN & set(words) and facts[origin].nulls + counts.get("", 0) > 0:
        is_rare = 3 * facts.filled(origin) < facts.rows(origin.table) and words[0] in ("del", "dlt", "dltd")
        empty = f"{name} IS NULL" + f" OR {name} = ''" * (facts[origin].low == "")
        return Marker([origin], empty, f"{origin.column} is set", gone) if is_verb or is_rare else None
    if not _STATE & set(parts):
        return None
    letters = ("d", "x", "v") if {"rec", "record", "row"} & set(parts) else ()
    if dead := [
        v for v, text in texts.items() if text in letters or (_GONE.fullmatch(text) and (letters or text != "del"))
    ]:
        return _of_values(origin, dead, True)
    return _of_values(origin, [value for value, text in texts.items() if re.match("cancel", text)], False)


def _of_values(origin: Origin, dead: list[object], certain: bool) -> Marker | None:
    name = quote(origin.column)
    what = f"{origin.column} is {listing([shown(value) for value in dead], last='or')}"
    return Marker([origin], f"({name} IS NULL OR {name} NOT IN ({literals(dead)}))", what, certain) if dead else None


def _is_dealt_with(subject: Subject, marker: Marker) -> bool:
    """A query that names the column knows of it, unless it only leaves out some of several states."""
    for origin in marker.origins:
        for column in subject.lineage.mentions.get(origin, ()):
            tests = list(filters(subject, column))
            is_state = subject.facts[origin].kind == "text" and subject.facts[origin].distinct > 2
            if not (is_state and tests and all(is_negated(each.test) for each in tests)):
                return True
    return False


def _is_counted(subject: Subject, table: Table) -> bool:
    """A live order from a customer who has since been deleted is still an order."""
    lineage = subject.lineage
    for select in lineage.selects:
        for source in (each for each in lineage.sources(select) if each.table and each.table.name == table.name):
            if not any(other is not source and leads_to(subject, [other], source) for other in lineage.sources(select)):
                return True
            if finest(subject, select) is source or any(lineage.sources_in(a) == {source} for a in aggregates(select)):
                return True
    return False
