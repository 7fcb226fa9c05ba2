"""Opens a workbook, once it is known to be one and of a safe size, and reads what all its sheets share."""

import copy
import posixpath
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook

from groundplan.core.errors import SourceError

MAX_UNPACKED_MB = 500
_MAX_INDEX_MB = 30  # The list of sheets and the styles are parsed whole, which takes ten times their size.
_BOOK = "xl/workbook.xml"
_DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, NotImplementedError, ElementTree.ParseError, ExpatError, CalamineError),
    *(LookupError, ValueError),
)


class Entry(NamedTuple):
    name: str
    member: str
    """Its file in the archive."""
    hidden: bool


@dataclass(frozen=True)
class Workbook:
    archive: ZipFile
    values: CalamineWorkbook
    sheets: list[Entry]
    formats: dict[str, str]
    """Custom number formats, by the style that a cell names."""
    uncalculated: bool
    """Whether the program that wrote it asks for its formulas to be calculated when it is opened."""


@contextmanager
def open_workbook(path: Path) -> Iterator[Workbook]:
    _check_kind(path)
    with as_damage(), ZipFile(path) as archive:
        if _BOOK not in archive.namelist():
            raise SourceError("this is an archive or another kind of document, not an XLSX workbook. Save it as XLSX.")
        _check_size(archive)
        book = _parse(archive, _BOOK)
        uncalculated = any(node.get("fullCalcOnLoad") in ("1", "true") for node in book.iterfind("{*}calcPr"))
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as values:
            yield Workbook(archive, values, list(_sheets(archive, book)), _formats(archive), uncalculated)


@contextmanager
def as_damage() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise SourceError(f"the workbook is damaged or incomplete ({error}). Save or download it again.") from None


def _check_kind(path: Path) -> None:
    with path.open("rb") as file:
        start = file.read(1 << 16)
    if not start:
        raise SourceError("the file is empty.")
    if start.startswith(b"\xd0\xcf\x11\xe0"):  # Both are kept in the same container.
        raise SourceError("it is password-protected, or an old .xls workbook. Save it as XLSX with no password.")
    if path.name.startswith("~$"):
        raise SourceError(f"this is the lock file of an open workbook. Name {path.name[2:]} instead.")
    if not start.startswith(b"PK"):
        raise SourceError("this is not a workbook. If it is text, rename it to .csv; otherwise save it as XLSX.")


def _check_size(archive: ZipFile) -> None:
    """By unpacking it, since the sizes that an archive states may be false."""
    left = MAX_UNPACKED_MB << 20
    for stated in archive.infolist():
        if stated.flag_bits & 1:
            raise SourceError("it is password-protected. Save it as XLSX with no password.")
        member = copy.copy(stated)
        member.file_size = left + (2 << 20)
        with archive.open(member) as file:
            while block := file.read(1 << 20):
                if (left := left - len(block)) < 0:
                    raise SourceError(f"it unpacks to more than {MAX_UNPACKED_MB} MB. Save its sheets as CSV.")


def _parse(archive: ZipFile, member: str) -> ElementTree.Element:
    if archive.getinfo(member).file_size > _MAX_INDEX_MB << 20:
        raise SourceError(f"its {member} is larger than {_MAX_INDEX_MB} MB. Save its sheets as CSV.")
    return ElementTree.fromstring(archive.read(member))


def _sheets(archive: ZipFile, book: ElementTree.Element) -> Iterator[Entry]:
    """Not those that are only a chart or a macro."""
    links = {link.get("Id"): link.attrib for link in _parse(archive, "xl/_rels/workbook.xml.rels")}
    for sheet in book.iterfind("{*}sheets/{*}sheet"):
        link = links[next((value for name, value in sheet.items() if name.endswith("}id")), None)]
        if link["Type"].endswith("/worksheet"):
            member = posixpath.normpath(posixpath.join("/xl", link["Target"])).lstrip("/")
            yield Entry(sheet.attrib["name"], member, sheet.get("state", "visible") != "visible")


def _formats(archive: ZipFile) -> dict[str, str]:
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = _parse(archive, "xl/styles.xml")
    codes = {node.get("numFmtId"): node.get("formatCode", "") for node in styles.iterfind("{*}numFmts/{*}numFmt")}
    used = (style.get("numFmtId") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(index): codes[number] for index, number in enumerate(used) if number in codes}
