"""The numbers that a text states, in digits or in words, each with its unit."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from groundplan.text.dates import dates_in
from groundplan.text.terms import ENGLISH


@dataclass(frozen=True)
class Unit:
    kind: str
    size: int | Fraction = 1


UNITS = {
    word: Unit(kind, int(size))
    for kind, sizes in ENGLISH["units"].items()
    for size, words in sizes.items()
    for word in words.split()
}
SPANS = ("time", "calendar", "working time")
CURRENCIES = ("dollars", "euros", "pounds", "money")
_WORDS = {word: value for value, word in enumerate(ENGLISH["numbers"]["small"].split())}
_WORDS |= {word: 20 + 10 * place for place, word in enumerate(ENGLISH["numbers"]["tens"].split())}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
SCALES = {word: int(size) for size, words in ENGLISH["scales"].items() for word in words.split()}
_SUFFIXES = _SCALES | SCALES
_WORD, _SCALE = "|".join(_WORDS), "|".join(_SCALES)
_SUFFIX = "|".join(word for word in _SUFFIXES if word != "m")
_SIGN = "|".join(re.escape(word) for word, unit in UNITS.items() if unit.kind in CURRENCIES and len(word) <= 3)
_SPAN = "hour|day|week|fortnight|month|year"
_NUMBER = re.compile(
    rf"""(?<![\w.,/:#§])(?:(?P<minus>(?<![\w%])[-−]|minus\s)|(?<![A-Za-z]-))(?:(?:US|[ACS])?(?P<currency>{_SIGN})\s?)?
    (?: (?P<digits>\d{{1,3}}(?:[ \u00a0\u202f'’]\d{{3}})+(?:[.,]\d+)?(?!\d) | \d+(?:[.,]\d+)*+ | \.\d+)
        (?P<part>\s?[½¼¾]|\s[13]/[24])? (?![:/]?\d|\s?[ap]\.?m\b) (?:st|nd|rd|th)?
        (?:\s?(?P<suffix>{_SUFFIX}|(?(currency)m|(?!)))(?:\b|(?<=[万億亿千])))?
      | (?P<words>(?:{_WORD}|a(?=\s(?:{_SCALE})))
          (?:(?:[\s-]+|(?<=dred|sand)\sand\s)(?:{_WORD}|{_SCALE})\b){{0,12}})\b
      | (?P<lone>a\squarter\sof\san?(?=\s(?:{_SPAN})) | half(?:\san?(?=\s(?:{_SPAN})))?
          | an?(?=\s(?:(?:full|calendar|business|working)\s)?(?:{_SPAN})\b) | once | twice)\b )
    (?P<and_a_half>\sand\sa\shalf)? (?:\s?\((?P<again>\$?[\d.,]+)%?\))?""",
    re.IGNORECASE | re.VERBOSE,
)
_AFTER = re.compile(
    r"[*_]*[\s-]*(?:(?:to|or|[-–])\s?[\d.,]+[\s-]*)?(?P<kind>(?:(?:full|whole|calendar|consecutive|clear|paid|unpaid"
    r"|more|further|additional|business|working|work|banking|trading|sick|vacation|rolling)[\s-]+){0,2})"
    r"(?P<word>%|per\s?cent|basis points?|[€£$]|[^\W\d]+)(?P<and_a_half> and a half)?",
    re.IGNORECASE,
)
_LABELS = re.compile(
    r"(?:\b(?:section|clause|article|paragraph|chapter|appendix|table|figure|page|step|version|rev|tier|level|grade|band"
    r"|phase|form|iso|no)s?\.?\s|§\s)$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Quantity:
    start: int
    end: int
    value: Fraction
    unit: Unit | None
    following: str
    """Where it has no unit, the word or two after it, which are often what it counts."""

    def measured_in(self, unit: Unit | None) -> Fraction | None:
        if unit is None or self.unit is None:
            return self.value
        return self.value * self.unit.size / unit.size if self.unit.kind == unit.kind else None


def unit_of(word: str, qualifier: str = "") -> Unit | None:
    """Working days are a kind of their own."""
    word = re.sub(r"^basis points?$", "bp", re.sub(r"^per\s?cent$", "%", word.lower()))
    if (unit := UNITS.get(word)) == UNITS["day"] and re.search("business|work|bank|trad", qualifier, re.IGNORECASE):
        return Unit("working time")
    return unit


def quantities_in(text: str, decimal_comma: bool = False) -> Iterator[Quantity]:
    """Not the numbers of dates, times, sections or list items. "2 years and 6 months" is one."""
    last: Quantity | None = None
    for each in _singly(text, decimal_comma):
        goes_on = last and re.fullmatch(r",? (and )?", text[last.end : each.start])
        if (
            goes_on
            and last
            and last.unit
            and each.unit
            and last.unit.size > each.unit.size
            and (whole := last.measured_in(each.unit))
        ):
            last = replace(each, start=last.start, value=whole + each.value)
            continue
        yield from [last] if last else []
        last = each
    yield from [last] if last else []


def _singly(text: str, decimal_comma: bool) -> Iterator[Quantity]:
    dates = [(each.start, each.end) for each in dates_in(text)]
    for found in _NUMBER.finditer(text):
        start, end = found.span()
        before = text[text.rfind("\n", 0, start) + 1 : start]
        after = _AFTER.match(text, end)
        named = unit_of(after["word"], after["kind"]) if after else None
        unit = unit_of(found["currency"]) if found["currency"] else named
        is_marker = not before.strip(" (*#") and re.match(r"\d+(\.\d+)*[.)]\s|\d+(\.\d+)+\s+[A-Z]", text[start:])
        if any(a < end and start < b for a, b in dates) or (not unit and (is_marker or _LABELS.search(before))):
            continue
        if (value := _value(found, before, decimal_comma)) is None:
            continue
        if after and named and not found["currency"]:
            end, value = after.end(), value + Fraction(1, 2) * bool(after["and_a_half"])
        elif found["lone"] and found["lone"].lower() == "half":
            value, unit = Fraction(50), UNITS["%"]
        yield Quantity(start, end, value, unit, "" if unit else _following(text, end))


def _following(text: str, end: int) -> str:
    words = re.match(r"[*_]*[ -]?([^\W\d]+(?:[ -][^\W\d]+)?)?", text[end : end + 60])
    return (words[1] or "").lower() if words else ""


def _value(found: re.Match[str], before: str, decimal_comma: bool) -> Fraction | None:
    if lone := found["lone"]:
        if lone.lower() in ("a", "an"):  # "within a year" is a span, and "20 days a year" a rate
            return Fraction(1) if re.search(r"\b(within|least|most|than|for|after|of|is|to)\s$", before) else None
        if re.search(r"\b(a|first|second|other|at)[\s-]$", before) and lone.lower() != "twice":
            return None
        return {"once": Fraction(1), "twice": Fraction(2), "a": Fraction(1, 4)}.get(
            lone.lower().split()[0], Fraction(1, 2)
        )
    value = _in_digits(found["digits"], decimal_comma) if found["digits"] else _in_words(found["words"])
    if value is None or (found["again"] and _in_digits(found["again"].lstrip("$"), decimal_comma) != value):
        return None
    part = {"½": "1/2", "¼": "1/4", "¾": "3/4"}.get(written := (found["part"] or "0").strip(), written)
    value += Fraction(part) + Fraction(1, 2) * bool(found["and_a_half"])
    is_negative = found["minus"] and (
        before.strip() or len(found["minus"]) > 1
    )  # at the start of a line it is a bullet
    return value * _SUFFIXES.get((found["suffix"] or "").lower(), 1) * (-1 if is_negative else 1)


def _in_digits(digits: str, decimal_comma: bool) -> Fraction | None:
    """Only 1,500 and 1.500 depend on the language. In English the second is too often meant as the first to be read."""
    digits = re.sub(r"[^\d.,]", "", digits)
    if not decimal_comma and re.fullmatch(r"[1-9]\d{0,2}\.\d\d0", digits):
        return None
    for group, point in (".,", ",.") if decimal_comma else (",.", ".,"):
        if len(digits) < 30 and re.fullmatch(
            rf"([1-9]\d{{0,2}}([{group}]\d{{2,3}})*[{group}]\d{{3}}|\d*)([{point}]\d+)?", digits
        ):
            return Fraction(digits.replace(group, "").replace(point, "."))
    return None


def _in_words(words: str) -> Fraction:
    total = group = 0
    for word in re.findall(r"[a-z]+", words.lower()):
        if word in ("hundred", "dozen"):
            group = max(group, 1) * _SCALES[word]
        elif word in _SCALES:
            total, group = total + max(group, 1) * _SCALES[word], 0
        else:
            group += _WORDS.get(word, 0)
    return Fraction(total + group)
