"""Personal data in a text: e-mail addresses, phone numbers, payment cards, IBANs and national IDs.

A miss leaks, and a false find hides an ordinary figure. So a spelling that nothing else shares is enough alone,
and one that order numbers and amounts share needs a cue in the words that label it.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from groundplan.text.personal.accounts import card_end, iban_end
from groundplan.text.personal.context import Page, Place, plain
from groundplan.text.personal.emails import emails
from groundplan.text.personal.ids import id_end
from groundplan.text.personal.phones import phone_end

__all__ = ["Found", "Kind", "find_personal"]

Kind = Literal["EMAIL", "PHONE", "CARD", "IBAN", "ID"]

# The strongest evidence comes first. Each reader looks only a bounded way ahead, which keeps the scan linear.
_READERS: tuple[tuple[Kind, Callable[[Place], int | None]], ...] = (
    ("IBAN", iban_end),
    ("ID", id_end),
    ("CARD", card_end),
    ("PHONE", phone_end),
)
_START = re.compile(
    r"""(?<![A-Za-z0-9_])
    (?: (?=[(+]{0,2}\d(?:[ ()./-]{0,3}\d){6}) (?<!\d[.:-]) (?!(?:19|20)\d\d-\d\d-\d\d(?![\d-]))
      | (?=[A-Za-z]{1,6}[ -]?\d[\dA-Za-z .-]{4}|\d\d[A-Z]{2}\d{5}) ) .""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Found:
    kind: Kind
    start: int
    end: int


def find_personal(text: str) -> list[Found]:
    """In order, and never overlapping."""
    page = Page(plain(text))
    found: list[Found] = []
    done = 0
    for start, end in emails(page.text):
        found += [*_numbers(page, done, start), Found("EMAIL", start, end)]
        done = end
    return [*found, *_numbers(page, done, len(text))]


def _numbers(page: Page, done: int, stop: int) -> Iterator[Found]:
    for begins in _START.finditer(page.text, done, stop):
        if begins.start() < done:
            continue
        place = Place(page, begins.start(), stop, after_find=done > 0 and begins.start() == done + 1)
        for kind, read in _READERS:
            if end := read(place):
                yield Found(kind, place.start, end)
                done = end
                break
