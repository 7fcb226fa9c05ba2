"""What the surroundings of a number say it is: the words before it, or the name of its column."""

import re
import unicodedata
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property, lru_cache

END = r"(?![A-Za-z\d_%]|[.:-]\d|-[A-Za-z\d]*\d)"
"""Where a number ends, rather than going on as a decimal, a time or a longer code."""

_ODD = re.compile(r"[^\x00-\x7f]|\\(?:[\\nrt]|u[0-9a-fA-F]{4})")
_WORD = re.compile(r"[A-Z]+(?![^\W\d_A-Z])|[^\W\d_][^\W\d_A-Z]*")
_CELL = re.compile(r"""(?:"(?:[^"\\]|\\.){0,2000}+"|\([^()]{0,80}+\)|[^,|\t])*+[,|\t]""")
_DEFINITION = re.compile(
    r"""\s*("[^"]+"|\S+) (?:[^,]{0,80}(?:,\d+\))?, --|(?i:(?:n?var)?char|text|(?:big)?int|numeric|string))"""
)
_ROW_NUMBER = re.compile(r"\d+: ")
_RULER = re.compile(r"[ |:+-]*-[ |:+-]*")
_CODE_PREFIX = re.compile(r"[A-Za-z][-/]|.#|\d/")
_REACH = 100
_MOST_BETWEEN = 6


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_NUMBER = _set("number numbers no nos nr num nbr nummer numero número numéro n nº")
_LINKS = _NUMBER | _set(
    "is was are s at on to me us him her them or and in like as of under ist est es unter au al le "
    "home work office primary secondary main alt direct day evening business value values text e"
)
_FIGURES = _set(
    "id ids order orders invoice sku isbn ean upc gtin barcode imei serial tracking ticket ref reference po part item "
    "product batch lot case transaction txn shipment inv ord version build zip postcode timestamp epoch hash account "
    "amount total sum count revenue sales price cost balance volume duration users subscribers population bytes"
)


def plain(text: str) -> str:
    """With ASCII spaces, dashes and digits, and without JSON's escapes. Every character keeps its position."""
    return _ODD.sub(lambda odd: _plain(odd[0]), text)


@lru_cache(maxsize=4096)
def _plain(odd: str) -> str:
    if len(odd) > 1:
        letter = chr(int(odd[2:] or "20", 16))
        return (letter if letter.isalpha() else " ") * len(odd)
    if odd.isdecimal():
        return str(int(odd))
    if "！" <= odd <= "～":
        return unicodedata.normalize("NFKC", odd)
    category = "Pd" if odd == "−" else unicodedata.category(odd)
    return {"Zs": " ", "Cf": " ", "Pd": "-"}.get(category, "'" if odd == "’" else odd)


def digits_of(text: str) -> str:
    return "".join(filter(str.isdecimal, text))


def cue(words: str) -> re.Pattern[str]:
    """Matches lower-case words with single spaces, so `mobile no` stands for `mobile_no` and `MobileNo` too."""
    return re.compile(rf"(?<![a-z])(?:{words})(?:s|no|nr|num|number|nummer)?(?![a-z])")


@lru_cache(maxsize=1024)
def _words(text: str) -> tuple[str, ...]:
    return tuple(" ".join(_WORD.findall(text)).lower().split())


def _names(pattern: re.Pattern[str], words: tuple[str, ...]) -> bool:
    """Whether the cue is about what follows the words: "call Ann on" is, and "call volume was" is not."""
    label = " ".join(words)
    for found in pattern.finditer(label):
        rest = label[found.end() :].split()
        if rest[:1] == ["id"] and found[0] not in ("call", "phone", "mobile", "cell", "contact", "card"):
            rest = rest[1:]
        linked = not rest or rest[-1] in _LINKS or rest[0] in _NUMBER
        if linked and len(rest) <= _MOST_BETWEEN and _FIGURES.isdisjoint(rest):
            return True
    return False


class Page:
    """A text with its lines and tables, which are worked out only if a number needs them."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _lines(self) -> list[tuple[int, list[int], list[str]]]:
        """Each line's start, the ends of its cells, and the names of its columns."""
        lines: list[tuple[int, list[int], list[str]]] = []
        header: list[str] = []
        start, numbered = 0, False
        for line in self.text.split("\n"):
            ends = [0]
            while cell := _CELL.match(line, ends[-1]):
                ends.append(cell.end())
            was_numbered, numbered = numbered, bool(_ROW_NUMBER.match(line))
            below = len(ends) == len(header) and (numbered or (len(ends) > 1 and not was_numbered))
            lines.append((start, ends[1:], header if below else []))
            names = not numbered and not re.search(r"\d{3}|@", line) and ":" in line
            if (names or not below) and not _RULER.fullmatch(line):
                header = [line[a:b][-_REACH:] for a, b in zip(ends, [*ends[1:], len(line)], strict=True)]
                header = [] if numbered else header
            start += len(line) + 1
        return lines

    def labels(self, position: int) -> tuple[tuple[str, ...], ...]:
        """The words that lead up to a position, and then the name of its column."""
        index = bisect_right(self._lines, position, key=lambda line: line[0]) - 1
        start, ends, header = self._lines[index]
        if defined := _DEFINITION.match(self.text[start : min(position, start + 2 * _REACH)]):
            return (_words(defined[1]),)
        before = self.text[max(start, position - _REACH) : position]
        if not before.strip(" -*•") and self.text[max(0, start - 2) : start] == ":\n":
            before = self.text[max(self._lines[index - 1][0], start - _REACH) : start]
        near = _words(before)[-_MOST_BETWEEN - 4 :]
        if not header:
            return (near,)
        column = bisect_right(ends, position - start)
        if _ROW_NUMBER.match(self.text, start):  # the cells to its left are other values, not its label
            near = _words(self.text[max(start + (ends[column - 1] if column else 0), position - _REACH) : position])
        return near, _words(header[column])


@dataclass
class Place:
    """Where a number may begin. It cannot reach past `stop`."""

    page: Page
    start: int
    stop: int
    after_find: bool

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(self.page.text, self.start, self.stop)

    def before(self, length: int) -> str:
        return "" if self.after_find else self.page.text[max(0, self.start - length) : self.start]

    @cached_property
    def _labels(self) -> tuple[tuple[str, ...], ...]:
        return self.page.labels(self.start)

    def cued(self, pattern: re.Pattern[str]) -> bool:
        return any(_names(pattern, label) for label in self._labels)

    def in_code(self) -> bool:
        """Whether it is the tail of something like ORD-0123456789."""
        return bool(_CODE_PREFIX.fullmatch(self.before(2)))

    def ordinary(self) -> bool:
        """Whether it is marked as an order number, an amount or the like."""
        if self.in_code() or self.before(1) in ("$", "€", "£", "¥", "₹"):
            return True
        heads = (
            [word for word in label if word not in _NUMBER and word not in ("is", "was", "in")]
            for label in self._labels
        )
        return any(words[-1] in _FIGURES for words in heads if words)
