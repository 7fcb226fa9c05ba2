"""Finds what a question states that could be a parameter's value: dates, a column's values, numbers, quoted text."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, Literal

from groundplan.core.errors import Unanswered
from groundplan.planning.playbooks.bounds import bound_of, is_denied
from groundplan.planning.playbooks.english import NUMBERS, PARTS, UNITS, stem, terms, words

Choices = Mapping[str, Mapping[tuple[str, ...], list[Any]]]
"""By parameter, the values of its column under the words that spell them."""

_MONTH = "|".join(f"{month[:3]}(?:{month[3:]})?" for month in NUMBERS["months"]) + "|sept"
_DATES = (
    r"(?P<y>\d{4})[-/](?P<m>\d\d?)[-/](?P<d>\d\d?)",
    rf"(?:the )?(?P<d>\d\d?)(?:st|nd|rd|th)?(?: of)?[ -](?P<m>{_MONTH})\.?,?[ -](?P<y>\d{{4}})",
    rf"(?P<m>{_MONTH})\.? (?P<d>\d\d?)(?:st|nd|rd|th)?,? (?P<y>\d{{4}})",
    r"(?P<a>\d\d?)[/.-](?P<b>\d\d?)[/.-](?P<y>\d{4})",
)
# Only after these words does a month or a year stand for one day, its first.
_PERIOD_START = (
    rf"(?:(?<=since )|(?<=from )|(?<=before )|(?<=starting ))(?<![io]n or before )(?<![io]n and before )"
    rf"(?:the (?:start|beginning) of )?(?:(?P<m>{_MONTH})\.? )?(?P<y>(?:19|20)\d\d)"
)
_SMALL = {word: value for value, word in enumerate(NUMBERS["small"])}
_SMALL |= {word: 10 * tens for tens, word in enumerate(NUMBERS["tens"], 2)} | {"dozen": 12}
_SCALES = {"hundred": 100, "thousand": 1000, "k": 1000, "million": 10**6, "billion": 10**9}
_SPELT = "|".join(sorted([*_SMALL, *_SCALES.keys() - {"k"}], key=len, reverse=True))
_NUMBER = (
    r"(?<![\w.])(?<!\d,)(?P<digits>(?:(?<!\S)-)?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?|\.\d+)"
    r"(?: ?(?P<scale>k|thousand|million|billion))?(?![.,]?\d)(?!\w)"
    rf"|\b(?:{_SPELT})(?:(?:[ -]|(?<=hundred) and |(?<=thousand) and )(?:{_SPELT}))*\b"
)
_QUOTED = r"\"([^\"]+)\"|“([^”]+)”|(?<!\w)['‘]([^'’]+)['’](?!\w)"
_WORD = r"[^\W_]+[+#]*"
_LONGEST_VALUE = 8


@dataclass(frozen=True)
class Mention:
    kind: Literal["slot", "date", "value", "number", "text"]
    text: str
    value: Any
    before: tuple[str, ...]
    """The stems of the words before it, nearest first."""
    after: tuple[str, ...]
    span: tuple[int, int]
    values: Mapping[str, Any] = field(default_factory=dict, compare=False)
    """For a column's value: the parameters that it could fill, each with the value as stored."""
    around: tuple[str, str] = field(default=("", ""), compare=False)
    """All the text before it, and after it."""

    def compared(self, is_time: bool) -> tuple[str | None, bool]:
        """How it is compared, and whether that is negated."""
        head, tail = self.around
        return bound_of(head, tail, is_time), is_denied(head)

    @property
    def preposition(self) -> str | None:
        return next((word for word in self.before if word not in ("the", "our")), None)

    @property
    def part(self) -> str | None:
        """Whether it starts or ends a range, by the word before it or, as in "1 May to 3 May", the one after."""
        part = next((part for word, part in PARTS.items() if stem(word) == self.preposition), None)
        return part or ("start" if self.kind == "date" and self.after[:1] == ("to",) else None)

    @property
    def unit(self) -> str | None:
        return self.after[0] if self.kind in ("number", "slot") and self.after and self.after[0] in UNITS else None


