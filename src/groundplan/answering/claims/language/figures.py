"""The numbers of a sentence, each with the precision that it claims, and whether one states a given value."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from groundplan.answering.claims.language.words import MORE_UNITS, Span, blanked, pattern
from groundplan.text.quantities import CURRENCIES, SCALES, UNITS, Unit, quantities_in
from groundplan.text.quantities import unit_of as common_unit

PERCENT, DAYS, TIMES = UNITS["%"], UNITS["day"], Unit("times")
Bound = Literal["exactly", "about", "nearly", "just over", "over", "at least", "under", "at most"]
_SCALES = SCALES | {"b": 10**9, "mm": 10**6, "trillion": 10**12, "tn": 10**12, "hundred": 100}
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
    (?:[\s-]?(?P<scale>{"|".join(sorted(_SCALES, key=len, reverse=True))})(?![^\W\u3041-\u9fff]|/))?
    (?P<share>\s?(?:%|per\s?cent\b|percentage[\s-]points?\b|pp\b|ppts?\b|basis[\s-]points?\b|bps?\b))?
    (?P<times>\s?[x×](?!\w)|[\s-]?fold\b|\stimes\b)?""",
    re.IGNORECASE | re.VERBOSE,
)
_UNIT = re.compile(r"[\s-]?((?:(?:full|calendar|business|[a-z]+ing|consecutive|more|fewer)[\s-])?)([€£$]|[^\W\d]+)")
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4}
_MULTIPLES = {"twice": 2, "doubl": 2, "tripl": 3, "trebl": 3, "quadr": 4, "halve": 0.5}
_IN_WORDS = re.compile(
    rf"\b(?:(?P<count>{'|'.join(_COUNTS)})[ -](?P<part>third|quarter|fifth|tenth)s?(?= of| (?:more|less|higher|lower))"
    r"|(?<!first )(?<!second )(?<!and a )half(?! an? | year|-)|(?P<multiple>twice(?! an? )|(?:doubl|tripl|trebl|quadrupl)e[ds]?|halved))\b",
    re.IGNORECASE,
)
_ONE_IN = {word: 2 + at for at, word in enumerate("two three four five six seven eight nine ten".split())}
_ODDS = re.compile(rf"\b[Oo]ne (?:[a-z¶]+ )?in ({'|'.join(_ONE_IN)})\b")
_BOUNDS: dict[Bound, str] = {
    "at least": "at least|no (?:less|fewer) than|a minimum of",
    "at most": "at most|no more than|(?<!add )(?<!adds )(?<!added )up to|a maximum of",
    "nearly": "nearly|almost|just (?:under|below|short of|shy of)|(?:slightly|a little) (?:under|below|less than)",
    "just over": "(?:just|slightly|a little) (?:over|above|more than)",
    "over": "(?:more|greater|higher|longer) than|over|above|exceed(?:s|ed|ing)?|in excess of|upwards of",
    "under": "(?:less|fewer|lower|shorter) than|under|below",
    "about": "about|around|roughly|approximately|approx\\.|some|circa|close to|an estimated|~|≈",
}
_BOUNDED = {name: re.compile(rf"(?<!\w)(?:{words}) ?(?:an? )?$", re.IGNORECASE) for name, words in _BOUNDS.items()}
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
        return Measure(self.unit, (self.scale,), (self.unit.size / 100,) if self.unit and self.is_share else ())

    def states(self, value: float, measure: Measure) -> bool:
        return any(self._fits(value * factor) for factor in self._factors(measure))

    def _factors(self, measure: Measure) -> Iterator[float]:
        """Those that put a value in this figure's terms."""
        if self.per and measure.per and self.per != measure.per:
            return
        if self.unit and self.is_share:
            yield from (factor * PERCENT.size / self.unit.size for factor in measure.to_percent)
            return
        yield from measure.to_percent if self.in_points else ()
        if self.unit and self.unit.kind in CURRENCIES and self.unit.kind not in (measure.currencies or CURRENCIES):
            return
        if self.unit and measure.is_count and self.unit.kind in CURRENCIES:
            return
        factor = 1.0
        if self.unit and measure.unit:
            if self.unit.kind != measure.unit.kind:
                return
            factor = float(measure.unit.size / self.unit.size)
        if self.scale == 1:  # as the table prints it, whatever its heading says
            yield factor
        if measure.unit != PERCENT:
            yield from (factor * scale / self.scale for scale in measure.scales)

    def _fits(self, actual: float) -> bool:
        gap, noise = actual - self.value, 1e-14 * abs(actual)
        match self.bound:
            case "over" | "at least":
                return gap > 0 or (self.bound == "at least" and gap >= -noise)
            case "under" | "at most":
                return gap < 0 or (self.bound == "at most" and gap <= noise)
            case "nearly" | "just over":
                return 0 <= (gap if self.bound == "just over" else -gap) <= max(self.step / 2, self._rough(2))
        digits = f"{abs(self.value):.0f}"
        is_round = self.bound == "about" or (digits.endswith("000") and len(digits.rstrip("0")) > 1)
        return abs(gap) <= max(self.step / 2, self._rough(1) * is_round) + noise

    def _rough(self, halves: int) -> float:
        """How far from "about 1,500" a value may be: what its zeros allow, within reason."""
        digits = f"{abs(self.value):.0f}"
        last = 10 ** (len(digits) - len(digits.rstrip("0"))) if self.step == 1 else self.step
        last = max(last, 5 * (self.step == 1 and digits.endswith("5") and len(digits) > 1))
        return min(halves * last / 2, _MOST_ROUGHLY * abs(self.value))


