"""Word documents, as they read with their tracked changes accepted."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from xml.etree.ElementTree import Element

from groundplan.sources.documents.blocks import Block, Place, Reading
from groundplan.sources.documents.readers import office
from groundplan.sources.documents.readers.office import Cell, Part, attribute, is_on

_UNSEEN = frozenset(("del", "moveFrom", "pPr", "rPr", "sdtPr", "rt"))
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SYMBOLS = {"F0FC": "✓", "F0FB": "✗", "F0FE": "☑", "F0FD": "☒", "F0A8": "☐", "F0B3": "≥", "F0A3": "≤", "F0B1": "±"}
_PAGE = "\0"
_PAGE_NUMBER = re.compile(rf"(?i)(?:\b(?:page|seite|página|pagina) *)?{_PAGE}+(?: *\S{{1,4}} *{_PAGE}+)?")
_CAPTION = re.compile(
    r"(?i)(?:table|tabelle|tableau|tabla|tabel|tabella) [A-Z]?[\dIVX][\dIVX.-]*(?: *[:–—-]|$| (?-i:[A-Z]))"
)
_NUMBER = re.compile(r"\d+(?:\.\d+)*|[A-Z]\. ")
_HEADING_CHARS = 200
_SHORT_CHARS = 80


def read(data: bytes, name: str) -> Reading:
    with office.opened(data, "Word", "document") as main:
        styles = _Styles(main.related_xml("styles"))
        story = _Story(main, styles, _Numbering(main.related_xml("numbering"), styles))
        body = _with_headings(story.items(main.xml))
        margins = dict.fromkeys(
            item.block.text
            for reference in (*main.xml.iter("headerReference"), *main.xml.iter("footerReference"))
            if (part := main.related(reference.get("r:id", "")))
            for item in story.of(part).items(part.xml)
            if any(map(str.isalnum, item.block.text))
        )
        embedded = main.xml.find(".//altChunk") is not None
    return Reading(
        [*(Block("text", text, Place("header or footer")) for text in margins), *body],
        notices=["It embeds another document, which was not read. Saving it in Word merges the two."] * embedded,
    )


class _Styles:
    def __init__(self, xml: Element) -> None:
        self._by_id = {style.get("styleId"): style for style in xml.iter("style")}

    def chain(self, style_id: str) -> list[Element]:
        """The style, then those it is based on."""
        chain: list[Element] = []
        while (style := self._by_id.get(style_id)) is not None and style not in chain:
            chain.append(style)
            style_id = attribute(style, "basedOn")
        return chain


def _inherited(chain: Iterable[Element], path: str) -> str:
    """The nearest setting. One that is there without a value is switched on."""
    return next((found.get("val", "1") for element in chain if (found := element.find(path)) is not None), "")


class _Numbering:
    """Word stores no list numbers: it counts them as it lays out the text."""

    def __init__(self, xml: Element, styles: _Styles) -> None:
        self._lists = {num.get("numId"): num for num in xml.findall("num")}
        self._schemes = {scheme.get("abstractNumId"): scheme for scheme in xml.findall("abstractNum")}
        self._styles = styles
        self._counts: dict[Element, dict[int, int]] = {}
        self._begun: set[tuple[Element, int]] = set()

    def label(self, chain: list[Element]) -> str:
        """Counts the paragraph that heads `chain`."""
        num = self._lists.get(_inherited(chain, "pPr/numPr/numId"))
        if num is None or (scheme := self._scheme(num)) is None:
            return ""
        levels = {int(level.attrib["ilvl"]): level for level in (*scheme.iter("lvl"), *num.iter("lvl"))}
        by_style = (n for style in chain[1:] for n in levels if attribute(levels[n], "pStyle") == style.get("styleId"))
        depth = int(_inherited(chain[:1], "pPr/numPr/ilvl") or next(by_style, _inherited(chain, "pPr/numPr/ilvl") or 0))
        if depth not in levels:
            return ""
        counts = self._count(num, scheme, levels, depth)
        if attribute(levels[depth], "numFmt") == "bullet":
            return office.BULLET
        legal = is_on(_inherited([levels[depth]], "isLgl"))

        def number(match: re.Match[str]) -> str:
            n = int(match[1]) - 1
            style = attribute(levels.get(n, scheme), ".//numFmt")
            return "" if style == "none" else office.numeral(counts.get(n, 1), "" if legal else style)

        return re.sub(r"%(\d)", number, attribute(levels[depth], "lvlText"))

    def _scheme(self, num: Element) -> Element | None:
        scheme = self._schemes.get(attribute(num, "abstractNumId"))
        if scheme is not None and (link := attribute(scheme, "numStyleLink")):
            linked = self._lists.get(_inherited(self._styles.chain(link), "pPr/numPr/numId"), num)
            return self._schemes.get(attribute(linked, "abstractNumId"))
        return scheme

    def _count(self, num: Element, scheme: Element, levels: dict[int, Element], depth: int) -> dict[int, int]:
        counts = self._counts.setdefault(scheme, {})  # Lists of one scheme count on, unless they say to start anew.
        for n, level in levels.items():
            override = attribute(num, f"lvlOverride[@ilvl='{n}']/startOverride")
            start = int(override or attribute(level, "start") or 0)
            if n == depth:
                anew = n not in counts or (override and (num, n) not in self._begun)
                counts[n] = start if anew else counts[n] + 1
            elif n < depth:
                counts.setdefault(n, start)
            elif depth < int(attribute(level, "lvlRestart") or n):
                counts.pop(n, None)
        self._begun.add((num, depth))
        return counts


@dataclass(frozen=True)
class _Item:
    block: Block
    style: str = ""
    """`title` or `caption`, if it is one."""
    size: int = 0
    bold: bool = False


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
    asides: list[_Item] = field(default_factory=list)
    """Notes, text boxes and charts, which follow it."""


class _Story:
    """One flow of text: the body, a header, or the notes."""

    def __init__(self, part: Part, styles: _Styles, numbering: _Numbering) -> None:
        self._part, self._styles, self._numbering = part, styles, numbering
        self._fields: list[_Field] = []
        self._notes: dict[str, tuple[Part, dict[str | None, Element]]] = {}
        self._cited = {"footnote": 0, "endnote": 0}

    def of(self, part: Part) -> "_Story":
        return _Story(part, self._styles, self._numbering)

    def items(self, container: Element) -> list[_Item]:
        items: list[_Item] = []
        for element in _within(container, "p", "tbl"):
            items += self._paragraph(element) if element.tag == "p" else self._table(element)
        return _with_captions(items)

    def _paragraph(self, p: Element) -> list[_Item]:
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
        is_clause = len(text) > (_SHORT_CHARS if text[-1] in ".;:" else _HEADING_CHARS)
        if (level := _outline_level(chain)) and not is_clause:
            block = _heading(block, level)
        style = "title" if names[:1] == ["title"] and not is_clause else "caption" if "caption" in names else ""
        return [_Item(block, style, min(line.sizes, default=0), line.bold), *line.asides]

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
        hidden, text = is_on(_inherited(chain, "rPr/vanish")), ""
        for child in run:
            if child.tag in ("fldChar", "instrText"):
                text += self._field(child, line)
            elif not hidden and all(
                each.showing and not re.match(r"\s*(TOC|INDEX)\b", each.code) for each in self._fields
            ):
                is_page = any(re.match(r"\s*(NUM|SECTION)?PAGES?\b", each.code) for each in self._fields)
                text += _PAGE if is_page else self._content(child, line)
        if any(map(str.isalpha, text)):
            line.sizes.append(_size(chain))
            line.bold &= is_on(_inherited(chain, "rPr/b"))
        if text:
            raised = _inherited(chain, "rPr/vertAlign") == "superscript" and run.find("t") is not None
            line.text += office.styled(text, raised=raised, struck=is_on(_inherited(chain, "rPr/strike")))

    def _field(self, mark: Element, line: _Line) -> str:
        """Follows the fields that are open. A form's tick box has no result, so it is drawn here."""
        match mark.get("fldCharType"):
            case "begin":
                self._fields.append(_Field())
                if (box := mark.find("ffData/checkBox")) is not None:
                    return "☒" if is_on(_inherited([box], "checked") or attribute(box, "default")) else "☐"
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
            line.asides += map(_Item, office.graphic(data, self._part, Place()))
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
        line.asides.append(_Item(Block("text", f"{mark} {_flat(items)}", links=_links(items))))
        return mark

    def _table(self, tbl: Element) -> list[_Item]:
        rows = [tr for tr in _within(tbl, "tr") if tr.find("trPr/del") is None]
        cells = [[(tc, self.items(tc)) for tc in _within(tr, "tc")] for tr in rows]
        content = [item for row in cells for _, items in row for item in items]
        if all(len(row) < 2 for row in cells):
            return content  # A frame round ordinary text.
        grid = [
            [Cell()] * min(int(attribute(tr, "trPr/gridBefore") or 0), office.MAX_COLUMNS) + [_cell(*tc) for tc in row]
            for tr, row in zip(rows, cells, strict=True)
        ]
        marked = sum(is_on(_inherited([tr], "trPr/tblHeader")) for tr in rows)
        block = office.merged_table(grid, Place(), header_rows=marked if marked < len(rows) else 0)
        return [_Item(replace(block, links=_links(content)))] if block.text else []


