"""What Word and PowerPoint files share: the zip of related XML parts, tables, charts, SmartArt and list numbers."""

import io
import posixpath
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache, cached_property
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, fromstring
from zipfile import BadZipFile, ZipFile

from groundplan.core.errors import SourceError
from groundplan.sources.documents.blocks import MAX_FILE_MB, MAX_UNPACKED_MB, Block, Place, table

BULLET = "•"
MAX_COLUMNS = 200
_OLE = bytes.fromhex("d0cf11e0a1b11ae1")
_DAMAGE = (BadZipFile, ParseError, zlib.error, EOFError, LookupError, ValueError, OverflowError, RuntimeError, OSError)
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10, "ix": 9, "v": 5}
_RAISED = str.maketrans("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻")


@dataclass(frozen=True)
class Part:
    archive: ZipFile
    path: str

    @cached_property
    def xml(self) -> Element:
        """Without namespaces, which differ between ordinary and Strict files. Relationship ids keep an `r:`."""
        if self.archive.getinfo(self.path).file_size > MAX_FILE_MB * 2**20:
            raise SourceError(f"Its text and formatting unpack to more than {MAX_FILE_MB} MB, which is the limit.")
        with self.archive.open(self.path) as file:
            root = fromstring(file.read(MAX_FILE_MB * 2**20))
        for element in root.iter():
            element.tag = _local(element.tag)
            element.attrib = {_local(key): value for key, value in element.attrib.items()}
        for alternatives in list(root.iter("AlternateContent")):
            del alternatives[1:]  # The same content again, for older programs.
        return root

    def related(self, kind_or_id: str) -> "Part | None":
        if (relation := self._relations.get(kind_or_id)) is None:
            return None
        path = posixpath.normpath(posixpath.join("/", posixpath.dirname(self.path), unquote(relation["Target"])))
        return self._part(path.lstrip("/"))

    def related_xml(self, kind_or_id: str) -> Element:
        """Empty if there is no such part."""
        return part.xml if (part := self.related(kind_or_id)) else Element("")

    def link(self, element: Element) -> list[str]:
        relation = self._relations.get(element.get("r:id", ""), {})
        return [relation["Target"]] if relation.get("TargetMode") == "External" else []

    @cached_property
    def _relations(self) -> dict[str, dict[str, str]]:
        folder, name = posixpath.split(self.path)
        part = self._part(posixpath.join(folder, "_rels", f"{name}.rels"))
        relations = [relation.attrib for relation in part.xml] if part else []
        return {key: each for each in relations for key in (each["Id"], posixpath.basename(each["Type"]))}

    def _part(self, path: str) -> "Part | None":
        return Part(self.archive, path) if path in self.archive.NameToInfo else None


