"""Each place where a passage states a number or a date, and how well the words around it fit a question."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from fractions import Fraction
from itertools import pairwise

from groundplan.core.run import Passage
from groundplan.text.asking import Asking, bound_of, is_light, listed, synonyms
from groundplan.text.contrary import displaced, is_contrary
from groundplan.text.dates import DateMention, dates_in
from groundplan.text.quantities import CURRENCIES, SCALES, SPANS, Quantity, quantities_in, unit_of
from groundplan.text.sentences import sentences
from groundplan.text.terms import language_of, plain, terms_of

_BREAKS = (r";|,? (?:but|while|whereas|except|otherwise|unless)\b", r", (?:and|or)\b", r",| \(", r" (?:and|or)\b")
_LEAD_IN = re.compile(r"^.*:[*_ ]*$|^[^|\n]+(?=\n.* \| )", re.MULTILINE)
_SCALED = re.compile(
    r"\b(thousands|millions|billions)\b|(?:[$€£]|\b(?:USD|EUR|GBP)) ?(k|m|mn|bn|million)\b|[$€£(]['’]?000s?\b",
    re.IGNORECASE,
)
# How much a word of the question counts, by where it stands.
_BESIDE, _ABOVE, _EARLIER_CLAUSE, _IN_PASSAGE = 1.0, 0.9, 0.85, 0.4


@dataclass(frozen=True)
class Statement:
    passage: Passage
    sentence: tuple[int, int]
    span: tuple[int, int]
    """Both in the passage's text."""
    value: Fraction | date | str | None
    """In the question's unit. None if it cannot be put in that, or is a date with no single reading."""
    clause: str
    """The part of the sentence that is about this value, or in a table its row's labels and its column's header."""
    quantity: Quantity | None = None
    borrows: bool = False
    """Whether it fits only by the words of an earlier clause, which has a value of its own."""
    fit: float = 0
    extra: int = 0
    """How many words of its clause say something that the question does not."""
    in_title: tuple[str, ...] = ()
    """The question's words that only an outer heading has."""
    missing: tuple[str, ...] = ()
    """The question's words that are not beside it, before it in its sentence, or above it."""
    other_subject: bool = False
    """Whether it plainly speaks of something else, or is struck out."""

    @property
    def document(self) -> tuple[str, str, str]:
        return self.passage.origin

    @property
    def quote(self) -> str:
        return self.passage.text[slice(*self.sentence)]

    @property
    def written(self) -> str:
        return self.passage.text[slice(*self.span)]


def statements(asked: Asking, passage: Passage, *, of_dates: bool) -> Iterator[Statement]:
    text = re.sub(r"\]\([^)\s]*\)|https?://\S+", lambda link: " " * len(link[0]), passage.text)
    is_foreign = language_of(passage.body) != "english"
    for start, end in sentences_of(passage):
        line = text[start:end]
        found: Sequence[Quantity | DateMention] = (
            list(dates_in(line))
            if of_dates
            else [each for each in quantities_in(line, is_foreign) if asked.admits(each) or _is_span(asked, each)]
        )
        header = _header(passage.text, start) if " | " in line else ""
        for each, clause in zip(found, _cells(line, header, found) if header else _clauses(line, found), strict=True):
            span = (start + each.start, start + each.end)
            if isinstance(each, DateMention):
                day = each.readings[0] if len(each.readings) == 1 and each.whole else None
                yield fitted(asked, Statement(passage, (start, end), span, day, clause))
            elif amount := _with_unit(asked, _scaled(asked, each, clause, text[:start] if header else ""), clause):
                yield fitted(
                    asked, Statement(passage, (start, end), span, amount.measured_in(asked.unit), clause, amount)
                )


def sentences_of(passage: Passage) -> list[tuple[int, int]]:
    offset = len(passage.text) - len(passage.body)
    return [(offset + start, offset + end) for start, end in sentences(passage.body)]