def unit_of(word: str, qualifier: str = "") -> Unit | None:
    return common_unit(word, qualifier) or _UNITS.get(word.lower())


def per_unit(text: str) -> Unit | None:
    """The hectare of "tonnes per hectare"."""
    found = re.search(
        r"(?i)(?:\b(?:per|each|an?) |/)([^\W\d]+)|\b(hour|dai|week|month|year)ly\b|\b(day|hour) rate", text
    )
    return found and unit_of((found[1] or found[2] or found[3]).lower().replace("dai", "day"))


def figures_in(text: str, decimal_comma: bool = False) -> list[Figure]:
    """Dates and names must have been blanked out."""
    found = [
        Figure(*e.span(), 100 / _ONE_IN[e[1]], 14 / _ONE_IN[e[1]], unit=PERCENT, in_words=True)
        for e in _ODDS.finditer(text)
    ]
    rest = blanked(text, tuple(found))
    found += [each for match in _NUMBER.finditer(rest) if (each := _in_digits(match, decimal_comma))]
    found += _in_words(blanked(text, tuple(found)))
    found.sort(key=lambda each: each.start)
    for at in reversed(range(len(found) - 1)):  # "10 to 12%" and "$1.2-1.5 million" share a unit
        one, other = found[at : at + 2]
        if re.fullmatch(r"[-–]| to | and ", text[one.end : other.start]) and one.scale == 1 and not one.unit:
            is_alike = other.value and 0.1 < abs(one.value / other.value) < 10
            found[at] = replace(one, scale=other.scale, unit=other.unit) if is_alike else one
    found = [_with_bound(each, text) for each in found]
    for at, (low, high) in enumerate(pairwise(found)):
        if (
            re.search(r"\b(?:had|has|have|was|were|is|are|somewhere) between $", text[: low.start])
            and text[low.end : high.start] == " and "
        ):
            found[at : at + 2] = replace(low, bound="at least"), replace(high, bound="at most")
    return found


@lru_cache(maxsize=10_000)
def figure_of(cell: str) -> Figure | None:
    """What a cell of text amounts to, if it is a number: "$ (1,452.4)", "4.5%", "3 years"."""
    match = _NUMBER.match(cell := cell.strip()) if len(cell) < 40 else None
    if not (figure := match and _in_digits(match, False)):
        return None
    rest = cell[figure.end :].strip(" )*")
    if rest and not unit_of(rest):
        return None
    return replace(figure, value=-abs(figure.value), bracketed=False) if figure.bracketed else figure


