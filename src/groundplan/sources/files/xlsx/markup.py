"""What calamine does not tell of a sheet. It gives an error, or a formula with no value, as an empty cell."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from xml.parsers import expat

from groundplan.sources.files.xlsx.formats import currency_of, is_code_format

_OWN_SUM = r"(?i)\+?(?:SUBTOTAL\(|(?:SUM|AVERAGE|MEDIAN|COUNTA?|MIN|MAX)\(\$?{0}\$?\d+[:,]\$?{0}\$?\d+)"


@dataclass
class Markup:
    """Lines are counted from 1, as the sheet shows them, and columns from 0."""

    height: int = 0
    width: int = 0
    errors: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    """By line and column, such as #DIV/0!."""
    codes: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    """By line and column, a format that shows leading zeros."""
    uncalculated: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    """By line, the columns of formulas that have no value."""
    sums: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    """By line, the columns of formulas that add up or otherwise summarise their own column."""
    currencies: dict[int, set[str]] = field(default_factory=lambda: defaultdict(set))
    """By column, the signs that its formats show."""
    hidden: list[int] = field(default_factory=list)


@cache
def column_number(letters: str) -> int:
    return (column_number(letters[:-1]) + 1) * 26 + ord(letters[-1].upper()) - ord("A") if letters else -1


def column_letters(number: int) -> str:
    return column_letters(number // 26 - 1) + chr(ord("A") + number % 26) if number >= 0 else ""


def scan(xml: Iterable[bytes], formats: dict[str, str], uncalculated: bool) -> Markup:
    """With `uncalculated`, a column of formulas that are all 0 holds what its writer put in place of values."""
    scanner = _Scanner(formats)
    for block in xml:
        scanner.parser.Parse(block)
    scanner.parser.Parse(b"", True)
    scanner.end_cell()
    for column, lines in scanner.zeros.items():
        for line in lines if uncalculated and column not in scanner.calculated else ():
            scanner.found.uncalculated[line].append(column)
    return scanner.found


class _Scanner:
    """Text is collected only from formulas and errors, which keeps a plain sheet to one call for each element."""

    def __init__(self, formats: dict[str, str]) -> None:
        self.found = Markup()
        self.zeros: dict[int, list[int]] = defaultdict(list)
        self.calculated: set[int] = set()
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self._start
        self._codes = {style: code for style, code in formats.items() if is_code_format(code)}
        self._signs = {style: sign for style, code in formats.items() if (sign := currency_of(code))}
        self._line, self._column = 0, -1
        self._cell: dict[str, str] = {}
        self._texts: dict[str, list[str]] = {}

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if ":" in tag:
            tag = "" if tag.startswith("xm:") else tag.partition(":")[2]  # xm:f is a rule's formula, not a cell's
        if tag == "c":
            if self._texts:
                self.end_cell()
            self._cell = attributes
            name = attributes.get("r")
            self._column = column_number(name.rstrip("0123456789")) if name else self._column + 1
        elif tag in ("v", "f", "is"):
            self._content(tag)
        elif tag == "row":
            self.end_cell()
            self._line, self._column = int(attributes.get("r", self._line + 1)), -1
            if attributes.get("hidden") in ("1", "true"):
                self.found.hidden.append(self._line)
        elif tag != "t" and self._texts:
            self.end_cell()

    def _content(self, tag: str) -> None:
        found, style = self.found, self._cell.get("s", "0")
        if self._line > found.height:
            found.height = self._line
        if self._column >= found.width:
            found.width = self._column + 1
        if style in self._codes:
            found.codes[self._line][self._column] = self._codes[style]
        elif style in self._signs and self._cell.get("t", "n") == "n":
            found.currencies[self._column].add(self._signs[style])
        if tag == "f" or self._texts or self._cell.get("t") == "e":
            self.parser.CharacterDataHandler = self._texts.setdefault(tag, []).append

    def end_cell(self) -> None:
        texts = {tag: "".join(pieces).strip() for tag, pieces in self._texts.items()}
        self._texts, self.parser.CharacterDataHandler = {}, None
        line, column, kind, value = self._line, self._column, self._cell.get("t"), texts.get("v")
        if kind == "e" and value:
            self.found.errors[line][column] = value
        if "f" not in texts:
            return
        if re.match(_OWN_SUM.format(column_letters(column)), texts["f"]):
            self.found.sums[line].append(column)
        if not value and "is" not in texts and (value is None or kind != "str"):  # Empty text is a result.
            self.found.uncalculated[line].append(column)
        elif value == "0":
            self.zeros[column].append(line)
        else:
            self.calculated.add(column)
