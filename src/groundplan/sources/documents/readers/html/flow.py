"""Walks a page in reading order and gathers its text into blocks."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from selectolax.lexbor import LexborNode

from groundplan.sources.documents.blocks import Block
from groundplan.sources.documents.readers.html.tables import data_table

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = re.compile(
    "address|article|aside|blockquote|caption|center|d[dlt]|details|dialog|div|fieldset|figcaption|figure|footer|form"
    "|h[1-6r]|header|legend|li|main|menu|[ou]l|p|pre|section|summary|table|t[dhr]"
)
_MARKER = re.compile(r"[•·▪●◦☐☒☑]|\(?(?:\d{1,2}|[a-z])\)|\d{1,2}\.")
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\ufeff"))
_ROMAN = (("c", 100), ("xc", 90), ("l", 50), ("xl", 40), ("x", 10), ("ix", 9), ("v", 5), ("iv", 4), ("i", 1))
_MAX_INDENT = 8


def blocks(root: LexborNode, tables: bool = True) -> list[Block]:
    flow = _Flow(tables)
    # A stack of generators in place of recursion: unclosed tags nest thousands deep.
    stack = [root.iter(include_text=True)]
    while stack:
        if (node := next(stack[-1], None)) is None:
            stack.pop()
        elif node.is_text_node:
            flow.write(node.text_content or "")
        elif node.is_element_node:
            stack.append(flow.visit(node))
    flow.finish()
    return flow.blocks


class _Flow:
    def __init__(self, tables: bool) -> None:
        self.blocks: list[Block] = []
        self._tables = tables
        self._pieces: list[str] = []
        self._links: list[str] = []
        self._lead = ""
        """A marker or a term, waiting for the text that it introduces."""
        self._level = 0
        self._code = False
        self._lists: list[tuple[str, Iterator[int]]] = []

    def write(self, text: str) -> None:
        self._pieces.append(text if self._code else text.replace("\n", " "))

    def visit(self, node: LexborNode) -> Iterator[LexborNode]:
        """Yields the children to be read, and closes the element once they have been."""
        tag = node.tag or ""
        if tag == "br":
            self._pieces.append("\n")
        elif not _BLOCKS.fullmatch(tag):
            yield from self._inline(node)
        elif tag == "table" and self._tables and (table := data_table(node, _cell_text)):
            self.finish()
            self.blocks.append(replace(table, links=tuple(dict.fromkeys(map(_href, node.css("a[href]"))))))
        elif self._code:
            yield from node.iter(include_text=True)
            self._pieces.append("\n")
        else:
            self._flush()
            yield from self._block(node, tag)

    def finish(self) -> None:
        self._flush()
        if self._lead.strip(" -"):
            self.blocks.append(Block("text", self._lead.rstrip(": "), links=self._take_links()))
        self._lead = ""

    def _inline(self, node: LexborNode) -> Iterator[LexborNode]:
        if node.tag == "a" and (href := _href(node)):
            self._links.append(href)
        elif node.tag == "input" and node.attrs.sget("type") in ("checkbox", "radio"):
            self.write("[x] " if "checked" in node.attrs else "[ ] ")
        elif node.tag == "sup" and self._pieces and self._pieces[-1][-1:].isdigit() and node.text()[:1].isdigit():
            self.write("^")  # Or a price of 50 with footnote 1 would read 501.
        yield from node.iter(include_text=True)

    def _block(self, node: LexborNode, tag: str) -> Iterator[LexborNode]:
        outer = self._level
        self._level = _HEADINGS.get(tag, 0 if tag in ("p", "li", "td") and not self._just_opened(node) else outer)
        self._code = tag == "pre"
        if is_list := tag in ("ol", "ul", "menu"):
            self._lists.append(_numbering(node))
        elif tag in ("li", "dt"):
            self.finish()
            self._lead = self._marker(node) if tag == "li" else ""
        yield from node.iter(include_text=True)
        self._flush(term=tag == "dt")
        if is_list:
            self._lists.pop()
        elif tag in ("li", "dl", "table"):
            self.finish()
        self._level, self._code = outer, False

    @staticmethod
    def _just_opened(node: LexborNode) -> bool:
        """A paragraph that follows text inside a heading is there because the heading was never closed."""
        return node.prev is None or node.prev.is_empty_text_node

    def _marker(self, item: LexborNode) -> str:
        style, numbers = self._lists[-1] if self._lists else ("", count())
        if style and (value := _integer(item, "value")) is not None:
            self._lists[-1] = style, (numbers := count(value))
        return "  " * min(len(self._lists) - 1, _MAX_INDENT) + (f"{_label(next(numbers), style)}. " if style else "- ")

    def _flush(self, term: bool = False) -> None:
        text = "".join(self._pieces).translate(_INVISIBLE)
        self._pieces.clear()
        if not text.strip():
            return
        if self._code:
            self.finish()
            self.blocks.append(Block("code", text.strip("\n").rstrip(), links=self._take_links()))
            return
        lines = [text] if self._level else text.split("\n")
        text = "\n".join(" ".join(words) for line in lines if (words := line.split()))
        if term:
            self._lead += text.rstrip(":") + ": "
        elif self._tables and _MARKER.fullmatch(text):  # In a cell of its own, beside its paragraph.
            self._lead += text + " "
        else:
            text, self._lead = self._lead + text, ""
            heading = Block("heading", text.lstrip(" -"), level=self._level)
            self.blocks.append(replace(heading if self._level else Block("text", text), links=self._take_links()))

    def _take_links(self) -> tuple[str, ...]:
        links, self._links = self._links, []
        return tuple(dict.fromkeys(links))


def _cell_text(cell: LexborNode) -> str:
    return " ".join(block.text for block in blocks(cell, tables=False))


def _href(link: LexborNode) -> str:
    return link.attrs.sget("href").strip()


def _integer(node: LexborNode, name: str) -> int | None:
    value = node.attrs.sget(name).strip()
    return int(value) if re.fullmatch(r"-?\d{1,9}", value) else None


def _numbering(node: LexborNode) -> tuple[str, Iterator[int]]:
    """The `type` of an ordered list, which is empty for bullets, and its numbers."""
    style = (node.attrs.sget("type") or "1") if node.tag == "ol" else ""
    step = -1 if "reversed" in node.attrs else 1
    if (start := _integer(node, "start")) is None:
        start = 1 if step > 0 else sum(item.tag == "li" for item in node.iter())
    return style, count(start, step)


def _label(number: int, style: str) -> str:
    if style in ("a", "A") and 0 < number <= 26:
        return chr(ord(style) + number - 1)
    if style in ("i", "I") and 0 < number < 400:
        label = ""
        for letters, value in _ROMAN:
            times, number = divmod(number, value)
            label += letters * times
        return label.upper() if style == "I" else label
    return str(number)
