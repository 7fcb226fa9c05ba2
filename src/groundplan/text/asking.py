"""What a question for one value asks: its unit, its bound, and the words that say of what."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from groundplan.text.quantities import CURRENCIES, SPANS, UNITS, Quantity, Unit, quantities_in, unit_of
from groundplan.text.terms import ENGLISH, STOP_WORDS, language_of, query_terms, terms_of

_UNIT = "|".join(re.escape(word) for word in UNITS if len(word) > 1 or not word.isalpha())
_NAMES_UNIT = re.compile(
    rf"\b(?:how many|number of|in|as an?|what)\s(?P<kind>(?:[\w-]+\s)??)(?P<unit>per\s?cent|basis points|{_UNIT})(?!\w)"
    r"|(?P<share>\bpercent(?:age)?\b|%)",
    re.IGNORECASE,
)
_AMOUNT = re.compile(
    r"\bhow (?:(?P<span>long|soon|quickly|fast|far in advance|much (?:time|notice)"
    r"|many (?:\w+ )?(?:hour|day|week|month)s)|(?P<much>much)|many)\b"
    r"|\bwhat(?:'?s| is)? (?:percent|the (?:\w+ )?(?:cap|limit|max|maximum|minimum)\b)",
    re.IGNORECASE,
)


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(terms_of(ENGLISH["asking"][name]))


@lru_cache(maxsize=4096)
def synonyms(term: str) -> frozenset[str]:
    lines = (terms_of(line) for line in ENGLISH["asking"]["same"])
    return frozenset([term]).union(*(line for line in lines if term in line))


def is_light(term: str) -> bool:
    """Whether it says nothing of what a rule is about."""
    return term in _light()


@cache
def _light() -> frozenset[str]:
    return frozenset(terms_of(ENGLISH["stop"])) | listed("form") | listed("actors") | listed("upper") | listed("lower")


def bound_of(terms: set[str]) -> str | None:
    bounds = [name for name in ("upper", "lower") if terms & listed(name)]
    return bounds[0] if len(bounds) == 1 else None


@dataclass(frozen=True)
class Asking:
    question: str
    language: str
    words: dict[str, frozenset[str]]
    """Each term that says what is asked about, with those that may stand for it."""
    unit: Unit | None
    kinds: tuple[str, ...]
    """The kinds of unit that the value may have. Empty for any."""
    counted: frozenset[str]
    """What "how many" counts, where that is no unit."""
    bound: str | None
    own_numbers: tuple[Quantity, ...]
    terms: Sequence[str]
    """All of them, in order."""

    def admits(self, quantity: Quantity) -> bool:
        if _said(quantity) in map(_said, self.own_numbers):
            return False
        if quantity.unit:
            return not self.counted and (not self.kinds or quantity.unit.kind in self.kinds)
        noun = terms_of(quantity.following, self.language)
        is_bare = not noun or is_light(noun[0])  # a table's header or a label may then give it a unit
        return is_bare or not (self.unit or (self.counted and self.counted.isdisjoint(noun)))


def _said(quantity: Quantity) -> object:
    return quantity.value, quantity.unit, quantity.following.partition(" ")[0]


def asking(question: str) -> Asking:
    language = language_of(question)
    terms, found = terms_of(question, language), _unit_named(question)
    unit = found and unit_of(found["unit"] or "%", found["kind"] or "")
    counting = None if unit else re.search(r"(?:how many|number of) ([\w -]+)", question, re.IGNORECASE)
    rest = question
    if found and unit:
        start = found.start("kind" if unit.kind == "working time" else "unit" if found["unit"] else "share")
        rest = question[:start] + question[found.end() :]
    words = [term for spellings in query_terms(rest, [language]) for term in spellings]
    weighty = [word for word in words if not is_light(word) or word in STOP_WORDS] or words
    return Asking(
        question=question,
        language=language,
        words={word: synonyms(word) for word in weighty},
        unit=unit,
        kinds=(unit.kind,) if unit else () if counting else _kinds(set(terms)),
        counted=frozenset(terms_of(counting[1])[:3] if counting else ()),
        bound=bound_of(set(terms)),
        own_numbers=tuple(quantities_in(question)),
        terms=terms,
    )


def _unit_named(question: str) -> re.Match[str] | None:
    """Not that of a number which it gives. "In a month" says per what, and "what year" asks for no span."""
    no_unit = re.compile(r"(in (an?|one|each|any|the|\d+)|what (\w+ )?(day|year|month))\b", re.IGNORECASE)
    named = [found for found in _NAMES_UNIT.finditer(question) if not re.search(r"\d\s?$", question[: found.start()])]
    named = [found for found in named if found["share"] or not no_unit.match(found[0])]
    return min(named, key=lambda found: not found[0].lower().startswith(("how", "number")), default=None)


def _kinds(terms: set[str]) -> tuple[str, ...]:
    return SPANS if terms & listed("span") else (*CURRENCIES, "share") if terms & listed("money") else ()


def lacks_amount(question: str, text: str) -> bool:
    """Whether the question asks how much, how many or how long, and the text states no such amount."""
    if not (wanted := _AMOUNT.search(question)):
        return False
    kinds = {each.unit.kind if each.unit else "" for each in quantities_in(text) if each.unit or not wanted["much"]}
    return kinds.isdisjoint(SPANS) if wanted["span"] else not kinds
