"""Joins lines into paragraphs, and tells which of those are headings."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from groundplan.sources.documents.readers.pdf.layout import Region
from groundplan.sources.documents.readers.pdf.lines import BULLET, MARKER, Line
from groundplan.sources.documents.readers.pdf.runs import LEADER
from groundplan.sources.documents.readers.pdf.tables import Table

CAPTION = re.compile(
    r"(?:table|exhibit|schedule|tabelle|tableau|tabla|таблица) [A-Z]?[\dIVX.-]*[\dA-Z]\b(?! (?-i:[a-z]))", re.I
)
_NUMBERED = re.compile(r"(\d{1,2}(?:\.\d{1,2})*)\.? +(?=[^\W\d])")
_ENDED = re.compile(r"[.!?:;。][\"'”’)]*(?:\[\d+\])?$")
_BROKEN = re.compile(r"(?<!\w)(\w*)([-‐\u00ad–/])\n(?=(\w+))")
_COMPOUNDING = {"all", "cross", "full", "half", "high", "long", "low", "non", "self", "short", "third", "well"}
_LONGEST_HEADING = 150

Paragraph = list[Line]
Rank = tuple[float, int, bool]
"""Sorts the styles of headings from the highest."""


class Typography:
    """The habits of one document: its body size, its line spacing and its spelling."""

    def __init__(self, regions: Sequence[Region]) -> None:
        sizes: Counter[float] = Counter()
        spacings: Counter[float] = Counter()
        texts = []
        for region in regions:
            for item in region:
                if isinstance(item, Line):
                    sizes[item.size] += len(item.text)
                    texts.append(item.text)
                else:
                    texts += [cell for row in item.rows for cell in row]
            for above, line in pairwise(region):
                if isinstance(above, Line) and isinstance(line, Line) and line.text[0].islower():
                    spacings[round((line.y - above.y) / line.size, 1)] += 1
        self._size = max(sizes, key=sizes.__getitem__, default=0.0)
        self._spacing = max(spacings, key=spacings.__getitem__, default=1.2)
        whole = re.sub(r"\b\w+[-‐\u00ad]\n\w+", " ", "\n".join(texts).lower())
        self._words = set(re.findall(r"\w+(?:-\w+)?", whole))

    def paragraphs(self, regions: Sequence[Region]) -> Iterator[Paragraph | Table]:
        current: Paragraph = []
        for region in regions:
            right = max((item.right for item in region if isinstance(item, Line)), default=0)
            for item in region:
                if current and not (
                    isinstance(item, Line) and self._continues(current, item, right, item is region[0])
                ):
                    yield current
                    current = []
                if isinstance(item, Line):
                    current.append(item)
                else:
                    yield item
        if current:
            yield current

    def runs_on(self, paragraph: Paragraph, following: Paragraph) -> bool:
        """Whether the end of a page has cut one of its sentences."""
        above, line = paragraph[-1], following[0]
        word = line.text.split(" ", 1)[0]
        if _ENDED.search(above.text) or MARKER.fullmatch(word) or abs(line.size - above.size) > 0.1 * above.size:
            return False
        width = max(each.right - each.left for each in (*paragraph, *following))
        needed = (line.right - line.left) * (len(word) + 1) / len(line.text)
        full = above.right - above.left + needed > width and above.text.count(" ") > 2
        # A capital may as well open a new paragraph, after a list item with no full stop.
        prose = len(paragraph) > 1 and not MARKER.fullmatch(paragraph[0].text.split(" ", 1)[0])
        return full and (word[0].islower() or (prose and line.runs[0].bold == above.runs[-1].bold))

    def unwrap(self, text: str) -> str:
        joined = _BROKEN.sub(self._mend, text).replace("\u00ad", "")
        return " ".join(LEADER.sub(" … ", joined).split())

    def rank(self, paragraph: Paragraph, text: str) -> Rank | None:
        """None unless it is a heading."""
        first = paragraph[0]
        if len(text) > _LONGEST_HEADING or text[0].islower() or BULLET.match(text) or CAPTION.match(text):
            return None
        if not re.search(r"[^\W\d]{2}", text) or text[-1] in ",;" or (text[-1] == "." and len(text.split()) > 5):
            return None
        if " … " in text:  # An entry in a table of contents.
            return None
        depth = number[1].count(".") + 1 if (number := _NUMBERED.match(text)) else 0
        larger = first.size > 1.12 * self._size
        bold = first.size > 0.88 * self._size and all(line.bold for line in paragraph) and text[-1] != "."
        titled = text.isupper() or (depth > 1 and all(word[0].isupper() for word in re.findall(r"\w{5,}", text)))
        plain = depth > 0 and titled and len(paragraph) == 1 and len(first.cells) < 3 and not _ENDED.search(text)
        if not (larger or bold or (plain and not text[-1].isdigit())):
            return None
        return -round(first.size), depth or (1 if larger or text.isupper() else 9), not (larger or bold)

    def _continues(self, paragraph: Paragraph, line: Line, right: float, new_column: bool) -> bool:
        above = paragraph[-1]
        ended, lower = bool(_ENDED.search(above.text)), line.text[0].islower()
        word = line.text.split(" ", 1)[0]
        resized = min(abs(line.size - above.size), abs(line.runs[0].size - above.runs[-1].size)) > 0.1 * above.size
        if resized or BULLET.match(word) or (ended and line.runs[0].bold and not above.runs[-1].bold):
            return False
        if new_column:
            return lower and not ended and not MARKER.fullmatch(word)
        if line.y - above.y > (max(self._spacing, 1.2) + 0.25) * line.size:
            return False
        room = right - above.right > (line.right - line.left) * (len(word) + 1) / len(line.text) + 2 * line.size
        listed = len(line.cells) > 1 or line.left < above.left - 2 or above.text.endswith((",", ", and", ", or"))
        if MARKER.fullmatch(word) and (ended or room or listed):
            return False
        if lower and not ended:
            return True
        if above.bold != line.bold and (ended or room or len(paragraph) == 1):
            return False
        if above.bold and line.bold and not ended and not _NUMBERED.match(line.text) and line.size > self._size:
            return True  # Headings are broken where they look best.
        hanging = len(paragraph) == 1 and MARKER.fullmatch(above.text.split(" ", 1)[0])
        indented = line.left - above.left > 0.7 * line.size and not hanging
        return not (room or (ended and indented))

    def _mend(self, broken: re.Match[str]) -> str:
        """A hyphen at the end of a line stays if the word has one anyway, which the rest of the document may show."""
        start, mark, end = broken[1].lower(), broken[2], broken[3]
        if not start:
            return mark if broken.string.endswith("/", 0, broken.start()) else mark + " "
        if mark == "\u00ad":
            return broken[1]
        if mark in "–/" or not (start.isalpha() and end.isalpha() and end.islower()):
            return broken[1] + mark
        if start + end in self._words:
            return broken[1]
        both_words = min(len(start), len(end)) > 2 and {start, end} <= self._words
        compound = both_words or f"{start}-{end}" in self._words or start in _COMPOUNDING or end in ("time", "based")
        return broken[1] + mark if compound else broken[1]