def _in_digits(match: re.Match[str], decimal_comma: bool) -> Figure | None:
    text, digits = match.string, re.sub(r"[^\d.,]", "", match["digits"])
    for group, point in (".,", ",.") if decimal_comma else (",.", ".,"):
        if len(digits) < 40 and re.fullmatch(
            rf"(\d{{1,3}}([{group}]\d{{2,3}})*[{group}]\d{{3}}|\d*)([{point}]\d+)?", digits
        ):
            break
    else:
        return None
    whole, _, decimals = digits.replace(group, "").partition(point)
    opened = bool(match["open"] or "(" in (match["inner"] or ""))
    start = match.end("open") if match["open"] and not match["close"] else match.start()
    end = match.start("close") if match["close"] and not opened else match.end()
    after = _UNIT.match(text, end)
    named = unit_of(after[2], after[1]) if after else None
    if text[end : end + 1].isalpha() and text[end].isascii() and not named:  # a code, or an ordinal
        return None
    share = (match["share"] or "").strip().lower() if end == match.end() else ""
    unit = UNITS["bp"] if share.startswith("b") else PERCENT if share else TIMES if match["times"] else named
    is_negative = (match["sign"] or "+") != "+" or match["inner"] in ("-", "−")
    power = 10.0 ** int((match["power"] or "e0")[1:])
    return Figure(
        start,
        end,
        float(f"{whole or 0}.{decimals or 0}") * power * (-1 if is_negative else 1),
        10.0 ** -len(decimals) * power,
        _SCALES.get((match["scale"] or "").lower(), 1) if end == match.end() else 1,
        unit_of(match["currency"]) if match["currency"] and not share else unit,
        bracketed=opened and bool(match["close"] or text[end : end + 1] == ")"),
        in_points=share.startswith(("b", "pp", "percentage")) or bool(re.match(r" points?\b", text[end:])),
        per=per_unit(" ".join(re.split("[,;.(]", text[end : end + 60])[0].split()[:5])),
    )


def _in_words(text: str) -> list[Figure]:
    halves = re.finditer(r"(?i)\b(half|a quarter of) a (million|billion)\b", text)
    found = [
        Figure(*e.span(), 0.25 if " " in e[1] else 0.5, 0.05, _SCALES[e[2].lower()], in_words=True) for e in halves
    ]
    for each in _IN_WORDS.finditer(blanked(text, tuple(found))):
        if multiple := each["multiple"]:
            value, step, unit = _MULTIPLES[multiple[:5].lower()], 0.2 * _MULTIPLES[multiple[:5].lower()] / 2, TIMES
        else:
            value = 100 * _COUNTS[(each["count"] or "a").lower()] / _PARTS[(each["part"] or "half").lower()]
            step, unit = 0.14 * value, PERCENT
        found.append(Figure(*each.span(), value, step, unit=unit, in_words=True))
    for said in quantities_in(rest := blanked(text, tuple(found))):
        words = rest[said.start : said.end].lower()
        is_counted = words == "one" and re.match(
            rf" (?:[a-z_]+ ){{0,4}}?(?:was|is) {pattern('excluded', 'chosen')}", rest[said.end :]
        )
        if re.search(r"\d", words) or (words in ("one", "once", "twice") and not is_counted):  # "one" is mostly grammar
            continue
        scale = _SCALES.get(words.split()[-1], 1)
        unit_said = TIMES if re.match(r" times\b|-?fold", rest[said.end :]) else said.unit
        step = 1 if said.value.denominator == 1 else 0.1
        found.append(Figure(said.start, said.end, float(said.value) / scale, step, scale, unit_said, in_words=True))
    return found


def _with_bound(figure: Figure, text: str) -> Figure:
    for name, words in _BOUNDED.items():
        if said := words.search(text, max(0, figure.start - 25), figure.start):
            return replace(figure, bound=name, bound_start=said.start())
    if said := re.match(r"( [^\W\d]+)? or (more|above|higher|longer|(less|fewer|below|lower))\b", text[figure.end :]):
        return replace(figure, bound="at most" if said[3] else "at least")
    return figure
