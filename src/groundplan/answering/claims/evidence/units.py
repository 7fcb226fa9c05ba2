"""What a table's numbers are counted in: by the cell itself, else its heading, its row's name or the words around."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from groundplan.answering.claims.evidence.columns import SAMPLE, Heading
from groundplan.answering.claims.evidence.queries import is_times_100
from groundplan.answering.claims.language.figures import PERCENT, Measure, figure_of, per_unit, unit_of
from groundplan.answering.claims.language.words import key_of, listed, stems_of
from groundplan.core.run import Evidence
from groundplan.text.quantities import CURRENCIES, Unit

_SCALES = {
    10**3: r"thousands?|['’`$€£( ]000'?s?\b|(?<![a-z\d])k(?![a-z])|\bk(?:usd|eur|gbp)",
    10**6: r"millions?|(?<![a-z\d])(?:m|mn|mm|mio)(?![a-z])|\bm(?:usd|eur|gbp)",
    10**9: r"billions?|(?<![a-z\d])bn(?![a-z])",
}
_STATED_SCALE = re.compile(r"\b(?:thousands|millions|billions)\b|\bin \W?(?:thousand|million|billion)|['’]000", re.I)
_NO_UNITS = ("year", "quarter", "month", "week", "day", "night", "min", "second")  # in a heading they say when
_WORD = re.compile(r"[$€£]|m3|[a-z]{2,}")
_CURRENCY = re.compile(r"[$€£¥₹]|\b(?:usd|eur|gbp|chf|jpy|inr|dollars|euros)\b")
_PER = re.compile(r"\bper\b(?! ?cent)")
_MINUTES = re.compile(r"(?<=[ (])min\)?\s*$")
_PLURAL = re.compile(r"(?:[a-z]{3}s|count)[ \d]*$")
_YEAR = re.compile(r"\d\d")
_UNIT_NOTE = re.compile(r"\(|\bin\b")


class Units:
    def __init__(self, evidence: Evidence, names: Sequence[int], prose: str) -> None:
        self._evidence, self._names = evidence, names
        texts = [cell for row in evidence.rows[:SAMPLE] for cell in row if isinstance(cell, str)]
        own = " ".join([*evidence.columns, *texts]).replace("_", " ")
        corner = " ".join(evidence.columns[at] for at in names)
        stated = " ".join(_STATED_SCALE.findall(f"{own} {prose}"))
        self._scales = _scales_in(corner.replace("_", " ")) or (1, *_scales_in(stated))
        self._currencies = _currencies_in(own) or _currencies_in(prose)
        self._column = cache(self._of_column)

    def of(self, row: int, column: int) -> Measure:
        whole, cells = self._column(column), self._evidence.rows[row]
        own = figure_of(cell) if isinstance(cell := cells[column], str) else None
        if own and (own.is_share or own.scale != 1):
            return own.measure
        if own and own.unit:
            return replace(whole, unit=own.unit, to_percent=())
        if not self._names or not (own or _YEAR.search(self._evidence.columns[column])):
            return whole
        # In accounts, the columns are periods and each row says what it measures.
        label = str(cells[self._names[0]])
        beside = (*cells, *(each[column] for each in self._evidence.rows[:SAMPLE])) if own else ()
        if stems_of(label) & {"percent", *listed("shares")} or any("%" in str(each) for each in beside):
            whole = replace(whole, to_percent=whole.to_percent or (1,))
        return replace(whole, scales=_scales_in(label) or whole.scales) if _UNIT_NOTE.search(label) else whole

    def _of_column(self, column: int) -> Measure:
        name = self._evidence.columns[column]
        heading = Heading.of(name).text
        stems, counted = stems_of(heading), _MINUTES.sub("minutes", _PER.split(heading.lower())[0])
        unit = PERCENT if "percent" in stems else _unit_in(counted)
        values = [abs(row[column]) for row in self._evidence.rows if type(row[column]) in (int, float)]
        is_of_things = _PLURAL.search(counted) and stems - listed("plain") and stems.isdisjoint(listed("money"))
        is_count = bool(is_of_things and values and not unit) and all(type(value) is int for value in values)
        to_percent = _to_percent(heading, unit, values, is_times_100(self._evidence.query or "", name))
        scales = _scales_in(counted) or self._scales
        return Measure(unit, scales, to_percent, self._currencies, per_unit(heading), is_count)


def _unit_in(heading: str) -> Unit | None:
    if "years end" in heading:
        return None
    return next((unit for word in _WORD.findall(heading) if word not in _NO_UNITS and (unit := unit_of(word))), None)


def _to_percent(heading: str, unit: Unit | None, values: Sequence[float], is_multiplied: bool) -> tuple[float, ...]:
    """The factors that may make a column's values percentages."""
    if unit and unit != PERCENT:
        return ()
    if is_multiplied:
        return (1,)
    largest = max(values, default=0)
    is_fraction = 0 < largest <= 1 and any(value % 1 for value in values)
    if unit == PERCENT:
        return (1, 100) if is_fraction else (1,)
    if is_fraction:
        return (100,)
    if stems_of(heading) & listed("shares") and "per" not in key_of(heading):
        return (1, 100) if 0 < largest <= 10 else (1,)
    return ()


def _scales_in(text: str) -> tuple[float, ...]:
    return tuple(scale for scale, words in _SCALES.items() if re.search(words, text, re.IGNORECASE))


def _currencies_in(text: str) -> frozenset[str]:
    units = map(unit_of, set(_CURRENCY.findall(text.lower())))
    return frozenset(unit.kind for unit in units if unit and unit.kind in CURRENCIES)
