"""Makes blocks of the pages: headings get their levels, and tables their captions and their headers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from groundplan.sources.documents.blocks import Block, Place, table
from groundplan.sources.documents.readers.pdf.layout import Region
from groundplan.sources.documents.readers.pdf.paragraphs import CAPTION, Paragraph, Rank, Typography
from groundplan.sources.documents.readers.pdf.tables import NUMBER, Table

_LONGEST_CAPTION = 300


@dataclass(frozen=True)
class _Text:
    text: str
    rank: Rank | None = None


def assemble(pages: Sequence[tuple[Sequence[Region], Sequence[Region]]]) -> list[Block]:
    style = Typography([region for regions, _ in pages for region in regions])
    read = [_captioned([_read(item, style) for item in style.paragraphs(regions)]) for regions, _ in pages]
    outline: list[Rank] = []
    blocks = []
    before: _Text | Table | None = None
    for number, (items, (_, asides)) in enumerate(zip(read, pages, strict=True), 1):
        place = Place(f"page {number}")
        if items and isinstance(before, Table) and isinstance(items[0], Table):
            items[0] = _continued(before, items[0])
        before = items[-1] if items else None
        blocks += [_block(item, place, outline) for item in items]
        aside = [_read(item, style) for region in asides for item in style.paragraphs([region])]
        if text := "\n".join(item.text for item in aside if isinstance(item, _Text)):
            blocks.append(Block("text", text, place))
    return blocks


def _read(item: Paragraph | Table, style: Typography) -> _Text | Table:
    if isinstance(item, Table):
        return replace(item, rows=[[style.unwrap(cell) for cell in row] for row in item.rows])
    text = style.unwrap("\n".join(line.text for line in item))
    return _Text(text, style.rank(item, text) if text else None)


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
