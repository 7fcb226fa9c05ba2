"""Closes up justified lines, whose stretched spaces would pass for the gaps between a table's cells."""

from collections.abc import Sequence
from itertools import pairwise

from groundplan.sources.documents.readers.pdf.runs import Run

_SPACE = 0.3
_STRETCHED = 0.6
_ALIKE = 0.2
_NEXT_LINE = 2.5
"""In font sizes."""


def close_up(runs: Sequence[Run]) -> list[Run]:
    """`runs` are in the order in which they were drawn."""
    phrases: list[list[Run]] = []
    for before, run in zip((None, *runs), runs, strict=False):
        if not (before and abs(run.y - before.y) < 0.5 * run.size and _follows(before, run)):
            phrases.append([])
        phrases[-1].append(run)
    margins = {round(phrase[-1].right) for phrase in phrases if _is_solid_prose(phrase)}
    closed: dict[Run, Run] = {}
    for at, phrase in enumerate(phrases):
        if gaps := _even_gaps(phrase):
            beside = (*phrases[max(at - 1, 0) : at], *phrases[at + 1 : at + 2])
            near = [other for other in beside if 0 < abs(other[0].y - phrase[0].y) < _NEXT_LINE * phrase[0].size]
            if _is_justified(phrase, gaps, near, margins):
                closed |= {one: one._replace(right=other.left - _SPACE * one.size) for one, other in gaps}
    return [closed.get(run, run) for run in runs]


def _follows(one: Run, other: Run) -> bool:
    return other.left > one.left and (other.spaced or not _is_wide(one, other))


def _is_wide(one: Run, other: Run) -> bool:
    return other.left - one.right > _STRETCHED * one.size


def _is_solid_prose(phrase: Sequence[Run]) -> bool:
    words = sum(len(run.text.split()) for run in phrase)
    return words > 2 and not any(_is_wide(*pair) for pair in pairwise(phrase))


def _even_gaps(phrase: Sequence[Run]) -> list[tuple[Run, Run]]:
    """The runs on each side of the last wide gaps that are all alike. A marker or a cell may come before those."""
    gaps: list[tuple[Run, Run]] = []
    for one, other in reversed([pair for pair in pairwise(phrase) if _is_wide(*pair)]):
        if gaps and abs(other.left - one.right - (gaps[0][1].left - gaps[0][0].right)) > _ALIKE * one.size:
            break
        gaps.append((one, other))
    return gaps


def _is_justified(
    phrase: Sequence[Run], gaps: Sequence[tuple[Run, Run]], near: Sequence[Sequence[Run]], margins: set[int]
) -> bool:
    """It ends at a margin, and its gaps do not run on through the lines next to it as those of a table do."""
    if any(one.text[-1].isdigit() and other.text[0].isdigit() for one, other in gaps):
        return False
    right = phrase[-1].right
    flush = any(abs(other[-1].right - right) < 1.5 for other in near)
    if len(gaps) == 1:  # Too like a label with its value at the margin, unless it is inside a paragraph.
        if not flush or len(near) < 2 or any(" " in run.text or not run.text[0].isalpha() for run in gaps[0]):
            return False
    elif not flush and margins.isdisjoint(range(round(right) - 1, round(right) + 2)):
        return False
    middles = [(one.right + other.left) / 2 for one, other in gaps]
    covers = [any(run.left < x < run.right for run in other for x in middles) for other in near]
    is_row = (len(other) > 1 and other[-1].left > min(middles) for other in near)
    return any(covers) and not any(row and not covered for row, covered in zip(is_row, covers, strict=True))