def _within(parent: Element, *tags: str) -> Iterator[Element]:
    """The outermost elements with these tags, through insertions, content controls and other wrappers."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _UNSEEN and not (child.tag == "sdt" and _is_filler(child)):
            yield from _within(child, *tags)


def _is_filler(control: Element) -> bool:
    """A table of contents, or the prompt of a control that nobody filled in. A cell stays, to hold its column."""
    prompts = is_on(_inherited([control], "sdtPr/showingPlcHdr")) and control.find("sdtContent/tc") is None
    return prompts or attribute(control, "sdtPr/docPartObj/docPartGallery") == "Table of Contents"


def _outline_level(chain: list[Element]) -> int:
    """From 1, or 0 for body text. Built-in styles have their English names in the file, whatever Word's language."""
    for element in chain:
        if level := attribute(element, "pPr/outlineLvl"):
            return (int(level) + 1) % 10
        if named := re.fullmatch(r"(?i)heading ?(\d)", attribute(element, "name")):
            return int(named[1])
    return 0


def _size(chain: list[Element]) -> int:
    return int(size) if (size := _inherited(chain, "rPr/sz")).isdigit() else 22


def _cell(tc: Element, items: list[_Item]) -> Cell:
    continues = _inherited([tc], "tcPr/vMerge") not in ("", "restart")
    return Cell(_flat(items), int(attribute(tc, "tcPr/gridSpan") or 1), continues)


