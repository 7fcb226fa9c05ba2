"""Makes blocks of the pages: headings get their levels, and tables their captions and their headers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from groundplan.sources.documents.blocks import Block, Place, table
from groundplan.sources.documents.readers.pdf.layout import Layout
from groundplan.sources.documents.readers.pdf.paragraphs import CAPTION, Paragraph, Rank, Typography
from groundplan.sources.documents.readers.pdf.tables import NUMBER, Table
from groundplan.text.sentences import sentences

_LONGEST_CAPTION = 300


@dataclass(frozen=True)
class _Text:
    text: str
    lines: Paragraph
    rank: Rank | None = None


def assemble(pages: Sequence[Layout]) -> list[Block]:
    style = Typography([region for page in pages for region in page.regions])
    read = [_captioned([_read(item, style) for item in style.paragraphs(page.regions)]) for page in pages]
    for before, after in pairwise(read):
        if before and after:
            before[-1:], after[:1] = _across_pages(before[-1], after[0], style)
    outline: list[Rank] = []
    blocks = []
    for number, (items, page) in enumerate(zip(read, pages, strict=True), 1):
        place = Place(f"page {number}")
        blocks += _annotated([_block(item, place, outline) for item in items], page, place, style)
        aside = [_read(item, style) for region in page.asides for item in style.paragraphs([region])]
        if text := "\n".join(item.text for item in aside if isinstance(item, _Text)):
            blocks.append(Block("text", text, place))
    return blocks


def _read(item: Paragraph | Table, style: Typography) -> _Text | Table:
    if isinstance(item, Table):
        return replace(item, rows=[[style.unwrap(cell) for cell in row] for row in item.rows])
    text = style.unwrap("\n".join(line.text for line in item))
    return _Text(text, item, style.rank(item, text) if text else None)


def _annotated(blocks: list[Block], page: Layout, place: Place, style: Typography) -> list[Block]:
    """A footnote follows what cites it, since it often qualifies that and not the last section on the page."""
    following: defaultdict[int, list[Block]] = defaultdict(list)
    for mark, lines in page.footnotes.items():
        text = style.unwrap("\n".join(line.text for line in lines)).removeprefix(mark[1:-1]).lstrip("^| ")
        at = next((at for at, block in enumerate(blocks) if mark in block.text), len(blocks) - 1)
        following[at].append(Block("text", f"{mark} {text}", place))
    return [*following[-1], *(each for at, block in enumerate(blocks) for each in (block, *following[at]))]


def _across_pages(
    last: _Text | Table, first: _Text | Table, style: Typography
) -> tuple[list[_Text | Table], list[_Text | Table]]:
    """What ends a page and what opens the next. No passage spans both, so a cut sentence or row ends where it began."""
    if isinstance(last, Table) and isinstance(first, Table):
        last, first = _with_whole_row(last, _continued(last, first), style)
        return [last], [first] if first.rows else []
    if isinstance(last, Table) or isinstance(first, Table):
        return [last], [first]
    if last.rank or first.rank or not first.text or not style.runs_on(last.lines, first.lines):
        return [last], [first]
    _, end = next(sentences(first.text))
    rest = first.text[end:].strip()
    whole = replace(last, text=style.unwrap(f"{last.text}\n{first.text[:end]}"))
    return [whole], [replace(first, text=rest)] if rest else []


def _with_whole_row(before: Table, after: Table, style: Typography) -> tuple[Table, Table]:
    count = after.header_rows
    if after.rows[:count] != before.rows[:count] or len(after.rows) <= count:
        return before, after
    rest, *others = after.rows[count:]
    cut = list(zip(before.rows[-1], rest, strict=True))
    if rest[0] or not all(end[0].islower() and " " in start for start, end in cut if end):
        return before, after
    row = [style.unwrap(f"{start}\n{end}") for start, end in cut]
    remaining = [*after.rows[:count], *others] if others else []
    return replace(before, rows=[*before.rows[:-1], row]), replace(after, rows=remaining)


def _captioned(items: Sequence[_Text | Table]) -> list[_Text | Table]:
    """A caption goes to the table below it, or failing that to the one above."""
    result = list(items)
    for index in reversed(range(len(result))):
        item = result[index]
        if isinstance(item, _Text) and CAPTION.match(item.text) and len(item.text) <= _LONGEST_CAPTION:
            for at in (index + 1, index - 1):
                if 0 <= at < len(result) and isinstance(other := result[at], Table) and not other.caption:
                    result[at] = replace(other, caption=item.text)
                    del result[index]
                    break
    return result


def _continued(before: Table, after: Table) -> Table:
    """`after`, which opens a page, with the caption and the header of the table that ended the page before."""
    header = before.rows[: before.header_rows]
    if after.caption or len(header[0]) != len(after.rows[0]):
        return after
    if after.rows[0] == header[0]:
        return replace(after, caption=before.caption)
    # A first row of data, repeated on every page, would be counted many times.
    has_header = before.bold_header or not any(NUMBER.fullmatch(cell) for row in header for cell in row)
    if after.bold_header or not has_header or abs(before.box.left - after.box.left) > 40:
        return after
    return replace(before, rows=[*header, *after.rows])


def _block(item: _Text | Table, place: Place, outline: list[Rank]) -> Block:
    """`outline` holds the styles of the headings that are open, and is brought up to date."""
    if isinstance(item, Table):
        return table(item.rows, place, item.caption, item.header_rows)
    if item.rank:
        outline[:] = [*(rank for rank in outline if rank < item.rank), item.rank]
        return Block("heading", item.text, place, len(outline))
    return Block("text", item.text, place)
