"""Cuts a file's blocks into passages: by section first, and within one between paragraphs, sentences or rows."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from math import ceil

from groundplan.core.words import clipped
from groundplan.sources.documents.blocks import Block, Place
from groundplan.text.sentences import sentences
from groundplan.text.terms import name_key

SIZE = 1100
"""Characters: about as much as a sentence encoder reads."""
_LONGEST_HEADING = 200
_CAPTION = re.compile(r"\W*(table|exhibit|schedule|figure)\b", re.IGNORECASE)
_ITEM = re.compile(r"\s*(?:[-*+•]|\w{1,3}[.)])\s")


@dataclass(frozen=True)
class Chunk:
    headings: tuple[str, ...]
    """From the document's title down."""
    body: str
    locator: str
    links: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return f"{' > '.join(self.headings)}\n\n{self.body}" if self.headings else self.body


def chunks(blocks: Iterable[Block], title: str, size: int = SIZE) -> list[Chunk]:
    found = []
    for trail, section in _sections(blocks):
        own = [heading for heading in trail if name_key(heading) != name_key(title)]
        headings = tuple(clipped(heading, _LONGEST_HEADING) for heading in (title, *own) if heading)
        for _, part in groupby(section, lambda block: block.place.part):
            pieces = [piece for block in _captioned(list(part)) for piece in _pieces(block, size)]
            for group in _packed(pieces, size):
                links = tuple(dict.fromkeys(link for block in group for link in block.links))
                found.append(Chunk(headings, _joined(group), _locator(own or trail, group), links))
    return _told_apart(found)


def _sections(blocks: Iterable[Block]) -> Iterator[tuple[list[str], list[Block]]]:
    """A heading with nothing under it is its own text, so that nothing is lost."""
    trail: list[Block] = []
    body: list[Block] = []
    for block in (*blocks, Block("heading", "", level=0)):
        if block.kind != "heading":
            body += [block] if block.text.strip() else []
            continue
        if not body and trail and trail[-1].text and trail[-1].level >= block.level:
            body = [replace(trail[-1], kind="text")]
        if body:
            yield [heading.text for heading in trail if heading.text], body
        trail, body = [*(heading for heading in trail if heading.level < block.level), block], []


def _captioned(blocks: list[Block]) -> list[Block]:
    """A short line that introduces a table becomes its caption."""
    for at in range(len(blocks) - 1, 0, -1):
        above, block = blocks[at - 1], blocks[at]
        introduces = _CAPTION.match(above.text) or not re.search(r"\.[*_]*(\s|$)", above.text)
        if block.kind == "table" and above.kind == "text" and len(above.text) <= _LONGEST_HEADING and introduces:
            text, links = f"{' '.join(above.text.split())}\n{block.text}", above.links + block.links
            blocks[at - 1 : at + 1] = [Block("table", text, _span([above, block]), block.level + 1, links)]
    return blocks


def _pieces(block: Block, size: int) -> Iterator[Block]:
    """The block in parts of about equal length, none much over `size`. Each part of a table has its header."""
    if len(block.text) <= size:
        yield block
        return
    lines = block.text.splitlines(keepends=True)
    head = "".join(lines[: block.level]) if block.kind == "table" else ""
    head = head if len(head) <= size else ""
    body = block.text[len(head) :]
    ends = [end for _, end in sentences(body)] if block.kind == "text" else [m.end() for m in re.finditer(".+", body)]
    room = max(size - len(head), size // 2)
    breaks = [each.start() for each in re.finditer("\n", block.text)]
    for start, end in _cuts(body, ends, len(body) / ceil(len(body) / room), room):
        yield replace(
            block, text=head + body[start:end], place=_within(block, breaks, len(head) + start, len(head) + end)
        )


def _cuts(text: str, ends: Sequence[int], target: float, room: int) -> Iterator[tuple[int, int]]:
    start = 0
    for end in ends:
        while end - start > 2 * room:  # one sentence or line that goes on and on
            space = text.rfind(" ", start + room // 2, start + room)
            yield start, (start := space if space > 0 else start + room)
        if end - start >= 0.9 * target or end == ends[-1]:
            yield end - len(text[start:end].lstrip("\n" if "\n" in text[start : start + 1] else None)), end
            start = end


def _within(block: Block, breaks: Sequence[int], start: int, end: int) -> Place:
    """A piece's own lines, where the block has one for each of the file's. A table's are counted from its end."""
    if block.place.lines is None:
        return block.place
    first, last = block.place.lines
    if len(breaks) > last - first or (block.kind != "table" and len(breaks) < last - first):
        return block.place
    top = last - len(breaks)
    return replace(block.place, lines=(top + bisect_left(breaks, start), top + bisect_left(breaks, end)))


def _packed(pieces: Sequence[Block], size: int) -> Iterator[list[Block]]:
    """Groups of about equal length. A line that introduces what follows stays with it."""
    total = sum(len(piece.text) for piece in pieces)
    target, length = total / ceil(total / size or 1), 0
    group: list[Block] = []
    for piece in pieces:
        leads_in = len(group) > 0 and group[-1].text.rstrip("*_ ").endswith(":") and len(group[-1].text) < size / 2
        if group and length + len(piece.text) / 2 > target and length > size / 5:
            if held := group[:-1] if leads_in else group:
                yield held
            group = group[len(held) :]
            length = sum(len(each.text) for each in group)
        group.append(piece)
        length += len(piece.text)
    if group:
        yield group


def _joined(group: Sequence[Block]) -> str:
    text = group[0].text
    for above, block in pairwise(group):
        head = "".join(block.text.splitlines(keepends=True)[: block.level])
        if above.kind == block.kind == "table" and head and above.text.startswith(head):
            text += "\n" + block.text[len(head) :]
            continue
        text += ("\n" if _ITEM.match(above.text) and _ITEM.match(block.text) else "\n\n") + block.text
    return text.strip("\n")


def _span(group: Sequence[Block]) -> Place:
    first, last = group[0].place, group[-1].place
    return replace(first, lines=(first.lines[0], last.lines[1])) if first.lines and last.lines else first


def _locator(headings: Sequence[str], group: Sequence[Block]) -> str:
    place = _span(group)
    first, last = place.lines or (0, 0)
    lines = "" if not first else f"line {first}" if first == last else f"lines {first}-{last}"
    trail = " > ".join(clipped(heading, 80) for heading in headings[-2:])
    opening = " ".join(group[0].text.split()[:6])[:50]
    return ", ".join(filter(None, (place.part, trail, lines))) or f'from "{opening}"'


def _told_apart(found: Sequence[Chunk]) -> list[Chunk]:
    """Passages that share a place say which of them they are."""
    named = []
    for locator, same in groupby(found, lambda chunk: chunk.locator):
        group = list(same)
        for number, chunk in enumerate(group, 1):
            which = f"part {number} of {len(group)}" if len(group) > 1 else ""
            named.append(replace(chunk, locator=", ".join(filter(None, (locator, which)))))
    return named