def _flat(items: list[_Item]) -> str:
    """On one line. A table inside a cell must not add columns to the one around it."""
    return " ".join(
        f"({block.text.replace(' | ', ', ')})".replace("\n", "; ") if block.kind == "table" else block.text
        for block in (item.block for item in items)
    )


def _links(items: list[_Item]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(link for item in items for link in item.block.links))


def _with_captions(items: list[_Item]) -> list[_Item]:
    """Joins each table to the caption above it, or else to the one below."""
    joined, taken = list(items), set[int]()
    for at, item in enumerate(items):
        if item.block.kind == "table" and item.style != "captioned":
            near = (n for n in (at - 1, at + 1) if 0 <= n < len(items) and n not in taken and _is_caption(items[n]))
            if (found := next(near, None)) is not None:
                taken.add(found)
                text = f"{' '.join(items[found].block.text.split())}\n{item.block.text}"
                joined[at] = _Item(replace(item.block, text=text, level=item.block.level + 1), "captioned")
    return [item for at, item in enumerate(joined) if at not in taken]


def _is_caption(item: _Item) -> bool:
    text = item.block.text
    if item.block.kind != "text" or len(text) > _HEADING_CHARS:
        return False
    return bool(_CAPTION.match(text)) or (item.style == "caption" and not re.match(r"(?i)fig|abb", text))


def _heading(block: Block, level: int) -> Block:
    return replace(block, kind="heading", text=" ".join(block.text.split()), level=level)


def _with_headings(items: list[_Item]) -> list[Block]:
    blocks = [item.block for item in items]
    if not any(block.kind == "heading" for block in blocks):
        for at, level in _levels_by_look(items).items():
            blocks[at] = _heading(blocks[at], level)
    if (title := next((at for at, item in enumerate(items) if item.style == "title"), None)) is not None:
        blocks = [_heading(block, block.level + 1) if block.kind == "heading" else block for block in blocks]
        blocks[title] = _heading(blocks[title], 1)
    return blocks


def _levels_by_look(items: list[_Item]) -> dict[int, int]:
    """Short lines in bold or capitals as headings: larger type is higher, then bold, then a shorter number."""
    looks = {
        at: (-item.size, not item.bold, _number_depth(text))
        for at, item in enumerate(items[:-1])
        if item.size and not item.style and len(text := item.block.text) <= _SHORT_CHARS
        if item.bold or (text.isupper() and re.search(r"[^\W\d]{4}", text) and ":" not in text)
        if text[-1] not in ".,;!" and not text.startswith(office.BULLET)
    }
    # One with nothing under it is only an emphatic line.
    looks = {at: look for at, look in looks.items() if at + 1 not in looks or looks[at + 1] > look}
    ranks = sorted(set(looks.values()))
    return {at: ranks.index(look) + 1 for at, look in looks.items()}


def _number_depth(text: str) -> int:
    return len(number[0].strip(". ").split(".")) if (number := _NUMBER.match(text)) else 0
