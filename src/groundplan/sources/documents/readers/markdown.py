"""Markdown. Paragraphs keep their own markup, so that a quote can be found in the file as it stands."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from groundplan.sources.documents.blocks import Block, Place, Reading, table
from groundplan.sources.documents.readers.front_matter import front_matter
from groundplan.sources.documents.readers.text import text_of
from groundplan.text.terms import plain

_PARSER = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


def read(data: bytes, name: str) -> Reading:
    fields, text = front_matter(re.sub(r"\r\n?", "\n", text_of(data)))
    lines = text.split("\n")
    blocks = [block for node in SyntaxTreeNode(_PARSER.parse(text)).children for block in _blocks(node, lines)]
    return Reading(blocks, fields.get("title", ""), fields)


def _blocks(node: SyntaxTreeNode, lines: Sequence[str]) -> Iterator[Block]:
    assert node.map is not None
    source = "\n".join(lines[slice(*node.map)]).rstrip()
    place = Place(lines=(node.map[0] + 1, node.map[0] + 1 + source.count("\n")))
    links = tuple(str(each.attrs["href"]) for each in node.walk() if each.type == "link")
    match node.type:
        case "heading":
            title = re.sub(r"\s*\{[#:][^}]*\}$|</?\w[^<>]*>", "", plain(node.children[0].content))
            yield Block("heading", " ".join(title.split()), place, int(node.tag[1]), links)
        case "bullet_list" | "ordered_list":
            yield from (block for item in node.children for block in _blocks(item, lines))
        case "table":
            rows = ([cell.children[0].content for cell in row.children] for row in node.walk() if row.type == "tr")
            yield replace(table(list(rows), place), links=links)
        case "fence" | "code_block":
            yield Block("code", source, place)
        case "html_block":
            from groundplan.sources.documents.readers.html import from_text

            yield from (replace(block, place=place) for block in from_text(source).blocks)
        case "paragraph" | "list_item" | "blockquote":
            has_comment = any(each.type.startswith("html") and "<!--" in each.content for each in node.walk())
            yield Block("text", _COMMENT.sub("", source) if has_comment else source, place, links=links)