@contextmanager
def opened(data: bytes, program: str, root: str) -> Iterator[Part]:
    """The main part, whose outermost element must be `root`. Damage found while it is read is a SourceError too."""
    if not data:
        raise SourceError("It is empty.")
    if data.startswith(_OLE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise SourceError("It is encrypted. Save a copy without the password.")
        raise SourceError(f"It is in the old Office format (97-2003). Save it again in {program}'s current format.")
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_MB * 2**20:
                raise SourceError(f"It unpacks to more than {MAX_UNPACKED_MB} MB, which is the limit.")
            main = Part(archive, "").related("officeDocument")
            if main is None or main.xml.tag != root:
                raise SourceError(f"It is a zip archive, but not a {program} file.")
            yield main
    except _DAMAGE as error:
        raise SourceError(f"It is corrupt, or not a {program} file.") from error


@cache
def _local(name: str) -> str:
    namespace, _, local = name.rpartition("}")
    return f"r:{local}" if namespace.endswith("/relationships") and "/package/" not in namespace else local


def attribute(element: Element, path: str, name: str = "val", default: str = "") -> str:
    found = element.find(path)
    return default if found is None else found.get(name, default)


def is_on(value: str | None) -> bool:
    return value in ("1", "true", "on")


def styled(text: str, *, raised: bool, struck: bool) -> str:
    """Shows the formatting that changes the sense: 10⁶ is not 106, and a price that is struck out no longer holds."""
    text = text.translate(_RAISED) if raised else text
    return f"~~{text}~~" if struck and text.strip() else text


def tidy(text: str) -> str:
    lines = (" ".join(line.split()) for line in text.replace("~~~~", "").replace("\xad", "").splitlines())
    return "\n".join(filter(None, lines))


def numeral(number: int, style: str) -> str:
    """`style` is either program's name for it, such as `lowerLetter` or `romanUcPeriod`."""
    style, text = style.lower(), ""
    if not 0 < number < 4000 or not re.search("roman|letter|alpha", style):
        return f"{number:02}" if style == "decimalzero" else str(number)
    if "roman" in style:
        for letters, worth in (*_ROMAN.items(), ("iv", 4), ("i", 1)):
            count, number = divmod(number, worth)
            text += letters * count
    else:
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    return text.upper() if re.search("upper|uc", style) else text


@dataclass(frozen=True)
class Cell:
    text: str = ""
    span: int = 1
    continues: bool = False
    """It is merged with the cell above."""


def merged_table(rows: Sequence[Sequence[Cell]], place: Place, caption: str = "", header_rows: int = 0) -> Block:
    """A merged cell is repeated down its rows and across a header, so that each row can be read alone."""
    rows = [row for row in rows if any(cell.text or cell.continues for cell in row)]
    if not header_rows:
        header_rows = 2 if len(rows) > 2 and any(cell.span > 1 for cell in rows[0]) else 1
    grid: list[list[str]] = []
    for index, row in enumerate(rows):
        line: list[str] = []
        for cell in row:
            text = "".join(grid[-1][len(line) : len(line) + 1]) if cell.continues and grid else cell.text
            span = 1 if len(row) == 1 else min(cell.span, MAX_COLUMNS)
            line += [text] + [text if index < header_rows else ""] * (span - 1)
        grid.append(line)
    return table(grid, place, caption, header_rows)


def graphic(data: Element, part: Part, place: Place) -> Iterator[Block]:
    """What a `graphicData` element shows, if it is a chart or SmartArt."""
    chart = part.related_xml(attribute(data, "chart", "r:id"))
    if rows := _chart_rows(chart):
        titles = (text for title in chart.iter("title") if (text := _words(title) or title.findtext(".//v")))
        yield table(rows, place, f"Chart: {'; '.join(titles)}".removesuffix(": "))
    diagram = part.related_xml(attribute(data, "relIds", "r:dm"))
    if text := tidy("\n".join(_words(point) for point in diagram.iter("pt"))):
        yield Block("text", text, place)


def _words(element: Element) -> str:
    return " ".join("".join(t.text or "" for t in p.iter("t")) for p in element.iter("p")).strip()


def _chart_rows(chart: Element) -> list[list[str]]:
    names = [" ".join(v.text or "" for v in series.iterfind("tx//v")) for series in chart.iter("ser")]
    rows: dict[tuple[int, str], list[str]] = {}
    for column, series in enumerate(chart.iter("ser")):
        labels = _points(series, "cat") or _points(series, "xVal")
        for index, value in (_points(series, "val") or _points(series, "yVal")).items():
            rows.setdefault((index, labels.get(index, str(index + 1))), [""] * len(names))[column] = value
    body = [[label, *values] for (_, label), values in sorted(rows.items())]
    return [["Category", *(name or "Value" for name in names)], *body] if body else []


def _points(series: Element, axis: str) -> dict[int, str]:
    code = series.findtext(f"{axis}//formatCode", "")
    inner, *outer = [
        {int(point.attrib["idx"]): _shown(point.findtext("v", ""), code) for point in level.iter("pt")}
        for level in series.findall(f"{axis}//lvl") or series.findall(axis) or [Element("")]
    ]
    for groups in outer:  # A year over its quarters is stored at the first of them.
        group = ""
        for index, label in inner.items():
            group = groups.get(index, group)
            inner[index] = f"{group} {label}"
    return inner


def _shown(value: str, code: str) -> str:
    code = re.sub(r'"[^"]*"|\[[^]]*]|\\.', "", code)
    try:
        if re.search("yy|mmm|d", code):
            return str(date(1899, 12, 30) + timedelta(float(value)))
        return f"{float(value) * 100:.12g}%" if "%" in code else f"{float(value):.15g}" if code else value
    except (ValueError, OverflowError):
        return value
