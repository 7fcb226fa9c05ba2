"""Works out which paragraphs are headings, and which are the captions of tables."""

import re
from dataclasses import dataclass, replace

from groundplan.sources.documents.blocks import Block
from groundplan.sources.documents.readers import office

_CAPTION = re.compile(
    r"(?i)(?:table|tabelle|tableau|tabla|tabel|tabella|таблица) [A-Z]?[\dIVX][\dIVX.-]*(?: *[:–—-]|$| (?-i:[A-Z]))"
)
_NUMBER = re.compile(r"\d+(?:\.\d+)*|[A-Z]\. ")
HEADING_CHARS = 200
SHORT_CHARS = 80


@dataclass(frozen=True)
class Item:
    block: Block
    style: str = ""
    """`title` or `caption`, if it is one."""
    size: int = 0
    bold: bool = False


def with_captions(items: list[Item]) -> list[Item]:
    """Joins each table to the caption above it, or else to the one below."""
    joined, taken = list(items), set[int]()
    for at, item in enumerate(items):
        if item.block.kind == "table" and item.style != "captioned":
            near = (n for n in (at - 1, at + 1) if 0 <= n < len(items) and n not in taken and _is_caption(items[n]))
            if (found := next(near, None)) is not None:
                taken.add(found)
                text = f"{' '.join(items[found].block.text.split())}\n{item.block.text}"
                joined[at] = Item(replace(item.block, text=text, level=item.block.level + 1), "captioned")
    return [item for at, item in enumerate(joined) if at not in taken]


def _is_caption(item: Item) -> bool:
    text = item.block.text
    if item.block.kind != "text" or len(text) > HEADING_CHARS:
        return False
    return bool(_CAPTION.match(text)) or (item.style == "caption" and not re.match(r"(?i)fig|abb", text))


def as_heading(block: Block, level: int) -> Block:
    return replace(block, kind="heading", text=" ".join(block.text.split()), level=level)


def with_headings(items: list[Item]) -> list[Block]:
    blocks = [item.block for item in items]
    if not any(block.kind == "heading" for block in blocks):
        for at, level in _levels_by_look(items).items():
            blocks[at] = as_heading(blocks[at], level)
    if (title := next((at for at, item in enumerate(items) if item.style == "title"), None)) is not None:
        blocks = [as_heading(block, block.level + 1) if block.kind == "heading" else block for block in blocks]
        blocks[title] = as_heading(blocks[title], 1)
    return blocks


def _levels_by_look(items: list[Item]) -> dict[int, int]:
    """Short lines in bold or capitals as headings: larger type is higher, then bold, then a shorter number."""
    looks = {
        at: (-item.size, not item.bold, _number_depth(text))
        for at, item in enumerate(items[:-1])
        if item.size and not item.style and len(text := item.block.text) <= SHORT_CHARS
        if item.bold or (text.isupper() and re.search(r"[^\W\d]{4}", text) and ":" not in text)
        if text[-1] not in ".,;!" and not text.startswith(office.BULLET)
    }
    # One with nothing under it is only an emphatic line.
    looks = {at: look for at, look in looks.items() if at + 1 not in looks or looks[at + 1] > look}
    ranks = sorted(set(looks.values()))
    return {at: ranks.index(look) + 1 for at, look in looks.items()}


def _number_depth(text: str) -> int:
    return len(number[0].strip(". ").split(".")) if (number := _NUMBER.match(text)) else 0
