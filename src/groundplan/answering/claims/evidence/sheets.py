"""A step's rows as a reader takes them: which columns name things, which date them, and which measure them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, cached_property, lru_cache

from groundplan.answering.claims.evidence.effort import Effort
from groundplan.answering.claims.evidence.units import Units
from groundplan.answering.claims.language.figures import Measure, figure_of
from groundplan.answering.claims.language.periods import EARLIER, LATER, Period, periods_in
from groundplan.answering.claims.language.words import LISTS, Key, blanked, key_of, listed, stems_of
from groundplan.core.catalog import MASK
from groundplan.core.result import figure
from groundplan.core.run import Cite, Evidence
from groundplan.core.words import is_identifier, name_parts

_SAMPLE = 200
_FOOTNOTE = re.compile(r"(?<=[a-z)])(?:,? ?\(\d\))+\W*$")
_NIL = re.compile(r"[$€£\s]*[-–—][\s%]*")
_LONGEST_NAME = 300
_PARTS_OF_DATES = {"year": "year", "yr": "year", "fy": "year", "quarter": "quarter", "qtr": "quarter", "month": "month"}


@dataclass(frozen=True)
class Cell:
    sheet: "Sheet"
    row: int
    column: int

    @property
    def value(self) -> float:
        number = self.sheet.number(self.row, self.column)
        assert number is not None
        return number

    @property
    def cite(self) -> Cite:
        return Cite(step=self.sheet.step, row=self.row, column=self.sheet.borrowed.get(self.column, self.column))

    @property
    def when(self) -> Period | None:
        heading, label = self.sheet.headings[self.column], self.sheet.row_period(self.row)
        return heading.period | label if heading.period and label else heading.period or label

    @property
    def heading(self) -> "Heading":
        return self.sheet.headings[self.column]

    @property
    def measure(self) -> Measure:
        return self.sheet.units.of(self.row, self.column)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(str(self.sheet.rows[self.row][at]) for at in self.sheet.names)

    @property
    def is_date(self) -> bool:
        return self.column in self.sheet.dates

    @property
    def day(self) -> date | None:
        period = self.sheet.period(self.row, self.column)
        return date(period.year, period.month, period.day) if period and period.year and period.day else None

    @property
    def shown(self) -> str:
        return figure(self.sheet.rows[self.row][self.column])

    def __str__(self) -> str:
        name = self.sheet.name_of(self.row)
        return f"{self.heading.text} of {name}" if name else self.heading.text


@dataclass(frozen=True)
class Heading:
    text: str
    key: Key
    stems: frozenset[str]
    """Without its period."""
    period: Period | None

    @classmethod
    def of(cls, name: str) -> "Heading":
        text = re.sub(r"(?<=\w) ?\(\d\)", "", " ".join(name.replace("_", " ").split()))
        said = text.replace("%", "(%)")  # in a heading, "2024 %" is a year
        dated = periods_in(said) or [each for each in periods_in(said.title()) if each.end - each.start > 2]
        return cls(text, key_of(text), stems_of(blanked(said, tuple(dated))), _merged(said) or _merged(said.title()))


class Sheet:
    def __init__(
        self,
        evidence: Evidence,
        about: str,
        option: str | None,
        prose: str,
        borrowed: Mapping[int, int],
        effort: Effort,
    ) -> None:
        """`about` is the step's goal, `option` the column that a decision names its rows by."""
        self._effort, self.borrowed = effort, borrowed
        """Its columns of names that another step gives for an id, each with the column of that id."""
        self.evidence, self.step, self.rows, self._prose = evidence, evidence.step, evidence.rows, prose
        self.headings = _spanned([Heading.of(name) for name in evidence.columns])
        self.about = stems_of(about)
        roles = [self._role(at, name, option) for at, name in enumerate(evidence.columns)]
        if len(self.rows) > 1 and len(roles) > 1 and set(roles) == {"measure"} and self._is_key(0):
            roles[0] = "name"
        self.names, self.dates, self.measures = (
            [at for at, r in enumerate(roles) if r == role] for role in ("name", "date", "measure")
        )
        is_named = len({tuple(str(row[at]) for at in self.names) for row in self.rows}) == len(self.rows)
        self.periodic = [at for at in self.dates if (not is_named) or self._part_of_date(at)]
        """The columns of dates that say which period a row is for, rather than when something befell it."""
        self.rows_named = cache(self._rows_named)
        self._periods: dict[int, Period | None] = {}
        self.kinds: dict[int, int] = {}
        """For each column of names, a number that it shares with those of other steps that name the same things."""

    @cached_property
    def labels(self) -> dict[int, dict[Key, list[int]]]:
        """For each column of names, the rows of each."""
        found: dict[int, dict[Key, list[int]]] = {}
        for at in self.names:
            rows: dict[str, list[int]] = {}
            for number, row in enumerate(self.rows):
                if row[at] not in (None, MASK) and len(text := figure(row[at], exact=True)) <= _LONGEST_NAME:
                    rows.setdefault(text, []).append(number)
            found[at] = {}
            for text, numbers in rows.items():
                found[at].setdefault(key_of(_FOOTNOTE.sub("", text)), []).extend(numbers)
            found[at].pop((), None)
        return found

    @cached_property
    def series(self) -> list[tuple[int, ...]]:
        """The columns of each measure: several where each is a period's."""
        groups: dict[object, list[int]] = {}
        for at in self.measures:
            groups.setdefault(self.headings[at].stems if self.headings[at].period else at, []).append(at)
        return [tuple(each) for each in groups.values()]

    @cached_property
    def measured(self) -> frozenset[str]:
        return frozenset().union(*(self.headings[at].stems for at in self.measures))

    @cached_property
    def order(self) -> tuple[int | None, int] | None:
        """The column that its query sorts by, if that is one of its own, and 1 for the highest first."""
        found = re.findall(
            r"(?is)\border\s+by\s+((?:[^,()]|\([^()]*\))+?)(?:\s+(asc|desc))?(?:\s+nulls \w+)?\s*(?=,|\blimit\b|;|$)",
            self.evidence.query or "",
        )
        if not found:
            return None
        by, names = (
            found[-1][0].strip().rpartition(".")[2].strip('"`[]').lower(),
            [each.lower() for each in self.evidence.columns],
        )
        column = int(by) - 1 if by.isdecimal() else names.index(by) if by in names else None
        return column, 1 if found[-1][1].lower() == "desc" else -1

    @property
    def is_whole(self) -> bool:
        """Whether no row of what it lists was left out by a limit."""
        limit = re.search(r"\blimit\s+(\d+|\$\S+)\s*;?\s*$", self.evidence.query or "", re.IGNORECASE)
        is_cut = limit is not None and not (limit[1].isdecimal() and int(limit[1]) > len(self.rows))
        return not (self.evidence.truncated or is_cut or self.evidence.decision)

    def cells(self, rows: Iterable[int] | None = None, columns: Sequence[int] | None = None) -> Iterator[Cell]:
        for row in range(len(self.rows)) if rows is None else rows:
            for column in self.measures if columns is None else columns:
                if self.number(row, column) is not None:
                    yield Cell(self, row, column)

    def number(self, row: int, column: int) -> float | None:
        self._effort.spend()
        value = self.rows[row][column]
        if column in self.dates:
            period = self.period(row, column)
            return period and float(
                sum(part * size for part, size in zip(period.parts, (10**6, 10**5, 10**4, 100, 1), strict=True))
            )
        if isinstance(value, str):
            return said.value if (said := figure_of(value)) else 0.0 if _NIL.fullmatch(value) else None
        return float(value) if isinstance(value, int | float) and not isinstance(value, bool) else None

    def period(self, row: int, column: int) -> Period | None:
        value, part = self.rows[row][column], self._part_of_date(column)
        if part and str(value).isdecimal():
            return Period.of(**{"year" if int(value) > 1000 else part: int(value)})
        if column in self.dates and (side := _side(str(value))):
            return side
        return None if value is None else _merged(str(value))

    def row_period(self, row: int) -> Period | None:
        if row not in self._periods:
            self._periods[row] = self._row_period(row)
        return self._periods[row]

    def _rows_named(self, kind: int, keys: frozenset[Key]) -> set[int] | None:
        columns = [at for at, own in self.kinds.items() if own == kind]
        return {row for at in columns for key in keys for row in self.labels[at].get(key, ())} if columns else None

    def _row_period(self, row: int) -> Period | None:
        columns = self.periodic or (self.names[:1] if len(self.rows) <= _SAMPLE else [])
        period = Period()
        for column in columns:
            period |= self.period(row, column) or Period()
        return period if period != Period() else None

    def name_of(self, row: int) -> str:
        columns = [at for at in self.names if not is_identifier(self.evidence.columns[at])] or self.names
        return ", ".join(figure(self.rows[row][at], exact=True) for at in [*columns[:1], *self.periodic])

    def is_total(self, row: int) -> bool:
        """In printed accounts a total may have no name."""
        label = self.rows[row][self.names[0]] if self.names else None
        if label == "":
            return any(isinstance(self.rows[row][at], str) and self.number(row, at) for at in self.measures)
        return isinstance(label, str) and bool(re.match(r"(?i)(grand |sub-?)?totals?\b|all$", label))

    @cached_property
    def units(self) -> Units:
        return Units(self.evidence, self.names, self._prose)

    def _role(self, column: int, name: str, option: str | None) -> str:
        values = [row[column] for row in self.rows[:_SAMPLE] if row[column] not in (None, "", MASK)]
        texts = [value for value in values if isinstance(value, str) and re.search(r"\w", value)]
        is_dated = texts and (
            all(_is_period(text) for text in texts) or {_side(text) for text in texts} == {EARLIER, LATER}
        )
        is_numbered = self._part_of_date(column) and all(
            type(v) is int and (v <= 12 or 1900 <= v < 2100) for v in values
        )
        if is_dated or (values and is_numbered and len(name_parts(name)) <= 2):
            return "date"
        if name.lower() == (option or "").lower() or (is_identifier(name) and not re.search(r"number$", name, re.I)):
            return "name"
        numbers = sum(figure_of(text) is not None and not re.match(r"0\d", text) for text in texts)
        is_first_of_many = column == 0 and numbers < len(texts)
        return (
            "name"
            if 2 * numbers < len(texts) or is_first_of_many or any(type(v) is bool for v in values)
            else "measure"
        )

    def _part_of_date(self, column: int) -> str | None:
        key = self.headings[column].key
        return _PARTS_OF_DATES.get(key[-1]) if key and "per" not in key else None

    def _is_key(self, column: int) -> bool:
        values = [row[column] for row in self.rows]
        return all(type(value) is int for value in values) and len(set(values)) == len(values)


