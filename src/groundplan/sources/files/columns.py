"""Decides each column's type from the shapes of its cells."""

import re
from dataclasses import dataclass

from groundplan.core.words import name_parts
from groundplan.sources.files.doubts import Doubtful
from groundplan.sources.files.options import ReadOptions
from groundplan.sources.files.part import Unsettled
from groundplan.sources.files.spellings import (
    DATE,
    DATE_ORDERS,
    DECIMALS,
    EXACT,
    ISO_DATE,
    UNIT,
    as_number,
    as_timestamp,
    unquoted,
)
from groundplan.sources.files.survey import Shape

_NUMERIC = {"integer", "number"}
_PLAIN_NUMBER = r"-?\d+(\.\d+)?"
_SHORT_YEAR = re.compile(r"(?!\d{4}).*\D\d\d")


class _StaysText(Exception):
    """Why a column of numbers or dates cannot be converted."""


@dataclass(frozen=True)
class Column:
    name: str
    cell: str
    """SQL for its text."""
    shapes: list[Shape]

    @property
    def values(self) -> list[Shape]:
        return [shape for shape in self.shapes if shape.kind != "missing"]

    @property
    def ways(self) -> set[str]:
        """The decimal marks or date orders that read every value."""
        return set.intersection(*(set(shape.fits) for shape in self.values)) if self.values else set()

    @property
    def text(self) -> str:
        """SQL for it as a column of text."""
        has_numbers = any(shape.example.startswith(EXACT) for shape in self.shapes)
        sql = f"ltrim({self.cell}, '{EXACT}')" if has_numbers else self.cell
        return f"nullif({unquoted(sql)}, '')" if any(shape.kind == "quoted" for shape in self.shapes) else sql

    def is_all(self, pattern: str) -> bool:
        return all(re.fullmatch(pattern, shape.example) for shape in self.shapes)


