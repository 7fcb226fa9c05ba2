"""Takes the footnotes off a page, so that each can follow the paragraph that cites it."""

import re
from dataclasses import replace
from itertools import pairwise
from statistics import median_high

from groundplan.sources.documents.readers.pdf.lines import Line, lines
from groundplan.sources.documents.readers.pdf.page import Page
from groundplan.sources.documents.readers.pdf.runs import Run

_MARK = re.compile(r"\d{1,3}|[*†‡]")
_UNIT = re.compile(r"(?<![^\W\d])(?:[cdkm]?m|ft)$")
"""What is raised after one of these is a power."""
_APART = 2.5
"""In font sizes, from a note to a footer."""


def take_footnotes(page: Page) -> tuple[Page, dict[str, list[Line]]]:
    """The page with its marks written as `[1]`, and the lines of each note by that mark."""
    found = lines(page.runs)
    marks = {mark for line in found for word, mark in pairwise(line.runs) if _is_mark(word, mark)}
    if not marks:
        return page, {}
    cited, size = {mark.text for mark in marks}, median_high(line.size for line in found)
    start, lowest = len(found), max(mark.y for mark in marks)
    while start and found[start - 1].size < 0.95 * size and found[start - 1].y > lowest + 1:
        start -= 1
    notes: dict[str, list[Line]] = {}
    note: list[Line] = []
    for line in found[start:]:
        first = line.runs[0].text.split(" ")[0]
        if first in cited and f"[{first}]" not in notes and line.text != first and len(line.cells) < 3:
            note = notes[f"[{first}]"] = [line]
        elif note and line.y - note[-1].y < _APART * line.size:
            note.append(line)
        else:
            note = []
    taken = {run for note in notes.values() for line in note for run in line.runs}
    written = {mark: mark._replace(text=f"[{mark.text}]") for mark in marks if f"[{mark.text}]" in notes}
    return replace(page, runs=[written.get(run, run) for run in page.runs if run not in taken]), notes


def _is_mark(word: Run, mark: Run) -> bool:
    raised = mark.size < 0.85 * word.size and mark.y <= word.y and mark.left - word.right < 0.5 * word.size
    return raised and bool(_MARK.fullmatch(mark.text)) and not _UNIT.search(word.text)
