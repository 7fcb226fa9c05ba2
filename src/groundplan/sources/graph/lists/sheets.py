"""Reads files as any source of tables is read, but with ids and labels kept as they are written."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from groundplan.core.errors import SourceError
from groundplan.core.watch import Watch
from groundplan.core.words import quote
from groundplan.sources.files import READERS, ReadOptions
from groundplan.sources.files.header import column_names
from groundplan.sources.files.layout import split_at_header
from groundplan.sources.files.loading import FileLoader
from groundplan.sources.files.rows import open_text
from groundplan.sources.graph.draft import MAX_ELEMENTS, too_large
from groundplan.sources.graph.forms import header_files
from groundplan.sources.graph.lists.cells import is_read_as_text
from groundplan.sources.graph.lists.header import Field, fields_of
from groundplan.sources.loaded import writable


@dataclass
class Sheet:
    file: str
    stem: str
    fields: list[Field]
    columns: dict[Field, list[Any]]
    notices: list[str]

    def of(self, role: str) -> list[Field]:
        return [field for field in self.fields if field.kind == role]


def sheets(loader: FileLoader, folder: Path, watch: Watch) -> Iterator[Sheet]:
    headers, total = header_files(loader.files.values()), 0
    with TemporaryDirectory(dir=folder) as scratch, writable(Path(scratch, "lists.duckdb"), loader.memory_mb) as held:
        for name, path in loader.files.items():
            if path in headers.values():
                continue
            options, fields = _planned(path, headers.get(path), loader.settings.get(name.lower(), ReadOptions()))
            settings: Mapping[str, ReadOptions] = {**loader.settings, name.lower(): options}
            for table in replace(loader, files={name: path}, settings=settings).load(held, watch.emit):
                if table.problem:  # without it, the others would seem to be the whole graph
                    raise SourceError(table.problem)
                found = held.execute(f"FROM {quote(table.name)} LIMIT {MAX_ELEMENTS + 1 - total}")
                names, rows = [column[0] for column in found.description], found.fetchall()
                held.execute(f"DROP TABLE {quote(table.name)}")
                if (total := total + len(rows)) > MAX_ELEMENTS:
                    raise too_large()
                sheet = table.name.removeprefix(name).lstrip("_")
                own = {field.column: field for field in fields or fields_of(names, names, sheet or path.stem)}
                if path in headers and not own.keys() >= set(names):
                    raise SourceError(f"{path.name} has more columns than {headers[path].name} names.")
                columns = {own.get(each, Field(each, each)): [row[at] for row in rows] for at, each in enumerate(names)}
                typed = tuple(f"Kept column {field.column!r} as text" for field in columns if field.kind)
                notices = [f"{path.name}: {notice}" for notice in table.notices if not notice.startswith(typed)]
                place = f"{path.name} ({sheet})" if sheet else path.name
                yield Sheet(place, sheet or path.stem, list(columns), columns, notices)


def _planned(path: Path, header: Path | None, options: ReadOptions) -> tuple[ReadOptions, list[Field] | None]:
    """How to read a file of text, given its header. Other formats have types of their own."""
    if READERS.get(path.suffix.lower(), "delimited") == "delimited":
        with suppress(SourceError, OSError):  # the loader meets the same fault, and says how to settle it
            first = ReadOptions(header_row=1) if header else options
            headers = column_names(split_at_header(open_text(header or path, first).rows(), first, [])[0])
            columns = [f"column_{at + 1}" for at in range(len(headers))] if header else headers
            fields = fields_of(columns, headers, path.stem)
            text = (*options.text_columns, *(field.column for field in fields if is_read_as_text(field)))
            return options.model_copy(update={"text_columns": text} | ({"header_row": 0} if header else {})), fields
    return options, None
