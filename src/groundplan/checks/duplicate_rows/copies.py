"""Tells rows that were loaded twice from rows that are equal by chance."""

from dataclasses import dataclass

from groundplan.checks.facts import Facts, columns_of
from groundplan.checks.likeness import related
from groundplan.checks.naming import vocabulary, words_in
from groundplan.core.catalog import Catalog, Table
from groundplan.core.words import is_identifier, name_parts
from groundplan.sql.keys import names_other_table
from groundplan.sql.lineage import Origin

_LOADING = vocabulary(
    "load loaded ld batch btch ingest ingested ingestion import imported etl sync synced extract extracted "
    "upload uploaded"
)
_MAYBE_LOADING = vocabulary(
    "file filename feed insert inserted export exported run received rcvd pulled fetched source src system"
)
_BEYOND_CHANCE = 4
_MOST_COPIES = 0.7  # of a table's rows; a table loaded three times over has two thirds


@dataclass(frozen=True)
class Copies:
    compared: list[str]
    """The columns in which they are equal: all but a serial number and those that describe the load."""
    loading: list[str]
    surplus: int
    reference: str | None
    """A column that names each record, and that only the copies repeat."""
    proven: bool


def copies_in(facts: Facts, catalog: Catalog, table: Table) -> Copies | None:
    rows, everything = facts.rows(table), columns_of(table)
    serial = [each for each in everything[:1] if _is_serial(facts, catalog, each)]
    loading = [each for each in everything if each not in serial and _is_about_loading(facts, each)]
    compared = [each for each in everything if each not in serial + loading]
    names = [each.column for each in compared]
    if rows < 2 or len(compared) < (3 if serial else 2) or (table.key and set(table.key) <= set(names)):
        return None
    if any(facts[each].distinct == rows for each in compared) or (distinct := facts.distinct(table, names)) == rows:
        return None
    surplus, about_load = rows - distinct, [each.column for each in loading]
    labels = (each for each in compared if is_identifier(each.column) and facts[each].distinct == distinct)
    if reference := next((e.column for e in labels if not names_other_table(catalog, table, e.column)), None):
        # In a short table of lines, an invoice's number may be unique by chance.
        is_own = distinct >= (5 if len(name_parts(reference)) == 1 or related(reference, table.name) else 30)
        # A second `received_on` may be a second instalment, and a few second batches may be split deliveries.
        doubtful = [each for each in loading if not words_in(each.column) & _LOADING - {"batch", "btch"}]
        is_own &= all(facts.kind(each) != "date" and surplus >= 10 for each in doubtful)
        return Copies(names, about_load, surplus, reference, proven=is_own and surplus <= _MOST_COPIES * rows)
    if surplus > _MOST_COPIES * rows:
        return None
    if surplus < _BEYOND_CHANCE * _by_chance(facts, compared, distinct) + 2 * len(serial):
        return None
    # Each load is free of copies, and the records carry their own date, so they are not a series of snapshots.
    has_loads = any(words_in(name) & _LOADING for name in about_load)
    is_dated = any(facts.kind(each) == "date" for each in compared)
    proven = has_loads and is_dated and surplus >= 5 and facts.distinct(table, names + about_load) == rows
    return Copies(names, about_load, surplus, None, proven)


def _is_serial(facts: Facts, catalog: Catalog, origin: Origin) -> bool:
    """A number that the database gives to whatever is inserted."""
    table = origin.table
    is_named_so = is_identifier(origin.column) or "id" in words_in(origin.column)
    if table.key != (origin.column,) and (table.key or not is_named_so):
        return False
    is_own = not names_other_table(catalog, table, origin.column)
    return is_own and facts.kind(origin) == "number" and facts.is_unique(table, [origin.column])


def _is_about_loading(facts: Facts, origin: Origin) -> bool:
    """`load_id` and `imported_at` are. `load_kg` is a measure, and in a table of runs so is `run_date`."""
    words = words_in(origin.column)
    if not words & (_LOADING | _MAYBE_LOADING) - {word.removesuffix("s") for word in name_parts(origin.table.name)}:
        return False
    if facts.kind(origin) == "date":  # a table's only date is the record's own
        return bool(words & _LOADING) or sum(facts.kind(each) == "date" for each in columns_of(origin.table)) > 1
    return facts.kind(origin) != "number" or is_identifier(origin.column) or len(name_parts(origin.column)) == 1


def _by_chance(facts: Facts, compared: list[Origin], distinct: int) -> float:
    """How many rows would be equal anyway: the pairs that agree in all columns but one, times the odds on that one."""
    expected = [0.0]
    for origin in (each for each in compared if facts[each].distinct + bool(facts[each].nulls) > 1):
        rest = facts.distinct(origin.table, [each.column for each in compared if each != origin])
        pairs = (distinct - rest) * max(1, distinct / rest / 2)
        rows = facts.rows(origin.table)
        odds = max(sum((n / rows) ** 2 for n in (*facts.counts(origin).values(), facts[origin].nulls)), 1 / rows)
        expected.append(pairs * odds / (1 - odds) if odds < 1 else 0)
    return max(expected)
