"""CSV and TSV."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from groundplan.core.watch import Watch
from groundplan.sources.files.doubts import Doubtful
from groundplan.sources.files.layout import find_table
from groundplan.sources.files.part import OptionsOf, Part, Target
from groundplan.sources.files.rows import Row, open_text
from groundplan.sources.files.table import create_table


def parts(path: Path, options_of: OptionsOf, watch: Watch) -> Iterator[Part]:
    yield Part(partial(_create, path))


def _create(path: Path, target: Target) -> list[str]:
    options = target.options
    options.refuse("a text file", "range")
    file = open_text(path, options)
    notices = []
    if not options.encoding and not file.encoding.startswith("utf"):
        notices.append(f"Read the text as {file.encoding}. If letters look wrong, set read.encoding.")
    header, body = find_table(file.rows(), options, notices)
    if options.quoted is None:
        body = _watched(body, file.delimiter, notices)
    more = create_table(target, header, body, points=file.delimiter == ",")
    return notices + more


def _watched(rows: Iterable[Row], delimiter: str, notices: list[str]) -> Iterator[Row]:
    """Notes the first place where stray quotes may have made one well-formed row out of several."""
    doubt = None
    for row in rows:
        if row.height > 1 and len(row.cells) > 1 and not doubt:
            lines = delimiter.join(row.cells).split("\n")
            if all(line.count(delimiter) == len(row.cells) - 1 for line in lines):
                doubt = f"lines {row.line} to {row.line + row.height - 1}"
        yield row
    if doubt:
        hint = "If they are stray, set read.quoted to false. If not, set it to true."
        notices.append(Doubtful.of("quotes", f"Quotes join {doubt} into one row.", hint))
