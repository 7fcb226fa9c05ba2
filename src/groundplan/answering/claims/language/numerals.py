"""All the figures of a sentence, in digits or in words, each with the "about" or "over" that bounds it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from groundplan.answering.claims.language.figures import MULTIPLIERS, PERCENT, TIMES, Bound, Figure, figures_in_digits
from groundplan.answering.claims.language.words import blanked, pattern
from groundplan.text.quantities import quantities_in

_PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4}
_MULTIPLES = {"twice": 2, "doubl": 2, "tripl": 3, "trebl": 3, "quadr": 4, "halve": 0.5}
_PROPORTION = re.compile(
    rf"\b(?:(?P<count>{'|'.join(_COUNTS)})[ -](?P<part>third|quarter|fifth|tenth)s?(?= of| (?:more|less|higher|lower))"
    r"|(?<!first )(?<!second )(?<!and a )half(?! an? | year|-)"
    r"|(?P<multiple>twice(?! an? )|(?:doubl|tripl|trebl|quadrupl)e[ds]?|halved))\b",
    re.IGNORECASE,
)
_PART_OF_A_MILLION = re.compile(r"(?i)\b(half|a quarter of) a (million|billion)\b")
_ONE_IN = {"two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9, "ten": 10}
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
_OR_MORE = re.compile(r"(?: [^\W\d]+)? or (?:more|above|higher|longer|(?P<less>less|fewer|below|lower))\b")
_WAS_BETWEEN = re.compile(r"\b(?:had|has|have|was|were|is|are|somewhere) between $")
_WAS_DECIDED = re.compile(rf" (?:[a-z_]+ ){{0,4}}?(?:was|is) {pattern('excluded', 'chosen')}")
_TIMES = re.compile(r" times\b|-?fold")


def figures_in(text: str, decimal_comma: bool) -> list[Figure]:
    """Dates and names must have been blanked out."""
    found = list(_odds(text))
    found += figures_in_digits(blanked(text, found), decimal_comma)
    for read in (_parts_of_millions, _proportions, _spelt_out):
        found += read(blanked(text, found))
    found.sort(key=lambda each: each.start)
    for at in reversed(range(len(found) - 1)):
        found[at] = _with_unit_of(found[at], found[at + 1], text)
    found = [_with_bound(each, text) for each in found]
    for at, (low, high) in enumerate(pairwise(found)):
        if text[low.end : high.start] == " and " and _WAS_BETWEEN.search(text[: low.start]):
            found[at : at + 2] = replace(low, bound="at least"), replace(high, bound="at most")
    return found


def _odds(text: str) -> Iterator[Figure]:
    """As in "one order in five"."""
    for each in _ODDS.finditer(text):
        yield Figure(*each.span(), 100 / _ONE_IN[each[1]], step=14 / _ONE_IN[each[1]], unit=PERCENT, in_words=True)


def _parts_of_millions(text: str) -> Iterator[Figure]:
    for each in _PART_OF_A_MILLION.finditer(text):
        value = 0.25 if " " in each[1] else 0.5
        yield Figure(*each.span(), value, step=0.05, scale=MULTIPLIERS[each[2].lower()], in_words=True)


def _proportions(text: str) -> Iterator[Figure]:
    """As in "doubled" and "two thirds of", which are meant loosely."""
    for each in _PROPORTION.finditer(text):
        if each["multiple"]:
            value = _MULTIPLES[each["multiple"][:5].lower()]
            yield Figure(*each.span(), value, step=0.1 * value, unit=TIMES, in_words=True)
        else:
            value = 100 * _COUNTS[(each["count"] or "a").lower()] / _PARTS[(each["part"] or "half").lower()]
            yield Figure(*each.span(), value, step=0.14 * value, unit=PERCENT, in_words=True)


def _spelt_out(text: str) -> Iterator[Figure]:
    """A "one" is mostly grammar, but not in "one was excluded"."""
    for said in quantities_in(text):
        words = text[said.start : said.end].lower()
        is_grammar = words in ("once", "twice") or (words == "one" and not _WAS_DECIDED.match(text[said.end :]))
        if is_grammar or any(map(str.isdecimal, words)):
            continue
        step, scale = 1 if said.value.denominator == 1 else 0.1, MULTIPLIERS.get(words.split()[-1], 1)
        unit = TIMES if _TIMES.match(text, said.end) else said.unit
        yield Figure(said.start, said.end, float(said.value) / scale, step, scale, unit, in_words=True)


def _with_unit_of(figure: Figure, other: Figure, text: str) -> Figure:
    """The first of "10 to 12%" or "1.2-1.5 million" shares what follows the second."""
    is_range = text[figure.end : other.start] in ("-", "–", " to ", " and ")
    is_bare = figure.scale == 1 and not figure.unit
    is_alike = other.value and 0.1 < abs(figure.value / other.value) < 10
    return replace(figure, scale=other.scale, unit=other.unit) if is_range and is_bare and is_alike else figure


def _with_bound(figure: Figure, text: str) -> Figure:
    for name, words in _BOUNDED.items():
        if said := words.search(text, max(0, figure.start - 25), figure.start):
            return replace(figure, bound=name, bound_start=said.start())
    if said := _OR_MORE.match(text, figure.end):
        return replace(figure, bound="at most" if said["less"] else "at least")
    return figure
