"""JSON and JSON Lines: a row for each object, and a column for each key."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from groundplan.core.errors import SourceError
from groundplan.core.watch import Watch
from groundplan.core.words import listing, whole_characters
from groundplan.sources.files.json.shapes import Keys, tables_in
from groundplan.sources.files.json.stream import values_in
from groundplan.sources.files.layout import MAX_COLUMNS, find_table
from groundplan.sources.files.part import OptionsOf, Part, Target
from groundplan.sources.files.rows import Row, encoding_of
from groundplan.sources.files.spellings import as_text
from groundplan.sources.files.table import create_table

Records = Callable[[], Iterable[Any]]
"""Called twice: the columns are known only after the last record."""


def parts(path: Path, options_of: OptionsOf, watch: Watch) -> Iterator[Part]:
    given = options_of("").encoding
    encoding = given or encoding_of(path)
    guessed = not given and not encoding.startswith("utf")
    notices = [f"Read the text as {encoding}. If letters look wrong, set read.encoding."] * guessed
    match list(islice(values_in(path, encoding), 2)):
        case [(dict(document), False)] if path.suffix.lower() == ".json":
            tables = tables_in(document)
            for keys, records in tables.items():
                found = [f"Read the records under {'.'.join(keys)!r}."] * bool(keys)
                label = whole_characters("_".join(keys)) if len(tables) > 1 else ""
                yield Part(partial(_create, partial(iter, records), notices + found), label)
        case _:
            yield Part(partial(_create, lambda: (value for value, _ in values_in(path, encoding)), notices))


def _create(records: Records, known: list[str], target: Target) -> list[str]:
    target.options.refuse("JSON", "range", "delimiter", "quoted")
    notices = list(known)
    if isinstance(next(iter(records()), None), list):
        header, body = find_table(_arrays(records()), target.options, notices)
    else:
        target.options.refuse("JSON objects", "header_row", "ragged_rows", "footnotes")
        columns = _columns(target.watch.over(records(), f"Finding the columns of {target.table}", "record"), notices)
        header = Row(0, [whole_characters("_".join(keys)) or "_" for keys in columns], 1, "record")
        body = _objects(records(), columns)
    more = create_table(target, header, body, points=True)
    return notices + more


def _columns(records: Iterable[Any], notices: list[str]) -> list[Keys]:
    """In the order in which they first appear."""
    filled: dict[Keys, bool] = {}
    lists: dict[str, None] = {}
    first = None
    for number, record in enumerate(records, 1):
        if record is None:
            continue
        first = record if first is None else first
        if isinstance(record, list) or isinstance(record, dict) != isinstance(first, dict):
            raise SourceError(f"record {number} is not of the same kind as the first. Each must be an object.")
        for keys, value in _cells(record):
            filled[keys] = filled.get(keys) or value is not None
            if isinstance(value, list):
                lists[repr("_".join(keys))] = None
        if len(filled) > MAX_COLUMNS:
            raise SourceError(f"its records have more than {MAX_COLUMNS:,} different keys, which is the limit.")
    if not filled:
        raise SourceError("it holds no records.")
    if lists:
        notices.append(f"Kept the lists in {listing(list(lists), 5)} as JSON text.")
    # A null where other records have an object is no column of its own.
    parents = {keys[:length] for keys in filled for length in range(len(keys))}
    return [keys for keys in filled if filled[keys] or keys not in parents]


def _cells(record: Any, path: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    if not isinstance(record, dict):
        yield ("value",), record
        return
    for key, value in record.items():
        if isinstance(value, dict) and value:
            yield from _cells(value, (*path, key))
        else:
            yield (*path, key), None if value == {} else value


def _objects(records: Iterable[Any], columns: list[Keys]) -> Iterator[Row]:
    for number, record in enumerate(records, 1):
        cells = dict(_cells(record))
        if any(texts := [as_text(cells.get(keys)) for keys in columns]):
            yield Row(number, texts, 1, "record")


def _arrays(records: Iterable[Any]) -> Iterator[Row]:
    for number, record in enumerate(records, 1):
        if not isinstance(record, list):
            raise SourceError(f"record {number} is not an array, as the first is.")
        if (row := Row(number, list(map(as_text, record)), 1, "record")).filled:
            yield row
