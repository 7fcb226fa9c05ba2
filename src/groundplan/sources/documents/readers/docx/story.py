"""Reads a flow of text: its paragraphs, fields, notes and tables."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from xml.etree.ElementTree import Element

from groundplan.sources.documents.blocks import Block, Place
from groundplan.sources.documents.readers import office
from groundplan.sources.documents.readers.docx.numbering import Numbering
from groundplan.sources.documents.readers.docx.structure import (
    HEADING_CHARS,
    SHORT_CHARS,
    Item,
    as_heading,
    with_captions,
)
from groundplan.sources.documents.readers.docx.styles import Styles, font_size, inherited, outline_level
from groundplan.sources.documents.readers.office import Cell, Part, attribute, is_on

_UNSEEN = frozenset(("del", "moveFrom", "pPr", "rPr", "sdtPr", "rt"))
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SYMBOLS = {"F0FC": "✓", "F0FB": "✗", "F0FE": "☑", "F0FD": "☒", "F0A8": "☐", "F0B3": "≥", "F0A3": "≤", "F0B1": "±"}
_PAGE = "\0"
_PAGE_NUMBER = re.compile(rf"(?i)(?:\b(?:page|seite|página|pagina) *)?{_PAGE}+(?: *\S{{1,4}} *{_PAGE}+)?")


@dataclass
class _Field:
    code: str = ""
    showing: bool = False
    """Its code has ended and its result has begun."""


@dataclass
class _Line:
    """What the runs of a paragraph add up to."""

    text: str = ""
    links: list[str] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)
    bold: bool = True
    asides: list[Item] = field(default_factory=list)
    """Notes, text boxes and charts, which follow it."""


class Story:
    """One flow of text: the body, a header, or the notes."""

    def __init__(self, part: Part, styles: Styles, numbering: Numbering) -> None:
        self._part, self._styles, self._numbering = part, styles, numbering
        self._fields: list[_Field] = []
        self._notes: dict[str, tuple[Part, dict[str | None, Element]]] = {}
        self._cited = {"footnote": 0, "endnote": 0}

    def of(self, part: Part) -> "Story":
        return Story(part, self._styles, self._numbering)

    def items(self, container: Element) -> list[Item]:
        items: list[Item] = []
        for element in _within(container, "p", "tbl"):
            items += self._paragraph(element) if element.tag == "p" else self._table(element)
        return with_captions(items)

    def _paragraph(self, p: Element) -> list[Item]:
        chain = [p, *self._styles.chain(attribute(p, "pPr/pStyle"))]
        names = [attribute(style, "name").lower() for style in chain[1:]]
        line = _Line()
        self._inline(p, chain[1:], line)
        text = office.tidy(_PAGE_NUMBER.sub("", line.text))
        unseen = any(p.find(f"pPr/rPr/{mark}") is not None for mark in ("del", "moveFrom", "vanish"))
        label = "" if unseen and not text else self._numbering.label(chain)
        if not text or (names and re.fullmatch(r"toc (\d|heading)", names[0])):
            return line.asides
        block = Block("text", f"{label} {text}".strip(), links=tuple(dict.fromkeys(line.links)))
        # Some authors give whole clauses a heading's style, to have them numbered.
        is_clause = len(text) > (SHORT_CHARS if text[-1] in ".;:" else HEADING_CHARS)
        if (level := outline_level(chain)) and not is_clause:
            block = as_heading(block, level)
        style = "title" if names[:1] == ["title"] and not is_clause else "caption" if "caption" in names else ""
        return [Item(block, style, min(line.sizes, default=0), line.bold), *line.asides]

    def _inline(self, parent: Element, styles: list[Element], line: _Line) -> None:
        for element in _within(parent, "r", "hyperlink", "fldSimple", "f", "sSup"):
            if element.tag == "r":
                self._run(element, styles, line)
            elif element.tag in ("f", "sSup"):  # An equation's fraction or power.
                for operand, before in zip(element[-2:], ("(", ")/(" if element.tag == "f" else ")^("), strict=False):
                    line.text += before
                    self._inline(operand, styles, line)
                line.text += ")"
            else:
                self._fields.append(_Field(element.get("instr", ""), showing=True))
                line.links += self._part.link(element)
                self._inline(element, styles, line)
                self._end_field(line)

    def _run(self, run: Element, styles: list[Element], line: _Line) -> None:
        chain = [run, *self._styles.chain(attribute(run, "rPr/rStyle")), *styles]
        hidden, text = is_on(inherited(chain, "rPr/vanish")), ""
        for child in run:
            if child.tag in ("fldChar", "instrText"):
                text += self._field(child, line)
            elif not hidden and all(
                each.showing and not re.match(r"\s*(TOC|INDEX)\b", each.code) for each in self._fields
            ):
                is_page = any(re.match(r"\s*(NUM|SECTION)?PAGES?\b", each.code) for each in self._fields)
                text += _PAGE if is_page else self._content(child, line)
        if any(map(str.isalpha, text)):
            line.sizes.append(font_size(chain))
            line.bold &= is_on(inherited(chain, "rPr/b"))
        if text:
            raised = inherited(chain, "rPr/vertAlign") == "superscript" and run.find("t") is not None
            line.text += office.styled(text, raised=raised, struck=is_on(inherited(chain, "rPr/strike")))

    def _field(self, mark: Element, line: _Line) -> str:
        """Follows the fields that are open. A form's tick box has no result, so it is drawn here."""
        match mark.get("fldCharType"):
            case "begin":
                self._fields.append(_Field())
                if (box := mark.find("ffData/checkBox")) is not None:
                    return "☒" if is_on(inherited([box], "checked") or attribute(box, "default")) else "☐"
            case "end":
                self._end_field(line)
            case kind if self._fields:
                self._fields[-1].code += mark.text or ""
                self._fields[-1].showing |= kind == "separate"
        return ""

    def _end_field(self, line: _Line) -> None:
        if self._fields:
            line.links += re.findall(r'^\s*HYPERLINK\s+"([^"]+)"', self._fields.pop().code)

    def _content(self, child: Element, line: _Line) -> str:
        if child.tag == "t":
            return child.text or ""
        if child.tag == "sym":
            return _SYMBOLS.get(child.get("char", "").upper(), " ")
        if child.tag in ("footnoteReference", "endnoteReference"):
            return self._note(child.tag.removesuffix("Reference"), child.get("id"), line)
        if child.tag == "ruby":
            self._inline(child, [], line)
        for box in _within(child, "txbxContent"):
            line.asides += self.of(self._part).items(box)
        for data in child.iter("graphicData"):
            line.asides += map(Item, office.graphic(data, self._part, Place()))
        return _CHARACTERS.get(child.tag, "")

    def _note(self, kind: str, note_id: str | None, line: _Line) -> str:
        """The note follows the paragraph that cites it, since it often qualifies it."""
        if kind not in self._notes and (found := self._part.related(f"{kind}s")):
            self._notes[kind] = found, {note.get("id"): note for note in found.xml}
        part, notes = self._notes.get(kind, (self._part, {}))
        if note_id not in notes:
            return ""
        self._cited[kind] += 1
        mark = f"[{office.numeral(self._cited[kind], 'roman' if kind == 'endnote' else '')}]"
        items = self.of(part).items(notes[note_id])
        line.asides.append(Item(Block("text", f"{mark} {_flat(items)}", links=_links(items))))
        return mark

    def _table(self, tbl: Element) -> list[Item]:
        rows = [tr for tr in _within(tbl, "tr") if tr.find("trPr/del") is None]
        cells = [[(tc, self.items(tc)) for tc in _within(tr, "tc")] for tr in rows]
        content = [item for row in cells for _, items in row for item in items]
        if all(len(row) < 2 for row in cells):
            return content  # A frame round ordinary text.
        grid = [
            [Cell()] * min(int(attribute(tr, "trPr/gridBefore") or 0), office.MAX_COLUMNS) + [_cell(*tc) for tc in row]
            for tr, row in zip(rows, cells, strict=True)
        ]
        marked = sum(is_on(inherited([tr], "trPr/tblHeader")) for tr in rows)
        block = office.merged_table(grid, Place(), header_rows=marked if marked < len(rows) else 0)
        return [Item(replace(block, links=_links(content)))] if block.text else []


def _within(parent: Element, *tags: str) -> Iterator[Element]:
    """The outermost elements with these tags, through insertions, content controls and other wrappers."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _UNSEEN and not (child.tag == "sdt" and _is_filler(child)):
            yield from _within(child, *tags)


def _is_filler(control: Element) -> bool:
    """A table of contents, or the prompt of a control that nobody filled in. A cell stays, to hold its column."""
    prompts = is_on(inherited([control], "sdtPr/showingPlcHdr")) and control.find("sdtContent/tc") is None
    return prompts or attribute(control, "sdtPr/docPartObj/docPartGallery") == "Table of Contents"


def _cell(tc: Element, items: list[Item]) -> Cell:
    continues = inherited([tc], "tcPr/vMerge") not in ("", "restart")
    return Cell(_flat(items), int(attribute(tc, "tcPr/gridSpan") or 1), continues)


def _flat(items: list[Item]) -> str:
    """On one line. A table inside a cell must not add columns to the one around it."""
    return " ".join(
        f"({block.text.replace(' | ', ', ')})".replace("\n", "; ") if block.kind == "table" else block.text
        for block in (item.block for item in items)
    )


def _links(items: list[Item]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(link for item in items for link in item.block.links))
