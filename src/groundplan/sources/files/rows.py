"""Splits a text file into rows of cells, each with the line it starts on."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from groundplan.core.decoding import detect_encoding
from groundplan.core.errors import SourceError
from groundplan.sources.files.options import ReadOptions
from groundplan.sources.files.part import Unsettled
from groundplan.sources.files.spellings import EXACT

MAX_LINE = 1_000_000
HEAD_ROWS = 100
PADDING = " \t\n\0\x1a\xa0\u200b\u202f\u3000\ufeff"
_DELIMITERS = ",;\t|"
_BLOCK = 1 << 16
_BINARY = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"%PDF-", b"PAR1\x15", b"SQLite format 3\0")
_SEP_LINE = re.compile(r'"?sep=([^"\n])"?[,;\t]*\n?', re.IGNORECASE)


class Row(NamedTuple):
    line: int
    cells: list[str]
    height: int = 1
    """How many lines it takes."""
    unit: str = "line"
    """What `line` counts, as the file's owner would say it: lines, a sheet's rows or records."""

    @property
    def place(self) -> str:
        return f"{self.unit} {self.line}"

    @property
    def filled(self) -> dict[int, str]:
        """The cells that hold something, by position."""
        return {index: text for index, cell in enumerate(self.cells) if (text := cell.strip(PADDING))}


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str
    delimiter: str
    quoted: bool

    def lines(self, errors: str = "strict") -> Iterator[str]:
        try:
            with self.path.open(encoding=self.encoding, errors=errors) as file:
                for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1):
                    if len(line) > MAX_LINE:
                        raise SourceError(f"line {number} is longer than the limit of {MAX_LINE:,} characters.")
                    yield line.removeprefix("\ufeff")
        except UnicodeError:
            # Decoding runs ahead of reading, so the error itself does not know its line.
            again = enumerate(self.lines("replace") if errors == "strict" else (), 1)
            number, line = next((found for found in again if "\ufffd" in found[1]), (1, ""))
            raise Unsettled(
                f"line {number} is not valid {self.encoding}: {excerpt(line)}. Set read.encoding or save it as UTF-8.",
                "encoding",
                *(name for name in ("cp1252", "cp1250", "utf-8") if not self.encoding.startswith(name)),
            ) from None

    def rows(self) -> Iterator[Row]:
        """Every row that is not empty. DuckDB's reader can neither number them nor take mixed line ends."""
        pending: list[str] = []

        def remembered() -> Iterator[str]:
            for line in self.lines():
                pending.append(line)
                yield line

        reader, start = self._split(remembered()), 1
        while True:
            try:
                cells = next(reader)
            except StopIteration:
                return
            except csv.Error:
                cells = self._split_padded(start, pending)
            if "".join(cells).strip(PADDING) and not (start == 1 and _SEP_LINE.fullmatch(pending[0])):
                yield Row(start, cells, len(pending))
            start += len(pending)
            pending.clear()

    def _split(self, lines: Iterator[str]) -> Iterator[list[str]]:
        quote = '"' if self.quoted else None
        return csv.reader(lines, delimiter=self.delimiter, quotechar=quote, skipinitialspace=True, strict=True)

    def _split_padded(self, start: int, lines: list[str]) -> list[str]:
        """Spaces after a closing quote are the one fault in quoting that has a single reading."""
        if len(lines) == 1:
            with suppress(csv.Error):
                return next(self._split(iter([re.sub(r'("(?:[^"]|"")*+") *', r"\1", lines[0])])))
        raise Unsettled(
            f"line {start} has a quote that is not closed at the end of its cell: {excerpt(lines[0])}. "
            "Correct the line, or set read.quoted to false if quotes are ordinary characters in this file.",
            "quoted",
            False,
        )


def open_text(path: Path, options: ReadOptions) -> TextFile:
    """The file with its encoding and delimiter worked out."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    usual = "\t" if path.suffix.lower() == ".tsv" else ","
    file = TextFile(path, options.encoding or encoding_of(path), usual, options.quoted is not False)
    declared = _SEP_LINE.fullmatch(next(file.lines(), ""))
    if delimiter := options.delimiter or (declared and declared[1]):
        return replace(file, delimiter=delimiter)
    fits = {delimiter: _fit(replace(file, delimiter=delimiter), options.header_row or 1) for delimiter in _DELIMITERS}
    best, second, *_ = sorted(fits, key=fits.__getitem__, reverse=True)
    if fits[best] == (0, 0):
        return file
    if fits[best] == fits[second]:
        message = f"both {best!r} and {second!r} split the lines evenly. Set read.delimiter to one of them."
        raise Unsettled(message, "delimiter", best, second)
    return replace(file, delimiter=best)


def excerpt(text: str) -> str:
    text = re.sub(r" *\n\s*", " ", text.replace(EXACT, "").strip())
    return repr(text if len(text) <= 60 else text[:60] + "…")


def encoding_of(path: Path) -> str:
    with path.open("rb") as file:
        sample = file.read(_BLOCK)
        if sample.startswith(_BINARY):
            raise SourceError(
                "this is a workbook, an archive or another binary file. "
                "Give it the suffix of its format, such as .xlsx, or export it as CSV."
            )
        if b"\0" not in sample:
            # The first accent may be anywhere. Whole lines keep characters in one piece.
            sample += file.readline(_BLOCK)
            while len(sample) < 8 * _BLOCK and (block := file.read(_BLOCK) + file.readline(_BLOCK)):
                sample += b"" if block.isascii() else block
    return detect_encoding(sample)


def _fit(file: TextFile, first_line: int) -> tuple[int, int]:
    """How many of the first rows the delimiter splits alike, and into how many cells."""
    widths: list[int] = []
    with suppress(SourceError):  # Reported when the file is read with the delimiter that wins.
        for row in islice((row for row in file.rows() if row.line >= first_line), HEAD_ROWS):
            widths.append(len(row.cells))
    rows, width = max(((rows, width) for width, rows in Counter(widths).items() if width > 1), default=(0, 0))
    stray = rows > 0 and widths[0] == 1 and (rows == 1 or 3 * rows < len(widths))
    return (0, 0) if stray else (rows, width)
