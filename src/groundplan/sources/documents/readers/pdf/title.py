"""The title in a PDF's metadata, which is as often a file name or a template's placeholder."""

import codecs
import re
from contextlib import suppress

from pdf_oxide import PdfDocument

_NOT_A_TITLE = re.compile(
    r"^microsoft \w+ - |\.(?:docx?|xlsx?|pptx?|pdf|od[tsp]|rtf|txt|html?|indd|qx[dp]|dvi|tex|e?ps|tiff?|jpe?g|png)$"
    r"|^\(?(?:untitled.*|unspecified|anonymous|no title|title|(?:powerpoint )?presentation|document|slide|book|sheet)"
    r" ?\d*\)?$|^\S*[_\\/:]\S*$|^[a-z]:\\|^[\W\d]*$|[\x00-\x1f\x7f-\x9f\ufffd]",
    re.I,
)
_TITLE = re.compile(rb"/Title\s*(?:\(((?:\\.|[^\\()]|\([^()]*\))*)\)|<([\dA-Fa-f\s]*)>)", re.S)
_ESCAPE = re.compile(rb"\\([0-3]?[0-7]{1,2}|.)", re.S)
_ESCAPED = {b"n": b"\n", b"r": b"\r", b"t": b"\t", b"b": b"\b", b"f": b"\f", b"\n": b"", b"\r": b""}
_PDF_DOC_ENCODING = dict(enumerate("•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\ufffd€", 0x80))


def stated_title(document: PdfDocument, data: bytes) -> str:
    with suppress(OSError, RuntimeError, ValueError):
        title = " ".join(((document.xmp_metadata() or {}).get("dc_title") or _from_info(data)).split())
        if not _NOT_A_TITLE.search(title):
            return title
    return ""


def _from_info(data: bytes) -> str:
    """The library reads only XMP, which many producers do not write. This finds the older entry unless it is packed."""
    references = re.findall(rb"/Info\s+(\d+)\s+0\s+R", data)
    if not references or b"/Encrypt" in data:
        return ""
    versions = re.findall(rb"\s%s 0 obj(.{0,8000}?)endobj" % references[-1], data, re.S)
    if not versions or not (found := _TITLE.search(versions[-1])):
        return ""
    raw = bytes.fromhex(found[2].decode()) if found[2] else _ESCAPE.sub(_unescape, found[1] or b"")
    if raw.startswith(codecs.BOM_UTF16_BE):
        return raw.decode("utf-16")
    return raw.decode("latin-1").translate(_PDF_DOC_ENCODING)


def _unescape(escape: re.Match[bytes]) -> bytes:
    code = escape[1]
    return bytes([int(code, 8)]) if code[:1] in b"01234567" else _ESCAPED.get(code, code)
