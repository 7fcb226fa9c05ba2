"""The words on a page and where they are. Lengths are in points, and `y` grows down the page as it is read."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from statistics import median
from typing import NamedTuple

from pdf_oxide import PdfDocument, TextSpan

_PLAIN = {
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},  # Ligatures.
    **dict.fromkeys((0x7F, 0xF076, 0xF0A7, 0xF0B7, 0xF0D8), "•"),  # The bullets of symbol fonts.
    **dict.fromkeys((0, 0x200B, 0xFEFF), ""),
}
_PHRASE = re.compile(r"\S+(?:\s\S+)*")
_SPACE = re.compile(r"\s")
LEADER = re.compile(r"(?:\. ?){5,}")
_USUAL_WIDTH = 0.55
_WIDEST_DIGIT = 0.85
_WIDEST = 1.3
"""Of a character, in font sizes."""


class Run(NamedTuple):
    """Words in one font on one baseline."""

    text: str
    left: float
    right: float
    y: float
    size: float
    bold: bool = False
    order: int = 0
    """Its turn in the drawing of the page."""
    spaced: bool = False
    """Whether a space was drawn before it."""
    starts: tuple[float, ...] = ()
    """Where its second and later words start."""

    def cut(self, borders: Sequence[float]) -> Iterator["Run"]:
        """At any border that falls between two words: the library joins a full cell to the next."""
        words, lefts, first = self.text.split(" "), (self.left, *self.starts), 0
        if borders and len(words) == len(lefts):
            for index, left in enumerate(self.starts, 1):
                if any(lefts[index - 1] + 1 < x <= left + 1 for x in borders):
                    yield self._replace(text=" ".join(words[first:index]), left=lefts[first], right=left)
                    first = index
        yield self._replace(text=" ".join(words[first:]), left=lefts[first]) if first else self


def load_runs(document: PdfDocument, index: int) -> dict[complex, list[Run]]:
    """By the direction in which they run: 1 is to the right, and 1j is up."""
    spans = sorted(document.extract_spans(index), key=lambda span: span.sequence)
    runs: defaultdict[complex, list[Run]] = defaultdict(list)
    spaced = False
    for span in spans:
        if span.text.strip():
            direction = _direction(span)
            runs[direction] += _split(span, direction, spaced)
        spaced = span.text[-1:].isspace()
    for direction in (1j, -1j):
        if len(runs.get(direction, ())) > 1:
            runs[direction] += _dropped(document, index, direction, spans, runs[direction])
    return {direction: found for direction, found in runs.items() if found}


def upright(x: float, y: float, direction: complex) -> complex:
    return (complex(x, y) / direction).conjugate()


def _direction(span: TextSpan) -> complex:
    """`bbox` starts where the text does, and `page_bbox` is the space that it covers."""
    (x, y, _, _), (left, bottom, width, height) = span.bbox, span.page_bbox
    rightward, upward = left + width / 2 >= x, bottom + height / 2 >= y
    return (1 if upward else -1j) if rightward else (1j if upward else -1)


def _split(span: TextSpan, direction: complex, spaced: bool) -> Iterator[Run]:
    """At padding, at dotted leaders, and at the gaps that the library counts into the width of a character."""
    text = LEADER.sub(lambda dots: " " * len(dots[0]), span.text)
    (x, y, width, _), widths = span.bbox, span.char_widths
    origin, size = upright(x, y, direction), max(round(span.font_size, 1), 1)
    if len(widths) != len(text) or sum(widths) <= 0:
        widths = [_USUAL_WIDTH * size] * len(text)
    gaps, offsets, scale = _gaps(text, widths, size), [0, *accumulate(widths)], width / sum(widths)
    start = 0
    for end in sorted({*gaps, len(text)}):
        for phrase in _PHRASE.finditer(text, start, end):
            left, right = (origin.real + offsets[at] * scale for at in phrase.span())
            if phrase.end() in gaps:
                right -= widths[phrase.end() - 1] * scale - _USUAL_WIDTH * size
            if words := " ".join(phrase[0].translate(_PLAIN).split()):
                spaced |= phrase.start() > 0
                starts = tuple(origin.real + offsets[at.end()] * scale for at in _SPACE.finditer(text, *phrase.span()))
                yield Run(words, left, right, origin.imag, size, span.is_bold, span.sequence, spaced, starts)
        start = end


def _gaps(text: str, widths: Sequence[float], size: float) -> set[int]:
    """Without these, 1 and 38,541 in neighbouring cells would read 138,541."""
    if max(widths) <= _WIDEST_DIGIT * size:
        return set()
    widest = max(_WIDEST * size, 2 * median(widths)) if len(text) > 3 else _WIDEST * size  # Titles may be spaced out.
    return {
        end
        for end, (character, width) in enumerate(zip(text, widths, strict=True), 1)
        if width > (_WIDEST_DIGIT * size if "0" <= character <= "9" else widest)
    }


def _dropped(
    document: PdfDocument, index: int, direction: complex, spans: Sequence[TextSpan], runs: Sequence[Run]
) -> list[Run]:
    """The library drops a sideways span as a duplicate if a nearby line repeats it, but keeps its characters."""
    widths = {
        (span.font_name, character): width / span.font_size
        for span in spans
        for character, width in zip(span.text, span.char_widths, strict=False)
        if 0 < width < _WIDEST * span.font_size
    }
    baselines = defaultdict(list)
    for run in runs:
        for y in range(round(run.y) - 1, round(run.y) + 2):
            baselines[y].append(run)
    missing = []
    for glyph in document.extract_chars(index):
        at, size = upright(glyph.origin_x, glyph.origin_y, direction), max(round(glyph.font_size, 1), 1)
        turned = round(glyph.rotation_degrees) % 360 == (90 if direction == 1j else 270)
        covered = any(run.left - 1 < at.real < run.right for run in baselines[round(at.imag)])
        if turned and not covered and glyph.char.strip():
            right = at.real + widths.get((glyph.font_name, glyph.char), _USUAL_WIDTH) * size
            missing.append(Run(glyph.char, at.real, right, round(at.imag, 1), size, glyph.font_weight == "Bold"))
    joined: list[Run] = []
    for run in sorted(missing, key=lambda run: (run.y, run.left)):
        if joined and joined[-1].y == run.y and run.left - joined[-1].right < _USUAL_WIDTH * run.size:
            space = " " * (run.left - joined[-1].right > 0.2 * run.size)
            joined[-1] = joined[-1]._replace(text=joined[-1].text + space + run.text, right=run.right)
        else:
            joined.append(run)
    return [
        run._replace(text=text, order=min(runs, key=lambda other: math.dist(other[1:4], run[1:4])).order)
        for run in joined
        if (text := " ".join(LEADER.sub(" ", run.text).translate(_PLAIN).split()))
    ]