def fitted(asked: Asking, statement: Statement) -> Statement:
    passage, quote = statement.passage, statement.quote
    is_item = re.match(r"[-*•]|\w{1,3}[.)] |.* \| ", quote)
    lead_in = _lead_in(passage.text, statement.sentence[0]) if is_item else []
    places = {
        _IN_PASSAGE: passage.text,
        _EARLIER_CLAUSE: quote.rpartition(statement.clause)[0],
        _ABOVE: ". ".join([*passage.headings, *lead_in]),
        _BESIDE: statement.clause,
    }
    terms = {weight: terms_of(plain(text), asked.language) for weight, text in places.items()}
    weights = {
        word: max((weight for weight, have in terms.items() if not ways.isdisjoint(have)), default=0)
        for word, ways in asked.words.items()
    }
    missing = {word for word, weight in weights.items() if weight <= _IN_PASSAGE}
    bound = bound_of(set(terms[_BESIDE]))
    own = {*terms[_BESIDE], *terms[_ABOVE], *terms[_EARLIER_CLAUSE]}
    actors = (word for word in asked.terms if word in listed("actors") and word in terms_of(quote))
    is_anothers = any(own.isdisjoint(synonyms(word)) for word in actors)
    is_struck = passage.text.count("~~", 0, statement.span[0]) % 2 == 1
    is_displaced = any(displaced(asked, missing, terms[place]) for place in (_ABOVE, _BESIDE))
    distant = {word for word, weight in weights.items() if weight < _BESIDE}
    # The words that a text may leave out still tell the rule from a sentence that only has its subject.
    relating = listed("form").intersection(asked.terms) - {"two"}
    echoed = relating.intersection(terms[_BESIDE])
    bonus = 0.06 * bool(bound and bound == asked.bound) + 0.025 * min(len(echoed), 4)
    near = terms_of(" ".join([*passage.headings[-1:], *lead_in, quote]), asked.language)
    known = set(terms_of(f"{asked.question} {statement.written}", asked.language)).union(*asked.words.values())
    extra = len({term for term in terms[_BESIDE] if term.isalpha() and not is_light(term)} - known)
    strays = len(relating) > 1 and not echoed and extra > len(asked.words) + 2
    is_off = is_struck or is_anothers or is_displaced or strays
    return replace(
        statement,
        fit=sum(weights.values()) / max(len(weights), 1) + bonus,
        missing=tuple(sorted(missing | displaced(asked, distant, terms[_BESIDE]))),
        extra=extra,
        in_title=tuple(word for word in distant - missing if asked.words[word].isdisjoint(near)),
        borrows=_EARLIER_CLAUSE in weights.values(),
        other_subject=is_off or is_contrary(asked, terms[_BESIDE], passage.body),
    )


def _is_span(asked: Asking, quantity: Quantity) -> bool:
    """180 days where months are asked for is the rule all the same, and must not be passed over for another number."""
    return bool(asked.unit and quantity.unit and asked.unit.kind in SPANS and quantity.unit.kind in SPANS)


def _lead_in(text: str, start: int) -> list[str]:
    """The line that introduces a list or a table."""
    return _LEAD_IN.findall(text[:start])[-1:]


def _scaled(asked: Asking, quantity: Quantity, clause: str, above: str) -> Quantity:
    """A table's header or caption may say that its figures are in thousands, and so may the question."""

    def scale(text: str) -> int:
        found = _SCALED.search(text)
        return SCALES.get((found[1] or found[2] or "k").lower(), 1) if found else 1

    labels = " ".join([clause.rpartition(" | ")[0], *_lead_in(above, len(above))]) if above else ""
    is_amount = quantity.unit is None or quantity.unit.kind in CURRENCIES
    return replace(quantity, value=quantity.value * scale(labels) / scale(asked.question)) if is_amount else quantity


def _with_unit(asked: Asking, quantity: Quantity, clause: str) -> Quantity | None:
    """A bare number takes the unit that its label or header names."""
    if quantity.unit or not asked.unit:
        return quantity
    units = (unit_of(word, before) for before, word in pairwise(["", *re.findall(r"[^\W\d]+|[%$€£]", clause)]))
    unit = next((each for each in units if each and each.kind == asked.unit.kind), None)
    return replace(quantity, unit=unit) if unit and re.search(r"[:|]", clause) else None


def _clauses(sentence: str, found: Sequence[Quantity | DateMention]) -> list[str]:
    """Between each two values, the sentence is cut at its strongest break. With none, they share their words."""
    cuts = [0]
    for one, other in pairwise(found):
        between = sentence[one.end : other.start]
        marks = next(
            (at for pattern in _BREAKS if (at := [mark.start() for mark in re.finditer(pattern, between)])), []
        )
        cuts += [one.end + marks[-1]] if marks else []
    return [next(sentence[a:b] for a, b in pairwise([*cuts, len(sentence)]) if each.start < b) for each in found]


def _header(text: str, row: int) -> str:
    above = text[:row].rpartition("\n\n")[2].splitlines()
    return next((line for line in above if " | " in line), "")


def _cells(row: str, header: str, found: Sequence[Quantity | DateMention]) -> list[str]:
    cells, names = row.split(" | "), header.split(" | ")
    columns = [row.count(" | ", 0, each.start) for each in found]
    labels = [cell for at, cell in enumerate(cells) if at not in columns or at == 0]
    return [" | ".join([*names[:1], *labels, *names[at : at + 1], cells[at]]) for at in columns]