def _spanned(headings: list[Heading]) -> list[Heading]:
    """A title that spans several periods' columns is often printed above only one of them."""
    periods = [each.period for each in headings if each.period]
    dated = [
        e for e in headings if e.period and (periods.count(e.period) == 1 or e.stems.isdisjoint(listed("changes")))
    ]
    has_bare = any(each.stems <= listed("plain") for each in dated)
    if has_bare and len({each.period for each in dated}) == len(dated):
        stems = frozenset().union(*(each.stems for each in dated))
        return [replace(each, stems=stems) if each in dated else each for each in headings]
    spanned = headings[:1]
    for each in headings[1:]:
        goes_on = (
            each in dated and spanned[-1].period and each.stems - listed("plain") < spanned[-1].stems - listed("plain")
        )
        is_new = any(other.period == each.period and other.stems == spanned[-1].stems for other in spanned)
        spanned.append(replace(each, stems=spanned[-1].stems) if goes_on and not is_new else each)
    return spanned


@lru_cache(maxsize=10_000)
def _merged(text: str) -> Period | None:
    period = Period()
    for each in periods_in(text[:_LONGEST_NAME]):
        period |= each.readings[0] if each.readings else Period()
    return period if period != Period() else None


def _side(text: str) -> Period | None:
    word = re.sub(r"[ _]period$", "", text.lower())
    return EARLIER if word in LISTS["earlier"].split() else LATER if word in LISTS["later"].split() else None


def _is_period(text: str) -> bool:
    found = periods_in(text[:_LONGEST_NAME])
    return len(found) == 1 and not re.sub(r"(?i)fiscal|year|T?\d\d:\d\d[\d:.+Z-]*|\W", "", blanked(text, tuple(found)))
