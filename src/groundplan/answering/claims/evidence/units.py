"""What a table's numbers are counted in: by the cell itself, else its heading, its row's name or the words around."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from groundplan.answering.claims.language.figures import PERCENT, Measure, figure_of, per_unit, unit_of
from groundplan.answering.claims.language.words import key_of, listed, stems_of
from groundplan.core.run import Evidence
from groundplan.text.quantities import CURRENCIES

_SAMPLE = 200
_SCALES = {
    10**3: r"thousands?|['’`$€£( ]000'?s?\b|(?<![a-z\d])k(?![a-z])|\bk(?:usd|eur|gbp)",
    10**6: r"millions?|(?<![a-z\d])(?:m|mn|mm|mio)(?![a-z])|\bm(?:usd|eur|gbp)",
    10**9: r"billions?|(?<![a-z\d])bn(?![a-z])",
}
_STATED_SCALE = re.compile(r"\b(?:thousands|millions|billions)\b|\bin \W?(?:thousand|million|billion)|['’]000", re.I)
_NO_UNITS = ("year", "quarter", "month", "week", "day", "night", "min", "second")  # in a heading they say when


class Units:
    def __init__(self, evidence: Evidence, names: Sequence[int], prose: str) -> None:
        self._evidence, self._names = evidence, names
        texts = [cell for row in evidence.rows[:_SAMPLE] for cell in row if isinstance(cell, str)]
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
        # In accounts, the columns are periods and each row says what it measures.
        if not self._names or not (own or re.search(r"\d\d", self._evidence.columns[column])):
            return whole
        label = str(cells[self._names[0]])
        beside = (*cells, *(each[column] for each in self._evidence.rows[:_SAMPLE])) if own else ()
        may_be_share = stems_of(label) & {"percent", *listed("shares")} or any("%" in str(each) for each in beside)
        scales = _scales_in(label) if re.search(r"\(|\bin\b", label) else ()
        return replace(whole, scales=scales or whole.scales, to_percent=whole.to_percent or (1,) * bool(may_be_share))

    def _of_column(self, column: int) -> Measure:
        heading = self._evidence.columns[column].replace("_", " ")
        counted = re.split(r"\bper\b(?! ?cent)", heading.lower())[0]
        counted = re.sub(r"(?<=[ (])min\)?\s*$", "minutes", counted)
        named = (unit_of(word) for word in re.findall(r"[$€£]|m3|[a-z]{2,}", counted) if word not in _NO_UNITS)
        stems = stems_of(heading)
        unit = (
            PERCENT
            if "percent" in stems
            else None
            if re.search(r"years end", counted)
            else next(filter(None, named), None)
        )
        values = [abs(row[column]) for row in self._evidence.rows if type(row[column]) in (int, float)]
        largest = max(values, default=0)
        is_fraction = 0 < largest <= 1 and any(value % 1 for value in values)
        is_rate = bool(stems & listed("shares")) and "per" not in key_of(heading)
        is_plural = (
            re.search(r"(?:[a-z]{3}s|count)[ \d]*$", counted)
            and stems - listed("plain")
            and all(type(v) is int for v in values)
        )
        is_count = bool(is_plural and values) and not unit and stems.isdisjoint(listed("money"))
        is_times_100 = _is_times_100(self._evidence.query or "", self._evidence.columns[column])
        to_percent: tuple[float, ...] = ()
        if unit == PERCENT:
            to_percent = (1, 100) if is_fraction and not is_times_100 else (1,)
        elif not unit and is_times_100:
            to_percent = (1,)
        elif not unit and is_fraction:
            to_percent = (100,)
        elif not unit and is_rate:
            to_percent = (1, 100) if 0 < largest <= 10 else (1,)
        return Measure(
            unit, _scales_in(counted) or self._scales, to_percent, self._currencies, per_unit(heading), is_count
        )


def _is_times_100(query: str, column: str) -> bool:
    """Whether the query makes this column a percentage."""
    items = re.split(r"(?i)\bselect\b|(?<=[\w\"]),(?![^()]*\))", query)
    named = re.compile(rf"(?i)\b{re.escape(column)}\W*(?:\bfrom\b|$)")
    return any(named.search(each) and re.search(r"\b100(\.0*)?\s*\*|\*\s*100\b", each) for each in items)


def _scales_in(text: str) -> tuple[float, ...]:
    return tuple(scale for scale, words in _SCALES.items() if re.search(words, text, re.IGNORECASE))


def _currencies_in(text: str) -> frozenset[str]:
    units = map(unit_of, set(re.findall(r"[$€£¥₹]|\b(?:usd|eur|gbp|chf|jpy|inr|dollars|euros)\b", text.lower())))
    return frozenset(unit.kind for unit in units if unit and unit.kind in CURRENCIES)
