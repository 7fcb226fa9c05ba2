"""A linked question as a row of letters, one for each thing that it says, so that a pattern can find its phrases."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from groundplan.planning.followups.english import listed
from groundplan.planning.rules.english.tokens import Token
from groundplan.planning.rules.items import Item
from groundplan.planning.rules.linking import Linking

_LETTERS = {
    "T": "THING",
    "F": "FIELD name takings id",
    "M": "MEASURE",
    "V": "COND",
    "P": "PERIOD",
    "N": "NUMBER",
    "U": "UNIT",
    "E": "EVERY",
    "A": "FN",
    "C": "count",
    "R": "MOST",
    "D": "DIRECTION",
    "S": "SINCE between",
    "O": "ORMORE",
    "b": "by per each",
    "c": "COMPARE MORE",
    "t": "than",
    "s": "sort rank",
    "v": "versus",
    "x": "except not",
    "a": "all any",
    "d": "distinct",
    "p": "POINTER",
    "w": "which who list",
    "i": "in from to of have be that verb their particle",
    "&": "and or comma",
    "": "show stop money",
}
_BY_TAG = {tag: letter for letter, tags in _LETTERS.items() for tag in tags.split()}

PERIOD = "x?i*(?:Fi*)??S?P(?:[i&]+P)*O?"
BOUND = "x?i*(?:Ti+)??(?:(?:F+|A)i*)?(?:(?:ct?|S)N(?:[i&]N)?|NO)[FTU]?"
VALUE = "x?i*(?:[pFT]i*)?V(?:&i*V)*[TF]?"
GROUP = "(?:b+[TFU]+(?:&b*[TFU]+)*|b?E)"
FIGURE = "(?:[AC]+d?i?[TFM]+|T?[FM]+)"


@dataclass(frozen=True)
class Phrase:
    """A stretch of a question. `marks`, `items` and `places` run in step."""

    question: str
    marks: str
    """Besides those above: L for "all time", W for "overall", and ? for anything else."""
    items: tuple[Item, ...]
    places: tuple[tuple[int, int], ...]

    @classmethod
    def of(cls, question: str, tokens: Sequence[Token], linking: Linking) -> "Phrase":
        found: list[tuple[str, Item, tuple[int, int]]] = []
        for link in linking.links:
            place = tokens[link.start].start, tokens[link.end - 1].end
            said = " ".join(token.word for token in tokens[link.start : link.end])
            if said == "within" and not any(each.tag == "NUMBER" for each in linking.items):
                found.append(("i", link.items[0], place))
                continue
            if not found and said in ("which", "who") and link.items:  # at the start it asks, and joins nothing
                found.append(("w", link.items[0], place))
                continue
            found += [(letter, item, place) for item in link.items if (letter := _BY_TAG.get(item.tag, "?"))]
            if not link.items and said not in listed("harmless"):
                letter = "L" if said in listed("always") else "W" if said in listed("whole") else "?"
                found.append((letter, Item("filler"), place))
        return cls(question, "".join(e[0] for e in found), tuple(e[1] for e in found), tuple(e[2] for e in found))

    @property
    def start(self) -> int:
        """With any "the" before it."""
        return len(re.sub(r"(?i)\bthe\s+$", "", self.question[: self.places[0][0]]))

    @property
    def end(self) -> int:
        return self.places[-1][1]

    @property
    def text(self) -> str:
        return self.question[self.start : self.end]

    @property
    def bare(self) -> str:
        return self.question[self.places[0][0] : self.end]

    def part(self, start: int, end: int | None) -> "Phrase":
        return replace(self, marks=self.marks[start:end], items=self.items[start:end], places=self.places[start:end])

    def find(self, pattern: str) -> Iterator["Phrase"]:
        """Of each match, its group if the pattern has one."""
        for found in re.finditer(pattern, self.marks):
            yield self.part(*found.span(found.re.groups))

    def first(self, pattern: str) -> "Phrase | None":
        return next(self.find(pattern), None)