def find_mentions(text: str, choices: Choices, wording: set[str], today: date, dated: bool) -> list[Mention]:
    """In order. A word in `wording` is a column's value only if quoted or in capitals; `dated` reads "since 2020"."""
    found: list[Mention] = []

    def add(kind: Any, span: tuple[int, int], value: Any, values: Mapping[str, Any] | None = None) -> None:
        if all(span[1] <= other.span[0] or other.span[1] <= span[0] for other in found):
            head, tail = text[: span[0]], text[span[1] :]
            before, after = (tuple(map(stem, side)) for side in (words(head)[:-4:-1], words(tail)[:3]))
            found.append(Mention(kind, text[slice(*span)], value, before, after, span, values or {}, (head, tail)))

    for match in re.finditer(r"\{(\w+)\}", text):
        add("slot", match.span(), match[1])
    for pattern in (*_DATES, _PERIOD_START) if dated else _DATES:
        for match in re.finditer(rf"\b{pattern}\b", text, re.IGNORECASE):
            if not any(other.span[0] <= match.start() < other.span[1] for other in found):
                add("date", match.span(), _date(match))
    for match in re.finditer(r"\b(today|yesterday)\b", text if dated else "", re.IGNORECASE):
        add("date", match.span(), today - timedelta(days=match[0].lower() == "yesterday"))
    for span, values in _values(text, choices, wording):
        add("value", span, next(iter(values.values())), values)
    for match in re.finditer(_QUOTED, text):
        add("text", match.span(), match[match.lastindex or 0])
    for match in re.finditer(_NUMBER, text, re.IGNORECASE):
        if match[0].lower() != "one" or not re.search(r"\b(which|each|this|that|the) $", text[: match.start()], re.I):
            add("number", match.span(), _number(match))
    return sorted(found, key=lambda mention: mention.span)


def spelling(value: object) -> tuple[str, ...]:
    return tuple(re.findall(_WORD, str(value).casefold()))


def _values(text: str, choices: Choices, wording: set[str]) -> Iterator[tuple[tuple[int, int], dict[str, Any]]]:
    """Longest first, so that "North West" is not also "North"."""
    found = list(re.finditer(_WORD, text))
    for length in range(_LONGEST_VALUE if choices else 0, 0, -1):
        for first, last in zip(found, found[length - 1 :], strict=False):
            said = text[first.start() : last.end()]
            stored = {name: known[spelling(said)] for name, known in choices.items() if spelling(said) in known}
            if not stored or said.isdecimal():
                continue
            marked = text[max(first.start() - 1, 0) : first.start()] in tuple("\"“'‘") or (
                said.isupper() and said != "I"
            )
            if marked or not all(term.role == "filler" or term.stem in wording for term in terms(said)):
                yield (first.start(), last.end()), {name: _as_stored(said, values) for name, values in stored.items()}


def _as_stored(said: str, values: list[Any]) -> Any:
    if len(values) > 1 and said not in values:
        raise Unanswered(f'"{said}" could be {" or ".join(map(repr, values))}')
    return said if len(values) > 1 else values[0]


def _date(match: re.Match[str]) -> date:
    parts = match.groupdict()
    month, day = parts.get("m") or "1", parts.get("d") or "1"
    if "a" in parts:
        low, high = sorted((int(parts["a"]), int(parts["b"])))
        if low != high <= 12:
            raise Unanswered(f"{match[0]} could be two dates; write it as YYYY-MM-DD")
        month, day = str(low), str(high)
    months = [name[:3] for name in NUMBERS["months"]]
    try:
        return date(int(parts["y"]), int(month) if month.isdecimal() else months.index(month[:3].lower()) + 1, int(day))
    except ValueError:
        raise Unanswered(f"{match[0]} is not a date") from None


def _number(match: re.Match[str]) -> int | float:
    if match["digits"]:
        amount = Decimal(match["digits"].replace(",", "")) * _SCALES.get((match["scale"] or "").lower(), 1)
        return int(amount) if amount == int(amount) else float(amount)
    total = group = 0
    for word in words(match[0]):
        if word in ("hundred", "dozen"):
            group = (group or 1) * (_SCALES | _SMALL)[word]
        elif word in _SCALES:
            total, group = total + (group or 1) * _SCALES[word], 0
        elif group % 10 or (group % 100 and _SMALL.get(word, 0) >= 10) or group % 100 == 10:
            raise Unanswered(f'"{match[0]}" could be one number or two; write them in digits')
        else:
            group += _SMALL.get(word, 0)
    return total + group
