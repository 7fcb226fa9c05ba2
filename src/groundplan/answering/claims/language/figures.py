"""A number with the precision that it claims, how one is read from digits, and whether it states a given value."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from typing import Literal

from groundplan.answering.claims.language.words import MORE_UNITS, Span
from groundplan.text.quantities import CURRENCIES, SCALES, UNITS, Unit
from groundplan.text.quantities import unit_of as common_unit

PERCENT, DAYS, TIMES = UNITS["%"], UNITS["day"], Unit("times")
Bound = Literal["exactly", "about", "nearly", "just over", "over", "at least", "under", "at most"]
MULTIPLIERS = SCALES | {"b": 10**9, "mm": 10**6, "trillion": 10**12, "tn": 10**12, "hundred": 100}
_UNITS = {
    word: Unit(kind, Fraction(size))
    for kind, sizes in MORE_UNITS.items()
    for size, words in sizes.items()
    for word in words.split()
}
_SIGNS = "|".join(re.escape(word) for word, unit in UNITS.items() if unit.kind in CURRENCIES and len(word) <= 3)
_NUMBER = re.compile(
    rf"""(?<![^\W\u3041-\u9fff])(?<!\d[.,:/])(?<![^\W\d]-)
    (?P<sign>(?<![\d%)])[-−–+](?=\S)|minus\s|negative\s)? (?P<open>\(\s*)?
    (?:(?:US|[ACS]|HK|NZ)?(?P<currency>{_SIGNS})\s*)? (?P<inner>\(\s*|[-−])?
    (?P<digits>\d{{1,3}}(?:[\u00a0\u202f'’]\d{{3}})+(?:[.,]\d+)? | \d++(?:[.,]\d+)*+ | \.\d+) (?P<power>e[-+]?\d\d?\b)?
    (?![:/]\d|\s?[ap]\.?m\b) (?P<close>\s*\))?
    (?:[\s-]?(?P<scale>{"|".join(sorted(MULTIPLIERS, key=len, reverse=True))})(?![^\W\u3041-\u9fff]|/))?
    (?P<share>\s?(?:%|per\s?cent\b|percentage[\s-]points?\b|pp\b|ppts?\b|basis[\s-]points?\b|bps?\b))?
    (?P<times>\s?[x×](?!\w)|[\s-]?fold\b|\stimes\b)?""",
    re.IGNORECASE | re.VERBOSE,
)
_UNIT = re.compile(
    r"[\s-]?((?:(?:full|calendar|business|cubic|[a-z]+ing|consecutive|more|fewer)[\s-])?)([€£$]|[^\W\d]+)"
)
_GROUPED = {
    group: re.compile(rf"(\d{{1,3}}([{group}]\d{{2,3}})*[{group}]\d{{3}}|\d*)([{point}]\d+)?")
    for group, point in (",.", ".,")
}
_NO_PART_OF_DIGITS = re.compile(r"[^\d.,]")
_POINTS = re.compile(r" points?\b")
_PAUSE = re.compile("[,;.(]")
_PER = re.compile(
    r"(?i)(?:\b(?:per|each|an?) |/)([^\W\d]+)|\b(hourly|daily|weekly|monthly|yearly|annual)\b|\b(day|hour) rate"
)
_EVERY = {"hourly": "hour", "daily": "day", "weekly": "week", "monthly": "month", "yearly": "year", "annual": "year"}
_LONGEST = 40  # characters of a number
_MOST_ROUGHLY = 0.1


@dataclass(frozen=True)
class Measure:
    """What a value is counted in, as far as the evidence says."""

    unit: Unit | None = None
    scales: tuple[float, ...] = (1,)
    to_percent: tuple[float, ...] = ()
    """The factors that may make it a percentage: 1 if it is one, and 100 if it is a fraction."""
    currencies: frozenset[str] = frozenset()
    """If it is money, those that it may be in. Empty where the evidence names none."""
    per: Unit | None = None
    is_count: bool = False


@dataclass(frozen=True)
class Figure(Span):
    value: float
    """As printed, before its scale."""
    step: float = 1
    """The worth of its last digit."""
    scale: float = 1
    unit: Unit | None = None
    bound: Bound = "exactly"
    bound_start: int | None = None
    bracketed: bool = False
    """Which in accounts means negative, and in prose does not."""
    in_points: bool = False
    in_words: bool = False
    per: Unit | None = None

    @property
    def is_share(self) -> bool:
        return self.unit is not None and self.unit.kind == PERCENT.kind

    @property
    def is_limit(self) -> bool:
        return self.bound in ("over", "under", "at least", "at most")

    @property
    def is_count(self) -> bool:
        return self.step == self.scale == 1 and self.value >= 0 and not self.is_share and self.unit != TIMES

    @property
    def measure(self) -> Measure:
        return Measure(self.unit, (self.scale,), (float(self.unit.size / 100),) if self.unit and self.is_share else ())

    def states(self, value: float, measure: Measure) -> bool:
        return any(self._fits(value * factor) for factor in self._factors(measure))

    def _factors(self, measure: Measure) -> Iterator[float]:
        """Those that put a value in this figure's terms."""
        if self.per and measure.per and self.per != measure.per:
            return
        if self.unit and self.is_share:
            yield from (factor * PERCENT.size / self.unit.size for factor in measure.to_percent)
            return
        if self.in_points:
            yield from measure.to_percent
        if not self._is_of_a_kind_with(measure):
            return
        factor = float(measure.unit.size / self.unit.size) if self.unit and measure.unit else 1.0
        if self.scale == 1:  # as the table prints it, whatever its heading says
            yield factor
        if measure.unit != PERCENT:
            yield from (factor * scale / self.scale for scale in measure.scales)

    def _is_of_a_kind_with(self, measure: Measure) -> bool:
        """Dollars are not euros, kilograms or a count of things."""
        if self.unit is None:
            return True
        kind = self.unit.kind
        if kind in CURRENCIES and (measure.is_count or kind not in (measure.currencies or CURRENCIES)):
            return False
        return measure.unit is None or measure.unit.kind == kind

    def _fits(self, actual: float) -> bool:
        gap, noise = actual - self.value, 1e-14 * abs(actual)
        match self.bound:
            case "exactly" if self.in_words and self.is_count:  # "two" is not 1.6
                return abs(gap) <= noise
            case "over" | "at least":
                return gap > 0 or (self.bound == "at least" and gap >= -noise)
            case "under" | "at most":
                return gap < 0 or (self.bound == "at most" and gap <= noise)
            case "nearly" | "just over":
                return 0 <= (gap if self.bound == "just over" else -gap) <= self._leeway(1)
        digits = f"{abs(self.value):.0f}"
        is_round = self.bound == "about" or (digits.endswith("000") and len(digits.rstrip("0")) > 1)
        return abs(gap) <= (self._leeway(0.5) if is_round else self.step / 2) + noise

    def _leeway(self, places: float) -> float:
        """How far from "about 1,500" a value may be: what its zeros allow, within reason."""
        digits = f"{abs(self.value):.0f}"
        last = 10 ** (len(digits) - len(digits.rstrip("0"))) if self.step == 1 else self.step
        if self.step == 1 and len(digits) > 1 and digits.endswith("5"):  # "about 35" is to the nearest five
            last = 5
        return max(self.step / 2, min(places * last, _MOST_ROUGHLY * abs(self.value)))


def unit_of(word: str, qualifier: str = "") -> Unit | None:
    if qualifier.startswith("cubic"):
        return _UNITS["m3"] if common_unit(word) == UNITS["metre"] else None
    return common_unit(word, qualifier) or _UNITS.get(word.lower())


def per_unit(text: str) -> Unit | None:
    """The hectare of "tonnes per hectare"."""
    found = _PER.search(text)
    return found and unit_of(found[1] or found[3] or _EVERY[found[2].lower()])


def figures_in_digits(text: str, decimal_comma: bool) -> list[Figure]:
    return [figure for match in _NUMBER.finditer(text) if (figure := _figure(match, decimal_comma))]


@lru_cache(maxsize=10_000)
def figure_of(cell: str) -> Figure | None:
    """What a cell of text amounts to, if it is a number: "$ (1,452.4)", "4.5%", "3 years"."""
    match = _NUMBER.match(cell := cell.strip()) if len(cell) < _LONGEST else None
    if not (figure := match and _figure(match, decimal_comma=False)):
        return None
    rest = cell[figure.end :].strip(" )*")
    if rest and not unit_of(rest):
        return None
    return replace(figure, value=-abs(figure.value), bracketed=False) if figure.bracketed else figure


def _figure(match: re.Match[str], decimal_comma: bool) -> Figure | None:
    if not (digits := _whole_and_decimals(match["digits"], decimal_comma)):
        return None
    text, (whole, decimals) = match.string, digits
    is_opened = bool(match["open"] or "(" in (match["inner"] or ""))
    start = match.end("open") if match["open"] and not match["close"] else match.start()
    end = match.start("close") if match["close"] and not is_opened else match.end()
    after = _UNIT.match(text, end)
    named = unit_of(after[2], after[1]) if after else None
    if text[end : end + 1].isalpha() and text[end].isascii() and not named:  # a code, or an ordinal
        return None
    has_suffixes = end == match.end()  # not if they follow the end of an aside, as in "(up to 40) m"
    share = (match["share"] or "").strip().lower() if has_suffixes else ""
    is_negative = (match["sign"] or "+") != "+" or match["inner"] in ("-", "−")
    power = 10.0 ** int((match["power"] or "e0")[1:])
    return Figure(
        start,
        end,
        value=float(f"{whole or 0}.{decimals or 0}") * power * (-1 if is_negative else 1),
        step=10.0 ** -len(decimals) * power,
        scale=MULTIPLIERS.get((match["scale"] or "").lower(), 1) if has_suffixes else 1,
        unit=_unit(match, share, named),
        bracketed=is_opened and bool(match["close"] or text.startswith(")", end)),
        in_points=share.startswith(("b", "pp", "percentage")) or bool(_POINTS.match(text, end)),
        per=per_unit(" ".join(_PAUSE.split(text[end : end + 60])[0].split()[:5])),
    )


def _whole_and_decimals(printed: str, decimal_comma: bool) -> tuple[str, str] | None:
    """By the expected convention, or failing that by the other: 1.234,5 can be read only one way."""
    digits = _NO_PART_OF_DIGITS.sub("", printed)
    for group, point in (".,", ",.") if decimal_comma else (",.", ".,"):
        if len(digits) < _LONGEST and _GROUPED[group].fullmatch(digits):
            whole, _, decimals = digits.replace(group, "").partition(point)
            return whole, decimals
    return None


def _unit(match: re.Match[str], share: str, named: Unit | None) -> Unit | None:
    if share:
        return UNITS["bp"] if share.startswith("b") else PERCENT
    if match["currency"]:
        return unit_of(match["currency"])
    return TIMES if match["times"] else named
