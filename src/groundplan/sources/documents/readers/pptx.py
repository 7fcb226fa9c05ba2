"""PowerPoint decks: each slide under its title, in the order in which the eye takes its shapes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element

from groundplan.core.errors import SourceError
from groundplan.sources.documents.blocks import MAX_PAGES, Block, Place, Reading
from groundplan.sources.documents.readers import office
from groundplan.sources.documents.readers.office import Cell, Part, attribute, is_on

_TITLES = ("title", "ctrTitle")
_FURNITURE = ("sldNum", "dt", "ftr", "hdr", "sldImg")
_MAX_ARRANGED = 100
_X, _Y = 0, 1


def read(data: bytes, name: str) -> Reading:
    blocks: list[Block] = []
    notices: list[str] = []
    layouts: dict[str, list[Element]] = {}
    with office.opened(data, "PowerPoint", "presentation") as deck:
        entries = deck.xml.findall("sldIdLst/sldId")
        if len(entries) > MAX_PAGES:
            raise SourceError(f"It has {len(entries):,} slides, and the limit is {MAX_PAGES:,}.")
        for number, entry in enumerate(entries, int(deck.xml.get("firstSlideNum", 1))):
            if (slide := deck.related(entry.get("r:id", ""))) is None:
                notices.append(f"Slide {number} is missing from the file.")
                continue
            layout = slide.related("slideLayout") or slide
            if layout.path not in layouts:
                layouts[layout.path] = [layout.xml, layout.related_xml("slideMaster")]
            hidden = "" if is_on(slide.xml.get("show", "1")) else " (hidden)"
            blocks += _slide(slide, layouts[layout.path], Place(f"slide {number}{hidden}"))
    return Reading(blocks, notices=notices)


@dataclass(frozen=True)
class _Shape:
    blocks: list[Block]
    start: tuple[float, float]
    size: tuple[float, float]


def _slide(slide: Part, layouts: list[Element], place: Place) -> Iterator[Block]:
    title = next((shape for shape in slide.xml.iter("sp") if _role(shape) in _TITLES), Element(""))
    yield Block("heading", " ".join(_text(title).split()), place, level=1)
    title.clear()
    for tree in slide.xml.iterfind("cSld/spTree"):
        yield from _group(tree, slide, layouts, place)
    if notes := slide.related("notesSlide"):
        for tree in notes.xml.iterfind("cSld/spTree"):
            yield from _group(tree, notes, [], Place(f"{place.part}, notes"))


def _group(group: Element, part: Part, layouts: list[Element], place: Place) -> list[Block]:
    shapes = [
        _Shape(blocks, *_frame(element, layouts))
        for child in group
        for element in (child.findall("*/*") if child.tag == "AlternateContent" else [child])
        if (blocks := _blocks(element, part, layouts, place))
    ]
    return [block for shape in _in_reading_order(shapes) for block in shape.blocks]


def _blocks(shape: Element, part: Part, layouts: list[Element], place: Place) -> list[Block]:
    if _role(shape) in _FURNITURE or is_on(attribute(shape, "*/cNvPr", "hidden")):
        return []
    if shape.tag == "grpSp":
        return _group(shape, part, layouts, place)
    if (tbl := shape.find("graphic/graphicData/tbl")) is not None:
        blocks = [office.merged_table([_row(tr) for tr in tbl.iter("tr")], place)]
    elif (data := shape.find("graphic/graphicData")) is not None:
        blocks = list(office.graphic(data, part, place))
    else:
        blocks = [Block("text", _text(shape), place)]
    links = tuple(dict.fromkeys(link for click in shape.iter("hlinkClick") for link in part.link(click)))
    return [replace(block, links=links) for block in blocks if block.text]


def _role(shape: Element) -> str:
    return attribute(shape, "*/nvPr/ph", "type")


def _row(tr: Element) -> list[Cell]:
    cells = (tc for tc in tr.iter("tc") if not is_on(tc.get("hMerge")))
    return [Cell(_text(tc), int(tc.get("gridSpan", 1)), is_on(tc.get("vMerge"))) for tc in cells]


def _text(shape: Element) -> str:
    lines: list[str] = []
    counts: dict[int, int] = {}
    for p in shape.iterfind("txBody/p"):
        if not (text := office.tidy("".join(map(_run, p)))):
            continue
        depth = int(attribute(p, "pPr", "lvl") or 0)
        style = attribute(p, "pPr/buAutoNum", "type")
        counts = {n: count for n, count in counts.items() if n < depth + bool(style)}
        if style:
            counts[depth] = counts.get(depth, int(attribute(p, "pPr/buAutoNum", "startAt") or 1) - 1) + 1
            label = "({})" if "ParenBoth" in style else "{})" if "ParenR" in style else "{}."
            text = f"{label.format(office.numeral(counts[depth], style))} {text}"
        lines.append("  " * min(depth, 8) + text)
    return "\n".join(lines)


def _run(run: Element) -> str:
    if run.tag == "br":
        return "\n"
    if run.get("type") == "slidenum":
        return ""
    raised = attribute(run, "rPr", "baseline")[:1] not in ("", "0", "-")
    struck = attribute(run, "rPr", "strike") not in ("", "noStrike")
    return office.styled("".join(t.text or "" for t in run.iter("t")), raised=raised, struck=struck)


def _frame(shape: Element, layouts: list[Element]) -> tuple[tuple[float, float], tuple[float, float]]:
    """A placeholder that was never moved is where the layout, or else the master, has it."""
    sources = [shape]
    if (own := shape.find("*/nvPr/ph")) is not None:
        for layout, (key, default) in zip(layouts, (("idx", "0"), ("type", "body")), strict=False):
            sources += (sp for sp in layout.iter("sp") if attribute(sp, "*/nvPr/ph", key) == own.get(key, default))
    frames = (frame for source in sources for frame in (*source.findall("xfrm"), *source.findall("*/xfrm")))
    frame = next(frames, Element(""))
    x, y = (float(attribute(frame, "off", key) or 0) for key in ("x", "y"))
    width, height = (float(attribute(frame, "ext", key) or 0) for key in ("cx", "cy"))
    return (x, y), (width, height)


def _in_reading_order(shapes: list[_Shape]) -> list[_Shape]:
    """Cuts the slide along its gaps, so that a column is read down and a list of labels and values across."""
    rows, columns = _bands(shapes, _Y), _bands(shapes, _X)
    if len(shapes) > _MAX_ARRANGED or max(len(rows), len(columns)) < 2:
        return sorted(shapes, key=lambda shape: shape.start[::-1])
    if len(columns) == 1:  # Something spans the columns, if there are any: read above it, then it, then below it.
        at = max(range(len(rows)), key=lambda n: max(shape.size[_X] for shape in rows[n]))
        rows = [[shape for row in some for shape in row] for some in (rows[:at], rows[at : at + 1], rows[at + 1 :])]
    bands = columns if len(columns) >= len(rows) else rows
    return [shape for band in bands for shape in _in_reading_order(band)]


def _bands(shapes: list[_Shape], axis: int) -> list[list[_Shape]]:
    bands: list[list[_Shape]] = []
    reach = float("-inf")
    for shape in sorted(shapes, key=lambda shape: shape.start[axis]):
        margin = shape.size[axis] / 10  # Frames overlap a little where their text does not.
        if shape.start[axis] + margin > reach:
            bands.append([])
        bands[-1].append(shape)
        reach = max(reach, shape.start[axis] + shape.size[axis] - margin)
    return bands
