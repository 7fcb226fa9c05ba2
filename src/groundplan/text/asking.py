"""What a question for one value asks: its unit, its bound, and the words that say of what."""

import re
from dataclasses import dataclass
from functools import cache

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
def _listed(name: str) -> frozenset[str]:
    return frozenset(terms_of(ENGLISH["asking"][name]))


@cache
def _synonyms() -> list[frozenset[str]]:
    return [frozenset(terms_of(line)) for line in ENGLISH["asking"]["same"]]


def is_light(term: str) -> bool:
    """Whether it says nothing of what a rule is about."""
    return term in _light()


@cache
def _light() -> frozenset[str]:
    return frozenset(terms_of(ENGLISH["stop"])) | _listed("form") | _listed("upper") | _listed("lower")


def bound_of(terms: set[str]) -> str | None:
    bounds = [name for name in ("upper", "lower") if terms & _listed(name)]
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
    language, terms = language_of(question), set(terms_of(question))
    named = [found for found in _NAMES_UNIT.finditer(question) if not re.search(r"\d\s?$", question[: found.start()])]
    # "In a month" says per what, and "what year" asks for no span.
    named = [
        f
        for f in named
        if f["share"] or not re.match(r"(in (an?|one|each|any|the|\d+)|what (\w+ )?(day|year|month))\b", f[0], re.I)
    ]
    found = next((each for each in named if each[0].lower().startswith(("how", "number"))), None) or next(
        iter(named), None
    )
    unit = found and unit_of(found["unit"] or "%", found["kind"] or "")
    counting = None if unit else re.search(r"(?:how many|number of) ([\w -]+)", question, re.IGNORECASE)
    rest = question.replace(found["unit"] or found["share"], " ", 1) if found else question
    words = [term for spellings in query_terms(rest, [language]) for term in spellings]
    return Asking(
        question,
        language,
        {
            w: frozenset([w]).union(*(line for line in _synonyms() if w in line))
            for w in words
            if not is_light(w) or w in STOP_WORDS
        }
        or {w: frozenset([w]) for w in words},
        unit,
        (unit.kind,) if unit else () if counting else _kinds(terms),
        frozenset(terms_of(counting[1])[:3]) if counting else frozenset(),
        bound_of(terms),
        tuple(quantities_in(question)),
    )


def _kinds(terms: set[str]) -> tuple[str, ...]:
    return SPANS if terms & _listed("span") else (*CURRENCIES, "share") if terms & _listed("money") else ()


def lacks_amount(question: str, text: str) -> bool:
    """Whether the question asks how much, how many or how long, and the text states no such amount."""
    if not (wanted := _AMOUNT.search(question)):
        return False
    kinds = {each.unit.kind if each.unit else "" for each in quantities_in(text) if each.unit or not wanted["much"]}
    return kinds.isdisjoint(SPANS) if wanted["span"] else not kinds