class Typist:
    """Writes the SQL that converts each column, and collects notices of whatever that takes for granted."""

    def __init__(self, columns: list[Column], points: bool, options: ReadOptions) -> None:
        self.points, self.options = points, options
        self.notices: list[str] = []
        # A column that can be read in only one way shows the file's habit, which settles the others.
        typed = [_likely(column) for column in columns if column.name not in options.text_columns]
        self.habits = {way for ways in typed if len(ways) == 1 for way in ways} | ({"."} if points else set())

    def convert(self, column: Column) -> str:
        if column.name in self.options.text_columns:
            return column.text
        kinds = {shape.kind for shape in column.values}
        try:
            if kinds == {"boolean"}:
                sql = f"CASE lower({column.cell}) WHEN 'true' THEN true WHEN 'false' THEN false END"
            elif kinds == {"date"}:
                sql = self._date(column)
            elif kinds and _is_named_as_date(column.name) and all(shape.recent for shape in column.values):
                self.notices.append(f"Read {column.name!r} as a spreadsheet's day numbers, such as {column.values[0]}.")
                sql = f"DATE '1899-12-30' + TRY_CAST({column.cell} AS INTEGER)"
            elif kinds and kinds <= _NUMERIC:
                sql = self._number(column)
            else:
                return _text(column)
        except _StaysText as reason:
            self.notices.append(f"Kept column {column.name!r} as text: {reason}.")
            return column.text
        for shape in column.shapes:
            if shape.kind == "missing":
                self.notices.append(f"Read {shape.cells} of the cells in {column.name!r} as missing, such as {shape}.")
        return sql

    def _number(self, column: Column) -> str:
        units = {"".join(re.findall(UNIT, shape.example)): shape for shape in reversed(column.values)}
        if "%" not in units:
            units.pop("", None)  # A currency sign is often on some rows only; 5 beside 5% has two readings.
        if len(units) > 1:
            raise _StaysText(f"it mixes units, as in {' and '.join(map(str, units.values()))}")
        decimal = self._choose(column, "decimal", self.options.decimal, DECIMALS)
        for unit, shape in units.items():
            reading = "as fractions, so that 50% is 0.5" if unit == "%" else f"without their {unit} sign"
            self.notices.append(f"Read the values of {column.name!r} {reading}, such as {shape}.")
        if column.ways == {","} and "." in self.habits and not self.options.decimal:
            self.notices.append(f"Read the comma in {column.name!r} as a decimal mark, unlike the rest of the file.")
        whole = not any(re.search(rf"[{decimal}%{EXACT}]|\d[eE][-+\d]", shape.example) for shape in column.values)
        sql = column.cell if decimal == "." and column.is_all(_PLAIN_NUMBER) else as_number(column.cell, decimal)
        return f"{sql}::{'BIGINT' if whole else 'DOUBLE'}"

    def _date(self, column: Column) -> str:
        parts = [(shape, re.findall(f"{DATE}$", shape.example)[0]) for shape in column.values]
        zoned = {bool(zone): shape for shape, (_, _, zone) in reversed(parts)}
        if len(zoned) > 1:
            raise _StaysText(f"{zoned[True]} has a time zone and {zoned[False]} has none")
        order = self._choose(column, "date_order", self.options.date_order, DATE_ORDERS)
        if any(zone.startswith(("+", "-")) for _, (_, _, zone) in parts):
            self.notices.append(f"Converted the times in {column.name!r} to UTC.")
        if any(_SHORT_YEAR.fullmatch(day) for _, (day, _, _) in parts):
            self.notices.append(f"Read {column.name!r} in {order} order, with two-digit years as 1969 to 2068.")
        typed = [shape for shape, (day, _, _) in parts if re.fullmatch(r"\d\d?\W\d\d?\W\d+", day)]
        if typed and typed[0].unit == "row" and any(re.fullmatch(ISO_DATE, shape.example) for shape in column.values):
            cause = (
                f"{column.name!r} mixes dates with text such as {typed[0]}. That is how a spreadsheet leaves dates "
                "that it took in the wrong order, so check whether the others have day and month swapped."
            )
            hint = "Then enter them all as dates."
            self.notices.append(Doubtful.of("dates", cause, hint, column=column.name))
        timed = any(clock for _, (_, clock, _) in parts)
        sql = column.cell if column.is_all(ISO_DATE) else as_timestamp(column.cell, order)
        return f"({sql})::{'TIMESTAMP' if timed else 'DATE'}"

    def _choose(self, column: Column, setting: str, given: str | None, choices: tuple[str, ...]) -> str:
        """The one way to read the column. Refuses if there are two."""
        ways = column.ways & {given} if given else _likely(column)
        if not ways:
            tried = given or max(choices, key=lambda way: sum(s.cells for s in column.values if way in s.fits))
            misfit = next(shape for shape in column.values if tried not in shape.fits)
            condition = f" when read.{setting} is {tried!r}" if misfit.fits else ""
            raise _StaysText(f"{misfit} is not a valid {misfit.kind}{condition}")
        doubtful = next((shape for shape in column.values if shape.ambiguous), None)
        if len(ways) == 1 or doubtful is None:
            return min(ways)
        if len(habitual := ways & self.habits) != 1:
            raise Unsettled(
                f"{doubtful} in column {column.name!r} can be read in more than one way. "
                f"Set read.{setting} to {' or '.join(repr(way) for way in choices if way in ways)}, "
                "or list the column in read.text_columns.",
                setting,
                *(way for way in choices if way in ways),
            )
        [way] = habitual
        if not (self.points and column.is_all(_PLAIN_NUMBER)):
            self.notices.append(f"Read {doubtful} in {column.name!r} with {setting} {way!r}, as the file suggests.")
        return way


def _text(column: Column) -> str:
    """Text sorts and compares unlike numbers and dates, so a column that only just missed being either says why."""
    if not any(shape.kind in ("code", "quoted") for shape in column.values):
        for noun, kinds, akin in (("number", _NUMERIC, {"measure"}), ("date", {"date"}, set())):
            alike = sum(shape.cells for shape in column.values if shape.kind in kinds | akin)
            if alike and 2 * alike >= sum(shape.cells for shape in column.values):
                raise _StaysText(f"{next(shape for shape in column.values if shape.kind not in kinds)} is not a {noun}")
    return column.text


def _is_named_as_date(name: str) -> bool:
    """Not `date_id`, nor an amount such as `sales to date`."""
    parts = name_parts(name)
    return parts[-1:] in (["date"], ["datum"]) and "to" not in parts


def _likely(column: Column) -> set[str]:
    """24/01/15 is year-first only if the setting says so or nothing else fits; 24-01-15 may well be."""
    dashed = any(re.match(r"\d\d-\d", shape.example) for shape in column.values)
    return column.ways if dashed else column.ways - {"ymd"} or column.ways
