"""A question as words, numbers, quotations and signs."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from groundplan.text.terms import ENGLISH

Number = int | float

_TOKEN = re.compile(
    r"""(?<!\w)(?:"(?P<double>[^"]+)"|'(?P<single>.+?)'(?!\w)|`(?P<back>[^`]+)`)
      | \d{4}-\d\d(?:-\d\d)?(?![\w-]) | \d\d?[/.]\d\d?[/.]\d{4}\b | (?<![\d,])\d+,\d\d?(?![\d,])
      | \d+\.\d+[a-z]+ | (?:(?<![\w)])-)? (?:\d{1,3}(?:,\d{3})+|\d+|(?<!\w)(?=\.\d)) (?:\.\d+)? (?![\w])
      | i'd\b | n't\b | '(?:s|re|ve)\b | (?<=s)' | [^\W_]+?(?=n't\b)
      | [^\W_]+ (?:(?<!\d)(?:[+\#]+|(?<=\b\w)-(?![\w])))? | [<>!]= | <> | [^\s\-_"–—]""",
    re.VERBOSE | re.IGNORECASE,
)
_CONTRACTED = {"n't": "not", "'re": "are", "'ve": "have", "'": "'s", "whats": "what"}
_SMALL = {word: n for n, word in enumerate(ENGLISH["numbers"]["small"].split())}
_TENS = {word: 10 * n for n, word in enumerate(ENGLISH["numbers"]["tens"].split(), 2)}
_SCALES = {"hundred": 100} | {word: int(size) for size, words in ENGLISH["scales"].items() for word in words.split()}
_PRONOUNS = ("what", "who", "that", "there", "it", "how", "where", "when")


@dataclass(frozen=True)
class Token:
    text: str
    word: str
    """In lower case, with no accents."""
    start: int
    end: int
    quoted: bool = False


def tokenise(question: str) -> list[Token]:
    tokens: list[Token] = []
    for found in _TOKEN.finditer(question.translate(str.maketrans("‘’“”", "''\"\""))):
        quoted = found.lastgroup is not None
        text = question[slice(*found.span(found.lastgroup or 0))]
        word = plain(found[found.lastgroup or 0])
        if word == "'s" and tokens and tokens[-1].word in _PRONOUNS:
            word = "is"
        if text:
            tokens.append(Token(text, word if quoted else _CONTRACTED.get(word, word), *found.span(), quoted))
    return tokens


def plain(text: str) -> str:
    letters = text if text.isascii() else unicodedata.normalize("NFKD", text)
    return "".join(each for each in letters if not "\u0300" <= each <= "\u036f").casefold()


def squashed(text: str) -> str:
    """The same for "E-mail", "email" and "e mail", but not for "C", "C++" and "C-"."""
    return re.sub(r"(?!-$)[^\w+#]|_", "", plain(text).strip())


def spans(tokens: Sequence[Token], longest: int) -> Iterator[tuple[int, int]]:
    """A quotation is never part of a longer one."""
    for start in range(len(tokens)):
        for end in range(start + 1, min(start + longest, len(tokens)) + 1):
            if end > start + 1 and (tokens[start].quoted or tokens[end - 1].quoted):
                break
            yield start, end


def number_in(words: Sequence[str]) -> Number | None:
    """The number that the words spell, all of them."""
    first, *rest = words
    if found := re.fullmatch(
        r"(-?(?:(?:\d{1,3}(?:,\d{3}){1,5}|\d{1,18})(?:\.\d{1,18})?|\.\d{1,18}))([a-z]*)", first, re.ASCII
    ):
        value, rest = Decimal(found[1].replace(",", "")), [*filter(None, [found[2]]), *rest]
    elif first in _TENS and rest and 0 < _SMALL.get(rest[0], 0) < 10:
        value, rest = Decimal(_TENS[first] + _SMALL[rest[0]]), rest[1:]
    elif first in _SMALL or first in _TENS or (first == "a" and rest):
        value = Decimal((_SMALL | _TENS).get(first, 1))
    else:
        return None
    if len(rest) > 2 or not set(rest) <= _SCALES.keys():
        return None
    for word in rest:
        value *= _SCALES[word]
    return int(value) if value == value.to_integral_value() else float(value)
