"""What is drawn on a page, turned so that most of its text is upright."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from pdf_oxide import PdfDocument

from groundplan.sources.documents.readers.pdf.justified import close_up
from groundplan.sources.documents.readers.pdf.runs import Run, load_runs, upright

_THIN = 3
_MAX_RULES = 10_000
"""More is a drawing."""


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True)
class Page:
    runs: Sequence[Run] = ()
    rules: Sequence[Box] = ()
    """Straight lines, across or down."""
    asides: Sequence[Sequence[Run]] = ()
    """Text that runs in each other direction, such as a stamp in the margin."""
    top: float = 0
    bottom: float = 0


def load_page(document: PdfDocument, index: int) -> Page:
    if not (turned := load_runs(document, index)):
        return Page()
    main = max(turned, key=lambda direction: sum(len(run.text) for run in turned[direction]))
    x, y, far_x, far_y = document.page_media_box(index)
    paper = _hull(upright(x, y, main), upright(far_x, far_y, main))
    rules = [rule for path in document.extract_paths(index) for rule in _rules(path, main)]
    runs = close_up(turned.pop(main))
    return Page(runs, rules if len(rules) <= _MAX_RULES else (), list(turned.values()), paper.top, paper.bottom)


def _hull(*points: complex) -> Box:
    xs, ys = [point.real for point in points], [point.imag for point in points]
    return Box(min(xs), min(ys), max(xs), max(ys))


def _rules(path: dict[str, Any], direction: complex) -> Iterator[Box]:
    """A rule is a stroke, or a filled shape so thin that it looks like one."""
    for outline in _outlines(path["operations"]):
        points = [upright(x, y, direction) for x, y in outline]
        boxes = [_hull(*points)] if path["stroke_color"] is None else [_hull(*ends) for ends in pairwise(points)]
        yield from (box for box in boxes if (box.right - box.left <= _THIN) != (box.bottom - box.top <= _THIN))


def _outlines(operations: Sequence[dict[str, Any]]) -> list[list[tuple[float, float]]]:
    outlines: list[list[tuple[float, float]]] = []
    for step in operations:
        if step["op"] == "rectangle":
            x, y, far_x, far_y = step["x"], step["y"], step["x"] + step["width"], step["y"] + step["height"]
            outlines.append([(x, y), (far_x, y), (far_x, far_y), (x, far_y), (x, y)])
        elif step["op"] == "line_to" and outlines:
            outlines[-1].append((step["x"], step["y"]))
        elif step["op"] == "close_path" and outlines:
            outlines[-1].append(outlines[-1][0])
        elif "x" in step:
            outlines.append([(step["x"], step["y"])])
    return outlines
